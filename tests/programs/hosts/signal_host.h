/* What the programs that handle and block signals share. */
#ifndef TESTS_PROGRAMS_HOSTS_SIGNAL_HOST_H
#define TESTS_PROGRAMS_HOSTS_SIGNAL_HOST_H

#include "../program.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

static volatile sig_atomic_t seen[NSIG];

static inline void count_signal(int number)
{
    seen[number]++;
}

/* The tests expect these two in the report, or else a note. */
static NOINLINE void work(void)
{
    empty_region("work");
    BURN(60)
}

static NOINLINE void other_work(void)
{
    BURN(30)
}

static inline unsigned long bits_of(const sigset_t *set)
{
    unsigned long bits = 0;

    for (int number = 1; number < NSIG; number++) {
        bits |= (unsigned long)(sigismember(set, number) == 1) << (number - 1);
    }
    return bits;
}

static inline void print_mask(const char *when)
{
    sigset_t mask;

    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0);
    printf("%s: mask %lx\n", when, bits_of(&mask));
    fflush(stdout);
}

static inline sigset_t every_signal(void)
{
    sigset_t set;

    sigfillset(&set);
    return set;
}

static inline sigset_t only(int number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static inline void change_mask(int how, sigset_t set)
{
    CHECK(sigprocmask(how, &set, NULL) == 0);
}

static inline pthread_t start_thread(void *(*routine)(void *))
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
    return thread;
}

#endif
