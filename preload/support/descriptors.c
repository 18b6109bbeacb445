#include "preload/support/descriptors.h"

#include "preload/support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Above what select() can watch. Much higher would slow every fork down. */
    PREFERRED_FLOOR = 1024,
    TRACKED_NUMBERS = 16384,
    /* Shell scripts name descriptors up to 9. */
    LOWEST_FLOOR = 10,
};

enum ownership {
    NOT_OURS,
    OURS,
    /* Never ours again, because its former user may still remember the number. */
    SURRENDERED,
};

static _Atomic unsigned char ownership[TRACKED_NUMBERS];
static _Atomic int highest_ever = -1;

/* Leaves the program at least half of its limit. */
static int floor_number(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur / 2 >= PREFERRED_FLOOR) {
        return PREFERRED_FLOOR;
    }
    return limit.rlim_cur / 2 > LOWEST_FLOOR ? (int)(limit.rlim_cur / 2) : LOWEST_FLOOR;
}

static void mark_ours(int descriptor)
{
    int highest = highest_ever;

    ownership[descriptor] = OURS;
    while (highest < descriptor &&
           !atomic_compare_exchange_weak(&highest_ever, &highest, descriptor)) {
    }
}

int descriptor_copy(int descriptor)
{
    int lowest = floor_number();

    while (lowest < TRACKED_NUMBERS) {
        int copy = (int)syscall(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, lowest);
        if (copy < 0) {
            break;
        }
        if (copy < TRACKED_NUMBERS && ownership[copy] == NOT_OURS) {
            mark_ours(copy);
            return copy;
        }
        system_close(copy);
        lowest = copy + 1;
    }
    errno = EMFILE;
    return -1;
}

int descriptor_adopt(int descriptor)
{
    if (descriptor < 0) {
        return descriptor;
    }
    int copy = descriptor_copy(descriptor);
    system_close(descriptor);
    return copy;
}

void descriptor_release(int descriptor)
{
    if (descriptor_is_ours(descriptor)) {
        ownership[descriptor] = NOT_OURS;
        system_close(descriptor);
    }
}

void descriptors_release_all(void)
{
    for (int descriptor = 0; descriptor <= highest_ever; descriptor++) {
        descriptor_release(descriptor);
    }
}

bool descriptor_is_ours(int descriptor)
{
    return descriptor >= 0 && descriptor < TRACKED_NUMBERS && ownership[descriptor] == OURS;
}

int descriptor_next_ours(unsigned first)
{
    for (long descriptor = first; descriptor <= highest_ever; descriptor++) {
        if (ownership[descriptor] == OURS) {
            return (int)descriptor;
        }
    }
    return -1;
}

void descriptor_surrender(int descriptor)
{
    if (descriptor_is_ours(descriptor)) {
        ownership[descriptor] = SURRENDERED;
    }
}
