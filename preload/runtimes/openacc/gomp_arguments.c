#include "preload/runtimes/openacc/gomp_arguments.h"

/* A launch tag has its code in the top four bits and its operand in the low sixteen. */
enum {
    TAG_CODE_SHIFT = 28,
    TAG_OPERAND_MASK = 0xffff,
    TAG_DIMENSIONS = 1,
    TAG_ASYNC = 2,
    TAG_WAIT = 3,
    /* Passed on after a tag from a newer compiler, whose operands we cannot count. */
    WORDS_AFTER_UNKNOWN_TAG = 32,
};

/* The first argument holds the flags, inverted. */
enum {
    FLAG_HOST_FALLBACK = 1,
    FLAG_LOCAL_DEVICE = 2,
};

bool gomp_stays_on_host(const struct arguments *arguments)
{
    return ~argument_word(arguments, 0) & (FLAG_HOST_FALLBACK | FLAG_LOCAL_DEVICE);
}

struct gomp_clauses gomp_clauses_at(const struct arguments *arguments, size_t position)
{
    return (struct gomp_clauses){
        .count = argument_word(arguments, position),
        .addresses = (const uintptr_t *)argument_word(arguments, position + 1),
        .sizes = (const size_t *)argument_word(arguments, position + 2),
        .kinds = (const unsigned short *)argument_word(arguments, position + 3),
    };
}

bool gomp_kind_creates_or_copies(unsigned kind)
{
    return (kind & ~(unsigned)MAP_FORCED) <= MAP_LAST_DATA_KIND;
}

static bool names_data(unsigned kind)
{
    return gomp_kind_creates_or_copies(kind) || kind == MAP_DELETE || kind == MAP_RELEASE;
}

static bool copies_out(unsigned kind)
{
    return gomp_kind_creates_or_copies(kind) && (kind & MAP_FROM_DEVICE);
}

static uint64_t sum_sizes(struct gomp_clauses clauses, bool (*counts)(unsigned kind))
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < clauses.count; i++) {
        if (counts(clauses.kinds[i] & MAP_KIND_MASK)) {
            bytes += clauses.sizes[i];
        }
    }
    return bytes;
}

uint64_t gomp_clause_bytes(struct gomp_clauses clauses)
{
    return sum_sizes(clauses, names_data);
}

uint64_t gomp_copy_out_bytes(struct gomp_clauses clauses)
{
    return sum_sizes(clauses, copies_out);
}

size_t gomp_words_with_launch_tags(const struct arguments *arguments, size_t position)
{
    uint32_t tag;

    while ((tag = (uint32_t)argument_word(arguments, position++)) != 0) {
        uint32_t operand = tag & TAG_OPERAND_MASK;
        switch (tag >> TAG_CODE_SHIFT) {
        case TAG_DIMENSIONS:
            position += (size_t)__builtin_popcount(operand);
            break;
        case TAG_ASYNC:
            position += operand == TAG_OPERAND_MASK;
            break;
        case TAG_WAIT:
            position += operand;
            break;
        default:
            return position + WORDS_AFTER_UNKNOWN_TAG;
        }
    }
    return position;
}

size_t gomp_words_with_wait_list(const struct arguments *arguments, size_t position)
{
    int queues = (int)argument_word(arguments, position - 1);

    return position + (queues > 0 ? (size_t)queues : 0);
}
