/*
 * A thread's counters as PAPI's own event sets, one for each group. PAPI opens, starts and reads
 * them. The kernel's groups behind them are also in our hands, for the samples, the turns and the
 * other threads, none of which may call PAPI.
 */
#ifndef PRELOAD_COUNTERS_PAPI_SETS_H
#define PRELOAD_COUNTERS_PAPI_SETS_H

#include "preload/counters/plan.h"

/* Zeroed is empty. */
struct papi_sets {
    int count;
    int handles[PLAN_MAX_GROUPS];
    int counter_counts[PLAN_MAX_GROUPS];
    unsigned long owner;
    /* PAPI_read needs 7 KiB, which a coroutine or a signal handler may not have. */
    char *stack;
};

enum group_state {
    GROUP_COUNTS,
    GROUP_IS_LOST,
    GROUP_HAS_GAPS,
};

/*
 * For start-up: the counters that PAPI opens for the group's members, in its order. Returns their
 * number, or 0 if it cannot count them together.
 */
int papi_sets_try(const struct planned_group *group,
                  struct perf_event_attr counters[GROUP_MAX_COUNTERS]);

/* For the calling thread. With several groups, all are left off. Discard them even on failure. */
bool papi_sets_open(struct papi_sets *sets, const struct counter_plan *plan,
                    struct perf_group *groups);
/* One count for each member. It takes no lock, and no signal can interrupt it. */
enum group_state papi_sets_read(const struct papi_sets *sets, int number, struct perf_group *group,
                                bool checks, uint64_t *counts);
/* Frees what PAPI keeps for them, and touches no descriptor. Any thread may call it. */
void papi_sets_discard(struct papi_sets *sets);

#endif
