/* Passes one rank's messages on to its calls and its present table. */
#include "tools/import/cray/run.h"
#include "tools/table/units.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_ERRORS_QUOTED = 8
};

static void forget_item(struct cray_run *run)
{
    run->name_length = 0;
    run->allocated = MISSING;
}

static void begin_item(struct cray_run *run, struct slice name)
{
    forget_item(run);
    run->name_length = slice_length(name);
    if (run->name_length >= run->name_capacity) {
        run->name_capacity = 2 * run->name_length + 1;
        run->name = memory_or_die(realloc(run->name, run->name_capacity));
    }
    memcpy(run->name, name.start, run->name_length);
}

static void take_actions(struct cray_run *run, const struct cray_message *message)
{
    run->log->has_level_2 = true;
    for (enum cray_direction i = 0; i < CRAY_DIRECTIONS; i++) {
        if (message->copies[i]) {
            cray_calls_copy(run, i, message->bytes);
        }
    }
    cray_mappings_act(run, message);
}

/* The log does not say which of several devices a later line is about. */
static void take_device(struct cray_run *run, int64_t gpu)
{
    run->has_several_gpus |= run->gpu != MISSING && run->gpu != gpu;
    run->gpu = run->has_several_gpus ? MISSING : gpu;
}

static const char *describe_older(struct cray_run *run, const struct profile_mapping *older)
{
    struct pool *pool = &run->log->import->profile->pool;
    const char *place =
        older->path == MISSING
            ? "an unknown line"
            : units_place(pool, process_frame_of(cray_run_process(run), older->path));

    return pool_format(pool, "; the older entry, '%s', was made at %s",
                       older->name ? older->name : "?", place);
}

static void quote(struct cray_run *run, const char *verb, struct slice text, const char *more)
{
    struct cray_log *log = run->log;
    struct pool *pool = &log->import->profile->pool;

    cray_run_process(run);
    if (log->errors.count < MAX_ERRORS_QUOTED) {
        const char *who =
            run->rank == MISSING ? "the runtime" : pool_format(pool, "rank %" PRId64, run->rank);
        *LIST_PUSH(log->errors) =
            pool_format(pool, "line %" PRId64 ": %s %s: %s%s", log->import->lines.count, who, verb,
                        cray_log_text(log, text), more);
    }
}

static void take_error(struct cray_run *run, const struct cray_message *message)
{
    const struct profile_mapping *older = cray_mappings_at(run, message->number);
    struct process *process = cray_run_process(run);

    quote(run, "aborted", message->name, older ? describe_older(run, older) : "");
    process->finished = false;
    if (run->transfer != MISSING) {
        process->calls.items[run->transfer].errors++;
    }
    cray_calls_end_transfer(run, NULL);
}

void cray_run_take(struct cray_run *run, enum cray_kind kind, const struct cray_message *message)
{
    switch (kind) {
    case CRAY_DEVICE:
        take_device(run, message->number);
        break;
    case CRAY_TRANSFER:
        run->log->has_level_1 = true;
        cray_calls_begin_transfer(run, message);
        cray_calls_end_transfer(run, message->moved);
        break;
    case CRAY_TRANSFER_START:
        forget_item(run);
        cray_calls_begin_transfer(run, message);
        break;
    case CRAY_TRANSFER_END:
        forget_item(run);
        cray_calls_end_transfer(run, message->moved);
        break;
    case CRAY_ACTIONS:
        take_actions(run, message);
        break;
    case CRAY_VARIABLE:
        begin_item(run, message->name);
        break;
    case CRAY_ALLOCATED:
        run->allocated = message->device;
        break;
    case CRAY_ADD:
        cray_mappings_add(run, message);
        break;
    case CRAY_FOUND:
        run->found_index = message->number;
        break;
    case CRAY_REMOVE:
        cray_mappings_remove(run, message);
        break;
    case CRAY_COPY:
        run->has_sized_copies = true;
        cray_calls_copy(run, message->direction, message->bytes);
        cray_mappings_copy(run, message);
        break;
    case CRAY_KERNEL:
        cray_calls_launch(run, message);
        break;
    case CRAY_WAIT:
        cray_calls_wait(run, message);
        break;
    case CRAY_ERROR:
        take_error(run, message);
        break;
    case CRAY_NOT_PRESENT:
        quote(run, "said", message->name, "");
        break;
    case CRAY_DAMAGED:
        forget_item(run);
        break;
    default:
        break;
    }
}

void cray_run_finish(struct cray_run *run)
{
    if (run->transfer != MISSING) {
        cray_log_count(run->log, ODD_UNENDED);
        cray_run_process(run)->finished = false;
    }
    cray_calls_end_transfer(run, NULL);
    cray_mappings_finish(run);
    free(run->chains.items);
    free(run->entries.items);
    free(run->name);
    *run = cray_run_new(run->log, run->rank, run->prefix);
}
