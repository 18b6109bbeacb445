/* One line for each stack, as flame graph tools read them: "main;step;cudaMemcpy 1200", in ns. */
#include "tools/render/export/exports.h"

#include "tools/profile/spill.h"
#include "tools/render/export/gpu_event_names.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    STACK,
    NS,
};

static const struct column columns[] = {
    [STACK] = {"stack", COLUMN_TEXT, MERGE_KEY, false},
    [NS] = {"weight_ns", COLUMN_NS, MERGE_SUM, false},
};

/* A semicolon would split the frame, and a newline the stack. */
static const char *extend(struct pool *pool, const char *stack, const char *name)
{
    char *longer = stack ? pool_format(pool, "%s;%s", stack, name) : pool_copy(pool, name);

    for (char *letter = longer + strlen(longer) - strlen(name); *letter; letter++) {
        if (strchr(";\r\n", *letter)) {
            *letter = ' ';
        }
    }
    text_replace_control_characters(longer + strlen(longer) - strlen(name));
    return longer;
}

static void add_stack(struct table *table, const char *stack, int64_t ns)
{
    if (ns > 0) {
        table_add_row(table, (struct cell[]){table_keep_text(table, stack), cell_measured(ns)});
    }
}

static void add_process(struct table *table, const struct process *process,
                        enum folded_weight weight, struct pool *pool)
{
    const char **paths = pool_allocate(pool, process->paths.count, sizeof *paths);

    for (size_t i = 0; i < process->paths.count; i++) {
        int64_t parent = process->paths.items[i].parent;
        paths[i] = extend(pool, parent == MISSING ? NULL : paths[parent],
                          process_frame_of(process, (int64_t)i)->function);
    }
    for (size_t i = 0; weight == WEIGHT_CPU && i < process->samples.count; i++) {
        add_stack(table, paths[process->samples.items[i].path], process->samples.items[i].cpu_ns);
    }
    for (size_t i = 0; weight == WEIGHT_API && i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        if (call_has(call, CALL_IS_API)) {
            add_stack(table, extend(pool, paths[call->path], call->api), call_own_ns(call));
        }
    }
    for (size_t i = 0; weight == WEIGHT_GPU && i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        const char *path =
            work->call == MISSING ? UNKNOWN_CALL : paths[process->calls.items[work->call].path];
        add_stack(table,
                  extend(pool, path, gpu_event_name(&(struct traced_gpu_event){.work = work})),
                  work->gpu_ns);
    }
}

struct table folded_table(const struct profile *profile, enum folded_weight weight)
{
    struct table table = {0};

    table_add_columns(&table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct pool scratch = {0};
        add_process(&table, spill_fetch(profile, i), weight, &scratch);
        pool_free(&scratch);
    }
    return table;
}

bool folded_has_weight(const struct profile *profile, enum folded_weight weight)
{
    struct table table = folded_table(profile, weight);
    bool has_rows = table.rows.count > 0;

    table_free(&table);
    return has_rows;
}

void export_folded(const struct profile *profile, enum folded_weight weight, FILE *stream)
{
    struct table table = folded_table(profile, weight);

    for (size_t i = 0; i < table.rows.count; i++) {
        fprintf(stream, "%s %" PRId64 "\n", table.rows.items[i][STACK].text,
                table.rows.items[i][NS].number);
    }
    table_free(&table);
}
