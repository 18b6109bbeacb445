/* The rules on unified memory for other tools' files, which do not say whose memory it was. */
#include "tools/analyze/finding_rules.h"
#include "tools/analyze/paging_flow.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

static void add(struct flow *flow, const struct profile_paging *paging)
{
    flow_add(flow, paging);
    if (paging->untimed > 0) {
        flow->ns = MISSING;
    }
}

static void report(struct review *review, const char *rule, int64_t ns, const char *message)
{
    *LIST_PUSH(review->findings) =
        (struct finding){rule, NULL, cell_measured(ns > 0 ? ns : MISSING), message};
}

static void check_demand_paging(struct review *review, struct flow fetched, struct flow faults)
{
    struct pool *pool = review->pool;
    const char *what = NULL;

    if (fetched.bytes >= NOTABLE_BYTES) {
        what = pool_format(pool, "%s reached the GPU by page faults",
                           units_bytes(pool, fetched.bytes));
    } else if (faults.count >= NOTABLE_FAULTS) {
        what = pool_format(pool, "Kernels waited for %s groups of page faults",
                           units_count(pool, faults.count));
    }
    if (what) {
        report(
            review, "demand-paging", faults.ns,
            pool_format(pool, "%s. Prefetch with cudaMemPrefetchAsync before the launch.", what));
    }
}

void findings_in_imports(struct review *review)
{
    const struct process *process = review->process;
    struct pool *pool = review->pool;
    struct flow fetched = {0};
    struct flow faults = {0};
    struct flow evicted = {0};
    struct flow thrashing = {0};

    for (size_t i = 0; process->imported_from && i < process->paging.count; i++) {
        const struct profile_paging *paging = &process->paging.items[i];
        if (text_equals(paging->event, "gpu-fault")) {
            add(&faults, paging);
        } else if (text_ends_with(paging->event, "-thrashing")) {
            add(&thrashing, paging);
        } else if (text_equals(paging->cause, "eviction")) {
            add(&evicted, paging);
        } else if (text_equals(paging->cause, "fault") && !text_equals(paging->event, "d2h")) {
            add(&fetched, paging);
        }
    }
    if (evicted.bytes > 0) {
        report(review, "eviction", evicted.ns,
               pool_format(pool,
                           "%s was evicted because the GPU's memory was full. Work in pieces that "
                           "fit, and prefetch each; or free what is no longer needed.",
                           units_bytes(pool, evicted.bytes)));
    }
    if (thrashing.count > 0) {
        report(review, "ping-pong", MISSING,
               pool_format(pool,
                           "The driver saw pages go back and forth between processors %s time%s. "
                           "Keep what each one touches in memory of its own.",
                           units_count(pool, thrashing.count), thrashing.count == 1 ? "" : "s"));
    }
    check_demand_paging(review, fetched, faults);
}
