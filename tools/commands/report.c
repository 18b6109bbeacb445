#include "tools/analyze/definitions.h"
#include "tools/analyze/tables.h"
#include "tools/commands/address_query.h"
#include "tools/commands/commands.h"
#include "tools/commands/html_output.h"
#include "tools/commands/inputs.h"
#include "tools/commands/later_metrics.h"
#include "tools/commands/output.h"
#include "tools/commands/usage.h"
#include "tools/render/export/exports.h"
#include "tools/render/html/html.h"
#include "tools/render/screen/summary.h"
#include "tools/table/formats.h"

#include <getopt.h>
#include <stdlib.h>

struct request {
    const struct table_definition *table;
    enum format format;
    const char *output;
    /* NULL keeps the profiles' own. */
    const char *metrics;
    struct catalog_choice catalog;
    struct mapping_filter filter;
    struct own_code *own;
};

static int print_help(void)
{
    puts("Usage: profshim report [--table NAME] [--format text|csv|json|html] [-o FILE]\n"
         "                       [--address HEX] [--host-max HEX] [--own GLOB] [--library GLOB]\n"
         "                       [--metrics LIST [--catalog PATH] [--cpu MODEL]] INPUT...\n\n"
         "An INPUT is a profile, a recording, or a folder of them. Several are merged.\n"
         "Without --table, text is the one-screen report, JSON every table, and CSV `functions`.\n"
         "--metrics works out other CPU metrics from the events that were counted.\n"
         "--address shows the `mappings` that held a host or device address; --host-max leaves\n"
         "out those above a host address, such as the stack's.\n"
         "--own and --library take the modules or source files that match for your own code, or\n"
         "for a library's, whose time and calls go to the function that called it.\n");
    fputs("Tables:", stdout);
    for (size_t i = 0; table_definitions[i]; i++) {
        printf(" %s", table_definitions[i]->name);
    }
    putchar('\n');
    return EXIT_SUCCESS;
}

static void render(struct profile *profile, const struct request *request, FILE *stream)
{
    if (request->table == &mappings_table) {
        bool is_text = request->format == FORMAT_TEXT;
        size_t count = address_query_run(request->filter, profile, is_text ? stream : stderr);
        if (count == 0 && is_text && mapping_filter_is_set(request->filter)) {
            return;
        }
    }
    if (request->format == FORMAT_HTML) {
        html_write_report(profile, stream);
    } else if (!request->table && request->format == FORMAT_TEXT) {
        summary_print(profile, false, stream);
    } else if (!request->table && request->format == FORMAT_JSON) {
        export_all_tables(profile, stream);
    } else {
        struct table table =
            tables_open(request->table ? request->table : tables_find("functions"), profile);
        format_table(&table, request->format, stream);
        table_free(&table);
    }
}

static bool write_report(struct profile *profile, const struct request *request, const char *input)
{
    const char *output = html_output(request->format, request->output, input, ".html");
    FILE *stream = output_open(output);

    if (stream) {
        render(profile, request, stream);
    }
    return stream && output_close(stream, output);
}

static int report(const struct request *request, char **inputs)
{
    struct profile profile = {0};
    /* The address query edits the processes' lists. */
    struct input_options options = {.own = request->own,
                                    .may_spill = request->table != &mappings_table};
    int status = inputs_load_as(&profile, inputs, "report", request->output, options);
    int metrics_status = EXIT_SUCCESS;

    if (status != EXIT_USAGE && request->metrics) {
        metrics_status = later_metrics_apply(&profile, request->metrics, request->catalog);
    }
    if (metrics_status != EXIT_SUCCESS) {
        status = metrics_status;
    } else if (status != EXIT_USAGE && profile.processes.count > 0 &&
               !write_report(&profile, request, inputs[0])) {
        status = EXIT_FAILURE;
    }
    profile_free(&profile);
    return status;
}

static int run(struct own_code *own, int argc, char **argv)
{
    static const struct option options[] = {
        {"table", required_argument, NULL, 't'},   {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},  {"metrics", required_argument, NULL, 'm'},
        {"catalog", required_argument, NULL, 'a'}, {"cpu", required_argument, NULL, 'c'},
        {"address", required_argument, NULL, 'd'}, {"host-max", required_argument, NULL, 'x'},
        {"own", required_argument, NULL, 'w'},     {"library", required_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    struct request request = {
        .format = FORMAT_TEXT,
        .catalog = catalog_choice_from_settings(),
        .filter = MAPPING_FILTER_NONE,
        .own = own,
    };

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
        case 'd':
        case 'x':
            if (!address_from_text(optarg, option == 'd' ? &request.filter.address
                                                         : &request.filter.host_max)) {
                return usage_error(argv[0], "\"%s\" is not a hexadecimal address", optarg);
            }
            break;
        case 'w':
        case 'l':
            *LIST_PUSH(own->patterns) =
                (struct own_pattern){.glob = optarg, .is_own = option == 'w'};
            break;
        case 'h':
            return print_help();
        default:
            return usage_bad_option(option, argv);
        }
    }
    if (mapping_filter_is_set(request.filter)) {
        if (request.table && request.table != &mappings_table) {
            return usage_error(argv[0], "--address and --host-max go with the table \"mappings\"");
        }
        request.table = &mappings_table;
    }
    if (request.table && request.format == FORMAT_HTML) {
        return usage_error(argv[0], HTML_HAS_EVERY_TABLE);
    }
    return report(&request, argv + optind);
}

int command_report(int argc, char **argv)
{
    struct own_code own = {0};
    int status = run(&own, argc, argv);

    own_code_finish(&own);
    return status;
}
