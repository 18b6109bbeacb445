#include "tools/analyze/shared_pages.h"

#include "tools/analyze/site_numbers.h"
#include "tools/support/interner.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <stdlib.h>

enum {
    /* The library writes no more for one paging. It bounds the work on any file. */
    MAX_SHARES = 128
};

struct shares shared_pages_shares(const struct process *process, int64_t paging)
{
    const struct profile_paging_share *items = process->paging_shares.items;
    size_t low = 0;
    size_t count = 0;

    for (size_t high = process->paging_shares.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (items[middle].paging < paging) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    while (count < MAX_SHARES && low + count < process->paging_shares.count &&
           items[low + count].paging == paging) {
        count++;
    }
    return (struct shares){count > 0 ? &items[low] : NULL, count};
}

/* The part of an amount from one running total of bytes to the next. */
static int64_t slice(int64_t amount, int64_t before, int64_t through, int64_t total)
{
    int64_t upper = through == total ? amount : amount_scaled(amount, total, through);

    return amount_remainder(upper, amount_scaled(amount, total, before));
}

struct profile_kernel_paging shared_pages_part(const struct process *process, struct shares shares,
                                               size_t position)
{
    struct profile_kernel_paging part = process_whole_paging(process, (size_t)shares.items->paging);
    int64_t before = 0;
    int64_t through = 0;
    int64_t total = 0;

    for (size_t i = 0; i < shares.count; i++) {
        before = i == position ? total : before;
        total = amount_sum(total, shares.items[i].bytes > 0 ? shares.items[i].bytes : 1);
        through = i == position ? total : through;
    }
    part.count = slice(part.count, before, through, total);
    part.value = slice(part.value, before, through, total);
    part.ns = slice(part.ns, before, through, total);
    return part;
}

static const char *place_of(struct pool *pool, const struct process *process, int64_t allocation)
{
    return units_place(pool, process_allocation_site(process, allocation));
}

const char *shared_pages_places(struct pool *pool, const struct process *process, int64_t paging)
{
    struct shares shares = shared_pages_shares(process, paging);
    int64_t first = process->paging.items[paging].allocation;
    const char *places[MAX_SHARES];
    const char *list = NULL;

    if (shares.count == 0) {
        return first == MISSING ? NULL : place_of(pool, process, first);
    }
    for (size_t i = 0; i < shares.count; i++) {
        places[i] = place_of(pool, process, shares.items[i].allocation);
        list = text_find(places, i, places[i]) < 0 ? text_join(pool, list, places[i]) : list;
    }
    return list;
}

struct neighbourhood {
    const struct process *process;
    struct pool *pool;
    size_t *sites;
    /* By site number. */
    const char **lists;
    struct interner pairs;
};

static size_t site_of(const struct neighbourhood *all, int64_t allocation)
{
    return all->sites[all->process->allocations.items[allocation].path];
}

static void add_neighbour(struct neighbourhood *all, int64_t allocation, int64_t neighbour)
{
    size_t site = site_of(all, allocation);
    size_t known_count = all->pairs.keys.count;

    if (site == site_of(all, neighbour)) {
        return;
    }
    interner_add_number(&all->pairs, (int64_t)site);
    interner_add_number(&all->pairs, (int64_t)site_of(all, neighbour));
    if (interner_finish_key(&all->pairs) == known_count) {
        all->lists[site] =
            text_join(all->pool, all->lists[site], place_of(all->pool, all->process, neighbour));
    }
}

const char **shared_pages_neighbours(struct pool *pool, const struct process *process)
{
    const char **lists = pool_allocate(pool, process->allocations.count, sizeof *lists);

    if (process->paging_shares.count == 0) {
        return lists;
    }
    struct neighbourhood all = {
        .process = process,
        .pool = pool,
        .sites = site_numbers_of(process),
        .lists = memory_allocate(process->frames.count, sizeof *all.lists),
    };
    for (size_t i = 0; i < process->paging_shares.count; i++) {
        const struct profile_paging_share *share = &process->paging_shares.items[i];
        struct shares shares = shared_pages_shares(process, share->paging);
        for (size_t j = 0; j < shares.count; j++) {
            add_neighbour(&all, share->allocation, shares.items[j].allocation);
        }
    }
    for (size_t i = 0; i < process->allocations.count; i++) {
        lists[i] = all.lists[site_of(&all, (int64_t)i)];
    }
    interner_free(&all.pairs);
    free(all.lists);
    free(all.sites);
    return lists;
}
