#include "tools/suite/oversubscription.h"

#include "tools/suite/plan.h"
#include "tools/suite/profiles.h"
#include "tools/support/text.h"

#include <inttypes.h>

void oversubscription_add_variants(struct suite *suite)
{
    size_t original_count = suite->variants.count;

    for (size_t i = 0; i < original_count; i++) {
        const struct variant *original = suite->variants.items[i];
        for (size_t j = 0; j < suite->percents.count; j++) {
            int64_t percent = suite->percents.items[j];
            const char *name =
                pool_format(&suite->pool, "%s@%" PRId64 "%%", original->name, percent);
            struct variant *variant = suite_variant(suite, name);
            *variant = *original;
            variant->name = name;
            variant->original = original;
            variant->percent = percent;
            variant->is_left_out = true;
        }
    }
}

static struct footprint measured(const struct suite *suite, const struct variant *original,
                                 const char *benchmark)
{
    struct step step = {original, benchmark, RUN_TIMING, 1};
    struct footprint footprint = {0};
    struct pool pool = {0};
    enum run_status status = RUN_OK;

    for (; step.number <= suite->repeat; step.number++) {
        if (plan_status_of(suite, &step, &status) && status == RUN_OK) {
            footprint = profiles_footprint(step_folder(&pool, suite, &step));
            break;
        }
    }
    pool_free(&pool);
    return footprint;
}

bool oversubscription_choose_variants(struct suite *suite)
{
    bool found = false;

    for (size_t i = 0; i < suite->variants.count; i++) {
        struct variant *variant = suite->variants.items[i];
        for (size_t j = 0; j < suite->benchmarks.count && variant->is_left_out; j++) {
            if (measured(suite, variant->original, suite->benchmarks.items[j])
                    .uses_managed_memory) {
                variant->is_left_out = false;
                found = true;
            }
        }
    }
    return found || complain("nothing to oversubscribe: no good run has used managed memory");
}

int64_t oversubscription_footprint(const struct suite *suite, const struct step *step)
{
    return measured(suite, step->variant->original, step->benchmark).peak_gpu_bytes;
}
