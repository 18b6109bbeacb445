#include "tools/commands/suite_options.h"

#include "include/settings_table.h"
#include "tools/catalog/gpu_catalog.h"
#include "tools/commands/commands.h"
#include "tools/commands/usage.h"
#include "tools/suite/paths.h"
#include "tools/suite/suite_file.h"
#include "tools/support/text.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COMMAND "suite"

enum {
    DEFAULT_REPEAT = 3,
    MIN_PERCENT = 100,
    MAX_PERCENT = 10000,
};

static const struct option flags[] = {
    {"variant", required_argument, NULL, 'v'},
    {"file", required_argument, NULL, 'i'},
    {"output", required_argument, NULL, 'o'},
    {"repeat", required_argument, NULL, 'r'},
    {"warm-up", required_argument, NULL, 'w'},
    {"only", required_argument, NULL, 'y'},
    {"exclude", required_argument, NULL, 'x'},
    {"timeout", required_argument, NULL, 't'},
    {"build-timeout", required_argument, NULL, 'b'},
    {"helper", required_argument, NULL, 'e'},
    {"launcher", required_argument, NULL, 'l'},
    {"gpu-metrics", required_argument, NULL, 'g'},
    {"oversubscribe", required_argument, NULL, 's'},
    {"retry", no_argument, NULL, 'R'},
    {"dry-run", no_argument, NULL, 'n'},
    {"format", required_argument, NULL, 'f'},
    {"report", required_argument, NULL, 'p'},
    {"fail-above", required_argument, NULL, 'a'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static int read_count(const char *flag, const char *text, int least, int most, int64_t *count)
{
    char *end = NULL;

    *count = strtoll(text, &end, 10);
    if (end == text || *end != '\0' || *count < least || *count > most) {
        return usage_error(COMMAND, "%s takes a whole number from %d to %d, not \"%s\"", flag,
                           least, most, text);
    }
    return EXIT_SUCCESS;
}

static int read_amount(const char *flag, const char *unit, double *amount)
{
    char *end = NULL;

    *amount = strtod(optarg, &end);
    if (end == optarg || (*end && !text_equals(end, unit)) || !isfinite(*amount) || *amount < 0) {
        return usage_error(COMMAND, "%s takes a number, 0 or more, not \"%s\"", flag, optarg);
    }
    return EXIT_SUCCESS;
}

static int read_percents(struct suite *suite)
{
    struct words items = {0};
    int status = EXIT_SUCCESS;

    words_add_comma_list(&suite->pool, &items, optarg);
    for (size_t i = 0; i < items.count && status == EXIT_SUCCESS; i++) {
        if (text_ends_with(items.items[i], "%")) {
            *strrchr(items.items[i], '%') = '\0';
        }
        status = read_count("--oversubscribe", items.items[i], MIN_PERCENT, MAX_PERCENT,
                            LIST_PUSH(suite->percents));
    }
    return status;
}

static int read_variant(struct suite *suite)
{
    char *folder = pool_copy(&suite->pool, optarg);
    const char *name = strsep(&folder, "=");

    if (!folder || folder[0] == '\0') {
        return usage_error(COMMAND, "--variant takes NAME=DIR, not \"%s\"", optarg);
    }
    if (suite_name_problem(name)) {
        return usage_error(COMMAND, "--variant %s: the name %s", optarg, suite_name_problem(name));
    }
    struct variant *variant = suite_variant(suite, name);
    if (variant->folder) {
        return usage_error(COMMAND, "there are two variants named %s", name);
    }
    variant->folder = folder;
    return EXIT_SUCCESS;
}

static int read_launcher(struct suite *suite)
{
    struct words *launcher = &suite->launcher;

    *launcher = (struct words){0};
    if (!words_split(&suite->pool, launcher, optarg) || launcher->count == 0) {
        return usage_error(COMMAND, "--launcher takes a command whose quotes are closed");
    }
    if (strchr(launcher->items[0], '/')) {
        launcher->items[0] =
            pool_copy(&suite->pool, paths_absolute(&suite->pool, launcher->items[0]));
    }
    return EXIT_SUCCESS;
}

static int read_flag(struct suite_options *options, int flag, char **argv)
{
    struct suite *suite = &options->suite;

    switch (flag) {
    case 'v':
        return read_variant(suite);
    case 'r':
        return read_count("--repeat", optarg, 1, RESULTS_MAX_REPEAT, &suite->repeat);
    case 'w':
        return read_count("--warm-up", optarg, 0, RESULTS_MAX_REPEAT, &suite->warm_up);
    case 't':
        return read_amount("--timeout", "s", &suite->timeout_s);
    case 'b':
        return read_amount("--build-timeout", "s", &suite->build_timeout_s);
    case 'a':
        return read_amount("--fail-above", "%", &options->comparison.fail_above_percent);
    case 'l':
        return read_launcher(suite);
    case 's':
        return read_percents(suite);
    case 'f':
        return format_from_name(optarg, &options->comparison.format)
                   ? EXIT_SUCCESS
                   : usage_error(COMMAND, "there is no format \"%s\"", optarg);
    case 'i':
        options->file = optarg;
        break;
    case 'o':
        suite->results = optarg;
        break;
    case 'y':
        words_add_comma_list(&suite->pool, &suite->only, optarg);
        break;
    case 'x':
        words_add_comma_list(&suite->pool, &suite->excluded, optarg);
        break;
    case 'e':
        words_add_comma_list(&suite->pool, &suite->helpers, optarg);
        break;
    case 'g':
        suite->gpu_metrics = optarg;
        break;
    case 'R':
        suite->retries = true;
        break;
    case 'n':
        options->is_dry_run = true;
        break;
    case 'p':
        options->comparison.output = optarg;
        break;
    case 'h':
        options->wants_help = true;
        break;
    default:
        return usage_bad_option(flag, argv);
    }
    return EXIT_SUCCESS;
}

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

int suite_options_read(struct suite_options *options, int argc, char **argv)
{
    struct suite *suite = &options->suite;

    *options =
        (struct suite_options){.suite.repeat = DEFAULT_REPEAT, .comparison.fail_above_percent = -1};
    suite->gpu_metrics = getenv(SETTING_PREFIX "GPU_METRICS");
    for (int flag; (flag = getopt_long(argc, argv, ":o:h", flags, NULL)) != -1;) {
        int status = read_flag(options, flag, argv);
        if (status != EXIT_SUCCESS || options->wants_help) {
            return status;
        }
    }
    if (optind < argc) {
        return usage_error(COMMAND, "\"%s\" belongs to no flag", argv[optind]);
    }
    if (options->file && !suite_file_read(suite, options->file)) {
        return EXIT_USAGE;
    }
    if (text_equals(suite->gpu_metrics, "") || text_equals(suite->gpu_metrics, "none")) {
        suite->gpu_metrics = NULL;
    }
    return check(suite);
}
