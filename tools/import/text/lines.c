#include "tools/import/text/lines.h"

#include "tools/support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Small enough to stay in the cache while it is parsed. */
    READ_BYTES = 128 << 10,
    BUFFER_BYTES = MAX_LINE_BYTES + 2 * READ_BYTES,
};

void lines_open(struct lines *lines, const char *path, int descriptor)
{
    *lines = (struct lines){
        .path = path,
        .descriptor = descriptor,
        .buffer = memory_or_die(malloc(BUFFER_BYTES)),
    };
}

void lines_rewind(struct lines *lines)
{
    *lines = (struct lines){
        .path = lines->path,
        .descriptor = lines->descriptor,
        .buffer = lines->buffer,
        .failed = lines->failed,
    };
}

void lines_close(struct lines *lines)
{
    free(lines->buffer);
}

static bool fail(struct lines *lines, const char *cause)
{
    lines->failed = true;
    return complain("%s:%" PRId64 ": %s", lines->path, lines->count + 1, cause);
}

static bool refill(struct lines *lines)
{
    size_t kept = lines->end - lines->start;

    memmove(lines->buffer, lines->buffer + lines->start, kept);
    ssize_t got = pread(lines->descriptor, lines->buffer + kept, READ_BYTES, lines->offset);
    if (got < 0) {
        return fail(lines, strerror(errno));
    }
    char *fresh = lines->buffer + kept;
    if (lines->offset == 0) {
        lines->uses_returns = !memchr(fresh, '\n', (size_t)got) && memchr(fresh, '\r', (size_t)got);
    }
    for (ssize_t i = 0; lines->uses_returns && i < got; i++) {
        if (fresh[i] == '\r') {
            fresh[i] = '\n';
        }
    }
    lines->start = 0;
    lines->end = kept + (size_t)got;
    lines->offset += got;
    lines->is_drained = got == 0;
    return true;
}

/* Any line may start with the mark of an appended file, or the NULs of a log that was emptied. */
static void tidy(struct line *line)
{
    size_t mark_bytes = strlen(BYTE_ORDER_MARK);

    while (line->length > 0 && line->text[line->length - 1] == '\r') {
        line->length--;
    }
    line->text[line->length] = '\0';
    while (line->length > 0 && line->text[0] == '\0') {
        line->text++;
        line->length--;
    }
    if (line->text[0] == BYTE_ORDER_MARK[0] && text_starts_with(line->text, BYTE_ORDER_MARK)) {
        line->text += mark_bytes;
        line->length -= mark_bytes;
    }
}

bool lines_next(struct lines *lines, struct line *line)
{
    while (!lines->failed) {
        char *start = lines->buffer + lines->start;
        size_t available = lines->end - lines->start;
        const char *newline = memchr(start, '\n', available);
        size_t length = newline ? (size_t)(newline - start) : available;
        if (length > MAX_LINE_BYTES) {
            return fail(lines, "the line is longer than 1 MiB");
        }
        if (newline || (lines->is_drained && available > 0)) {
            *line = (struct line){start, length, ++lines->count, newline == NULL};
            lines->start += length + (newline != NULL);
            tidy(line);
            return true;
        }
        if (lines->is_drained || !refill(lines)) {
            break;
        }
    }
    return false;
}
