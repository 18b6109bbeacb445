#include "preload/recorder/calibration.h"

#include "include/profshim.h"
#include "preload/recorder/recorder.h"
#include "preload/state/capture.h"
#include "preload/thread/overhead.h"

#include <string.h>

#define NOINLINE __attribute__((noinline))

enum {
    /* The least of so many tries is taken, so that no more than our own share is left out. */
    TRIES = 6
};

struct least_counts {
    int64_t around[RECORDING_MAX_EVENTS];
    int64_t inside[RECORDING_MAX_EVENTS];
};

static void keep_least(int64_t *least, const uint64_t *from, const uint64_t *to, bool is_first)
{
    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        int64_t count = (int64_t)(to[slot] - from[slot]);
        least[slot] = is_first || count < least[slot] ? count : least[slot];
    }
}

static NOINLINE void count_action(struct thread_state *thread, void (*action)(void),
                                  enum reading_check first, enum reading_check rest,
                                  struct least_counts *least)
{
    static const uint64_t zeroes[RECORDING_MAX_EVENTS];

    thread->counters.is_check_forced = true;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        uint64_t before[RECORDING_MAX_EVENTS];
        uint64_t after[RECORDING_MAX_EVENTS];
        thread->counters.forced_check = first;
        thread_read_events(thread, before);
        thread->counters.forced_check = rest;
        thread->last_discounted_check = first;
        action();
        thread_read_events(thread, after);
        keep_least(least->around, before, after, attempt == 0);
        struct record_call *record = thread->rehearsed_call;
        keep_least(least->inside, zeroes, record ? record->events : zeroes, attempt == 0);
        for (uint32_t slot = 0; record && slot < recording->event_slots; slot++) {
            record->events[slot] = 0;
        }
    }
    thread->counters.is_check_forced = false;
}

static NOINLINE void do_nothing(void)
{
    __asm__ __volatile__("");
}

/* A difference of two noisy counts can be below zero, which would add events to every call. */
static int32_t as_cost(int64_t count)
{
    return count > 0 && count <= INT32_MAX ? (int32_t)count : 0;
}

static void measure_group(struct thread_state *thread, enum call_kind kind,
                          void (*make_empty_call)(void))
{
    int group = thread->counters.current;
    struct least_counts from[CHECK_COUNT] = {0};
    struct least_counts to[CHECK_COUNT] = {0};
    struct least_counts call = {0};

    for (enum reading_check check = CHECK_NONE; check < CHECK_COUNT; check++) {
        count_action(thread, do_nothing, check, CHECK_NONE, &from[check]);
        count_action(thread, do_nothing, CHECK_NONE, check, &to[check]);
    }
    count_action(thread, make_empty_call, CHECK_NONE, CHECK_NONE, &call);
    for (uint32_t slot = 0; thread->rehearsed_call && slot < recording->event_slots; slot++) {
        int64_t reading = to[CHECK_NONE].around[slot];
        int64_t whole = call.around[slot] - reading;
        overhead_costs[group].of_reading[slot] = as_cost(reading);
        for (int check = CHECK_NONE + 1; check < CHECK_COUNT; check++) {
            overhead_costs[group].after_checks[check][slot] =
                as_cost(from[check].around[slot] - reading);
            overhead_costs[group].before_checks[check][slot] =
                as_cost(to[check].around[slot] - reading);
        }
        overhead_costs[group].of_calls[kind][CALL_ENDS][slot] = as_cost(call.inside[slot]);
        overhead_costs[group].of_calls[kind][CALL_BEGINS][slot] =
            as_cost(whole - call.inside[slot]);
    }
}

void calibrate(enum call_kind kind, void (*make_empty_call)(void))
{
    struct thread_state *thread = current_thread;
    uint64_t events[RECORDING_MAX_EVENTS];

    if (!thread || thread->counters.plan->hardware_slots == 0) {
        return;
    }
    int saved_errno = errno;
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);
    bool held = recording_hold();
    bool was_paused = atomic_exchange(&capture_paused, false);
    int first_group = thread->counters.current;

    thread_read_events(thread, events);
    thread->is_rehearsing = true;
    /* Unchecked readings come from frequent calls, by when the counters are mapped. */
    counter_set_map(&thread->counters);
    for (int group = 0; group < thread->counters.plan->group_count; group++) {
        counter_set_switch(&thread->counters, group);
        measure_group(thread, kind, make_empty_call);
    }
    counter_set_switch(&thread->counters, first_group);
    counter_set_unmap(&thread->counters);
    thread->is_rehearsing = false;
    thread->rehearsed_call = NULL;
    memcpy(thread->events_at_last_call, events, recording_event_bytes());
    overhead_discount_since(thread, events);

    capture_paused = was_paused;
    recording_let_go(held);
    system_change_signal_mask(SIG_SETMASK, mask);
    errno = saved_errno;
}

static NOINLINE void make_empty_region(void)
{
    profshim_begin("empty");
    profshim_end();
    /* A tail call would cost less than a program's call does. */
    __asm__ __volatile__("");
}

static NOINLINE void make_empty_api_call(void)
{
    static const struct operation operation = {.name = "empty", .kind = CALL_API};
    struct thread_state *thread = current_thread;

    if (recorder_enter(thread, &operation, (struct call_origin){0})) {
        recorder_leave(thread, NULL, (struct call_outcome){0});
    }
}

void calibrate_common_kinds(void)
{
    calibrate(CALL_REGION, make_empty_region);
    calibrate(CALL_API, make_empty_api_call);
}
