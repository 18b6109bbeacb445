#include "tools/catalog/formula_names.h"

#include <string.h>

size_t formula_names_plain_length(const char *text)
{
    size_t length = strspn(text, FORMULA_NAME_CHARACTERS);

    while (text[length] == '\\' && text[length + 1] != '\0') {
        length += 2;
        length += strspn(text + length, FORMULA_NAME_CHARACTERS);
    }
    return length > 0 && text[length] == '%' ? length + 1 : length;
}

static void unescape(char *name, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\\') {
            i++;
        }
        *name++ = text[i];
    }
    *name = '\0';
}

char *formula_names_unescape(struct pool *pool, const char *text, size_t length)
{
    char *name = pool_allocate(pool, length + 1, 1);

    unescape(name, text, length);
    return name;
}

static bool opens_arguments(const char *text)
{
    return text[strspn(text, FORMULA_SPACES)] == '(';
}

size_t formula_names_hyphenated_length(const char *text, formula_name_test *is_known, void *context)
{
    char name[FORMULA_MAX_HYPHENATED_BYTES + 1];
    size_t length = formula_names_plain_length(text);
    size_t longest = 0;

    while (text[length] == '-') {
        size_t part = formula_names_plain_length(text + length + 1);
        length += 1 + part;
        if (part == 0 || length > FORMULA_MAX_HYPHENATED_BYTES || opens_arguments(text + length)) {
            break;
        }
        unescape(name, text, length);
        if (is_known(name, context)) {
            longest = length;
        }
    }
    return longest;
}

static char *with_backslashes(struct pool *pool, const char *name)
{
    char *text = pool_allocate(pool, 2 * strlen(name) + 1, 1);
    char *end = text;

    for (; *name; name++) {
        if (!strchr(FORMULA_NAME_STARTS, *name)) {
            *end++ = '\\';
        }
        *end++ = *name;
    }
    return text;
}

char *formula_names_spell(struct pool *pool, const char *name)
{
    if (strspn(name, FORMULA_NAME_STARTS) > 0 &&
        strspn(name, FORMULA_NAME_CHARACTERS) == strlen(name)) {
        return pool_copy(pool, name);
    }
    return strpbrk(name, "{}") ? with_backslashes(pool, name) : pool_format(pool, "{%s}", name);
}
