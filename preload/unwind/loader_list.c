#include "preload/unwind/loader_list.h"

#include "preload/support/lock.h"

enum {
    LOCK_ATTEMPTS = 250
};

static struct lock lock = LOCK_INITIALISER;
static THREAD_LOCAL bool is_held_for_fork;

/* Not for ever: its holder may be waiting for the list, which the program holds in this thread. */
static bool wait_for_lock(void)
{
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (lock_try_acquire(&lock)) {
            return true;
        }
    }
    return false;
}

void loader_list_visit(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument)
{
    bool is_held = wait_for_lock();

    dl_iterate_phdr(visit, argument);
    if (is_held) {
        lock_release(&lock);
    }
}

void loader_list_before_fork(void)
{
    is_held_for_fork = wait_for_lock();
}

void loader_list_after_fork(bool in_child)
{
    if (is_held_for_fork && in_child) {
        lock_release_in_child(&lock);
    } else if (is_held_for_fork) {
        lock_release(&lock);
    } else if (in_child) {
        lock_reset(&lock);
    }
}
