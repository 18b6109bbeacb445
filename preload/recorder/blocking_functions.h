/* The functions of libc that the library defines only to time them. */
#ifndef PRELOAD_RECORDER_BLOCKING_FUNCTIONS_H
#define PRELOAD_RECORDER_BLOCKING_FUNCTIONS_H

#include <features.h>

/* clang-format off */
#define FILE_FUNCTIONS(X)                                                                          \
    X(open) X(open64) X(openat) X(openat64) X(flock) X(lockf) X(lockf64)                           \
    X(read) X(readv) X(pread) X(pread64) X(preadv) X(preadv64)                                     \
    X(__read_chk) X(__pread_chk) X(__pread64_chk)                                                  \
    X(write) X(writev) X(pwrite) X(pwrite64) X(pwritev) X(pwritev64)                               \
    X(sendfile) X(sendfile64) X(splice) X(fsync) X(fdatasync) X(msync) X(sync) X(syncfs)
#define NETWORK_FUNCTIONS(X)                                                                       \
    X(poll) X(ppoll) X(__poll_chk) X(select) X(pselect) X(epoll_wait) X(epoll_pwait)               \
    X(accept) X(accept4) X(connect) X(getaddrinfo) X(send) X(sendto) X(sendmsg)                    \
    X(recv) X(recvfrom) X(recvmsg) X(__recv_chk) X(__recvfrom_chk)
#define WAITING_FUNCTIONS(X)                                                                       \
    X(sleep) X(usleep) X(nanosleep) X(clock_nanosleep) X(thrd_sleep) X(pause) X(sigsuspend)        \
    X(system) X(pclose) X(waitid) X(sem_wait) X(sem_timedwait) X(pthread_barrier_wait)             \
    X(thrd_join) X(cnd_wait) X(cnd_timedwait)
/* clang-format on */
#if __GLIBC_PREREQ(2, 30)
#define NEWER_FUNCTIONS(X) X(sem_clockwait) X(pthread_cond_clockwait)
#else
#define NEWER_FUNCTIONS(X)
#endif
#define PLAIN_FUNCTIONS(X)                                                                         \
    FILE_FUNCTIONS(X) NETWORK_FUNCTIONS(X) WAITING_FUNCTIONS(X) NEWER_FUNCTIONS(X)
#define CONDITION_FUNCTIONS(X) X(pthread_cond_wait) X(pthread_cond_timedwait)

#endif
