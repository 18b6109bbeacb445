/* The fields of a core event, and how they pack into perf_event_attr.config. */
#ifndef TOOLS_CATALOG_PERF_PERF_CODES_H
#define TOOLS_CATALOG_PERF_PERF_CODES_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum perf_field {
    PERF_FIELD_CONFIG,
    PERF_FIELD_EVENT,
    PERF_FIELD_UMASK,
    PERF_FIELD_CMASK,
    PERF_FIELD_EDGE,
    PERF_FIELD_INVERT,
    PERF_FIELD_ANY_THREAD,
    PERF_FIELD_COUNT,
};

struct perf_fields {
    uint64_t values[PERF_FIELD_COUNT];
    bool is_set[PERF_FIELD_COUNT];
};

/* As in cpu@NAME,cmask=1@. */
const char *perf_codes_term_name(enum perf_field field);
/* libpfm's name for it, or NULL if it has none. */
const char *perf_codes_libpfm_name(enum perf_field field);

/* Decimal or 0x. Of a list such as "0xB7, 0xBB", the first. */
bool perf_codes_parse_number(const char *text, uint64_t *number);
/* False if the term is unknown or its value does not fit. */
bool perf_codes_read_term(struct perf_fields *fields, const char *name, const char *value);
/* Fills the fields that no term has set. NULL, or why the event has no raw code. */
const char *perf_codes_read_entry(struct perf_fields *fields, const json_t *entry);
uint64_t perf_codes_pack(const struct perf_fields *fields, bool is_x86);

#endif
