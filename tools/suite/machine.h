/* The machine that a suite runs on: what the results say about it, and its first GPU. */
#ifndef TOOLS_SUITE_MACHINE_H
#define TOOLS_SUITE_MACHINE_H

#include "tools/suite/suite.h"

void machine_describe(struct suite *suite);

struct gpu_hold {
    int64_t held_bytes;
    /* What the benchmark's own context is expected to take. */
    int64_t context_bytes;
};

/*
 * Takes all the GPU's memory but `left_bytes`, until this process ends. Only for workers: a process
 * that has used the GPU's driver cannot fork.
 */
bool machine_hold_gpu_memory(int64_t left_bytes, struct gpu_hold *hold,
                             struct step_outcome *outcome);

#endif
