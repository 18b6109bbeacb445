#include "tools/commands/commands.h"
#include "tools/commands/suite_options.h"
#include "tools/launch/launcher.h"
#include "tools/suite/discovery.h"
#include "tools/suite/environment.h"
#include "tools/suite/machine.h"
#include "tools/suite/oversubscription.h"
#include "tools/suite/paths.h"
#include "tools/suite/plan.h"
#include "tools/suite/runner.h"
#include "tools/suite/script.h"
#include "tools/suite/store.h"
#include "tools/suite/worker.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int print_help(void)
{
    puts("Usage: profshim suite --variant NAME=DIR... [FLAGS] -o RESULTS\n\n"
         "Profiles each folder that has a file named `run`, pairs the variants' folders by their\n"
         "paths, and compares them with the first variant. Run again, it resumes.\n"
         "Exits with 1 if a run failed, timed out or is missing.\n\n"
         "  --file INI              variants with a dir, build command, env and args\n"
         "  --repeat N              timed runs of each, with the variants taking turns (3)\n"
         "  --warm-up N             untimed runs before them (0)\n"
         "  --only LIST             benchmarks by path, last part or folder; * and ? match\n"
         "  --exclude LIST          leaves such benchmarks out\n"
         "  --timeout S             ends a run and all its processes after S seconds\n"
         "  --build-timeout S       the same for a build\n"
         "  --helper LIST           programs that are neither timed nor judged by their status\n"
         "  --launcher COMMAND      such as 'mpirun -n 4'\n"
         "  --gpu-metrics LIST      measures them in one more run\n"
         "  --oversubscribe LIST    such as 110,125: footprint in percent of free GPU memory\n"
         "  --retry                 runs again what had failed or timed out\n"
         "  --dry-run               lists the runs that are to be done, and changes nothing\n"
         "  --fail-above PERCENT    exits with 3 if a variant is that much slower, and it is not "
         "noise\n"
         "  --format text|csv|json|html\n"
         "                          the comparison's format\n"
         "  --report FILE           where the comparison goes");
    return EXIT_SUCCESS;
}

static void warn_of_ignored_arguments(const struct suite *suite, const struct variant *variant)
{
    for (size_t i = 0; i < suite->benchmarks.count && variant->arguments.count > 0; i++) {
        struct step step = {.variant = variant, .benchmark = suite->benchmarks.items[i]};
        if (discovery_variant_has(variant, step.benchmark) && script_ignores_arguments(&step)) {
            complain("%s/" SCRIPT_NAME " ignores the args of %s; add \"$@\" to its command",
                     step.benchmark, variant->name);
        }
    }
}

static bool prepare(struct suite *suite)
{
    char library[PATH_MAX];

    if (!launcher_find_library(library)) {
        return complain("libprofshim.so is neither beside the tool nor in ../lib; run `make`");
    }
    suite->library = pool_copy(&suite->pool, library);
    suite->results = paths_real(&suite->pool, paths_absolute(&suite->pool, suite->results));
    if (!discovery_find_benchmarks(suite)) {
        return false;
    }
    for (size_t i = 0; i < suite->variants.count; i++) {
        warn_of_ignored_arguments(suite, suite->variants.items[i]);
    }
    oversubscription_add_variants(suite);
    environment_anchor_paths(&suite->pool);
    return true;
}

static int dry_run(struct suite *suite)
{
    worker_hold_signals();
    machine_describe(suite);
    worker_release_signals();
    if (!store_check(suite)) {
        return EXIT_FAILURE;
    }
    struct plan plan = plan_make(suite, false);
    plan_print(suite, &plan);
    free(plan.steps.items);
    return EXIT_SUCCESS;
}

/* Now, and not after hours of runs. The results folder is about to be made. */
static bool can_write_report(struct suite *suite, const char *path)
{
    char *folder = pool_copy(&suite->pool, paths_absolute(&suite->pool, path));

    folder[basename(folder) - folder] = '\0';
    return access(path, W_OK) == 0 || access(folder, W_OK) == 0 ||
           text_equals(paths_real(&suite->pool, folder), suite->results) ||
           complain("cannot write %s: %s", path, strerror(errno));
}

static int run_and_compare(struct suite *suite, const struct compare_request *comparison)
{
    if (comparison->output && !can_write_report(suite, comparison->output)) {
        return EXIT_FAILURE;
    }
    worker_hold_signals();
    machine_describe(suite);
    enum runner_result result = store_open(suite) ? runner_run(suite) : RUNNER_STOPPED;
    worker_release_signals();
    if (result == RUNNER_STOPPED) {
        return EXIT_FAILURE;
    }
    char *inputs[] = {pool_copy(&suite->pool, suite->results), NULL};
    int status = compare_inputs(inputs, comparison);
    return status == EXIT_SUCCESS && result == RUNNER_SOME_FAILED ? EXIT_FAILURE : status;
}

int command_suite(int argc, char **argv)
{
    struct suite_options options;
    int status = suite_options_read(&options, argc, argv);

    if (options.wants_help) {
        status = print_help();
    } else if (status == EXIT_SUCCESS && !prepare(&options.suite)) {
        status = EXIT_FAILURE;
    } else if (status == EXIT_SUCCESS) {
        status = options.is_dry_run ? dry_run(&options.suite)
                                    : run_and_compare(&options.suite, &options.comparison);
    }
    suite_free(&options.suite);
    return status;
}
