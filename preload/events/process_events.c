#include "preload/events/process_events.h"

#include "preload/counters/process_counters.h"
#include "preload/state/notes.h"
#include "preload/state/recording.h"
#include "preload/state/run_context.h"
#include "preload/support/lock.h"

static struct lock lock = LOCK_INITIALISER;
static struct process_counters counters;
static uint64_t read_at_ns;
/* NULL if it has no such events. */
static const struct counter_plan *plan;
/* By the event's position in the plan. */
static record_ref records[RECORDING_MAX_EVENTS];
static bool failure_is_noted[RECORDING_MAX_EVENTS];

void process_events_describe(const struct counter_plan *events_plan, int position,
                             record_ref event_record)
{
    const struct planned_event *event = &events_plan->events[position];
    struct record_process_event *record = event_record ? recording_append(sizeof *record) : NULL;

    plan = events_plan;
    records[position] = 0;
    failure_is_noted[position] = false;
    if (record) {
        record->event = event_record;
        record->scope = (uint8_t)event->scope;
        record->is_in_parent = !run_context.is_first || run_context.joins_run;
        record->total = EVENT_UNAVAILABLE;
        records[position] = recording_publish(record, RECORD_PROCESS_EVENT);
    }
}

static uint64_t total_of(const struct process_counter *counter)
{
    ptrdiff_t position = counter->event - plan->events;

    if (!counter->failure) {
        /* Our own reads may be tallied a moment before the kernel has counted them. */
        return counter->count > 0 ? (uint64_t)counter->count : 0;
    }
    if (!failure_is_noted[position]) {
        failure_is_noted[position] = true;
        note_add("%s n/a: %s", counter->event->name, counter->failure);
    }
    return EVENT_UNAVAILABLE;
}

int process_events_read(uint64_t *totals)
{
    if (counters.count == 0) {
        return 0;
    }
    lock_acquire(&lock);
    process_counters_update(&counters);
    read_at_ns = system_clock_ns(CLOCK_MONOTONIC);
    for (int i = 0; i < counters.count; i++) {
        totals[i] = total_of(&counters.items[i]);
    }
    lock_release(&lock);
    return counters.count;
}

void process_events_start(void)
{
    if (plan) {
        process_counters_start(&counters, plan);
    }
}

void process_events_restart_in_child(void)
{
    lock_reset(&lock);
    process_counters_restart(&counters);
}

void process_events_finish(void)
{
    uint64_t totals[RECORDING_MAX_EVENTS];
    int count = process_events_read(totals);

    for (int i = 0; i < count; i++) {
        record_ref record = records[counters.items[i].event - plan->events];
        if (record) {
            ((struct record_process_event *)recording_at(record))->total = totals[i];
        }
    }
}

bool process_events_may_wrap(void)
{
    for (int i = 0; i < counters.count; i++) {
        const struct papi_component *component = counters.items[i].event->component;
        if (component && component->wraps && !counters.items[i].failure) {
            return true;
        }
    }
    return false;
}

void process_events_keep_up(void)
{
    uint64_t totals[RECORDING_MAX_EVENTS];

    if (counters.count == 0) {
        return;
    }
    lock_acquire(&lock);
    if (process_events_may_wrap() &&
        system_clock_ns(CLOCK_MONOTONIC) - read_at_ns >= NS_PER_SECOND) {
        process_events_read(totals);
    }
    lock_release(&lock);
}
