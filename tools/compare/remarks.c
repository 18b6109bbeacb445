#include "tools/compare/remarks.h"

#include "tools/support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const struct column note_columns[] = {
    {"kind", COLUMN_TEXT, MERGE_KEY, false},
    {"benchmark", COLUMN_TEXT, MERGE_KEY, false},
    {"variant", COLUMN_TEXT, MERGE_KEY, false},
    {"text", COLUMN_TEXT, MERGE_KEY, false},
};

void remarks_start(struct study *study)
{
    struct table *machine = &study->comparison->tables[COMPARISON_MACHINE];

    table_add_columns(&study->comparison->tables[COMPARISON_NOTES], note_columns,
                      COUNT_OF(note_columns));
    table_add_columns(machine, &(struct column){"input", COLUMN_TEXT, MERGE_KEY, false}, 1);
    for (size_t i = 0; i < MACHINE_FACT_COUNT; i++) {
        struct column column = {machine_fact_names[i], COLUMN_TEXT, MERGE_AGREE, false};
        table_add_columns(machine, &column, 1);
    }
}

void remarks_add(struct study *study, const char *kind, const struct side *side, const char *format,
                 ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = memory_format(format, arguments);
    va_end(arguments);

    struct cell row[] = {
        cell_text(kind),
        cell_text(side ? side->benchmark : NULL),
        cell_text(side ? side->variant : NULL),
        cell_text(text_as_utf8(study->pool, text)),
    };
    table_add_row(&study->comparison->tables[COMPARISON_NOTES], row);
    study->comparison->incomplete |= text_equals(kind, REMARK_FAILURE);
    free(text);
}

void remarks_add_machine(struct study *study, const char *input, const char *const *facts)
{
    struct cell row[1 + MACHINE_FACT_COUNT] = {cell_text(text_as_utf8(study->pool, input))};

    for (size_t i = 0; i < MACHINE_FACT_COUNT; i++) {
        row[1 + i] = cell_text(pool_copy(study->pool, facts[i]));
    }
    table_add_row(&study->comparison->tables[COMPARISON_MACHINE], row);
}

const char *counted(struct pool *pool, size_t count, const char *noun)
{
    const char *plural = text_ends_with(noun, "s") ? "es" : "s";

    return pool_format(pool, "%zu %s%s", count, noun, count == 1 ? "" : plural);
}

static void note_different_machines(struct study *study)
{
    const struct table *machine = &study->comparison->tables[COMPARISON_MACHINE];

    for (size_t row = 1; row < machine->rows.count; row++) {
        const struct cell *first = machine->rows.items[0];
        const struct cell *other = machine->rows.items[row];
        /* A suite, which alone records our version, has the CPU's name where a profile has its id.
         */
        bool are_alike = first[1 + MACHINE_PROFSHIM].state == other[1 + MACHINE_PROFSHIM].state;
        for (size_t i = 1; i < machine->columns.count; i++) {
            if (i == 1 + MACHINE_CPU && !are_alike) {
                continue;
            }
            if (first[i].text && other[i].text && !text_equals(first[i].text, other[i].text)) {
                remarks_add(study, REMARK_NOTE, NULL, "the %s differs: %s in %s, %s in %s",
                            machine->columns.items[i].name, first[i].text, first[0].text,
                            other[i].text, other[0].text);
            }
        }
    }
}

static void note_lost_runs(struct study *study, const struct side *side)
{
    static const char *const verbs[] = {
        [RUN_FAILED] = "failed", [RUN_TIMEOUT] = "timed out", [RUN_MISSING] = "missing"};
    size_t planned = side->timing.runs + side_lost_runs(side);
    const char *list = NULL;

    for (size_t i = RUN_FAILED; i < RUN_STATUS_COUNT; i++) {
        if (side->lost[i] > 0 && side->lost[i] == planned) {
            list = verbs[i];
        } else if (side->lost[i] > 0) {
            list = text_join(
                study->pool, list,
                pool_format(study->pool, "%zu of %zu runs %s", side->lost[i], planned, verbs[i]));
        }
    }
    if (side_status(side) != RUN_OK) {
        remarks_add(study, REMARK_FAILURE, side, "%s%s%s", list ? list : "no run to compare",
                    side->reason ? ": " : "", side->reason ? side->reason : "");
    }
}

void remarks_finish(struct study *study)
{
    for (size_t i = 0; i < study->sides.count; i++) {
        const struct side *side = study->sides.items[i];
        note_lost_runs(study, side);
        if (side_times(side) == &side->metrics && side->metrics.runs > 0 &&
            !side->metrics.is_partial) {
            remarks_add(study, REMARK_NOTE, side,
                        "its only times are of runs that collected GPU metrics, which slows them; "
                        "add a run without PROFSHIM_GPU_METRICS");
        }
    }
    note_different_machines(study);
}
