/* Spends its time in libm, and in a library of its own, from two threads. */
#include "program.h"

#include <math.h>
#include <pthread.h>

void helper_work(void);

#ifdef AS_LIBRARY
void acc_free(void *memory);

void helper_work(void)
{
    acc_free(NULL); /* @in_helper */
    BURN(60);
}
#else
static NOINLINE void *powers(void *unused)
{
    static volatile double sink = 1.5;

    for (long end = thread_cpu_ms() + 60; thread_cpu_ms() < end;) {
        for (int turn = 0; turn < 20000; turn++) {
            sink = pow(sink, 0.999) + 0.5;
        }
    }
    empty_region("done");
    return unused;
}

int main(void)
{
    for (int turn = 0; turn < 2; turn++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, powers, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
    helper_work(); /* @helper */
    return 0;
}
#endif
