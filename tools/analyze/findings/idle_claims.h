/* The GPUs' idle time as the rules see it. A part that one finding claims is left to no other. */
#ifndef TOOLS_ANALYZE_FINDINGS_IDLE_CLAIMS_H
#define TOOLS_ANALYZE_FINDINGS_IDLE_CLAIMS_H

#include "tools/analyze/findings/rules.h"

/* Picks some of the process's gpu_idle items. */
struct idle_choice {
    bool (*includes)(const struct review *review, const struct profile_gpu_idle *idle,
                     const void *context);
    const void *context;
};

/*
 * The wall time that would be saved without those of them that are still unclaimed. GPUs run side
 * by side, so that is the most on any one, and no more than the longest span would shrink by.
 * Missing unless the idle time is charged.
 */
int64_t idle_unclaimed_ns(const struct review *review, struct idle_choice choice);
void idle_claim(const struct review *review, struct idle_choice choice);

/* The user's line, as in the review's `sites`, also for a sample inside CUDA; or missing. */
int64_t idle_site(const struct review *review, const struct profile_gpu_idle *idle);

#endif
