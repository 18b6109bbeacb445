#include "tools/catalog/event_matching.h"

#include "preload/counters/event_names.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_NAME_BYTES = 256
};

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

void event_matching_drop_pmu(const struct process *process, char *name)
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

const char *event_matching_slots_event(const char *name)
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

/* perf writes idq_uops_not_delivered.core where libpfm has IDQ_UOPS_NOT_DELIVERED:CORE. */
static int plain(char character)
{
    return character == '.' || character == ':' ? '_' : tolower((unsigned char)character);
}

static bool is_spelt_alike(const char *one, const char *other)
{
    while (*one != '\0' && plain(*one) == plain(*other)) {
        one++;
        other++;
    }
    return *one == '\0' && *other == '\0';
}

static bool is_same(const char *one, const char *other)
{
    struct generic_event first;
    struct generic_event second;

    if (event_names_find(one, &first) && event_names_find(other, &second)) {
        return first.perf_type == second.perf_type && first.perf_config == second.perf_config;
    }
    return is_spelt_alike(one, other);
}

static bool is_known_as(const struct cpu_item *event, const char *counted)
{
    bool matches = is_same(event->spelling, counted);

    for (size_t i = 0; i < json_array_size(event->aliases); i++) {
        matches |= is_same(json_string_value(json_array_get(event->aliases, i)), counted);
    }
    return matches;
}

static bool matches(const struct cpu_catalog *catalog, const struct process *process,
                    const char *name, const char *counted)
{
    const struct cpu_item *event = cpu_catalog_find(catalog, ITEM_EVENT, name);
    char bare[MAX_NAME_BYTES];

    /* User mode, which perf marks so, is what the shim counts too. */
    snprintf(bare, sizeof bare, "%s", counted);
    event_matching_drop_pmu(process, bare);
    if (text_ends_with(bare, ":u")) {
        *strrchr(bare, ':') = '\0';
    }
    return is_same(name, bare) || is_same(name, event_matching_slots_event(bare)) ||
           (event && is_known_as(event, bare));
}

const char *event_matching_find(const struct cpu_catalog *catalog, const struct process *process,
                                const char *name)
{
    const char *found = NULL;

    for (size_t i = 0; i < process->events.count + process->tracks.count; i++) {
        bool is_track = i >= process->events.count;
        const char *counted = is_track ? process->tracks.items[i - process->events.count].event
                                       : process->events.items[i].name;
        if (!is_track && !process->events.items[i].source) {
            continue;
        }
        if (text_equals(counted, name)) {
            return counted;
        }
        found = !found && matches(catalog, process, name, counted) ? counted : found;
    }
    return found;
}
