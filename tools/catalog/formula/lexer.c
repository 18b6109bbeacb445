#include "tools/catalog/formula/lexer.h"

#include <stdlib.h>
#include <string.h>

char lexer_peek(struct lexer *lexer)
{
    lexer->next += strspn(lexer->next, FORMULA_SPACES);
    return *lexer->next;
}

char lexer_take(struct lexer *lexer, const char *characters)
{
    if (lexer_peek(lexer) == '\0' || !strchr(characters, *lexer->next)) {
        return '\0';
    }
    return *lexer->next++;
}

size_t lexer_position(const struct lexer *lexer)
{
    return (size_t)(lexer->next - lexer->text) + 1;
}

size_t lexer_number_length(const char *text, double *number)
{
    char *end = NULL;

    *number = strtod(text, &end);
    /* strtod also takes a sign, hexadecimal, "inf" and "nan". */
    for (const char *next = text; next < end; next++) {
        if (!strchr(next == text ? FORMULA_DIGITS "." : FORMULA_DIGITS ".eE+-", *next)) {
            return 0;
        }
    }
    return (size_t)(end - text);
}

size_t lexer_name_length(const char *text, enum lexer_dialect dialect)
{
    bool is_ours = dialect == LEXER_OURS;
    const char *characters = is_ours ? FORMULA_NAME_CHARACTERS : FORMULA_NAME_CHARACTERS "@?";
    size_t length = strspn(text, characters);

    while (text[length] == '\\' && text[length + 1] != '\0' &&
           (is_ours || strchr("-,=", text[length + 1]))) {
        length += 2;
        length += strspn(text + length, characters);
    }
    return is_ours && length > 0 && text[length] == '%' ? length + 1 : length;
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

char *lexer_unescape(struct pool *pool, const char *text, size_t length)
{
    char *name = pool_allocate(pool, length + 1, 1);

    unescape(name, text, length);
    return name;
}

static bool opens_arguments(const char *text)
{
    return text[strspn(text, FORMULA_SPACES)] == '(';
}

size_t lexer_hyphenated_length(const char *text, formula_name_test *is_known, void *context)
{
    char name[FORMULA_MAX_HYPHENATED_BYTES + 1];
    size_t length = lexer_name_length(text, LEXER_OURS);
    size_t longest = 0;

    while (text[length] == '-') {
        size_t part = lexer_name_length(text + length + 1, LEXER_OURS);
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

char *lexer_spell_name(struct pool *pool, const char *name)
{
    if (strspn(name, FORMULA_NAME_STARTS) > 0 &&
        strspn(name, FORMULA_NAME_CHARACTERS) == strlen(name)) {
        return pool_copy(pool, name);
    }
    return strpbrk(name, "{}") ? with_backslashes(pool, name) : pool_format(pool, "{%s}", name);
}
