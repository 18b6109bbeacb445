#include "preload/thread/overhead.h"

struct overhead_costs overhead_costs[PLAN_MAX_GROUPS];

/*
 * Cycles and misses vary, so a call may cost less than it did at start-up. Taking more than has
 * been counted since the last call began or ended would take it from the program's earlier work.
 * Returns the reading without the cost.
 */
static inline uint64_t take_cost(struct thread_state *thread, int slot, uint64_t reading,
                                 int64_t cost)
{
    int64_t counted = (int64_t)(reading - thread->events_at_last_call[slot]);
    uint64_t taken = (uint64_t)(cost < counted ? cost : counted);
    uint64_t own = atomic_load_explicit(&thread->own_events[slot], memory_order_relaxed);

    atomic_store_explicit(&thread->own_events[slot], own + taken, memory_order_relaxed);
    return reading - taken;
}

/* The part of a check that follows its reading shows only in the next, so it is taken then. */
static inline int64_t cost_of_checks(const struct thread_state *thread, int slot)
{
    const struct counter_set *counters = &thread->counters;

    return (int64_t)overhead_costs[counters->current]
               .after_checks[thread->last_discounted_check][slot] +
           overhead_costs[counters->current].before_checks[counters->last_check][slot];
}

/* It takes the same instructions whatever the costs are, since it is a part of them. */
static void discount(struct thread_state *thread, enum call_kind kind, enum call_edge edge,
                     uint64_t *events)
{
    struct counter_set *counters = &thread->counters;
    const int32_t *of_call = overhead_costs[counters->current].of_calls[kind][edge];

    for (slot_mask slots = counters->plan->hardware_slots; slots != 0; slots &= slots - 1) {
        int slot = __builtin_ctzll(slots);
        events[slot] =
            take_cost(thread, slot, events[slot], of_call[slot] + cost_of_checks(thread, slot));
        thread->events_at_last_call[slot] = events[slot];
    }
    thread->last_discounted_check = counters->last_check;
}

void overhead_read_events(struct thread_state *thread, enum call_kind kind, enum call_edge edge,
                          uint64_t now_ticks, uint64_t *events)
{
    thread_read_events_as(thread, overhead_reader_of(kind), now_ticks, events);
    if (thread->counters.plan->hardware_slots != 0) {
        discount(thread, kind, edge, events);
    }
}

/* Each of the two readings around slow work leaves half of itself outside. */
static void discount_readings(struct thread_state *thread, const uint64_t *events)
{
    struct counter_set *counters = &thread->counters;

    for (slot_mask slots = counters->plan->hardware_slots; slots != 0; slots &= slots - 1) {
        int slot = __builtin_ctzll(slots);
        take_cost(thread, slot, events[slot],
                  overhead_costs[counters->current].of_reading[slot] +
                      cost_of_checks(thread, slot));
    }
    thread->last_discounted_check = counters->last_check;
}

void overhead_discount_since(struct thread_state *thread, const uint64_t *events)
{
    uint64_t now[RECORDING_MAX_EVENTS];

    thread_read_events(thread, now);
    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        thread->own_events[slot] += now[slot] - events[slot];
    }
    if (thread->counters.plan->hardware_slots != 0) {
        discount_readings(thread, events);
    }
}
