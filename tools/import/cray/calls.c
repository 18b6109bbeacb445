/* A log's transfers, launches and waits, as calls and GPU work. It tells no durations. */
#include "tools/import/cray/run.h"

enum call_sort {
    TRANSFER,
    LAUNCH,
    WAIT,
    SORT_COUNT,
};

static const struct {
    const char *api;
    const char *role;
} sorts[] = {
    [TRANSFER] = {"transfer", NULL},
    [LAUNCH] = {"kernel", "launch"},
    [WAIT] = {"wait", "synchronise"},
};

static const char *const direction_names[] = {[CRAY_TO_DEVICE] = "h2d", [CRAY_TO_HOST] = "d2h"};

static int64_t path_of(struct cray_run *run, struct slice file, int64_t line)
{
    struct process *process = cray_run_process(run);
    size_t path =
        cray_log_position(run->log, run->number, CRAY_PATHS, file, line, process->paths.count);

    if (path == process->paths.count) {
        *LIST_PUSH(process->paths) = (struct profile_path){MISSING, (int64_t)process->frames.count};
        *LIST_PUSH(process->frames) = (struct profile_frame){
            .function = "[unknown]",
            .file = slice_length(file) > 0 ? cray_log_text(run->log, file) : NULL,
            .line = line > 0 ? line : MISSING,
            .function_line = MISSING,
            .offset = MISSING,
        };
    }
    return (int64_t)path;
}

static int64_t call_of(struct cray_run *run, enum call_sort sort, int64_t path)
{
    struct process *process = cray_run_process(run);
    size_t call = cray_log_position(run->log, run->number, CRAY_CALLS, CRAY_NO_TEXT,
                                    path * SORT_COUNT + sort, process->calls.count);

    if (call == process->calls.count) {
        *LIST_PUSH(process->calls) = (struct profile_call){
            .thread = MISSING,
            .path = path,
            .region = MISSING,
            .kind = "openacc",
            .api = sorts[sort].api,
            .role = sorts[sort].role,
            .total_ns = MISSING,
            .nested_ns = MISSING,
            .min_ns = MISSING,
            .max_ns = MISSING,
        };
    }
    return (int64_t)call;
}

static int64_t count_call(struct cray_run *run, enum call_sort sort,
                          const struct cray_message *message)
{
    int64_t call = call_of(run, sort, path_of(run, message->file, message->line));

    cray_run_process(run)->calls.items[call].calls++;
    return call;
}

/* The name is a kernel's, or a direction's. */
static struct profile_gpu_work *work_of(struct cray_run *run, int64_t call, const char *kind,
                                        struct slice name)
{
    struct process *process = cray_run_process(run);
    size_t work =
        cray_log_position(run->log, run->number, CRAY_WORK, name, call, process->gpu_work.count);

    if (work == process->gpu_work.count) {
        bool is_kernel = strcmp(kind, "kernel") == 0;
        *LIST_PUSH(process->gpu_work) = (struct profile_gpu_work){
            .call = call,
            .kind = kind,
            .kernel = is_kernel ? cray_log_text(run->log, name) : NULL,
            .direction = is_kernel ? NULL : cray_log_text(run->log, name),
            .device = MISSING,
            .min_bytes = is_kernel ? MISSING : INT64_MAX,
            .max_bytes = is_kernel ? MISSING : 0,
            .registers = MISSING,
            UNTIMED_GPU_WORK,
        };
    }
    return &process->gpu_work.items[work];
}

static void add_copies(struct cray_run *run, enum cray_direction direction,
                       struct cray_copies copies)
{
    const char *name = direction_names[direction];
    int64_t position = run->transfer != MISSING
                           ? run->transfer
                           : call_of(run, TRANSFER, path_of(run, CRAY_NO_TEXT, MISSING));
    struct profile_gpu_work *work = work_of(run, position, "copy", slice_of(name));
    struct profile_call *call = &cray_run_process(run)->calls.items[position];

    /* Outside a transfer, the copies are all that shows of the call that made them. */
    call->calls += run->transfer == MISSING;
    call->bytes = amount_sum(call->bytes, copies.bytes);
    int64_t *moved = direction == CRAY_TO_DEVICE ? &call->h2d_bytes : &call->d2h_bytes;
    *moved = amount_sum(*moved, copies.bytes);
    work->count = amount_sum(work->count, copies.count);
    work->untimed = work->count == MISSING ? work->untimed + 1 : work->count;
    work->bytes = amount_sum(work->bytes, copies.bytes);
    work->min_bytes = copies.min_bytes < work->min_bytes ? copies.min_bytes : work->min_bytes;
    work->max_bytes = amount_larger(work->max_bytes, copies.max_bytes);
}

int64_t cray_calls_current_path(struct cray_run *run)
{
    return run->transfer == MISSING ? MISSING
                                    : cray_run_process(run)->calls.items[run->transfer].path;
}

void cray_calls_copy(struct cray_run *run, enum cray_direction direction, int64_t bytes)
{
    struct cray_copies *copies = &run->copies[direction];

    copies->min_bytes = copies->count == 0 || bytes < copies->min_bytes ? bytes : copies->min_bytes;
    copies->max_bytes = bytes > copies->max_bytes ? bytes : copies->max_bytes;
    copies->bytes = amount_sum(copies->bytes, bytes);
    copies->count++;
}

void cray_calls_end_transfer(struct cray_run *run, const int64_t *totals)
{
    struct cray_log *log = run->log;

    for (enum cray_direction i = 0; i < CRAY_DIRECTIONS; i++) {
        struct cray_copies copies = run->copies[i];
        if (totals && run->has_sized_copies && run->transfer != MISSING) {
            log->copied_bytes = amount_sum(log->copied_bytes, copies.bytes);
            log->stated_bytes = amount_sum(log->stated_bytes, totals[i]);
        } else if (totals && !run->has_sized_copies && totals[i] != copies.bytes) {
            copies = (struct cray_copies){totals[i] > 0 ? MISSING : 0, totals[i], MISSING, MISSING};
        }
        if (copies.count != 0) {
            add_copies(run, i, copies);
        }
        run->copies[i] = (struct cray_copies){0};
    }
    run->transfer = MISSING;
}

void cray_calls_begin_transfer(struct cray_run *run, const struct cray_message *message)
{
    if (run->transfer != MISSING) {
        cray_log_count(run->log, ODD_MIXED);
        if (!run->has_sized_copies) {
            /* The totals at the other's end will have them. */
            memset(run->copies, 0, sizeof run->copies);
        }
    }
    cray_calls_end_transfer(run, NULL);
    run->transfer = count_call(run, TRANSFER, message);
}

void cray_calls_launch(struct cray_run *run, const struct cray_message *message)
{
    int64_t call = count_call(run, LAUNCH, message);
    struct profile_gpu_work *work = work_of(run, call, "kernel", message->name);

    work->count++;
    work->untimed++;
}

void cray_calls_wait(struct cray_run *run, const struct cray_message *message)
{
    count_call(run, WAIT, message);
}
