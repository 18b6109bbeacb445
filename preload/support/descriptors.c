#include "preload/support/descriptors.h"

#include "preload/support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Above what select() can watch. Much higher would slow every fork down. */
    PREFERRED_FLOOR = 1024,
    TRACKED_NUMBERS = 16384,
    PATIENCE_NS = NS_PER_SECOND / 2,
};

enum ownership {
    NOT_OURS,
    OURS,
    /* Never ours again, because its former user may still remember the number. */
    SURRENDERED,
};

static _Atomic unsigned char ownership[TRACKED_NUMBERS];
static _Atomic uint64_t identities[TRACKED_NUMBERS];
static _Atomic int highest_ever = -1;
static _Atomic pid_t owner;

/* Tells one open file from another, and is 0 for none. All counters share an inode. */
static uint64_t identity_of(int descriptor)
{
    int saved_errno = errno;
    uint64_t identity = 0;
    struct stat file;

    if (syscall(SYS_ioctl, descriptor, PERF_EVENT_IOC_ID, &identity) != 0 &&
        fstat(descriptor, &file) == 0) {
        identity = ~((uint64_t)file.st_dev << 32 ^ file.st_ino);
    }
    errno = saved_errno;
    return identity;
}

/* Leaves the program at least half of its limit. */
static int floor_under(rlim_t limit)
{
    if (limit / 2 >= PREFERRED_FLOOR) {
        return PREFERRED_FLOOR;
    }
    return limit / 2 > SHELL_DESCRIPTORS ? (int)(limit / 2) : SHELL_DESCRIPTORS;
}

static void mark_ours(int descriptor)
{
    int highest = highest_ever;

    owner = getpid();
    identities[descriptor] = identity_of(descriptor);
    ownership[descriptor] = OURS;
    while (highest < descriptor &&
           !atomic_compare_exchange_weak(&highest_ever, &highest, descriptor)) {
    }
}

static int copy_between(int descriptor, int lowest, int end)
{
    while (lowest < end) {
        int copy = (int)syscall(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, lowest);
        if (copy < 0) {
            break;
        }
        if (copy < end && ownership[copy] == NOT_OURS) {
            mark_ours(copy);
            return copy;
        }
        system_close(copy);
        lowest = copy + 1;
    }
    return -1;
}

/* A number there costs the program nothing. The limit is raised only for a moment. */
static int copy_past_soft_limit(int descriptor, struct rlimit programs)
{
    struct rlimit raised = {programs.rlim_max, programs.rlim_max};
    struct rlimit found;

    if (programs.rlim_cur >= programs.rlim_max || programs.rlim_cur >= TRACKED_NUMBERS ||
        prlimit(0, RLIMIT_NOFILE, &raised, &programs) != 0) {
        return -1;
    }
    int lowest = floor_under(raised.rlim_cur);
    int copy = copy_between(descriptor,
                            programs.rlim_cur > (rlim_t)lowest ? (int)programs.rlim_cur : lowest,
                            TRACKED_NUMBERS);
    /* Another thread may have set a limit meanwhile, which is then the one to keep. */
    if (prlimit(0, RLIMIT_NOFILE, &programs, &found) == 0 && found.rlim_cur != raised.rlim_cur) {
        setrlimit(RLIMIT_NOFILE, &found);
    }
    return copy;
}

static int copy_high(int descriptor, bool is_needed)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    int copy = -1;

    getrlimit(RLIMIT_NOFILE, &limit);
    int floor = floor_under(limit.rlim_cur);
    /* Each thread takes a few, and many threads must not use up the program's numbers. */
    rlim_t share = limit.rlim_cur / (limit.rlim_cur < limit.rlim_max ? 16 : 4);
    int end = share < (rlim_t)(TRACKED_NUMBERS - floor) ? floor + (int)share : TRACKED_NUMBERS;

    /* The main thread opens most of ours at start-up, when nobody can see the raised limit. */
    if (limit.rlim_cur <= PREFERRED_FLOOR && system_thread_id() == getpid()) {
        copy = copy_past_soft_limit(descriptor, limit);
    }
    if (copy < 0) {
        copy = copy_between(descriptor, floor, end);
    }
    if (copy < 0) {
        copy = copy_past_soft_limit(descriptor, limit);
    }
    if (copy < 0 && is_needed) {
        copy = copy_between(descriptor, floor, TRACKED_NUMBERS);
    }
    if (copy < 0) {
        errno = EMFILE;
    }
    return copy;
}

static int move_high(int descriptor, bool is_needed)
{
    if (descriptor < 0) {
        return descriptor;
    }
    int copy = copy_high(descriptor, is_needed);
    system_close(descriptor);
    return copy;
}

int descriptor_copy(int descriptor)
{
    return copy_high(descriptor, true);
}

int descriptor_adopt(int descriptor)
{
    return move_high(descriptor, true);
}

int descriptor_adopt_if_spare(int descriptor)
{
    return move_high(descriptor, false);
}

void descriptor_release(int descriptor)
{
    if (descriptor_is_ours(descriptor)) {
        ownership[descriptor] = NOT_OURS;
        system_close(descriptor);
    } else if (descriptor_is_listed(descriptor)) {
        ownership[descriptor] = SURRENDERED;
    }
}

void descriptors_release_all(void)
{
    for (int descriptor = 0; descriptor <= highest_ever; descriptor++) {
        descriptor_release(descriptor);
    }
}

bool descriptors_belong_to_caller(void)
{
    return owner == getpid();
}

bool descriptor_is_listed(int descriptor)
{
    return descriptor >= 0 && descriptor < TRACKED_NUMBERS && ownership[descriptor] == OURS;
}

bool descriptor_is_ours(int descriptor)
{
    return descriptor_is_listed(descriptor) && identity_of(descriptor) == identities[descriptor];
}

int descriptor_next_ours(unsigned first)
{
    for (long descriptor = first; descriptor <= highest_ever; descriptor++) {
        if (descriptor_is_ours((int)descriptor)) {
            return (int)descriptor;
        }
    }
    return -1;
}

void descriptor_surrender(int descriptor)
{
    if (descriptor_is_listed(descriptor) && descriptors_belong_to_caller()) {
        ownership[descriptor] = SURRENDERED;
    }
}

static bool wait_for_room(int descriptor, uint64_t deadline_ns)
{
    struct pollfd watched = {descriptor, POLLOUT, 0};
    uint64_t now_ns = system_clock_ns(CLOCK_MONOTONIC);
    struct timespec left = {0, now_ns < deadline_ns ? (long)(deadline_ns - now_ns) : 0};
    long ready;

    /* The kernel takes the time that has passed off `left`. */
    do {
        ready = syscall(SYS_ppoll, &watched, 1, &left, NULL, 0);
    } while (ready < 0 && errno == EINTR);
    return ready != 0;
}

bool descriptor_write_unless_stuck(int descriptor, const char *text, size_t bytes)
{
    static _Atomic uint64_t patience_ns = PATIENCE_NS;
    uint64_t deadline_ns = system_clock_ns(CLOCK_MONOTONIC) + patience_ns;

    while (bytes > 0 && wait_for_room(descriptor, deadline_ns)) {
        long written = system_tally(IO_WRITES, syscall(SYS_write, descriptor, text, bytes));
        if (written > 0) {
            text += written;
            bytes -= (size_t)written;
            deadline_ns = system_clock_ns(CLOCK_MONOTONIC) + patience_ns;
        } else if (errno != EINTR && errno != EAGAIN) {
            return false;
        } else if (system_clock_ns(CLOCK_MONOTONIC) > deadline_ns) {
            break;
        }
    }
    if (bytes > 0) {
        patience_ns = 0;
        errno = EAGAIN;
    }
    return bytes == 0;
}
