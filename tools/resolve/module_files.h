/* Finds the very build of a module that ran: on disk, or as a copy in the recording. */
#ifndef TOOLS_RESOLVE_MODULE_FILES_H
#define TOOLS_RESOLVE_MODULE_FILES_H

#include "tools/resolve/recording_reader.h"
#include "tools/symbols/binary.h"

bool modules_are_one_build(const struct recording *recording, const struct record_module *one,
                           const struct record_module *other);

/* NULL if it is in neither place. `is_partial` is set for a copy that has only the symbols. */
struct binary *module_open(const struct recording *recording, const struct record_module *module,
                           const char *path, bool wants_debug_info, bool *is_partial);

#endif
