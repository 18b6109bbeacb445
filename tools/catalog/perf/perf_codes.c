#include "tools/catalog/perf/perf_codes.h"

#include "tools/support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    LARGEST_X86_EVENT = 0xfff
};

static const struct {
    const char *key;
    const char *term;
    const char *libpfm;
    uint64_t largest;
    /* Where x86 keeps the field's first byte, and the rest of it. */
    unsigned shift;
    unsigned high_shift;
} layout[PERF_FIELD_COUNT] = {
    [PERF_FIELD_CONFIG] = {"ConfigCode", "config", NULL, UINT64_MAX, 0, 8},
    [PERF_FIELD_EVENT] = {"EventCode", "event", NULL, UINT64_MAX, 0, 32},
    [PERF_FIELD_UMASK] = {"UMask", "umask", NULL, 0xffff, 8, 40},
    [PERF_FIELD_CMASK] = {"CounterMask", "cmask", "c", 0xff, 24, 0},
    [PERF_FIELD_EDGE] = {"EdgeDetect", "edge", "e", 1, 18, 0},
    [PERF_FIELD_INVERT] = {"Invert", "inv", "i", 1, 23, 0},
    [PERF_FIELD_ANY_THREAD] = {"AnyThread", "any", "t", 1, 21, 0},
};

const char *perf_codes_term_name(enum perf_field field)
{
    return layout[field].term;
}

const char *perf_codes_libpfm_name(enum perf_field field)
{
    return layout[field].libpfm;
}

bool perf_codes_parse_number(const char *text, uint64_t *number)
{
    char *end = NULL;

    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    end += strspn(end, " ");
    return isdigit((unsigned char)*text) && errno == 0 && (*end == '\0' || *end == ',');
}

bool perf_codes_read_term(struct perf_fields *fields, const char *name, const char *value)
{
    for (size_t i = 0; i < PERF_FIELD_COUNT; i++) {
        if (strcasecmp(name, layout[i].term) == 0) {
            fields->is_set[i] = true;
            return perf_codes_parse_number(value, &fields->values[i]) &&
                   fields->values[i] <= layout[i].largest;
        }
    }
    /* These change nothing about what is counted. */
    return strcasecmp(name, "period") == 0 || strcasecmp(name, "name") == 0;
}

static bool read_member(const json_t *member, uint64_t *number)
{
    if (json_is_integer(member)) {
        *number = (uint64_t)json_integer_value(member);
        return json_integer_value(member) >= 0;
    }
    return json_is_string(member) && perf_codes_parse_number(json_string_value(member), number);
}

static bool is_in_use(const json_t *entry, const char *key)
{
    const json_t *member = json_object_get(entry, key);
    uint64_t number = 0;

    return member && (!read_member(member, &number) || number != 0);
}

const char *perf_codes_read_entry(struct perf_fields *fields, const json_t *entry)
{
    static const char *const unpacked_keys[] = {"Filter", "ExtSel", "UMaskExt", "Equal"};

    if (is_in_use(entry, "MSRValue")) {
        return "needs an extra register (MSRValue)";
    }
    for (size_t i = 0; i < COUNT_OF(unpacked_keys); i++) {
        if (is_in_use(entry, unpacked_keys[i])) {
            return "needs a filter or an extended field";
        }
    }
    for (size_t i = 0; i < PERF_FIELD_COUNT; i++) {
        const json_t *member = json_object_get(entry, layout[i].key);
        if (!member || fields->is_set[i]) {
            continue;
        }
        if (!read_member(member, &fields->values[i]) || fields->values[i] > layout[i].largest) {
            return "has a malformed code";
        }
        fields->is_set[i] = true;
    }
    return NULL;
}

uint64_t perf_codes_pack(const struct perf_fields *fields, bool is_x86)
{
    bool splits_event = is_x86 && fields->values[PERF_FIELD_EVENT] <= LARGEST_X86_EVENT;
    uint64_t config = 0;

    for (size_t i = 0; i < PERF_FIELD_COUNT; i++) {
        uint64_t value = fields->values[i];
        if (i == PERF_FIELD_EVENT && !splits_event) {
            config |= value;
        } else {
            config |= (value & 0xff) << layout[i].shift;
            config |= (value >> 8) << layout[i].high_shift;
        }
    }
    return config;
}
