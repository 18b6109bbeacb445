#include "tools/suite/suite.h"

#include "preload/support/secrets.h"
#include "tools/support/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAME_BYTES = 200
};

const char *suite_name_problem(const char *name)
{
    if (name[0] == '\0' || strlen(name) > MAX_NAME_BYTES) {
        return "must have 1 to 200 characters";
    }
    if (name[0] == '.' || strchr(name, '/')) {
        return "becomes a folder's, so it cannot begin with a dot or hold a slash";
    }
    if (text_starts_with(name, RESULTS_SUITE_FILE)) {
        return "is taken by a file in the results";
    }
    if (strchr(name, '@') && text_ends_with(name, "%")) {
        return "looks like those that --oversubscribe makes";
    }
    return word_is_printable(name) ? NULL : "must be UTF-8 without control characters";
}

struct variant *suite_variant(struct suite *suite, const char *name)
{
    for (size_t i = 0; i < suite->variants.count; i++) {
        if (text_equals(suite->variants.items[i]->name, name)) {
            return suite->variants.items[i];
        }
    }
    struct variant *variant = pool_allocate(&suite->pool, 1, sizeof *variant);
    variant->name = pool_copy(&suite->pool, name);
    *LIST_PUSH(suite->variants) = variant;
    return variant;
}

void suite_free(struct suite *suite)
{
    free(suite->variants.items);
    free(suite->percents.items);
    pool_free(&suite->pool);
}

const char *step_folder(struct pool *pool, const struct suite *suite, const struct step *step)
{
    return results_run_folder(pool, suite->results, step->variant->name, step->benchmark,
                              step->kind, step->number);
}

const char *step_source(struct pool *pool, const struct step *step)
{
    return pool_format(pool, "%s/%s", step->variant->folder, step->benchmark);
}

bool step_fail(struct step_outcome *outcome, const char *format, ...)
{
    va_list arguments;

    if (outcome->status == RUN_OK) {
        outcome->status = RUN_FAILED;
        va_start(arguments, format);
        char *message = memory_format(format, arguments);
        va_end(arguments);
        /* A shell's complaint may quote a command. */
        secrets_hide_in_line(message, outcome->message, sizeof outcome->message);
        free(message);
        text_replace_control_characters(outcome->message);
    }
    return false;
}
