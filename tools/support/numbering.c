#include "tools/support/numbering.h"

#include <stdlib.h>
#include <string.h>

static void append(struct numbering *numbering, const char *bytes, size_t length)
{
    if (numbering->length + length > numbering->capacity) {
        numbering->capacity = 2 * (numbering->length + length);
        numbering->keys = memory_or_die(realloc(numbering->keys, numbering->capacity));
    }
    memcpy(numbering->keys + numbering->length, bytes, length);
    numbering->length += length;
}

/* Six bits to a byte, none of them NUL, with the top bit set on the last. */
void numbering_add_number(struct numbering *numbering, int64_t number)
{
    char digits[11];
    size_t length = 0;
    uint64_t rest = (uint64_t)number + 1;

    do {
        digits[length++] = (char)((rest & 0x3f) | (rest >> 6 ? 0x40 : 0x80));
        rest >>= 6;
    } while (rest != 0);
    append(numbering, digits, length);
}

void numbering_add_text(struct numbering *numbering, const char *text)
{
    size_t length = text ? strlen(text) : 0;

    numbering_add_number(numbering, text ? (int64_t)length : -1);
    if (length > 0) {
        append(numbering, text, length);
    }
}

size_t numbering_finish_key(struct numbering *numbering)
{
    append(numbering, "", 1);
    const char *key = numbering->keys + numbering->finished_length;
    struct index_key slot = {index_hash_text(key), 0};

    for (uint32_t found; (found = index_find(&numbering->numbers, slot)) != 0; slot.low++) {
        if (strcmp(numbering->keys + numbering->starts.items[found - 1], key) == 0) {
            numbering->length = numbering->finished_length;
            return found - 1;
        }
    }
    *LIST_PUSH(numbering->starts) = numbering->finished_length;
    numbering->finished_length = numbering->length;
    if (!index_insert(&numbering->numbers, slot, (uint32_t)numbering->starts.count)) {
        memory_or_die(NULL);
    }
    return numbering->starts.count - 1;
}

void numbering_free(struct numbering *numbering)
{
    index_clear(&numbering->numbers);
    free(numbering->starts.items);
    free(numbering->keys);
    *numbering = (struct numbering){0};
}
