/* Splits a line at blanks, or as CSV. There, a field may be in quotes, and "" is a quote in it. */
#ifndef TOOLS_IMPORT_TEXT_FIELDS_H
#define TOOLS_IMPORT_TEXT_FIELDS_H

#include "tools/import/text/slice.h"

enum {
    MAX_FIELDS = 48,
    /* nvprof's trace of metrics has a column for each. */
    MAX_CELLS = 512,
};

/* Slices of the line. Fields that do not fit are left out, and those past the count are empty. */
struct fields {
    struct slice items[MAX_FIELDS + 4];
    size_t count;
};

/* Copies of the fields, for a row of a table. Start with a NULL buffer. */
struct cells {
    const char *texts[MAX_CELLS];
    bool is_quoted[MAX_CELLS];
    size_t count;
    /* Holds the texts, each at its offset in the line. Free it. */
    char *buffer;
};

/* By runs of blanks. */
void fields_split_words(struct fields *fields, const char *text);
/* Each is without the blanks and quotes around it. */
void fields_split_by(struct fields *fields, const char *text, const char *separator);

/* A space stands for aligned text. False if the line has too many cells, or ends inside quotes. */
bool cells_split(struct cells *cells, const char *line, char separator);
/* The same for a line that has lost its quotes: a separator inside brackets is text. */
bool cells_split_unquoted(struct cells *cells, const char *line, char separator);

#endif
