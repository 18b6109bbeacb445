#include "preload/output/path_pattern.h"

#include "preload/support/libc.h"

#include <stdio.h>
#include <string.h>

/* Kept free for what is added later: a pid on a clash, and suffixes. */
enum {
    SPARE_BYTES = 64
};

struct builder {
    char *path;
    size_t length;
    const char *problem;
};

static void append(struct builder *builder, const char *text, size_t bytes)
{
    if (builder->length + bytes >= PATH_MAX - SPARE_BYTES) {
        builder->problem = "the path is too long";
        return;
    }
    memcpy(builder->path + builder->length, text, bytes);
    builder->length += bytes;
    builder->path[builder->length] = '\0';
}

static void append_text(struct builder *builder, const char *text)
{
    append(builder, text, strlen(text));
}

static void append_number(struct builder *builder, int number)
{
    char digits[16];

    snprintf(digits, sizeof digits, "%d", number);
    append_text(builder, digits);
}

/* `rest` follows the q. Returns what follows the closing brace. */
static const char *append_variable(struct builder *builder, const char *rest)
{
    const char *close = strchr(rest, '}');
    char name[256];

    if (rest[0] != '{' || !close) {
        builder->problem = "%q needs a variable's name in braces";
        return rest;
    }
    snprintf(name, sizeof name, "%.*s", (int)(close - rest - 1), rest + 1);
    const char *value = libc()->getenv(name);
    if (value) {
        append_text(builder, value);
    } else {
        builder->problem = "the variable in %q{...} is not set";
    }
    return close + 1;
}

/* `rest` follows the percent sign. Returns what follows the placeholder. */
static const char *append_placeholder(struct builder *builder, const char *rest,
                                      const struct pattern_values *values)
{
    switch (*rest) {
    case 'e':
        append_text(builder, values->program);
        break;
    case 'h':
        append_text(builder, values->host);
        break;
    case 'p':
        append_number(builder, values->pid);
        break;
    case 'r':
        append_number(builder, values->rank < 0 ? 0 : values->rank);
        break;
    case '%':
        append_text(builder, "%");
        break;
    case 'q':
        return append_variable(builder, rest + 1);
    default:
        builder->problem = "after % must come e, h, p, r, q{VAR} or %";
        return rest;
    }
    return rest + 1;
}

const char *path_pattern_expand(const char *pattern, const struct pattern_values *values,
                                char path[PATH_MAX])
{
    struct builder builder = {.path = path};

    path[0] = '\0';
    if (strcmp(values->folder, "/") != 0) {
        append_text(&builder, values->folder);
    }
    append_text(&builder, "/");
    size_t folder_length = builder.length;
    while (*pattern && !builder.problem) {
        if (*pattern == '%') {
            pattern = append_placeholder(&builder, pattern + 1, values);
        } else {
            append(&builder, pattern++, 1);
        }
    }
    /* Only now is it known whether the path is absolute: it may begin with a variable. */
    if (path[folder_length] == '/') {
        memmove(path, path + folder_length, builder.length - folder_length + 1);
    }
    return builder.problem;
}
