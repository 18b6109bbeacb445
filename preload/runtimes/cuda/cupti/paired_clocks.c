#include "preload/runtimes/cuda/cupti/paired_clocks.h"

#include "preload/runtimes/cuda/cupti/library.h"
#include "preload/support/clock.h"

#include <stddef.h>

enum {
    MAX_PAIRS = 512,
    PAIRING_ATTEMPTS = 3,
    /* Over a shorter time, the error of a reading would show in the rate. */
    MIN_DISTANCE_NS = 10 * 1000 * 1000,
};

/* The kernel slews its clock by less than this. A larger change of rate means that it was set. */
static const double MAX_SLEW = 0.001;

static struct clock_pair pairs[MAX_PAIRS];
static size_t pair_count;
/* Times are asked for in order, so the next is most likely near this pair. */
static size_t last_used;

/* Keeps the tightest of a few pairings, since the thread may be preempted inside any one. */
struct clock_pair paired_clocks_read(void)
{
    struct clock_pair best = {.ns_per_tick = clock_ns_per_tick()};
    uint64_t best_width = UINT64_MAX;

    for (int attempt = 0; attempt < PAIRING_ATTEMPTS; attempt++) {
        uint64_t before = clock_ticks();
        uint64_t gpu_ns = cupti_library_now_ns();
        uint64_t width = clock_ticks() - before;
        if (width < best_width) {
            best_width = width;
            best.gpu_ns = gpu_ns;
            best.ticks = before + width / 2;
        }
    }
    return best;
}

/* Makes the earlier pair's rate the one that leads to the later pair. */
static void join(struct clock_pair *earlier, struct clock_pair later)
{
    double rate = (double)(later.gpu_ns - earlier->gpu_ns) / (double)(later.ticks - earlier->ticks);
    double change = rate / later.ns_per_tick - 1;

    earlier->ns_per_tick = change > -MAX_SLEW && change < MAX_SLEW ? rate : later.ns_per_tick;
}

static void forget_every_other_pair(void)
{
    pair_count /= 2;
    for (size_t i = 1; i < pair_count; i++) {
        pairs[i] = pairs[2 * i];
        join(&pairs[i - 1], pairs[i]);
    }
    last_used = 0;
}

void paired_clocks_add(struct clock_pair pair)
{
    if (pair_count > 0 && (pair.gpu_ns < pairs[pair_count - 1].gpu_ns + MIN_DISTANCE_NS ||
                           pair.ticks <= pairs[pair_count - 1].ticks)) {
        return;
    }
    if (pair_count == MAX_PAIRS) {
        forget_every_other_pair();
    }
    if (pair_count > 0) {
        join(&pairs[pair_count - 1], pair);
    }
    pairs[pair_count++] = pair;
}

struct clock_pair paired_clocks_at(uint64_t gpu_ns)
{
    if (pair_count == 0) {
        return (struct clock_pair){0};
    }
    while (last_used > 0 && pairs[last_used].gpu_ns > gpu_ns) {
        last_used--;
    }
    while (last_used + 1 < pair_count && pairs[last_used + 1].gpu_ns <= gpu_ns) {
        last_used++;
    }
    struct clock_pair pair = pairs[last_used];
    double ticks = (double)(int64_t)(gpu_ns - pair.gpu_ns) / pair.ns_per_tick;

    return (struct clock_pair){gpu_ns, pair.ticks + (uint64_t)(int64_t)ticks, pair.ns_per_tick};
}
