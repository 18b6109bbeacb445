/*
 * The functions of libc that the library defines only to time them, each with its version there.
 * They are exported under those versions alone. A program's own `send` or `pause` has none, so the
 * loader never takes ours for it; nor ours for a function that this machine's libc lacks.
 */
#ifndef PRELOAD_RECORDER_BLOCKING_FUNCTIONS_H
#define PRELOAD_RECORDER_BLOCKING_FUNCTIONS_H

/* On aarch64, all that is older has the first version for that processor. */
#if defined(__x86_64__)
#define OLD_VERSION(version) version
#else
#define OLD_VERSION(version) "GLIBC_2.17"
#endif

/* hidden.map has to list each. */
#define V2_2_5 OLD_VERSION("GLIBC_2.2.5")
#define V2_3 OLD_VERSION("GLIBC_2.3")
#define V2_3_2 OLD_VERSION("GLIBC_2.3.2")
#define V2_4 OLD_VERSION("GLIBC_2.4")
#define V2_5 OLD_VERSION("GLIBC_2.5")
#define V2_6 OLD_VERSION("GLIBC_2.6")
#define V2_10 OLD_VERSION("GLIBC_2.10")
#define V2_14 OLD_VERSION("GLIBC_2.14")
#define V2_16 OLD_VERSION("GLIBC_2.16")
#define V2_17 "GLIBC_2.17"
#define V2_28 "GLIBC_2.28"
#define V2_30 "GLIBC_2.30"
#define V2_34 "GLIBC_2.34"

/* The name of an exported function must begin with "versioned_", which hidden.map then hides. */
#define EXPORT_AS(function, name, version) __asm__(".symver " #function ", " #name "@" version);

/* clang-format off */
#define FILE_FUNCTIONS(X)                                                                          \
    X(open, V2_2_5) X(open64, V2_2_5) X(openat, V2_4) X(openat64, V2_4) X(flock, V2_2_5)           \
    X(lockf, V2_2_5) X(lockf64, V2_2_5) X(read, V2_2_5) X(readv, V2_2_5) X(pread, V2_2_5)          \
    X(pread64, V2_2_5) X(preadv, V2_10) X(preadv64, V2_10) X(__read_chk, V2_4)                     \
    X(__pread_chk, V2_4) X(__pread64_chk, V2_4) X(write, V2_2_5) X(writev, V2_2_5)                 \
    X(pwrite, V2_2_5) X(pwrite64, V2_2_5) X(pwritev, V2_10) X(pwritev64, V2_10)                    \
    X(sendfile, V2_2_5) X(sendfile64, V2_3) X(splice, V2_5) X(fsync, V2_2_5) X(fdatasync, V2_2_5)  \
    X(msync, V2_2_5) X(sync, V2_2_5) X(syncfs, V2_14)
#define NETWORK_FUNCTIONS(X)                                                                       \
    X(poll, V2_2_5) X(ppoll, V2_4) X(__poll_chk, V2_16) X(select, V2_2_5) X(pselect, V2_2_5)       \
    X(epoll_wait, V2_3_2) X(epoll_pwait, V2_6) X(accept, V2_2_5) X(accept4, V2_10)                 \
    X(connect, V2_2_5) X(getaddrinfo, V2_2_5) X(send, V2_2_5) X(sendto, V2_2_5)                    \
    X(sendmsg, V2_2_5) X(recv, V2_2_5) X(recvfrom, V2_2_5) X(recvmsg, V2_2_5) X(__recv_chk, V2_4)  \
    X(__recvfrom_chk, V2_4)
#define WAITING_FUNCTIONS(X)                                                                       \
    X(sleep, V2_2_5) X(usleep, V2_2_5) X(nanosleep, V2_2_5) X(clock_nanosleep, V2_2_5)             \
    X(thrd_sleep, V2_28) X(pause, V2_2_5) X(sigsuspend, V2_2_5) X(system, V2_2_5)                  \
    X(pclose, V2_2_5) X(waitid, V2_2_5) X(sem_wait, V2_2_5) X(sem_timedwait, V2_2_5)               \
    X(pthread_barrier_wait, V2_2_5) X(thrd_join, V2_28) X(cnd_wait, V2_28)                         \
    X(cnd_timedwait, V2_28) X(pthread_cond_wait, V2_3_2) X(pthread_cond_timedwait, V2_3_2)         \
    X(sem_clockwait, V2_30) X(pthread_cond_clockwait, V2_30)
/* The same functions, as programs that were linked with a later libc ask for them. */
#define LATER_VERSIONS(X)                                                                          \
    X(sem_wait, V2_34) X(sem_timedwait, V2_34) X(pthread_barrier_wait, V2_34) X(thrd_join, V2_34)  \
    X(cnd_wait, V2_34) X(cnd_timedwait, V2_34) X(sem_clockwait, V2_34)                             \
    X(pthread_cond_clockwait, V2_34)
/* clang-format on */
#define TIMED_FUNCTIONS(X) FILE_FUNCTIONS(X) NETWORK_FUNCTIONS(X) WAITING_FUNCTIONS(X)

#endif
