#include "tools/commands/list/list.h"
#include "tools/commands/catalog_choice.h"
#include "tools/commands/commands.h"
#include "tools/support/text.h"

#include <stdlib.h>

struct request {
    enum format format;
    bool with_native;
    const char *chip;
    struct catalog_choice catalog;
};

#define INTO(member, reader) FLAG_INTO(struct request, member, reader)

static const struct flag flags[] = {
    {"all", NULL, "adds this CPU's native events to perf's, PAPI's and the catalog's",
     INTO(with_native, flag_read_switch)},
    {"catalog", "PATH", "folder or file with more CPU metrics",
     INTO(catalog.paths, flag_read_text)},
    {"cpu", "MODEL", "takes the catalog's events for this CPU model",
     INTO(catalog.cpu, flag_read_text)},
    {"chip", "CHIP", "adds the passes that each GPU metric needs on a chip, such as GH100",
     INTO(chip, flag_read_text)},
    {"format", "text|csv|json", "CSV and JSON have the CPU metrics' formulas too",
     INTO(format, flag_read_choice)},
    {0},
};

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

static int command_list(int argc, char **argv)
{
    struct request request = {.catalog = catalog_choice_from_settings()};
    int status = EXIT_SUCCESS;
    char **operands = flags_parse(&list_command, argc, argv, &request, &status);

    if (!operands) {
        return status;
    }
    bool lists_events = text_equals(operands[0], "events");
    if (request.with_native && !lists_events) {
        return usage_error(argv[0], "--all goes with `events`");
    }
    if (text_equals(operands[0], "gpu-metrics")) {
        return list_gpu_metrics(request.chip, operands + 1, request.format);
    }
    if (!(lists_events || text_equals(operands[0], "metrics")) || operands[1]) {
        return usage_error(argv[0], "what can be listed is `events`, `metrics` or `gpu-metrics`");
    }
    if (request.chip) {
        return usage_error(argv[0], "--chip goes with `gpu-metrics`; a CPU's model is --cpu");
    }
    return list_for_cpu(lists_events, request.with_native, request.catalog, request.format);
}

const struct command list_command = {
    .name = "list",
    .summary = "show the events and metrics that can be measured",
    .run = command_list,
    .usage =
        "profshim list events|metrics [FLAGS]\n"
        "       profshim list gpu-metrics [FLAGS] [NAME...]\n\n"
        "events tries each CPU event, and shows what would count it or why nothing can.\n"
        "metrics shows what PROFSHIM_METRICS takes, and why any cannot be measured here.\n"
        "gpu-metrics shows the names that PROFSHIM_GPU_METRICS takes, and their formulas, with\n"
        "no GPU. Given names (nvprof's, Perfworks' or `default`), it adds their passes together.",
    .operands = "events|metrics|gpu-metrics",
    .flags = flags,
};
