/* The kernels, sites and functions of each variant beside its baseline's. */
#include "tools/compare/pairs.h"
#include "tools/support/text.h"

#include <stdlib.h>

#define BASE_PREFIX "base_"
#define SIZE_COLUMN "size_of_difference"

enum {
    NAME = PAIR_CELL_COUNT,
    KIND,
    API,
    ONLY_IN,
    BASE_TIME,
    TIME,
    DIFFERENCE,
    CONTRAST,
    SIZE = CONTRAST + CONTRAST_CELL_COUNT,
    FIXED_CELL_COUNT,
};

static const struct column columns[] = {
    PAIR_COLUMNS,
    [NAME] = {"function", COLUMN_TEXT, MERGE_KEY, false},
    [KIND] = {"kind", COLUMN_TEXT, MERGE_KEY, false},
    [API] = {"api", COLUMN_TEXT, MERGE_KEY, false},
    [ONLY_IN] = {"only_in", COLUMN_TEXT, MERGE_NONE, false},
    [BASE_TIME] = {"base_time_ns", COLUMN_NS, MERGE_NONE, false},
    [TIME] = {"time_ns", COLUMN_NS, MERGE_NONE, false},
    [DIFFERENCE] = {"difference_ns", COLUMN_NS, MERGE_NONE, false},
    [CONTRAST] = CONTRAST_COLUMNS,
    [SIZE] = {SIZE_COLUMN, COLUMN_NS, MERGE_NONE, true},
};

struct layout {
    enum comparison_table table;
    enum section section;
    /* What is compared: the exact time where both sides have it, or else the usual one. */
    const char *time;
    const char *exact_time;
};

static const struct layout layouts[] = {
    {COMPARISON_KERNELS, SECTION_KERNELS, "gpu_ns", NULL},
    {COMPARISON_SITES, SECTION_SITES, "total_ns", NULL},
    {COMPARISON_FUNCTIONS, SECTION_FUNCTIONS, "cpu_self_ns", "self_ns"},
};

struct job {
    struct study *study;
    const struct layout *layout;
    struct table *table;
    /* For each quantity, the position of its baseline's column, which its own follows; or 0. */
    size_t *positions;
};

static bool belongs(const struct layout *layout, enum section section)
{
    return section == layout->section ||
           (section == SECTION_APIS && layout->section == SECTION_SITES);
}

static size_t add_column_pair(struct table *table, const struct quantity *quantity)
{
    struct column column = {pool_format(&table->pool, BASE_PREFIX "%s", quantity->name),
                            quantity->type, MERGE_NONE, false};
    int position = table_find_column(table, column.name);

    if (position >= 0) {
        return position >= FIXED_CELL_COUNT ? (size_t)position : 0;
    }
    size_t base = table_add_column(table, column, quantity->traits);
    column.name = quantity->name;
    table_add_column(table, column, quantity->traits);
    return base;
}

static void add_columns(struct job *job)
{
    struct table *table = job->table;

    table_add_columns(table, columns, COUNT_OF(columns));
    table->columns.items[KIND].hidden = job->layout->section != SECTION_SITES;
    table->columns.items[API].hidden = job->layout->section != SECTION_SITES;
    if (job->layout->section == SECTION_KERNELS) {
        table->columns.items[NAME].name = "kernel";
    }
    for (size_t i = 0; i < job->study->quantities.count; i++) {
        const struct quantity *quantity = &job->study->quantities.items[i];
        if (belongs(job->layout, quantity->section)) {
            job->positions[i] = add_column_pair(table, quantity);
        }
    }
}

static void put_time(struct cell *row, struct pair pair)
{
    row[BASE_TIME] = pair.base;
    row[TIME] = pair.value;
    row[DIFFERENCE] = cell_measured(MISSING);
    if (pair.base.state != CELL_UNKNOWN && pair.value.state != CELL_UNKNOWN) {
        int64_t difference = cell_number(pair.value) - cell_number(pair.base);
        row[DIFFERENCE] = (struct cell){.state = CELL_VALUE, .number = difference};
        row[SIZE] = cell_measured(llabs(difference));
    }
    pair_put_contrast(&row[CONTRAST], pair.contrast, true);
}

static void put_quantity(const struct job *job, struct cell *row, const struct side *side,
                         size_t subject, size_t quantity)
{
    const char *name = job->study->quantities.items[quantity].name;
    bool is_time = text_equals(name, job->layout->time);
    struct pair pair = (is_time ? pair_of_times : pair_of)(job->study, side, subject, quantity);
    bool is_exact_time = text_equals(name, job->layout->exact_time) &&
                         pair.base.state == CELL_VALUE && pair.value.state == CELL_VALUE;

    row[job->positions[quantity]] = pair.base;
    row[job->positions[quantity] + 1] = pair.value;
    if (is_time || is_exact_time) {
        put_time(row, pair);
    }
}

static void add_subject(const struct job *job, const struct side *side, size_t number,
                        const char *only_in)
{
    const struct study *study = job->study;
    const struct subject *subject = &study->subjects.items[number];
    struct cell *row = memory_allocate(job->table->columns.count, sizeof *row);

    pair_put_names(row, side);
    row[NAME] = cell_text(subject->name);
    row[KIND] = cell_text(subject->kind);
    row[API] = cell_text(subject->api);
    row[ONLY_IN] = cell_text(only_in);
    for (size_t i = 0; i < study->quantities.count; i++) {
        if (job->positions[i] > 0 && study->quantities.items[i].section == subject->section) {
            put_quantity(job, row, side, number, i);
        }
    }
    table_add_row(job->table, row);
    free(row);
}

/* For each subject, whether the side has it. Free the result. */
static bool *subjects_in(const struct study *study, const struct side *side)
{
    const struct run_set *sets[] = {&side->timing, &side->metrics};
    bool *has = memory_allocate(study->subjects.count, sizeof *has);

    for (size_t set = 0; set < COUNT_OF(sets); set++) {
        for (size_t i = 0; i < sets[set]->readings.count; i++) {
            size_t subject = sets[set]->readings.items[i].subject;
            has[subject] |= sets[set] == side_times(side) ||
                            study->subjects.items[subject].section == SECTION_KERNELS;
        }
    }
    return has;
}

static void add_pair(const struct job *job, const struct side *side)
{
    const struct study *study = job->study;
    bool *in_base = subjects_in(study, side->baseline);
    bool *in_side = subjects_in(study, side);
    enum section section = job->layout->section;

    if (section == SECTION_SITES &&
        side_times(side)->is_partial != side_times(side->baseline)->is_partial) {
        section = SECTION_APIS;
    }
    for (size_t i = 0; i < study->subjects.count; i++) {
        if (study->subjects.items[i].section != section || (!in_base[i] && !in_side[i])) {
            continue;
        }
        const char *holder = in_side[i] ? side->variant : side->baseline->variant;
        add_subject(job, side, i, in_base[i] && in_side[i] ? NULL : holder);
    }
    free(in_base);
    free(in_side);
}

void difference_tables_build(struct study *study)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct job job = {study, &layouts[i], &study->comparison->tables[layouts[i].table],
                          memory_allocate(study->quantities.count, sizeof(size_t))};
        add_columns(&job);
        for (size_t s = 0; s < study->sides.count; s++) {
            const struct side *side = study->sides.items[s];
            if (side->baseline && side_times(side)->runs > 0 &&
                side_times(side->baseline)->runs > 0) {
                add_pair(&job, side);
            }
        }
        table_sort(job.table, (const char *[]){SIZE_COLUMN}, 1);
        free(job.positions);
    }
}
