#include "tools/commands/address_query.h"

#include "tools/table/grid.h"
#include "tools/table/units.h"

#include <inttypes.h>

enum {
    MAX_ALLOCATIONS_SHOWN = 5
};

struct history {
    bool followed;
    int64_t kept;
    int64_t left_out;
};

static struct history history_of(const struct profile *profile)
{
    struct history history = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        int64_t kept = (int64_t)process->mappings.count;
        history.followed |= process->mapping_basis || kept > 0;
        history.kept += kept;
        if (process->mapping_basis && process->mappings_made > kept) {
            history.left_out = amount_sum(history.left_out, process->mappings_made - kept);
        }
    }
    return history;
}

static const char *why_none(struct pool *pool, struct mapping_filter filter, struct history history)
{
    const char *at =
        filter.address == MISSING
            ? ""
            : pool_format(pool, " at 0x%" PRIx64 ", on the host or on a device", filter.address);
    const char *bound =
        filter.host_max == MISSING
            ? ""
            : pool_format(pool, " from host addresses up to 0x%" PRIx64, filter.host_max);

    if (!history.followed) {
        return pool_format(pool, "No mapping is known%s: the input has no OpenACC present table.",
                           at);
    }
    return pool_format(pool, "Nothing was mapped%s%s (mappings searched: %s).", bound, at,
                       units_count(pool, history.kept));
}

static const char *describe_allocation(struct pool *pool, const struct process *process,
                                       const struct profile_lifetime *lifetime, int64_t address)
{
    const char *end = lifetime->end_ns == MISSING
                          ? "and never freed"
                          : pool_format(pool, "until %s", units_time(pool, lifetime->end_ns));

    return pool_format(
        pool, "0x%" PRIx64 " is byte %s of a CUDA allocation (%s, %s) made at %s, live from %s %s.",
        address, units_count(pool, address - lifetime->address),
        process->allocations.items[lifetime->allocation].kind,
        units_cell(pool, COLUMN_BYTES, cell_measured(lifetime->bytes)),
        units_place(pool, process_allocation_site(process, lifetime->allocation)),
        units_time(pool, lifetime->start_ns), end);
}

static void mention_allocations(struct pool *pool, const struct profile *profile, int64_t address,
                                FILE *remarks)
{
    size_t count = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (size_t j = 0; j < process->lifetimes.count; j++) {
            const struct profile_lifetime *lifetime = &process->lifetimes.items[j];
            if (address_is_in(address, lifetime->address, lifetime->bytes) &&
                count++ < MAX_ALLOCATIONS_SHOWN) {
                print_wrapped(describe_allocation(pool, process, lifetime, address), SCREEN_WIDTH,
                              remarks);
            }
        }
    }
    if (count > MAX_ALLOCATIONS_SHOWN) {
        fprintf(remarks, "and %zu more: profshim report --table lifetimes\n",
                count - MAX_ALLOCATIONS_SHOWN);
    }
}

size_t address_query_run(struct mapping_filter filter, struct profile *profile, FILE *remarks)
{
    struct pool pool = {0};
    struct history history = history_of(profile);
    size_t count = mapping_filter_apply(filter, profile);

    if (count == 0 && mapping_filter_is_set(filter)) {
        print_wrapped(why_none(&pool, filter, history), SCREEN_WIDTH, remarks);
    }
    if (history.left_out > 0) {
        fprintf(remarks, "The history was cut: %s more mappings were made, but not kept.\n",
                units_count(&pool, history.left_out));
    }
    if (filter.address != MISSING) {
        mention_allocations(&pool, profile, filter.address, remarks);
    }
    pool_free(&pool);
    return count;
}
