#include "tools/commands/event_trial.h"

#include "include/settings_table.h"
#include "preload/counters/grouping.h"
#include "tools/support/memory.h"

#include <stdlib.h>

const char *event_trial_load_papi(void)
{
    const char *library = getenv(SETTING_PREFIX "PAPI_LIB");

    return plan_load_papi(library && library[0] ? library : NULL);
}

static struct event_trial try_as(const char *name, enum event_role role)
{
    struct counter_plan *plan = memory_allocate(1, sizeof *plan);
    const struct planned_event *event = plan_add(plan, name, name, role);

    grouping_finish(plan, NULL, 0, 0);
    struct event_trial trial = {plan_source_name(event->source), event->refusal};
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
