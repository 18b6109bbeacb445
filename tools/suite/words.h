/* Lists of texts, such as the words of a command. */
#ifndef TOOLS_SUITE_WORDS_H
#define TOOLS_SUITE_WORDS_H

#include "tools/support/memory.h"

#include <stdbool.h>

/* Zeroed is empty; otherwise a NULL follows the last item. All of it lives in a pool. */
struct words {
    char **items;
    size_t count;
    size_t capacity;
};

/* These copy the texts. */
void words_add(struct pool *pool, struct words *words, const char *word);
void words_add_all(struct pool *pool, struct words *words, struct words more);
void words_add_comma_list(struct pool *pool, struct words *words, const char *list);
/* Honours quotes and backslashes, and expands nothing. False if a quote is not closed. */
bool words_split(struct pool *pool, struct words *words, const char *line);

/* As one would type them to a shell. */
const char *words_quoted(struct pool *pool, struct words words);
/* The same, with a mask for each password, token or key. */
const char *words_without_secrets(struct pool *pool, struct words words);
/* Whether one of them is the text, or is a glob that matches it. */
bool words_match(struct words patterns, const char *text);
/* UTF-8 without control characters. */
bool word_is_printable(const char *word);

#endif
