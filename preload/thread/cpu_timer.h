/* A timer on the calling thread's CPU time, which sends it SAMPLER_SIGNAL. Safe in handlers. */
#ifndef PRELOAD_THREAD_CPU_TIMER_H
#define PRELOAD_THREAD_CPU_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Few programs use it, and it is ignored by default, so a reset handler cannot kill anyone. */
#define SAMPLER_SIGNAL SIGURG

/* Also the bits of what is due. */
enum timer_purpose {
    TIMER_NOT_OURS = 0,
    TIMER_SAMPLE = 1 << 0,
    TIMER_ROTATION = 1 << 1,
    TIMER_INVITATION = 1 << 2,
};

struct cpu_timer {
    int id;
    bool exists;
    bool is_paused;
    /* Stays set after a pause, until its user clears it. */
    bool was_paused;
    /* For its user to set at each signal. */
    bool has_fired;
    /* While it is paused, what it goes on with. */
    struct itimerspec rest;
};

void cpu_timer_start(void);
/*
 * Whether timers count time in the kernel too. An older kernel would send their signal in the
 * middle of a system call, which cuts a sleep short, so there they count user mode only.
 */
bool cpu_timer_sees_kernel(void);
/* The thread whose CPU clock this is. */
pid_t cpu_timer_thread_of(clockid_t clock);

/* Forgets any earlier timer, such as a fork's parent's, but not its pause. False if none can be
 * made. */
bool cpu_timer_make(struct cpu_timer *timer, enum timer_purpose purpose);
/* Makes one for another thread, which fires at the first tick that finds that running. */
void cpu_timer_invite(struct cpu_timer *timer, pid_t thread);
/* It fires after the first time, and again after each period. */
void cpu_timer_set(struct cpu_timer *timer, uint64_t first_ns, uint64_t period_ns);
/* Has a paused timer fire once, at the next tick. */
void cpu_timer_probe(const struct cpu_timer *timer);
void cpu_timer_pause(struct cpu_timer *timer);
void cpu_timer_resume(struct cpu_timer *timer);
void cpu_timer_delete(struct cpu_timer *timer);
/* The kernel looks at timers only at its tick, so they fire up to this much late. */
uint64_t cpu_timer_tick_ns(void);
enum timer_purpose cpu_timer_purpose(const siginfo_t *signal);

#endif
