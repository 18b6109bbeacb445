/* Puts the interceptors of core/interceptor.h into effect in each library as it is loaded. */
#ifndef PRELOAD_WRAP_RUNTIMES_H
#define PRELOAD_WRAP_RUNTIMES_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Searches the libraries that were loaded since the last call, if `code` lies in one of them. They
 * are all relocated by the time that any of them runs code.
 */
void runtimes_intercept_new(uintptr_t code);
/* Whether the function has an interceptor. Only after the first search. */
bool runtimes_list(const char *function);

#endif
