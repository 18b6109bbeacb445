/* The tokens of our formulas and of Linux perf's, and how to write a name so that it reads back. */
#ifndef TOOLS_CATALOG_FORMULA_LEXER_H
#define TOOLS_CATALOG_FORMULA_LEXER_H

#include "tools/support/memory.h"

#include <stdbool.h>

#define FORMULA_DIGITS "0123456789"
#define FORMULA_NAME_STARTS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define FORMULA_NAME_CHARACTERS FORMULA_NAME_STARTS FORMULA_DIGITS ".:"
#define FORMULA_SPACES " \t\r\n"

enum {
    FORMULA_MAX_HYPHENATED_BYTES = 160
};

typedef bool formula_name_test(const char *name, void *context);

/* The two grammars differ in what a bare name may hold. */
enum lexer_dialect {
    LEXER_OURS,
    LEXER_PERF,
};

struct lexer {
    const char *text;
    const char *next;
};

/* Steps over spaces, and gives the character that follows them. */
char lexer_peek(struct lexer *lexer);
/* Steps over the next character if it is one of these, and gives it; otherwise gives NUL. */
char lexer_take(struct lexer *lexer, const char *characters);
/* Of the next byte; the first is 1. */
size_t lexer_position(const struct lexer *lexer);

/* The bytes of the decimal number without a sign at `text`, or 0 if there is none. */
size_t lexer_number_length(const char *text, double *number);
/* The bytes of the name at `text`, if every hyphen is a minus sign. */
size_t lexer_name_length(const char *text, enum lexer_dialect dialect);
/* The bytes of the longest known name with hyphens at `text`, or 0. */
size_t lexer_hyphenated_length(const char *text, formula_name_test *is_known, void *context);
/* The name that those bytes spell. */
char *lexer_unescape(struct pool *pool, const char *text, size_t length);
/* The name as formula_parse needs it: bare where that will do. It must not be empty. */
char *lexer_spell_name(struct pool *pool, const char *name);

#endif
