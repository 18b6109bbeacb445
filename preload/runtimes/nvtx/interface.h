/* The little of NVTX's binary interface that we use, so that no NVIDIA header is needed. */
#ifndef PRELOAD_RUNTIMES_NVTX_INTERFACE_H
#define PRELOAD_RUNTIMES_NVTX_INTERFACE_H

#include <stddef.h>
#include <stdint.h>

enum {
    RANGE_CALLBACKS_TABLE = 1,
    RANGE_MODULE_CORE = 1,
    RANGE_MODULE_DOMAINS = 5,
    /* What a push or pop returns when no tool listens. The program gets it from us too. */
    RANGE_DEPTH_UNTRACKED = -2,
};

enum range_core_function {
    RANGE_START_EX = 4,
    RANGE_START_A = 5,
    RANGE_START_W = 6,
    RANGE_END = 7,
    RANGE_PUSH_EX = 8,
    RANGE_PUSH_A = 9,
    RANGE_PUSH_W = 10,
    RANGE_POP = 11,
};

enum range_domain_function {
    RANGE_DOMAIN_START = 2,
    RANGE_DOMAIN_END = 3,
    RANGE_DOMAIN_PUSH = 4,
    RANGE_DOMAIN_POP = 5,
    RANGE_REGISTER_STRING_A = 10,
    RANGE_REGISTER_STRING_W = 11,
    RANGE_DOMAIN_CREATE_A = 12,
    RANGE_DOMAIN_CREATE_W = 13,
};

enum range_message_type {
    RANGE_MESSAGE_NARROW = 1,
    RANGE_MESSAGE_WIDE = 2,
    RANGE_MESSAGE_REGISTERED = 3,
};

struct payload {
    uint64_t schema;
    /* SIZE_MAX if the program leaves it open. */
    size_t bytes;
    const void *data;
};

/* With this type, the attributes' payload is an array of struct payload. */
#define RANGE_HAS_PAYLOADS 0xdfbd0009U

struct range_attributes {
    uint32_t version_and_size;
    uint32_t category_and_colour[3];
    uint32_t payload_type;
    int32_t payload_count;
    const struct payload *payloads;
    int32_t message_type;
    const void *message;
};

typedef void (*range_function)(void);

struct range_callbacks {
    size_t struct_bytes;
    /* The table holds the address of each of the module's function pointers. */
    int (*get_functions)(int module, range_function ***table, unsigned *count);
};

enum {
    PAYLOAD_EXTENSION = 2,
    /* NCCL bundles the first; CUDA 13 has the second. They agree in all that we use. */
    PAYLOAD_OLDEST_VERSION = 0x0103,
    PAYLOAD_NEWEST_VERSION = 0x0104,
};

enum payload_function {
    PAYLOAD_REGISTER_SCHEMA = 0,
    PAYLOAD_PUSH = 3,
    PAYLOAD_POP = 4,
    PAYLOAD_START = 5,
    PAYLOAD_END = 6,
};

struct extension_functions {
    size_t id;
    size_t count;
    range_function *functions;
};

struct extension {
    uint16_t nvtx_version;
    uint16_t struct_bytes;
    uint16_t id;
    uint16_t version;
    size_t table_count;
    const struct extension_functions *tables;
};

enum payload_entry_flag {
    ENTRY_IS_POINTER = 1 << 1,
    ENTRY_IS_OFFSET = 3 << 2,
    ENTRY_ARRAY_MASK = 7 << 4,
    ENTRY_ARRAY_FIXED = 1 << 4,
    ENTRY_ARRAY_TERMINATED = 2 << 4,
    ENTRY_ROLE_MASK = 3 << 10,
    ENTRY_ROLE_MESSAGE = 1 << 10,
};

enum payload_entry_type {
    ENTRY_TEXT = 75,
    ENTRY_TEXT_UTF8 = 76,
    ENTRY_TEXT_UTF32 = 78,
    ENTRY_REGISTERED_TEXT = 80,
};

struct payload_entry {
    uint64_t flags;
    uint64_t type;
    const char *name;
    const char *description;
    /* Of an array or a text. */
    uint64_t length;
    /* 0 places it after the entry before. */
    uint64_t offset;
    const void *reserved[2];
};

enum {
    SCHEMA_HAS_PACKING = 1 << 7,
    SCHEMA_HAS_ID = 1 << 8,
    SCHEMA_STATIC = 1,
    SCHEMA_DYNAMIC = 2,
};

/* The ids that a tool makes up begin here. */
#define SCHEMA_FIRST_TOOL_ID (UINT64_C(1) << 32)

struct payload_schema {
    uint64_t valid_fields;
    const char *name;
    uint64_t type;
    uint64_t flags;
    const struct payload_entry *entries;
    size_t entry_count;
    size_t bytes;
    size_t packing;
    uint64_t id;
};

#endif
