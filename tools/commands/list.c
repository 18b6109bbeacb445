#include "tools/commands/catalog_choice.h"
#include "tools/commands/commands.h"
#include "tools/commands/list_events.h"
#include "tools/commands/list_gpu_metrics.h"
#include "tools/commands/list_metrics.h"
#include "tools/commands/usage.h"
#include "tools/support/text.h"

#include <getopt.h>
#include <stdlib.h>

static int print_help(void)
{
    puts(
        "Usage: profshim list events [--all] [--cpu MODEL] [--catalog PATH] [--format "
        "text|csv|json]\n"
        "       profshim list metrics [--cpu MODEL] [--catalog PATH] [--format text|csv|json]\n"
        "       profshim list gpu-metrics [--chip CHIP] [--format text|csv|json] [NAME...]\n\n"
        "events tries each CPU event, and shows what would count it or why nothing can.\n"
        "--all adds this CPU's native events to perf's names, PAPI's presets and the catalog's.\n\n"
        "metrics shows what PROFSHIM_METRICS takes, and why any cannot be measured here.\n"
        "CSV and JSON have the formulas too.\n\n"
        "gpu-metrics shows the names that PROFSHIM_GPU_METRICS takes, and their formulas.\n"
        "--chip, such as GH100, adds the passes that each needs there. No GPU is needed.\n"
        "With names (nvprof's, Perfworks' or `default`), it also shows their passes together.");
    return EXIT_SUCCESS;
}

static int list_for_cpu(bool lists_events, bool with_native, struct catalog_choice choice,
                        enum format format)
{
    struct cpu_files files = {0};
    struct cpu_catalog catalog = {0};
    int status = catalog_choice_load(choice, &files);
    const char *problem =
        status == EXIT_SUCCESS
            ? cpu_catalog_open(&catalog, &files, catalog_choice_model(choice, &files))
            : NULL;

    if (problem) {
        complain("%s", problem);
        status = EXIT_FAILURE;
    } else if (status == EXIT_SUCCESS && lists_events) {
        list_events(&catalog, with_native, format);
    } else if (status == EXIT_SUCCESS) {
        list_metrics(&catalog, format);
    }
    cpu_catalog_close(&catalog);
    cpu_files_free(&files);
    return status;
}

int command_list(int argc, char **argv)
{
    static const struct option options[] = {
        {"all", no_argument, NULL, 'a'},
        {"chip", required_argument, NULL, 'c'},
        {"catalog", required_argument, NULL, 't'},
        {"cpu", required_argument, NULL, 'u'},
        {"format", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    enum format format = FORMAT_TEXT;
    bool with_native = false;
    const char *chip = NULL;
    struct catalog_choice choice = catalog_choice_from_settings();

    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option == 'a') {
            with_native = true;
        } else if (option == 'c') {
            chip = optarg;
        } else if (option == 't') {
            choice.paths = optarg;
        } else if (option == 'u') {
            choice.cpu = optarg;
        } else if (option != 'f') {
            return option == 'h' ? print_help() : usage_bad_option(option, argv);
        } else if (!format_from_name(optarg, &format)) {
            return usage_error(argv[0], "there is no format \"%s\"", optarg);
        } else if (format == FORMAT_HTML) {
            return usage_error(argv[0],
                               "html is for report, compare and suite; use text, csv or json");
        }
    }
    bool lists_events = text_equals(argv[optind], "events");
    if (with_native && !lists_events) {
        return usage_error(argv[0], "--all goes with `events`");
    }
    if (text_equals(argv[optind], "gpu-metrics")) {
        return list_gpu_metrics(chip, argv + optind + 1, format);
    }
    if (optind + 1 != argc || !(lists_events || text_equals(argv[optind], "metrics"))) {
        return usage_error(argv[0], "what can be listed is `events`, `metrics` or `gpu-metrics`");
    }
    if (chip) {
        return usage_error(argv[0], "--chip goes with `gpu-metrics`; a CPU's model is --cpu");
    }
    return list_for_cpu(lists_events, with_native, choice, format);
}
