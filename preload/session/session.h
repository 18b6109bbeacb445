/* Starts, forks and ends the measuring of one process. */
#ifndef PRELOAD_SESSION_SESSION_H
#define PRELOAD_SESSION_SESSION_H

#include "preload/state/running_flag.h"
#include "preload/thread/thread_state.h"

/*
 * Other libraries' constructors run before ours and may call what we intercept, so every way in
 * calls this first. True if the process is being measured. Keeps errno.
 */
bool session_start(void);
/* `stack_bytes` is 0 if it is not known. */
struct thread_state *session_adopt_thread(size_t stack_bytes);
/* Registers our fork handlers, once. */
bool session_watch_forks(void);

/* The calling thread's state; NULL means that the call is just passed on. */
static inline struct thread_state *session_thread(void)
{
    struct thread_state *thread = current_thread;

    return thread && session_running ? thread : session_adopt_thread(0);
}

/*
 * Runs the runtime's `start` if that is still to do: another library's constructor may call it
 * before ours has run. True if the runtime is followed. Keeps errno.
 */
bool session_start_runtime(struct runtime *runtime);

/* For when main returns or exit is called, before any exit handler has run. */
void session_end_main(void);

/* Writes the report. Safe in signal handlers, and does nothing in the child of a vfork. */
void session_finish(int exit_status);

#endif
