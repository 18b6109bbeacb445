/* Two functions that share a callee, and a second thread, each with regions and CPU time. */
#include "program.h"

#include <pthread.h>

static volatile int sink;

static NOINLINE void shared(long ms)
{
    profshim_begin("shared");
    BURN(ms); /* @hot */
    profshim_end();
    sink = 1;
}

static NOINLINE void prepare(void)
{
    shared(60); /* @prepare */
    sink = 2;
}

static NOINLINE void solve(void)
{
    for (int step = 0; step < 3; step++) {
        shared(30); /* @solve */
    }
    sink = 3;
}

static void *assist(void *unused)
{
    pthread_setname_np(pthread_self(), "assistant");
    shared(60); /* @assist */
    sink = 4;
    return unused;
}

int main(void)
{
    pthread_t thread;

    prepare();
    solve();
    CHECK(pthread_create(&thread, NULL, assist, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0); /* @join */
    return 0;
}
