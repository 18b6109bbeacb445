/* Turns the recording's running totals into a time series. */
#include "tools/resolve/resolver.h"

#include "preload/counters/event_names.h"
#include "preload/support/system.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

struct interval {
    struct resolver *resolver;
    const struct record_interval *from;
    const struct record_interval *to;
    /* Every interval gives its points in the same order, which is that of the tracks. */
    size_t next_track;
    /* For each slot, the most that any total has been. */
    uint64_t highest[RECORDING_MAX_EVENTS];
    uint64_t counts[RECORDING_MAX_EVENTS];
};

static struct profile_point *add_point(struct interval *interval, struct profile_track track,
                                       bool counted, double value)
{
    const struct resolver *resolver = interval->resolver;
    struct process *process = resolver->process;
    uint64_t start_ticks = resolver->recording->header->start_ticks;
    struct profile_point *point = LIST_PUSH(process->points);

    if (interval->next_track == process->tracks.count) {
        *LIST_PUSH(process->tracks) = track;
    }
    *point = (struct profile_point){
        .track = (int64_t)interval->next_track++,
        .time_ns = resolver_ns(resolver, interval->to->ticks - start_ticks),
        .interval_ns = resolver_ns(resolver, interval->to->ticks - interval->from->ticks),
        .counted = counted,
        .value = counted ? value : 0,
    };
    return point;
}

/* A total dips when it was read during work of ours that is then left out of it. */
static uint64_t advance(uint64_t *highest, uint64_t total)
{
    uint64_t rise = (int64_t)(total - *highest) > 0 ? total - *highest : 0;

    *highest += rise;
    return rise;
}

static int64_t count_of(const struct interval *interval, int event)
{
    int32_t slot = event >= 0 ? interval->resolver->event_slots.items[event] : -1;

    return slot >= 0 ? amount_of(interval->counts[slot]) : MISSING;
}

/* Those of the whole process or node follow the slots. */
static uint64_t process_total_in(const struct interval *interval,
                                 const struct record_interval *record, int event)
{
    const struct process *process = interval->resolver->process;
    size_t place = interval->resolver->recording->header->event_slots;

    for (int earlier = 0; earlier < event; earlier++) {
        place += process->events.items[earlier].scope != NULL;
    }
    return place < (record->head.bytes - sizeof *record) / sizeof record->events[0]
               ? record->events[place]
               : EVENT_UNAVAILABLE;
}

static int64_t process_count_of(const struct interval *interval, int event)
{
    return amount_remainder(amount_of(process_total_in(interval, interval->to, event)),
                            amount_of(process_total_in(interval, interval->from, event)));
}

static void add_event(struct interval *interval, int position)
{
    const struct process *process = interval->resolver->process;
    const struct profile_event *event = &process->events.items[position];
    struct generic_event generic;
    bool is_clock = event_names_find(event->name, &generic) && generic.usage == USAGE_CPU_NS;
    int64_t count =
        event->scope ? process_count_of(interval, position) : count_of(interval, position);
    double coverage = 0;

    if (event->group > 0 && process->passes == 0) {
        int64_t basis = count_of(interval, process_find_basis(process, event->group));
        int64_t whole = count_of(interval, process_find_basis(process, 0));
        count = amount_scaled(count, basis, whole);
        coverage = count != MISSING && whole > 0 ? (double)basis / (double)whole : 0;
    }
    struct profile_track track = {"process", event->name, is_clock ? "ns" : NULL};
    add_point(interval, track, count != MISSING, (double)count)->coverage =
        coverage < 1 ? coverage : 1;
}

/* The hardware's byte counters start again when the kernel reassigns them. */
static double bytes_moved(const struct interval *interval, enum resctrl_value value)
{
    uint64_t from = interval->from->resctrl[value];
    uint64_t to = interval->to->resctrl[value];

    return to != RESCTRL_UNAVAILABLE && from <= to ? (double)(to - from) : MISSING;
}

static void add_resctrl(struct interval *interval, const char *scope)
{
    uint64_t occupancy = interval->to->resctrl[RESCTRL_OCCUPANCY];
    int64_t ns = resolver_ns(interval->resolver, interval->to->ticks - interval->from->ticks);
    double per_second = ns > 0 ? (double)NS_PER_SECOND / (double)ns : 0;
    double local = bytes_moved(interval, RESCTRL_LOCAL_BYTES);
    double total = bytes_moved(interval, RESCTRL_TOTAL_BYTES);
    /* The two files are read one after the other. */
    double remote = total > local ? total - local : 0;

    add_point(interval, (struct profile_track){scope, "llc-occupancy", "B"},
              occupancy != RESCTRL_UNAVAILABLE, (double)occupancy);
    add_point(interval, (struct profile_track){scope, "memory-bandwidth", "B/s"},
              ns > 0 && total >= 0, total * per_second);
    add_point(interval, (struct profile_track){scope, "local-memory-bandwidth", "B/s"},
              ns > 0 && local >= 0, local * per_second);
    add_point(interval, (struct profile_track){scope, "remote-memory-bandwidth", "B/s"},
              ns > 0 && local >= 0 && total >= 0, remote * per_second);
}

static void add_interval(struct interval *interval, const char *resctrl_scope)
{
    const struct process *process = interval->resolver->process;
    uint64_t cpu_ns = interval->from->cpu_ns;

    interval->next_track = 0;
    for (uint32_t slot = 0; slot < interval->resolver->recording->header->event_slots; slot++) {
        interval->counts[slot] = advance(&interval->highest[slot], interval->to->events[slot]);
    }
    for (size_t i = 0; i < process->events.count; i++) {
        if (process->events.items[i].source &&
            !text_equals(process->events.items[i].role, EVENT_ROLE_BASIS)) {
            add_event(interval, (int)i);
        }
    }
    if (process_find_event(process, METRIC_CPU_TIME) < 0) {
        add_point(interval, (struct profile_track){"process", METRIC_CPU_TIME, "ns"}, true,
                  (double)advance(&cpu_ns, interval->to->cpu_ns));
    }
    if (resctrl_scope) {
        add_resctrl(interval, resctrl_scope);
    }
}

static const char *name_resctrl_scope(const struct resolver *resolver)
{
    char *folder =
        text_as_utf8(resolver->pool, recording_property(resolver->recording, TEXT_RESCTRL_GROUP));

    while (text_ends_with(folder, "/")) {
        *strrchr(folder, '/') = '\0';
    }
    return folder ? pool_format(resolver->pool, "resctrl %s", basename(folder)) : NULL;
}

void resolve_series(struct resolver *resolver)
{
    const struct recording *recording = resolver->recording;
    const char *resctrl_scope = name_resctrl_scope(resolver);
    struct interval interval = {.resolver = resolver};

    FOR_EACH_RECORD (ref, recording, RECORD_INTERVAL) {
        interval.from = interval.to;
        interval.to = recording_record(recording, ref);
        if (interval.from) {
            add_interval(&interval, resctrl_scope);
        } else {
            memcpy(interval.highest, interval.to->events,
                   recording->header->event_slots * sizeof interval.highest[0]);
        }
    }
}
