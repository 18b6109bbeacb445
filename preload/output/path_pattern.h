/* The % patterns of PROFSHIM_OUTPUT and PROFSHIM_REPORT. */
#ifndef PRELOAD_OUTPUT_PATH_PATTERN_H
#define PRELOAD_OUTPUT_PATH_PATTERN_H

#include <limits.h>

struct pattern_values {
    const char *program;
    const char *host;
    /* Put before a relative path. */
    const char *folder;
    int pid;
    /* Negative when there is none, which expands to 0. */
    int rank;
};

/* Returns NULL, or what is wrong with the pattern. */
const char *path_pattern_expand(const char *pattern, const struct pattern_values *values,
                                char path[PATH_MAX]);

#endif
