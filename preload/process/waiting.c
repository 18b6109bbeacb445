/* Only a parent learns how its child ended. Outside a suite, these calls are just passed on. */
#include "preload/output/process_log.h"
#include "preload/support/libc.h"
#include "preload/support/system.h"

EXPORTED pid_t wait4(pid_t which, int *status, int options, struct rusage *usage)
{
    int own_status = 0;

    if (!process_log_is_on()) {
        return libc()->wait4(which, status, options, usage);
    }
    int *result = status ? status : &own_status;
    pid_t child = libc()->wait4(which, result, options, usage);
    if (child > 0) {
        process_log_end(child, *result);
    }
    return child;
}

/* libc's own three are wait4 too, but reach it without us. */
EXPORTED pid_t wait3(int *status, int options, struct rusage *usage)
{
    return process_log_is_on() ? wait4(-1, status, options, usage)
                               : libc()->wait3(status, options, usage);
}

EXPORTED pid_t waitpid(pid_t which, int *status, int options)
{
    return process_log_is_on() ? wait4(which, status, options, NULL)
                               : libc()->waitpid(which, status, options);
}

EXPORTED pid_t wait(int *status)
{
    return process_log_is_on() ? wait4(-1, status, 0, NULL) : libc()->wait(status);
}
