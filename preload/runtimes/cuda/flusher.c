#include "preload/runtimes/cuda/flusher.h"

#include "preload/runtimes/cuda/activity.h"
#include "preload/runtimes/cuda/cupti/buffers.h"
#include "preload/runtimes/cuda/cupti/device_times.h"
#include "preload/runtimes/cuda/cupti/driver.h"
#include "preload/runtimes/cuda/memory/paging.h"
#include "preload/state/notes.h"
#include "preload/state/recording.h"
#include "preload/support/libc.h"
#include "preload/support/system.h"

#include <semaphore.h>
#include <sys/syscall.h>

enum {
    PERIOD_NS = 250 * 1000 * 1000,
    POLL_NS = 200 * 1000,
    /* A signal handler that ends the process may have interrupted the holder of CUPTI's lock. */
    PATIENCE_NS = NS_PER_SECOND,
};

enum state {
    ABSENT,
    RUNNING,
    ASKED_TO_STOP,
    ASKED_TO_FINISH,
};

static _Atomic enum state state;
static sem_t wake_up;
static void (*prepare_thread)(void);
/* No call has given the GPU work since the latest flush began. */
static atomic_bool is_quiet;
/* The latest period brought no work, although buffers are out. */
static atomic_bool is_behind;

void flusher_expect_records(void)
{
    if (is_quiet) {
        is_quiet = false;
    }
    if (recording_has_flag(RECORDING_GPU_FLUSHED)) {
        recording_clear_flag(RECORDING_GPU_FLUSHED);
    }
}

void flusher_catch_up(void)
{
    if (is_behind && atomic_exchange(&is_behind, false) && state == RUNNING) {
        activity_flush(false);
    }
}

static void pair_clocks(void)
{
    if (!recording_has_flag(RECORDING_CUPTI_LOST)) {
        device_times_pair_clocks();
    }
}

void flusher_flush_all(void)
{
    bool flushed = activity_flush(true);

    paging_finish();
    pair_clocks();
    device_times_charge_all_gaps();
    if (flushed) {
        recording_set_flag(RECORDING_GPU_FLUSHED);
    }
}

/* The CPU's faults on managed memory need no call. */
static bool expects_records(void)
{
    return !is_quiet || !buffers_are_all_back() || recording_has_flag(RECORDING_PAGING_SEEN);
}

/* If that leaves nothing behind, the recording is complete until the next call. */
static void flush_finished_work(void)
{
    is_quiet = true;
    bool flushed = activity_flush(false);

    is_behind = !buffers_brought_work() && !buffers_are_all_back();
    device_times_settle();
    pair_clocks();
    device_times_charge_old_gaps();
    if (flushed && !expects_records()) {
        device_times_charge_all_gaps();
        recording_set_flag(RECORDING_GPU_FLUSHED);
    }
    /* Also where a call has come between the test above and the flag. */
    if (expects_records()) {
        recording_clear_flag(RECORDING_GPU_FLUSHED);
    }
}

static void sleep_for_period(void)
{
    uint64_t deadline_ns = system_clock_ns(CLOCK_REALTIME) + PERIOD_NS;

    sem_timedwait(&wake_up, &(struct timespec){(time_t)(deadline_ns / NS_PER_SECOND),
                                               (long)(deadline_ns % NS_PER_SECOND)});
}

static void *keep_flushing(void *unused)
{
    prepare_thread();
    for (sleep_for_period(); state == RUNNING; sleep_for_period()) {
        driver_record_gpus();
        if (state == RUNNING) {
            flush_finished_work();
        }
    }
    if (state == ASKED_TO_FINISH) {
        flusher_flush_all();
        driver_record_gpus();
    }
    state = ABSENT;
    return unused;
}

void flusher_start(void (*prepare)(void))
{
    pthread_t thread;

    sem_init(&wake_up, 0, 0);
    prepare_thread = prepare;
    state = RUNNING;
    int error = libc_start_own_thread(&thread, NULL, keep_flushing);
    if (error == 0) {
        pthread_detach(thread);
    } else {
        state = ABSENT;
        note_add("a kill or _exit would lose GPU records: no thread could be made: %s",
                 system_error_text(error));
    }
}

static bool end_thread(enum state request)
{
    enum state expected = RUNNING;
    uint64_t deadline_ns = system_clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;

    if (!atomic_compare_exchange_strong(&state, &expected, request)) {
        return false;
    }
    sem_post(&wake_up);
    while (state != ABSENT && system_clock_ns(CLOCK_MONOTONIC) < deadline_ns) {
        /* Unlike nanosleep, this is no cancellation point. */
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = POLL_NS}, NULL);
    }
    return true;
}

bool flusher_stop(void)
{
    return end_thread(ASKED_TO_STOP);
}

void flusher_finish(void)
{
    end_thread(ASKED_TO_FINISH);
}

void flusher_forget(void)
{
    state = ABSENT;
}
