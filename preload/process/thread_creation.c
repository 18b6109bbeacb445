/* Has every new thread measured from its first instruction. */
#include "preload/core/session.h"
#include "preload/support/libc.h"

#include <errno.h>
#include <string.h>

enum {
    SMALL_STACK_BYTES = 256 << 10,
    /* For a sample's signal frame, which takes 11 KiB with AMX, and for our own frames. */
    HEADROOM_BYTES = 16 << 10,
};

struct thread_start {
    void *(*posix_routine)(void *);
    thrd_start_t c11_routine;
    void *argument;
    size_t stack_bytes;
};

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

/* NULL leaves the thread as it is. free would give it an arena, so it gets a page. */
static struct thread_start *prepare(struct thread_start start, const pthread_attr_t *attributes)
{
    int saved_errno = errno;
    struct thread_start *copy = session_start() ? system_allocate(sizeof *copy) : NULL;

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

    system_free(copy, sizeof *copy);
    session_adopt_thread(start.stack_bytes);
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
        system_free(start, sizeof *start);
    }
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
        system_free(start, sizeof *start);
    }
    return result;
}
