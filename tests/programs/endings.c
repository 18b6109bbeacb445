/* Ways for a process to end, or to have children. */
#include "program.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

__attribute__((constructor)) static void before_main(void)
{
    empty_region("constructor");
}

__attribute__((destructor)) static void after_main(void)
{
    empty_region("destructor");
}

static void on_exit_handler(void)
{
    empty_region("atexit");
    puts("from the exit handler");
}

static void by_returning(void)
{
    atexit(on_exit_handler);
}

static void by_exit(void)
{
    exit(3);
}

static void by_underscore_exit(void)
{
    _exit(4);
}

static void by_quick_exit(void)
{
    quick_exit(5);
}

static void *exit_here(void *unused)
{
    (void)unused;
    exit(6);
}

static void by_exit_in_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, exit_here, NULL);
    pause();
}

static void *outlive_main(void *unused)
{
    usleep(20000);
    empty_region("after main");
    return unused;
}

static void by_last_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, outlive_main, NULL);
    pthread_exit(NULL);
}

static NOINLINE void work_before_the_end(void)
{
    BURN(150)
}

static void by_kill(void)
{
    work_before_the_end();
    profshim_begin("cut short"); /* @cut_short */
    raise(SIGKILL);
}

static void by_crash(void)
{
    raise(SIGSEGV);
}

static void by_waiting(void)
{
    puts("ready");
    fflush(stdout);
    pause();
}

static void with_fork(void)
{
    int status = 0;

    touch_pages("warm up", 1);
    fflush(stdout);
    profshim_begin("around the fork");
    pid_t child = fork();
    profshim_end();
    touch_pages("warm up", 1);
    if (child == 0) {
        touch_pages("child", 700);
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    touch_pages("parent", 300);
}

static void *call_for_ever(void *unused)
{
    char name[16];

    for (unsigned turn = 0;; turn++) {
        snprintf(name, sizeof name, "busy %u", turn % 500);
        empty_region(name);
    }
    return unused;
}

static void with_forks_beside_threads(void)
{
    pthread_t thread;

    fflush(stdout);
    pthread_create(&thread, NULL, call_for_ever, NULL);
    for (int turn = 0; turn < 40; turn++) {
        int status = 0;
        pid_t child = fork();
        if (child == 0) {
            empty_region("child");
            _exit(0);
        }
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
}

static void exit_from_handler(int number)
{
    (void)number;
    _exit(8);
}

/* Room for the kernel's frame and little more, above a page that faults. */
static void on_a_small_signal_stack(void)
{
    size_t bytes = (size_t)sysconf(_SC_MINSIGSTKSZ) + 1024;
    char *memory =
        mmap(NULL, PAGE_BYTES + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(mprotect(memory, PAGE_BYTES, PROT_NONE) == 0);
    CHECK(sigaltstack(&(stack_t){.ss_sp = memory + PAGE_BYTES, .ss_size = bytes}, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = exit_from_handler, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
}

static void with_another_stdout(void)
{
    stdout = fopen("/dev/null", "w");
    fclose(stdout);
    stdout = NULL;
}

/* The profile appears while the report is being made. */
static void *notice_the_end(void *unused)
{
    while (access("p.json", F_OK) != 0) {
    }
    CHECK(write(STDOUT_FILENO, "outlived\n", strlen("outlived\n")) > 0);
    return unused;
}

static void beside_a_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, notice_the_end, NULL);
    usleep(50000);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"return", by_returning},
        {"exit", by_exit},
        {"_exit", by_underscore_exit},
        {"quick_exit", by_quick_exit},
        {"exit-in-thread", by_exit_in_thread},
        {"last-thread", by_last_thread},
        {"small-signal-stack", on_a_small_signal_stack},
        {"other-stdout", with_another_stdout},
        {"beside-a-thread", beside_a_thread},
        {"kill", by_kill},
        {"crash", by_crash},
        {"wait", by_waiting},
        {"fork", with_fork},
        {"forks-beside-threads", with_forks_beside_threads},
        {0},
    };

    for (int turn = 0; turn < 25; turn++) {
        empty_region("before the end");
    }
    puts("buffered output");
    return run_scenario(scenarios, argc, argv);
}
