#include "preload/output/ending.h"

#include "preload/support/libc.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* So many threads may be between taking a handler from libc's list and putting one back. */
    HANDLER_COPIES = 8,
    WAITING_STEP_MS = 50,
    /* After the report, libc's last steps may need a lock that a waiting thread holds. */
    WAITING_GRACE_MS = 500,
};

static void (*finish_process)(int exit_status);
static atomic_bool handler_has_run;

/* Pids, so that the child of a fork starts afresh. */
static _Atomic pid_t begun_in;
static _Atomic pid_t completed_in;
/* The thread reports, or has waited for the one that does. */
static THREAD_LOCAL pid_t may_end;
static signal_mask pending_at_beginning;
static signal_mask fatal_requests;

/*
 * exit flushes only after its handlers. That would put the report before the program's output, and
 * lose the output if the report is cut short.
 */
static void flush_and_finish(int exit_status)
{
    /* A failed write may end the program here, as it would have; but report first. */
    signal_mask mask =
        system_change_signal_mask(SIG_BLOCK, SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ));

    /* In glibc this is exit's own last step: it leaves the streams open, and unbuffered. */
    fcloseall();
    finish_process(exit_status);
    system_change_signal_mask(SIG_SETMASK, mask);
}

/* A thread that finds libc's list empty ends the process at once, so each leaves one behind. */
static void handle_exit(int exit_status, void *unused)
{
    static THREAD_LOCAL bool has_left_one;

    handler_has_run = true;
    if (!has_left_one) {
        has_left_one = true;
        on_exit(handle_exit, unused);
    }
    flush_and_finish(exit_status);
}

bool ending_watch_exit(void (*finish)(int exit_status))
{
    bool watching = true;

    finish_process = finish;
    for (int copy = 0; copy < HANDLER_COPIES && watching; copy++) {
        watching = on_exit(handle_exit, NULL) == 0;
    }
    return watching;
}

/* The child of a vfork uses up its parent's handlers if it calls exit. */
void ending_before_exit(int exit_status)
{
    if (handler_has_run) {
        flush_and_finish(exit_status);
    }
}

static signal_mask find_fatal_requests(void)
{
    static const int requests[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    signal_mask fatal = 0;
    struct sigaction action;

    for (size_t i = 0; i < sizeof requests / sizeof requests[0]; i++) {
        if (libc()->sigaction(requests[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            fatal |= SIGNAL_BIT(requests[i]);
        }
    }
    return fatal;
}

bool ending_begin(signal_mask programs_mask)
{
    pid_t pid = getpid();

    if (atomic_exchange(&begun_in, pid) == pid) {
        return false;
    }
    may_end = pid;
    syscall(SYS_rt_sigpending, &pending_at_beginning, sizeof pending_at_beginning);
    fatal_requests = find_fatal_requests() & ~programs_mask;
    return true;
}

signal_mask ending_fatal_requests(void)
{
    return begun_in == getpid() ? fatal_requests : 0;
}

void ending_complete(void)
{
    /* A shell stops its script at these two only if they have ended the command. */
    signal_mask late = ~(pending_at_beginning | SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGQUIT));

    while (syscall(SYS_rt_sigtimedwait, &late, NULL, &(struct timespec){0}, sizeof late) > 0) {
    }
    completed_in = getpid();
}

bool ending_give_way(void)
{
    pid_t pid = begun_in;

    if (pid == 0 || pid != getpid() || may_end == pid) {
        return false;
    }
    may_end = pid;
    for (int waited_ms = 0; waited_ms < WAITING_GRACE_MS;
         waited_ms += completed_in == pid ? WAITING_STEP_MS : 0) {
        syscall(SYS_nanosleep, &(struct timespec){0, WAITING_STEP_MS * 1000 * 1000}, NULL);
    }
    return true;
}
