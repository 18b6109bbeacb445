/*
 * Questions to libgomp. Those on data initialise the device, crash after acc_shutdown, and take the
 * device's lock. So ask only around a call of the program's that does the same, and never from a
 * profiling callback: those hold a lock that another thread takes while it has the device's.
 */
#ifndef PRELOAD_RUNTIMES_OPENACC_GOMP_QUERIES_H
#define PRELOAD_RUNTIMES_OPENACC_GOMP_QUERIES_H

#include "preload/intercept/interceptor.h"
#include "preload/runtimes/openacc/present_table.h"
#include "preload/support/machine.h"
#include "preload/thread/thread_state.h"

struct gomp_queries {
    int (*is_present)(uintptr_t host, size_t bytes);
    uintptr_t (*device_address)(uintptr_t host);
    int (*device_type)(void);
    int (*device_number)(int type);
};

/* False if the function is another runtime's. Asks nothing yet. */
bool gomp_queries_find(struct gomp_queries *queries, const struct intercepted *callee);

/* The thread's current device. One that shares the host's memory has no number. */
struct acc_device gomp_current_device(const struct gomp_queries *queries);

/*
 * For a call that libgomp's plugin makes to `gomp_function`, whose wrapper has the frame: whether
 * the plugin was called by the entry point itself, which holds no lock, and not by a helper.
 */
bool gomp_plugin_was_called_unlocked(struct thread_state *thread,
                                     const struct machine_frame *wrapper,
                                     const void *gomp_function);

#endif
