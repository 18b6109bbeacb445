#include "preload/support/programs.h"

#include <string.h>

bool program_is_shell(const char *program)
{
    static const char *const shells[] = {"ash",  "bash", "csh",  "dash", "ksh",
                                         "mksh", "sh",   "tcsh", "zsh",  NULL};

    for (const char *const *name = shells; *name; name++) {
        if (strcmp(program, *name) == 0) {
            return true;
        }
    }
    return false;
}

/* Distributions add a suffix, as in mpirun.openmpi. */
bool program_is_launcher(const char *program)
{
    static const char *const launchers[] = {"mpirun", "mpiexec", "orterun", "orted",
                                            "prte",   "prterun", "prted",   "hydra_pmi_proxy",
                                            "srun",   NULL};
    static const char *const suffixes[] = {"", ".openmpi", ".mpich", ".hydra", NULL};

    for (const char *const *name = launchers; *name; name++) {
        size_t length = strlen(*name);
        for (const char *const *suffix = suffixes; *suffix; suffix++) {
            if (strncmp(program, *name, length) == 0 && strcmp(program + length, *suffix) == 0) {
                return true;
            }
        }
    }
    return false;
}
