#ifndef TOOLS_SUPPORT_TEXT_H
#define TOOLS_SUPPORT_TEXT_H

#include "tools/support/memory.h"

#include <stdbool.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* These take NULL for a text that matches nothing, except that NULL equals NULL. */
bool text_equals(const char *one, const char *other);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
bool text_contains(const char *text, const char *part);
/* A shell's pattern, which may be an extended one such as "@(a|b)". */
bool text_matches(const char *text, const char *pattern);
bool text_has_control_characters(const char *text);
/* Its position among the names, or -1. */
int text_find(const char *const *names, size_t count, const char *text);

/* With question marks; also malformed UTF-8, and what changes the direction of writing. */
void text_replace_control_characters(char *text);
/* The same, in a copy. */
char *text_as_plain(struct pool *pool, const char *text);
/* A copy of a command line with a mask for each password, token or key. NULL stays NULL. */
const char *text_without_secrets(struct pool *pool, const char *line);
/* "list, item", or the item alone if the list is NULL. */
const char *text_join(struct pool *pool, const char *list, const char *item);

/* A copy with a question mark for every byte that is not UTF-8. NULL stays NULL. */
char *text_as_utf8(struct pool *pool, const char *text);

/* Prints "profshim: ..." to stderr, as one plain line. Returns false, for the caller to pass on. */
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);

#endif
