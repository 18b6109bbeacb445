/* What each input is, and which benchmarks and variants it holds. */
#ifndef TOOLS_COMPARE_SOURCES_H
#define TOOLS_COMPARE_SOURCES_H

#include "tools/compare/study.h"

enum source_extent {
    /* The runs of one program: a file, a plain folder, or a benchmark's folder in results. */
    SOURCE_PROGRAM,
    SOURCE_VARIANT,
    SOURCE_SUITE,
};

struct nvprof_file {
    const char *path;
    const char *benchmark;
    const char *variant;
};

struct source {
    const char *path;
    /* Short, and unlike the other inputs'. */
    const char *label;
    enum source_extent extent;
    /* What it holds; for a file or a plain folder, nothing. */
    struct results_suite suite;
    /* The results folder that it is, or is in. */
    const char *results;
    LIST(struct nvprof_file) nvprof_files;
    /* Where the path leads into a results folder. */
    const char *variant;
    const char *benchmark;
};

struct listing {
    const char **paths;
    size_t count;
};

/* A folder's files, or its folders, without the hidden ones. It lives in the pool. */
struct listing folder_list(struct pool *pool, const char *folder, bool wants_folders);

/* Whether the source's path is a results folder or a part of one, and can be read as such. */
enum recognition {
    NOT_RECOGNISED,
    RECOGNISED,
    RECOGNISED_DAMAGED,
};

enum recognition results_folder_open(struct source *source);
void results_folder_read(struct study *study, const struct source *source, struct side *side,
                         const char *benchmark, const char *variant);

/* Files named BENCHMARK_PID_{summary,metric}_{UVM,non_UVM}[.csv], in it or one level down. */
bool nvprof_folder_open(struct source *source);
void nvprof_folder_read(struct study *study, const struct source *source, struct side *side,
                        const char *benchmark, const char *variant);

/* Returns the name of the program, or NULL if nothing could be read. */
const char *plain_input_read(struct study *study, const struct source *source, struct side *side);

/* Reads every input into the study. */
enum comparison_outcome sources_read(struct study *study, char **inputs);

#endif
