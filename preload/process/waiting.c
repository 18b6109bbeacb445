/* Waiting for a child is blocked time. And only its parent can tell a suite how it ended. */
#include "preload/output/process_log.h"
#include "preload/recorder/blocking.h"
#include "preload/recorder/blocking_functions.h"
#include "preload/support/libc.h"

static pid_t wait_for_child(const char *name, pid_t which, int *status, int options,
                            struct rusage *usage)
{
    int own_status = 0;
    int *result = status ? status : &own_status;
    struct blocking_call call;

    blocking_begin(&call);
    pid_t child = usage ? libc()->wait4(which, result, options, usage)
                        : libc()->waitpid(which, result, options);
    blocking_end(&call, name);
    if (child > 0 && process_log_is_on()) {
        process_log_end(child, *result);
    }
    return child;
}

EXPORTED pid_t versioned_wait4(pid_t which, int *status, int options, struct rusage *usage);
EXPORT_AS(versioned_wait4, wait4, V2_2_5)
pid_t versioned_wait4(pid_t which, int *status, int options, struct rusage *usage)
{
    return wait_for_child("wait4", which, status, options, usage);
}

EXPORTED pid_t versioned_wait3(int *status, int options, struct rusage *usage);
EXPORT_AS(versioned_wait3, wait3, V2_2_5)
pid_t versioned_wait3(int *status, int options, struct rusage *usage)
{
    return wait_for_child("wait3", -1, status, options, usage);
}

EXPORTED pid_t versioned_waitpid(pid_t which, int *status, int options);
EXPORT_AS(versioned_waitpid, waitpid, V2_2_5)
pid_t versioned_waitpid(pid_t which, int *status, int options)
{
    return wait_for_child("waitpid", which, status, options, NULL);
}

EXPORTED pid_t versioned_wait(int *status);
EXPORT_AS(versioned_wait, wait, V2_2_5)
pid_t versioned_wait(int *status)
{
    return wait_for_child("wait", -1, status, 0, NULL);
}
