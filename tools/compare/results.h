/*
 * A results folder, as docs/compare.md describes it: RESULTS/suite.json, and for each run
 * RESULTS/VARIANT/BENCHMARK/RUN/result.json.
 */
#ifndef TOOLS_COMPARE_RESULTS_H
#define TOOLS_COMPARE_RESULTS_H

#include "tools/profile/profile.h"

#define RESULTS_SUITE_FILE "suite.json"
#define RESULTS_RUN_FILE "result.json"
/* Inside a run's folder. */
#define RESULTS_PROFILES_FOLDER "profiles"

enum {
    RESULTS_MAX_REPEAT = 100000
};

enum run_kind {
    RUN_TIMING,
    RUN_WARM_UP,
    RUN_GPU_METRICS,
};

enum run_status {
    RUN_OK,
    RUN_FAILED,
    RUN_TIMEOUT,
    RUN_MISSING,
    RUN_STATUS_COUNT,
};

enum machine_fact {
    MACHINE_CPU,
    MACHINE_GPU,
    MACHINE_DRIVER,
    MACHINE_CUDA,
    MACHINE_PROFSHIM,
    MACHINE_FACT_COUNT,
};

extern const char *const run_status_names[RUN_STATUS_COUNT];
extern const char *const machine_fact_names[MACHINE_FACT_COUNT];

struct results_variant {
    const char *name;
    /* NULL for the suite's first variant. */
    const char *baseline;
};

/* Zeroed is empty. Texts are borrowed, unless they are in the pool. */
struct results_suite {
    LIST(struct results_variant) variants;
    LIST(const char *) benchmarks;
    int64_t repeat;
    /* NULL where it is not known. */
    const char *machine[MACHINE_FACT_COUNT];
    struct pool pool;
};

struct results_run {
    const char *variant;
    const char *benchmark;
    enum run_kind kind;
    enum run_status status;
    /* The whole script's. It may be MISSING, and the message NULL. */
    int64_t wall_ns;
    const char *message;
};

/* The number counts from 1, and is not used for GPU metrics. */
const char *results_run_folder(struct pool *pool, const char *results, const char *variant,
                               const char *benchmark, enum run_kind kind, int64_t number);

bool results_has_suite(const char *results);
bool results_run_is_finished(const char *run_folder);

/*
 * These complain on failure. The folders must exist, and a file appears whole or not at all. Names
 * must be UTF-8. Free a suite that was read, also after a failure.
 */
bool results_write_suite(const char *results, const struct results_suite *suite);
bool results_read_suite(const char *results, struct results_suite *suite);
bool results_write_run(const char *run_folder, const struct results_run *run);
bool results_read_run(const char *run_folder, struct results_run *run, struct pool *pool);

void results_free_suite(struct results_suite *suite);

#endif
