/* What the program `killed` publishes, in a file that it shares with its killer. */
#ifndef TESTS_PROGRAMS_HOSTS_KILLED_H
#define TESTS_PROGRAMS_HOSTS_KILLED_H

#include <stdatomic.h>
#include <stdint.h>

enum {
    KILLED_THREADS = 3,
    KILLED_CALLS_A_THREAD = 400,
};

struct progress {
    /* Raised after a call has ended, so the recording may be ahead by one for each thread. */
    _Atomic int64_t finished_calls;
};

#endif
