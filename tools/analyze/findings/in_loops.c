/* Hot loops whose arithmetic is scalar. Most such loops cannot gain, and get no finding. */
#include "tools/analyze/findings/rules.h"
#include "tools/analyze/wall_shares.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum {
    /* An estimate from samples can be a few times too high. */
    MIN_ITERATIONS = 32,
    /* With fewer operations on each number that passes through, a loop waits for memory. */
    MIN_OPERATIONS_PER_NUMBER = 2,
    /* Some of a scalar loop's arithmetic may have been paired within an iteration. */
    MIN_SCALAR_PER_VECTOR = 3,
    /* A loop with less arithmetic than this is about something else. */
    MAX_INSTRUCTIONS_PER_ARITHMETIC = 5,
    /* GCC and clang check about this many pairs of arrays for overlap before they give up. */
    MAX_OVERLAP_CHECKS = 8,
    MIN_GAIN_PERCENT = 150,
};

/* A rough model of a recent core. Only ratios of its times are used. */
static const double instructions_per_cycle = 4;
static const double arithmetic_per_cycle = 2;
static const double cycles_per_division = 4;
static const double memory_bytes_per_cycle = 8;
/* Shuffles, remainders and narrower execution units leave about this much of each further lane. */
static const double gain_per_lane = 0.75;
/* Compilers prefer these even where the CPU has wider ones. */
static const double widest_used_bits = 256;
static const double gain_of_optimising = 2.5;

static bool has_flag(const struct profile_loop *loop, const char *flag)
{
    return text_contains(loop->compiler, flag);
}

/* Only GCC records them by default, and it always has some that begin with -m or -g. */
static bool are_flags_known(const struct profile_loop *loop)
{
    return text_starts_with(loop->compiler, "GNU ") && has_flag(loop, " -");
}

/* What follows the last -O, which is the one that counts: '0' without any, and 0 if not known. */
static char optimisation_level(const struct profile_loop *loop)
{
    char level = are_flags_known(loop) ? '0' : 0;

    for (const char *next = loop->compiler; next && (next = strstr(next, " -O")) != NULL;) {
        next += strlen(" -O");
        level = (char)(isalnum((unsigned char)*next) ? *next : '1');
        level = (char)(level > '3' && level <= '9' ? '3' : level);
    }
    return level;
}

static bool is_unoptimised(const struct profile_loop *loop)
{
    char level = optimisation_level(loop);

    return loop->is_unoptimised && (level == '0' || level == 0);
}

static bool has_fast_math(const struct profile_loop *loop)
{
    return has_flag(loop, " -ffast-math") || optimisation_level(loop) == 'f';
}

static double lanes_of(const struct profile_loop *loop)
{
    return fmin((double)loop->cpu_vector_bits, widest_used_bits) / CHAR_BIT /
           (double)loop->float_bytes;
}

static bool can_be_vectorised(const struct profile_loop *loop)
{
    return loop->is_counted && loop->calls == 0 && loop->scattered_accesses == 0 &&
           !loop->has_serial_instructions && !loop->has_vector_version &&
           (loop->iterations == MISSING || loop->iterations >= MIN_ITERATIONS) &&
           loop->instructions / MAX_INSTRUCTIONS_PER_ARITHMETIC <= loop->scalar_instructions &&
           loop->cold_instructions <= loop->scalar_instructions / 2;
}

static bool waits_for_memory(const struct profile_loop *loop)
{
    double operations = (double)loop->scalar_instructions + (double)loop->fused_instructions +
                        (double)loop->divisions * cycles_per_division;

    return operations <
           MIN_OPERATIONS_PER_NUMBER * (double)loop->stream_bytes / (double)loop->float_bytes;
}

/* Nothing tells whether its arrays are in a cache, so they are taken to come from memory. */
static double gain_of_vectors(const struct profile_loop *loop)
{
    double cycles = fmax((double)loop->instructions / instructions_per_cycle,
                         fmax((double)loop->scalar_instructions / arithmetic_per_cycle,
                              (double)loop->divisions * cycles_per_division));
    double memory_cycles = (double)loop->stream_bytes / memory_bytes_per_cycle;

    return cycles / fmax(cycles / (1 + (lanes_of(loop) - 1) * gain_per_lane), memory_cycles);
}

/* What keeps a compiler from using vectors. */
struct obstacles {
    bool low_level;
    bool errno_calls;
    bool branches;
    bool reduction;
    bool overlap;
    bool structures;
};

static struct obstacles obstacles_of(const struct profile_loop *loop)
{
    char level = optimisation_level(loop);
    double pairs = (double)loop->stored_streams * ((double)loop->streams - 1);

    return (struct obstacles){
        .low_level = level != 0 && level != '3' && level != 'f' &&
                     !(level == '2' && has_flag(loop, " -ftree-vectorize")),
        .errno_calls = loop->errno_calls > 0,
        /* Running both sides of a branch could raise an exception that the source does not. */
        .branches = loop->branches > 0 && !has_fast_math(loop),
        .reduction = loop->reductions > 0 && !has_fast_math(loop),
        .overlap = pairs > MAX_OVERLAP_CHECKS && !has_flag(loop, "Fortran"),
        .structures = loop->sparse_streams > 0 && !has_flag(loop, "clang"),
    };
}

struct wording {
    struct pool *pool;
    const char *separator;
    const char *text;
};

static void add_if(struct wording *wording, bool applies, const char *part)
{
    if (applies) {
        wording->text = wording->text ? pool_format(wording->pool, "%s%s%s", wording->text,
                                                    wording->separator, part)
                                      : part;
    }
}

/* NULL if none is known. */
static const char *describe_obstacles(struct pool *pool, const struct profile_loop *loop,
                                      struct obstacles obstacles)
{
    struct wording causes = {pool, ", ", NULL};

    add_if(&causes, obstacles.low_level, pool_format(pool, "-O%c", optimisation_level(loop)));
    add_if(&causes, obstacles.structures, "an array of structures");
    add_if(&causes, obstacles.reduction, "a reduction");
    add_if(&causes, obstacles.errno_calls, "sqrt setting errno");
    add_if(&causes, obstacles.branches, "branches");
    add_if(&causes, obstacles.overlap, "arrays that may overlap");
    return causes.text;
}

static bool lacks_march(const struct profile_loop *loop)
{
    return (double)loop->compiled_vector_bits <
           fmin((double)loop->cpu_vector_bits, widest_used_bits);
}

static const char *remedy_for(struct pool *pool, const struct profile_loop *loop,
                              struct obstacles obstacles)
{
    bool needs_directive = obstacles.reduction || obstacles.overlap;
    struct wording flags = {pool, " ", NULL};
    struct wording steps = {pool, "; ", NULL};

    add_if(&flags, obstacles.low_level, "-O3");
    add_if(&flags, lacks_march(loop), "-march=native");
    add_if(&flags, obstacles.branches, "-ffast-math");
    add_if(&flags, obstacles.errno_calls && !obstacles.branches, "-fno-math-errno");
    add_if(&flags, needs_directive && !has_flag(loop, " -fopenmp"), "-fopenmp-simd");

    add_if(&steps, obstacles.structures, "give each field an array of its own");
    add_if(&steps, needs_directive,
           pool_format(pool, "mark the loop `%somp simd%s`%s",
                       has_flag(loop, "Fortran") ? "!$" : "#pragma ",
                       loop->reductions > 0 ? " reduction(...)" : "",
                       obstacles.overlap ? " if its arrays do not overlap" : ""));
    add_if(&steps, flags.text, pool_format(pool, "compile with %s", flags.text ? flags.text : ""));
    return pool_format(pool, "%c%s", toupper((unsigned char)steps.text[0]), steps.text + 1);
}

/* Threads run side by side, so `thread_ns` is one thread's time. */
static struct cell saving_of(const struct review *review, int64_t thread_ns, double gain)
{
    int64_t ns = wall_time_of_cpu_time(review->process, thread_ns);

    return cell_measured(amount_remainder(ns, (int64_t)((double)ns / gain)));
}

static bool is_scalar_and_independent(const struct profile_loop *loop)
{
    return loop->float_bytes > 0 && loop->cpu_vector_bits != MISSING && !loop->has_recurrence &&
           loop->scalar_instructions / MIN_SCALAR_PER_VECTOR >= loop->vector_instructions;
}

/* Gathers wait for memory with or without it, but what a call returns only looks like one. */
static bool needs_optimising(const struct profile_loop *loop)
{
    return is_scalar_and_independent(loop) && is_unoptimised(loop) &&
           (loop->scattered_accesses == 0 || loop->calls > 0);
}

/* One flag mends all such loops, so the hottest speaks for them. */
static void check_optimisation(const struct review *review, void *facts, int64_t threshold,
                               struct finding *finding)
{
    const struct profile_loop *loop = facts;
    int64_t count = 0;
    int64_t thread_ns = 0;

    if (!needs_optimising(loop) || gain_of_optimising * 100 < (double)threshold) {
        return;
    }
    for (size_t i = 0; i < review->process->loops.count; i++) {
        const struct profile_loop *other = &review->process->loops.items[i];
        if (!needs_optimising(other)) {
            continue;
        }
        if (other->cpu_ns > loop->cpu_ns || (other->cpu_ns == loop->cpu_ns && other < loop)) {
            return;
        }
        count++;
        thread_ns = amount_sum(thread_ns, other->busiest_thread_ns);
    }
    finding->saves_ns = saving_of(review, thread_ns, gain_of_optimising);
    finding->problem =
        count > 1
            ? pool_format(review->pool,
                          "This is the hottest of %s loops that were compiled without optimisation",
                          units_count(review->pool, count))
            : "This loop was compiled without optimisation";
    finding->remedy = lacks_march(loop) ? "Compile with -O3 -march=native" : finding->remedy;
}

static void check_obstacles(const struct review *review, void *facts, int64_t threshold,
                            struct finding *finding)
{
    const struct profile_loop *loop = facts;
    struct pool *pool = review->pool;

    if (!is_scalar_and_independent(loop) || is_unoptimised(loop)) {
        return;
    }
    struct obstacles obstacles = obstacles_of(loop);
    const char *causes = describe_obstacles(pool, loop, obstacles);
    double gain = gain_of_vectors(loop);
    if (!causes || !can_be_vectorised(loop) || waits_for_memory(loop) ||
        !(gain * 100 >= (double)threshold)) {
        return;
    }
    finding->saves_ns = saving_of(review, loop->busiest_thread_ns, gain);
    finding->problem = pool_format(
        pool, "This loop computes one %s at a time, where the CPU could do %s. In the way: %s",
        loop->float_bytes == sizeof(float) ? "float" : "double",
        units_count(pool, loop->cpu_vector_bits / CHAR_BIT / loop->float_bytes), causes);
    finding->remedy = remedy_for(pool, loop, obstacles);
    if (obstacles.branches) {
        finding->remark =
            "Rounding will change. If it stays scalar, use min and max for the branches";
    } else if (obstacles.reduction) {
        finding->remark = "Rounding will change";
    }
}

static const struct rule rules[] = {
    {"scalar-loop", MIN_GAIN_PERCENT, "Compile with -O3", check_optimisation},
    {"scalar-loop", MIN_GAIN_PERCENT, NULL, check_obstacles},
    {0},
};

void findings_in_loops(struct review *review)
{
    const struct process *process = review->process;

    for (size_t i = 0; i < process->loops.count; i++) {
        struct profile_loop *loop = &process->loops.items[i];
        review_site(review, rules, process_frame_of(process, loop->path), loop);
    }
}
