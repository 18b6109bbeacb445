/*
 * Takes a chip and a list of names, and prints a line for each name, with tabs between the fields.
 * preload/runtimes/cuda/metrics/plan.c reads them.
 *
 *     name, unit, total or mean, exact or approximate, why there is no formula, formula, inputs...
 *
 * An unknown name stands alone on its line.
 */
#include "tools/catalog/gpu_catalog.h"
#include "tools/commands/commands.h"

#include <stdio.h>
#include <stdlib.h>

static void print_metric(const struct gpu_metric *metric)
{
    printf("%s\t%s\t%s\t%s\t%s\t%s", metric->name, metric->unit,
           metric->is_total ? "total" : "mean", metric->approximation ? "approximate" : "exact",
           metric->formula ? "" : metric->no_equivalent, metric->formula ? metric->formula : "");
    for (size_t i = 0; i < metric->input_count; i++) {
        printf("\t%s", metric->inputs[i]);
    }
    putchar('\n');
}

static int command_translate_gpu_metrics(int argc, char **argv)
{
    struct gpu_catalog catalog;
    struct gpu_selection selection = {0};

    if (argc != 3) {
        return usage_error("", "%s is for the library's own use", argv[0]);
    }
    bool loaded = gpu_catalog_load(&catalog, embedded_files);
    if (loaded) {
        gpu_catalog_select(&catalog, gpu_catalog_find_chip(&catalog, argv[1]), argv[2], &selection);
    }
    for (size_t i = 0; i < selection.metrics.count; i++) {
        print_metric(&selection.metrics.items[i]);
    }
    for (size_t i = 0; i < selection.unknown_names.count; i++) {
        puts(selection.unknown_names.items[i]);
    }
    gpu_selection_free(&selection);
    gpu_catalog_free(&catalog);
    return loaded ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command translate_gpu_metrics_command = {
    .name = "translate-gpu-metrics",
    .run = command_translate_gpu_metrics,
};
