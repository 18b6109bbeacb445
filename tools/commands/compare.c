#include "tools/commands/compare.h"

#include "tools/commands/commands.h"
#include "tools/commands/inputs.h"
#include "tools/commands/later_metrics.h"
#include "tools/commands/output.h"
#include "tools/compare/compare.h"
#include "tools/compare/comparison.h"
#include "tools/launch/strays.h"
#include "tools/render/comparison/comparison_screen.h"
#include "tools/render/html/html.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"
#include "tools/table/table.h"

#include <stdio.h>
#include <stdlib.h>

/* From the best to the worst. */
enum gate_result {
    GATE_PASSED,
    GATE_REGRESSED,
    /* A pair has no ratio, or there is no pair. */
    GATE_UNDECIDED,
};

/* So that 110 ns against 100 ns is not above 10%. */
#define ROUNDING 1e-9

#define COMMAND "compare"

struct loading {
    const struct compare_request *request;
    /* Why the comparison must not go on. */
    int status;
};

static bool is_above(struct cell ratio, double percent)
{
    return ratio.state == CELL_VALUE && 100 * (ratio.real - 1) > percent + ROUNDING;
}

/* What there is to say of the pair goes into `remark`. */
static enum gate_result judge_pair(struct row row, double percent, const char **remark,
                                   struct pool *pool)
{
    struct cell ratio = cell_in(row, "ratio");
    const char *verdict = text_in(row, "verdict");

    if (ratio.state != CELL_VALUE) {
        *remark = "has no time to hold against --fail-above";
        return GATE_UNDECIDED;
    }
    if (!is_above(ratio, percent)) {
        return GATE_PASSED;
    }
    bool is_noise = text_equals(verdict, "noise");
    const char *doubt = verdict ? "" : " (without repeats, noise cannot be ruled out)";
    if (is_noise && is_above(cell_in(row, "least_ratio"), percent)) {
        is_noise = false;
        doubt = " (the runs vary, but even its best is that far behind the baseline's worst)";
    }
    *remark = pool_format(pool, "is %.1f%% slower than %s, %s%s", 100 * (ratio.real - 1),
                          text_in(row, "baseline"),
                          is_noise ? "which may be noise; add repeats"
                                   : pool_format(pool, "a regression above %g%%", percent),
                          doubt);
    return is_noise ? GATE_PASSED : GATE_REGRESSED;
}

/* Names each pair that is beyond the percentage. */
static enum gate_result judge_gate(const struct comparison *comparison, double percent,
                                   FILE *stream)
{
    const struct table *benchmarks = &comparison->tables[COMPARISON_BENCHMARKS];
    enum gate_result worst = GATE_PASSED;
    struct pool pool = {0};

    if (comparison->tables[COMPARISON_MEANS].rows.count == 0) {
        fputs("profshim: --fail-above needs two variants, or two folders of results\n", stream);
        return GATE_UNDECIDED;
    }
    for (size_t i = 0; i < benchmarks->rows.count; i++) {
        struct row row = {benchmarks, benchmarks->rows.items[i]};
        const char *remark = NULL;
        if (text_in(row, "baseline")) {
            enum gate_result result = judge_pair(row, percent, &remark, &pool);
            worst = result > worst ? result : worst;
        }
        if (remark) {
            print_wrapped(pool_format(&pool, "profshim: %s: %s %s", text_in(row, "benchmark"),
                                      text_in(row, "variant"), remark),
                          screen_width(), stream);
        }
    }
    pool_free(&pool);
    return worst;
}

static struct choice table_choice(size_t position)
{
    return (struct choice){
        position < COMPARISON_TABLE_COUNT ? comparison_table_names[position] : NULL, NULL};
}

#define INTO(member, reader) FLAG_INTO(struct compare_request, member, reader)

static const struct flag flags[] = {
    {"table", "NAME", "one table, whole", INTO(table, flag_read_choice), .choice = table_choice},
    {"fail-above", "PERCENT", "exits with 3 if a variant is that much slower, and it is not noise",
     INTO(fail_above_percent, flag_read_amount), .unit = "%"},
    {"format", FORMAT_CHOICES, "text by default", INTO(format, flag_read_choice)},
    {"output", "FILE", "a file or a folder/, instead of standard output",
     INTO(output, flag_read_text)},
    {"metrics", "LIST", "works out other CPU metrics from the events that were counted",
     INTO(metrics, flag_read_text)},
    {"catalog", "PATH", "folder or file with more CPU metrics",
     INTO(catalog.paths, flag_read_text)},
    {"cpu", "MODEL", "takes the catalog's events for this CPU model",
     INTO(catalog.cpu, flag_read_text)},
    {0},
};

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
    int table = request->table >= 0 ? request->table : COMPARISON_BENCHMARKS;

    if (request->format == FORMAT_HTML) {
        html_write_comparison(comparison, stream);
    } else if (request->table < 0 && request->format == FORMAT_TEXT) {
        comparison_screen_print(comparison, stream);
    } else if (request->table < 0 && request->format == FORMAT_JSON) {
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
    if (request->output || request->table >= 0 || request->format != FORMAT_TEXT) {
        comparison_screen_print_failures(comparison, stderr);
    }
    enum gate_result gate = request->fail_above_percent < 0
                                ? GATE_PASSED
                                : judge_gate(comparison, request->fail_above_percent, stderr);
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

int compare_inputs(char **inputs, struct compare_request *request)
{
    struct loading loading = {request, EXIT_SUCCESS};
    struct comparison comparison;
    int status = EXIT_FAILURE;

    if (!output_choose(&request->output, inputs[0],
                       request->table >= 0 ? comparison_table_names[request->table] : COMMAND,
                       format_extensions[request->format])) {
        return EXIT_FAILURE;
    }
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

static int command_compare(int argc, char **argv)
{
    struct compare_request request = COMPARE_REQUEST_DEFAULTS;

    request.catalog = catalog_choice_from_settings();
    int status = EXIT_SUCCESS;
    char **inputs = flags_parse(&compare_command, argc, argv, &request, &status);

    if (!inputs) {
        return status;
    }
    if (request.table >= 0 && request.format == FORMAT_HTML) {
        return usage_error(COMMAND, HTML_HAS_EVERY_TABLE);
    }
    return compare_inputs(inputs, &request);
}

const struct command compare_command = {
    .name = "compare",
    .summary = "compare runs or a suite's variants, and explain the difference",
    .run = command_compare,
    .usage =
        "profshim compare [FLAGS] INPUT...\n\n"
        "  compare BASE OTHER...   profiles, other tools' files, or folders of repeated runs\n"
        "  compare RESULTS         the variants in a suite's results, or in a folder of nvprof's\n"
        "  compare OLD NEW...      each variant in a suite's results with the same in OLD\n\n"
        "Without --table, text is one screen, JSON every table, and CSV `benchmarks`.\n"
        "A run that failed, is missing or cannot be read makes the exit status 1.",
    .operands = "FILE",
    .flags = flags,
};
