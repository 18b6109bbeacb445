#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/profile/profile.h"
#include "tools/support/interner.h"
#include "tools/support/text.h"

#include <stdlib.h>

/* The event of that name that counts a whole process or node, from any of the processes, or NULL.
 */
static const struct profile_event *process_events_find(const struct profile *profile,
                                                       const char *name)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        int event = process_find_event(process, name);
        if (event >= 0 && process->events.items[event].scope) {
            return &process->events.items[event];
        }
    }
    return NULL;
}

static bool is_in_parent(const struct process *process, const char *name)
{
    int event = process_find_event(process, name);

    return event >= 0 && process->events.items[event].is_in_parent;
}

struct node_count {
    int64_t largest;
    /* A first process has no count. Its children's cover only a part of its run. */
    bool is_incomplete;
};

static int64_t total_of_nodes(const struct profile *profile, const char *name)
{
    struct interner hosts = {0};
    LIST(struct node_count) nodes = {0};
    int64_t total = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        int64_t count = process_named_total(process, name);
        interner_add_text(&hosts, process->host);
        size_t host = interner_finish_key(&hosts);
        if (host >= nodes.count) {
            LIST_PUSH(nodes)->largest = MISSING;
        }
        struct node_count *node = &nodes.items[host];
        node->largest = count > node->largest ? count : node->largest;
        node->is_incomplete |= count == MISSING && !is_in_parent(process, name);
    }
    for (size_t host = 0; host < nodes.count; host++) {
        const struct node_count *node = &nodes.items[host];
        total = amount_sum(total, node->is_incomplete ? MISSING : node->largest);
    }
    free(nodes.items);
    interner_free(&hosts);
    return total;
}

static size_t number_family(struct interner *families, const char *host, int64_t rank)
{
    interner_add_text(families, host);
    interner_add_number(families, rank);
    return interner_finish_key(families);
}

/* A first process has the counts of the others of its rank on its host, or with no rank of all. */
static int64_t total_of_processes(const struct profile *profile, const char *name)
{
    struct interner families = {0};
    size_t with_first = 0;
    int64_t total = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (!is_in_parent(process, name)) {
            with_first += number_family(&families, process->host, process->rank) == with_first;
            total = amount_sum(total, process_named_total(process, name));
        }
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (is_in_parent(process, name) &&
            number_family(&families, process->host, process->rank) >= with_first &&
            number_family(&families, process->host, MISSING) >= with_first) {
            total = amount_sum(total, process_named_total(process, name));
        }
    }
    interner_free(&families);
    return total;
}

/*
 * The processes of one node all see that node's counts, so the largest stands for it. A process's
 * own counts include those of its children, which are thus not added again.
 */
static int64_t process_events_total(const struct profile *profile,
                                    const struct profile_event *event)
{
    return text_equals(event->scope, EVENT_SCOPE_NAME_NODE)
               ? total_of_nodes(profile, event->name)
               : total_of_processes(profile, event->name);
}

enum {
    COMMAND,
    HOST,
    PID,
    RANK,
    WALL,
    CPU,
    EXIT,
    GPU,
    PEAK,
    POSITION
};

static const struct column columns[] = {
    [COMMAND] = {"command", COLUMN_TEXT, MERGE_KEY, false},
    [HOST] = {"host", COLUMN_TEXT, MERGE_KEY, false},
    [PID] = {"pid", COLUMN_LABEL, MERGE_KEY, false},
    [RANK] = {"rank", COLUMN_LABEL, MERGE_KEY, false},
    [WALL] = {"wall_ns", COLUMN_NS, MERGE_SUM, false},
    [CPU] = {"cpu_ns", COLUMN_NS, MERGE_SUM, false},
    [EXIT] = {"exit", COLUMN_LABEL, MERGE_KEY, false},
    [GPU] = {"gpu_ns", COLUMN_NS, MERGE_SUM, false},
    [PEAK] = {"peak_gpu_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [POSITION] = {"position", COLUMN_LABEL, MERGE_KEY, true},
};

static struct cell total_gpu_ns(const struct process *process)
{
    struct gpu_total *totals = gpu_totals_of(process);
    struct cell sum = totals[process->calls.count].gpu_ns;

    for (size_t i = 0; i < process->calls.count; i++) {
        if (call_has(&process->calls.items[i], CALL_IS_API)) {
            cell_add(&sum, totals[i].gpu_ns);
        }
    }
    free(totals);
    return sum;
}

static void add_totals(struct builder *builder)
{
    const struct process *process = builder->process;
    int64_t *events = memory_allocate(process->events.count, sizeof *events);
    struct cell *row = builder->row;

    row[WALL] = cell_measured(process->wall_ns);
    row[CPU] = cell_measured(process->cpu_ns);
    row[GPU] = total_gpu_ns(process);
    for (size_t i = 0; i < process->events.count; i++) {
        events[i] = process_event_total(process, i);
    }
    builder_put_events(builder, events);
    builder_add_row(builder);
    free(events);
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    struct cell *row = builder->row;

    row[COMMAND] = cell_text(process->command ? process->command : process->program);
    row[HOST] = cell_text(process->host);
    row[PID] = cell_label(process->pid);
    row[RANK] = cell_label(process->rank);
    row[EXIT] = cell_measured(process->exit);
    row[PEAK] = cell_label(process->peak_gpu_bytes);
    row[POSITION] = cell_label((int64_t)builder->table->rows.count);
    add_totals(builder);
}

static int64_t longest_wall_ns(const struct profile *profile)
{
    int64_t longest = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        longest = amount_larger(longest, profile->processes.items[i].wall_ns);
    }
    return longest;
}

/* In place of their plain sums. They count shared time once, so a rate's duration must too. */
static void put_process_events(struct builder *builder, const struct profile *profile)
{
    struct table *table = builder->table;

    for (size_t column = table->first_event_column; column < table->columns.count; column++) {
        const struct profile_event *event =
            process_events_find(profile, table->columns.items[column].name);
        if (event && table->columns.items[column].type == COLUMN_COUNT &&
            !table->columns.items[column].hidden) {
            table->rows.items[0][column] = cell_measured(process_events_total(profile, event));
            table->rows.items[0][WALL] = cell_measured(longest_wall_ns(profile));
        }
    }
}

const struct table_definition processes_table = {
    .name = "processes",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .has_events = true,
    .has_process_events = true,
    .duration_column = "wall_ns",
    .cpu_column = "cpu_ns",
    .add_process = add_process,
};

const struct table_definition totals_table = {
    .name = "totals",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .has_events = true,
    .has_process_events = true,
    .duration_column = "wall_ns",
    .cpu_column = "cpu_ns",
    .add_process = add_totals,
    .add_last = put_process_events,
};
