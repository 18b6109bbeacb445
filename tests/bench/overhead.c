/*
 * What a call costs, beside the clock and counter reads that it needs. Usage: overhead LIBRARY
 * Each case runs this program again as a child.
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
    DEPTH = 10,
    SITES = 4,
    TURNS = 250,
    ROUNDS = 401,
};

void __cyg_profile_func_enter(void *function, void *return_address);
void __cyg_profile_func_exit(void *function, void *return_address);

typedef void action_function(void);

struct workload {
    const char *name;
    action_function *action;
};

/* Times are in nanoseconds. */
struct result {
    double cost;
    double yardstick;
    double ratio;
};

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
        if (read(counter, values, sizeof values) != sizeof values) {
            exit(EXIT_FAILURE);
        }
    }
}

/* As the library opens it: the pinned leader of a group. */
static void open_counter(void)
{
    struct perf_event_attr faults = {
        .size = sizeof faults,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .read_format = PERF_FORMAT_GROUP,
        .pinned = true,
        .exclude_kernel = true,
    };

    counter = (int)syscall(SYS_perf_event_open, &faults, 0, -1, -1, 0);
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

static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof values[0], compare_reals);
    return values[ROUNDS / 2];
}

/* The two take short turns in one thread, so that a change in the machine's speed hits both. */
static struct result time_against(action_function *action, action_function *yardstick)
{
    double costs[ROUNDS];
    double yardsticks[ROUNDS];
    double ratios[ROUNDS];

    for (int round = 0; round < ROUNDS; round++) {
        costs[round] = time_action(action);
        yardsticks[round] = time_action(yardstick);
        ratios[round] = costs[round] / yardsticks[round];
    }
    return (struct result){median(costs), median(yardsticks), median(ratios)};
}

static const struct workload calls[] = {
    {"call with its path", region},
    {"wrapped call", library_call},
    {"instrumented function", instrumented},
};

static int play(const char *name, const char *events)
{
    action_function *yardstick = two_clock_reads;
    struct result result = {0};

    if (strcmp(events, "page-faults") == 0) {
        open_counter();
        yardstick = two_counter_reads;
    }
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (strcmp(name, calls[i].name) == 0) {
            result = time_against(calls[i].action, yardstick);
        }
    }
    printf("%f %f %f\n", result.cost, result.yardstick, result.ratio);
    return EXIT_SUCCESS;
}

static void become_child(const char *library, const char *events, const struct workload *workload)
{
    setenv("LD_PRELOAD", library, true);
    setenv("PROFSHIM_EVENTS", events, true);
    setenv("PROFSHIM_OUTPUT", "/dev/null", true);
    setenv("PROFSHIM_REPORT", "/dev/null", true);
    if (workload->action == library_call) {
        setenv("PROFSHIM_WRAP", "gnu_get_libc_version", true);
    }
    execl("/proc/self/exe", "overhead", "--play", workload->name, events, NULL);
    _exit(EXIT_FAILURE);
}

/* `events` is a PROFSHIM_EVENTS setting. */
static struct result run(const char *library, const char *events, const struct workload *workload)
{
    char printed[128] = "";
    int ends[2];
    int status = 0;

    if (pipe(ends) != 0) {
        exit(EXIT_FAILURE);
    }
    if (fork() == 0) {
        dup2(ends[1], STDOUT_FILENO);
        become_child(library, events, workload);
    }
    close(ends[1]);
    bool answered = read(ends[0], printed, sizeof printed - 1) > 0;
    close(ends[0]);
    wait(&status);
    if (!answered || status != 0) {
        fprintf(stderr, "the workload \"%s\" cannot run here\n", workload->name);
        exit(EXIT_FAILURE);
    }
    struct result result = {0};
    char *rest = printed;
    result.cost = strtod(rest, &rest);
    result.yardstick = strtod(rest, &rest);
    result.ratio = strtod(rest, &rest);
    return result;
}

static void show(const char *name, const char *yardstick, struct result result, const char *unit)
{
    printf("%-36s %8.1f %s  %6.3f x %s (%.1f %s)\n", name, result.cost, unit, result.ratio,
           yardstick, result.yardstick, unit);
}

static void compare_calls(const char *library, const char *events, const char *yardstick)
{
    char name[64];

    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        snprintf(name, sizeof name, "%s, %s", calls[i].name,
                 strcmp(events, "none") == 0 ? "events off" : events);
        show(name, yardstick, run(library, events, &calls[i]), "ns");
    }
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "--play") == 0) {
        return play(argv[2], argv[3]);
    }
    const char *library = argv[argc - 1];

    compare_calls(library, "none", "two clock_gettime");
    compare_calls(library, "page-faults", "two bare reads");
    return EXIT_SUCCESS;
}
