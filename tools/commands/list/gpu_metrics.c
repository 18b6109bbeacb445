#include "tools/commands/list/list.h"

#include "tools/catalog/gpu_catalog.h"
#include "tools/catalog/gpu_passes.h"
#include "tools/commands/commands.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"
#include "tools/table/units.h"

#include <stdlib.h>
#include <string.h>

enum {
    METRIC,
    UNIT,
    FORMULA,
    PASSES,
    DESCRIPTION,
    APPROXIMATION,
    REFUSAL,
    PASSES_TOGETHER,
};

static const struct column columns[] = {
    [METRIC] = {"metric", COLUMN_TEXT, MERGE_KEY, false},
    [UNIT] = {"unit", COLUMN_TEXT, MERGE_NONE, false},
    [FORMULA] = {"formula", COLUMN_TEXT, MERGE_NONE, false},
    [PASSES] = {"passes", COLUMN_COUNT, MERGE_NONE, false},
    [DESCRIPTION] = {"description", COLUMN_TEXT, MERGE_NONE, false},
    [APPROXIMATION] = {"approximation", COLUMN_TEXT, MERGE_NONE, false},
    [REFUSAL] = {"why_not", COLUMN_TEXT, MERGE_NONE, false},
    [PASSES_TOGETHER] = {"passes_together", COLUMN_COUNT, MERGE_NONE, false},
};

struct listing {
    struct table table;
    /* NULL when passes cannot be counted. */
    const char *chip;
    LIST(struct gpu_metric) measurable;
};

static struct cell cell_of_passes(size_t passes)
{
    return cell_measured(passes > 0 ? (int64_t)passes : MISSING);
}

static void add_metric(struct listing *listing, const struct gpu_metric *metric)
{
    bool can_count = listing->chip && metric->formula;
    size_t passes = can_count ? gpu_passes_count(listing->chip, metric, 1) : 0;
    struct cell row[COUNT_OF(columns)] = {
        [METRIC] = cell_text(metric->name),
        [UNIT] = cell_text(metric->unit),
        [FORMULA] = cell_text(metric->formula),
        [PASSES] = cell_of_passes(passes),
        [DESCRIPTION] = cell_text(metric->description),
        [APPROXIMATION] = cell_text(metric->approximation),
        [REFUSAL] = cell_text(metric->no_equivalent),
    };

    if (passes > 0) {
        *LIST_PUSH(listing->measurable) = *metric;
    } else if (can_count) {
        row[REFUSAL] = cell_text(strchr(metric->formula, '.')
                                     ? "CUPTI does not offer it on this chip"
                                     : "a Perfworks name needs an ending such as .sum or .pct");
    }
    table_add_row(&listing->table, row);
}

static void print_detail(struct pool *pool, const char *label, struct cell cell)
{
    if (cell.state == CELL_VALUE) {
        print_wrapped(pool_format(pool, "  %s%s", label, cell.text), screen_width(), stdout);
    }
}

/* Formulas are too long for a column, so each metric gets a paragraph. */
static void print_paragraphs(struct table *table)
{
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct cell *row = table->rows.items[i];
        printf("%s%s (%s), passes: %s\n", i > 0 ? "\n" : "", row[METRIC].text, row[UNIT].text,
               units_cell(&table->pool, COLUMN_COUNT, row[PASSES]));
        print_detail(&table->pool, "", row[DESCRIPTION]);
        print_detail(&table->pool, "= ", row[FORMULA]);
        print_detail(&table->pool, "Our approximation: ", row[APPROXIMATION]);
        print_detail(&table->pool, "Not available: ", row[REFUSAL]);
    }
}

static struct cell count_passes_together(const struct listing *listing)
{
    if (listing->measurable.count == 0) {
        return cell_of_passes(0);
    }
    size_t passes =
        gpu_passes_count(listing->chip, listing->measurable.items, listing->measurable.count);
    if (passes == 0) {
        complain(
            "CUPTI cannot collect these together; PCIe and NVLink metrics need a run of their own");
    }
    return cell_of_passes(passes);
}

static void print_selection(const struct gpu_selection *selection, const char *chip, bool by_name,
                            enum format format)
{
    const char *problem = chip ? gpu_passes_prepare(chip) : "name a chip, as in --chip GH100";
    struct listing listing = {.table.name = "gpu-metrics", .chip = problem ? NULL : chip};
    struct table *table = &listing.table;

    table_add_columns(table, columns, COUNT_OF(columns));
    table->columns.items[PASSES_TOGETHER].hidden = !by_name;
    for (size_t i = 0; i < selection->metrics.count; i++) {
        add_metric(&listing, &selection->metrics.items[i]);
    }
    struct cell together = by_name ? count_passes_together(&listing) : cell_of_passes(0);
    for (size_t i = 0; i < table->rows.count; i++) {
        table->rows.items[i][PASSES_TOGETHER] = together;
    }

    if (format == FORMAT_TEXT) {
        print_paragraphs(table);
    } else {
        format_table(table, format, stdout);
    }
    if (format == FORMAT_TEXT && by_name) {
        printf("\nPasses together: %s\n", units_cell(&table->pool, COLUMN_COUNT, together));
    }
    if (problem) {
        /* After the list, where it does not scroll away. */
        fflush(stdout);
        complain("passes are n/a: %s", problem);
    }
    free(listing.measurable.items);
    table_free(table);
}

static int refuse_chip(struct gpu_catalog *catalog, const char *chip)
{
    const char *known = "";

    for (size_t i = 0; i < catalog->chips.count; i++) {
        known = pool_format(&catalog->pool, "%s %s", known, catalog->chips.items[i]);
    }
    return usage_error("list", "there is no chip \"%.40s\"; the known ones are%s", chip, known);
}

static int list_from(struct gpu_catalog *catalog, const char *chip_as_given, char *const *names,
                     enum format format)
{
    const char *chip = chip_as_given ? gpu_catalog_find_chip(catalog, chip_as_given) : NULL;
    struct gpu_selection selection = {0};
    int status = EXIT_SUCCESS;

    if (chip_as_given && !chip) {
        return refuse_chip(catalog, chip_as_given);
    }
    if (!names[0]) {
        gpu_catalog_select(catalog, chip, NULL, &selection);
    }
    for (size_t i = 0; names[i]; i++) {
        gpu_catalog_select(catalog, chip, names[i], &selection);
    }
    if (selection.unknown_names.count > 0) {
        status =
            usage_error("list", "there is no GPU metric \"%s\"", selection.unknown_names.items[0]);
    } else {
        print_selection(&selection, chip, names[0] != NULL, format);
    }
    gpu_selection_free(&selection);
    return status;
}

int list_gpu_metrics(const char *chip, char *const *names, enum format format)
{
    struct gpu_catalog catalog;
    bool loaded = gpu_catalog_load(&catalog, embedded_files);
    int status = loaded ? list_from(&catalog, chip, names, format) : EXIT_FAILURE;

    gpu_catalog_free(&catalog);
    return status;
}
