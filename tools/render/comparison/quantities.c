/* One benchmark's times, bytes, events and metrics, with its variants side by side. */
#include "tools/render/comparison/parts.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <math.h>

static bool has_amount(struct cell cell, bool zero_counts)
{
    return cell.state == CELL_VALUE && (zero_counts || cell.real != 0);
}

/* They go by the names that the user gave them. */
static bool is_event_or_metric(struct row row)
{
    return text_equals(text_in(row, "label"), text_in(row, "quantity"));
}

/* An event that nothing could count has a note, and a sum that is zero everywhere says nothing. */
static bool is_worth_a_line(struct rows rows)
{
    for (size_t i = 0; i < rows.count; i++) {
        struct row row = rows.items[i];
        const char *label = text_in(row, "label");
        bool is_event = is_event_or_metric(row);
        bool is_main_time = text_ends_with(label, " time");
        if (cell_number(cell_in(row, "quiet"))) {
            return false;
        }
        if (has_amount(cell_in(row, "base"), is_event) ||
            has_amount(cell_in(row, "value"), is_event) ||
            (is_main_time && cell_in(row, "value").state == CELL_UNKNOWN)) {
            return true;
        }
    }
    return false;
}

static const char *amount_text(struct screen *screen, struct row row, const char *column)
{
    enum column_type type = (enum column_type)cell_number(cell_in(row, "type"));
    struct cell cell = cell_in(row, column);

    if (type == COLUMN_METRIC || type == COLUMN_AMOUNT) {
        return units_metric(&screen->pool, cell, text_in(row, "unit"));
    }
    if (cell.state != CELL_VALUE || type == COLUMN_GPU_METRIC) {
        return units_cell(&screen->pool, type, cell);
    }
    int64_t number = cell.real < (double)INT64_MAX ? llround(cell.real) : INT64_MAX;
    if (type == COLUMN_COUNT || number == 0) {
        return units_short_count(&screen->pool, number);
    }
    return units_cell(&screen->pool, type, cell_measured(number));
}

/* For a variant that has no row, because neither it nor the baseline has the quantity. */
static const char *absent_text(struct row line)
{
    return is_event_or_metric(line) ? "n/a" : "-";
}

static void add_variant(struct screen *screen, struct grid *grid, struct rows lines,
                        struct rows rows, bool with_intervals)
{
    const char *variant = text_in(rows.items[0], "variant");
    const char **values = grid_add_column(grid, screen_heading(screen, variant), false);
    const char **ratios = grid_add_column(grid, "Ratio", false);
    const char **intervals = with_intervals ? grid_add_column(grid, "95% interval", false) : NULL;

    for (size_t i = 0; i < lines.count; i++) {
        struct rows found =
            screen_narrow(screen, rows, "quantity", text_in(lines.items[i], "quantity"));
        values[i] = found.count > 0 ? amount_text(screen, found.items[0], "value")
                                    : absent_text(lines.items[i]);
        ratios[i] = found.count > 0 ? screen_ratio(screen, found.items[0]) : "-";
        if (intervals) {
            intervals[i] = found.count > 0 ? screen_interval(screen, found.items[0]) : "-";
        }
    }
}

static struct rows lines_of(struct screen *screen, struct rows rows, bool in_full)
{
    struct rows lines = screen_distinct(screen, rows, "quantity");
    size_t kept = 0;

    for (size_t i = 0; i < lines.count; i++) {
        const char *quantity = text_in(lines.items[i], "quantity");
        if (in_full || is_worth_a_line(screen_narrow(screen, rows, "quantity", quantity))) {
            lines.items[kept++] = lines.items[i];
        }
    }
    lines.count = kept;
    return lines;
}

/* The rows share a benchmark and a baseline. */
static void print_block(struct screen *screen, struct rows rows, bool in_full)
{
    struct rows lines = lines_of(screen, rows, in_full);
    struct rows variants = screen_distinct(screen, rows, "variant");
    struct grid grid = {.row_count = lines.count};

    if (lines.count == 0) {
        return;
    }
    const char **labels =
        grid_add_column(&grid, in_full ? text_in(rows.items[0], "benchmark") : "Quantity", true);
    const char **bases = grid_add_column(&grid, screen_base_heading(screen, rows.items[0]), false);
    bool has_intervals = false;
    for (size_t i = 0; i < lines.count; i++) {
        bool is_estimated = cell_number(cell_in(lines.items[i], "estimated"));
        labels[i] = pool_format(&screen->pool, "%s%s", is_estimated ? "~" : "",
                                text_in(lines.items[i], "label"));
        bases[i] = amount_text(screen, lines.items[i], "base");
        has_intervals |= cell_in(lines.items[i], "ratio_low").state == CELL_VALUE;
        screen->marked_estimate |= is_estimated;
    }
    for (size_t i = 0; i < variants.count; i++) {
        struct rows own =
            screen_narrow(screen, rows, "variant", text_in(variants.items[i], "variant"));
        add_variant(screen, &grid, lines, own, has_intervals && variants.count == 1);
    }
    fputc('\n', screen->stream);
    screen_grid(screen, &grid);
}

void screen_print_quantities(struct screen *screen, const char *benchmark, bool in_full)
{
    struct rows rows = screen_rows(screen, COMPARISON_QUANTITIES, "benchmark", benchmark);
    struct rows baselines = screen_distinct(screen, rows, "baseline");

    for (size_t i = 0; i < baselines.count; i++) {
        const char *baseline = text_in(baselines.items[i], "baseline");
        print_block(screen, screen_narrow(screen, rows, "baseline", baseline), in_full);
    }
}
