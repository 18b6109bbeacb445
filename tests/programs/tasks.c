/* Four threads that share work as it comes. */
#include "program.h"

#include <signal.h>

static NOINLINE void task(void)
{
    profshim_begin("task");
    usleep(50);
    profshim_end();
}

static void killed(void)
{
    profshim_begin("all");
#pragma omp parallel num_threads(6)
    {
        profshim_begin("stuck");
#pragma omp barrier
        raise(SIGKILL);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "killed") == 0) {
        killed();
    }
    /* In main, where the first thread's path is the same as the others'. */
#pragma omp parallel for schedule(dynamic) num_threads(4)
    for (int turn = 0; turn < 400; turn++) {
        task();
    }
    return 0;
}
