#include "preload/runtimes/nvtx/names.h"

#include "preload/runtimes/nvtx/interface.h"
#include "preload/support/index.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUCKET_COUNT = 1024,
    MAX_CHARACTER_BYTES = 4,
    CONTINUATION_BITS = 6,
};

struct handle {
    struct handle *next;
    char text[];
};

static struct handle *_Atomic buckets[BUCKET_COUNT];

/* By hand, since libc's conversions depend on the program's locale. */
static char *put_character(char *end, uint32_t character)
{
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int continuations = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

    *end++ = (char)(leads[continuations] | character >> (CONTINUATION_BITS * continuations));
    while (continuations-- > 0) {
        *end++ = (char)(0x80 | (character >> (CONTINUATION_BITS * continuations) & 0x3f));
    }
    return end;
}

/* In a packed payload, the text need not be aligned. */
static char *put_wide_text(char buffer[NVTX_NAME_BYTES], const char *wide, size_t length)
{
    char *end = buffer;

    for (size_t i = 0; i < length && end + MAX_CHARACTER_BYTES < buffer + NVTX_NAME_BYTES; i++) {
        uint32_t character;
        memcpy(&character, wide + i * sizeof character, sizeof character);
        if (character == 0) {
            break;
        }
        end = put_character(end, character);
    }
    return end;
}

const char *nvtx_name_of(struct nvtx_message message, char buffer[NVTX_NAME_BYTES])
{
    char *end;

    if (!message.text || message.type < RANGE_MESSAGE_NARROW ||
        message.type > RANGE_MESSAGE_REGISTERED) {
        return "(unnamed)";
    }
    if (message.type != RANGE_MESSAGE_WIDE && message.length == 0) {
        return message.text;
    }
    size_t length = message.length > 0 && message.length < NVTX_NAME_BYTES ? message.length
                                                                           : NVTX_NAME_BYTES - 1;
    if (message.type != RANGE_MESSAGE_WIDE) {
        end = mempcpy(buffer, message.text, strnlen(message.text, length));
    } else {
        end = put_wide_text(buffer, message.text, length);
    }
    *end = '\0';
    return buffer;
}

/* It takes no lock, which a fork could leave held. Two threads at once may each make a copy. */
const char *nvtx_name_handle(struct nvtx_message message)
{
    char buffer[NVTX_NAME_BYTES];
    const char *text = nvtx_name_of(message, buffer);
    struct handle *_Atomic *bucket = &buckets[index_hash_text(text) % BUCKET_COUNT];

    for (const struct handle *known = *bucket; known; known = known->next) {
        if (strcmp(known->text, text) == 0) {
            return known->text;
        }
    }
    int saved_errno = errno;
    struct handle *handle = malloc(sizeof *handle + strlen(text) + 1);
    errno = saved_errno;
    if (!handle) {
        return NULL;
    }
    memcpy(handle->text, text, strlen(text) + 1);
    handle->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &handle->next, handle)) {
    }
    return handle->text;
}
