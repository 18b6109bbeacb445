/*
 * The line of the user's own that a path is charged to. A path may go on from there into a library
 * without debug information, such as BLAS, whose functions have rows in `functions` but no lines.
 */
#ifndef TOOLS_ANALYZE_OWN_LINES_H
#define TOOLS_ANALYZE_OWN_LINES_H

#include "tools/profile/profile.h"

struct own_line {
    /* The part of the path that ends at the line. */
    int64_t path;
    /* The position of the first frame that is at the same line, and so a number for the line. */
    size_t site;
    /* The library function that it called; both NULL if none. */
    const char *library;
    const char *callee;
};

/* One for each of the process's paths. Free the result. */
struct own_line *own_lines_of(const struct process *process, struct pool *pool);

/* These two also know the functions of the C library, which paths leave out. */
struct own_line own_line_of_sample(const struct own_line *lines,
                                   const struct profile_sample *sample);
struct own_line own_line_of_blocking(const struct own_line *lines,
                                     const struct profile_blocking *blocking);

/* It stands for CPU time that is a runtime's API time too. */
bool frame_is_api_time(const struct profile_frame *frame);
/* False for rows such as [profshim] and [libgomp.so.1]. */
bool frame_is_a_place(const struct profile_frame *frame);

#endif
