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

void cpu_timer_set(const struct cpu_timer *timer, uint64_t period_ns)
{
    struct timespec period = {(time_t)(period_ns / NS_PER_SECOND),
                              (long)(period_ns % NS_PER_SECOND)};

    if (timer->exists) {
        syscall(SYS_timer_settime, timer->id, 0, &(struct itimerspec){period, period}, NULL);
    }
}

void cpu_timer_delete(struct cpu_timer *timer)
{
    if (timer->exists) {
        syscall(SYS_timer_delete, timer->id);
        timer->exists = false;
    }
}

enum timer_purpose cpu_timer_purpose(const siginfo_t *signal)
{
    const void *tag = signal->si_code == SI_TIMER ? signal->si_value.sival_ptr : NULL;

    if (tag == &tags[TIMER_SAMPLE]) {
        return TIMER_SAMPLE;
    }
    return tag == &tags[TIMER_ROTATION] ? TIMER_ROTATION : TIMER_NOT_OURS;
}
