#include "tools/compare/kernel_names.h"

#include "tools/support/text.h"

#include <ctype.h>
#include <string.h>

#define TYPE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_: "

static void cut_parameters(char *name)
{
    int depth = 0;

    for (char *next = text_ends_with(name, ")") ? strrchr(name, ')') : name; next > name; next--) {
        depth += (*next == ')') - (*next == '(');
        if (depth == 0) {
            *next = '\0';
            return;
        }
    }
}

/* Each tool has its own name for a namespace that has none. */
static const char *skip_unnamed_namespace(const char *text)
{
    static const char *const starts[] = {"(anonymous namespace)", "<unnamed>", "_GLOBAL__N_"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (text_starts_with(text, starts[i]) && strstr(text, "::")) {
            return strstr(text, "::") + strlen("::");
        }
    }
    return text;
}

/* The number 4 as a template's argument is "4u", "unsigned int=4" or "(unsigned int)4". */
static const char *copy_number(const char *argument, char **out)
{
    const char *type = argument + (*argument == '(');
    const char *number = argument;
    size_t type_length = strspn(type, TYPE_CHARACTERS);

    if (type[type_length] == (*argument == '(' ? ')' : '=')) {
        number = type + type_length + 1;
    }
    size_t sign = *number == '-';
    if (!isdigit((unsigned char)number[sign])) {
        return argument;
    }
    size_t length = sign + strspn(number + sign, "0123456789");
    if (number != argument && type_length == strlen("bool") && text_starts_with(type, "bool")) {
        *out = stpcpy(*out, *number == '0' ? "false" : "true");
    } else {
        *out = mempcpy(*out, number, length);
    }
    return number + length + strspn(number + length, "ul");
}

const char *kernel_name_to_match(struct pool *pool, const char *kernel)
{
    if (!kernel) {
        return NULL;
    }
    char *name =
        pool_copy(pool, kernel + (text_starts_with(kernel, "void ") ? strlen("void ") : 0));
    char *plain = pool_allocate(pool, strlen(name) + 1, 1);
    char *out = plain;

    cut_parameters(name);
    for (const char *next = skip_unnamed_namespace(name); *next;
         next = skip_unnamed_namespace(next)) {
        bool opens_argument = *next == '<' || (*next == ' ' && next > name && next[-1] == ',');
        if (!text_starts_with(next, " >")) {
            *out++ = *next;
        }
        next = opens_argument ? copy_number(next + 1, &out) : next + 1;
    }
    return plain;
}
