/* .eh_frame_hdr as every linker writes it: 4-byte fields, then sorted (address, entry) pairs. */
#ifndef PRELOAD_UNWIND_UNWIND_INDEX_H
#define PRELOAD_UNWIND_UNWIND_INDEX_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Addresses count from its own start. */
struct unwind_index {
    uint8_t version_and_encodings[4];
    int32_t eh_frame;
    uint32_t entry_count;
    int32_t entries[][2];
};

/* `index` may be NULL. */
static inline bool unwind_index_is_usual(const struct unwind_index *index)
{
    static const uint8_t usual[] = {1, 0x1b, 0x03, 0x3b};

    return index && memcmp(index->version_and_encodings, usual, sizeof usual) == 0;
}

#endif
