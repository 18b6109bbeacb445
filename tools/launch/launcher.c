#include "tools/launch/launcher.h"

#include "include/settings_table.h"
#include "tools/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const int forwarded_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

bool launcher_find_library(char path[PATH_MAX])
{
    static const char *const places[] = {"libprofshim.so", "../lib/libprofshim.so"};
    char folder[PATH_MAX];
    struct pool pool = {0};
    bool found = false;

    if (!realpath("/proc/self/exe", folder)) {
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

static bool asks_to_end(int number)
{
    bool is_request =
        number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
    struct sigaction action;

    /* Under nohup, one is ignored; being blocked, it is received all the same. */
    return is_request && sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
}

struct launch_result launcher_run(char *const *command)
{
    bool ignores_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    sigset_t watched;
    sigset_t original;
    siginfo_t received;

    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(forwarded_signals); i++) {
        sigaddset(&watched, forwarded_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &watched, &original);

    struct launch_result result = start(command, &original, ignores_children);
    while (result.pid > 0 && waitpid(result.pid, &result.wait_status, WNOHANG) == 0) {
        int number = sigwaitinfo(&watched, &received);
        result.was_interrupted |= asks_to_end(number);
        /* The terminal's signals have reached the whole group, and so have the command's own. */
        if (number > 0 && number != SIGCHLD && received.si_code != SI_KERNEL &&
            received.si_pid != result.pid) {
            kill(result.pid, number);
        }
    }
    /* The signal that ended the command may be waiting for us too; the report comes first. */
    while (sigtimedwait(&watched, &received, &(struct timespec){0}) > 0) {
        result.was_interrupted |= asks_to_end(received.si_signo);
    }
    sigprocmask(SIG_SETMASK, &original, NULL);
    return result;
}

bool launcher_temporary_file(char path[PATH_MAX])
{
    const char *folders[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (text_starts_with(folders[i], "/")) {
            snprintf(path, PATH_MAX, "%s/profshim-XXXXXX", folders[i]);
            int descriptor = mkostemp(path, O_CLOEXEC);
            if (descriptor >= 0) {
                close(descriptor);
                return true;
            }
        }
    }
    return false;
}
