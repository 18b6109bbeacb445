/* Turns times of the GPU's records into ticks of the clock that times calls. One thread at a time.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_PAIRED_CLOCKS_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_PAIRED_CLOCKS_H

#include <stdint.h>

/* One moment on both clocks. */
struct clock_pair {
    uint64_t gpu_ns;
    uint64_t ticks;
    double ns_per_tick;
};

/* Safe in any thread. It calls CUPTI, so hold no lock that a buffer's callback takes. */
struct clock_pair paired_clocks_read(void);
/* The clocks drift apart, so add a pair now and then. */
void paired_clocks_add(struct clock_pair pair);
/* The ticks at that time, and their rate around then. The rate is 0 if there is no pair yet. */
struct clock_pair paired_clocks_at(uint64_t gpu_ns);

#endif
