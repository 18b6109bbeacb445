#include "tools/analyze/paging_cells.h"
#include "tools/analyze/shared_pages.h"
#include "tools/analyze/site_numbers.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/profile/profile.h"
#include "tools/support/interner.h"
#include "tools/support/text.h"

#include <stdlib.h>

struct group {
    int64_t count;
    int64_t lifetimes;
    /* The peak is at most the first, and at least each of the other three. */
    int64_t sum_of_peaks;
    int64_t largest_peak;
    int64_t live_at_end;
    int64_t peak_of_lifetimes;
    int64_t live_now;
};

struct change {
    int64_t time_ns;
    int64_t bytes;
    bool is_release;
    struct group *group;
};

static int compare_changes(const void *one_item, const void *other_item)
{
    const struct change *one = one_item;
    const struct change *other = other_item;

    if (one->time_ns != other->time_ns) {
        return one->time_ns < other->time_ns ? -1 : 1;
    }
    return other->is_release - one->is_release;
}

static void replay_lifetimes(const struct process *process, struct group *groups,
                             const size_t *group_of)
{
    struct change *changes = memory_allocate(2 * process->lifetimes.count, sizeof *changes);
    size_t count = 0;

    for (size_t i = 0; i < process->lifetimes.count; i++) {
        const struct profile_lifetime *life = &process->lifetimes.items[i];
        struct group *group = &groups[group_of[life->allocation]];
        group->lifetimes++;
        changes[count++] = (struct change){life->start_ns, life->bytes, false, group};
        if (life->end_ns != MISSING) {
            changes[count++] = (struct change){life->end_ns, life->bytes, true, group};
        }
    }
    qsort(changes, count, sizeof *changes, compare_changes);
    for (size_t i = 0; i < count; i++) {
        struct group *group = changes[i].group;
        group->live_now = changes[i].is_release
                              ? amount_remainder(group->live_now, changes[i].bytes)
                              : amount_sum(group->live_now, changes[i].bytes);
        group->peak_of_lifetimes = amount_larger(group->peak_of_lifetimes, group->live_now);
    }
    free(changes);
}

static int64_t peak_of(const struct group *group)
{
    int64_t at_least = amount_larger(group->peak_of_lifetimes,
                                     amount_larger(group->largest_peak, group->live_at_end));

    return group->lifetimes == group->count || at_least == group->sum_of_peaks ? at_least : MISSING;
}

/*
 * The library keeps a peak for each thread and path, and those of one site need not have coincided.
 * For each allocation, this is the most that its site held of that kind at once; missing if too few
 * lifetimes were kept to tell. Free the result.
 */
static int64_t *peaks_of_sites(const struct process *process)
{
    size_t count = process->allocations.count;
    size_t *sites = count > 0 ? site_numbers_of(process) : NULL;
    size_t *group_of = memory_allocate(count, sizeof *group_of);
    struct group *groups = memory_allocate(count, sizeof *groups);
    int64_t *peaks = memory_allocate(count, sizeof *peaks);
    struct interner interner = {0};

    for (size_t i = 0; i < count; i++) {
        const struct profile_allocation *allocation = &process->allocations.items[i];
        interner_add_number(&interner, (int64_t)sites[allocation->path]);
        interner_add_text(&interner, allocation->kind);
        group_of[i] = interner_finish_key(&interner);

        struct group *group = &groups[group_of[i]];
        group->count = amount_sum(group->count, allocation->count);
        group->sum_of_peaks = amount_sum(group->sum_of_peaks, allocation->peak_bytes);
        group->largest_peak = amount_larger(group->largest_peak, allocation->peak_bytes);
        group->live_at_end = amount_sum(group->live_at_end, allocation->live_bytes);
    }
    replay_lifetimes(process, groups, group_of);
    for (size_t i = 0; i < count; i++) {
        peaks[i] = peak_of(&groups[group_of[i]]);
    }
    interner_free(&interner);
    free(groups);
    free(group_of);
    free(sites);
    return peaks;
}

enum {
    FUNCTION,
    FILE_NAME,
    LINE,
    KIND,
    COUNT,
    BYTES,
    PEAK,
    LEAKED,
    PAGING,
    API = PAGING + PAGING_CELL_COUNT,
    MODULE,
    OFFSET,
    NEIGHBOURS,
};

static const struct column columns[] = {
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_KEY, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_KEY, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_KEY, false},
    [KIND] = {"kind", COLUMN_TEXT, MERGE_KEY, false},
    [COUNT] = {"count", COLUMN_COUNT, MERGE_SUM, false},
    [BYTES] = {"bytes", COLUMN_BYTES, MERGE_SUM, false},
    [PEAK] = {"peak_bytes", COLUMN_BYTES, MERGE_MAX, false},
    [LEAKED] = {"leaked_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [PAGING] = PAGING_COLUMNS,
    [API] = {"api", COLUMN_TEXT, MERGE_AGREE, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_KEY, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_KEY, false},
    [NEIGHBOURS] = {"shares_pages_with", COLUMN_TEXT, MERGE_AGREE, false},
};

static void put_key(struct builder *builder, int64_t position)
{
    const struct process *process = builder->process;

    if (position == MISSING) {
        builder->row[FUNCTION] = cell_text(UNATTRIBUTED);
        return;
    }
    builder_put_site(builder, process_allocation_site(process, position));
    builder->row[KIND] = cell_text(process->allocations.items[position].kind);
}

static void add_allocation(struct builder *builder, size_t position, int64_t peak_bytes)
{
    const struct process *process = builder->process;
    const struct profile_allocation *allocation = &process->allocations.items[position];
    struct cell *row = builder->row;

    put_key(builder, (int64_t)position);
    row[COUNT] = cell_measured(allocation->count);
    row[BYTES] = cell_measured(allocation->bytes);
    row[PEAK] = cell_measured(peak_bytes);
    if (allocation->variable) {
        row[API] = cell_text("__managed__");
    } else {
        /* A program that was cut short might still have freed them. */
        bool is_known = process->finished || allocation->live_count == 0;
        row[LEAKED] = cell_measured(is_known ? allocation->live_bytes : MISSING);
    }
    if (allocation->call != MISSING) {
        const struct profile_call *call = &process->calls.items[allocation->call];
        row[API] = cell_text(call->via ? call->via : call->api);
    }
    if (text_equals(allocation->kind, "managed")) {
        paging_cells_start(&row[PAGING], process);
    }
    builder_add_row(builder);
}

static void add_paging(struct builder *builder, size_t position)
{
    const struct process *process = builder->process;
    struct shares shares = shared_pages_shares(process, (int64_t)position);
    struct cell *cells = &builder->row[PAGING];

    if (shares.count == 0) {
        struct profile_kernel_paging whole = process_whole_paging(process, position);
        put_key(builder, process->paging.items[position].allocation);
        paging_cells_put(cells, process, &whole);
        builder_add_row(builder);
    }
    for (size_t i = 0; i < shares.count; i++) {
        struct profile_kernel_paging part = shared_pages_part(process, shares, i);
        put_key(builder, shares.items[i].allocation);
        paging_cells_put(cells, process, &part);
        /* Its pages did fault, even if its share of that rounds to nothing. */
        cells[PAGING_CELL_DOUBT].number |= part.count == 0;
        builder_add_row(builder);
    }
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    const char **neighbours = shared_pages_neighbours(&builder->scratch, process);
    int64_t *peaks = peaks_of_sites(process);

    for (size_t i = 0; i < process->allocations.count; i++) {
        if (neighbours[i]) {
            builder->row[NEIGHBOURS] = table_keep_text(builder->table, neighbours[i]);
        }
        add_allocation(builder, i, peaks[i]);
    }
    for (size_t i = 0; i < process->paging.count; i++) {
        add_paging(builder, i);
    }
    free(peaks);
}

static void finish_row(struct cell *row)
{
    paging_cells_finish(&row[PAGING]);
}

const struct table_definition allocations_table = {
    .name = "allocations",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
    .finish_row = finish_row,
    .sort_by = {"bytes", "h2d_bytes", "d2h_bytes"},
};
