#include "tools/analyze/findings/rules.h"
#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/own_lines.h"
#include "tools/analyze/site_numbers.h"
#include "tools/analyze/tables/definitions.h"

#include <stdlib.h>

enum {
    RULE,
    FILE_NAME,
    LINE,
    MESSAGE,
    SAVES,
    FUNCTION,
    MODULE,
    OFFSET,
    REMEDY,
};

static const struct column columns[] = {
    [RULE] = {"rule", COLUMN_TEXT, MERGE_KEY, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_KEY, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_KEY, false},
    [MESSAGE] = {"message", COLUMN_TEXT, MERGE_NONE, false},
    [SAVES] = {"saves_ns", COLUMN_NS, MERGE_MAX, false},
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_KEY, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_KEY, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_KEY, false},
    [REMEDY] = {"remedy", COLUMN_TEXT, MERGE_NONE, false},
};

static const char *message_of(struct pool *pool, const struct finding *finding)
{
    const char *message = pool_format(pool, "%s. %s.", finding->problem, finding->remedy);

    return finding->remark ? pool_format(pool, "%s %s.", message, finding->remark) : message;
}

static void add_finding(struct builder *builder, const struct finding *finding)
{
    builder_put_site(builder, finding->site);
    builder->row[RULE] = cell_text(finding->rule);
    builder->row[SAVES] = finding->saves_ns;

    /* Processes run side by side, so the one that would gain most speaks for them all. */
    size_t position = builder_add_row(builder);
    struct cell *row = builder->table->rows.items[position];
    if (row[MESSAGE].state == CELL_EMPTY ||
        cell_number(row[SAVES]) == cell_number(finding->saves_ns)) {
        row[MESSAGE] = table_keep_text(builder->table, message_of(&builder->scratch, finding));
        row[REMEDY] = table_keep_text(builder->table, finding->remedy);
    }
}

/* A rank that ends before the slowest gains nothing for the job by that much. */
static struct cell saving_of_job(const struct builder *builder, struct cell saves_ns)
{
    const struct process *process = builder->process;

    if (saves_ns.state != CELL_VALUE || process->rank == MISSING || process->wall_ns == MISSING) {
        return saves_ns;
    }
    return cell_measured(
        amount_remainder(saves_ns.number, builder->longest_rank_ns - process->wall_ns));
}

/* A library without debug information has no line to change, unless the program has none either. */
static size_t *find_sites(struct builder *builder)
{
    const struct process *process = builder->process;
    size_t *sites = site_numbers_of(process);
    struct own_line *lines = own_lines_of(process, &builder->scratch);

    for (size_t i = 0; i < process->paths.count; i++) {
        sites[i] = process->frames.items[lines[i].site].file ? lines[i].site : sites[i];
    }
    free(lines);
    return sites;
}

static void add_process(struct builder *builder)
{
    size_t *sites = find_sites(builder);
    struct review review = {.process = builder->process, .sites = sites, .pool = &builder->scratch};

    if (gpu_idle_is_charged(builder->process)) {
        review.is_idle_claimed =
            pool_allocate(&builder->scratch, builder->process->gpu_idle.count + 1, sizeof(bool));
    }
    findings_in_mappings(&review);
    findings_in_paging(&review);
    findings_in_calls(&review);
    findings_in_gpu_time(&review);
    findings_in_idle_time(&review);
    findings_in_loops(&review);
    findings_in_host_time(&review);
    findings_in_kernels(&review);
    for (size_t i = 0; i < review.findings.count; i++) {
        struct finding *finding = &review.findings.items[i];
        finding->saves_ns = saving_of_job(builder, finding->saves_ns);
        add_finding(builder, finding);
    }
    free(review.findings.items);
    free(sites);
}

const struct table_definition findings_table = {
    .name = "findings",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
    .sort_by = {"saves_ns"},
};
