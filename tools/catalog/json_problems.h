/* Says in plain words what is wrong with a JSON file that a user has written. */
#ifndef TOOLS_CATALOG_JSON_PROBLEMS_H
#define TOOLS_CATALOG_JSON_PROBLEMS_H

#include "tools/support/memory.h"

#include <jansson.h>
#include <stdbool.h>

/* For a text that could not be parsed. It has no position. */
const char *json_syntax_problem(const json_error_t *error, const char *text, size_t length);

/* A key that an object may have, and where its value goes: a text, or else a list of texts. */
struct json_key {
    const char *name;
    const char **text;
    json_t **list;
    bool is_required;
};

/* Leaves the places of absent keys as they are. Returns NULL, or what is wrong. */
const char *json_take_keys(struct pool *pool, json_t *object, const struct json_key *keys,
                           size_t count);
bool json_is_list_of_texts(const json_t *list);

#endif
