/* Puts the interceptors of interceptor.h into effect in each library as it is loaded. */
#ifndef PRELOAD_INTERCEPT_REDEFINITION_H
#define PRELOAD_INTERCEPT_REDEFINITION_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Searches the libraries that were loaded since the last call, if `code` lies in one of them. They
 * are all relocated by the time that any of them runs code.
 */
void redefine_in_new_modules(uintptr_t code);
/* Whether the function has an interceptor. Only after the first search. */
bool has_interceptor(const char *function);

#endif
