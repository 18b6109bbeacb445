/* Makes it hard for a profile to be saved, or for its report to be made. */
#include "../program.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static char **rest_of_command;

static void use_up_descriptors(void)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0);
    while (open("/dev/null", O_RDONLY) >= 0) {
    }
    empty_region("at the limit");
}

static void forbid_cpu_clock(void)
{
    profshim_begin("across");
    usleep(20 * 1000);
    /* Only x86 has the switch. */
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
    usleep(30 * 1000);
    /* Long enough for samples. BURN would read the forbidden clock itself. */
    for (volatile long turn = 0; turn < 100 * 1000 * 1000; turn = turn + 1) {
    }
    profshim_end();
}

/* Has a helper signal `profshim run`, as a scheduler would, and waits for each to be passed on. */
static void await_signals(void)
{
    const int numbers[] = {SIGXCPU, SIGALRM, SIGPWR, SIGWINCH, SIGABRT, SIGPIPE, SIGRTMIN + 3};
    pid_t parent = getppid();
    siginfo_t received;
    sigset_t one;

    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        sigemptyset(&one);
        sigaddset(&one, numbers[i]);
        sigprocmask(SIG_BLOCK, &one, NULL);
        if (fork() == 0) {
            _exit(numbers[i] < SIGRTMIN ? kill(parent, numbers[i])
                                        : sigqueue(parent, numbers[i], (union sigval){42}));
        }
        CHECK(sigtimedwait(&one, &received, &(struct timespec){30, 0}) == numbers[i]);
    }
    printf("the last carried %d\n", received.si_value.sival_int);
}

static void run_without_perf_events(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
    };
    struct sock_fprog filter = {sizeof steps / sizeof steps[0], steps};

    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    CHECK(execvp(rest_of_command[0], rest_of_command) == 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"no-descriptors", use_up_descriptors},
        {"no-cpu-clock", forbid_cpu_clock},

        {"signals", await_signals},
        {"filtered", run_without_perf_events},
        {0},
    };

    rest_of_command = argv + 2;
    return run_scenario(scenarios, argc, argv);
}
