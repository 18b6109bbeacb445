/*
 * What the profilers are run on.
 * Usage: workload calls|deep|varied|threads|starts|switches|compute|branch|children COUNT
 */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    DEPTH = 10,
    SITES = 4,
    GREAT_DEPTH = 200,
    /* Varied calls take one of two lines at each of this many levels, spread over the stack. */
    FORKS = 10,
    /* About as many as a framework makes for one operation. */
    CALLS_A_VISIT = 16,
};

void tiny(void);

static long count;

static __attribute__((noinline)) void descend(int depth, long calls)
{
    if (depth > 1) {
        descend(depth - 1, calls);
    }
    for (long made = 0; depth == 1 && made < calls; made += SITES) {
        tiny();
        tiny();
        tiny();
        tiny();
    }
    /* Keeps the recursion from becoming a loop. */
    __asm__ __volatile__("");
}

/* Each frame fills a cache line, as real ones do. */
static __attribute__((noinline)) void descend_far(int depth, unsigned turns, long calls)
{
    volatile char room[64];
    bool forks = depth % (GREAT_DEPTH / FORKS) == 0;

    if (depth == 1) {
        descend(1, calls);
        room[0] = 0;
    } else if (forks && turns % 2 == 1) {
        descend_far(depth - 1, turns / 2, calls);
        room[1] = 0;
    } else {
        descend_far(depth - 1, forks ? turns / 2 : turns, calls);
        room[2] = 0;
    }
    (void)room;
}

static void *make_half_the_calls(void *unused)
{
    descend(DEPTH, count / 2);
    return unused;
}

static bool call_on_two_threads(void)
{
    pthread_t other;

    if (pthread_create(&other, NULL, make_half_the_calls, NULL) != 0) {
        return false;
    }
    make_half_the_calls(NULL);
    return pthread_join(other, NULL) == 0;
}

static void compute(void)
{
    static volatile unsigned sink;
    unsigned state = sink;

    for (long step = 0; step < count; step++) {
        state = state * state + 1;
    }
    sink = state;
}

static void *do_nothing(void *unused)
{
    return unused;
}

static bool start_empty_threads(void)
{
    bool is_done = true;

    for (long i = 0; i < count && is_done; i++) {
        pthread_t thread;
        is_done =
            pthread_create(&thread, NULL, do_nothing, NULL) == 0 && pthread_join(thread, NULL) == 0;
    }
    return is_done;
}

static sem_t turns[2];

static void *take_turns(void *own)
{
    sem_t *other = own == &turns[0] ? &turns[1] : &turns[0];

    for (long i = 0; i < count / 2; i++) {
        sem_wait(own);
        sem_post(other);
    }
    return NULL;
}

/* Two threads wake each other on one CPU, and do nothing else. */
static bool switch_threads(void)
{
    cpu_set_t one;
    pthread_t other;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0 || sem_init(&turns[0], 0, 1) != 0 ||
        sem_init(&turns[1], 0, 0) != 0 ||
        pthread_create(&other, NULL, take_turns, &turns[1]) != 0) {
        return false;
    }
    take_turns(&turns[0]);
    return pthread_join(other, NULL) == 0;
}

/* Almost every sample finds a path of its own. */
static __attribute__((noinline)) void branch(int depth, unsigned *seed)
{
    volatile int sum = 0;

    if (depth > 0 && rand_r(seed) % 2 == 0) {
        branch(depth - 1, seed);
        sum = sum + 1;
    } else if (depth > 0) {
        branch(depth - 1, seed);
        sum = sum - 1;
    }
}

static bool run_empty_children(char *program)
{
    char *words[] = {program, "calls", "0", NULL};
    int status = 0;

    for (long i = 0; i < count && status == 0; i++) {
        pid_t child = 0;
        if (posix_spawn(&child, program, NULL, NULL, words, environ) != 0) {
            return false;
        }
        waitpid(child, &status, 0);
    }
    return status == 0;
}

int main(int argc, char **argv)
{
    const char *kind = argc == 3 ? argv[1] : "";
    bool is_done = true;

    count = strtol(argv[argc - 1], NULL, 10);
    if (strcmp(kind, "calls") == 0) {
        descend(DEPTH, count);
    } else if (strcmp(kind, "deep") == 0) {
        descend_far(GREAT_DEPTH, 0, count);
    } else if (strcmp(kind, "varied") == 0) {
        for (unsigned visit = 0; visit < count / CALLS_A_VISIT; visit++) {
            descend_far(GREAT_DEPTH, visit, CALLS_A_VISIT);
        }
    } else if (strcmp(kind, "threads") == 0) {
        is_done = call_on_two_threads();
    } else if (strcmp(kind, "starts") == 0) {
        is_done = start_empty_threads();
    } else if (strcmp(kind, "switches") == 0) {
        is_done = switch_threads();
    } else if (strcmp(kind, "branch") == 0) {
        for (unsigned seed = 0; clock() < count * CLOCKS_PER_SEC;) {
            branch(GREAT_DEPTH, &seed);
        }
    } else if (strcmp(kind, "compute") == 0) {
        compute();
    } else {
        is_done = strcmp(kind, "children") == 0 && run_empty_children(argv[0]);
    }
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
