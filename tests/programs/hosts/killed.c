/* Threads make calls by ever new paths, and publish how many have ended in the named file. */
#include "killed.h"

#include "../program.h"

#include <fcntl.h>
#include <pthread.h>

static struct progress *progress;

/* Each number's bits choose another way down. */
static NOINLINE void descend(unsigned number)
{
    static volatile int left_turns;
    static volatile int right_turns;

    if (number <= 1) {
        empty_region("work");
        progress->finished_calls++;
    } else if (number % 2 == 0) {
        descend(number / 2);
        left_turns = 1;
    } else {
        descend(number / 2);
        right_turns = 2;
    }
}

static void *work(void *unused)
{
    for (unsigned number = 1; number <= KILLED_CALLS_A_THREAD; number++) {
        descend(number);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[KILLED_THREADS];

    CHECK(argc == 2);
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
    CHECK(progress != MAP_FAILED);
    for (int i = 0; i < KILLED_THREADS; i++) {
        CHECK(pthread_create(&threads[i], NULL, work, NULL) == 0);
    }
    for (int i = 0; i < KILLED_THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    return 0;
}
