/* The first GPU, through its driver. Only for workers: a process that has used it cannot fork. */
#ifndef TOOLS_SUITE_GPU_H
#define TOOLS_SUITE_GPU_H

#include "tools/suite/suite.h"

/* What is not known is "". */
struct gpu_description {
    char name[256];
    char cuda_version[32];
};

void gpu_describe(struct gpu_description *description);

struct gpu_hold {
    int64_t held_bytes;
    /* What the benchmark's own context is expected to take. */
    int64_t context_bytes;
};

/* Takes all its memory but `left_bytes`, until this process ends. */
bool gpu_hold_back(int64_t left_bytes, struct gpu_hold *hold, struct step_outcome *outcome);

#endif
