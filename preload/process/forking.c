#include "preload/core/series.h"
#include "preload/core/session.h"
#include "preload/support/libc.h"

#include <errno.h>

/*
 * What pthread_atfork calls. Our fork handlers must be registered first, so that they run closest
 * to the fork. Another library's may wait for its threads to end, and those need the locks that
 * ours take.
 */
EXPORTED int __register_atfork(void (*before)(void), void (*in_parent)(void),
                               void (*in_child)(void), void *module)
{
    session_watch_forks();
    return libc()->__register_atfork(before, in_parent, in_child, module);
}

/* A thread can be started only after all fork handlers, since one may unlock the allocator. */
EXPORTED pid_t fork(void)
{
    pid_t child = libc()->fork();

    if (child == 0 && session_running) {
        int saved_errno = errno;
        series_resume_in_child();
        errno = saved_errno;
    }
    return child;
}
