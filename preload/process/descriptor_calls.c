/* To a program that looks at or closes descriptors it never opened, ours are not there. */
#include "preload/recorder/blocking.h"
#include "preload/state/notes.h"
#include "preload/support/descriptors.h"
#include "preload/support/libc.h"
#include "preload/support/system.h"

#include <errno.h>
#include <stdarg.h>

static int refuse_as_closed(void)
{
    errno = EBADF;
    return -1;
}

static void before_closing(unsigned first, unsigned last)
{
    if (first <= STDERR_FILENO && last >= STDERR_FILENO) {
        notes_let_go_of_pipe();
    }
}

EXPORTED int close(int descriptor)
{
    if (descriptor_is_ours(descriptor)) {
        return refuse_as_closed();
    }
    before_closing((unsigned)descriptor, (unsigned)descriptor);
    /* A network file system writes the file back here. */
    struct blocking_call call;
    blocking_begin(&call);
    int result = libc()->close(descriptor);
    blocking_end(&call, "close");
    return result;
}

/* A shell that finds a number in use saves it, and puts it back over its own redirection. */
EXPORTED int fcntl(int descriptor, int command, ...)
{
    va_list arguments;

    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (descriptor_is_ours(descriptor)) {
        return refuse_as_closed();
    }
    return libc()->fcntl(descriptor, command, argument);
}

EXPORTED int fcntl64(int descriptor, int command, ...) __attribute__((alias("fcntl")));

/* False if there is nothing to copy, as far as the program knows. */
static bool make_way(int from, int to)
{
    if (descriptor_is_ours(from)) {
        return false;
    }
    before_closing((unsigned)to, (unsigned)to);
    descriptor_surrender(to);
    return true;
}

EXPORTED int dup2(int from, int to)
{
    return make_way(from, to) ? libc()->dup2(from, to) : refuse_as_closed();
}

EXPORTED int dup3(int from, int to, int flags)
{
    return make_way(from, to) ? libc()->dup3(from, to, flags) : refuse_as_closed();
}

static int close_whole_range(unsigned first, unsigned last, int flags)
{
    if (!libc()->close_range) {
        errno = ENOSYS;
        return -1;
    }
    return libc()->close_range(first, last, flags);
}

EXPORTED int close_range(unsigned first, unsigned last, int flags)
{
    int ours;

    before_closing(first, last);
    while ((ours = descriptor_next_ours(first)) >= 0 && (unsigned)ours <= last) {
        if ((unsigned)ours > first && close_whole_range(first, (unsigned)ours - 1, flags) != 0) {
            return -1;
        }
        if ((unsigned)ours == last) {
            return 0;
        }
        first = (unsigned)ours + 1;
    }
    return close_whole_range(first, last, flags);
}

EXPORTED void closefrom(int first)
{
    int saved_errno = errno;
    int ours;

    first = first < 0 ? 0 : first;
    before_closing((unsigned)first, ~0U);
    while ((ours = descriptor_next_ours((unsigned)first)) >= 0) {
        for (; first < ours; first++) {
            system_close(first);
        }
        first = ours + 1;
    }
    errno = saved_errno;
    if (libc()->closefrom) {
        libc()->closefrom(first);
    }
}
