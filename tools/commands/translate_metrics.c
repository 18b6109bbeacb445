/*
 * Takes a list of metrics, the catalog's paths, the CPU's id and the model that was asked for, and
 * prints lines with tabs between their fields. preload/events/metric_request.c reads them.
 *
 *     warning, text
 *     event, name, what to count, shown or input, first of its bundle or not, the word asked for
 *     cpu, the model that was asked for, if the catalog has it
 *     metrics, JSON for the recording
 */
#include "tools/catalog/cpu_selection.h"
#include "tools/commands/catalog_choice.h"
#include "tools/commands/commands.h"
#include "tools/profile/json_writer.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LIST_ARGUMENT = 1,
    PATHS_ARGUMENT,
    ID_ARGUMENT,
    MODEL_ARGUMENT,
    ARGUMENT_COUNT
};

static void warn(const char *variable, const char *text, const char *consequence)
{
    printf("warning\tPROFSHIM_%s: ", variable);
    for (; *text; text++) {
        putchar(iscntrl((unsigned char)*text) ? '?' : *text);
    }
    puts(consequence);
}

static const struct cpu_model *choose_model(struct cpu_files *files, char **argv, bool may_speak)
{
    const char *asked = argv[MODEL_ARGUMENT];
    const struct cpu_model *own = cpu_files_find_model(files, argv[ID_ARGUMENT]);
    const struct cpu_model *model = asked[0] ? cpu_files_find_model(files, asked) : NULL;

    if (may_speak && asked[0] && !model) {
        warn("CPU",
             pool_format(&files->pool, "there is no model \"%s\" among %s", asked,
                         cpu_files_model_names(files)),
             "; using this CPU's");
    } else if (may_speak && model && model != own) {
        printf("cpu\t%s\n", model->name);
    }
    return model ? model : own;
}

static const char *open_catalog(struct cpu_files *files, struct cpu_catalog *catalog,
                                const char *paths, char **argv)
{
    const char *problem = catalog_choice_read(paths, files);

    return problem ? problem : cpu_catalog_open(catalog, files, choose_model(files, argv, false));
}

static void print_selection(const struct cpu_selection *selection)
{
    const struct event_need *needs = selection->needs.items;

    for (size_t i = 0; i < selection->errors.count; i++) {
        warn("METRICS", selection->errors.items[i], "");
    }
    for (size_t i = 0; i < selection->gaps.count; i++) {
        warn("METRICS", selection->gaps.items[i], "");
    }
    for (size_t i = 0; i < selection->needs.count; i++) {
        bool is_first = i == 0 || needs[i].metric != needs[i - 1].metric ||
                        needs[i].asked_by != needs[i - 1].asked_by;
        printf("event\t%s\t%s\t%s\t%s\t%s\n", needs[i].name, needs[i].spelling,
               needs[i].metric ? "input" : "shown", is_first ? "first" : "further",
               needs[i].asked_by);
    }
    fputs("metrics\t", stdout);
    profile_print_metrics(selection->metrics.items, selection->metrics.count, stdout);
    putchar('\n');
}

static int command_translate_metrics(int argc, char **argv)
{
    struct cpu_files files = {0};
    struct cpu_catalog catalog = {0};
    struct cpu_selection selection = {0};

    if (argc != ARGUMENT_COUNT) {
        return usage_error("", "%s is for the library's own use", argv[0]);
    }
    const char *problem = open_catalog(&files, &catalog, argv[PATHS_ARGUMENT], argv);
    if (problem) {
        warn("CATALOG", problem, "; using the built-in catalog alone");
        cpu_catalog_close(&catalog);
        cpu_files_free(&files);
        problem = open_catalog(&files, &catalog, NULL, argv);
    }
    if (!problem) {
        choose_model(&files, argv, true);
        cpu_selection_make(&selection, &catalog, argv[LIST_ARGUMENT]);
        print_selection(&selection);
    }
    cpu_selection_free(&selection);
    cpu_catalog_close(&catalog);
    cpu_files_free(&files);
    return problem ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command translate_metrics_command = {
    .name = "translate-metrics",
    .run = command_translate_metrics,
};
