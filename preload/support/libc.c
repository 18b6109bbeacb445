#include "preload/support/libc.h"

#include "preload/support/loader_error.h"
#include "preload/support/system.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>

const struct libc_functions *libc(void)
{
    static struct libc_functions functions;
    static atomic_bool resolved;

    /* Threads that race here store the same values. */
    if (!atomic_load_explicit(&resolved, memory_order_acquire)) {
        int saved_errno = errno;
        struct loader_error *error = loader_error_set_aside();
        /* If only a library needs us, libc comes first, and nothing follows. */
        void *next =
            dlsym(RTLD_NEXT, "fork") ? RTLD_NEXT : dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
#define RESOLVE(name) LOAD_FUNCTION(functions.name, next, #name);
        LIBC_FUNCTIONS(RESOLVE)
#undef RESOLVE
        loader_error_put_back(error);
        atomic_store_explicit(&resolved, true, memory_order_release);
        errno = saved_errno;
    }
    return &functions;
}

int libc_start_own_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *))
{
    /* The thread inherits this mask. libc's setuid needs every thread to answer the one left open.
     */
    signal_mask mask = system_change_signal_mask(SIG_SETMASK, ~SIGNAL_BIT(__SIGRTMIN + 1));
    int error = libc()->pthread_create(thread, attributes, run, NULL);

    system_change_signal_mask(SIG_SETMASK, mask);
    return error;
}
