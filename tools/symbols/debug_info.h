/* From an address to its functions, inlined ones included, and their source lines. */
#ifndef TOOLS_SYMBOLS_DEBUG_INFO_H
#define TOOLS_SYMBOLS_DEBUG_INFO_H

#include "tools/symbols/binary.h"

enum {
    MAX_INLINE_DEPTH = 64
};

struct debug_info;

/* Any member may be NULL or 0. The texts last as long as the debug_info. */
struct source_scope {
    const char *name;
    const char *linkage_name;
    const char *file;
    int line;
    int function_line;
    bool is_fortran;
    /* The name has its enclosing scopes, since a linkage name is lacking or less readable. */
    bool is_qualified;
};

struct debug_function {
    Dwarf_Die entry;
    /* The address that was asked for, as the entry knows it. */
    Dwarf_Addr address;
};

/* NULL if the binary has none. */
struct debug_info *debug_info_open(struct binary *binary);
void debug_info_close(struct debug_info *info);

/* The real function first, then those inlined into it. Returns how many; 0 if none is known. */
size_t debug_info_scopes(struct debug_info *info, uint64_t address,
                         struct source_scope scopes[MAX_INLINE_DEPTH]);
/* Whether some of those searches found nothing for want of a .dwo file. */
bool debug_info_lacks_split_units(const struct debug_info *info);
/* The compiler of the code there, with its flags if it records them; or NULL. */
const char *debug_info_compiler(struct debug_info *info, uint64_t address);
/* The real function, or the outlined body of a directive. */
bool debug_info_find_function(struct debug_info *info, uint64_t address,
                              struct debug_function *function);
/* Gives the file and line of a CUDA source's global variable, whose name is not qualified. */
bool debug_info_find_variable(struct debug_info *info, const char *name,
                              struct source_scope *place);

#endif
