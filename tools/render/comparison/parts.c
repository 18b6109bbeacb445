#include "tools/render/comparison/parts.h"

#include "tools/support/text.h"
#include "tools/table/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEADING_HEAD_WIDTH = 4,
    HEADING_TAIL_WIDTH = 8,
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
    struct interner seen = {0};

    for (size_t i = 0; i < rows.count; i++) {
        const char *text = text_in(rows.items[i], column);
        if (!text) {
            continue;
        }
        interner_add_text(&seen, text);
        if (interner_finish_key(&seen) == kept.count) {
            kept.items[kept.count++] = rows.items[i];
        }
    }
    interner_free(&seen);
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
    va_list arguments;

    va_start(arguments, format);
    char *line = memory_format(format, arguments);
    va_end(arguments);
    print_wrapped(line, screen_width(), screen->stream);
    free(line);
}

const char *screen_heading(struct screen *screen, const char *variant)
{
    return grid_abridge(&screen->pool, variant, HEADING_HEAD_WIDTH, HEADING_TAIL_WIDTH);
}

const char *screen_base_heading(struct screen *screen, struct row row)
{
    const char *heading = screen_heading(screen, text_in(row, "baseline"));

    return text_equals(heading, screen_heading(screen, text_in(row, "variant"))) ? "Baseline"
                                                                                 : heading;
}

/* Rows that end in blank cells would leave spaces at the ends of their lines. */
void screen_grid(struct screen *screen, struct grid *grid)
{
    char *text = NULL;
    size_t length = 0;
    FILE *draft = memory_or_die(open_memstream(&text, &length));

    grid_print(grid, screen_width(), draft);
    fclose(draft);
    for (const char *next = memory_or_die(text); *next; next++) {
        if (*next != ' ' || next[strspn(next, " ")] != '\n') {
            fputc(*next, screen->stream);
        }
    }
    free(text);
}

const char *screen_cell(struct screen *screen, struct row row, const char *column)
{
    size_t position = table_column(row.table, column);

    return units_in_column(&screen->pool, row.table, position, row.cells[position]);
}

const char *screen_number(struct screen *screen, struct cell ratio)
{
    if (ratio.state != CELL_VALUE) {
        return units_cell(&screen->pool, COLUMN_RATIO, ratio);
    }
    if (ratio.real >= 1e6) {
        return pool_format(&screen->pool, "%.0e", ratio.real);
    }
    if (ratio.real < 0.005) {
        return ratio.real > 0 ? "<0.01" : "0";
    }
    return pool_format(&screen->pool, "%.*f", (ratio.real < 99.95) + (ratio.real < 9.995),
                       ratio.real);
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
    struct cell high = cell_in(row, "ratio_high");

    if (low.state != CELL_VALUE) {
        return "-";
    }
    if (low.real == high.real) {
        return "no spread";
    }
    /* Two decimals would not show on which side of 1 it lies. */
    if (fabs(low.real - 1) < 0.005 || fabs(high.real - 1) < 0.005) {
        return pool_format(&screen->pool, "%.3f to %.3f", low.real, high.real);
    }
    return pool_format(&screen->pool, "%s to %s", screen_number(screen, low),
                       screen_number(screen, high));
}

const char *screen_basis(const char *basis)
{
    if (text_equals(basis, "gpu_ns")) {
        return "kernel + transfer time";
    }
    if (text_equals(basis, "kernel_ns")) {
        return "kernel time";
    }
    return text_equals(basis, "cpu_ns") ? "CPU time" : "wall time";
}
