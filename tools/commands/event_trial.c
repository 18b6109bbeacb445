#include "tools/commands/event_trial.h"

#include "include/settings_table.h"
#include "preload/counters/grouping.h"
#include "preload/counters/sources.h"
#include "tools/support/memory.h"
#include "tools/support/text.h"

#include <stdlib.h>

enum {
    /* More than PAPI and its own libraries take. */
    PAPI_BYTES = 16 << 20
};

static bool wants_event_sets;

const char *event_trial_load_papi(void)
{
    /* PAPI crashes if memory runs out while it starts, so the tool runs out first. */
    free(memory_allocate(1, PAPI_BYTES));

    const char *library = getenv(SETTING_PREFIX "PAPI_LIB");
    const char *no_papi =
        plan_load_papi(library && library[0] ? library : NULL, papi_components_is_usable);

    wants_event_sets = !no_papi && text_equals(getenv(SETTING_PREFIX "COUNTERS"), "papi");
    return no_papi;
}

static struct event_trial try_as(const char *name, enum event_role role)
{
    struct counter_plan *plan = memory_allocate(1, sizeof *plan);

    if (wants_event_sets) {
        plan_use_event_sets(plan);
    }
    const struct planned_event *event = sources_add_event(plan, name, name, role);
    grouping_finish(plan, NULL, 0, 0);
    struct event_trial trial = {plan_source_name(plan, event), event->refusal};
    free(plan);
    return trial;
}

struct event_trial event_trial_run(const char *name)
{
    return try_as(name, EVENT_ASKED);
}

struct event_trial event_trial_run_for_metric(const char *spelling)
{
    return try_as(spelling, EVENT_INPUT);
}
