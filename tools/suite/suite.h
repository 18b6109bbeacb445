/* What `profshim suite` has been asked to do. */
#ifndef TOOLS_SUITE_SUITE_H
#define TOOLS_SUITE_SUITE_H

#include "tools/compare/results.h"
#include "tools/suite/words.h"

struct variant {
    const char *name;
    /* Absolute, once the benchmarks have been found. */
    const char *folder;
    /* A shell command, or NULL. */
    const char *build;
    /* Each is NAME=value. */
    struct words environment;
    struct words arguments;
    /* These two are set if it is another variant with device memory held back. */
    const struct variant *original;
    int64_t percent;
    /* Such a one is left out until its original is seen to use managed memory. */
    bool is_left_out;
};

struct suite {
    LIST(struct variant *) variants;
    /* Paths inside the variants' folders, sorted. */
    struct words benchmarks;
    struct words only;
    struct words excluded;
    struct words helpers;
    struct words launcher;
    LIST(int64_t) percents;
    const char *gpu_metrics;
    /* Absolute. */
    const char *results;
    const char *library;
    int64_t repeat;
    int64_t warm_up;
    /* 0 is no limit. */
    double timeout_s;
    double build_timeout_s;
    bool retries;
    const char *machine[MACHINE_FACT_COUNT];
    struct pool pool;
};

/* One run of one benchmark. */
struct step {
    const struct variant *variant;
    const char *benchmark;
    enum run_kind kind;
    int64_t number;
};

/* It holds no pointers, since it comes from another process. */
struct step_outcome {
    enum run_status status;
    int64_t wall_ns;
    char message[1024];
};

/* What is wrong with a variant's name, or NULL. */
const char *suite_name_problem(const char *name);
/* The variant of that name, which is added if it is new. */
struct variant *suite_variant(struct suite *suite, const char *name);
void suite_free(struct suite *suite);

const char *step_folder(struct pool *pool, const struct suite *suite, const struct step *step);
/* The benchmark's own folder. */
const char *step_source(struct pool *pool, const struct step *step);
/* Keeps the first failure. Returns false, for the caller to pass on. */
__attribute__((format(printf, 2, 3))) bool step_fail(struct step_outcome *outcome,
                                                     const char *format, ...);

/*
 * Adds the variants of an INI file, with their folder, build command, environment and arguments.
 * Complains on failure, with the line.
 */
bool suite_file_read(struct suite *suite, const char *path);

#endif
