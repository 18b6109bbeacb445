#include "tools/symbols/names.h"

#include "tools/support/text.h"
#include "tools/symbols/rust_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ANONYMOUS_NAMESPACE "(anonymous namespace)::"
#define STATIC_PREFIX "__nv_static_"

/* What compilers add to the names of a function's copies and parts, as in f.constprop.0.cold. */
#define NUMBERED_SUFFIX                                                                            \
    "@(constprop|isra|part|clone|lto_priv|simdclone|_omp_*|_loopfn|llvm|specialized|__uniq).[0-9]" \
    "*"
#define PLAIN_SUFFIX                                                                               \
    "@(+([0-9])?(.@(cold|isra|part|constprop|lto_priv|_omp_*)*)|@(cold|localalias|resolver|"       \
    "default|arch_*|avx*|?(s)sse[0-9]*|fma|omp_outlined*|"                                         \
    "extracted|argprom)?(.*))"

/* From the C++ runtime, whose header is not C. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

static void erase(char *from, size_t bytes)
{
    memmove(from, from + bytes, strlen(from + bytes) + 1);
}

/* Where the last parameter list opens, or NULL. */
static char *find_parameters(char *signature)
{
    int depth = 0;

    for (char *next = strrchr(signature, ')'); next && next > signature; next--) {
        depth += (*next == ')') - (*next == '(');
        if (depth == 0) {
            return next;
        }
    }
    return NULL;
}

static bool is_operator_word(const char *signature, const char *place)
{
    size_t length = strlen("operator");

    return text_starts_with(place, "operator") &&
           (place == signature || place[-1] == ':' || place[-1] == ' ') &&
           !isalnum((unsigned char)place[length]) && place[length] != '_';
}

/* Only templates carry a return type. It ends at the last space that no bracket encloses. */
static char *skip_return_type(char *signature, const char *parameters)
{
    char *name = signature;
    int depth = 0;

    for (char *next = signature; next < parameters; next++) {
        if (depth == 0 && is_operator_word(signature, next)) {
            break;
        }
        depth += (strchr("<([{", *next) != NULL) - (strchr(">)]}", *next) != NULL);
        /* A const member function may enclose a lambda: "f() const::{lambda()#1}". */
        if (depth == 0 && *next == ' ' && !text_starts_with(next, " const::")) {
            name = next + 1;
        }
    }
    return name;
}

/* With separate compilation, nvcc puts "__nv_static_LENGTH_FILE_" before a static kernel's name. */
static const char *skip_static_prefix(const char *symbol)
{
    char *file = NULL;

    if (!text_starts_with(symbol, STATIC_PREFIX)) {
        return symbol;
    }
    size_t length = strtoul(symbol + strlen(STATIC_PREFIX), &file, 10);
    return length < strlen(file) && length + 2 < strlen(file) ? file + length + 2 : symbol;
}

/* "_INTERNAL_4b742576_10_file_cu_ba88ac67::" holds what only one file sees. */
static char *find_nvcc_namespace(char *signature)
{
    char *start = strstr(signature, "_INTERNAL_");

    if (!start || (start > signature && isalnum((unsigned char)start[-1]))) {
        return NULL;
    }
    return text_starts_with(start + strcspn(start, ":<>( "), "::") ? start : NULL;
}

/* NULL if it is not a C++ name. */
static char *demangle(struct pool *pool, const char *symbol)
{
    int status = 0;
    char *signature =
        text_starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, &status) : NULL;

    if (!signature) {
        return NULL;
    }
    pool_adopt(pool, signature);
    for (char *noise; (noise = strstr(signature, ANONYMOUS_NAMESPACE)) != NULL;) {
        erase(noise, strlen(ANONYMOUS_NAMESPACE));
    }
    for (char *noise; (noise = find_nvcc_namespace(signature)) != NULL;) {
        erase(noise, (size_t)(strstr(noise, "::") - noise) + strlen("::"));
    }
    for (char *tag; (tag = strstr(signature, "[abi:")) != NULL && strchr(tag, ']');) {
        erase(tag, strcspn(tag, "]") + 1);
    }
    const char *parameters = find_parameters(signature);
    return parameters ? skip_return_type(signature, parameters) : signature;
}

const char *name_with_parameters(struct pool *pool, const char *symbol)
{
    const char *plain = skip_static_prefix(symbol);
    /* GCC adds to the function's symbol to name a directive's kernel. */
    int length = (int)(strstr(plain, "$_omp_fn$") ? strcspn(plain, "$") : strlen(plain));
    const char *signature = demangle(pool, pool_format(pool, "%.*s", length, plain));

    return signature ? pool_format(pool, "%s%s", signature, plain + length)
                     : pool_copy(pool, plain);
}

/* A mangled name has no dot or @ of its own. Others may, as Fortran's submodules do. */
static char *without_suffixes(struct pool *pool, const char *symbol)
{
    char *plain = pool_copy(pool, skip_static_prefix(symbol));
    bool ends_at_dot = text_starts_with(plain, "_Z") || plain[0] == '.';

    for (char *next = plain + (plain[0] != '\0'); (next = strpbrk(next, ".@")) != NULL; next++) {
        if (*next == '@' || ends_at_dot || text_matches(next + 1, NUMBERED_SUFFIX) ||
            text_matches(next + 1, PLAIN_SUFFIX)) {
            *next = '\0';
            break;
        }
    }
    return plain;
}

const char *name_of_overload(struct pool *pool, const char *symbol)
{
    const char *rust = rust_name(pool, symbol);

    return rust ? rust : name_with_parameters(pool, without_suffixes(pool, symbol));
}

const char *name_in_go(struct pool *pool, const char *symbol)
{
    size_t length = strlen(symbol);

    if (text_starts_with(symbol, "_Z")) {
        return name_of_function(pool, symbol);
    }
    /* The version of a function that assembly code calls. */
    length -= text_ends_with(symbol, ".abi0") ? strlen(".abi0") : 0;
    return pool_format(pool, "%.*s", (int)length, symbol);
}

const char *name_of_function(struct pool *pool, const char *symbol)
{
    const char *rust = rust_name(pool, symbol);

    if (rust) {
        return rust;
    }
    char *plain = without_suffixes(pool, symbol);
    char *signature = demangle(pool, plain);
    if (signature) {
        char *parameters = find_parameters(signature);
        if (parameters) {
            *parameters = '\0';
        }
        return signature;
    }
    const char *separator = text_starts_with(plain, "__") ? strstr(plain + 2, "_MOD_") : NULL;
    if (separator) {
        return pool_format(pool, "%.*s::%s", (int)(separator - plain - 2), plain + 2,
                           separator + strlen("_MOD_"));
    }
    return plain;
}

const char *name_without_template_arguments(struct pool *pool, const char *name)
{
    char *shorter = pool_copy(pool, name);
    char *end = shorter;
    /* Rust's "<Type as Trait>::method" begins with a bracket that holds no arguments. */
    int depth = name[0] == '<' ? -1 : 0;

    for (const char *next = name; *next;) {
        /* The brackets of operator<< and operator-> open and close nothing. */
        bool is_operator = is_operator_word(name, next);
        size_t length = is_operator ? strlen("operator") : 1;
        if (is_operator) {
            length += next[length] == '<' ? strspn(next + length, "<") : 0;
            length += strspn(next + length, "=->");
        }
        depth -= !is_operator && *next == '>' && depth > 0;
        if (depth <= 0) {
            end = mempcpy(end, next, length);
        }
        depth += !is_operator && *next == '<';
        next += length;
    }
    *end = '\0';
    /* Another tool may have cut the name short among the arguments. */
    return depth > 0 ? pool_format(pool, "%s>", shorter) : shorter;
}
