/*
 * How long a thread has slept is its wall time less its CPU time, and reading that takes system
 * calls. So it is read only after a call that was long, and now and then before one, so that
 * earlier sleeps are not taken for that call's. Of brief calls, only a few are measured.
 */
#include "preload/recorder/blocking.h"

#include "preload/recorder/busy.h"
#include "preload/recorder/recorder_steps.h"
#include "preload/state/running_flag.h"
#include "preload/support/amounts.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Of shorter calls, one is measured for about this much of their time, and stands for all. */
    LONG_CALL_NS = 250 * 1000,
    /* No thread falls asleep and wakes sooner. */
    SHORTEST_SLEEP_NS = 2000,
    /* The clock is read again before a call after this long; sooner if switches are not seen. */
    STALE_AFTER_NS = 1000 * 1000,
    STALE_WITHOUT_RING_NS = 100 * 1000,
};

DEFINE_RUNTIME(blocking_runtime, .name = "blocking");

struct blocking_search {
    struct thread_state *thread;
    const char *name;
    struct memo_start start;
    record_ref path;
    record_ref found;
};

static uint64_t ns_between(const struct sleep_clock *clock, uint64_t start, uint64_t end)
{
    return (uint64_t)(int64_t)((double)(int64_t)excess(end, start) * clock->ns_per_tick);
}

/* Not in our own work, nor in a runtime's call, which has that time already. */
static ALWAYS_INLINE struct thread_state *followed_thread(void)
{
    struct thread_state *thread = session_running ? current_thread : NULL;

    if (!thread || !thread->in_use || thread_is_busy(thread) || blocking_runtime.is_left_out) {
        return NULL;
    }
    uintptr_t into_own_stack =
        (uintptr_t)__builtin_frame_address(0) - (uintptr_t)thread->sampler_stack;
    bool is_in_leaf = thread->api_level != 0 && !thread->open[thread->api_level - 1].api.is_scope;
    return into_own_stack < sizeof thread->sampler_stack || is_in_leaf ? NULL : thread;
}

/* The kernel rewrites the ring's first page whenever the thread gets a CPU. 0 if it does not. */
static ALWAYS_INLINE uint32_t count_switches(const struct thread_state *thread)
{
    const struct perf_event_mmap_page *page = thread->sampling.ring.page;

    return page && !thread->sample_timer.is_paused ? __atomic_load_n(&page->lock, __ATOMIC_RELAXED)
                                                   : 0;
}

static long count_sleeps(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* False in the child of a vfork, which has its parent's memory but cannot read its clock. */
static bool read_sleep_clock(struct thread_state *thread)
{
    struct sleep_clock *clock = &thread->sleep_clock;
    uint64_t cpu_ns = system_clock_ns(thread->counters.thread.cpu_clock);
    uint64_t ticks = clock_ticks();
    long sleeps = count_sleeps();

    if (cpu_ns == 0) {
        return false;
    }
    clock->ns_per_tick = clock_ns_per_tick();
    /* A thread that was only preempted has not slept. */
    if (clock->ticks != 0 && sleeps != clock->sleeps) {
        uint64_t ns = excess(ns_between(clock, clock->ticks, ticks), cpu_ns - clock->cpu_ns);
        clock->asleep_ns += excess(ns, clock->skipped_ns);
    }
    clock->skipped_ns = 0;
    clock->ticks = ticks;
    clock->switches = count_switches(thread);
    clock->stale_at_ticks =
        ticks +
        (uint64_t)((clock->switches ? STALE_AFTER_NS : STALE_WITHOUT_RING_NS) / clock->ns_per_tick);
    clock->cpu_ns = cpu_ns;
    clock->sleeps = sleeps;
    return true;
}

static COLD bool refresh(struct thread_state *thread)
{
    int saved_errno = errno;

    start_being_busy(thread);
    bool is_read = read_sleep_clock(thread);
    stop_being_busy(thread);
    errno = saved_errno;
    return is_read;
}

void blocking_begin(struct blocking_call *call)
{
    struct thread_state *thread = followed_thread();

    call->start_ticks = 0;
    if (!thread) {
        return;
    }
    uint64_t ticks = clock_ticks();
    /* A switch outside any call that is timed may have been a sleep. */
    if (UNLIKELY(ticks >= thread->sleep_clock.stale_at_ticks ||
                 count_switches(thread) != thread->sleep_clock.switches)) {
        ticks = refresh(thread) ? thread->sleep_clock.ticks : 0;
    }
    *call = (struct blocking_call){ticks, thread->sleep_clock.asleep_ns,
                                   thread->sleep_clock.switches, -1};
}

static void search_slowly(void *argument)
{
    struct blocking_search *search = argument;
    struct thread_state *thread = search->thread;

    if (search->path == 0) {
        walk_from_frame(&thread->walk, search->start.frame, thread->stack, search->start.epoch);
        search->path = call_tree_add_walk(thread, true);
        memo_store(&thread->memo, search->start, &thread->walk, search->path);
    }
    search->found = search->path ? call_tree_add_blocking(thread, search->path, search->name) : 0;
}

static record_ref find_record(struct thread_state *thread, const char *name,
                              const struct machine_frame *frame)
{
    struct blocking_search search = {
        .thread = thread, .name = name, .start = {frame, (uintptr_t)name, modules_epoch()}};

    search.path = memo_find(&thread->memo, search.start);
    search.found = index_find(&thread->records, call_tree_blocking_key(search.path, name));
    if (!search.found) {
        /* Sleeping does not make a shell or `make` worth a report of its own. */
        thread->is_in_incidental_call = true;
        recorder_work_aside(thread, search_slowly, &search);
        thread->is_in_incidental_call = false;
    }
    return search.found;
}

/* Brief calls are known only by the one that stands for them all, as code is by its samples. */
static void add_to_history(struct thread_state *thread, record_ref record, bool is_brief,
                           uint64_t ns)
{
    uint64_t ticks = clock_ticks();
    uint64_t asleep_ticks = (uint64_t)((double)ns / thread->sleep_clock.ns_per_tick);

    host_history_add(
        thread_history(thread),
        is_brief ? (struct host_activity){HOST_SAMPLE, record, ticks, {ns}}
                 : (struct host_activity){HOST_BLOCKED, record, ticks - asleep_ticks, {ticks}});
}

static bool is_file(int descriptor)
{
    struct stat status;

    return syscall(SYS_fstat, descriptor, &status) == 0 &&
           (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode));
}

/* The call stands for `weight` calls. */
static void charge(struct thread_state *thread, const struct blocking_call *call, const char *name,
                   const struct machine_frame *frame, uint64_t length_ns, uint64_t weight)
{
    struct sleep_clock *clock = &thread->sleep_clock;
    uint64_t ns =
        read_sleep_clock(thread) ? lesser(length_ns, excess(clock->asleep_ns, call->asleep_ns)) : 0;

    /* This may be a signal handler's call, inside another that must not count it again. */
    clock->asleep_ns -= ns;
    if (ns == 0 || !capture_is_on()) {
        return;
    }
    bool held = recording_hold();
    record_ref found = find_record(thread, name, frame);
    if (found) {
        struct record_blocking *record = recording_at(found);
        if (record->count == 0) {
            record->is_on_file = is_file(call->descriptor);
        }
        record->count += weight;
        record->ns += ns * weight;
        add_to_history(thread, found, weight > 1, ns * weight);
    }
    recording_heartbeat();
    recording_let_go(held);
}

/* The clock is read just before the one that is measured, so that no other's sleep is in it. */
static void end_brief_call(struct thread_state *thread, const struct blocking_call *call,
                           const char *name, const struct machine_frame *frame, uint64_t ns)
{
    struct sleep_clock *clock = &thread->sleep_clock;

    clock->brief_calls++;
    clock->brief_ns += ns;
    if (clock->brief_calls <= clock->calls_to_skip) {
        clock->skipped_ns += ns;
        if (clock->brief_calls == clock->calls_to_skip) {
            read_sleep_clock(thread);
        } else if (call->switches != 0) {
            /* It has just paid for a switch. A later call that is only preempted must show so. */
            clock->sleeps = count_sleeps();
            clock->switches = count_switches(thread);
        }
        return;
    }
    charge(thread, call, name, frame, ns, clock->brief_calls);
    /* At random, so that no loop keeps step with it. */
    uint64_t mean_count = LONG_CALL_NS * clock->brief_calls / clock->brief_ns;
    clock->calls_to_skip = index_hash((struct index_key){clock->ticks, 0}) % (2 * mean_count - 1);
    clock->brief_calls = 0;
    clock->brief_ns = 0;
}

void blocking_end(const struct blocking_call *call, const char *name)
{
    struct thread_state *thread = call->start_ticks ? followed_thread() : NULL;

    if (!thread || (call->switches != 0 && call->switches == count_switches(thread))) {
        return;
    }
    uint64_t ns = ns_between(&thread->sleep_clock, call->start_ticks, clock_ticks());
    if (ns < SHORTEST_SLEEP_NS) {
        return;
    }
    const struct machine_frame *frame = MACHINE_FRAME();
    int saved_errno = errno;
    start_being_busy(thread);
    if (ns >= LONG_CALL_NS) {
        charge(thread, call, name, frame, ns, 1);
    } else {
        end_brief_call(thread, call, name, frame, ns);
    }
    stop_being_busy(thread);
    errno = saved_errno;
}
