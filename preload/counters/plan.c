#include "preload/counters/plan.h"

#include "preload/counters/papi_library.h"
#include "preload/counters/papi_source.h"
#include "preload/support/system.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool papi_loaded;

const char *plan_load_papi(const char *library)
{
    if (library && strcmp(library, "none") == 0) {
        return "it is turned off";
    }
    const char *reason = papi_library_load(library);
    papi_loaded = reason == NULL;
    return reason;
}

static int encode_generic(const struct generic_event *event, struct encoding *encoding)
{
    struct perf_group trial = {0};

    *encoding = (struct encoding){.term_count = 1, .factors = {1}};
    encoding->counters[0] = (struct perf_event_attr){
        .type = event->perf_type,
        .config = event->perf_config,
        .exclude_kernel = !event->in_kernel,
        .exclude_hv = true,
    };
    int error = perf_group_add(&trial, &encoding->counters[0]);
    perf_group_close(&trial);
    return error;
}

static int pmu_error(void)
{
    struct generic_event cycles;
    struct encoding encoding;

    event_names_find("cycles", &cycles);
    return encode_generic(&cycles, &encoding);
}

static const char *explain(int error, bool in_kernel)
{
    switch (error) {
    case PAPI_SOURCE_UNKNOWN_NAME:
        return papi_loaded ? "no such event on this machine; see `profshim list events`"
                           : "not one of perf's names, and PAPI is not in use; see `profshim "
                             "list events`";
    case EACCES:
    case EPERM:
        return in_kernel ? "not permitted; ask for `sysctl kernel.perf_event_paranoid=1`"
                         : "not permitted; ask for `sysctl kernel.perf_event_paranoid=2`";
    case EMFILE:
    case ENFILE:
        return "too many open files; raise `ulimit -n`";
    case ENOSYS:
        return "perf_event_open is blocked here; run outside the sandbox";
    default:
        break;
    }
    if (pmu_error() != 0) {
        return "no hardware counters here; use bare metal or a VM with a virtual PMU";
    }
    return "this CPU cannot count it; see `profshim list events`";
}

static int encode_by_papi(const char *spelling, const struct generic_event *generic,
                          struct encoding *encoding)
{
    char name[EVENT_NAME_BYTES];

    if (!papi_loaded || generic->in_kernel) {
        return PAPI_SOURCE_UNKNOWN_NAME;
    }
    if (!generic->name || strncmp(spelling, "PAPI_", strlen("PAPI_")) == 0) {
        return papi_source_encode(spelling, encoding);
    }
    snprintf(name, sizeof name, "perf::%s", generic->name);
    return papi_source_encode(name, encoding);
}

static bool has_two_kinds_of_core(void)
{
    char cpus[8];

    return system_read_file("/sys/bus/event_source/devices/cpu_atom/cpus", cpus, sizeof cpus) > 0;
}

static enum counter_source choose_source(struct planned_event *event, const char *spelling,
                                         struct encoding *encoding)
{
    bool is_generic = event_names_find(spelling, &event->generic);
    const struct generic_event *generic = &event->generic;

    /* getrusage is exact, and needs no permission to see into the kernel. */
    if (generic->in_kernel && generic->usage != USAGE_NONE) {
        return SOURCE_USAGE;
    }
    /* In a group with hardware counters, they would stand still with those. */
    if (plan_counts_faults(event) && has_two_kinds_of_core()) {
        return SOURCE_USAGE;
    }
    int error = encode_by_papi(spelling, generic, encoding);
    if (error == 0) {
        return SOURCE_PAPI;
    }
    error = is_generic ? encode_generic(generic, encoding) : error;
    if (error == 0) {
        return SOURCE_PERF;
    }
    if (generic->usage != USAGE_NONE) {
        return SOURCE_USAGE;
    }
    /* The catalog's names are right, so a missing PMU is the better reason, where it holds. */
    if (error == PAPI_SOURCE_UNKNOWN_NAME && strncmp(spelling, "PAPI_", strlen("PAPI_")) == 0 &&
        event->role == EVENT_INPUT && pmu_error() != 0) {
        error = pmu_error();
    }
    event->refusal = explain(error, generic->in_kernel);
    return SOURCE_NONE;
}

static bool is_same_counter(const struct perf_event_attr *one, const struct perf_event_attr *other)
{
    return one->type == other->type && one->config == other->config &&
           one->config1 == other->config1 && one->config2 == other->config2 &&
           one->exclude_user == other->exclude_user && one->exclude_kernel == other->exclude_kernel;
}

/* -1 when the plan is full. */
static int number_counter(struct counter_plan *plan, const struct perf_event_attr *counter)
{
    for (int i = 0; i < plan->counter_count; i++) {
        if (is_same_counter(&plan->counters[i], counter)) {
            return i;
        }
    }
    if (plan->counter_count == PLAN_MAX_COUNTERS) {
        return -1;
    }
    plan->counters[plan->counter_count] = *counter;
    return plan->counter_count++;
}

static void add_terms(struct counter_plan *plan, struct planned_event *event,
                      const struct encoding *encoding)
{
    for (int i = 0; i < encoding->term_count; i++) {
        event->counters[i] = number_counter(plan, &encoding->counters[i]);
        event->factors[i] = encoding->factors[i];
        if (event->counters[i] < 0) {
            event->source = SOURCE_NONE;
            event->refusal = "too many counters; count it in another run";
            return;
        }
    }
    event->term_count = encoding->term_count;
}

struct planned_event *plan_find(struct counter_plan *plan, const char *name)
{
    for (int i = 0; i < plan->event_count; i++) {
        if (strncmp(plan->events[i].name, name, EVENT_NAME_BYTES - 1) == 0) {
            return &plan->events[i];
        }
    }
    return NULL;
}

struct planned_event *plan_find_generic(struct counter_plan *plan, const char *name)
{
    for (int i = 0; i < plan->event_count; i++) {
        const char *generic_name = plan->events[i].generic.name;
        if (generic_name && strcmp(generic_name, name) == 0) {
            return &plan->events[i];
        }
    }
    return NULL;
}

bool plan_has_room(struct counter_plan *plan)
{
    int exempt = (plan_find_generic(plan, "cycles") != NULL) +
                 (plan_find_generic(plan, "instructions") != NULL) +
                 (plan_find_generic(plan, "task-clock") != NULL);

    return plan->event_count - exempt < PLAN_MAX_EVENTS;
}

struct planned_event *plan_add(struct counter_plan *plan, const char *name, const char *spelling,
                               enum event_role role)
{
    struct planned_event *event = &plan->events[plan->event_count++];
    struct encoding encoding;

    *event = (struct planned_event){.role = role, .slot = -1};
    snprintf(event->name, sizeof event->name, "%s", name);
    event->source = choose_source(event, spelling, &encoding);
    if (event->source == SOURCE_PAPI || event->source == SOURCE_PERF) {
        add_terms(plan, event, &encoding);
    }
    return event;
}

bool plan_counts_faults(const struct planned_event *event)
{
    enum usage_field field = event->generic.usage;

    return field == USAGE_FAULTS || field == USAGE_MINOR_FAULTS || field == USAGE_MAJOR_FAULTS;
}

counter_mask plan_counters_of(const struct planned_event *event)
{
    counter_mask counters = 0;

    for (int i = 0; i < event->term_count; i++) {
        counters |= MASK_BIT(event->counters[i]);
    }
    return counters;
}

void plan_add_usage(const struct counter_plan *plan, const uint64_t fields[USAGE_FIELD_COUNT],
                    uint64_t *values)
{
    for (int i = 0; i < plan->event_count; i++) {
        const struct planned_event *event = &plan->events[i];
        if (event->source == SOURCE_USAGE) {
            values[event->slot] += fields[event->generic.usage];
        }
    }
}

const char *plan_source_name(enum counter_source source)
{
    switch (source) {
    case SOURCE_PAPI:
        return papi_library_name();
    case SOURCE_PERF:
        return "perf_event_open";
    case SOURCE_USAGE:
        return "getrusage";
    default:
        return NULL;
    }
}
