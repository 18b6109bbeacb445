#include "tools/support/programs.h"

#include "tools/support/text.h"

static const char *const shells[] = {"ash",  "bash", "csh",  "dash", "ksh",
                                     "mksh", "sh",   "tcsh", "zsh"};

static const char *const launchers[] = {"hydra_pmi_proxy", "mpiexec", "mpiexec.hydra", "mpirun",
                                        "mpirun.openmpi",  "orted",   "orterun",       "prted",
                                        "prterun",         "srun"};

bool program_is_shell(const char *name)
{
    return text_find(shells, COUNT_OF(shells), name) >= 0;
}

bool program_is_launcher(const char *name)
{
    return text_find(launchers, COUNT_OF(launchers), name) >= 0;
}
