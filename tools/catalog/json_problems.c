#include "tools/catalog/json_problems.h"

#include "tools/support/text.h"

#include <ctype.h>
#include <string.h>

_Static_assert(JSON_PARSER_MAX_DEPTH == 2048, "a message names the limit");

/* The parser has stopped after the token that it did not expect. */
static const char *unexpected_token(const char *text, size_t end)
{
    size_t before = end > 0 ? end - 1 : 0;

    while (before > 0 && isspace((unsigned char)text[before - 1])) {
        before--;
    }
    char last = (char)(end > 0 ? text[end - 1] : ' ');
    if ((last == ']' || last == '}') && before > 0 && text[before - 1] == ',') {
        return "JSON allows no comma after the last item";
    }
    if (last == '/' || last == '#') {
        return "JSON has no comments; use a \"description\"";
    }
    if (last == '\'' || (unsigned char)last > 0x7f || isalpha((unsigned char)last)) {
        return "keys and texts must be in straight double quotes";
    }
    return "this is not JSON; look for a missing comma, colon, quote or bracket just before it";
}

const char *json_syntax_problem(const json_error_t *error, const char *text, size_t length)
{
    size_t end = error->position > 0 ? (size_t)error->position : 0;

    switch (json_error_code(error)) {
    case json_error_premature_end_of_input:
        return length == 0 ? "the file is empty"
                           : "the file ends before its brackets and quotes are closed";
    case json_error_end_of_input_expected:
        return "there is more after the last closing bracket";
    case json_error_invalid_utf8:
    case json_error_null_character:
    case json_error_null_byte_in_key:
        return "this is not text in UTF-8";
    case json_error_stack_overflow:
        return "brackets are nested too deeply: the limit is 2,048 levels";
    case json_error_numeric_overflow:
        return "this number is too large";
    case json_error_out_of_memory:
        return "out of memory";
    default:
        return unexpected_token(text, end < length ? end : length);
    }
}

bool json_is_list_of_texts(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_is_string(json_array_get(list, i))) {
            return false;
        }
    }
    return json_is_array(list);
}

static const char *unknown_key(struct pool *pool, json_t *object, const struct json_key *keys,
                               size_t count)
{
    const char *name = NULL;
    json_t *value = NULL;

    json_object_foreach(object, name, value)
    {
        size_t position = 0;
        while (position < count && !text_equals(keys[position].name, name)) {
            position++;
        }
        if (position == count) {
            const char *known = NULL;
            for (size_t i = 0; i < count; i++) {
                known = text_join(pool, known, keys[i].name);
            }
            return pool_format(pool, "unknown key \"%s\"; it may have %s", name, known);
        }
    }
    return NULL;
}

const char *json_take_keys(struct pool *pool, json_t *object, const struct json_key *keys,
                           size_t count)
{
    const char *problem = json_is_object(object) ? unknown_key(pool, object, keys, count)
                                                 : "it must be an object, such as {\"name\": ...}";

    for (size_t i = 0; i < count && !problem; i++) {
        json_t *value = json_object_get(object, keys[i].name);
        if (!value) {
            problem = keys[i].is_required
                          ? pool_format(pool, "it needs the key \"%s\"", keys[i].name)
                          : NULL;
        } else if (keys[i].text && json_is_string(value)) {
            *keys[i].text = json_string_value(value);
        } else if (keys[i].list && json_is_list_of_texts(value)) {
            *keys[i].list = value;
        } else {
            problem = pool_format(pool, "its \"%s\" must be %s", keys[i].name,
                                  keys[i].text ? "a text in quotes" : "an array of names");
        }
    }
    return problem;
}
