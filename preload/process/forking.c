/* Gives every child a recording of its own, however libc makes it. */
#include "preload/session/series.h"
#include "preload/session/session.h"
#include "preload/support/libc.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum {
    MAX_OWN_HANDLERS = 16
};

struct fork_handlers {
    void (*before)(void);
    void (*in_parent)(void);
    void (*in_child)(void);
};

/* What the linker calls the module that is being linked. */
extern void *__dso_handle;

/* For _Fork, which runs none. They are all registered at start-up or by a runtime's first call. */
static struct fork_handlers own_handlers[MAX_OWN_HANDLERS];
static _Atomic int own_count;

/*
 * What pthread_atfork calls. Our fork handlers must be registered first, so that they run closest
 * to the fork. Another library's may wait for its threads to end, and those need the locks that
 * ours take.
 */
EXPORTED int __register_atfork(void (*before)(void), void (*in_parent)(void),
                               void (*in_child)(void), void *module)
{
    session_watch_forks();
    if (module != __dso_handle) {
        return libc()->__register_atfork(before, in_parent, in_child, module);
    }
    int position = own_count++;
    if (position < MAX_OWN_HANDLERS) {
        own_handlers[position] = (struct fork_handlers){before, in_parent, in_child};
    }
    /* With no module, they outlast our destructors: another library's may still fork. */
    return libc()->__register_atfork(before, in_parent, in_child, NULL);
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

static void run_handler(void (*handler)(void))
{
    int saved_errno = errno;

    if (handler) {
        handler();
    }
    errno = saved_errno;
}

/* Our handlers are safe in signal handlers, as _Fork must be. Starting a thread is not. */
EXPORTED pid_t _Fork(void)
{
    if (!libc()->_Fork) {
        errno = ENOSYS;
        return -1;
    }
    for (int i = MAX_OWN_HANDLERS; i-- > 0;) {
        run_handler(own_handlers[i].before);
    }
    pid_t child = libc()->_Fork();
    for (int i = 0; i < MAX_OWN_HANDLERS; i++) {
        run_handler(child == 0 ? own_handlers[i].in_child : own_handlers[i].in_parent);
    }
    return child;
}

static int silence_standard_streams(void)
{
    int null = (int)syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
    struct stat file;

    if (null < 0) {
        return -1;
    }
    if (fstat(null, &file) != 0 || !S_ISCHR(file.st_mode)) {
        system_close(null);
        errno = ENODEV;
        return -1;
    }
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        libc()->dup2(null, stream);
    }
    if (null > STDERR_FILENO) {
        system_close(null);
    }
    return 0;
}

/* libc's own ends the parent without passing through our _exit. */
EXPORTED int daemon(int keeps_folder, int keeps_streams)
{
    pid_t child = fork();

    if (child > 0) {
        _exit(EXIT_SUCCESS);
    }
    if (child < 0 || setsid() < 0) {
        return -1;
    }
    if (!keeps_folder) {
        syscall(SYS_chdir, "/");
    }
    return keeps_streams ? 0 : silence_standard_streams();
}
