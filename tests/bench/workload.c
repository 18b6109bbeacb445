/* What the profilers are run on. Usage: workload calls|threads|compute|children COUNT */
#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DEPTH = 10,
    SITES = 4,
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
    } else if (strcmp(kind, "threads") == 0) {
        is_done = call_on_two_threads();
    } else if (strcmp(kind, "compute") == 0) {
        compute();
    } else {
        is_done = strcmp(kind, "children") == 0 && run_empty_children(argv[0]);
    }
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
