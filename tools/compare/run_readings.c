/*
 * The report's tables merge rows whose keys agree, and work out metrics after that. So erasing
 * what must not tell rows apart gives tables by name alone.
 */
#include "tools/compare/run_readings.h"

#include "tools/analyze/event_columns.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/analyze/tables/tables.h"
#include "tools/compare/remarks.h"
#include "tools/compare/run_totals.h"
#include "tools/support/text.h"
#include "tools/table/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_COLUMNS = 8,
    NOT_READ = -1,
};

struct job {
    struct study *study;
    struct run_set *set;
    struct profile *run;
};

/* Events and metrics are read as well. */
static const char *const columns_read[SECTION_COUNT][MOST_COLUMNS] = {
    [SECTION_KERNELS] = {"gpu_ns", "calls", "first_ns", "later_mean_ns", "h2d_bytes", "gpu_faults",
                         "blocks", "block_threads"},
    [SECTION_SITES] = {"total_ns", "calls", "bytes", "gpu_ns"},
    [SECTION_APIS] = {"total_ns", "calls", "bytes", "gpu_ns"},
    [SECTION_FUNCTIONS] = {"cpu_self_ns", "self_ns", "api_ns", "gpu_ns", "bytes"},
};

void run_readings_start(struct study *study)
{
    for (size_t i = 0; i < TOTAL_COUNT; i++) {
        study_quantity(study, (struct quantity){.section = SECTION_TOTALS,
                                                .name = total_definitions[i].name,
                                                .type = total_definitions[i].type,
                                                .traits.quiet = i == TOTAL_OUTSIDE});
    }
}

static void add_reading(struct job *job, size_t subject, size_t quantity, bool is_real,
                        struct cell cell)
{
    double value = NAN;

    if (cell.state == CELL_VALUE) {
        value = is_real ? cell.real : (double)cell.number;
    }
    if (cell.state != CELL_EMPTY) {
        *LIST_PUSH(job->set->readings) = (struct reading){subject, quantity, value};
    }
}

static bool is_read(const struct table *table, size_t position, enum section section)
{
    const struct column *column = &table->columns.items[position];

    if (position < table->first_event_column) {
        return text_find(columns_read[section], MOST_COLUMNS, column->name) >= 0;
    }
    return !column->hidden && !column_holds_text(column) &&
           !table->traits.items[position].is_about_ranks &&
           !text_equals(column->name, COVERAGE_COLUMN);
}

static int64_t quantity_of(struct job *job, const struct table *table, size_t position,
                           enum section section)
{
    const struct column *column = &table->columns.items[position];

    if (!is_read(table, position, section)) {
        return NOT_READ;
    }
    size_t quantity =
        study_quantity(job->study, (struct quantity){section, column->name, column->type,
                                                     table->traits.items[position]});
    /* An event may be called anything, but must not pass for one of the totals. */
    return quantity < TOTAL_COUNT ? NOT_READ : (int64_t)quantity;
}

static struct subject subject_of(struct row row, enum section section, struct pool *pool)
{
    struct subject subject = {section, optional_text_in(row, "function"),
                              optional_text_in(row, "kind"), optional_text_in(row, "api")};
    const char *via = optional_text_in(row, "via");

    if (section == SECTION_KERNELS) {
        subject.name = text_in(row, "kernel");
    }
    if (via) {
        subject.api = pool_format(pool, "%s > %s", via, subject.api);
    }
    return subject;
}

static void read_table(struct job *job, struct table *table, enum section section)
{
    int64_t *quantities = memory_allocate(table->columns.count, sizeof *quantities);

    for (size_t i = 0; i < table->columns.count; i++) {
        quantities[i] = quantity_of(job, table, i, section);
    }
    for (size_t i = 0; i < table->rows.count; i++) {
        struct row row = {table, table->rows.items[i]};
        if (kind_has(optional_text_in(row, "kind"), CALL_IS_MAIN)) {
            continue;
        }
        size_t subject = study_subject(job->study, subject_of(row, section, &table->pool));
        for (size_t column = 0; column < table->columns.count; column++) {
            if (quantities[column] != NOT_READ) {
                add_reading(job, subject, (size_t)quantities[column],
                            column_holds_reals(&table->columns.items[column]), row.cells[column]);
            }
        }
    }
    free(quantities);
}

static void build_and_read(struct job *job, const struct table_definition *definition,
                           enum section section)
{
    struct table table = tables_build(definition, job->run);

    read_table(job, &table, section);
    table_free(&table);
}

static void erase_places(struct process *process, bool keeps_functions)
{
    for (size_t i = 0; i < process->frames.count; i++) {
        struct profile_frame *frame = &process->frames.items[i];
        *frame = (struct profile_frame){
            .function = keeps_functions ? frame->function : NULL,
            .line = MISSING,
            .function_line = MISSING,
            .offset = MISSING,
        };
    }
    for (size_t i = 0; i < process->calls.count && !keeps_functions; i++) {
        process->calls.items[i].via = NULL;
    }
}

static void rename_kernels(struct profile *run, const char *(*rename)(struct pool *, const char *),
                           struct pool *pool)
{
    for (size_t p = 0; p < run->processes.count; p++) {
        struct process *process = &run->processes.items[p];
        for (size_t i = 0; i < process->calls.count; i++) {
            process->calls.items[i].kernel = rename(pool, process->calls.items[i].kernel);
        }
        for (size_t i = 0; i < process->gpu_work.count; i++) {
            process->gpu_work.items[i].kernel = rename(pool, process->gpu_work.items[i].kernel);
        }
        for (size_t i = 0; i < process->gpu_measurements.count; i++) {
            struct profile_gpu_measurement *measurement = &process->gpu_measurements.items[i];
            measurement->kernel = rename(pool, measurement->kernel);
        }
    }
}

/* Two versions of a program often differ in them, if only by a `const`. */
static const char *without_parameters(struct pool *pool, const char *kernel)
{
    static const char ellipsis[] = "\u2026";
    const char *cut = kernel ? strstr(kernel, ellipsis) : NULL;
    int depth = 0;

    /* `nsys stats` cuts long names short. The numbers that then part them differ between runs. */
    if (cut) {
        size_t name = strcspn(kernel, "(<");
        return pool_format(
            pool, "%.*s",
            (int)(kernel[name] == '(' ? name : (size_t)(cut - kernel) + strlen(ellipsis)), kernel);
    }
    for (size_t end = kernel && text_ends_with(kernel, ")") ? strlen(kernel) - 1 : 0; end > 0;
         end--) {
        depth += (kernel[end] == ')') - (kernel[end] == '(');
        if (depth == 0) {
            return pool_format(pool, "%.*s", (int)end, kernel);
        }
    }
    return kernel;
}

static const char *no_name(struct pool *pool, const char *kernel)
{
    (void)pool;
    (void)kernel;
    return NULL;
}

/* Where it is not known which launch was the first, neither is it which were the later ones. */
static void doubt_later_launches(struct table *kernels)
{
    int first = table_find_column(kernels, "first_ns");
    int later = table_find_column(kernels, "later_mean_ns");

    for (size_t i = 0; i < kernels->rows.count; i++) {
        struct cell *row = kernels->rows.items[i];
        if (row[first].state != CELL_VALUE) {
            row[first] = row[later] = cell_measured(MISSING);
        }
    }
}

static struct run_totals read_kernels_and_totals(struct job *job)
{
    struct table kernels = tables_build(&kernels_table, job->run);
    struct run_totals totals = run_totals_of(job->run, &kernels);

    doubt_later_launches(&kernels);
    read_table(job, &kernels, SECTION_KERNELS);
    for (size_t i = 0; i < TOTAL_COUNT; i++) {
        add_reading(job, WHOLE_RUN, i, false, totals.cells[i]);
    }
    table_free(&kernels);
    return totals;
}

static void read_events(struct job *job, int64_t wall_ns)
{
    /* A rate is over the run's wall time, which is not the sum of its processes'. */
    for (size_t i = 0; i < job->run->processes.count; i++) {
        job->run->processes.items[i].wall_ns = i == 0 ? wall_ns : 0;
    }
    build_and_read(job, &totals_table, SECTION_TOTALS);
}

static void read_gpu_metrics(struct job *job)
{
    rename_kernels(job->run, no_name, NULL);
    struct table kernels = tables_build(&kernels_table, job->run);

    for (size_t i = 0; i < kernels.columns.count; i++) {
        kernels.columns.items[i].hidden = kernels.columns.items[i].type != COLUMN_GPU_METRIC;
    }
    read_table(job, &kernels, SECTION_TOTALS);
    table_free(&kernels);
}

static void note_coverage(struct run_set *set, const struct profile *run,
                          enum cell_state kernel_time)
{
    bool is_partial = false;
    bool has_samples = false;
    bool has_calls = false;

    for (size_t i = 0; i < run->processes.count; i++) {
        const struct process *process = &run->processes.items[i];
        is_partial |= !process_has_whole_run(process);
        has_samples |= process->sample_hz > 0;
        has_calls |= process_has_whole_run(process) || process->calls.count > 0;
    }
    set->is_partial |= is_partial;
    set->covering_runs[SECTION_FUNCTIONS] += has_samples;
    set->covering_runs[SECTION_SITES] += has_calls;
    set->covering_runs[SECTION_APIS] += has_calls;
    set->covering_runs[SECTION_KERNELS] +=
        kernel_time == CELL_VALUE || (kernel_time == CELL_EMPTY && !is_partial);
}

void run_readings_add(struct study *study, struct run_set *set, struct profile *run)
{
    struct job job = {study, set, run};
    struct pool names = {0};

    set->runs++;
    rename_kernels(run, without_parameters, &names);
    for (size_t i = 0; i < run->processes.count; i++) {
        erase_places(&run->processes.items[i], true);
    }
    build_and_read(&job, &functions_table, SECTION_FUNCTIONS);
    build_and_read(&job, &sites_table, SECTION_SITES);

    for (size_t i = 0; i < run->processes.count; i++) {
        erase_places(&run->processes.items[i], false);
    }
    build_and_read(&job, &sites_table, SECTION_APIS);
    struct run_totals totals = read_kernels_and_totals(&job);
    enum cell_state kernel_time = totals.cells[TOTAL_KERNEL].state;
    note_coverage(set, run, kernel_time);
    if (totals.overlap_is_unknown && kernel_time == CELL_VALUE) {
        remarks_add(study, REMARK_NOTE, NULL,
                    "nvprof's summary does not say which migrations overlapped kernels, so kernel "
                    "+ transfer "
                    "adds none of them and may be too low; compare GPU traces instead");
    }
    read_events(&job, totals.cells[TOTAL_WALL].number);
    read_gpu_metrics(&job);
    pool_free(&names);
}
