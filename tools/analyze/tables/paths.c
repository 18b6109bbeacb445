#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/tables/definitions.h"

#include <stdlib.h>

enum {
    PATH,
    API,
    CALLS,
    TOTAL,
    SELF,
    GPU,
    REGIONS
};

static const struct column columns[] = {
    [PATH] = {"path", COLUMN_TEXT, MERGE_KEY, false},
    [API] = {"api", COLUMN_TEXT, MERGE_KEY, false},
    [CALLS] = {"calls", COLUMN_COUNT, MERGE_SUM, false},
    [TOTAL] = {"total_ns", COLUMN_NS, MERGE_SUM, false},
    [SELF] = {"cpu_self_ns", COLUMN_NS, MERGE_SUM, false},
    [GPU] = {"gpu_ns", COLUMN_NS, MERGE_SUM, false},
    [REGIONS] = {"regions", COLUMN_TEXT, MERGE_KEY, false},
};

static const char *join(struct pool *pool, const char *outer, const char *name)
{
    return outer ? pool_format(pool, "%s;%s", outer, name) : name;
}

static const char **spell_paths(const struct process *process, struct pool *pool)
{
    const char **texts = pool_allocate(pool, process->paths.count, sizeof *texts);

    for (size_t i = 0; i < process->paths.count; i++) {
        int64_t parent = process->paths.items[i].parent;
        texts[i] = join(pool, parent == MISSING ? NULL : texts[parent],
                        process_frame_of(process, (int64_t)i)->function);
    }
    return texts;
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    struct pool *pool = &builder->scratch;
    const char **paths = spell_paths(process, pool);
    const char **regions = pool_allocate(pool, process->calls.count, sizeof *regions);
    struct gpu_total *totals = gpu_totals_of(process);
    struct cell *row = builder->row;

    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        if (call->region != MISSING) {
            regions[i] = join(pool, regions[call->region], process->calls.items[call->region].api);
        }
        if (!call_was_counted(call)) {
            continue;
        }
        row[PATH] = table_keep_text(builder->table, paths[call->path]);
        row[API] = cell_text(call->api);
        row[REGIONS] = table_keep_text(builder->table, regions[i]);
        row[CALLS] = cell_measured(call->calls);
        row[TOTAL] = call->calls > 0 ? cell_measured(call->total_ns) : (struct cell){0};
        row[GPU] = totals[i].gpu_ns;
        builder_add_row(builder);
    }
    for (size_t i = 0; i < process->samples.count; i++) {
        row[PATH] = table_keep_text(builder->table, paths[process->samples.items[i].path]);
        row[SELF] = cell_measured(process->samples.items[i].cpu_ns);
        builder_add_row(builder);
    }
    free(totals);
}

const struct table_definition paths_table = {
    .name = "paths",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
    .rank_times = {"total_ns", "cpu_self_ns"},
    .sort_by = {"total_ns", "cpu_self_ns", "gpu_ns"},
};
