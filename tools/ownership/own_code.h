/*
 * A profile keeps whole stacks, and its tables are about the user's own code. This reduces the one
 * to the other, by the catalog's rules and by `--own` and `--library`.
 */
#ifndef TOOLS_OWNERSHIP_OWN_CODE_H
#define TOOLS_OWNERSHIP_OWN_CODE_H

#include "tools/profile/profile.h"
#include "tools/support/interner.h"

/* It matches a module's name, or a source file's path or name. */
struct own_pattern {
    const char *glob;
    bool is_own;
    bool has_matched;
};

/* Zeroed has the catalog's rules alone. */
struct own_code {
    /* The last that matches decides. */
    LIST(struct own_pattern) patterns;
    /* The owner of each function so far, since ranks have the same ones. */
    struct interner functions;
    LIST(uint8_t) owners;
    bool has_met_reduced_process;
};

/* Afterwards the process's paths hold the user's functions only. A second time changes nothing. */
void own_code_reduce(struct own_code *own, struct process *process, struct pool *pool);
/* The same for all of a profile's processes, by the catalog's rules alone. */
void own_code_reduce_all(struct profile *profile);
/* Warns of the patterns that had no effect. */
void own_code_finish(struct own_code *own);

#endif
