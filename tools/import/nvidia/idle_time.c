#include "tools/import/nvidia/idle_time.h"

#include "preload/gpu/idle_shares.h"
#include "tools/profile/gpu_idle.h"
#include "tools/support/text.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 8,
    /* In real runs, making a context takes 50 ms or more, and an allocation well under 1 ms. */
    MIN_CONTEXT_NS = 10 * 1000 * 1000,
};

static struct host_history *history_with_room(struct idle_time *idle, int64_t thread)
{
    interner_add_number(&idle->thread_ids, thread);
    size_t number = interner_finish_key(&idle->thread_ids);
    struct host_history *history =
        number == idle->threads.count ? LIST_PUSH(idle->threads) : &idle->threads.items[number];

    history->number = (uint32_t)number + 1;
    if (history->capacity == 0 || host_history_oldest(history, history->count + 1) > 0) {
        history->capacity = history->capacity ? 2 * history->capacity : FIRST_CAPACITY;
        history->entries = memory_or_die(
            reallocarray(history->entries, history->capacity, sizeof *history->entries));
    }
    return history;
}

static bool is_wait(const char *api)
{
    return text_ends_with(api, "Synchronize");
}

static void insert(struct index *index, struct index_key key, uint32_t value)
{
    if (!index_insert(index, key, value)) {
        memory_or_die(NULL);
    }
}

void idle_time_add_call(struct idle_time *idle, int64_t thread, int64_t correlation, int64_t call,
                        struct interval time)
{
    struct host_history *history = history_with_room(idle, thread);
    const char *api = idle->process->calls.items[call].api;
    struct index_key id = {(uint64_t)correlation, 0};

    host_history_begin_call(history, is_wait(api) || text_contains(api, "Memcpy"),
                            (uint32_t)call + 1, time.start_ns);
    host_history_end_call(history, time.end_ns);
    if (correlation > 0 && index_find(&idle->thread_of_id, id) == 0) {
        insert(&idle->thread_of_id, id, history->number);
        insert(&idle->position_of_id, id, (uint32_t)history->call_position + 1);
    }
}

uint64_t idle_time_submission(const struct idle_time *idle, int64_t correlation)
{
    struct index_key id = {(uint64_t)correlation, 0};

    return (uint64_t)index_find(&idle->thread_of_id, id) << 32 |
           index_find(&idle->position_of_id, id);
}

static void add_share(void *context, const struct idle_share *share)
{
    struct idle_time *idle = context;
    struct process *process = idle->process;
    struct index_key key = {(uint64_t)share->call << 32 | share->wait,
                            (uint64_t)share->device << 8 | share->place};
    uint32_t number = index_find(&idle->items, key);

    if (number == 0) {
        struct profile_gpu_idle *item = LIST_PUSH(process->gpu_idle);
        *item = gpu_idle_unplaced(share->device, 0);
        item->call = (int64_t)share->call - 1;
        item->wait = (int64_t)share->wait - 1;
        item->before_call = share->place == IDLE_BEFORE_CALL && share->call != 0;
        number = (uint32_t)process->gpu_idle.count;
        insert(&idle->items, key, number);
    }
    struct profile_gpu_idle *item = &process->gpu_idle.items[number - 1];
    item->ns = amount_sum(item->ns, (int64_t)(share->ns & INT64_MAX));
}

void idle_time_charge_gap(void *context, const struct timeline_gap *gap)
{
    struct idle_time *idle = context;
    struct idle_gap placed = {
        .device = gap->device,
        .ns = interval_ns(gap->time),
        .end_ticks = gap->time.end_ns,
        .ns_per_tick = 1,
    };

    if (gap->submission == TIMELINE_MIGRATION) {
        placed.history = idle->threads.count ? &idle->threads.items[idle->latest_submitter] : NULL;
    } else if (gap->submission != 0) {
        idle->latest_submitter = (gap->submission >> 32) - 1;
        placed.history = &idle->threads.items[idle->latest_submitter];
        placed.position = (uint32_t)gap->submission - 1;
        placed.call = host_history_at(placed.history, placed.position).subject;
    }
    idle_gap_share_out(&placed, add_share, idle);
}

/* The first call to take long before any GPU had work, or one with no subject. */
static struct host_activity find_making_of_context(const struct idle_time *idle, uint64_t until_ns)
{
    struct host_activity first = {.start_ticks = UINT64_MAX};

    for (size_t i = 0; i < idle->threads.count; i++) {
        const struct host_history *history = &idle->threads.items[i];
        for (uint64_t position = 0; position < history->count; position++) {
            struct host_activity call = host_history_at(history, position);
            const char *api = idle->process->calls.items[call.subject - 1].api;
            if (call.start_ticks >= first.start_ticks ||
                call.start_ticks + MIN_CONTEXT_NS > until_ns) {
                break;
            }
            call.end_ticks = call.end_ticks < until_ns ? call.end_ticks : until_ns;
            if (call.end_ticks - call.start_ticks >= MIN_CONTEXT_NS && !is_wait(api)) {
                first = call;
            }
        }
    }
    return first;
}

/* Tracing may have begun in mid-run, and the time before the first work is then no start-up. */
static void judge_startup(const struct idle_time *idle)
{
    struct process *process = idle->process;
    int64_t first_work_ns = INT64_MAX;

    for (size_t i = 0; i < process->gpus.count; i++) {
        int64_t ns = process->gpus.items[i].startup_ns;
        first_work_ns = ns != MISSING && ns < first_work_ns ? ns : first_work_ns;
    }
    struct host_activity making =
        find_making_of_context(idle, first_work_ns == INT64_MAX ? 0 : (uint64_t)first_work_ns);
    if (making.subject != 0) {
        process->calls.items[making.subject - 1].startup_ns =
            (int64_t)(making.end_ticks - making.start_ticks);
    }
    for (size_t i = 0; i < process->gpus.count && making.subject == 0; i++) {
        process->gpus.items[i].startup_ns = MISSING;
    }
}

void idle_time_finish(struct idle_time *idle)
{
    gpu_idle_finish(idle->process);
    judge_startup(idle);
    /* Waits can be judged only by the idle time that they cause. */
    for (size_t i = 0; i < idle->process->calls.count && idle->process->gpu_idle.count > 0; i++) {
        struct profile_call *call = &idle->process->calls.items[i];
        call->role = is_wait(call->api) ? "synchronise" : call->role;
    }
    for (size_t i = 0; i < idle->threads.count; i++) {
        free(idle->threads.items[i].entries);
    }
    free(idle->threads.items);
    interner_free(&idle->thread_ids);
    index_clear(&idle->thread_of_id);
    index_clear(&idle->position_of_id);
    index_clear(&idle->items);
}
