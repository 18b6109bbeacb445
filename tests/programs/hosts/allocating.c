/* Keeps an allocator busy from several threads, and across a fork. */
#include "../program.h"

#include <pthread.h>
#include <sys/wait.h>

enum {
    THREADS = 4,
    ROUNDS = 5,
    CALLS = 500,
    KEPT = 64,
};

static NOINLINE void *allocate(void *unused)
{
    char *volatile kept[KEPT] = {0};

    for (size_t call = 0; call < CALLS; call++) {
        profshim_begin("allocate");
        free(kept[call % KEPT]);
        kept[call % KEPT] = malloc((size_t)8 << call % 19); /* @malloc */
        CHECK(kept[call % KEPT]);
        kept[call % KEPT][0] = 1;
        profshim_end();
    }
    for (int i = 0; i < KEPT; i++) {
        free(kept[i]);
    }
    return unused;
}

static void run_child(void)
{
    int status = 0;
    pid_t child = fork();

    if (child == 0) {
        execlp("true", "true", NULL);
        _exit(1);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* An argument is the number of rounds. */
int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : ROUNDS;
    pthread_t threads[THREADS];

    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < THREADS; i++) {
            CHECK(pthread_create(&threads[i], NULL, allocate, NULL) == 0);
        }
        run_child();
        for (int i = 0; i < THREADS; i++) {
            pthread_join(threads[i], NULL);
        }
    }
    puts("allocated");
    return 0;
}
