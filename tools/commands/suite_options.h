/* The command line of `profshim suite`. */
#ifndef TOOLS_COMMANDS_SUITE_OPTIONS_H
#define TOOLS_COMMANDS_SUITE_OPTIONS_H

#include "tools/commands/compare.h"
#include "tools/suite/suite.h"

struct suite_options {
    struct suite suite;
    struct compare_request comparison;
    const char *file;
    bool is_dry_run;
    bool wants_help;
};

/* Returns an exit status. Free the suite either way. */
int suite_options_read(struct suite_options *options, int argc, char **argv);

#endif
