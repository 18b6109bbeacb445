#include "tools/import/common/importer.h"

#include "tools/profile/schema.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* Tables search their columns by name. */
    MAX_COLUMNS = 2000
};

struct process *import_add_process(struct import *import, const char *program)
{
    struct process *process = LIST_PUSH(import->profile->processes);

    schema_set_missing(process_fields, process);
    process->program = import_text(import, program);
    process->imported_from = import->importer->name;
    process->gpu_tracing = "off";
    process->finished = true;
    return process;
}

const char *import_text(struct import *import, const char *text)
{
    return text_as_utf8(&import->profile->pool, text);
}

void import_count_column(struct import *import, const char *name)
{
    interner_add_text(&import->column_names, name);
    if (interner_finish_key(&import->column_names) >= MAX_COLUMNS && !import->lines.failed) {
        import->lines.failed = true;
        import_fail(import, import->lines.count, "a file may have %d different events or metrics",
                    MAX_COLUMNS);
    }
}

void import_skip(struct import *import, int64_t line)
{
    if (import->skipped++ == 0 || line < import->first_skipped) {
        import->first_skipped = line;
    }
}

/* It may quote the file, whose escapes must not reach the terminal. Free it. */
__attribute__((format(printf, 1, 0))) static char *harmless_message(const char *format,
                                                                    va_list arguments)
{
    char *message = memory_format(format, arguments);

    text_replace_control_characters(message);
    return message;
}

bool import_fail(const struct import *import, int64_t line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *message = harmless_message(format, arguments);
    va_end(arguments);
    if (line > 0) {
        complain("%s:%" PRId64 ": %s", import->path, line, message);
    } else {
        complain("%s: %s", import->path, message);
    }
    free(message);
    return false;
}

void import_warn(struct import *import, const char *format, ...)
{
    struct profile *profile = import->profile;
    va_list arguments;

    va_start(arguments, format);
    char *message = harmless_message(format, arguments);
    va_end(arguments);
    const char *note =
        import_text(import, pool_format(&profile->pool, "%s: %s", import->path, message));
    complain("%s", note);
    LIST_PUSH(profile->processes.items[import->first_process].notes)->text = note;
    free(message);
}

static bool differ(struct number_readings readings)
{
    return readings.fits_point && readings.fits_comma && readings.with_point != readings.with_comma;
}

static bool fail_as_ambiguous(const struct import *import, const struct number_evidence *evidence,
                              const char *text, int64_t line)
{
    struct number_readings readings = numbers_read_both_ways(text);
    struct pool pool = {0};
    const char *cause = evidence->point_line == 0
                            ? "no other number tells"
                            : pool_format(&pool,
                                          "line %" PRId64 " has a decimal point but line %" PRId64
                                          " a decimal comma",
                                          evidence->point_line, evidence->comma_line);

    import_fail(import, line,
                "\"%s\" may be %g or %g, and %s; choose with `profshim import --decimal-mark`",
                text, readings.with_point, readings.with_comma, cause);
    pool_free(&pool);
    return false;
}

bool import_read_number(const struct import *import, const struct number_evidence *evidence,
                        const char *text, int64_t line, double *value)
{
    char chosen = import->options.decimal_mark;
    struct number_readings readings = numbers_read_both_ways(text);
    bool has_point = readings.fits_point;

    if (!readings.fits_point && !readings.fits_comma) {
        return import_fail(import, line, "\"%.60s\" is not a number", text);
    }
    if (chosen != '\0') {
        return numbers_parse(text, chosen, value) ||
               import_fail(import, line, "\"%s\" is not a number with --decimal-mark %c", text,
                           chosen);
    }
    if (differ(readings)) {
        has_point = evidence->point_line > 0;
        if (has_point == (evidence->comma_line > 0)) {
            return fail_as_ambiguous(import, evidence, text, line);
        }
    }
    *value = has_point ? readings.with_point : readings.with_comma;
    return true;
}
