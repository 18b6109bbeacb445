#include "preload/events/metric_request.h"

#include "preload/counters/cpu_id.h"
#include "preload/output/reporter.h"
#include "preload/state/notes.h"
#include "preload/state/recording.h"
#include "preload/state/run_context.h"
#include "preload/state/settings.h"
#include "preload/support/system.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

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

void metric_request_translate(void)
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

bool metric_request_mentions(const char *text)
{
    return whole_answer && memmem(whole_answer, answer_bytes, text, strlen(text));
}

void metric_request_visit(void (*add_event)(const struct metric_event *event))
{
    for (char *unread = whole_answer; unread && *unread;) {
        read_line(strsep(&unread, "\n"), add_event);
    }
}

void metric_request_describe(void)
{
    recording_add_text(TEXT_CPU, assumed_model ? assumed_model : cpu_id());
    if (definitions) {
        recording_add_text(TEXT_METRICS, definitions);
    }
    if (assumed_model) {
        note_add("PROFSHIM_CPU takes this CPU, %s, for %s; if their events differ, the metrics are "
                 "wrong",
                 cpu_id(), assumed_model);
    }
}
