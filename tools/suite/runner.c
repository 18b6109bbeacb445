#include "tools/suite/runner.h"

#include "tools/suite/discovery.h"
#include "tools/suite/jobs.h"
#include "tools/suite/oversubscription.h"
#include "tools/suite/plan.h"
#include "tools/suite/progress.h"
#include "tools/suite/script.h"
#include "tools/suite/store.h"
#include "tools/suite/worker.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct build {
    const struct variant *variant;
    struct step_outcome outcome;
};

struct runner {
    const struct suite *suite;
    /* The builds of one benchmark, in order. */
    const char *built_benchmark;
    LIST(struct build) builds;
    size_t failures;
};

static bool build_alike(const struct variant *one, const struct variant *other)
{
    struct pool pool = {0};
    bool alike =
        text_equals(one->build, other->build) &&
        text_equals(words_quoted(&pool, one->environment), words_quoted(&pool, other->environment));

    pool_free(&pool);
    return alike;
}

/* A good build lasts until another is made in its folder. A failed one is not tried again. */
static const struct build *find_build(const struct runner *runner, const struct step *step)
{
    bool overwritten = false;

    for (size_t i = runner->builds.count; i-- > 0;) {
        const struct build *build = &runner->builds.items[i];
        if (!discovery_share_folder(build->variant, step->variant, step->benchmark)) {
            continue;
        }
        if (build_alike(build->variant, step->variant)) {
            return overwritten && build->outcome.status == RUN_OK ? NULL : build;
        }
        overwritten = true;
    }
    return NULL;
}

static struct step_outcome ensure_built(struct runner *runner, const struct step *step)
{
    if (runner->built_benchmark != step->benchmark) {
        runner->built_benchmark = step->benchmark;
        free(runner->builds.items);
        runner->builds.items = NULL;
        runner->builds.count = 0;
    }
    const struct build *build = find_build(runner, step);
    if (build) {
        return build->outcome;
    }
    progress_show(step, "building");
    struct step_outcome outcome = job_build(runner->suite, step);
    *LIST_PUSH(runner->builds) = (struct build){step->variant, outcome};
    return outcome;
}

static struct step_outcome attempt(struct runner *runner, const struct step *step)
{
    const struct variant *variant = step->variant;
    struct step_outcome outcome = {.wall_ns = MISSING};

    if (!discovery_variant_has(variant, step->benchmark)) {
        step_fail(&outcome, "there is no %s/%s/" SCRIPT_NAME, variant->folder, step->benchmark);
        outcome.status = RUN_MISSING;
        return outcome;
    }
    int64_t footprint = variant->original ? oversubscription_footprint(runner->suite, step) : 0;
    if (variant->original && footprint == 0) {
        step_fail(&outcome, "no good run of %s has used GPU memory", variant->original->name);
    } else if (variant->build) {
        outcome = ensure_built(runner, step);
    }
    if (outcome.status != RUN_OK) {
        return outcome;
    }
    progress_show(step, "running");
    return job_run(runner->suite, step, footprint);
}

/* The result goes first, so that a half-removed run never counts as finished. */
static bool start_folder(struct pool *pool, const struct suite *suite, const struct step *step)
{
    const char *folder = step_folder(pool, suite, step);

    if (!paths_is_link(folder)) {
        unlink(pool_format(pool, "%s/" RESULTS_RUN_FILE, folder));
    }
    bool ready = paths_remove_folder(folder) &&
                 paths_make_folder(pool_format(pool, "%s/" RESULTS_PROFILES_FOLDER, folder));
    if (ready && step->kind == RUN_GPU_METRICS) {
        const char *path = pool_format(pool, "%s/" PLAN_METRICS_FILE, folder);
        ready = paths_write_text(path, suite->gpu_metrics);
    }
    return ready || complain("cannot write %s: %s", folder, strerror(errno));
}

static bool take_step(struct pool *pool, struct runner *runner, const struct step *step)
{
    if (worker_interruption() != 0 || !start_folder(pool, runner->suite, step)) {
        return false;
    }
    struct step_outcome outcome = attempt(runner, step);
    /* A batch system signals every process of a job, so the failure may not be the run's own. */
    if (outcome.status != RUN_OK && worker_interruption() != 0) {
        return false;
    }
    struct results_run run = {
        .variant = step->variant->name,
        .benchmark = step->benchmark,
        .kind = step->kind,
        .status = outcome.status,
        .wall_ns = outcome.wall_ns,
        .message = outcome.message[0] ? outcome.message : NULL,
    };
    runner->failures += outcome.status != RUN_OK;
    if (!results_write_run(step_folder(pool, runner->suite, step), &run)) {
        return false;
    }
    progress_finish_step(step, &outcome);
    return true;
}

static bool run_plan(struct runner *runner, bool oversubscribed)
{
    if (!store_save_plan(runner->suite)) {
        return false;
    }
    struct plan plan = plan_make(runner->suite, oversubscribed);
    bool goes_on = true;

    if (plan.kept > 0) {
        complain("resuming: runs kept: %zu, to do: %zu", plan.kept, plan.steps.count);
    }
    if (plan.kept_failures > 0) {
        complain("of those kept, %zu had failed; --retry runs them again", plan.kept_failures);
    }
    runner->failures += plan.kept_failures;
    progress_start(plan.steps.count);
    for (size_t i = 0; i < plan.steps.count && goes_on; i++) {
        struct pool pool = {0};
        goes_on = take_step(&pool, runner, &plan.steps.items[i]);
        pool_free(&pool);
    }
    progress_stop();
    free(plan.steps.items);
    return goes_on;
}

enum runner_result runner_run(struct suite *suite)
{
    struct runner runner = {.suite = suite};
    bool goes_on = run_plan(&runner, false);

    if (goes_on && suite->percents.count > 0) {
        if (oversubscription_choose_variants(suite)) {
            goes_on = run_plan(&runner, true);
        } else {
            runner.failures++;
        }
    }
    free(runner.builds.items);
    if (worker_interruption() != 0) {
        goes_on = complain("interrupted; finished runs are kept, and the same command resumes");
    }
    if (!goes_on) {
        return RUNNER_STOPPED;
    }
    return runner.failures > 0 ? RUNNER_SOME_FAILED : RUNNER_ALL_OK;
}
