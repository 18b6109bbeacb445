/* Usage: loops THREADS KERNEL... Each thread runs each kernel for 90 ms of CPU time. */
#include "loop_kernels.h"
#include "program.h"

#include <pthread.h>

enum {
    COUNT = 4096,
    KERNEL_MS = 90,
    MAX_THREADS = 4,
};

#define KERNEL(name)                                                                               \
    {                                                                                              \
#name, name                                                                                \
    }

static const struct {
    const char *name;
    loop_kernel *run;
} kernels[] = {
    KERNEL(polynomial),   KERNEL(sum_of_polynomials),
    KERNEL(roots),        KERNEL(clamped),
    KERNEL(many_arrays),  KERNEL(fields),
    KERNEL(triad),        KERNEL(dot),
    KERNEL(recurrence),   KERNEL(gathered),
    KERNEL(short_rows),   KERNEL(until_negative),
    KERNEL(into_element),
};

static void *run_kernels(void *argument)
{
    double arrays[7][COUNT];
    int indices[COUNT];
    struct loop_data data = {
        COUNT,     3,       arrays[0], arrays[1],
        arrays[2], indices, NULL,      {arrays[3], arrays[4], arrays[5], arrays[6]}};

    for (int i = 0; i < COUNT; i++) {
        arrays[1][i] = arrays[2][i] = (double)i / COUNT;
        indices[i] = i * 7 % COUNT;
    }
    for (char **name = argument; *name; name++) {
        size_t number = 0;
        while (strcmp(kernels[number].name, *name) != 0) {
            CHECK(++number < sizeof kernels / sizeof *kernels);
        }
        for (long end = thread_cpu_ms() + KERNEL_MS; thread_cpu_ms() < end;) {
            for (long soonest = wall_ms() + KERNEL_MS / 6; wall_ms() < soonest;) {
                for (int turn = 0; turn < 20; turn++) {
                    kernels[number].run(&data);
                }
            }
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[MAX_THREADS];
    int count = argc > 2 ? atoi(argv[1]) : 0;

    CHECK(count > 0 && count <= MAX_THREADS);
    for (int i = 1; i < count; i++) {
        CHECK(pthread_create(&threads[i], NULL, run_kernels, argv + 2) == 0);
    }
    run_kernels(argv + 2);
    for (int i = 1; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
    return 0;
}
