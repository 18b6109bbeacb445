#include "tools/import/cray/run.h"

#include <string.h>

struct cray_run cray_run_new(struct cray_log *log, int64_t rank, const char *prefix)
{
    return (struct cray_run){
        .log = log,
        .number = ++log->run_count,
        .rank = rank,
        .prefix = prefix,
        .process = MISSING,
        .first_ns = MISSING,
        .last_ns = MISSING,
        .now = MISSING,
        .gpu = MISSING,
        .transfer = MISSING,
        .unused_entry = MISSING,
        .allocated = MISSING,
    };
}

struct process *cray_run_process(struct cray_run *run)
{
    struct import *import = run->log->import;
    struct profile *profile = import->profile;

    if (run->process == MISSING) {
        const char *slash = strrchr(import->path, '/');
        struct process *process = import_add_process(import, slash ? slash + 1 : import->path);
        if (run->prefix && run->rank == MISSING) {
            process->program =
                pool_format(&profile->pool, "%s (%s)", process->program, run->prefix);
        }
        process->rank = run->rank;
        process->times_are_lines = run->first_ns == MISSING;
        run->process = (int64_t)profile->processes.count - 1;
    }
    return &profile->processes.items[run->process];
}
