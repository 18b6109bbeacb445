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
