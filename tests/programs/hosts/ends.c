/* The less usual ways for a process to end or to be replaced. */
#include "../program.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/time.h>

#define SHELL "/bin/sh"
#define SCRIPT "echo replaced; exit 7"

enum {
    LEAVERS = 8,
    LEAVERS_STATUS = 6,
    TIMER_US = 2000,
};

static char *const shell_words[] = {"sh", "-c", SCRIPT, NULL};
static const char *variant;
static pthread_barrier_t together;

static bool is_variant(const char *name)
{
    return strcmp(variant, name) == 0;
}

/* With the sampler's signal blocked, the library cannot hold the thread still. */
static void *leave(void *unused)
{
    sigset_t urgent;

    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    pthread_sigmask(SIG_BLOCK, &urgent, NULL);
    empty_region("leaver");
    pthread_barrier_wait(&together);
    if (is_variant("_exit")) {
        _exit(LEAVERS_STATUS);
    }
    if (is_variant("quick_exit")) {
        quick_exit(LEAVERS_STATUS);
    }
    exit(LEAVERS_STATUS);
    return unused;
}

static void from_many_threads(void)
{
    pthread_t thread;

    pthread_barrier_init(&together, NULL, LEAVERS);
    for (int count = 1; count < LEAVERS; count++) {
        CHECK(pthread_create(&thread, NULL, leave, NULL) == 0);
    }
    leave(NULL);
}

static void by_abort(void)
{
    abort();
}

static void by_segfault(void)
{
    *(volatile char *)mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
}

static void by_sigterm(void)
{
    kill(getpid(), SIGTERM);
}

static void by_sigkill(void)
{
    kill(getpid(), SIGKILL);
}

static void exit_from_handler(int number)
{
    /* NOLINTNEXTLINE(bugprone-signal-handler): many programs do. */
    exit(number);
}

/* The signal most likely finds the thread in the library's bookkeeping. */
static void from_a_handler(void)
{
    signal(SIGALRM, exit_from_handler);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = TIMER_US}, NULL);
    for (;;) {
        empty_region("interrupted");
    }
}

static void by_returning(void)
{
}

static void with_unflushed_streams(void)
{
    FILE *results = fopen("results", "w");
    FILE *other_output = fdopen(dup(STDOUT_FILENO), "w");

    CHECK(results && other_output);
    fputs("left to exit\n", results);
    fputs("second stream\n", other_output);
    fputs("first stream\n", stdout);
}

static void by_underscore_exit(void)
{
    _exit(0);
}

static void replace_with_shell(void)
{
    if (is_variant("execl")) {
        execl(SHELL, "sh", "-c", SCRIPT, NULL);
    } else if (is_variant("execle")) {
        execle(SHELL, "sh", "-c", SCRIPT, NULL, environ);
    } else if (is_variant("execlp")) {
        execlp("sh", "sh", "-c", SCRIPT, NULL);
    } else if (is_variant("execv")) {
        execv(SHELL, shell_words);
    } else if (is_variant("execve")) {
        execve(SHELL, shell_words, environ);
    } else if (is_variant("execvp")) {
        execvp("sh", shell_words);
    } else if (is_variant("execvpe")) {
        execvpe("sh", shell_words, environ);
    } else if (is_variant("fexecve")) {
        fexecve(open(SHELL, O_RDONLY), shell_words, environ);
    } else if (is_variant("execveat")) {
        syscall(SYS_execveat, AT_FDCWD, SHELL, shell_words, environ, 0);
    } else if (is_variant("emptied")) {
        execve(SHELL, shell_words, (char *const[]){NULL});
    }
    abort();
}

static void *replace_from_here(void *unused)
{
    replace_with_shell();
    return unused;
}

static void replace_from_a_thread(void)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, replace_from_here, NULL) == 0);
    pthread_join(thread, NULL);
}

static NOINLINE void work_after_failure(void)
{
    BURN(60)
    empty_region("after the failure");
}

static void after_a_failed_exec(void)
{
    CHECK(execvp("no such program", shell_words) < 0 && errno == ENOENT);
    CHECK(execv("/", shell_words) < 0 && errno == EACCES);
    work_after_failure();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"many", from_many_threads},
        {"abort", by_abort},
        {"segfault", by_segfault},
        {"sigterm", by_sigterm},
        {"sigkill", by_sigkill},
        {"handler", from_a_handler},
        {"return", by_returning},
        {"unflushed", with_unflushed_streams},
        {"_exit", by_underscore_exit},
        {"exec", replace_with_shell},
        {"exec-in-thread", replace_from_a_thread},
        {"failed-exec", after_a_failed_exec},
        {0},
    };

    variant = argc > 2 ? argv[2] : "";
    for (int turn = 0; turn < 25; turn++) {
        empty_region("before the end");
    }
    puts("flushed output");
    fflush(stdout);
    return run_scenario(scenarios, argc, argv);
}
