#include "tools/suite/plan.h"

#include "tools/suite/discovery.h"
#include "tools/suite/profiles.h"
#include "tools/suite/progress.h"
#include "tools/suite/script.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <stdio.h>
#include <stdlib.h>

bool plan_status_of(const struct suite *suite, const struct step *step, enum run_status *status)
{
    struct pool pool = {0};
    struct results_run run = {0};
    const char *folder = step_folder(&pool, suite, step);
    bool found = results_run_is_finished(folder) && results_read_run(folder, &run, &pool);

    if (found && step->kind == RUN_GPU_METRICS) {
        const char *path = pool_format(&pool, "%s/" PLAN_METRICS_FILE, folder);
        found = text_equals(paths_read_text(&pool, path), suite->gpu_metrics);
    }
    *status = run.status;
    pool_free(&pool);
    return found;
}

static bool is_intact(const struct suite *suite, const struct step *step)
{
    struct pool pool = {0};
    bool intact = profiles_are_readable(step_folder(&pool, suite, step));

    pool_free(&pool);
    return intact;
}

/* A benchmark that was missing may have appeared. */
static bool is_kept(const struct suite *suite, const struct step *step, enum run_status *status)
{
    return plan_status_of(suite, step, status) && *status != RUN_MISSING &&
           (!suite->retries || (*status == RUN_OK && is_intact(suite, step)));
}

static bool has_timing_to_do(const struct suite *suite, struct step step)
{
    enum run_status status = RUN_OK;

    step.kind = RUN_TIMING;
    for (step.number = suite->repeat; step.number >= 1; step.number--) {
        if (!is_kept(suite, &step, &status)) {
            return true;
        }
    }
    return false;
}

static void add_step(const struct suite *suite, struct plan *plan, struct step step)
{
    enum run_status status = RUN_OK;
    bool marks_missing = step.kind == RUN_TIMING && step.number == 1;

    if (!marks_missing && !discovery_variant_has(step.variant, step.benchmark)) {
        return;
    }
    /* An earlier call's warm-up has warmed nothing for this one. */
    bool is_due = step.kind == RUN_WARM_UP && has_timing_to_do(suite, step);
    if (!is_due && is_kept(suite, &step, &status)) {
        plan->kept++;
        plan->kept_failures += status != RUN_OK;
    } else if (is_due || step.kind != RUN_WARM_UP || plan_status_of(suite, &step, &status)) {
        *LIST_PUSH(plan->steps) = step;
    }
}

/* Variants take turns, so that a drift in the machine's speed falls on all of them alike. */
static void add_rounds(const struct suite *suite, struct plan *plan, bool oversubscribed,
                       struct step step, int64_t rounds)
{
    for (step.number = 1; step.number <= rounds; step.number++) {
        for (size_t i = 0; i < suite->variants.count; i++) {
            step.variant = suite->variants.items[i];
            if (!step.variant->is_left_out && (step.variant->original != NULL) == oversubscribed) {
                add_step(suite, plan, step);
            }
        }
    }
}

struct plan plan_make(const struct suite *suite, bool oversubscribed)
{
    const struct {
        enum run_kind kind;
        int64_t rounds;
    } stages[] = {
        {RUN_WARM_UP, suite->warm_up},
        {RUN_TIMING, suite->repeat},
        {RUN_GPU_METRICS, suite->gpu_metrics && !oversubscribed},
    };
    struct plan plan = {0};

    for (size_t i = 0; i < suite->benchmarks.count; i++) {
        for (size_t j = 0; j < COUNT_OF(stages); j++) {
            struct step step = {.benchmark = suite->benchmarks.items[i], .kind = stages[j].kind};
            add_rounds(suite, &plan, oversubscribed, step, stages[j].rounds);
        }
    }
    return plan;
}

static void print_variant(struct pool *pool, const struct variant *variant)
{
    if (variant->original) {
        printf("Variant %s: afterwards, if %s uses managed memory\n", variant->name,
               variant->original->name);
        return;
    }
    printf("Variant %s: %s\n", variant->name, variant->folder);
    if (variant->build) {
        printf("  build: %s\n", text_without_secrets(pool, variant->build));
    }
    if (variant->environment.count > 0) {
        printf("  env: %s\n", words_without_secrets(pool, variant->environment));
    }
}

void plan_print(const struct suite *suite, const struct plan *plan)
{
    struct pool pool = {0};

    for (size_t i = 0; i < suite->variants.count; i++) {
        print_variant(&pool, suite->variants.items[i]);
    }
    for (size_t i = 0; i < plan->steps.count; i++) {
        const struct step *step = &plan->steps.items[i];
        struct words command = {0};
        words_add_all(&pool, &command, suite->launcher);
        words_add_all(&pool, &command, script_command(&pool, step));
        bool exists = discovery_variant_has(step->variant, step->benchmark);
        printf("%s: %s\n", progress_label(&pool, step),
               exists ? words_without_secrets(&pool, command) : run_status_names[RUN_MISSING]);
    }
    printf("Benchmarks: %zu. Runs to do: %zu. Runs kept: %zu.\n", suite->benchmarks.count,
           plan->steps.count, plan->kept);
    pool_free(&pool);
}
