/* The names of variables, from a binary's symbols and debug information. */
#ifndef TOOLS_RESOLVE_VARIABLE_NAMES_H
#define TOOLS_RESOLVE_VARIABLE_NAMES_H

#include "tools/resolve/places.h"

struct variable_name {
    /* NULL if it is not known. */
    const char *name;
    /* Of the address, in the variable. */
    uint64_t offset;
    /* The name is the linker's, and so may be mangled. */
    bool is_symbol;
};

/* Of the address that is `further` bytes past the record's. It lasts as long as the places. */
struct variable_name variable_name_of(struct places *places, const struct record_variable *record,
                                      uint64_t further);

#endif
