/* Where a bare name in a formula ends, and how to write a name so that it is read back. */
#ifndef TOOLS_CATALOG_FORMULA_NAMES_H
#define TOOLS_CATALOG_FORMULA_NAMES_H

#include "tools/catalog/formula.h"

#define FORMULA_DIGITS "0123456789"
#define FORMULA_NAME_STARTS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define FORMULA_NAME_CHARACTERS FORMULA_NAME_STARTS FORMULA_DIGITS ".:"
#define FORMULA_SPACES " \t\r\n"

/* The bytes of the name at `text`, if every hyphen is a minus sign. */
size_t formula_names_plain_length(const char *text);
/* The bytes of the longest known name with hyphens at `text`, or 0. */
size_t formula_names_hyphenated_length(const char *text, formula_name_test *is_known,
                                       void *context);
/* The name that those bytes spell. */
char *formula_names_unescape(struct pool *pool, const char *text, size_t length);
/* The name as formula_parse needs it: bare where that will do. It must not be empty. */
char *formula_names_spell(struct pool *pool, const char *name);

#endif
