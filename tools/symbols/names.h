/* From linkers' names to programmers'. Results live in the pool. */
#ifndef TOOLS_SYMBOLS_NAMES_H
#define TOOLS_SYMBOLS_NAMES_H

#include "tools/support/memory.h"

/* "ns::f<int>(float*)": with parameters, without a return type. Other names come back as they are.
 */
const char *name_with_parameters(struct pool *pool, const char *symbol);

/*
 * "ns::f<int>", or "module::routine" from Fortran. A compiler's copy of a function, or a part that
 * it split off, gets the function's own name.
 */
const char *name_of_function(struct pool *pool, const char *symbol);
/* The same for C++, with parameters. */
const char *name_of_overload(struct pool *pool, const char *symbol);
/* "std::vector<>::at" */
const char *name_without_template_arguments(struct pool *pool, const char *name);
/* For a program in Go, where "main.cold" is no part of main. */
const char *name_in_go(struct pool *pool, const char *symbol);

#endif
