#include "preload/thread/cpu_timer.h"

#include "preload/support/system.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

/*
 * The kernel numbers a thread's clocks by its id, inverted, and these bits. Both advance only by
 * the ticks that find the thread running, so a sample never stands for work between ticks.
 */
enum {
    CLOCK_OF_ALL_TICKS = 4,
    CLOCK_OF_USER_TICKS = 5,
    CLOCK_KIND_BITS = 3,
};

/* Of CONFIG_POSIX_CPU_TIMERS_TASK_WORK, as major * 1000 + minor. */
#if defined(__x86_64__)
#define FIRST_PATIENT_KERNEL 5010
#else
#define FIRST_PATIENT_KERNEL 5017
#endif

static bool sees_kernel;
static uint64_t tick_ns;

/* Their addresses tell our timers' signals from the program's. */
static char tags[TIMER_INVITATION + 1];

static clockid_t clock_of(pid_t thread, unsigned kind)
{
    return (clockid_t)(~(unsigned)thread << CLOCK_KIND_BITS | kind);
}

pid_t cpu_timer_thread_of(clockid_t clock)
{
    return ~(clock >> CLOCK_KIND_BITS);
}

void cpu_timer_start(void)
{
    struct utsname system = {0};
    struct timespec tick = {0};
    char *rest = NULL;

    uname(&system);
    long major = strtol(system.release, &rest, 10);
    sees_kernel = major * 1000 + strtol(rest + (*rest == '.'), NULL, 10) >= FIRST_PATIENT_KERNEL;
    syscall(SYS_clock_getres, clock_of(0, CLOCK_OF_ALL_TICKS), &tick);
    tick_ns = (uint64_t)tick.tv_nsec;
}

bool cpu_timer_sees_kernel(void)
{
    return sees_kernel;
}

static bool make_for(pid_t thread, struct cpu_timer *timer, enum timer_purpose purpose)
{
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = SAMPLER_SIGNAL,
        .sigev_value.sival_ptr = &tags[purpose],
        ._sigev_un._tid = thread,
    };
    clockid_t clock = clock_of(thread, sees_kernel ? CLOCK_OF_ALL_TICKS : CLOCK_OF_USER_TICKS);

    /* Turns need no samples, and must go on in a thread that few ticks find running. */
    if (purpose == TIMER_ROTATION && sees_kernel) {
        clock = CLOCK_THREAD_CPUTIME_ID;
    }
    /* Older libcs' timer_create allocates, which the child of a fork may not yet be able to. */
    timer->exists = syscall(SYS_timer_create, clock, &event, &timer->id) == 0;
    return timer->exists;
}

bool cpu_timer_make(struct cpu_timer *timer, enum timer_purpose purpose)
{
    return make_for(system_thread_id(), timer, purpose);
}

static void arm(const struct cpu_timer *timer, const struct itimerspec *times,
                struct itimerspec *before)
{
    if (timer->exists) {
        syscall(SYS_timer_settime, timer->id, 0, times, before);
    }
}

static struct timespec span_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

void cpu_timer_set(struct cpu_timer *timer, uint64_t first_ns, uint64_t period_ns)
{
    timer->rest = (struct itimerspec){span_of(period_ns), span_of(first_ns)};
    if (!timer->is_paused) {
        arm(timer, &timer->rest, NULL);
    }
}

void cpu_timer_probe(const struct cpu_timer *timer)
{
    arm(timer, &(struct itimerspec){.it_value = span_of(1)}, NULL);
}

void cpu_timer_invite(struct cpu_timer *timer, pid_t thread)
{
    make_for(thread, timer, TIMER_INVITATION);
    cpu_timer_probe(timer);
}

static int64_t ns_left(const struct itimerspec *times)
{
    return times->it_value.tv_sec * NS_PER_SECOND + times->it_value.tv_nsec;
}

void cpu_timer_pause(struct cpu_timer *timer)
{
    int64_t left_before_ns = ns_left(&timer->rest);

    if (timer->is_paused) {
        return;
    }
    timer->is_paused = true;
    timer->was_paused = true;
    arm(timer, &(struct itimerspec){0}, &timer->rest);
    /* One that is due waits for the kernel's tick, and meanwhile tells of its next period. */
    bool is_due = !timer->has_fired && ns_left(&timer->rest) > left_before_ns;
    if (left_before_ns > 0 && (is_due || ns_left(&timer->rest) == 0)) {
        timer->rest.it_value = (struct timespec){.tv_nsec = 1};
    }
    timer->has_fired = false;
}

void cpu_timer_resume(struct cpu_timer *timer)
{
    if (timer->is_paused) {
        timer->is_paused = false;
        arm(timer, &timer->rest, NULL);
    }
}

void cpu_timer_delete(struct cpu_timer *timer)
{
    if (timer->exists) {
        syscall(SYS_timer_delete, timer->id);
    }
    *timer = (struct cpu_timer){0};
}

uint64_t cpu_timer_tick_ns(void)
{
    return tick_ns;
}

enum timer_purpose cpu_timer_purpose(const siginfo_t *signal)
{
    uintptr_t position = (uintptr_t)signal->si_value.sival_ptr - (uintptr_t)tags;

    return signal->si_code == SI_TIMER && position < sizeof tags ? (enum timer_purpose)position
                                                                 : TIMER_NOT_OURS;
}
