/* A binary's symbols of one type. They are not sorted: most runs ask for very few of them. */
#ifndef TOOLS_SYMBOLS_SYMBOLS_H
#define TOOLS_SYMBOLS_SYMBOLS_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdint.h>

struct symbols;

struct symbol {
    uint64_t start;
    uint64_t end;
    const char *name;
    /* The source file of a symbol that other files cannot see; otherwise NULL. */
    const char *file;
};

/* `type` is STT_FUNC or STT_OBJECT. The names last as long as the module. */
struct symbols *symbols_read(Dwfl_Module *module, int type);
void symbols_free(struct symbols *symbols);

/* The last to start at or before the address, if it holds it. Or NULL. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);
/* Whether a symbol of that name starts at the address. */
bool symbols_has(const struct symbols *symbols, uint64_t start, const char *name);
bool symbols_any_contains(struct symbols *symbols, const char *text);
/* Whether a symbol of another source file has its name, as static functions may. */
bool symbols_has_twin(struct symbols *symbols, const struct symbol *symbol);
/* Another C++ function's symbol, which is an overload of this one if any is. Or NULL. */
const char *symbols_likeliest_overload(struct symbols *symbols, const char *name);

#endif
