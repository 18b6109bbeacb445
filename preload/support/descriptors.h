/*
 * The shim's file descriptors. They sit on high numbers, so that the program's own are numbered as
 * usual, and are tracked, so that we never use one that the program has taken over.
 * Safe in any thread and in signal handlers.
 */
#ifndef PRELOAD_SUPPORT_DESCRIPTORS_H
#define PRELOAD_SUPPORT_DESCRIPTORS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    /* Shell scripts name descriptors up to 9. */
    SHELL_DESCRIPTORS = 10
};

/* A high, close-on-exec copy of the descriptor, or -1. */
int descriptor_copy(int descriptor);
/* The same, closing the original. A negative descriptor is returned as it is, errno too. */
int descriptor_adopt(int descriptor);
/* The same for one that we can do without. It fails sooner, to leave the program its numbers. */
int descriptor_adopt_if_spare(int descriptor);
/* Closes it, unless it is no longer ours. */
void descriptor_release(int descriptor);
void descriptors_release_all(void);

/* False in the child of a vfork, which shares our list but has descriptors of its own. */
bool descriptors_belong_to_caller(void);

/* Takes no system call, and so cannot know that the program has bypassed libc to close it. */
bool descriptor_is_listed(int descriptor);
/* Also asks the kernel whether it is still the same file. Keeps errno. */
bool descriptor_is_ours(int descriptor);
/* The lowest of ours that is not below `first`, or -1. */
int descriptor_next_ours(unsigned first);
/* The program is about to put a file of its own on this number. */
void descriptor_surrender(int descriptor);

/*
 * For stderr, which may be a pipe or a terminal that nobody reads. Gives up when nothing has been
 * taken for half a second, and from then on does not wait at all. More than PIPE_BUF bytes may
 * still block until a signal comes.
 */
bool descriptor_write_unless_stuck(int descriptor, const char *text, size_t bytes);

#endif
