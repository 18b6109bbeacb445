#include "preload/core/lineage.h"

#include "include/settings_table.h"
#include "preload/support/libc.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct lineage lineage;

static void copy_variable(const char *name, char destination[PATH_MAX])
{
    const char *value = libc()->getenv(name);

    snprintf(destination, PATH_MAX, "%s", value ? value : "");
}

static int read_rank(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                        "SLURM_PROCID"};

    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        const char *value = libc()->getenv(names[i]);
        char *end = NULL;
        long rank = value ? strtol(value, &end, 10) : -1;
        if (rank >= 0 && rank <= INT_MAX && end != value && *end == '\0') {
            return (int)rank;
        }
    }
    return -1;
}

/* On another node, nobody would hear of the recording and merge it, so groups take turns there. */
static int read_pass(void)
{
    const char *value = libc()->getenv(INTERNAL_PASS);
    long pass = value ? strtol(value, NULL, 10) : 0;

    return pass > 0 && pass <= UINT8_MAX && access(lineage.recording_list, W_OK) == 0 ? (int)pass
                                                                                      : 0;
}

void lineage_read(void)
{
    const char *first_pid = libc()->getenv(INTERNAL_FIRST_PID);
    char own_pid[16];

    snprintf(own_pid, sizeof own_pid, "%d", getpid());
    lineage.is_first = !first_pid || strcmp(first_pid, own_pid) == 0;
    lineage.rank = read_rank();
    copy_variable(INTERNAL_RECORDING_LIST, lineage.recording_list);
    copy_variable(INTERNAL_PROCESS_LOG, lineage.process_log);
    lineage.pass = read_pass();
    if (first_pid) {
        copy_variable(INTERNAL_FIRST_FOLDER, lineage.folder);
    }
    if (first_pid && lineage.is_first) {
        copy_variable(INTERNAL_FIRST_RECORDING, lineage.earlier_recording);
    }
    if (lineage.folder[0] == '\0' && !getcwd(lineage.folder, sizeof lineage.folder)) {
        memcpy(lineage.folder, ".", sizeof ".");
    }
    if (!first_pid) {
        libc()->setenv(INTERNAL_FIRST_PID, own_pid, true);
        libc()->setenv(INTERNAL_FIRST_FOLDER, lineage.folder, true);
    }
}

void lineage_pass_on_recording(const char *path)
{
    libc()->setenv(INTERNAL_FIRST_RECORDING, path, true);
}
