#include "tools/render/screen/mapping_totals.h"

#include "tools/profile/spill.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"
#include "tools/table/units.h"

struct totals {
    size_t processes;
    int64_t kept;
    int64_t made;
    int64_t ended;
    int64_t peak_count;
    int64_t peak_bytes;
    bool has_observed;
    bool has_modelled;
};

static struct totals add_up(const struct profile *profile)
{
    struct totals totals = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (!process->mapping_basis) {
            continue;
        }
        process = process->mapping_sums.count > 0 ? spill_fetch(profile, i) : process;
        totals.processes++;
        totals.kept = amount_sum(totals.kept, process_summed_mappings(process));
        totals.made = amount_sum(totals.made, process->mappings_made);
        totals.ended = amount_sum(totals.ended, process->mappings_ended);
        totals.peak_count = amount_larger(totals.peak_count, process->peak_mappings);
        totals.peak_bytes = amount_larger(totals.peak_bytes, process->peak_mapped_bytes);
        totals.has_observed |= !text_equals(process->mapping_basis, MAPPINGS_MODELLED);
        totals.has_modelled |= !text_equals(process->mapping_basis, MAPPINGS_OBSERVED);
    }
    return totals;
}

static const char *count_text(struct pool *pool, int64_t count)
{
    return units_cell(pool, COLUMN_COUNT, cell_measured(count));
}

void mapping_totals_print(const struct profile *profile, FILE *stream)
{
    struct totals totals = add_up(profile);
    struct pool pool = {0};

    if (totals.made == 0) {
        return;
    }
    fputs(totals.kept == 0 ? "\n" : "", stream);
    print_wrapped(pool_format(&pool, "Mappings: %s made, %s left; at most %s and %s at once%s.",
                              count_text(&pool, totals.made),
                              count_text(&pool, amount_remainder(totals.made, totals.ended)),
                              count_text(&pool, totals.peak_count),
                              units_cell(&pool, COLUMN_BYTES, cell_measured(totals.peak_bytes)),
                              totals.processes > 1 ? " in one process" : ""),
                  SCREEN_WIDTH, stream);
    if (totals.made > totals.kept && totals.kept > 0) {
        fprintf(stream, "The rows above cover the %s that were kept.\n",
                count_text(&pool, totals.kept));
    }
    if (totals.has_modelled) {
        fprintf(stream, "%s modelled from the clauses: on the host device nothing is copied.\n",
                totals.has_observed ? "Some are" : "They are");
    }
    pool_free(&pool);
}
