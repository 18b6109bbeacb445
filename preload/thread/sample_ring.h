/*
 * The kernel's samples of the calling thread: one for every so much CPU time, and one for every so
 * many page faults. Each puts its instruction in a ring buffer and sends SAMPLER_SIGNAL.
 *
 * Unlike a CPU timer, this does not wait for the kernel's tick. It samples user mode only, because
 * a signal that came during a system call would cut a sleep short. Safe in signal handlers.
 */
#ifndef PRELOAD_THREAD_SAMPLE_RING_H
#define PRELOAD_THREAD_SAMPLE_RING_H

#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    SHORTEST_FAULT_PERIOD = 13
};

struct sampled_event {
    int descriptor;
    uint64_t period;
    /* Its count at its latest sample. */
    uint64_t count;
};

/* Zeroed is closed. */
struct sample_ring {
    struct perf_event_mmap_page *page;
    struct sampled_event clock;
    struct sampled_event faults;
    uint64_t clock_id;
    uint64_t mean_period_ns;
    /* Clock samples until the next change of period. */
    int samples_left;
    bool is_in_first_period;
    /* Samples were dropped for lack of room. */
    bool has_overflowed;
    /* It was closed because the program had taken its descriptor. */
    bool was_lost;
};

struct ring_sample {
    bool is_fault;
    uintptr_t pc;
    /* On CLOCK_MONOTONIC. */
    uint64_t time_ns;
    /* The nanoseconds or faults that it stands for. */
    uint64_t weight;
};

/* Forgets any earlier ring, such as a fork's parent's. It starts paused. The phase, of 2^32, says
 * how early its first fault is sampled. Returns NULL, or why there is none. */
const char *sample_ring_open(struct sample_ring *ring, uint64_t period_ns, uint64_t first_period_ns,
                             uint32_t phase);
void sample_ring_restart_in_child(void);
/* Any thread may call this one. */
void sample_ring_close(struct sample_ring *ring);
void sample_ring_pause(struct sample_ring *ring, bool paused);
/* Takes the oldest sample out. False if there is none. */
bool sample_ring_take(struct sample_ring *ring, struct ring_sample *sample);
/* Changes the periods where that is due. The ring must have just been emptied. */
void sample_ring_adjust(struct sample_ring *ring, bool may_slow);
/* Whether the calling thread's ring sent it, even if that has since been closed. */
bool sample_ring_sent(const siginfo_t *signal);

static inline bool sample_ring_has_samples(const struct sample_ring *ring)
{
    return ring->page &&
           __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) != ring->page->data_tail;
}

#endif
