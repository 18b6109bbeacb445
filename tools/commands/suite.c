#include "tools/suite/suite.h"
#include "include/settings_table.h"
#include "tools/catalog/gpu_catalog.h"
#include "tools/commands/commands.h"
#include "tools/commands/compare.h"
#include "tools/commands/output.h"
#include "tools/launch/launcher.h"
#include "tools/suite/discovery.h"
#include "tools/suite/environment.h"
#include "tools/suite/machine.h"
#include "tools/suite/oversubscription.h"
#include "tools/suite/plan.h"
#include "tools/suite/runner.h"
#include "tools/suite/script.h"
#include "tools/suite/store.h"
#include "tools/suite/worker.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMMAND "suite"

enum {
    DEFAULT_REPEAT = 3
};

struct request {
    struct suite suite;
    struct compare_request comparison;
    const char *file;
    bool is_dry_run;
};

/* The member is one of the suite's lists, whose texts live in the suite's pool. */
static int read_list(struct flag_use use)
{
    struct request *request = (struct request *)((char *)use.member - use.flag->offset);

    words_add_comma_list(&request->suite.pool, use.member, use.text);
    return EXIT_SUCCESS;
}

static int read_percents(struct flag_use use)
{
    struct suite *suite = use.member;
    struct words items = {0};
    int status = EXIT_SUCCESS;

    words_add_comma_list(&suite->pool, &items, use.text);
    for (size_t i = 0; i < items.count && status == EXIT_SUCCESS; i++) {
        if (text_ends_with(items.items[i], "%")) {
            *strrchr(items.items[i], '%') = '\0';
        }
        use.text = items.items[i];
        use.member = LIST_PUSH(suite->percents);
        status = flag_read_count(use);
    }
    return status;
}

static int read_variant(struct flag_use use)
{
    struct suite *suite = use.member;
    char *folder = pool_copy(&suite->pool, use.text);
    const char *name = strsep(&folder, "=");

    if (!folder || folder[0] == '\0') {
        return usage_error(COMMAND, "--variant takes NAME=DIR, not \"%s\"", use.text);
    }
    if (suite_name_problem(name)) {
        return usage_error(COMMAND, "--variant %s: the name %s", use.text,
                           suite_name_problem(name));
    }
    struct variant *variant = suite_variant(suite, name);
    if (variant->folder) {
        return usage_error(COMMAND, "there are two variants named %s", name);
    }
    variant->folder = folder;
    return EXIT_SUCCESS;
}

static int read_launcher(struct flag_use use)
{
    struct suite *suite = use.member;
    struct words *launcher = &suite->launcher;

    *launcher = (struct words){0};
    if (!words_split(&suite->pool, launcher, use.text) || launcher->count == 0) {
        return usage_error(COMMAND, "--launcher takes a command whose quotes are closed");
    }
    if (strchr(launcher->items[0], '/')) {
        launcher->items[0] =
            pool_copy(&suite->pool, paths_absolute(&suite->pool, launcher->items[0]));
    }
    return EXIT_SUCCESS;
}

#define INTO(member, reader) FLAG_INTO(struct request, member, reader)

static const struct flag flags[] = {
    {"variant", "NAME=DIR", "one variant; may be repeated", INTO(suite, read_variant)},
    {"file", "INI", "variants with a dir, build command, env and args", INTO(file, flag_read_text)},
    {"output", "RESULTS", "the folder for the results", INTO(suite.results, flag_read_text)},
    {"repeat", "N", "timed runs of each, with the variants taking turns (3)",
     INTO(suite.repeat, flag_read_count), .least = 1, .most = RESULTS_MAX_REPEAT},
    {"warm-up", "N", "untimed runs before them (0)", INTO(suite.warm_up, flag_read_count),
     .most = RESULTS_MAX_REPEAT},
    {"only", "LIST", "benchmarks by path, last part or folder; * and ? match",
     INTO(suite.only, read_list)},
    {"exclude", "LIST", "leaves such benchmarks out", INTO(suite.excluded, read_list)},
    {"timeout", "S", "ends a run and all its processes after S seconds",
     INTO(suite.timeout_s, flag_read_amount), .unit = "s"},
    {"build-timeout", "S", "the same for a build", INTO(suite.build_timeout_s, flag_read_amount),
     .unit = "s"},
    {"helper", "LIST", "programs that are neither timed nor judged by their status",
     INTO(suite.helpers, read_list)},
    {"launcher", "COMMAND", "such as 'mpirun -n 4'", INTO(suite, read_launcher)},
    {"gpu-metrics", "LIST", "measures them in one more run",
     INTO(suite.gpu_metrics, flag_read_text)},
    {"oversubscribe", "LIST", "such as 110,125: footprint in percent of free GPU memory",
     INTO(suite, read_percents), .least = 100, .most = 10000},
    {"retry", NULL, "runs again what had failed or timed out",
     INTO(suite.retries, flag_read_switch)},
    {"dry-run", NULL, "lists the runs that are to be done, and changes nothing",
     INTO(is_dry_run, flag_read_switch)},
    {"fail-above", "PERCENT", "exits with 3 if a variant is that much slower, and it is not noise",
     INTO(comparison.fail_above_percent, flag_read_amount), .unit = "%"},
    {"format", FORMAT_CHOICES, "the comparison's format",
     INTO(comparison.format, flag_read_choice)},
    {"report", "FILE", "a file or a folder/ for the comparison",
     INTO(comparison.output, flag_read_text)},
    {0},
};

/* Now, and not after hours of runs. */
static int check_gpu_metrics(const char *list)
{
    struct gpu_catalog catalog;
    struct gpu_selection selection = {0};
    int status = gpu_catalog_load(&catalog, embedded_files) ? EXIT_SUCCESS : EXIT_FAILURE;

    if (status == EXIT_SUCCESS) {
        gpu_catalog_select(&catalog, NULL, list, &selection);
    }
    if (selection.unknown_names.count > 0) {
        complain("there is no GPU metric \"%s\"; see `profshim list gpu-metrics`",
                 selection.unknown_names.items[0]);
        status = EXIT_USAGE;
    }
    gpu_selection_free(&selection);
    gpu_catalog_free(&catalog);
    return status;
}

static int check(const struct suite *suite)
{
    if (suite->variants.count == 0) {
        return usage_error(COMMAND, "name a variant, as in --variant uvm=UVM_benchmarks");
    }
    if (!suite->results || suite->results[0] == '\0') {
        return usage_error(COMMAND, "name a folder for the results with -o");
    }
    for (size_t i = 0; i < suite->variants.count; i++) {
        if (!suite->variants.items[i]->folder) {
            return usage_error(COMMAND, "variant %s has no dir", suite->variants.items[i]->name);
        }
    }
    if (suite->percents.count > 0 && suite->launcher.count > 0) {
        return usage_error(COMMAND, "--oversubscribe cannot reach the GPUs of a --launcher");
    }
    return suite->gpu_metrics ? check_gpu_metrics(suite->gpu_metrics) : EXIT_SUCCESS;
}

static int complete_request(struct request *request, char **operands)
{
    struct suite *suite = &request->suite;

    if (*operands) {
        return usage_error(COMMAND, "\"%s\" belongs to no flag", *operands);
    }
    if (request->file && !suite_file_read(suite, request->file)) {
        return EXIT_USAGE;
    }
    if (text_equals(suite->gpu_metrics, "") || text_equals(suite->gpu_metrics, "none")) {
        suite->gpu_metrics = NULL;
    }
    return check(suite);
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

static int run_and_compare(struct suite *suite, struct compare_request *comparison)
{
    if (comparison->output &&
        !(output_make_folder(comparison->output) && can_write_report(suite, comparison->output))) {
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

static int command_suite(int argc, char **argv)
{
    struct request request = {
        .suite = {.repeat = DEFAULT_REPEAT, .gpu_metrics = getenv(SETTING_PREFIX "GPU_METRICS")},
        .comparison = COMPARE_REQUEST_DEFAULTS,
    };
    int status = EXIT_SUCCESS;
    char **operands = flags_parse(&suite_command, argc, argv, &request, &status);

    if (operands) {
        status = complete_request(&request, operands);
    }
    if (operands && status == EXIT_SUCCESS && !prepare(&request.suite)) {
        status = EXIT_FAILURE;
    } else if (operands && status == EXIT_SUCCESS) {
        status = request.is_dry_run ? dry_run(&request.suite)
                                    : run_and_compare(&request.suite, &request.comparison);
    }
    suite_free(&request.suite);
    return status;
}

const struct command suite_command = {
    .name = "suite",
    .summary = "run variants of a set of benchmarks, and compare them",
    .run = command_suite,
    .usage =
        "profshim suite --variant NAME=DIR... [FLAGS] -o RESULTS\n\n"
        "Profiles each folder that has a file named `run`, pairs the variants' folders by their\n"
        "paths, and compares them with the first variant. Run again, it resumes.\n"
        "Exits with 1 if a run failed, timed out or is missing.",
    .flags = flags,
};
