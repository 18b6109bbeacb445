#include "tools/launch/launcher.h"

#include "include/settings_table.h"
#include "tools/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

bool launcher_find_library(char path[PATH_MAX])
{
    static const char *const places[] = {"libprofshim.so", "../lib/libprofshim.so"};
    char folder[PATH_MAX];
    struct pool pool = {0};
    bool found = false;

    if (!realpath("/proc/self/exe", folder) &&
        !realpath((const char *)getauxval(AT_EXECFN), folder)) {
        return false;
    }
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(places) && !found; i++) {
        found = realpath(pool_format(&pool, "%s/%s", folder, places[i]), path) != NULL;
    }
    pool_free(&pool);
    return found;
}

/* Our own libraries come last, so that a sanitizer's or an allocator's stays first. */
static void append_to(struct pool *pool, const char *variable, const char *item)
{
    const char *list = getenv(variable);

    setenv(variable, list && list[0] ? pool_format(pool, "%s:%s", list, item) : item, true);
}

static void add_to_preload(struct pool *pool, const char *library)
{
    /* LD_PRELOAD splits at spaces; the search path does not. */
    if (strchr(library, ' ')) {
        int folder_length = (int)(basename(library) - library - 1);
        append_to(pool, "LD_LIBRARY_PATH", pool_format(pool, "%.*s", folder_length, library));
        library = basename(library);
    }
    append_to(pool, "LD_PRELOAD", library);
}

bool launcher_preload(const char *library)
{
    struct pool pool = {0};

    if (strchr(library, ':')) {
        return complain("the loader cannot preload %s; move it to a path without a colon", library);
    }
    /* A second copy would measure everything twice. */
    if (!text_contains(getenv("LD_PRELOAD"), basename(library))) {
        add_to_preload(&pool, library);
    }
    unsetenv(INTERNAL_FIRST_PID);
    unsetenv(INTERNAL_PASS);
    unsetenv(INTERNAL_CHECKED_SETTINGS);
    pool_free(&pool);
    return true;
}

/* Returns in the parent only. The child sends the errno of a failed exec through a pipe. */
static struct launch_result start(char *const *command, const sigset_t *mask, bool ignores_children)
{
    struct launch_result result = {0};
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0) {
        result.start_error = errno;
        return result;
    }
    result.pid = fork();
    if (result.pid == 0) {
        /* SIGKILL cannot be passed on, and would leave the command an orphan. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGCHLD, ignores_children ? SIG_IGN : SIG_DFL);
        sigprocmask(SIG_SETMASK, mask, NULL);
        execvp(command[0], command);
        int error = errno;
        _exit(write(ends[1], &error, sizeof error) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    result.start_error = result.pid < 0 ? errno : 0;
    close(ends[1]);
    if (result.pid > 0 && read(ends[0], &result.start_error, sizeof result.start_error) < 0) {
        result.start_error = 0;
    }
    close(ends[0]);
    return result;
}

static bool is_request_to_end(int number)
{
    return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
}

static bool is_request_to_stop(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* Under nohup, one is ignored; being blocked, it is received all the same. */
static bool asks_to_end(int number)
{
    struct sigaction action;

    return is_request_to_end(number) && sigaction(number, NULL, &action) == 0 &&
           action.sa_handler != SIG_IGN;
}

/* The terminal signals a whole group, but a hangup goes to the session's leader alone. */
static bool has_reached_command(const siginfo_t *received)
{
    int number = received->si_signo;

    if (number == SIGHUP || number == SIGCONT) {
        return received->si_code == SI_KERNEL && getsid(0) != getpid();
    }
    return received->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT ||
                                              number == SIGWINCH || is_request_to_stop(number));
}

static void pass_on(const siginfo_t *received, pid_t command)
{
    int number = received->si_signo;
    bool is_from_command = received->si_code <= SI_USER && received->si_pid == command;

    if (number == SIGCHLD || is_from_command || has_reached_command(received)) {
        return;
    }
    if (received->si_code == SI_QUEUE) {
        sigqueue(command, number, received->si_value);
    } else {
        kill(command, number);
    }
}

/* The shell waits for us, and must see the job stop. */
static void stop_too(int number)
{
    sigset_t one;

    sigemptyset(&one);
    sigaddset(&one, number);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

/* A late signal that was meant for the command must not cost its report and its status. */
static void unblock_requests(const sigset_t *original)
{
    sigset_t requests;

    sigemptyset(&requests);
    for (int number = 1; number < NSIG; number++) {
        if ((is_request_to_end(number) || is_request_to_stop(number)) &&
            !sigismember(original, number)) {
            sigaddset(&requests, number);
        }
    }
    sigprocmask(SIG_UNBLOCK, &requests, NULL);
}

struct launch_result launcher_run(char *const *command)
{
    /* As we were started, which is how each command of `--passes` starts too. */
    static bool has_run;
    static bool ignores_children;
    static sigset_t original;
    sigset_t all;
    siginfo_t received;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, has_run ? NULL : &original);
    ignores_children |= signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    has_run = true;

    struct launch_result result = start(command, &original, ignores_children);
    while (result.pid > 0 && waitpid(result.pid, &result.wait_status, WNOHANG) == 0) {
        if (sigwaitinfo(&all, &received) < 0) {
            continue;
        }
        result.was_interrupted |= asks_to_end(received.si_signo);
        pass_on(&received, result.pid);
        if (is_request_to_stop(received.si_signo)) {
            stop_too(received.si_signo);
        }
    }
    /* The signal that ended the command may be waiting for us too; the report comes first. */
    while (sigtimedwait(&all, &received, &(struct timespec){0}) > 0) {
        result.was_interrupted |= asks_to_end(received.si_signo);
    }
    unblock_requests(&original);
    return result;
}
