/*
 * Ways to have a child. Parent and child pass through one region, at one site, so that a child
 * that wrote to its parent's records would show.
 */
#include "../program.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

enum {
    PARENT_CALLS = 10,
    CHILD_CALLS = 7,
    CHILD_STATUS = 3,
    PAGES_AFTERWARDS = 300,
    BUSY_THREADS = 3,
    FORKS_BESIDE_THREADS = 12,
    FORKS_IN_HANDLER = 12,
    TIMER_US = 300,
};

static char *self;
static atomic_bool has_forked_enough;

static NOINLINE void make_calls(int count)
{
    for (int turn = 0; turn < count; turn++) {
        empty_region("shared");
    }
}

static NOINLINE void work_afterwards(void)
{
    BURN(60)
    touch_pages("warm up", 1);
    touch_pages("afterwards", PAGES_AFTERWARDS);
}

static void be_child(void)
{
    make_calls(CHILD_CALLS);
    _exit(CHILD_STATUS);
}

static void check_status(int status)
{
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == CHILD_STATUS);
}

static void wait_for(pid_t child)
{
    int status = 0;

    CHECK(waitpid(child, &status, 0) == child);
    check_status(status);
}

static void follow_fork(pid_t child)
{
    if (child == 0) {
        be_child();
    }
    wait_for(child);
}

static void by_fork(void)
{
    follow_fork(fork());
}

static void with_child_that_redirects(void)
{
    pid_t child = fork();

    if (child == 0) {
        CHECK(dup2(STDIN_FILENO, STDERR_FILENO) >= 0);
        work_afterwards();
    }
    follow_fork(child);
}

/* Looked up, since libcs before 2.34 have none. */
static void by_underscore_fork(void)
{
    pid_t (*fork_without_handlers)(void) = (pid_t(*)(void))dlsym(RTLD_DEFAULT, "_Fork");

    CHECK(fork_without_handlers);
    follow_fork(fork_without_handlers());
}

static void by_system_call(void)
{
    follow_fork((pid_t)syscall(SYS_clone, SIGCHLD, NULL, NULL, NULL, NULL));
}

static int be_cloned_child(void *unused)
{
    (void)unused;
    make_calls(CHILD_CALLS);
    return CHILD_STATUS;
}

static void by_clone(void)
{
    static _Alignas(16) char stack[256 << 10];

    wait_for(clone(be_cloned_child, stack + sizeof stack, SIGCHLD, NULL));
}

/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
static void by_vfork(void)
{
    pid_t child = vfork();

    if (child == 0) {
        execl(self, self, "child", NULL);
        _exit(EXIT_FAILURE);
    }
    wait_for(child);
}

/* A common mistake, which uses up the exit handlers that the two share. */
static void by_vfork_that_calls_exit(void)
{
    pid_t child = vfork();

    if (child == 0) {
        execl("/no such program", "none", NULL);
        exit(CHILD_STATUS);
    }
    wait_for(child);
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

static void by_posix_spawn(void)
{
    pid_t child = 0;

    CHECK(posix_spawn(&child, self, NULL, NULL, (char *[]){self, "child", NULL}, environ) == 0);
    wait_for(child);
}

static void by_system(void)
{
    check_status(system("\"$SELF\" child"));
}

static void by_popen(void)
{
    FILE *stream = popen("\"$SELF\" child", "r");

    CHECK(stream && fgetc(stream) == EOF);
    check_status(pclose(stream));
}

static void by_fork_work_and_exec(void)
{
    pid_t child = fork();

    if (child == 0) {
        make_calls(CHILD_CALLS);
        execl("/bin/sh", "sh", "-c", "exit 3", NULL);
    }
    wait_for(child);
}

static void *call_briefly(void *name)
{
    empty_region(name);
    return NULL;
}

/* New names and new threads keep these in the library's slow paths, under its locks. */
static void *stay_in_library(void *unused)
{
    pthread_t thread;
    char name[32];

    for (unsigned turn = 0; !has_forked_enough; turn++) {
        snprintf(name, sizeof name, "busy %u", turn % 2000);
        empty_region(name);
        CHECK(pthread_create(&thread, NULL, call_briefly, "brief") == 0);
        pthread_join(thread, NULL);
    }
    return unused;
}

static void beside_threads(void)
{
    pthread_t threads[BUSY_THREADS];

    for (int i = 0; i < BUSY_THREADS; i++) {
        CHECK(pthread_create(&threads[i], NULL, stay_in_library, NULL) == 0);
    }
    for (int turn = 0; turn < FORKS_BESIDE_THREADS; turn++) {
        by_fork();
    }
    has_forked_enough = true;
    for (int i = 0; i < BUSY_THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
}

static volatile sig_atomic_t handlers_child;

static void fork_in_handler(int number)
{
    (void)number;
    handlers_child = fork();
}

/* Most signals find the thread in the library's bookkeeping, to which the child returns too. */
static void from_a_handler(void)
{
    char name[32];

    /* The records that are in use must lie beyond the size of a new recording. */
    for (int count = 0; count < 2000; count++) {
        snprintf(name, sizeof name, "filler %d", count);
        empty_region(name);
    }
    signal(SIGALRM, fork_in_handler);
    for (int turn = 0; turn < FORKS_IN_HANDLER; turn++) {
        handlers_child = -1;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = TIMER_US}, NULL);
        while (handlers_child < 0) {
            empty_region("interrupted");
        }
        follow_fork(handlers_child);
    }
}

static void *outlive_first_thread(void *first)
{
    char byte = 0;

    pthread_join((pthread_t)first, NULL);
    close(STDOUT_FILENO);
    CHECK(read(STDIN_FILENO, &byte, 1) == 0);
    return NULL;
}

/* The parent goes on when the child's first thread has ended. The other waits for its input. */
static void with_child_that_loses_first_thread(void)
{
    pthread_t thread;
    int ends[2];
    char byte = 0;

    CHECK(pipe(ends) == 0);
    if (fork() == 0) {
        dup2(ends[1], STDOUT_FILENO);
        close(ends[1]);
        make_calls(CHILD_CALLS);
        CHECK(pthread_create(&thread, NULL, outlive_first_thread, (void *)pthread_self()) == 0);
        pthread_exit(NULL);
    }
    close(ends[1]);
    CHECK(read(ends[0], &byte, 1) == 0);
}

/* Its standard input, kept as another descriptor, ends only when its output has been read. */
static void be_daemon(int input)
{
    char folder[8] = "";
    char byte = 0;

    CHECK(getcwd(folder, sizeof folder) && strcmp(folder, "/") == 0);
    CHECK(read(input, &byte, 1) == 0);
    make_calls(CHILD_CALLS);
    exit(CHILD_STATUS);
}

static void by_daemon(void)
{
    int input = dup(STDIN_FILENO);

    CHECK(daemon(0, 0) == 0 && getsid(0) == getpid());
    be_daemon(input);
}

static void by_double_fork(void)
{
    int input = dup(STDIN_FILENO);

    if (fork() != 0) {
        exit(0);
    }
    CHECK(setsid() > 0 && chdir("/") == 0);
    if (fork() != 0) {
        _exit(0);
    }
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    be_daemon(input);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"fork", by_fork},
        {"redirects", with_child_that_redirects},
        {"_Fork", by_underscore_fork},
        {"system-call", by_system_call},
        {"clone", by_clone},
        {"vfork", by_vfork},
        {"vfork-exit", by_vfork_that_calls_exit},
        {"posix_spawn", by_posix_spawn},
        {"system", by_system},
        {"popen", by_popen},
        {"fork-work-exec", by_fork_work_and_exec},
        {"beside-threads", beside_threads},
        {"handler", from_a_handler},
        {"loses-first-thread", with_child_that_loses_first_thread},
        {"daemon", by_daemon},
        {"double-fork", by_double_fork},
        {0},
    };

    if (argc > 1 && strcmp(argv[1], "child") == 0) {
        be_child();
    }
    self = argv[0];
    setenv("SELF", self, true);
    make_calls(PARENT_CALLS);
    puts("before the child");
    fflush(stdout);
    run_scenario(scenarios, argc, argv);
    work_afterwards();
    return 0;
}
