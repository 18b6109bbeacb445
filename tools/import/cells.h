/* Splits a row of NVIDIA's tables, aligned or as CSV, into copies of its cells. */
#ifndef TOOLS_IMPORT_CELLS_H
#define TOOLS_IMPORT_CELLS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    /* nvprof's trace of metrics has a column for each. */
    MAX_CELLS = 512
};

/* Start with a NULL buffer. */
struct cells {
    const char *texts[MAX_CELLS];
    bool is_quoted[MAX_CELLS];
    size_t count;
    /* Holds the texts, each at its offset in the line. Free it. */
    char *buffer;
};

/* A space stands for aligned text. False if the line has too many cells, or ends inside quotes. */
bool cells_split(struct cells *cells, const char *line, char separator);
/* The same for a line that has lost its quotes: a separator inside brackets is text. */
bool cells_split_unquoted(struct cells *cells, const char *line, char separator);

#endif
