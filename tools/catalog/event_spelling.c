#include "tools/catalog/event_spelling.h"

#include "tools/support/text.h"

#include <string.h>

static bool has_performance_cores(const struct process *process)
{
    for (size_t i = 0; i < process->events.count; i++) {
        const struct profile_event *event = &process->events.items[i];
        if (event->source && text_starts_with(event->name, "cpu_core/")) {
            return true;
        }
    }
    return false;
}

void event_spelling_drop_pmu(const struct process *process, char *name)
{
    char *first = strchr(name, '/');
    char *last = strrchr(name, '/');
    bool is_of_cores = text_starts_with(name, "cpu/") || text_starts_with(name, "cpu_core/") ||
                       text_starts_with(name, "armv") ||
                       (text_starts_with(name, "cpu_atom/") && !has_performance_cores(process));

    if (is_of_cores && first != last && (text_equals(last, "/") || text_equals(last, "/u"))) {
        *last = '\0';
        memmove(name, first + 1, (size_t)(last - first));
    }
}

const char *event_spelling_of_slots(const char *name)
{
    static const char *const names[][2] = {
        {"slots", "TOPDOWN:SLOTS_P"},
        {"TOPDOWN.SLOTS", "TOPDOWN:SLOTS_P"},
        {"topdown.slots", "TOPDOWN:SLOTS_P"},
        {"topdown-retiring", "UOPS_RETIRED:SLOTS"},
        {"topdown-fe-bound", "IDQ_UOPS_NOT_DELIVERED:CORE"},
        {"topdown-be-bound", "TOPDOWN:BACKEND_BOUND_SLOTS"},
        {"topdown-mem-bound", "TOPDOWN:MEMORY_BOUND_SLOTS"},
        {"topdown-br-mispredict", "TOPDOWN:BR_MISPREDICT_SLOTS"},
        {"topdown-heavy-ops", "UOPS_RETIRED:HEAVY"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_equals(name, names[i][0])) {
            return names[i][1];
        }
    }
    return name;
}
