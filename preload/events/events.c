#include "preload/events/events.h"

#include "preload/counters/cpu_id.h"
#include "preload/counters/grouping.h"
#include "preload/counters/sources.h"
#include "preload/events/process_events.h"
#include "preload/output/reporter.h"
#include "preload/state/notes.h"
#include "preload/state/recording.h"
#include "preload/state/run_context.h"
#include "preload/state/settings.h"
#include "preload/support/system.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Its texts last for good. */
struct metric_event {
    const char *name;
    const char *spelling;
    bool is_shown;
    /* The events up to the next such one belong together. */
    bool begins_bundle;
    const char *asked_by;
};

enum {
    ANSWER_BYTES = 1 << 20,
    PATHS_BYTES = 4 * PATH_MAX,
};

/* A visit cuts it into fields, in place. */
static char *whole_answer;
static size_t answer_bytes;
static const char *definitions;
static const char *assumed_model;

static const char *next_field(char **line)
{
    const char *field = strsep(line, "\t");

    return field ? field : "";
}

/* tools/commands/translate_metrics.c has the format. */
static void read_line(char *line, void (*add_event)(const struct metric_event *event))
{
    const char *kind = next_field(&line);
    struct metric_event event = {.name = next_field(&line)};

    if (strcmp(kind, "warning") == 0) {
        note_bad_setting("%s", event.name);
    } else if (strcmp(kind, "cpu") == 0) {
        assumed_model = event.name;
    } else if (strcmp(kind, "metrics") == 0) {
        definitions = event.name;
    } else if (strcmp(kind, "event") == 0) {
        event.spelling = next_field(&line);
        event.is_shown = strcmp(next_field(&line), "shown") == 0;
        event.begins_bundle = strcmp(next_field(&line), "first") == 0;
        event.asked_by = next_field(&line);
        add_event(&event);
    }
}

/* Relative paths start where the first process did, wherever this one is. */
static void anchor_paths(const char *paths, char anchored[PATHS_BYTES])
{
    size_t used = 0;

    anchored[0] = '\0';
    while (paths && *(paths += strspn(paths, ":")) != '\0' && used < PATHS_BYTES) {
        int length = (int)strcspn(paths, ":");
        bool needs_anchor =
            paths[0] != '/' && !run_context.is_first && !strchr(run_context.folder, ':');
        used += (size_t)snprintf(anchored + used, PATHS_BYTES - used,
                                 "%s%s%.*s:", needs_anchor ? run_context.folder : "",
                                 needs_anchor ? "/" : "", length, paths);
        paths += length;
    }
}

/* Has the tool translate PROFSHIM_METRICS, if that is set. */
static void metric_request_translate(void)
{
    static char paths[PATHS_BYTES];
    const char *list = settings_text(SETTING_METRICS);
    const char *model = settings_text(SETTING_CPU);

    if (!list) {
        return;
    }
    anchor_paths(settings_text(SETTING_CATALOG), paths);
    const char *words[] = {"translate-metrics", list, paths, cpu_id(), model ? model : "", NULL};
    char *answer = system_allocate(ANSWER_BYTES);
    const char *problem =
        answer ? reporter_ask(words, answer, ANSWER_BYTES) : system_error_text(ENOMEM);
    if (problem) {
        note_bad_setting("PROFSHIM_METRICS is ignored: %s; run `profshim doctor`", problem);
        return;
    }
    whole_answer = answer;
    answer_bytes = answer ? strlen(answer) : 0;
}

/* Whether the text is anywhere in its answer, such as in an event's spelling. */
static bool metric_request_mentions(const char *text)
{
    return whole_answer && memmem(whole_answer, answer_bytes, text, strlen(text));
}

/* Call it once. */
static void metric_request_visit(void (*add_event)(const struct metric_event *event))
{
    for (char *unread = whole_answer; unread && *unread;) {
        read_line(strsep(&unread, "\n"), add_event);
    }
}

/* Writes the metrics' definitions, and the CPU that they are for, to the recording. */
static void metric_request_describe(void)
{
    recording_add_text(TEXT_CPU, assumed_model ? assumed_model : cpu_id());
    recording_add_text(TEXT_VECTOR_BITS, cpu_vector_bits());
    if (definitions) {
        recording_add_text(TEXT_METRICS, definitions);
    }
    if (assumed_model) {
        note_add("PROFSHIM_CPU takes this CPU, %s, for %s; if their events differ, the metrics are "
                 "wrong",
                 cpu_id(), assumed_model);
    }
}

#define DEFAULT_EVENTS "cycles,instructions,page-faults"
#define SEPARATORS ", \t"

enum {
    MAX_BUNDLES = 256,
    NAMES_BYTES = 400,
    /* The names of more events than this say less than the metrics' own. */
    MAX_NAMED_INPUTS = 3,
};

static struct counter_plan plan;
static event_bundle bundles[MAX_BUNDLES];
static int bundle_count;
/* For each event, the first word of PROFSHIM_METRICS that needs it, or NULL. */
static const char *asked_by[RECORDING_MAX_EVENTS];

/*
 * PAPI would give the default events the codes that we know already. Loading it takes most of a
 * process's start-up, and some of the program's static thread-local storage.
 */
static bool wants_papi(void)
{
    return settings_text(SETTING_EVENTS) || settings_text(SETTING_METRICS) ||
           settings_text(SETTING_PAPI_LIB) || settings_is_on(SETTING_COUNTERS);
}

static bool wants_component(const char *component)
{
    const char *list = settings_text(SETTING_EVENTS);
    char prefix[EVENT_NAME_BYTES];

    snprintf(prefix, sizeof prefix, "%s" PAPI_COMPONENT_SEPARATOR, component);
    return papi_components_is_usable(component) &&
           ((list && strstr(list, prefix)) || metric_request_mentions(prefix));
}

static void do_without_event_sets(const char *reason)
{
    note_bad_setting("PROFSHIM_COUNTERS=papi: PAPI cannot count here: %s; counting directly",
                     reason);
}

static void load_papi(void)
{
    static bool tried;
    const char *library = settings_text(SETTING_PAPI_LIB);

    if (tried || !wants_papi()) {
        return;
    }
    tried = true;
    const char *no_papi = plan_load_papi(library, wants_component);
    if (settings_is_on(SETTING_COUNTERS)) {
        const char *no_sets = no_papi ? no_papi : plan_use_event_sets(&plan);
        if (no_sets) {
            do_without_event_sets(no_sets);
        }
    } else if (no_papi && library && strcmp(library, "none") != 0) {
        note_bad_setting("PROFSHIM_PAPI_LIB: %s; counting without PAPI", no_papi);
    }
}

/* NULL when the plan is full. */
static struct planned_event *add(const char *name, const char *spelling, enum event_role role)
{
    struct planned_event *known = plan_find(&plan, name);

    if (known) {
        known->role = role == EVENT_ASKED ? role : known->role;
        return known;
    }
    load_papi();
    return plan_has_room(&plan) ? sources_add_event(&plan, name, spelling, role) : NULL;
}

static void add_listed(const char *list)
{
    while (*(list += strspn(list, SEPARATORS)) != '\0') {
        char name[EVENT_NAME_BYTES];
        size_t length = strcspn(list, SEPARATORS);
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        if (!add(name, name, EVENT_ASKED)) {
            note_bad_setting("PROFSHIM_EVENTS has more than %d events; count %s in another run",
                             PLAN_MAX_EVENTS, list);
            break;
        }
        list += length;
    }
}

static void add_for_metric(const struct metric_event *wanted)
{
    static const char *last_too_much;
    const struct planned_event *event =
        add(wanted->name, wanted->spelling, wanted->is_shown ? EVENT_ASKED : EVENT_INPUT);

    bundle_count += wanted->begins_bundle;
    if (event) {
        ptrdiff_t position = event - plan.events;
        asked_by[position] = asked_by[position] ? asked_by[position] : wanted->asked_by;
        if (bundle_count > 0 && bundle_count <= MAX_BUNDLES) {
            bundles[bundle_count - 1] |= MASK_BIT(position);
        }
    } else if (!last_too_much || strcmp(last_too_much, wanted->asked_by) != 0) {
        note_bad_setting("PROFSHIM_METRICS needs more than %d events; measure %s in another run",
                         PLAN_MAX_EVENTS, wanted->asked_by);
        last_too_much = wanted->asked_by;
    }
}

void events_choose(void)
{
    const char *list = settings_text(SETTING_EVENTS);

    /* The first pass has said it all. */
    if (run_context.pass > 1) {
        notes_mute_bad_settings();
    }
    metric_request_translate();
    if (!list || strcmp(list, "none") != 0) {
        add_listed(list ? list : DEFAULT_EVENTS);
    }
    metric_request_visit(add_for_metric);
    bool used_event_sets = plan.uses_event_sets;
    grouping_finish(&plan, bundles, bundle_count < MAX_BUNDLES ? bundle_count : MAX_BUNDLES,
                    run_context.pass);
    if (used_event_sets && !plan.uses_event_sets) {
        do_without_event_sets("it does not take these events in one set");
    }
}

const struct counter_plan *events_plan(void)
{
    return &plan;
}

struct names {
    char text[NAMES_BYTES];
    int count;
    const char *last;
};

static void add_name(struct names *names, const char *name)
{
    size_t length = strlen(names->text);

    if (!names->last || strcmp(names->last, name) != 0) {
        snprintf(names->text + length, sizeof names->text - length, "%s%s", length ? ", " : "",
                 name);
        names->count++;
        names->last = name;
    }
}

/* Events that fail for the same reason share a line, which the first of them gets. */
static void explain_refusal(int refused)
{
    const char *reason = plan.events[refused].refusal;
    struct names listed = {0};
    struct names inputs = {0};
    struct names words = {0};

    for (int i = 0; i < plan.event_count; i++) {
        if (plan.events[i].refusal != reason) {
            continue;
        }
        if (i < refused) {
            return;
        }
        add_name(asked_by[i] ? &inputs : &listed, plan.events[i].name);
        if (asked_by[i]) {
            add_name(&words, asked_by[i]);
        }
    }
    if (listed.count > 0 && settings_text(SETTING_EVENTS)) {
        note_bad_setting("PROFSHIM_EVENTS: %s: %s", listed.text, reason);
    } else if (listed.count > 0) {
        note_add("%s n/a: %s", listed.text, reason);
    }
    if (inputs.count > MAX_NAMED_INPUTS) {
        note_bad_setting("PROFSHIM_METRICS: %s: %d events are n/a: %s", words.text, inputs.count,
                         reason);
    } else if (inputs.count > 0) {
        note_bad_setting("PROFSHIM_METRICS: %s: %s n/a: %s", words.text, inputs.text, reason);
    }
}

static void describe(const struct planned_event *event)
{
    const char *source_name = plan_source_name(&plan, event);
    record_ref name = recording_add_text(TEXT_NAME, event->name);
    record_ref source = source_name ? recording_add_text(TEXT_NAME, source_name) : 0;
    struct record_event *record = recording_append(sizeof *record);
    record_ref published = 0;

    if (record) {
        record->name = name;
        record->source = source;
        record->slot = event->slot;
        record->role = (uint8_t)event->role;
        record->group = (uint8_t)event->group;
        record->is_whole = event->is_whole;
        published = recording_publish(record, RECORD_EVENT);
    }
    if (plan_is_process_wide(event)) {
        process_events_describe(&plan, (int)(event - plan.events), published);
    }
}

void events_describe(void)
{
    recording->event_slots = (uint32_t)plan.slot_count;
    for (int i = 0; i < plan.event_count; i++) {
        describe(&plan.events[i]);
        if (plan.events[i].refusal) {
            explain_refusal(i);
        }
    }
    metric_request_describe();
}
