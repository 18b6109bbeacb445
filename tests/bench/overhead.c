/*
 * What a call costs beside the clock reads that it needs, and what samples cost a compute loop.
 * Usage: overhead LIBRARY. Each case runs this program again as a child, with default settings.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <linux/perf_event.h>
#include <profshim.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum {
    DEPTH = 10,
    SITES = 4,
    TURNS = 250,
    MAX_ROUNDS = 401,
};

void __cyg_profile_func_enter(void *function, void *return_address);
void __cyg_profile_func_exit(void *function, void *return_address);

typedef void action_function(void);

struct workload {
    const char *name;
    action_function *action;
    /* The same without the library's part. If there is none, two clock reads stand in. */
    action_function *bare_action;
    /* For a compute loop: the length of a turn, and the CPU time to use before the first. */
    double turn_ns;
    double lead_ns;
    int rounds;
    /* It runs without the library, under the kernel's timer at 200 Hz, which may send a signal. */
    bool is_bare;
    bool has_handler;
};

static volatile unsigned sink;
static int steps = 10000;
static int bare_timer = -1;

static double now_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static NOINLINE void region(void)
{
    profshim_begin("region");
    profshim_end();
    sink = 0;
}

/* The C library has no function that does less. */
static NOINLINE void library_call(void)
{
    sink = (unsigned)*gnu_get_libc_version();
}

/* Calls the hooks as -finstrument-functions would. */
static NOINLINE void instrumented(void)
{
    __cyg_profile_func_enter((void *)instrumented, __builtin_return_address(0));
    __cyg_profile_func_exit((void *)instrumented, __builtin_return_address(0));
    sink = 0;
}

/* The kernel answers at once, since there is no such descriptor. */
static NOINLINE void blocking_call(void)
{
    sink = (unsigned)fsync(-1);
}

static NOINLINE void system_call(void)
{
    sink = (unsigned)syscall(SYS_fsync, -1);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int (*libcs_lock)(pthread_mutex_t *);

static NOINLINE void lock(void)
{
    sink = (unsigned)(pthread_mutex_lock(&mutex) + pthread_mutex_unlock(&mutex));
}

static NOINLINE void bare_lock(void)
{
    if (!libcs_lock) {
        *(void **)&libcs_lock = dlsym(dlopen("libc.so.6", RTLD_NOW), "pthread_mutex_lock");
    }
    sink = (unsigned)(libcs_lock(&mutex) + pthread_mutex_unlock(&mutex));
}

static NOINLINE void two_clock_reads(void)
{
    sink = now_ns(CLOCK_MONOTONIC) < now_ns(CLOCK_MONOTONIC);
}

static NOINLINE void compute(void)
{
    unsigned state = sink;

    for (int step = 0; step < steps; step++) {
        state = state * state + 1;
    }
    sink = state;
}

static NOINLINE void descend(int depth, action_function *action)
{
    if (depth > 1) {
        descend(depth - 1, action);
    }
    for (int turn = 0; depth == 1 && turn < TURNS; turn++) {
        action();
        action();
        action();
        action();
    }
    sink = 0;
}

static double time_action(action_function *action)
{
    double start = now_ns(CLOCK_THREAD_CPUTIME_ID);

    descend(DEPTH, action);
    return (now_ns(CLOCK_THREAD_CPUTIME_ID) - start) / (SITES * TURNS);
}

static int compare_reals(const void *one, const void *other)
{
    double difference = *(const double *)one - *(const double *)other;

    return (difference > 0) - (difference < 0);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_reals);
    return values[count / 2];
}

static void do_nothing(int number)
{
    (void)number;
}

static void start_bare_timer(bool has_handler)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = 5000000,
        .exclude_kernel = true,
    };

    signal(SIGURG, do_nothing);
    bare_timer = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
    if (fcntl(bare_timer, F_SETOWN, getpid()) != 0 || fcntl(bare_timer, F_SETSIG, SIGURG) != 0 ||
        fcntl(bare_timer, F_SETFL, has_handler ? O_ASYNC : 0) != 0) {
        exit(EXIT_FAILURE);
    }
}

/* The library pauses its samples while their signal is blocked by name. */
static double time_unsampled_loop(void)
{
    sigset_t samples;

    sigemptyset(&samples);
    sigaddset(&samples, SIGURG);
    sigprocmask(SIG_BLOCK, &samples, NULL);
    ioctl(bare_timer, PERF_EVENT_IOC_DISABLE, 0);
    double ns = time_action(compute);
    ioctl(bare_timer, PERF_EVENT_IOC_ENABLE, 0);
    sigprocmask(SIG_UNBLOCK, &samples, NULL);
    return ns;
}

/* The two take short turns in one thread, so that a change in the machine's speed hits both. */
static void play(const struct workload *workload)
{
    double costs[MAX_ROUNDS];
    double yardsticks[MAX_ROUNDS];
    double ratios[MAX_ROUNDS];
    bool is_loop = workload->action == compute;
    int rounds = workload->rounds;

    if (workload->is_bare) {
        start_bare_timer(workload->has_handler);
    }
    if (is_loop) {
        steps = (int)(steps * workload->turn_ns / (time_unsampled_loop() * SITES * TURNS));
    }
    while (now_ns(CLOCK_THREAD_CPUTIME_ID) < workload->lead_ns) {
        time_action(compute);
    }
    for (int round = 0; round < rounds; round++) {
        costs[round] = time_action(workload->action);
        yardsticks[round] =
            is_loop ? time_unsampled_loop()
                    : time_action(workload->bare_action ? workload->bare_action : two_clock_reads);
        ratios[round] = costs[round] / yardsticks[round];
    }
    printf("%-36s %8.1f ns  %6.4f x %s (%.1f ns)%s\n", workload->name, median(costs, rounds),
           median(ratios, rounds),
           is_loop                 ? "unsampled"
           : workload->bare_action ? "bare"
                                   : "two clock_gettime",
           median(yardsticks, rounds), is_loop && !workload->is_bare ? "; target: 1.005" : "");
}

static const struct workload workloads[] = {
    {"call with its path", region, .rounds = MAX_ROUNDS},
    {"wrapped call", library_call, .rounds = MAX_ROUNDS},
    {"instrumented function", instrumented, .rounds = MAX_ROUNDS},
    {"blocking call that returns at once", blocking_call, system_call, .rounds = MAX_ROUNDS},
    {"free mutex, locked and unlocked", lock, bare_lock, .rounds = MAX_ROUNDS},
    {"compute loop, in its first second", compute, .rounds = 39, .turn_ns = 25e6},
    {"the same under the timer alone", compute, .rounds = 101, .turn_ns = 25e6, .is_bare = true},
    {"the same with an empty handler", compute, .rounds = 101, .turn_ns = 25e6, .is_bare = true,
     .has_handler = true},
    {"compute loop, after five seconds", compute, .rounds = 101, .turn_ns = 100e6, .lead_ns = 5e9},
};

static bool run(const char *library, const struct workload *workload)
{
    int status = -1;

    if (fork() == 0) {
        setenv("LD_PRELOAD", workload->is_bare ? "" : library, true);
        setenv("PROFSHIM_OUTPUT", "/dev/null", true);
        setenv("PROFSHIM_REPORT", "/dev/null", true);
        if (workload->action == library_call) {
            setenv("PROFSHIM_WRAP", "gnu_get_libc_version", true);
        }
        execl("/proc/self/exe", "overhead", "--play", workload->name, NULL);
        _exit(EXIT_FAILURE);
    }
    wait(&status);
    return status == 0;
}

int main(int argc, char **argv)
{
    bool is_child = argc == 3;

    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) {
        if (is_child && strcmp(argv[2], workloads[i].name) == 0) {
            play(&workloads[i]);
        } else if (!is_child && !run(argv[argc - 1], &workloads[i])) {
            fprintf(stderr, "the workload \"%s\" cannot run here\n", workloads[i].name);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
