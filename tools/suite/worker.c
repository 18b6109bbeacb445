#include "tools/suite/worker.h"

#include "preload/support/system.h"
#include "tools/suite/progress.h"
#include "tools/support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define REDRAW_SECONDS 1.0

static sigset_t held;
static int interruption;

void worker_hold_signals(void)
{
    struct sigaction on_hangup;

    sigemptyset(&held);
    sigaddset(&held, SIGCHLD);
    sigaddset(&held, SIGINT);
    sigaddset(&held, SIGQUIT);
    sigaddset(&held, SIGTERM);
    /* A blocked signal arrives even if it is ignored, which would undo nohup. */
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN) {
        sigaddset(&held, SIGHUP);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &held, NULL);
}

void worker_release_signals(void)
{
    if (worker_interruption() != 0) {
        signal(interruption, SIG_DFL);
        raise(interruption);
    }
    sigprocmask(SIG_UNBLOCK, &held, NULL);
}

static void take_signal(sigset_t signals, double seconds)
{
    time_t whole = (time_t)seconds;
    struct timespec limit = {whole, (long)((seconds - (double)whole) * NS_PER_SECOND)};
    int number = sigtimedwait(&signals, NULL, &limit);

    if (number > 0 && number != SIGCHLD) {
        interruption = number;
    }
}

int worker_interruption(void)
{
    sigset_t interrupting = held;

    sigdelset(&interrupting, SIGCHLD);
    take_signal(interrupting, 0);
    return interruption;
}

void worker_pause(double seconds)
{
    take_signal(held, seconds);
}

static void become_worker(pid_t suite)
{
    /* The terminal's signals must not reach a benchmark, whose death would pass for a failure. */
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != suite) {
        _exit(EXIT_FAILURE);
    }
}

static bool wait_for_worker(pid_t worker)
{
    int status = -1;

    while (waitpid(worker, &status, WNOHANG) == 0) {
        if (interruption != 0) {
            kill(worker, SIGTERM);
        }
        worker_pause(REDRAW_SECONDS);
        progress_redraw();
    }
    return status == 0;
}

bool worker_run(worker_job *job, const void *request, void *answer, size_t answer_bytes)
{
    void *shared =
        mmap(NULL, answer_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t suite = getpid();

    memcpy(memory_or_die(shared == MAP_FAILED ? NULL : shared), answer, answer_bytes);
    fflush(NULL);
    pid_t worker = fork();
    if (worker == 0) {
        become_worker(suite);
        job(request, shared);
        _exit(EXIT_SUCCESS);
    }
    bool worked = worker > 0 && wait_for_worker(worker);
    memcpy(answer, shared, answer_bytes);
    munmap(shared, answer_bytes);
    return worked;
}
