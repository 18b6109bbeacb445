/* Rust's two ways to mangle a name, neither of which the C++ runtime knows. */
#ifndef TOOLS_SYMBOLS_RUST_NAMES_H
#define TOOLS_SYMBOLS_RUST_NAMES_H

#include "tools/support/memory.h"

/* "<app::Grid<u32> as app::Step>::step", without hashes. NULL if the symbol is not Rust's. */
const char *rust_name(struct pool *pool, const char *symbol);

#endif
