#include "preload/runtimes/nvtx/payloads.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUCKET_COUNT = 64
};

#define UNKNOWN UINT64_MAX

struct message_place {
    /* A range_message_type, or 0 for no place. */
    int type;
    bool is_pointer;
    uint64_t offset;
    /* In characters; 0 if it ends with a zero. */
    uint64_t length;
};

/* Only schemas with a message are kept. Never freed, since readers take no lock. */
struct known_schema {
    struct known_schema *next;
    const void *domain;
    uint64_t id;
    struct message_place message;
};

static struct known_schema *_Atomic buckets[BUCKET_COUNT];

/* By NVTX's numbers for its predefined types. Each is aligned to its size. */
static uint64_t bytes_of_type(uint64_t type)
{
    static const uint8_t bytes[] = {
        [1] = 1,  1,  2,  2,  4, 4, 8, 8, 8, 8, /* char to unsigned long long */
        [11] = 1, 1,  2,  2,  4, 4, 8, 8,       /* int8_t to uint64_t */
        [19] = 4, 8,  16, 8,  8, 4, 1, 2, 4,    /* float to char32_t */
        [32] = 1, 16, 16,                       /* a byte, 128-bit integers */
        [42] = 2, 4,  8,  16,                   /* floating point by width */
        [50] = 2, 0,  4,                        /* BF16, TF32 */
        [68] = 4, 4,  8,  4,  8, 4, 8,          /* category, colour, ids */
        [75] = 1, 1,  2,  4,  0, 8,             /* characters of texts, a registered text */
    };

    return type < sizeof bytes ? bytes[type] : 0;
}

static int message_type_of(uint64_t entry_type)
{
    switch (entry_type) {
    case ENTRY_TEXT:
    case ENTRY_TEXT_UTF8:
        return RANGE_MESSAGE_NARROW;
    case ENTRY_TEXT_UTF32:
        return RANGE_MESSAGE_WIDE;
    case ENTRY_REGISTERED_TEXT:
        return RANGE_MESSAGE_REGISTERED;
    default:
        return 0;
    }
}

static bool is_text(const struct payload_entry *entry)
{
    return entry->type >= ENTRY_TEXT && entry->type <= ENTRY_TEXT_UTF32;
}

/* A static schema has no room for a text without a length, so such a text is pointed to. */
static bool is_pointer(const struct payload_schema *schema, const struct payload_entry *entry)
{
    return (entry->flags & ENTRY_IS_POINTER) ||
           (is_text(entry) && schema->type == SCHEMA_STATIC && entry->length == 0 &&
            !(entry->flags & ENTRY_ARRAY_MASK));
}

static uint64_t element_count(const struct payload_entry *entry)
{
    uint64_t array = entry->flags & ENTRY_ARRAY_MASK;

    if (array == 0 && !is_text(entry)) {
        return 1;
    }
    return array <= ENTRY_ARRAY_FIXED && entry->length > 0 && entry->length <= UINT32_MAX
               ? entry->length
               : UNKNOWN;
}

/* Returns the entry's offset, and moves `end` from the end of the entry before to its own. */
static uint64_t lay_out(const struct payload_schema *schema, const struct payload_entry *entry,
                        uint64_t *end)
{
    bool points = is_pointer(schema, entry);
    uint64_t unit = points ? sizeof(void *) : bytes_of_type(entry->type);
    uint64_t count = points ? 1 : element_count(entry);
    uint64_t packing = schema->valid_fields & SCHEMA_HAS_PACKING ? schema->packing : 0;
    uint64_t alignment = packing > 0 && packing < unit ? packing : unit;
    uint64_t offset = entry->offset;

    if (unit == 0 || (entry->flags & ENTRY_IS_OFFSET) || (offset == 0 && *end == UNKNOWN)) {
        *end = UNKNOWN;
        return UNKNOWN;
    }
    if (offset == 0) {
        offset = (*end + alignment - 1) / alignment * alignment;
    }
    *end = count == UNKNOWN ? UNKNOWN : offset + count * unit;
    return offset;
}

/* Not an array of texts, nor one whose length is elsewhere. */
static bool is_one_text(const struct payload_schema *schema, const struct payload_entry *entry)
{
    uint64_t array = entry->flags & ENTRY_ARRAY_MASK;

    if (entry->type == ENTRY_REGISTERED_TEXT) {
        return array == 0 && !(entry->flags & ENTRY_IS_POINTER);
    }
    if (entry->length > 0) {
        return array <= ENTRY_ARRAY_FIXED;
    }
    return array == ENTRY_ARRAY_TERMINATED || (array == 0 && is_pointer(schema, entry));
}

static struct message_place find_message(const struct payload_schema *schema)
{
    struct message_place place = {0};
    uint64_t end = 0;

    for (size_t i = 0; schema->entries && i < schema->entry_count; i++) {
        const struct payload_entry *entry = &schema->entries[i];
        uint64_t offset = lay_out(schema, entry, &end);
        int type = message_type_of(entry->type);
        if ((entry->flags & ENTRY_ROLE_MASK) == ENTRY_ROLE_MESSAGE && type != 0 &&
            offset != UNKNOWN && is_one_text(schema, entry)) {
            bool is_handle = type == RANGE_MESSAGE_REGISTERED;
            place = (struct message_place){type, is_handle || is_pointer(schema, entry), offset,
                                           is_handle ? 0 : entry->length};
        }
    }
    return place;
}

static void remember(const void *domain, uint64_t id, struct message_place message)
{
    struct known_schema *_Atomic *bucket = &buckets[id % BUCKET_COUNT];
    int saved_errno = errno;
    struct known_schema *known = malloc(sizeof *known);

    errno = saved_errno;
    if (known) {
        *known = (struct known_schema){*bucket, domain, id, message};
        while (!atomic_compare_exchange_weak(bucket, &known->next, known)) {
        }
    }
}

uint64_t nvtx_payloads_register(const void *domain, const struct payload_schema *schema)
{
    static _Atomic uint64_t next_id = SCHEMA_FIRST_TOOL_ID;

    if (!schema) {
        return 0;
    }
    uint64_t id = (schema->valid_fields & SCHEMA_HAS_ID) && schema->id ? schema->id : next_id++;
    if (schema->type == SCHEMA_STATIC || schema->type == SCHEMA_DYNAMIC) {
        struct message_place message = find_message(schema);
        if (message.type != 0) {
            remember(domain, id, message);
        }
    }
    return id;
}

static struct message_place place_in(const void *domain, uint64_t id)
{
    const struct known_schema *known = buckets[id % BUCKET_COUNT];

    while (known && (known->id != id || known->domain != domain)) {
        known = known->next;
    }
    return known ? known->message : (struct message_place){0};
}

/* Never reads past the payload's end. */
static struct nvtx_message read_message(const struct payload *payload, struct message_place place)
{
    struct nvtx_message message = {.type = place.type, .length = place.length};
    size_t unit = place.type == RANGE_MESSAGE_WIDE ? sizeof(uint32_t) : 1;

    if (place.type == 0 || !payload->data || place.offset >= payload->bytes) {
        return (struct nvtx_message){0};
    }
    const char *start = (const char *)payload->data + place.offset;
    size_t room = payload->bytes - place.offset;
    if (place.is_pointer && room >= sizeof message.text) {
        memcpy(&message.text, start, sizeof message.text);
    } else if (!place.is_pointer && room >= unit) {
        message.text = start;
        message.length =
            place.length > 0 && place.length < room / unit ? place.length : room / unit;
    }
    return message;
}

struct nvtx_message nvtx_payloads_message(const void *domain, const struct payload *payloads,
                                          size_t count, struct nvtx_message from_attributes)
{
    struct nvtx_message message = from_attributes;

    for (size_t i = 0; payloads && i < count; i++) {
        struct message_place place = place_in(domain, payloads[i].schema);
        /* A payload that is just a text is no message, but makes a better name than none. */
        if (place.type == 0 && !message.text) {
            place.type = message_type_of(payloads[i].schema);
            place.is_pointer = place.type == RANGE_MESSAGE_REGISTERED;
        }
        struct nvtx_message found = read_message(&payloads[i], place);
        message = found.text ? found : message;
    }
    return message;
}
