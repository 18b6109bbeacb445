/*
 * What the library costs, beside yardsticks from the same run. Usage: overhead LIBRARY
 * Each case runs this program again as a child, and its best of several runs is shown.
 */
#include <gnu/libc-version.h>
#include <linux/perf_event.h>
#include <profshim.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum {
    RUNS = 7,
    DEPTH = 10,
    SITES = 4,
    TURNS = 100000,
    COMPUTE_STEPS = 300000000,
};

void __cyg_profile_func_enter(void *function, void *return_address);
void __cyg_profile_func_exit(void *function, void *return_address);

static volatile unsigned sink;
static int counter = -1;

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

static NOINLINE void two_clock_reads(void)
{
    sink = now_ns(CLOCK_MONOTONIC) < now_ns(CLOCK_MONOTONIC);
}

static NOINLINE void two_counter_reads(void)
{
    unsigned long values[2];

    for (int i = 0; i < 2; i++) {
        if (read(counter, values, sizeof values) < 0) {
            exit(EXIT_FAILURE);
        }
    }
}

static NOINLINE void descend(int depth, void (*action)(void))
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

/* Prints the CPU time of one action, or of the whole computation. */
static int play(const char *workload)
{
    struct perf_event_attr faults = {
        .size = sizeof faults,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .read_format = PERF_FORMAT_GROUP,
        .exclude_kernel = true,
    };
    void (*action)(void) = strcmp(workload, "clock") == 0 ? two_clock_reads : region;

    if (strcmp(workload, "wrapped") == 0) {
        action = library_call;
    } else if (strcmp(workload, "instrumented") == 0) {
        action = instrumented;
    } else if (strcmp(workload, "reads") == 0) {
        counter = (int)syscall(SYS_perf_event_open, &faults, 0, -1, -1, 0);
        action = two_counter_reads;
    }
    double start = now_ns(CLOCK_THREAD_CPUTIME_ID);
    double actions = 1;
    if (strcmp(workload, "compute") == 0) {
        unsigned state = sink;
        for (int step = 0; step < COMPUTE_STEPS; step++) {
            state = state * state + 1;
        }
        sink = state;
    } else if (strcmp(workload, "empty") != 0) {
        descend(DEPTH, action);
        actions = SITES * TURNS;
    }
    printf("%f\n", (now_ns(CLOCK_THREAD_CPUTIME_ID) - start) / actions);
    return EXIT_SUCCESS;
}

struct result {
    double printed_ns;
    double wall_ns;
};

/* `events` is a PROFSHIM_EVENTS setting, "" for the default, or NULL for a bare run. */
static struct result run_once(const char *library, const char *events, const char *workload)
{
    char printed[64] = "";
    int ends[2];
    int status = 0;
    double start = now_ns(CLOCK_MONOTONIC);

    if (pipe(ends) != 0) {
        exit(EXIT_FAILURE);
    }
    if (fork() == 0) {
        dup2(ends[1], STDOUT_FILENO);
        if (events) {
            setenv("LD_PRELOAD", library, true);
            setenv("PROFSHIM_EVENTS", events, true);
            setenv("PROFSHIM_OUTPUT", "/dev/null", true);
            setenv("PROFSHIM_REPORT", "/dev/null", true);
        }
        if (strcmp(workload, "wrapped") == 0) {
            setenv("PROFSHIM_WRAP", "gnu_get_libc_version", true);
        }
        execl("/proc/self/exe", "overhead", "--play", workload, NULL);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    bool answered = read(ends[0], printed, sizeof printed - 1) > 0;
    close(ends[0]);
    wait(&status);
    if (!answered || status != 0) {
        fprintf(stderr, "the workload \"%s\" cannot run here\n", workload);
        exit(EXIT_FAILURE);
    }
    return (struct result){strtod(printed, NULL), now_ns(CLOCK_MONOTONIC) - start};
}

static struct result best(const char *library, const char *events, const char *workload)
{
    struct result least = run_once(library, events, workload);

    for (int run = 1; run < RUNS; run++) {
        struct result next = run_once(library, events, workload);
        least.printed_ns = next.printed_ns < least.printed_ns ? next.printed_ns : least.printed_ns;
        least.wall_ns = next.wall_ns < least.wall_ns ? next.wall_ns : least.wall_ns;
    }
    return least;
}

static void compare(const char *name, double cost, const char *yardstick, double length,
                    const char *unit)
{
    printf("%-36s %8.1f %s  %6.3f x %s (%.1f %s)\n", name, cost, unit, cost / length, yardstick,
           length, unit);
}

static double added_ns(const char *library, const char *workload)
{
    return best(library, "none", workload).printed_ns - best(library, NULL, workload).printed_ns;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--play") == 0) {
        return play(argv[2]);
    }
    const char *library = argv[argc - 1];
    double bare_call = best(library, NULL, "region").printed_ns;
    double clock_reads = best(library, NULL, "clock").printed_ns;

    compare("call with its path, events off", added_ns(library, "region"), "two clock_gettime",
            clock_reads, "ns");
    compare("wrapped call, events off", added_ns(library, "wrapped"), "two clock_gettime",
            clock_reads, "ns");
    compare("instrumented function, events off", added_ns(library, "instrumented"),
            "two clock_gettime", clock_reads, "ns");
    compare("compute loop, sampled", best(library, "", "compute").printed_ns / 1e6, "bare",
            best(library, NULL, "compute").printed_ns / 1e6, "ms");
    compare("empty program, report included", best(library, "", "empty").wall_ns / 1e6, "bare",
            best(library, NULL, "empty").wall_ns / 1e6, "ms");
    compare("call with its path and page-faults",
            best(library, "page-faults", "region").printed_ns - bare_call, "two bare reads",
            best(library, NULL, "reads").printed_ns, "ns");
    return EXIT_SUCCESS;
}
