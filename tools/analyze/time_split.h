/* A thread's life, or a GPU's span, in parts that add up to it. */
#ifndef TOOLS_ANALYZE_TIME_SPLIT_H
#define TOOLS_ANALYZE_TIME_SPLIT_H

#include "tools/profile/profile.h"

enum time_category {
    TIME_COMPUTE,
    TIME_SYSTEM,
    TIME_GPU_API,
    TIME_GPU_WAIT,
    TIME_BLOCKED,
    TIME_RUNNABLE,
    TIME_PROFSHIM,
    TIME_KERNEL,
    TIME_COMMUNICATION,
    TIME_COPY,
    TIME_IDLE,
    TIME_UNKNOWN,
    TIME_CATEGORY_COUNT,
};

/* As the `time` table has them, and in words. */
extern const char *const time_category_names[TIME_CATEGORY_COUNT];
extern const char *const time_category_labels[TIME_CATEGORY_COUNT];

struct time_split {
    /* Missing if it is not known. The parts are then 0. */
    int64_t total_ns;
    int64_t ns[TIME_CATEGORY_COUNT];
    /* The part of a thread's TIME_GPU_API that went on starting CUDA and loading code. */
    int64_t startup_ns;
};

/* One for each of the process's threads. Free the result. */
struct time_split *time_splits_of_threads(const struct process *process);
struct time_split time_split_of_gpu(const struct process *process, int64_t device);

#endif
