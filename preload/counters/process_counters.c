#include "preload/counters/process_counters.h"

#include "preload/counters/papi_library.h"
#include "preload/counters/papi_redirects.h"

#include <errno.h>
#include <string.h>

#define UNREADABLE                                                                                 \
    "PAPI could not read it; did the program take its descriptor, or run out of them?"
#define FORBIDDEN "its file may not be read; ask an administrator for access, or run as root"

/* Of powercap's microjoules: well below the 65 kJ at which the smallest zones wrap around. */
static const int64_t restart_reading = 10LL * 1000 * 1000 * 1000;

/* The numbers in the files that the last PAPI_read has read. */
static long long file_numbers[RECORDING_MAX_EVENTS];
static int file_number_count;

static void note_file_number(long long number)
{
    if (file_number_count < RECORDING_MAX_EVENTS) {
        file_numbers[file_number_count++] = number;
    }
}

/* What profshim itself has added to the event. */
static int64_t own_io_in(const struct planned_event *event)
{
    static const char *const names[IO_MEASURE_COUNT] = {
        [IO_READS] = "io:::syscr",
        [IO_BYTES_READ] = "io:::rchar",
        [IO_WRITES] = "io:::syscw",
        [IO_BYTES_WRITTEN] = "io:::wchar",
    };

    for (int measure = 0; measure < IO_MEASURE_COUNT; measure++) {
        if (strcasecmp(event->papi_name, names[measure]) == 0) {
            return (int64_t)system_own_io[measure];
        }
    }
    return 0;
}

static void advance(struct process_counter *counter, int64_t reading, int64_t own_io)
{
    if (reading < counter->last_reading) {
        counter->failure = "its counter was reset during the run; run the program again";
    }
    counter->count += (reading - counter->last_reading) - (own_io - counter->last_own_io);
    counter->last_reading = reading;
    counter->last_own_io = own_io;
}

static void update_uncore(struct process_counter *counter)
{
    const struct planned_event *event = counter->event;
    struct group_reading reading;
    int64_t sum = 0;

    if (!perf_group_read(&counter->group, true, &reading)) {
        counter->failure = "its counter was lost; did the program or another profiler take it?";
        return;
    }
    for (int i = 0; i < event->uncore.term_count; i++) {
        sum += event->uncore.factors[i] * (int64_t)reading.values[i];
    }
    advance(counter, sum, 0);
}

static void restart_set(struct process_counters *counters, int set)
{
    papi.stop(set, NULL);
    bool restarted = papi.start(set) == PAPI_OK;

    for (int i = 0; i < counters->count; i++) {
        struct process_counter *counter = &counters->items[i];
        if (counter->set == set) {
            counter->last_reading = 0;
            counter->last_file_number = -1;
            counter->failure = restarted ? counter->failure : UNREADABLE;
        }
    }
}

/* A file that began at 0 rightly has its own number for a count, but that number then changes. */
static int64_t mend_unchanged(struct process_counter *counter, int64_t reading, long long number)
{
    bool has_changed = counter->last_file_number >= 0 && number != counter->last_file_number;

    counter->last_file_number = number;
    return reading == number && !has_changed ? counter->last_reading : reading;
}

static void update_set(struct process_counters *counters, const struct process_counter *first)
{
    bool subtracts_from_start = first->event->component->subtracts_from_start;
    long long readings[RECORDING_MAX_EVENTS];
    int64_t own_io[RECORDING_MAX_EVENTS];
    bool needs_restart = false;

    /* The kernel counts the reading of its figures only once it has given them. */
    for (int i = 0; i < counters->count; i++) {
        own_io[i] = own_io_in(counters->items[i].event);
    }
    *papi_watch = (struct papi_watch){.see_number = note_file_number};
    file_number_count = 0;
    bool is_read = papi.read(first->set, readings) == PAPI_OK && papi_watch->error == 0;

    for (int i = 0; i < counters->count; i++) {
        struct process_counter *counter = &counters->items[i];
        if (counter->set != first->set || counter->failure) {
            continue;
        }
        if (!is_read) {
            counter->failure = papi_watch->error == EACCES ? FORBIDDEN : UNREADABLE;
            continue;
        }
        int64_t reading = readings[counter->position];
        if (subtracts_from_start && counter->position < file_number_count) {
            reading = mend_unchanged(counter, reading, file_numbers[counter->position]);
        }
        advance(counter, reading, own_io[i]);
        needs_restart |= subtracts_from_start && reading > restart_reading;
    }
    if (needs_restart) {
        restart_set(counters, first->set);
    }
}

static void update_all(void *argument)
{
    struct process_counters *counters = argument;
    struct papi_watch watch = {0};

    papi_watch = &watch;
    for (int i = 0; i < counters->count; i++) {
        struct process_counter *counter = &counters->items[i];
        if (counter->failure) {
            continue;
        }
        if (!counter->event->component) {
            update_uncore(counter);
            continue;
        }
        int earlier = 0;
        while (counters->items[earlier].set != counter->set || counters->items[earlier].failure) {
            earlier++;
        }
        if (earlier == i) {
            update_set(counters, counter);
        }
    }
    papi_watch = NULL;
}

static void open_uncore(struct process_counter *counter)
{
    const struct encoding *encoding = &counter->event->uncore;
    bool opened = true;

    for (int i = 0; opened && i < encoding->term_count; i++) {
        opened = perf_group_add_on(&counter->group, &encoding->counters[i], encoding->cpu) == 0;
    }
    if (!opened || !perf_group_switch(&counter->group, true)) {
        counter->failure = "no counter is free for it; ask for fewer uncore events";
    }
}

/* PAPI runs one set for each component. */
static void join_set(struct process_counters *counters, struct process_counter *counter)
{
    const struct planned_event *event = counter->event;

    for (const struct process_counter *other = counters->items; other < counter; other++) {
        if (other->event->component != event->component || other->failure) {
            continue;
        }
        counter->set = other->set;
        counter->position = other->position;
        if (strcasecmp(other->event->papi_name, event->papi_name) == 0) {
            return;
        }
    }
    if (counter->set == PAPI_NULL) {
        papi.create_eventset(&counter->set);
    }
    counter->position = papi.num_events(counter->set);
    if (papi.add_named_event(counter->set, event->papi_name) != PAPI_OK) {
        counter->failure = "PAPI cannot count it beside the others; count it in another run";
    }
}

static void begin_at_zero(struct process_counters *counters)
{
    update_all(counters);
    for (int i = 0; i < counters->count; i++) {
        counters->items[i].count = 0;
    }
}

static void start_all(void *argument)
{
    struct process_counters *counters = argument;
    struct papi_watch watch = {0};

    papi_watch = &watch;
    for (int i = 0; i < counters->count; i++) {
        struct process_counter *counter = &counters->items[i];
        if (counter->event->component) {
            join_set(counters, counter);
        } else {
            open_uncore(counter);
        }
    }
    for (int i = 0; i < counters->count; i++) {
        struct process_counter *counter = &counters->items[i];
        int result = counter->set != PAPI_NULL ? papi.start(counter->set) : PAPI_OK;
        if (result != PAPI_OK && result != PAPI_EISRUN && !counter->failure) {
            counter->failure = UNREADABLE;
        }
    }
    papi_watch = NULL;
    begin_at_zero(counters);
}

static void add_counter(struct process_counters *counters, const struct planned_event *event)
{
    counters->items[counters->count++] =
        (struct process_counter){.event = event, .set = PAPI_NULL, .last_file_number = -1};
}

const char *process_counters_try(const struct planned_event *event)
{
    static struct process_counters trial;
    struct process_counter *counter = &trial.items[0];
    struct papi_watch watch = {0};

    trial.count = 0;
    add_counter(&trial, event);
    start_all(&trial);
    papi_watch = &watch;
    papi.stop(counter->set, NULL);
    papi.cleanup_eventset(counter->set);
    papi.destroy_eventset(&counter->set);
    papi_watch = NULL;
    return counter->failure;
}

void process_counters_start(struct process_counters *counters, const struct counter_plan *plan)
{
    for (int i = 0; i < plan->event_count; i++) {
        if (plan_is_process_wide(&plan->events[i])) {
            add_counter(counters, &plan->events[i]);
            system_tallies_own_io |= plan->events[i].scope == EVENT_SCOPE_PROCESS;
        }
    }
    if (counters->count > 0) {
        papi_library_call(start_all, counters);
    }
}

void process_counters_update(struct process_counters *counters)
{
    if (counters->count > 0) {
        papi_library_call(update_all, counters);
    }
}

static void restart_all(void *argument)
{
    struct process_counters *counters = argument;

    for (int i = 0; i < counters->count; i++) {
        struct process_counter *counter = &counters->items[i];
        counter->last_reading = 0;
        if (counter->event->scope == EVENT_SCOPE_NODE) {
            counter->failure = "a forked child leaves the node's events to its parent; see the "
                               "parent's profile";
        }
    }
    begin_at_zero(counters);
}

void process_counters_restart(struct process_counters *counters)
{
    if (counters->count > 0) {
        papi_library_call(restart_all, counters);
    }
}
