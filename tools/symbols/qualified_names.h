/* Names for C++ functions that other files cannot see, to which GCC gives no linkage name. */
#ifndef TOOLS_SYMBOLS_QUALIFIED_NAMES_H
#define TOOLS_SYMBOLS_QUALIFIED_NAMES_H

#include "tools/symbols/debug_entries.h"

/* "Solver::step", or "main::lambda@25" with the lambda's line. The function must have a name. */
const char *qualified_name(struct pool *pool, struct debug_entries *entries, Dwarf_Die *function);
/* GCC gives a lambda no line, but its class has one. 0 if there is none. */
int line_of_enclosing_class(struct debug_entries *entries, Dwarf_Die *function);

#endif
