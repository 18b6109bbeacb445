/* An executable or library on disk: its symbols and its code. Addresses are the file's own. */
#ifndef TOOLS_SYMBOLS_BINARY_H
#define TOOLS_SYMBOLS_BINARY_H

#include "tools/support/memory.h"

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

struct binary;

struct binary_function {
    uint64_t start;
    uint64_t end;
    /* NULL when only the unwind table knows of it. */
    const char *symbol;
};

/*
 * Takes over the descriptor, which may be -1. NULL if it is not of an ELF file with that build id.
 * Separate debug files are looked for, near `path`, only when wanted, since those of system
 * libraries are slow to read.
 */
struct binary *binary_open(int descriptor, const char *path, const uint8_t *build_id,
                           size_t build_id_bytes, bool wants_debug_info);
void binary_close(struct binary *binary);

/* The processor that it is for, such as EM_X86_64. */
unsigned binary_machine(const struct binary *binary);

/* NULL if there is none. Adding `bias` to one of its addresses gives the file's. */
Dwarf *binary_dwarf(struct binary *binary, uint64_t *bias);

bool binary_find_function(const struct binary *binary, uint64_t address,
                          struct binary_function *function);
bool binary_has_function(const struct binary *binary, uint64_t start, const char *symbol);
/* A function's symbol as its programmer would write it. */
const char *binary_function_name(const struct binary *binary, struct pool *pool,
                                 const char *symbol);
/*
 * For want of a line, what tells the function at the address from others of that `name`: an
 * overload gets its parameters, and a static function its file, as in "helper (mesh.c)".
 */
const char *binary_distinct_name(const struct binary *binary, struct pool *pool, uint64_t address,
                                 const char *name);
/* The symbol of the variable that holds the address, or NULL. */
const char *binary_object_at(struct binary *binary, uint64_t address, uint64_t *offset);
/* The unwind table's rules there, or NULL. Free them. */
Dwarf_Frame *binary_frame_at(struct binary *binary, uint64_t address);
/* Whether some function's symbol contains the text. */
bool binary_has_symbol_with(const struct binary *binary, const char *text);
/* Whether the text stands anywhere in the section of that name. */
bool binary_section_holds(const struct binary *binary, const char *name, const char *text);

/* Whether the address is in code that the linker added: the entry point, or a stub for an import.
 */
bool binary_is_scaffolding(const struct binary *binary, uint64_t address);
/* NULL unless the file has that many bytes there. */
const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, uint64_t count);
/* The symbol whose address the loader puts in the slot, or NULL. */
const char *binary_import_at(struct binary *binary, uint64_t slot);

#endif
