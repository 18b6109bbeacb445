#include "preload/thread/rotation.h"

#include "preload/support/clock.h"
#include "preload/support/system.h"

/* The kernel rounds a slice up to its tick. Shorter slices give better estimates, and cost more. */
enum {
    SHORTEST_SLICE_NS = 500 * 1000,
    LONGEST_SLICE_NS = 5 * 1000 * 1000,
};

/* A linear congruential generator, whose high bits are the good ones. */
static uint32_t random_below(struct rotation *rotation, uint32_t limit)
{
    rotation->random = rotation->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((rotation->random >> 32) * limit >> 32);
}

static int draw_group(struct rotation *rotation, int group_count)
{
    if (rotation->waiting == 0) {
        rotation->waiting = (1U << group_count) - 1;
    }
    uint32_t candidates = rotation->waiting;
    for (uint32_t skipped = random_below(rotation, (uint32_t)__builtin_popcount(candidates));
         skipped > 0; skipped--) {
        candidates &= candidates - 1;
    }
    int group = __builtin_ctz(candidates);
    rotation->waiting &= ~(1U << group);
    return group;
}

static void begin_slice(struct rotation *rotation)
{
    uint64_t slice_ns =
        SHORTEST_SLICE_NS + random_below(rotation, LONGEST_SLICE_NS - SHORTEST_SLICE_NS);

    cpu_timer_set(&rotation->timer, slice_ns, slice_ns);
}

void rotation_start(struct rotation *rotation, struct counter_set *counters,
                    const struct counter_plan *plan)
{
    *rotation = (struct rotation){.random = clock_ticks()};
    if (plan->group_count <= 1) {
        counter_set_open(counters, plan, 0);
        return;
    }
    counter_set_open(counters, plan, draw_group(rotation, plan->group_count));
    /* A thread that stayed with one group would give the estimates a slant. */
    if (!cpu_timer_make(&rotation->timer, TIMER_ROTATION)) {
        counter_set_lose_groups(counters,
                                "no timer could be made for their turns; raise `ulimit -i`");
    }
    begin_slice(rotation);
}

void rotation_advance(struct rotation *rotation, struct counter_set *counters)
{
    counter_set_switch(counters, draw_group(rotation, counters->plan->group_count));
    begin_slice(rotation);
}
