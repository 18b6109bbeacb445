#include "preload/counters/papi_sets.h"

#include "preload/counters/papi_library.h"
#include "preload/counters/papi_redirects.h"
#include "preload/support/machine.h"

#include <signal.h>

enum {
    STACK_BYTES = 64 << 10
};

struct reading {
    int handle;
    uint64_t *counts;
    int result;
};

struct opening {
    struct papi_sets *sets;
    const struct counter_plan *plan;
    struct perf_group *groups;
    bool is_open;
};

static bool add_members(int handle, const struct planned_group *group)
{
    bool added = true;

    for (int i = 0; added && i < group->member_count; i++) {
        added = papi.add_named_event(handle, group->members[i]->papi_name) == PAPI_OK;
    }
    return added;
}

int papi_sets_try(const struct planned_group *group,
                  struct perf_event_attr counters[GROUP_MAX_COUNTERS])
{
    struct perf_group trial = {0};
    struct papi_watch watch = {.group = &trial, .counters = counters};
    int handle = PAPI_NULL;

    papi_watch = &watch;
    bool works = papi.create_eventset(&handle) == PAPI_OK && add_members(handle, group);
    int count = works ? trial.count : 0;
    papi.cleanup_eventset(handle);
    papi.destroy_eventset(&handle);
    papi_watch = NULL;
    perf_group_close(&trial);
    return count;
}

/* PAPI lets a thread run one set of its own, but any number that are attached to it. */
static bool attach(int handle)
{
    return papi.assign_eventset_component(handle, papi.get_component_index(PAPI_CPU_COMPONENT)) ==
               PAPI_OK &&
           papi.attach(handle, papi_library_thread_number()) == PAPI_OK;
}

static bool open_next(const struct opening *opening)
{
    struct papi_sets *sets = opening->sets;
    int number = sets->count;
    const struct planned_group *planned = &opening->plan->groups[number];
    struct perf_group *group = &opening->groups[number];
    bool takes_turns = opening->plan->group_count > 1;
    struct papi_watch watch = {.group = group};
    int handle = PAPI_NULL;

    papi_watch = &watch;
    bool started = papi.create_eventset(&handle) == PAPI_OK && (!takes_turns || attach(handle)) &&
                   add_members(handle, planned) && papi.start(handle) == PAPI_OK;
    papi_watch = NULL;
    sets->handles[number] = handle;
    sets->counter_counts[number] = group->count;
    sets->count++;
    return started && group->count == planned->counter_count &&
           (!takes_turns || perf_group_switch(group, false));
}

static void open_all(void *argument)
{
    struct opening *opening = argument;

    opening->sets->owner = papi_library_thread_number();
    opening->is_open = true;
    while (opening->is_open && opening->sets->count < opening->plan->group_count) {
        opening->is_open = open_next(opening);
    }
}

bool papi_sets_open(struct papi_sets *sets, const struct counter_plan *plan,
                    struct perf_group *groups)
{
    struct opening opening = {.sets = sets, .plan = plan, .groups = groups};

    sets->stack = system_allocate(STACK_BYTES);
    if (sets->stack) {
        papi_library_call(open_all, &opening);
    }
    return opening.is_open;
}

static void read_set(void *argument)
{
    struct reading *reading = argument;

    reading->result = papi.read(reading->handle, (long long *)reading->counts);
}

enum group_state papi_sets_read(const struct papi_sets *sets, int number, struct perf_group *group,
                                bool checks, uint64_t *counts)
{
    struct papi_watch watch = {.group = group, .is_trusted = !checks};
    struct reading reading = {.handle = sets->handles[number], .counts = counts};
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);

    papi_watch = &watch;
    machine_call_on_stack(read_set, &reading, sets->stack + STACK_BYTES);
    papi_watch = NULL;
    system_change_signal_mask(SIG_SETMASK, mask);
    if (reading.result != PAPI_OK) {
        return GROUP_IS_LOST;
    }
    return watch.has_gaps ? GROUP_HAS_GAPS : GROUP_COUNTS;
}

/* Stopping a set for real would, in the child of a fork, stop the parent's counters. */
static void discard_all(void *argument)
{
    static const uint64_t zeroes[GROUP_MAX_COUNTERS];
    struct papi_sets *sets = argument;

    for (int number = 0; number < sets->count; number++) {
        struct perf_group gone = {.count = sets->counter_counts[number]};
        struct papi_watch watch = {.group = &gone, .made_up_counts = zeroes, .is_muted = true};
        papi_watch = &watch;
        papi.stop(sets->handles[number], NULL);
        papi.cleanup_eventset(sets->handles[number]);
        papi.destroy_eventset(&sets->handles[number]);
    }
    papi_watch = NULL;
    if (sets->owner == papi_library_thread_number()) {
        papi_library_forget_thread();
    }
}

void papi_sets_discard(struct papi_sets *sets)
{
    if (sets->count > 0) {
        papi_library_call(discard_all, sets);
    }
    system_free(sets->stack, STACK_BYTES);
    *sets = (struct papi_sets){0};
}
