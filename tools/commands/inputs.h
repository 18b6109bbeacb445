#ifndef TOOLS_COMMANDS_INPUTS_H
#define TOOLS_COMMANDS_INPUTS_H

#include "tools/import/importer.h"

/*
 * Adds what can be read of some profiles, recordings or folders of them, and complains about the
 * rest. Returns an exit status: bad usage if there are none, or if `output` would overwrite one.
 */
int inputs_load(struct profile *profile, char **inputs, const char *command, const char *output);
/* The same, with a say in how other tools' files are read. */
int inputs_load_as(struct profile *profile, char **inputs, const char *command, const char *output,
                   struct import_options options);
/*
 * The same as inputs_load, in little memory however many there are. It serves tables_build as well;
 * any other reader of a process's long lists must get it from spill_fetch.
 */
int inputs_load_spilled(struct profile *profile, char **inputs, const char *command,
                        const char *output);

#endif
