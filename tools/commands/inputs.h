#ifndef TOOLS_COMMANDS_INPUTS_H
#define TOOLS_COMMANDS_INPUTS_H

#include "tools/analyze/profile_filter.h"
#include "tools/import/common/importer.h"
#include "tools/ownership/own_code.h"

/* Zeroed is what inputs_load does. */
struct input_options {
    struct import_options import;
    /* Has the patterns of --own and --library. */
    struct own_code *own;
    /* Optional. If it matches nothing, that is a failure, and the profile is left empty. */
    struct profile_filter *filter;
    /* For saving them again. No table can be made of them. */
    bool keeps_whole_stacks;
    /*
     * Takes little memory however many there are. It serves tables_build as well; any other reader
     * of a process's long lists must get it from spill_fetch.
     */
    bool may_spill;
};

/*
 * Adds what can be read of some profiles, recordings or folders of them, and complains about the
 * rest. Returns an exit status: bad usage if there are none, or if `output` would overwrite one.
 */
int inputs_load(struct profile *profile, char **inputs, const char *command, const char *output);
int inputs_load_as(struct profile *profile, char **inputs, const char *command, const char *output,
                   struct input_options options);

#endif
