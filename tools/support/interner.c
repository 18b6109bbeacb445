#include "tools/support/interner.h"

#include <stdlib.h>
#include <string.h>

static void append(struct interner *interner, const char *bytes, size_t length)
{
    if (interner->length + length > interner->capacity) {
        interner->capacity = 2 * (interner->length + length);
        interner->keys = memory_or_die(realloc(interner->keys, interner->capacity));
    }
    memcpy(interner->keys + interner->length, bytes, length);
    interner->length += length;
}

/* Six bits to a byte, none of them NUL, with the top bit set on the last. */
void interner_add_number(struct interner *interner, int64_t number)
{
    char digits[11];
    size_t length = 0;
    uint64_t rest = (uint64_t)number + 1;

    do {
        digits[length++] = (char)((rest & 0x3f) | (rest >> 6 ? 0x40 : 0x80));
        rest >>= 6;
    } while (rest != 0);
    append(interner, digits, length);
}

void interner_add_text(struct interner *interner, const char *text)
{
    size_t length = text ? strlen(text) : 0;

    interner_add_number(interner, text ? (int64_t)length : -1);
    if (length > 0) {
        append(interner, text, length);
    }
}

size_t interner_finish_key(struct interner *interner)
{
    append(interner, "", 1);
    const char *key = interner->keys + interner->finished_length;
    struct index_key slot = {index_hash_text(key), 0};

    for (uint32_t found; (found = index_find(&interner->numbers, slot)) != 0; slot.low++) {
        if (strcmp(interner->keys + interner->starts.items[found - 1], key) == 0) {
            interner->length = interner->finished_length;
            return found - 1;
        }
    }
    *LIST_PUSH(interner->starts) = interner->finished_length;
    interner->finished_length = interner->length;
    if (!index_insert(&interner->numbers, slot, (uint32_t)interner->starts.count)) {
        memory_or_die(NULL);
    }
    return interner->starts.count - 1;
}

void interner_free(struct interner *interner)
{
    index_clear(&interner->numbers);
    free(interner->starts.items);
    free(interner->keys);
    *interner = (struct interner){0};
}
