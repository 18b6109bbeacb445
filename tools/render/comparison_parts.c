#include "tools/render/comparison_parts.h"

#include "tools/analyze/units.h"
#include "tools/render/views.h"
#include "tools/support/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEADING_BYTES = 14,
    HEADING_HEAD_BYTES = 4,
};

static struct rows no_rows(struct screen *screen, size_t room)
{
    return (struct rows){pool_allocate(&screen->pool, room, sizeof(struct row)), 0};
}

struct rows screen_rows(struct screen *screen, enum comparison_table name, const char *column,
                        const char *text)
{
    const struct table *table = &screen->comparison->tables[name];
    struct rows rows = {0};

    for (size_t i = 0; i < table->rows.count; i++) {
        struct row row = {table, table->rows.items[i]};
        if (!column || text_equals(text_in(row, column), text)) {
            *LIST_PUSH(rows) = row;
        }
    }
    if (rows.items) {
        pool_adopt(&screen->pool, rows.items);
    }
    return rows;
}

struct rows screen_narrow(struct screen *screen, struct rows rows, const char *column,
                          const char *text)
{
    struct rows kept = no_rows(screen, rows.count);

    for (size_t i = 0; i < rows.count; i++) {
        if (text_equals(text_in(rows.items[i], column), text)) {
            kept.items[kept.count++] = rows.items[i];
        }
    }
    return kept;
}

struct rows screen_distinct(struct screen *screen, struct rows rows, const char *column)
{
    struct rows kept = no_rows(screen, rows.count);
    struct numbering seen = {0};

    for (size_t i = 0; i < rows.count; i++) {
        const char *text = text_in(rows.items[i], column);
        if (!text) {
            continue;
        }
        numbering_add_text(&seen, text);
        if (numbering_finish_key(&seen) == kept.count) {
            kept.items[kept.count++] = rows.items[i];
        }
    }
    numbering_free(&seen);
    return kept;
}

struct row screen_baseline(struct screen *screen, struct row row)
{
    struct rows sides =
        screen_rows(screen, COMPARISON_BENCHMARKS, "benchmark", text_in(row, "benchmark"));
    struct rows found = screen_narrow(screen, sides, "variant", text_in(row, "baseline"));

    return found.count > 0 ? found.items[0] : row;
}

void screen_line(struct screen *screen, const char *format, ...)
{
    char *line = NULL;
    va_list arguments;

    va_start(arguments, format);
    bool is_made = vasprintf(&line, format, arguments) >= 0;
    va_end(arguments);
    print_wrapped(memory_or_die(is_made ? line : NULL), SCREEN_WIDTH, screen->stream);
    free(line);
}

const char *screen_heading(struct screen *screen, const char *variant)
{
    size_t length = strlen(variant);
    size_t tail = HEADING_BYTES - HEADING_HEAD_BYTES - strlen("..");

    if (length <= HEADING_BYTES) {
        return variant;
    }
    return text_as_utf8(&screen->pool, pool_format(&screen->pool, "%.*s..%s", HEADING_HEAD_BYTES,
                                                   variant, variant + length - tail));
}

const char *screen_cell(struct screen *screen, struct row row, const char *column)
{
    int position = table_find_column(row.table, column);

    if (position < 0) {
        return "-";
    }
    return units_in_column(&screen->pool, row.table, (size_t)position, row.cells[position]);
}

const char *screen_number(struct screen *screen, struct cell ratio)
{
    if (ratio.state == CELL_VALUE && ratio.real >= 1e6) {
        return pool_format(&screen->pool, "%.0e", ratio.real);
    }
    if (ratio.state == CELL_VALUE && ratio.real >= 9.995) {
        return pool_format(&screen->pool, "%.*f", ratio.real < 99.95, ratio.real);
    }
    if (ratio.state == CELL_VALUE && ratio.real > 0 && ratio.real < 0.005) {
        return "<0.01";
    }
    return units_cell(&screen->pool, COLUMN_RATIO, ratio);
}

const char *screen_ratio(struct screen *screen, struct row row)
{
    struct cell ratio = cell_in(row, "ratio");
    const char *number = screen_number(screen, ratio);

    if (ratio.state != CELL_VALUE || !text_equals(text_in(row, "verdict"), "noise")) {
        return number;
    }
    screen->marked_noise = true;
    return pool_format(&screen->pool, "(%s)", number);
}

const char *screen_interval(struct screen *screen, struct row row)
{
    struct cell low = cell_in(row, "ratio_low");

    if (low.state != CELL_VALUE) {
        return "-";
    }
    return pool_format(&screen->pool, "%s to %s", screen_number(screen, low),
                       screen_number(screen, cell_in(row, "ratio_high")));
}

const char *screen_basis(const char *basis)
{
    if (text_equals(basis, "gpu_ns")) {
        return "kernel + transfer time";
    }
    return text_equals(basis, "cpu_ns") ? "CPU time" : "wall time";
}
