/* Finds a binary's separate debug file, on this machine only. */
#ifndef TOOLS_SYMBOLS_DEBUG_FILES_H
#define TOOLS_SYMBOLS_DEBUG_FILES_H

#include <elfutils/libdwfl.h>

extern const Dwfl_Callbacks with_debug_files;
extern const Dwfl_Callbacks without_debug_files;

#endif
