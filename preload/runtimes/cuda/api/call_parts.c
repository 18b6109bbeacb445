#include "preload/runtimes/cuda/api/call_parts.h"

#include "preload/state/capture.h"
#include "preload/support/clock.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct index records;
static atomic_int open_captures;
/* Until when this thread's start-up has been counted. */
static THREAD_LOCAL uint64_t startup_until_ticks;

/* The driver starts once, so one thread at most uses this. */
static struct {
    const struct thread_state *_Atomic thread;
    uint64_t ticks;
    uint64_t events[RECORDING_MAX_EVENTS];
} driver_start;

static void add(record_ref call, struct record_call_parts amounts)
{
    struct index_key key = {call, 0};
    int saved_errno = errno;

    pthread_mutex_lock(&mutex);
    bool held = recording_hold();
    record_ref known = index_find(&records, key);
    struct record_call_parts *parts = known ? recording_at(known) : recording_append(sizeof *parts);
    if (parts && !known) {
        parts->call = call;
        index_insert(&records, key, recording_publish(parts, RECORD_CALL_PARTS));
    }
    if (parts) {
        parts->startup_ticks += amounts.startup_ticks;
        parts->queue_wait_ns += amounts.queue_wait_ns;
        parts->calls_in_capture += amounts.calls_in_capture;
    }
    recording_let_go(held);
    pthread_mutex_unlock(&mutex);
    errno = saved_errno;
}

static uint64_t api_call_start(const struct thread_state *thread)
{
    return thread->open[thread->api_level - 1].start_ticks;
}

void call_parts_mark_startup(struct thread_state *thread)
{
    record_ref call = recorder_api_call(thread);

    if (call == 0 || !capture_is_on()) {
        return;
    }
    uint64_t start = api_call_start(thread);
    uint64_t since = startup_until_ticks > start ? startup_until_ticks : start;

    startup_until_ticks = clock_ticks();
    add(call, (struct record_call_parts){.startup_ticks = startup_until_ticks - since});
}

void call_parts_end_call(struct thread_state *thread, const struct cuda_call *call)
{
    if (call->role != ROLE_START_UP || thread->api_level == 0) {
        return;
    }
    /* Programs choose a device again and again, but only the first time makes a context. */
    if (!call->is_mostly_idle || startup_until_ticks > api_call_start(thread)) {
        call_parts_mark_startup(thread);
    }
}

void call_parts_begin_driver_start(struct thread_state *thread)
{
    thread_read_events(thread, driver_start.events);
    driver_start.ticks = clock_ticks();
    driver_start.thread = thread;
}

bool call_parts_enter_incidental(struct thread_state *thread, const struct operation *operation,
                                 struct call_origin origin)
{
    bool held = recording_hold();

    thread->is_in_incidental_call = true;
    bool entered = recorder_enter(thread, operation, origin);
    thread->is_in_incidental_call = false;
    recording_let_go(held);
    return entered;
}

/* Opened only now, and dated back: a start that fails would leave an earlier one open for good. */
void call_parts_end_driver_start(struct thread_state *thread)
{
    static const struct operation operation = {.name = "cuInit",
                                               .id = (uintptr_t)&operation,
                                               .kind = CALL_API,
                                               .runtime = &cuda_runtime,
                                               .role = ROLE_START_UP};
    const struct thread_state *expected = thread;

    if (!atomic_compare_exchange_strong(&driver_start.thread, &expected, NULL)) {
        return;
    }
    bool entered = call_parts_enter_incidental(thread, &operation, (struct call_origin){0});
    if (entered) {
        struct open_call *open = &thread->open[thread->api_level - 1];
        open->start_ticks = driver_start.ticks;
        memcpy(open->start_events, driver_start.events, recording_event_bytes());
    }
    call_parts_mark_startup(thread);
    if (entered) {
        call_parts_leave(thread, (struct call_outcome){0});
    }
}

void call_parts_add_queue_wait(record_ref call, uint64_t ns)
{
    add(call, (struct record_call_parts){.queue_wait_ns = ns});
}

void call_parts_count_capture(bool begins)
{
    int open = open_captures;

    while ((begins || open > 0) &&
           !atomic_compare_exchange_weak(&open_captures, &open, open + (begins ? 1 : -1))) {
    }
}

void call_parts_check_capture(const struct thread_state *thread, const struct cuda_call *call)
{
    if (open_captures > 0 && cuda_call_gives_work(call) && recorder_api_call(thread) != 0 &&
        (call->role == ROLE_LAUNCH || strstr(call->name, "Async"))) {
        add(recorder_api_call(thread), (struct record_call_parts){.calls_in_capture = 1});
    }
}

void call_parts_forget(void)
{
    pthread_mutex_init(&mutex, NULL);
    records = (struct index){0};
}
