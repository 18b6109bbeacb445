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
    /* An `enum comparison_table`, or -1. */
    int table;
    const char *metrics;
    struct catalog_choice catalog;
};

#define COMPARE_REQUEST_DEFAULTS                                                                   \
    {                                                                                              \
        .fail_above_percent = -1, .table = -1                                                      \
    }

/* The inputs end with NULL. Returns an exit status. */
int compare_inputs(char **inputs, struct compare_request *request);

#endif
