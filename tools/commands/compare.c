#include "tools/commands/compare.h"

#include "tools/commands/commands.h"
#include "tools/commands/gate.h"
#include "tools/commands/html_output.h"
#include "tools/commands/inputs.h"
#include "tools/commands/later_metrics.h"
#include "tools/commands/output.h"
#include "tools/commands/usage.h"
#include "tools/compare/comparison.h"
#include "tools/launch/strays.h"
#include "tools/render/comparison/comparison_screen.h"
#include "tools/render/html/html.h"
#include "tools/support/text.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>

#define COMMAND "compare"

struct loading {
    const struct compare_request *request;
    /* Why the comparison must not go on. */
    int status;
};

static int print_help(void)
{
    puts("Usage: profshim compare [--table NAME] [--format text|csv|json|html] [-o FILE]\n"
         "                        [--fail-above PERCENT]\n"
         "                        [--metrics LIST [--catalog PATH] [--cpu MODEL]] INPUT...\n\n"
         "  compare BASE OTHER...   profiles, other tools' files, or folders of repeated runs\n"
         "  compare RESULTS         the variants in a suite's results, or in a folder of nvprof's\n"
         "  compare OLD NEW...      each variant in a suite's results with the same in OLD\n\n"
         "Without --table, text is the one-screen comparison, JSON every table, and CSV "
         "`benchmarks`.\n"
         "--fail-above exits with 3 if a variant is that much slower, and it is not noise.\n"
         "A run that failed, is missing or cannot be read makes the exit status 1.\n");
    fputs("Tables:", stdout);
    for (size_t i = 0; i < COMPARISON_TABLE_COUNT; i++) {
        printf(" %s", comparison_table_names[i]);
    }
    putchar('\n');
    return EXIT_SUCCESS;
}

static int find_table(const char *name)
{
    return text_find(comparison_table_names, COMPARISON_TABLE_COUNT, name);
}

static enum load_outcome load(struct profile *profile, char **paths, void *context)
{
    struct loading *loading = context;
    const struct compare_request *request = loading->request;
    int status = inputs_load(profile, paths, COMMAND, request->output);

    if (status == EXIT_FAILURE) {
        return LOAD_DAMAGED;
    }
    if (status == EXIT_SUCCESS && request->metrics) {
        status = later_metrics_apply(profile, request->metrics, request->catalog);
    }
    loading->status = status;
    return status == EXIT_SUCCESS ? LOAD_DONE : LOAD_REFUSED;
}

static void print_all_as_json(const struct comparison *comparison, FILE *stream)
{
    struct json_stream json = {.file = stream, .style = format_json_style};

    json_begin_object(&json, NULL);
    for (size_t i = 0; i < COMPARISON_TABLE_COUNT; i++) {
        format_json_put_table(&json, comparison_table_names[i], &comparison->tables[i]);
    }
    json_end_object(&json);
    json_finish(&json, "\n");
}

static void render(const struct comparison *comparison, const struct compare_request *request,
                   FILE *stream)
{
    int table = request->table ? find_table(request->table) : COMPARISON_BENCHMARKS;

    if (request->format == FORMAT_HTML) {
        html_write_comparison(comparison, stream);
    } else if (!request->table && request->format == FORMAT_TEXT) {
        comparison_screen_print(comparison, stream);
    } else if (!request->table && request->format == FORMAT_JSON) {
        print_all_as_json(comparison, stream);
    } else if (table == COMPARISON_QUANTITIES && request->format == FORMAT_TEXT) {
        comparison_screen_print_quantities(comparison, stream);
    } else {
        format_table(&comparison->tables[table], request->format, stream);
    }
}

static int present(const struct comparison *comparison, const struct compare_request *request,
                   const char *input)
{
    const char *output = html_output(request->format, request->output, input, ".compare.html");
    FILE *stream = output_open(output);

    if (stream) {
        render(comparison, request, stream);
    }
    if (!stream || !output_close(stream, output)) {
        return EXIT_FAILURE;
    }
    fflush(stdout);
    if (request->output || request->table || request->format != FORMAT_TEXT) {
        comparison_screen_print_failures(comparison, stderr);
    }
    enum gate_result gate = request->fail_above_percent < 0
                                ? GATE_PASSED
                                : gate_judge(comparison, request->fail_above_percent, stderr);
    if (comparison->incomplete || gate == GATE_UNDECIDED) {
        return EXIT_FAILURE;
    }
    return gate == GATE_REGRESSED ? EXIT_REGRESSION : EXIT_SUCCESS;
}

/* A killed run must count against its side. */
static void fetch_killed_runs(char **inputs)
{
    struct pool pool = {0};

    for (; *inputs; inputs++) {
        for (const char **rest = strays_fetch(&pool, *inputs); *rest; rest++) {
            complain("leaving out %s, which may still be running", *rest);
        }
    }
    pool_free(&pool);
}

int compare_inputs(char **inputs, const struct compare_request *request)
{
    struct loading loading = {request, EXIT_SUCCESS};
    struct comparison comparison;
    int status = EXIT_FAILURE;

    fetch_killed_runs(inputs);
    switch (comparison_make(&comparison, inputs, (struct profile_loader){load, &loading})) {
    case COMPARISON_MADE:
        status = present(&comparison, request, inputs[0]);
        break;
    case COMPARISON_REFUSED:
        status = loading.status;
        break;
    case COMPARISON_ONE_SIDED:
        status = usage_error(COMMAND, "name a baseline and what to compare with it, or a folder "
                                      "of a suite's results");
        break;
    case COMPARISON_MIXED_INPUTS:
        status = usage_error(COMMAND, "the inputs must all be suites' results, all be variants' "
                                      "folders, or all be runs of one program");
        break;
    case COMPARISON_UNREADABLE:
        break;
    }
    comparison_free(&comparison);
    return status;
}

static bool parse_percent(const char *text, double *percent)
{
    char *end = NULL;

    *percent = strtod(text, &end);
    return end != text && (*end == '\0' || text_equals(end, "%")) && isfinite(*percent) &&
           *percent >= 0;
}

int command_compare(int argc, char **argv)
{
    static const struct option options[] = {
        {"fail-above", required_argument, NULL, 'p'},
        {"table", required_argument, NULL, 't'},
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"metrics", required_argument, NULL, 'm'},
        {"catalog", required_argument, NULL, 'a'},
        {"cpu", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct compare_request request = {.fail_above_percent = -1,
                                      .catalog = catalog_choice_from_settings()};

    for (int option; (option = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'p':
            if (!parse_percent(optarg, &request.fail_above_percent)) {
                return usage_error(COMMAND, "--fail-above takes a percentage, not \"%s\"", optarg);
            }
            break;
        case 'o':
            request.output = optarg;
            break;
        case 't':
            request.table = optarg;
            if (find_table(optarg) < 0) {
                return usage_error(COMMAND, "there is no table \"%s\"", optarg);
            }
            break;
        case 'm':
            request.metrics = optarg;
            break;
        case 'f':
            if (!format_from_name(optarg, &request.format)) {
                return usage_error(COMMAND, "there is no format \"%s\"", optarg);
            }
            break;
        case 'a':
            request.catalog.paths = optarg;
            break;
        case 'c':
            request.catalog.cpu = optarg;
            break;
        case 'h':
            return print_help();
        default:
            return usage_bad_option(option, argv);
        }
    }
    if (request.table && request.format == FORMAT_HTML) {
        return usage_error(COMMAND, HTML_HAS_EVERY_TABLE);
    }
    return compare_inputs(argv + optind, &request);
}
