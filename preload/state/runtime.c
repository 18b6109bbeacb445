#include "preload/state/runtime.h"

#include "include/settings_table.h"
#include "preload/state/notes.h"
#include "preload/support/libc.h"

#include <stdio.h>
#include <string.h>

#define VARIABLE SETTING_PREFIX "RUNTIMES"
#define SEPARATORS ", "

/* The first word of the variable that names no runtime. */
static char unknown_word[64];

static bool is_word(const char *word, size_t length, const char *wanted)
{
    return strlen(wanted) == length && strncmp(word, wanted, length) == 0;
}

static void leave_all_out(bool is_left_out)
{
    FOR_EACH_RUNTIME (runtime) {
        runtime->is_left_out = is_left_out;
    }
}

static bool apply_word(const char *word, size_t length, bool is_first)
{
    bool removes = word[0] == '-';

    if (is_word(word, length, "all") || is_word(word, length, "none")) {
        leave_all_out(word[0] == 'n');
        return true;
    }
    if (is_first && !removes) {
        leave_all_out(true);
    }
    FOR_EACH_RUNTIME (runtime) {
        if (is_word(word + removes, length - removes, runtime->name)) {
            runtime->is_left_out = removes;
            return true;
        }
    }
    return false;
}

void runtimes_choose(void)
{
    static atomic_flag has_chosen = ATOMIC_FLAG_INIT;
    const char *word = atomic_flag_test_and_set(&has_chosen) ? NULL : libc()->getenv(VARIABLE);

    for (bool is_first = true; word && *(word += strspn(word, SEPARATORS)); is_first = false) {
        size_t length = strcspn(word, SEPARATORS);
        if (!apply_word(word, length, is_first)) {
            snprintf(unknown_word, sizeof unknown_word, "%.*s", (int)length, word);
            leave_all_out(false);
            return;
        }
        word += length;
    }
}

void runtimes_explain_choice(void)
{
    char names[256] = "";
    size_t length = 0;

    FOR_EACH_RUNTIME (runtime) {
        if ((unknown_word[0] || runtime->is_left_out) && length < sizeof names) {
            length += (size_t)snprintf(names + length, sizeof names - length, "%s%s",
                                       length > 0 ? ", " : "", runtime->name);
        }
    }
    if (unknown_word[0]) {
        note_bad_setting(VARIABLE ": %s is none of %s; following them all", unknown_word, names);
    } else if (length > 0) {
        note_add("not followed, as " VARIABLE " says: %s", names);
    }
}
