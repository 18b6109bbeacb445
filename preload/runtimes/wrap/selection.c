#include "preload/runtimes/wrap/selection.h"

#include "preload/runtimes/wrap/special_functions.h"
#include "preload/session/session.h"
#include "preload/state/notes.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define SEPARATORS ", \t\n"

enum {
    NOTE_BYTES = 512,
    SHOWN_PATTERN_BYTES = 200,
};

struct pattern {
    const char *text;
    bool has_matched;
    /* Why the first function that it matched could not be wrapped. */
    const char *refusal;
    record_ref note;
};

static struct pattern *patterns;
static size_t pattern_count;

/*
 * Only the end of the process shows that no library will ever match, and the end may be a kill. So
 * the note is written at once, and taken back if one does.
 */
static void add_note(struct pattern *pattern)
{
    char text[NOTE_BYTES];

    if (pattern->refusal) {
        snprintf(text, sizeof text, "PROFSHIM_WRAP: %.*s is not wrapped: %s", SHOWN_PATTERN_BYTES,
                 pattern->text, pattern->refusal);
    } else {
        snprintf(text, sizeof text,
                 "PROFSHIM_WRAP: %.*s matches nothing that %s calls in a shared library; "
                 "`nm -Du` lists the names",
                 SHOWN_PATTERN_BYTES, pattern->text, program_invocation_short_name);
    }
    pattern->note = recording_add_text(TEXT_NOTE, text);
}

static void withdraw_note(struct pattern *pattern)
{
    bool held = recording_hold();

    if (pattern->note) {
        struct record_text *note = recording_at(pattern->note);
        note->role = TEXT_NAME;
        pattern->note = 0;
    }
    recording_let_go(held);
}

void selection_add_notes(void)
{
    for (size_t i = 0; i < pattern_count && session_running; i++) {
        if (!patterns[i].has_matched) {
            add_note(&patterns[i]);
        }
    }
}

void selection_start(const char *list)
{
    if (!list) {
        return;
    }
    size_t bytes = strlen(list) + 1;
    size_t most_patterns = bytes / 2;
    patterns = system_allocate(most_patterns * sizeof *patterns + bytes);
    if (!patterns) {
        note_warn("PROFSHIM_WRAP is ignored: out of memory; raise `ulimit -v`");
        return;
    }
    char *copy = memcpy(patterns + most_patterns, list, bytes);
    char *rest = NULL;
    for (char *text = strtok_r(copy, SEPARATORS, &rest); text;
         text = strtok_r(NULL, SEPARATORS, &rest)) {
        patterns[pattern_count++].text = text;
    }
    selection_add_notes();
}

static void note_match(struct pattern *pattern, const char *refusal)
{
    if (pattern->has_matched || (refusal && pattern->refusal)) {
        return;
    }
    withdraw_note(pattern);
    pattern->has_matched = !refusal;
    pattern->refusal = refusal;
    if (refusal) {
        add_note(pattern);
    }
}

bool selection_takes(const struct import *import)
{
    bool is_taken = false;

    for (size_t i = 0; i < pattern_count; i++) {
        if (name_matches(patterns[i].text, import->name)) {
            const char *refusal = special_functions_refusal(import);
            note_match(&patterns[i], refusal);
            is_taken = !refusal;
        }
    }
    return is_taken;
}
