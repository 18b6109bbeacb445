/* Has every new thread measured from its first instruction. */
#include "preload/recorder/blocking.h"
#include "preload/sampler/unseen_threads.h"
#include "preload/session/session.h"
#include "preload/support/libc.h"

#include <errno.h>
#include <string.h>

enum {
    SMALL_STACK_BYTES = 256 << 10,
    /* For our own frames, and for a sample's if it cannot use an alternate stack. */
    HEADROOM_BYTES = 16 << 10,
    READY_STARTS = 64,
};

struct thread_start {
    void *(*posix_routine)(void *);
    thrd_start_t c11_routine;
    void *argument;
    size_t stack_bytes;
};

/* free would give the new thread an arena, and a page of its own would cost a fault. */
static struct thread_start ready_starts[READY_STARTS];
static _Atomic uint64_t starts_in_use;

static struct thread_start *take_start(void)
{
    for (uint64_t in_use = starts_in_use; ~in_use != 0;) {
        int position = __builtin_ctzll(~in_use);
        if (atomic_compare_exchange_weak(&starts_in_use, &in_use, in_use | MASK_BIT(position))) {
            return &ready_starts[position];
        }
    }
    return system_allocate(sizeof(struct thread_start));
}

static void give_back(struct thread_start *start)
{
    size_t position = ((uintptr_t)start - (uintptr_t)ready_starts) / sizeof *start;

    if (position < READY_STARTS) {
        starts_in_use &= ~MASK_BIT(position);
    } else {
        system_free(start, sizeof *start);
    }
}

static size_t stack_bytes_of(const pthread_attr_t *attributes)
{
    pthread_attr_t defaults;
    size_t bytes = 0;

    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &bytes);
    pthread_attr_destroy(&defaults);
    return bytes;
}

/* A program that asks for a small stack has counted on all of it. */
static const pthread_attr_t *with_headroom(const pthread_attr_t *attributes, pthread_attr_t *copy)
{
    void *low = NULL;
    size_t bytes = 0;

    if (!attributes || pthread_attr_getstack(attributes, &low, &bytes) != 0) {
        return attributes;
    }
    /* glibc keeps the stack's top, which is null unless the program supplies the memory. */
    bool is_supplied = (uintptr_t)low + bytes != 0;
    if (is_supplied || bytes == 0 || bytes > SMALL_STACK_BYTES) {
        return attributes;
    }
    /* It shares the original's CPU set, and so must not be destroyed. */
    memcpy(copy, attributes, sizeof *copy);
    return pthread_attr_setstacksize(copy, bytes + HEADROOM_BYTES) == 0 ? copy : attributes;
}

/* NULL leaves the thread as it is. */
static struct thread_start *prepare(struct thread_start start, const pthread_attr_t *attributes)
{
    int saved_errno = errno;
    struct thread_start *copy = session_start() ? take_start() : NULL;

    if (copy) {
        *copy = start;
        copy->stack_bytes = stack_bytes_of(attributes);
    }
    errno = saved_errno;
    return copy;
}

static struct thread_start arrive(struct thread_start *copy)
{
    struct thread_start start = *copy;

    session_adopt_thread(start.stack_bytes);
    give_back(copy);
    return start;
}

static void *run_posix_thread(void *copy)
{
    struct thread_start start = arrive(copy);

    return start.posix_routine(start.argument);
}

static int run_c11_thread(void *copy)
{
    struct thread_start start = arrive(copy);

    return start.c11_routine(start.argument);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    pthread_attr_t roomier;

    if (session_start()) {
        attributes = with_headroom(attributes, &roomier);
    }
    struct thread_start *start =
        prepare((struct thread_start){.posix_routine = routine, .argument = argument}, attributes);

    if (!start) {
        return libc()->pthread_create(thread, attributes, routine, argument);
    }
    int error = libc()->pthread_create(thread, attributes, run_posix_thread, start);
    if (error != 0) {
        give_back(start);
    }
    return error;
}

/* While this thread waits it takes no samples, and so would not notice the other. */
EXPORTED int pthread_join(pthread_t thread, void **result)
{
    struct cpu_timer invitation = {0};
    struct blocking_call call;
    int saved_errno = errno;

    /* One of ours that has yet to arrive looks unseen too. */
    if (thread && session_running && starts_in_use == 0) {
        unseen_threads_invite(thread, &invitation);
    }
    errno = saved_errno;
    blocking_begin(&call);
    int error = libc()->pthread_join(thread, result);
    blocking_end(&call, "pthread_join");
    cpu_timer_delete(&invitation);
    return error;
}

EXPORTED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    struct thread_start *start =
        prepare((struct thread_start){.c11_routine = routine, .argument = argument}, NULL);

    if (!start) {
        return libc()->thrd_create(thread, routine, argument);
    }
    int result = libc()->thrd_create(thread, run_c11_thread, start);
    if (result != thrd_success) {
        give_back(start);
    }
    return result;
}
