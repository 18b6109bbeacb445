#ifndef TOOLS_COMMANDS_COMPARE_H
#define TOOLS_COMMANDS_COMPARE_H

#include "tools/commands/catalog_choice.h"
#include "tools/table/formats.h"

struct compare_request {
    enum format format;
    /* NULL is standard output. */
    const char *output;
    /* Negative is none. */
    double fail_above_percent;
    /* The rest may be left zeroed. */
    const char *table;
    const char *metrics;
    struct catalog_choice catalog;
};

/* The inputs end with NULL. Returns an exit status. */
int compare_inputs(char **inputs, const struct compare_request *request);

#endif
