#include "tools/analyze/metric_set.h"

#include "tools/catalog/perf_topdown.h"
#include "tools/support/text.h"

#include <stdlib.h>

/* A catalog's metrics stay below it. Respelt names add two levels. */
enum {
    MAX_DEPTH = FORMULA_MAX_DEPTH + 2
};

/* Rounding leaves a remainder that should be 0 about this far from it, which is no deficit. */
static const double ROUNDING_ERROR = 1e-11;

struct evaluation {
    struct metric_set *set;
    unsigned depth;
    bool lacks_an_input;
};

static void add_entry(struct metric_set *set, struct profile_metric definition)
{
    struct formula_error error;

    text_map_put(&set->positions, definition.name)->number = set->entries.count;
    *LIST_PUSH(set->entries) = (struct metric_entry){
        .definition = definition,
        .formula = definition.formula ? formula_parse(definition.formula, &error) : NULL,
    };
}

static bool was_counted(const struct process *process, const char *name)
{
    int event = process_find_event(process, name);

    return event >= 0 && process->events.items[event].source;
}

static void add_default(struct metric_set *set, const struct process *process)
{
    static const struct {
        const char *instructions;
        const char *cycles;
        const char *formula;
    } spellings[] = {
        {"instructions", "cycles", "instructions / cycles"},
        {"PAPI_TOT_INS", "PAPI_TOT_CYC", "PAPI_TOT_INS / PAPI_TOT_CYC"},
        {"PAPI_TOT_INS", "cycles", "PAPI_TOT_INS / cycles"},
        {"instructions", "PAPI_TOT_CYC", "instructions / PAPI_TOT_CYC"},
        {"instructions", "cpu-cycles", "instructions / {cpu-cycles}"},
        {"instructions:u", "cycles:u", "{instructions:u} / {cycles:u}"},
        {"cpu_core/instructions/", "cpu_core/cycles/",
         "{cpu_core/instructions/} / {cpu_core/cycles/}"},
        {"cpu_core/instructions/u", "cpu_core/cycles/u",
         "{cpu_core/instructions/u} / {cpu_core/cycles/u}"},
        {"PM_RUN_INST_CMPL", "PM_RUN_CYC", "PM_RUN_INST_CMPL / PM_RUN_CYC"},
    };

    for (size_t i = 0; i < COUNT_OF(spellings) && metric_set_find(set, METRIC_DEFAULT) < 0; i++) {
        if (was_counted(process, spellings[i].instructions) &&
            was_counted(process, spellings[i].cycles)) {
            add_entry(set, (struct profile_metric){.name = METRIC_DEFAULT,
                                                   .formula = spellings[i].formula,
                                                   .shown = true});
        }
    }
}

static void add_topdown(struct metric_set *set, const struct process *process)
{
    size_t count = 0;
    const struct topdown_metric *metrics = perf_topdown_metrics(&set->pool, process, &count);

    for (size_t i = 0; i < count; i++) {
        if (metrics[i].covers_the_run) {
            add_entry(set, metrics[i].definition);
        }
    }
}

void metric_set_open(struct metric_set *set, const struct process *process)
{
    *set = (struct metric_set){0};
    for (size_t i = 0; i < process->metrics.count; i++) {
        add_entry(set, process->metrics.items[i]);
    }
    add_default(set, process);
    if (process->metrics.count == 0) {
        add_topdown(set, process);
    }
}

void metric_set_close(struct metric_set *set)
{
    for (size_t i = 0; i < set->entries.count; i++) {
        formula_free(set->entries.items[i].formula);
    }
    free(set->entries.items);
    text_map_free(&set->positions);
    pool_free(&set->pool);
}

int metric_set_find(const struct metric_set *set, const char *name)
{
    const union map_value *position = text_map_find(&set->positions, name);

    return position ? (int)position->number : -1;
}

void metric_set_begin_row(struct metric_set *set, metric_input *input, void *context)
{
    set->row++;
    set->input = input;
    set->context = context;
}

static struct cell evaluate(struct metric_set *set, size_t position, unsigned depth);

static bool look_up(const char *name, void *context, double *value)
{
    struct evaluation *evaluation = context;
    struct metric_set *set = evaluation->set;
    int position = metric_set_find(set, name);
    /* A metric may rest on an event of its own name, as `slots` does on perf's. */
    bool is_metric = position >= 0 && !set->entries.items[position].is_being_evaluated;
    struct cell cell = is_metric ? evaluate(set, (size_t)position, evaluation->depth + 1)
                                 : set->input(name, set->context);

    evaluation->lacks_an_input |= cell.state == CELL_EMPTY;
    *value = cell.state == CELL_VALUE ? cell.real : 0;
    return cell.state == CELL_VALUE;
}

static struct cell evaluate(struct metric_set *set, size_t position, unsigned depth)
{
    struct metric_entry *entry = &set->entries.items[position];
    struct evaluation evaluation = {.set = set, .depth = depth};
    double value = 0;

    if (entry->row == set->row) {
        return entry->value;
    }
    /* Also what a damaged profile's cycle finds. */
    entry->value = cell_measured(MISSING);
    entry->row = set->row;
    if (!entry->formula || depth > MAX_DEPTH) {
        return entry->value;
    }
    entry->is_being_evaluated = true;
    if (formula_evaluate(entry->formula, look_up, &evaluation, &value)) {
        entry->value = cell_real(value < 0 && value > -ROUNDING_ERROR ? 0 : value);
    } else if (evaluation.lacks_an_input) {
        entry->value = (struct cell){0};
    }
    entry->is_being_evaluated = false;
    return entry->value;
}

struct cell metric_set_value(struct metric_set *set, size_t position)
{
    return evaluate(set, position, 0);
}

bool metric_set_rests_on(struct metric_set *set, size_t position, formula_name_test *test,
                         void *context)
{
    LIST(size_t) reached = {0};
    bool passes = false;

    set->entries.items[position].row = ++set->row;
    *LIST_PUSH(reached) = position;
    for (size_t next = 0; next < reached.count && !passes; next++) {
        const struct formula *formula = set->entries.items[reached.items[next]].formula;
        for (size_t i = 0; formula && i < formula_name_count(formula); i++) {
            int other = metric_set_find(set, formula_name(formula, i));
            if (other < 0) {
                passes |= test(formula_name(formula, i), context);
            } else if (set->entries.items[other].row != set->row) {
                set->entries.items[other].row = set->row;
                *LIST_PUSH(reached) = (size_t)other;
            }
        }
    }
    free(reached.items);
    return passes;
}
