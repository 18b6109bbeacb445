#include "preload/thread/sample_ring.h"

#include "preload/counters/perf_group.h"
#include "preload/support/clock.h"
#include "preload/support/index.h"
#include "preload/thread/cpu_timer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>

enum {
    /* About a second's samples, for a signal handler that blocks ours. */
    RING_PAGES = 2,
    /* Rings are locked memory, of which the program may need its share. */
    MAX_RINGS = 512,
    /* The clock's period varies, so that no rhythm of the program's can keep step with it. */
    SAMPLES_OF_A_PERIOD = 16,
    PERIOD_SPREAD_PERCENT = 20,
    /*
     * Each sample is an interrupt, which takes up to 100 us in a virtual machine. A long run needs
     * fewer, so a period that may grow is this fraction of the time so far, up to a limit.
     */
    SAMPLES_BEFORE_SLOWING = 200,
    MAX_SLOWING = 5,
    /* A fault sample stands for at most this fraction of the thread's faults so far. */
    FAULT_SAMPLES_OF_A_PERIOD = 16,
};

/* Primes, so that a loop which faults in several places has each of them sampled. */
static const uint64_t fault_periods[] = {SHORTEST_FAULT_PERIOD, 31, 61, 127, 251, 509, 1021};

/* The words of a PERF_RECORD_SAMPLE. */
enum {
    WORD_PC = 1,
    WORD_TIME,
    WORD_ID,
    WORD_COUNT,
};

static _Atomic int ring_count;
static THREAD_LOCAL int own_descriptors[2];

static bool control(const struct sampled_event *event, unsigned long request, uintptr_t argument)
{
    return syscall(SYS_ioctl, event->descriptor, request, argument) == 0;
}

static bool open_event(struct sampled_event *event, uint64_t config, int leader)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .config = config,
        .sample_period = event->period,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_READ,
        .disabled = leader < 0,
        .exclude_kernel = true,
        .exclude_hv = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
    };
    struct f_owner_ex owner = {F_OWNER_TID, system_thread_id()};
    int descriptor = descriptor_adopt_if_spare(perf_open(&attributes, PERF_THIS_THREAD, leader));

    event->descriptor = descriptor;
    own_descriptors[leader >= 0] = descriptor;
    return descriptor >= 0 && syscall(SYS_fcntl, descriptor, F_SETOWN_EX, &owner) == 0 &&
           syscall(SYS_fcntl, descriptor, F_SETSIG, SAMPLER_SIGNAL) == 0 &&
           syscall(SYS_fcntl, descriptor, F_SETFL, O_ASYNC) == 0;
}

static bool map(struct sample_ring *ring)
{
    ring->page = perf_map(ring->clock.descriptor, RING_PAGES, true);
    if (!ring->page) {
        errno = ENOMEM;
        return false;
    }
    ring_count++;
    /* Older kernels map it at its first use, which would count as the program's page fault. */
    (void)*(volatile const __u64 *)&ring->page->data_head;
    return true;
}

static const char *explain(int error)
{
    if (error == ENOMEM) {
        return "too little locked memory for so many threads; raise `ulimit -l`";
    }
    return error == EMFILE ? "too few descriptors for so many threads; raise `ulimit -n`"
                           : "perf events are not available; see `profshim doctor`";
}

const char *sample_ring_open(struct sample_ring *ring, uint64_t period_ns, uint64_t first_period_ns,
                             uint32_t phase)
{
    *ring = (struct sample_ring){
        .clock = {.descriptor = -1, .period = first_period_ns},
        .faults = {.descriptor = -1, .period = 1 + (fault_periods[0] * phase >> 32)},
        .mean_period_ns = period_ns,
        .is_in_first_period = true,
    };
    if (ring_count >= MAX_RINGS) {
        return "over 512 threads are running";
    }
    bool is_open =
        open_event(&ring->clock, PERF_COUNT_SW_TASK_CLOCK, -1) && map(ring) &&
        open_event(&ring->faults, PERF_COUNT_SW_PAGE_FAULTS, ring->clock.descriptor) &&
        control(&ring->faults, PERF_EVENT_IOC_SET_OUTPUT, (uintptr_t)ring->clock.descriptor) &&
        control(&ring->clock, PERF_EVENT_IOC_ID, (uintptr_t)&ring->clock_id);
    const char *failure = is_open ? NULL : explain(errno);

    if (!is_open) {
        sample_ring_close(ring);
    }
    return failure;
}

void sample_ring_restart_in_child(void)
{
    ring_count = 0;
}

void sample_ring_close(struct sample_ring *ring)
{
    if (ring->mean_period_ns != 0) {
        ring_count -= ring->page != NULL;
        perf_unmap(ring->page, RING_PAGES);
        descriptor_release(ring->faults.descriptor);
        descriptor_release(ring->clock.descriptor);
    }
    *ring = (struct sample_ring){0};
}

/* If the program has taken the descriptor, only unmapping the ring can stop its signals. */
static void lose(struct sample_ring *ring)
{
    sample_ring_close(ring);
    ring->was_lost = true;
}

void sample_ring_pause(struct sample_ring *ring, bool paused)
{
    if (ring->page &&
        !(descriptor_is_ours(ring->clock.descriptor) &&
          control(&ring->clock, paused ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE, 0))) {
        lose(ring);
    }
}

static const uint64_t *word_at(const struct sample_ring *ring, uint64_t record, unsigned word)
{
    const char *data = (const char *)ring->page + ring->page->data_offset;

    return (const void *)(data +
                          ((record + word * sizeof(uint64_t)) & (ring->page->data_size - 1)));
}

static uint64_t clock_weight(struct sample_ring *ring, uint64_t count_ns)
{
    ring->samples_left--;
    if (!ring->is_in_first_period) {
        return ring->clock.period;
    }
    /* It is a random part of a whole one, so that a short thread has its fair chance. */
    return count_ns < 2 * ring->clock.period ? ring->mean_period_ns
           : ring->clock.count == 0          ? 0
                                             : ring->clock.period;
}

/* The first period is a random part of a whole one, as the clock's is. A new one begins early. */
static uint64_t fault_weight(const struct sampled_event *faults, uint64_t count)
{
    if (faults->count == 0) {
        return SHORTEST_FAULT_PERIOD;
    }
    return count - faults->count < faults->period ? count - faults->count : faults->period;
}

bool sample_ring_take(struct sample_ring *ring, struct ring_sample *sample)
{
    bool is_found = false;

    while (!is_found && sample_ring_has_samples(ring)) {
        uint64_t record = ring->page->data_tail;
        const struct perf_event_header *header = (const void *)word_at(ring, record, 0);
        ring->has_overflowed |= header->type == PERF_RECORD_LOST;
        is_found = header->type == PERF_RECORD_SAMPLE;
        if (is_found) {
            uint64_t count = *word_at(ring, record, WORD_COUNT);
            sample->is_fault = *word_at(ring, record, WORD_ID) != ring->clock_id;
            sample->pc = *word_at(ring, record, WORD_PC);
            sample->time_ns = *word_at(ring, record, WORD_TIME);
            struct sampled_event *event = sample->is_fault ? &ring->faults : &ring->clock;
            sample->weight =
                sample->is_fault ? fault_weight(event, count) : clock_weight(ring, count);
            event->count = count;
        }
        __atomic_store_n(&ring->page->data_tail, record + header->size, __ATOMIC_RELEASE);
    }
    return is_found;
}

static bool set_period(struct sampled_event *event, uint64_t period)
{
    bool is_set = descriptor_is_ours(event->descriptor) &&
                  control(event, PERF_EVENT_IOC_PERIOD, (uintptr_t)&period);

    event->period = is_set ? period : event->period;
    return is_set;
}

static uint64_t draw_period(const struct sample_ring *ring, bool may_slow)
{
    uint64_t mean_ns = ring->mean_period_ns;
    uint64_t slowed_ns = ring->clock.count / SAMPLES_BEFORE_SLOWING;

    if (may_slow && slowed_ns > mean_ns) {
        mean_ns = slowed_ns < MAX_SLOWING * mean_ns ? slowed_ns : MAX_SLOWING * mean_ns;
    }
    uint64_t spread_ns = mean_ns * PERIOD_SPREAD_PERCENT / 100;
    return mean_ns - spread_ns / 2 + index_hash((struct index_key){clock_ticks(), 0}) % spread_ns;
}

void sample_ring_adjust(struct sample_ring *ring, bool may_slow)
{
    uint64_t fault_period = ring->faults.count > 0 ? fault_periods[0] : ring->faults.period;

    if (!ring->page) {
        return;
    }
    for (size_t i = 0; i < sizeof fault_periods / sizeof *fault_periods; i++) {
        if (ring->faults.count >= fault_periods[i] * FAULT_SAMPLES_OF_A_PERIOD) {
            fault_period = fault_periods[i];
        }
    }
    if (fault_period != ring->faults.period) {
        set_period(&ring->faults, fault_period);
    }
    if (ring->samples_left < 0) {
        if (!set_period(&ring->clock, draw_period(ring, may_slow))) {
            lose(ring);
        }
        ring->samples_left = SAMPLES_OF_A_PERIOD;
        ring->is_in_first_period = false;
    }
}

bool sample_ring_sent(const siginfo_t *signal)
{
    return signal->si_code == POLL_IN && signal->si_fd > 0 &&
           (signal->si_fd == own_descriptors[0] || signal->si_fd == own_descriptors[1]);
}
