/*
 * Searches among the entries of debug information. An entry's children are read when a search
 * first needs them, and never again.
 */
#ifndef TOOLS_SYMBOLS_DEBUG_ENTRIES_H
#define TOOLS_SYMBOLS_DEBUG_ENTRIES_H

#include "preload/support/index.h"
#include "tools/support/memory.h"
#include "tools/support/ranges.h"

#include <elfutils/libdw.h>

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (int status = dwarf_child(parent, child); status == 0;                                     \
         status = dwarf_siblingof(child, child))

/* Zeroed is empty. */
struct debug_entries {
    LIST(struct entry_listing) listings;
    /* From an entry and what was listed of it to a place in `listings`, plus 1. */
    struct index positions;
};

/* Set `entry`, and zero the rest. */
struct code_ranges {
    Dwarf_Die *entry;
    ptrdiff_t position;
    Dwarf_Addr base;
    struct range range;
};

/* Sets `range` to the next stretch of the entry's code. False after the last. */
bool code_ranges_next(struct code_ranges *ranges);

/* The owner of a directive's outlined body is the function that it was written in; else itself. */
bool debug_entries_find_function(struct debug_entries *entries, Dwarf_Die *unit, uint64_t address,
                                 Dwarf_Die *function, Dwarf_Die *owner);
/* One that is inlined directly into the function or inlined call. */
bool debug_entries_find_inlined_call(struct debug_entries *entries, Dwarf_Die *caller,
                                     uint64_t address, Dwarf_Die *call);
/* False for an entry at the top of its unit. */
bool debug_entries_find_parent(struct debug_entries *entries, Dwarf_Die *entry, Dwarf_Die *parent);
void debug_entries_free(struct debug_entries *entries);

#endif
