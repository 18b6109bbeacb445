/*
 * The library's cost beside uftrace's, heaptrack's, perf's and gperftools', in CPU time of the
 * whole process tree. Usage: peers LIBRARY TOOL WORKLOAD_FOLDER
 */
#include "tools/support/memory.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_WORDS = 8,
    MAX_ROUNDS = 101,
    SHORT_ROUNDS = MAX_ROUNDS,
    LONG_ROUNDS = 11,
    CALLS = 4000000,
    ALLOCATIONS = 400000,
    COMPUTE_STEPS = 800000000,
    CHILDREN = 50,
    MILLION = 1000000,
};

struct profiler {
    /* What comes before the workload's command. */
    const char *words[MAX_WORDS];
    const char *settings[MAX_WORDS];
    bool is_ours;
};

struct job {
    const struct profiler *profiler;
    const char *build;
    const char *kind;
    long count;
};

struct usage {
    double cpu_ns;
    double peak_mib;
};

typedef double measure_function(struct job job);

static const struct profiler bare = {0};
static const struct profiler ours = {.is_ours = true};
static const struct profiler ours_wrapping = {.settings = {"PROFSHIM_WRAP=tiny"}, .is_ours = true};
static const struct profiler uftrace = {.words = {"uftrace", "record", "--no-libcall"}};
static const struct profiler uftrace_wrapping = {.words = {"uftrace", "record", "--force"}};
static const struct profiler heaptrack = {.words = {"heaptrack"}};
static const struct profiler perf = {.words = {"perf", "record", "-g", "-F200", "-ecpu-clock:u"}};
static const struct profiler gperftools = {
    .settings = {"LD_PRELOAD=libprofiler.so.0", "CPUPROFILE=cpu.prof", "CPUPROFILE_FREQUENCY=200"}};

static const char *library;
static const char *workloads;
static char folder[] = "/tmp/profshim-bench-XXXXXX";
static struct pool pool;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    return place->level > 0 ? remove(path) : 0;
}

static void empty_folder(void)
{
    nftw(folder, remove_entry, MAX_WORDS, FTW_DEPTH | FTW_PHYS);
}

static void remove_folder(void)
{
    empty_folder();
    rmdir(folder);
}

static _Noreturn void give_up(const char *why, struct job job)
{
    const char *peer = job.profiler->words[0];

    fprintf(stderr, "%s: %s %s %s %ld\n", why, peer ? peer : "", job.build, job.kind, job.count);
    exit(EXIT_FAILURE);
}

static _Noreturn void become(struct job job)
{
    const char *words[2 * MAX_WORDS] = {0};
    int count = 0;
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

    for (; job.profiler->words[count]; count++) {
        words[count] = job.profiler->words[count];
    }
    words[count++] = pool_format(&pool, "%s/%s", workloads, job.build);
    words[count++] = job.kind;
    words[count] = pool_format(&pool, "%ld", job.count);
    for (const char *const *setting = job.profiler->settings; *setting; setting++) {
        putenv((char *)*setting);
    }
    if (job.profiler->is_ours) {
        setenv("LD_PRELOAD", library, true);
    }
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    execvp(words[0], (char **)words);
    _exit(EXIT_FAILURE);
}

static double ns_of(struct timeval time)
{
    return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

/* What it writes stays until the next run. */
static struct usage run(struct job job)
{
    struct rusage usage;
    int status = -1;

    empty_folder();
    pid_t child = fork();
    if (child == 0) {
        become(job);
    }
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
        give_up("cannot run", job);
    }
    return (struct usage){ns_of(usage.ru_utime) + ns_of(usage.ru_stime),
                          (double)usage.ru_maxrss / 1024};
}

static double whole_ms(struct job job)
{
    return run(job).cpu_ns / 1e6;
}

/* Without what starting and ending cost. */
static double working_ms(struct job job)
{
    struct job empty = job;

    empty.count = 0;
    return whole_ms(job) - whole_ms(empty);
}

static double ms_for_each(struct job job)
{
    return working_ms(job) / (double)job.count;
}

static double added_ns_for_each(struct job job)
{
    struct job alone = job;

    alone.profiler = &bare;
    /* The C library's own __fentry__ is not free. */
    alone.build = strcmp(job.build, "fentry") == 0 ? "plain" : job.build;
    return (ms_for_each(job) - ms_for_each(alone)) * 1e6;
}

static double added_mib(struct job job)
{
    struct job alone = job;

    alone.profiler = &bare;
    return run(job).peak_mib - run(alone).peak_mib;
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

struct side {
    const char *name;
    measure_function *measure;
    struct job job;
};

/* The two take turns, so that a change in the machine's speed hits both. */
static void compare(struct side one, struct side other, const char *unit, int rounds,
                    const char *target)
{
    double costs[MAX_ROUNDS];
    double yardsticks[MAX_ROUNDS];
    double ratios[MAX_ROUNDS];

    for (int round = 0; round < rounds; round++) {
        costs[round] = one.measure(one.job);
        yardsticks[round] = other.measure(other.job);
        ratios[round] = costs[round] / yardsticks[round];
    }
    printf("%-36s %8.1f %-3s %6.3f x %s (%.1f %s)%s%s\n", one.name, median(costs, rounds), unit,
           median(ratios, rounds), other.name, median(yardsticks, rounds), unit,
           target ? "; target: " : "", target ? target : "");
    fflush(stdout);
}

/* A profiler that missed the calls would look fast. */
static void check_count(struct job job, const char *report)
{
    run(job);
    const char *command = pool_format(&pool, "%s | grep -qw %ld", report, job.count);

    if (system(command) != 0) {
        give_up("calls are missing", job);
    }
}

#define OUR_COUNT                                                                                  \
    "\"$TOOL\" report --table paths --format csv . | awk -F, '$2 == \"tiny\" {n += $3} END "       \
    "{print n}'"

static void compare_calls(void)
{
    struct side region = {
        "call with its path", added_ns_for_each, {&ours, "region", "calls", CALLS}};
    struct side wrapped = {
        "wrapped call", added_ns_for_each, {&ours_wrapping, "library", "calls", CALLS}};
    struct side threads = {
        "the same call on two threads", added_ns_for_each, {&ours, "region", "threads", CALLS}};
    struct side traced = {"uftrace", added_ns_for_each, {&uftrace, "fentry", "calls", CALLS}};
    struct side hooked = {
        "uftrace", added_ns_for_each, {&uftrace_wrapping, "library", "calls", CALLS}};
    struct side tracked = {
        "heaptrack", added_ns_for_each, {&heaptrack, "allocation", "calls", ALLOCATIONS}};

    check_count(region.job, OUR_COUNT);
    check_count(threads.job, OUR_COUNT);
    check_count(wrapped.job, OUR_COUNT);
    check_count(traced.job, "uftrace report");
    check_count(hooked.job, "uftrace report");
    compare(region, traced, "ns", LONG_ROUNDS, "0.5");
    compare(region, tracked, "ns", LONG_ROUNDS, NULL);
    region.name = "one thread";
    compare(threads, region, "ns", LONG_ROUNDS, "1.1");
    compare(wrapped, hooked, "ns", LONG_ROUNDS, "0.4");
    wrapped.name = "the same, 200 frames deep";
    wrapped.job.kind = hooked.job.kind = "deep";
    check_count(wrapped.job, OUR_COUNT);
    compare(wrapped, hooked, "ns", LONG_ROUNDS, "1.5");
    wrapped.name = "the same, on 4,096 paths";
    wrapped.job.kind = hooked.job.kind = "varied";
    check_count(wrapped.job, OUR_COUNT);
    compare(wrapped, hooked, "ns", LONG_ROUNDS, NULL);
}

static void compare_sampling(void)
{
    struct job job = {&bare, "plain", "compute", COMPUTE_STEPS};
    struct side alone = {"bare", working_ms, job};

    job.profiler = &ours;
    compare((struct side){"compute loop, sampled", working_ms, job}, alone, "ms", LONG_ROUNDS,
            "1.005");
    job.profiler = &perf;
    compare((struct side){"the same under perf record", working_ms, job}, alone, "ms", LONG_ROUNDS,
            NULL);
    job.profiler = &gperftools;
    compare((struct side){"the same under gperftools", working_ms, job}, alone, "ms", LONG_ROUNDS,
            NULL);
}

static void compare_starts(void)
{
    struct side empty = {"empty program, report included", whole_ms, {&ours, "plain", "calls", 0}};
    struct side child = {"silent child", ms_for_each, {&ours, "plain", "children", CHILDREN}};
    struct side traced = {"uftrace record", whole_ms, {&uftrace, "fentry", "calls", 0}};

    compare(empty, traced, "ms", SHORT_ROUNDS, "1");
    compare(child, traced, "ms", LONG_ROUNDS, "0.5");
    empty.name = "our empty program";
    compare(child, empty, "ms", LONG_ROUNDS, "0.5");
    compare((struct side){"a thousand empty threads", working_ms, {&ours, "plain", "starts", 1000}},
            (struct side){"bare", working_ms, {&bare, "plain", "starts", 1000}}, "ms", LONG_ROUNDS,
            NULL);
    compare(
        (struct side){"50,000 switches of thread", working_ms, {&ours, "plain", "switches", 50000}},
        (struct side){"bare", working_ms, {&bare, "plain", "switches", 50000}}, "ms", LONG_ROUNDS,
        NULL);
}

static void compare_memory(void)
{
    struct side many = {
        "memory added, 10 million calls", added_mib, {&ours, "region", "calls", 10L * MILLION}};
    struct side few = {"1 million", added_mib, {&ours, "region", "calls", MILLION}};

    compare(many, few, "MiB", 3, "1, and under 16 MiB");
    compare((struct side){"the same, 20 s of recursion", added_mib, {&ours, "plain", "branch", 20}},
            (struct side){"5 s", added_mib, {&ours, "plain", "branch", 5}}, "MiB", 1,
            "1, and under 16 MiB");
}

int main(int argc, char **argv)
{
    if (argc != 4 || !mkdtemp(folder) || chdir(folder) != 0) {
        return EXIT_FAILURE;
    }
    library = argv[1];
    workloads = argv[3];
    setenv("TOOL", argv[2], true);
    atexit(remove_folder);
    compare_starts();
    compare_calls();
    compare_sampling();
    compare_memory();
    pool_free(&pool);
    return EXIT_SUCCESS;
}
