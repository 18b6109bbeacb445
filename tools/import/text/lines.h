/* Reads a text file line by line, in fixed memory, however it was saved. */
#ifndef TOOLS_IMPORT_TEXT_LINES_H
#define TOOLS_IMPORT_TEXT_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_LINE_BYTES = 1 << 20
};

/* Without its end, carriage returns before that, or a byte-order mark. Ended by a NUL. */
struct line {
    /* May be written to, and lasts until the next line is read. */
    char *text;
    size_t length;
    /* From 1. */
    int64_t number;
    /* The file ends without a newline, so its last word or number may be cut short. */
    bool is_unended;
};

struct lines {
    const char *path;
    int descriptor;
    char *buffer;
    size_t start;
    size_t end;
    int64_t offset;
    int64_t count;
    /* Its lines end with carriage returns alone. */
    bool uses_returns;
    bool is_drained;
    /* A line was too long, or a read failed, and that has been said. */
    bool failed;
};

/* The descriptor must be able to seek, and stays the caller's. */
void lines_open(struct lines *lines, const char *path, int descriptor);
/* False at the end, and on failure. */
bool lines_next(struct lines *lines, struct line *line);
void lines_rewind(struct lines *lines);
void lines_close(struct lines *lines);

#endif
