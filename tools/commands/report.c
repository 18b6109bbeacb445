#include "tools/analyze/tables.h"
#include "tools/commands/commands.h"
#include "tools/commands/inputs.h"
#include "tools/commands/later_metrics.h"
#include "tools/commands/output.h"
#include "tools/commands/usage.h"
#include "tools/render/formats.h"
#include "tools/render/summary.h"

#include <getopt.h>
#include <stdlib.h>

struct request {
    const struct table_definition *table;
    enum format format;
    const char *output;
    /* NULL keeps the profiles' own. */
    const char *metrics;
    struct catalog_choice catalog;
};

static int print_help(void)
{
    puts("Usage: profshim report [--table NAME] [--format text|csv|json] [-o FILE]\n"
         "                       [--metrics LIST [--catalog PATH] [--cpu MODEL]] INPUT...\n\n"
         "An INPUT is a profile, a recording, or a folder of them. Several are merged.\n"
         "Without --table, text is the one-screen report, JSON every table, and CSV `functions`.\n"
         "--metrics works out other CPU metrics from the events that were counted.\n");
    fputs("Tables:", stdout);
    for (size_t i = 0; table_definitions[i]; i++) {
        printf(" %s", table_definitions[i]->name);
    }
    putchar('\n');
    return EXIT_SUCCESS;
}

static void render(const struct profile *profile, const struct request *request, FILE *stream)
{
    if (!request->table && request->format == FORMAT_TEXT) {
        summary_print(profile, false, stream);
    } else if (!request->table && request->format == FORMAT_JSON) {
        format_all_as_json(profile, stream);
    } else {
        struct table table =
            tables_build(request->table ? request->table : tables_find("functions"), profile);
        format_table(&table, request->format, stream);
        table_free(&table);
    }
}

static bool write_report(const struct profile *profile, const struct request *request)
{
    FILE *stream = output_open(request->output);

    if (stream) {
        render(profile, request, stream);
    }
    return stream && output_close(stream, request->output);
}

static int report(const struct request *request, char **inputs)
{
    struct profile profile = {0};
    int status = inputs_load(&profile, inputs, "report", request->output);
    int metrics_status = EXIT_SUCCESS;

    if (status != EXIT_USAGE && request->metrics) {
        metrics_status = later_metrics_apply(&profile, request->metrics, request->catalog);
    }
    if (metrics_status != EXIT_SUCCESS) {
        status = metrics_status;
    } else if (status != EXIT_USAGE && profile.processes.count > 0 &&
               !write_report(&profile, request)) {
        status = EXIT_FAILURE;
    }
    profile_free(&profile);
    return status;
}

int command_report(int argc, char **argv)
{
    static const struct option options[] = {
        {"table", required_argument, NULL, 't'},   {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},  {"metrics", required_argument, NULL, 'm'},
        {"catalog", required_argument, NULL, 'a'}, {"cpu", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    struct request request = {.format = FORMAT_TEXT, .catalog = catalog_choice_from_settings()};

    for (int option; (option = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        switch (option) {
        case 't':
            request.table = tables_find(optarg);
            if (!request.table) {
                return usage_error(argv[0], "there is no table \"%s\"", optarg);
            }
            break;
        case 'f':
            if (!format_from_name(optarg, &request.format)) {
                return usage_error(argv[0], "there is no format \"%s\"", optarg);
            }
            break;
        case 'o':
            request.output = optarg;
            break;
        case 'm':
            request.metrics = optarg;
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
    return report(&request, argv + optind);
}
