/* How much the threaded recorder does. */
#ifndef TESTS_THREADS_WORKLOAD_H
#define TESTS_THREADS_WORKLOAD_H

enum {
    WAVES = 6,
    THREADS_IN_A_WAVE = 4,
    THREADS = WAVES * THREADS_IN_A_WAVE,
    TURNS = 200,
    /* Each depth is another call path. */
    DEPTHS = 20,
    LOADS = 5,
    SAMPLES = 3,
};

#endif
