/* Takes passwords, tokens and keys out of command lines. Safe in signal handlers. */
#ifndef PRELOAD_SUPPORT_SECRETS_H
#define PRELOAD_SUPPORT_SECRETS_H

#include <stddef.h>

#define SECRET_MASK "***"

/*
 * These two copy as much as fits, with SECRET_MASK for each secret, and end the copy with a NUL.
 * The first takes a line as one would type it to a shell.
 */
void secrets_hide_in_line(const char *line, char *copy, size_t capacity);
/* The second takes arguments that each end in a NUL, which it keeps. Returns the copy's length. */
size_t secrets_hide_in_arguments(const char *arguments, size_t length, char *copy, size_t capacity);

/* Enough for a whole copy, even if every other byte is a secret. */
static inline size_t secrets_capacity_for(size_t length)
{
    return 2 * length + sizeof SECRET_MASK;
}

#endif
