#include "tools/compare/pairs.h"
#include "tools/compare/run_totals.h"
#include "tools/support/text.h"

enum {
    QUANTITY = PAIR_CELL_COUNT,
    UNIT,
    BASE,
    VALUE,
    CONTRAST,
    ESTIMATED = CONTRAST + CONTRAST_CELL_COUNT,
    LABEL,
    TYPE,
    QUIET,
    QUANTITY_CELL_COUNT,
};

static const struct column columns[] = {
    PAIR_COLUMNS,
    [QUANTITY] = {"quantity", COLUMN_TEXT, MERGE_KEY, false},
    [UNIT] = {"unit", COLUMN_TEXT, MERGE_NONE, false},
    [BASE] = {"base", COLUMN_METRIC, MERGE_NONE, false},
    [VALUE] = {"value", COLUMN_METRIC, MERGE_NONE, false},
    [CONTRAST] = CONTRAST_COLUMNS,
    [ESTIMATED] = {"estimated", COLUMN_LABEL, MERGE_NONE, false},
    [LABEL] = {"label", COLUMN_TEXT, MERGE_NONE, true},
    /* The `enum column_type` that base and value would have in columns of their own. */
    [TYPE] = {"type", COLUMN_LABEL, MERGE_NONE, true},
    [QUIET] = {"quiet", COLUMN_LABEL, MERGE_NONE, true},
};

static const char *unit_of(const struct quantity *quantity)
{
    switch (quantity->type) {
    case COLUMN_NS:
        return "ns";
    case COLUMN_BYTES:
        return "bytes";
    case COLUMN_RATE:
        return "bytes/s";
    default:
        return quantity->traits.unit;
    }
}

static struct cell as_real(struct cell cell, enum column_type type)
{
    bool is_number = !column_holds_reals(&(struct column){.type = type});

    return cell.state == CELL_VALUE && is_number ? cell_real((double)cell.number) : cell;
}

/* An event that only the other side counted is not known, and nor is anything without a run. */
static void doubt_absence(struct cell *cell, const struct side *side, size_t number)
{
    if (cell->state == CELL_EMPTY && (number >= TOTAL_COUNT || side_times(side)->runs == 0)) {
        cell->state = CELL_UNKNOWN;
    }
}

static void add_quantity(struct study *study, struct table *table, const struct side *side,
                         size_t number)
{
    const struct quantity *quantity = &study->quantities.items[number];
    struct pair pair = pair_of(study, side, WHOLE_RUN, number);
    struct cell row[QUANTITY_CELL_COUNT] = {
        [QUANTITY] = cell_text(quantity->name),
        [UNIT] = cell_text(unit_of(quantity)),
        [BASE] = as_real(pair.base, quantity->type),
        [VALUE] = as_real(pair.value, quantity->type),
        [ESTIMATED] = cell_label(quantity->traits.estimated),
        [LABEL] =
            cell_text(number < TOTAL_COUNT ? total_definitions[number].label : quantity->name),
        [TYPE] = cell_label(quantity->type),
        [QUIET] = cell_label(quantity->traits.quiet),
    };

    if (pair.base.state == CELL_EMPTY && pair.value.state == CELL_EMPTY) {
        return;
    }
    doubt_absence(&row[BASE], side->baseline, number);
    doubt_absence(&row[VALUE], side, number);
    pair_put_names(row, side);
    pair_put_contrast(&row[CONTRAST], pair.contrast, quantity->type == COLUMN_NS);
    table_add_row(table, row);
}

void quantity_table_build(struct study *study)
{
    struct table *table = &study->comparison->tables[COMPARISON_QUANTITIES];

    table_add_columns(table, columns, COUNT_OF(columns));
    /* A benchmark's sides are neighbours. Its rows go by quantity, so that they line up. */
    for (size_t first = 0, end = 0; first < study->sides.count; first = end) {
        struct side **sides = study->sides.items;
        while (end < study->sides.count &&
               text_equals(sides[end]->benchmark, sides[first]->benchmark)) {
            end++;
        }
        for (size_t number = 0; number < study->quantities.count; number++) {
            for (size_t i = first; i < end; i++) {
                if (sides[i]->baseline &&
                    study->quantities.items[number].section == SECTION_TOTALS) {
                    add_quantity(study, table, sides[i], number);
                }
            }
        }
    }
}
