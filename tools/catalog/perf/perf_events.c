#include "tools/catalog/perf/perf_events.h"

#include "preload/counters/event_names.h"
#include "tools/catalog/perf/perf_codes.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* An identifier, taken apart. */
struct request {
    /* NULL if the terms alone say what to count. */
    const char *name;
    struct perf_fields terms;
    bool has_terms;
};

/* Intel's files give these a fixed counter's number in place of a code. */
static const struct fixed_event {
    const char *name;
    const char *generic;
    uint64_t config;
} fixed_events[] = {
    {"INST_RETIRED.ANY", "instructions", 0xc0},
    {"CPU_CLK_UNHALTED.THREAD", "cycles", 0x3c},
    {"CPU_CLK_UNHALTED.CORE", "cycles", 0x3c},
    {"CPU_CLK_UNHALTED.THREAD_ANY", NULL, 0x3c},
    {"CPU_CLK_UNHALTED.REF", "ref-cycles", 0x300},
    {"CPU_CLK_UNHALTED.REF_TSC", "ref-cycles", 0x300},
};

static const char *read_terms(struct request *request, char *terms)
{
    while (terms) {
        char *value = strsep(&terms, ",");
        const char *name = strsep(&value, "=");
        if (perf_codes_read_term(&request->terms, name, value ? value : "1")) {
            request->has_terms = true;
        } else if (!value && !request->name && *name) {
            request->name = name;
        } else {
            return "has a term that a raw code cannot hold";
        }
    }
    return NULL;
}

static const char *check_modifiers(const char *modifiers)
{
    if (strcmp(modifiers, "k") == 0) {
        return "counts kernel mode";
    }
    /* User mode is what we count, and precision matters only to sampling. */
    return modifiers[strspn(modifiers, "upP")] ? "has a modifier other than u and p" : NULL;
}

static const char *read_request(struct perf_entries *entries, const char *identifier,
                                struct request *request)
{
    char *rest = pool_copy(&entries->pool, identifier);

    if (!strchr(rest, '@')) {
        request->name = strsep(&rest, ":");
        return rest ? check_modifiers(rest) : NULL;
    }
    const char *first = strsep(&rest, "@");
    char *terms = strsep(&rest, "@");
    if (!rest) {
        return "lacks its closing @";
    }
    if (perf_entries_event(entries, first)) {
        request->name = first;
    } else if (!perf_is_core_pmu(first)) {
        return "belongs to another PMU";
    }
    const char *problem = check_modifiers(*rest == ':' ? rest + 1 : rest);
    return problem ? problem : read_terms(request, terms);
}

static const struct fixed_event *find_fixed(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(fixed_events); i++) {
        if (strcasecmp(name, fixed_events[i].name) == 0) {
            return &fixed_events[i];
        }
    }
    return NULL;
}

/* Without commas, which separate the events of a list. */
static const char *with_terms(struct pool *pool, const char *name, const struct perf_fields *terms,
                              const char *term_name(enum perf_field))
{
    for (enum perf_field field = 0; field < PERF_FIELD_COUNT; field++) {
        if (!terms->is_set[field]) {
            continue;
        }
        if (!term_name(field)) {
            return NULL;
        }
        name = pool_format(pool, "%s:%s=%" PRIu64, name, term_name(field), terms->values[field]);
    }
    return name;
}

/* Gives the name as it was first spelled. */
static const char *remember(struct perf_events *events, const char *name, const char *key,
                            const char *value, const char *description)
{
    union map_value *event = text_map_put(&events->found, name);

    if (!event->pointer) {
        event->pointer = memory_or_die(
            json_pack("{ss ss ss*}", "name", name, key, value, "description", description));
    }
    return perf_entry_text(event->pointer, "name");
}

static struct perf_event find_by_code(struct perf_events *events, const struct request *request,
                                      const json_t *entry)
{
    struct pool *pool = &events->entries->pool;
    const struct fixed_event *fixed = find_fixed(request->name);
    struct perf_fields fields = request->terms;
    const char *problem = perf_codes_read_entry(&fields, entry);

    if (problem) {
        return (struct perf_event){.problem = problem};
    }
    if (fixed) {
        fields.values[PERF_FIELD_CONFIG] = fixed->config;
        fields.values[PERF_FIELD_UMASK] = request->terms.values[PERF_FIELD_UMASK];
    } else if (!fields.is_set[PERF_FIELD_CONFIG] && !fields.is_set[PERF_FIELD_EVENT] &&
               !fields.is_set[PERF_FIELD_UMASK]) {
        return (struct perf_event){.problem = "has no code"};
    }
    if (fields.values[PERF_FIELD_ANY_THREAD] && !events->machine->may_count_siblings) {
        return (struct perf_event){.problem = "counts a whole core, which takes privileges"};
    }
    bool is_x86 = events->entries->has_unit_masks || events->machine->is_x86;
    uint64_t config = perf_codes_pack(&fields, is_x86);
    const char *defined_name = perf_entry_text(entry, "EventName");
    const char *name = defined_name ? defined_name : request->name;
    const char *code = pool_format(pool, "0x%" PRIx64, config);

    name = name ? with_terms(pool, name, &request->terms, perf_codes_term_name)
                : pool_format(pool, "r%" PRIx64, config);
    name = remember(events, name, "code", code, perf_entry_description(entry));
    return (struct perf_event){.name = name};
}

/* libpfm writes A.B.C as A:B_C. */
static const char *libpfm_spelling(struct pool *pool, const char *name)
{
    char *spelling = pool_copy(pool, name);
    char separator = ':';

    for (char *dot = strchr(spelling, '.'); dot; dot = strchr(dot, '.')) {
        *dot = separator;
        separator = '_';
    }
    return spelling;
}

static const char *why_not_spelled(const struct perf_entries *entries, const char *name)
{
    if (strncasecmp(name, "UNC_", strlen("UNC_")) == 0 || strcasecmp(name, "TSC") == 0) {
        return "belongs to another PMU";
    }
    if (strchr(name, '-') || strcasecmp(name, "user_time") == 0 ||
        strcasecmp(name, "system_time") == 0) {
        return "is built into perf or Linux, and has no raw code";
    }
    /* Only a metrics file that came alone leaves its events to PAPI. */
    bool is_name = *name && !strpbrk(name, ",=?");
    return is_name && entries->events.values.count == 0 ? NULL : "is not defined";
}

static struct perf_event find_by_spelling(struct perf_events *events, const struct request *request)
{
    struct pool *pool = &events->entries->pool;
    const char *problem = why_not_spelled(events->entries, request->name);

    if (problem) {
        return (struct perf_event){.problem = problem};
    }
    const char *spelling = libpfm_spelling(pool, request->name);
    spelling = with_terms(pool, spelling, &request->terms, perf_codes_libpfm_name);
    if (!spelling) {
        return (struct perf_event){.problem = "needs the CPU's event files"};
    }
    const char *name = with_terms(pool, request->name, &request->terms, perf_codes_term_name);
    name = remember(events, name, "spelling", spelling, NULL);
    return (struct perf_event){.name = name, .is_guess = true};
}

static struct perf_event find_requested(struct perf_events *events, const struct request *request)
{
    const char *name = request->name;
    const json_t *entry = name ? perf_entries_event(events->entries, name) : NULL;
    const struct fixed_event *fixed = find_fixed(name);
    const char *generic_name = fixed ? fixed->generic : name;
    struct generic_event generic;

    /* Some files have a metric named Instructions, which would hide the generic event. */
    if (fixed && generic_name && perf_entries_metric(events->entries, generic_name)) {
        return find_by_code(events, request, entry);
    }
    if (!request->has_terms && generic_name && event_names_find(generic_name, &generic)) {
        if (generic.name) {
            return (struct perf_event){.name = generic.name};
        }
        struct request raw = {0};
        raw.terms.values[PERF_FIELD_CONFIG] = generic.perf_config;
        raw.terms.is_set[PERF_FIELD_CONFIG] = true;
        return find_by_code(events, &raw, NULL);
    }
    if (!perf_is_core_pmu(perf_entry_text(entry, "Unit"))) {
        return (struct perf_event){.problem = "belongs to another PMU"};
    }
    if (perf_entry_lacks_definition(entry)) {
        return (struct perf_event){
            .problem = "is an undefined ArchStdEvent: add the architecture's own JSON files"};
    }
    return name && !entry ? find_by_spelling(events, request)
                          : find_by_code(events, request, entry);
}

struct perf_event perf_events_find(struct perf_events *events, const char *identifier)
{
    struct request request = {0};
    struct perf_event event = {.problem = read_request(events->entries, identifier, &request)};

    if (!event.problem) {
        event = find_requested(events, &request);
    }
    if (!event.problem && perf_entries_metric(events->entries, event.name)) {
        event = (struct perf_event){.problem = "is hidden by a metric of the same name"};
    }
    if (event.problem) {
        event.problem = pool_format(&events->entries->pool, "%.80s %s", identifier, event.problem);
    }
    return event;
}
