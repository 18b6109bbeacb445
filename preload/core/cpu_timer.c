#include "preload/core/cpu_timer.h"

#include "preload/support/system.h"

#include <sys/syscall.h>
#include <unistd.h>

/* Their addresses tell our timers' signals from the program's. */
static char tags[TIMER_ROTATION + 1];

bool cpu_timer_make(struct cpu_timer *timer, enum timer_purpose purpose)
{
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = SAMPLER_SIGNAL,
        .sigev_value.sival_ptr = &tags[purpose],
        ._sigev_un._tid = system_thread_id(),
    };

    /* Older libcs' timer_create allocates, which the child of a fork may not yet be able to. */
    timer->exists = syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer->id) == 0;
    return timer->exists;
}

static void arm(const struct cpu_timer *timer, const struct itimerspec *times,
                struct itimerspec *before)
{
    if (timer->exists) {
        syscall(SYS_timer_settime, timer->id, 0, times, before);
    }
}

void cpu_timer_set(struct cpu_timer *timer, uint64_t period_ns)
{
    struct timespec period = {(time_t)(period_ns / NS_PER_SECOND),
                              (long)(period_ns % NS_PER_SECOND)};

    timer->rest = (struct itimerspec){period, period};
    if (!timer->is_paused) {
        arm(timer, &timer->rest, NULL);
    }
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

enum timer_purpose cpu_timer_purpose(const siginfo_t *signal)
{
    const void *tag = signal->si_code == SI_TIMER ? signal->si_value.sival_ptr : NULL;

    if (tag == &tags[TIMER_SAMPLE]) {
        return TIMER_SAMPLE;
    }
    return tag == &tags[TIMER_ROTATION] ? TIMER_ROTATION : TIMER_NOT_OURS;
}
