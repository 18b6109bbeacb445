/* Chooses the stretches of source that are worth showing, and finds each line's figures. */
#ifndef TOOLS_RENDER_ANNOTATION_EXCERPTS_H
#define TOOLS_RENDER_ANNOTATION_EXCERPTS_H

#include "tools/source/source_files.h"
#include "tools/support/name_search.h"
#include "tools/table/table.h"

/* Lines that source_files_line has text for. */
struct excerpt {
    const char *file;
    int64_t first_line;
    int64_t last_line;
    /* That of its costliest line. */
    const char *function;
    /* For each line, a row of `figures`; NULL where nothing was measured. */
    const struct cell **rows;
};

struct excerpts {
    /* The costliest file's come first, and a file's are in the order of its lines. */
    LIST(struct excerpt) list;
    /* The rows of `lines` that were chosen but have no text, costliest first. */
    LIST(const struct cell *) without_text;
    struct table lines;
    /*
     * The same columns, with one row for a line that several functions share, as a template's
     * instances or a lambda and its caller do. Its `function` says nothing.
     */
    struct table figures;
};

/* The costliest lines, with a few round each. */
struct excerpts excerpts_of_hottest(const struct profile *profile, struct source_files *files);
/* All of the files that match; if none does, the functions that match. */
struct excerpts excerpts_matching(const struct profile *profile, struct source_files *files,
                                  struct name_search *search);
void excerpts_free(struct excerpts *excerpts);

#endif
