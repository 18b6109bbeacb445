/* How the profile's structures appear in JSON. One description serves reading and writing. */
#ifndef TOOLS_PROFILE_SCHEMA_H
#define TOOLS_PROFILE_SCHEMA_H

#include <stdbool.h>
#include <stddef.h>

#define PROFILE_FORMAT_NAME "profshim-profile"

enum {
    PROFILE_FORMAT_VERSION = 3
};

enum field_type {
    FIELD_END,
    FIELD_TEXT,
    FIELD_NUMBER,
    FIELD_REAL,
    FIELD_FLAG,
    FIELD_EVENTS,
    /* A position in one of the process's lists. */
    FIELD_REFERENCE,
    FIELD_LIST,
};

struct field {
    const char *name;
    enum field_type type;
    bool required;
    size_t offset;
    /* References: where in the process the list is. */
    size_t list_offset;
    /* Lists: what an item is. */
    const struct field *item_fields;
    size_t item_bytes;
};

/* The layout of every LIST. Copy it in and out with memcpy. */
struct any_list {
    char *items;
    size_t count;
};

/* A list comes after those that it refers to. */
extern const struct field process_fields[];
extern const struct field metric_fields[];
extern const struct field thread_fields[];

/* Makes every number and reference of a zeroed item missing. */
void schema_set_missing(const struct field *fields, void *item);

#endif
