/* The libc functions that the shim intercepts, as the program would have reached them. */
#ifndef PRELOAD_SUPPORT_LIBC_H
#define PRELOAD_SUPPORT_LIBC_H

#include <dlfcn.h>
#include <fcntl.h>
#include <mqueue.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

typedef int main_function(int argc, char **argv, char **environment);

/* No header has the first two, and older ones lack the others. */
int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void),
                      void *module);
int __libc_start_main(main_function *main, int argc, char **argv, main_function *init,
                      void (*fini)(void), void (*loader_fini)(void), void *stack_end);
#if !__GLIBC_PREREQ(2, 34)
pid_t _Fork(void);
int close_range(unsigned first, unsigned last, int flags);
void closefrom(int first);
#endif

/* Not all are intercepted: shells replace setenv with one that breaks before their main. */
#define LIBC_FUNCTIONS(X)                                                                          \
    X(_Fork)                                                                                       \
    X(__libc_start_main)                                                                           \
    X(__register_atfork)                                                                           \
    X(__sysv_signal)                                                                               \
    X(_exit)                                                                                       \
    X(close)                                                                                       \
    X(close_range)                                                                                 \
    X(closefrom)                                                                                   \
    X(dlclose)                                                                                     \
    X(dup2)                                                                                        \
    X(dup3)                                                                                        \
    X(exit)                                                                                        \
    X(fcntl)                                                                                       \
    X(fork)                                                                                        \
    X(getenv)                                                                                      \
    X(mq_notify)                                                                                   \
    X(pthread_create)                                                                              \
    X(pthread_join)                                                                                \
    X(pthread_kill)                                                                                \
    X(pthread_sigmask)                                                                             \
    X(quick_exit)                                                                                  \
    X(setenv)                                                                                      \
    X(sigaction)                                                                                   \
    X(sigaltstack)                                                                                 \
    X(signal)                                                                                      \
    X(signalfd)                                                                                    \
    X(sigtimedwait)                                                                                \
    X(thrd_create)                                                                                 \
    X(timer_create)                                                                                \
    X(wait4)                                                                                       \
    X(waitpid)

struct libc_functions {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name cannot stand in parentheses. */
#define DECLARE_POINTER(name) __typeof__(name) *name;
    LIBC_FUNCTIONS(DECLARE_POINTER)
#undef DECLARE_POINTER
};

/* Safe in signal handlers after the first call, which start-up makes. */
const struct libc_functions *libc(void);

/* Starts a thread that is not measured, and takes none of the program's signals. Returns an errno
 * value or 0. */
int libc_start_own_thread(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*run)(void *));

/* Stores what dlsym finds in a function pointer, which ISO C has no cast for. */
#define LOAD_FUNCTION(pointer, library, name) (*(void **)&(pointer) = dlsym(library, name))

#endif
