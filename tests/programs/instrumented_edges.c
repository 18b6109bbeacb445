/* Instrumented code that runs before libc has started, in OpenMP's threads, and as threads end. */
#include "program.h"

#include <pthread.h>

static int one(void)
{
    return 1;
}

static int (*choose(void))(void)
{
    return one;
}

/* Its resolver runs while this module is relocated. */
static int chosen(void) __attribute__((ifunc("choose")));

#ifdef EDGES_LIBRARY

int library_choice(void)
{
    return chosen();
}

#else

int library_choice(void);

static void before_libc(void)
{
    one();
}

__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = before_libc;

static void early(void)
{
    CHECK(chosen() + library_choice() == 2);
}

static void parallel(void)
{
#pragma omp parallel num_threads(3)
    {
        struct timespec used = {0};
        while (used.tv_sec == 0 && used.tv_nsec < 100000000) {
            for (volatile int turn = 0; turn < 200000; turn++) {
            }
            clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
        }
    }
}

static void destroy(void *value)
{
    CHECK(value);
}

static void *set_key(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, key);
    return NULL;
}

static void key_destructor(void)
{
    pthread_key_t key;
    pthread_t thread;

    CHECK(pthread_key_create(&key, destroy) == 0);
    CHECK(pthread_create(&thread, NULL, set_key, &key) == 0 && pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"early", early},
        {"parallel", parallel},
        {"key-destructor", key_destructor},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}

#endif
