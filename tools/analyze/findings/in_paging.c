/*
 * The rules on unified memory. A fault's record does not say which pages it fetched, so an
 * allocation's time in faults is shared out among the rules by bytes, and none counts it twice.
 */
#include "tools/analyze/findings/rules.h"
#include "tools/analyze/kernels/names.h"
#include "tools/analyze/shared_pages.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <stdlib.h>

enum {
    NOTABLE_BYTES = 256 << 10
};

struct flow {
    int64_t count;
    int64_t bytes;
    int64_t ns;
};

/* What happened to the memory of one site. */
struct history {
    /* Migrations by faults: first to a GPU, then again from the host or another GPU, and back. */
    struct flow fetched_first;
    struct flow fetched_again;
    struct flow crossed_again;
    struct flow returned_first;
    struct flow returned_again;
    /* The most times that a page went to the CPU, and from GPU to GPU. These stop at 3. */
    int64_t returns;
    int64_t crossings;
    /* The driver's own count of pages that went back and forth, where those two are not known. */
    struct flow thrashing;
    struct flow evicted;
    struct flow faults;
    /* The kernel that waited longest, and the CPU's line that faulted most on returning pages. */
    const struct profile_gpu_work *kernel;
    int64_t kernel_ns;
    const struct profile_frame *cpu_line;
    int64_t cpu_faults;
    /* The other sites whose memory lay in the same pages, or NULL. */
    const char *neighbours;
    /* How many of the fetched bytes the rules so far account for. */
    int64_t explained_bytes;
};

struct histories {
    const struct process *process;
    const size_t *sites;
    /* By site number, and then one for a process whose allocations are not known. */
    struct history *items;
    /* Running totals, for each pair of a history and a kernel or a line. */
    struct interner pairs;
    LIST(int64_t) pair_totals;
};

/* NULL for paging that fits none of the known allocations. */
static struct history *history_of(const struct histories *histories,
                                  const struct profile_paging *paging)
{
    const struct process *process = histories->process;

    if (paging->allocation == MISSING) {
        return process->allocations.count == 0 ? &histories->items[process->frames.count] : NULL;
    }
    return &histories->items[histories->sites[process->allocations.items[paging->allocation].path]];
}

static int64_t add_to_pair(struct histories *histories, const struct history *history,
                           const char *kernel, int64_t path, int64_t amount)
{
    interner_add_number(&histories->pairs, history - histories->items);
    interner_add_text(&histories->pairs, kernel);
    interner_add_number(&histories->pairs,
                        path == MISSING ? MISSING : (int64_t)histories->sites[path]);
    size_t number = interner_finish_key(&histories->pairs);
    if (number >= histories->pair_totals.count) {
        *LIST_PUSH(histories->pair_totals) = 0;
    }
    int64_t *total = &histories->pair_totals.items[number];
    *total = amount_sum(*total, amount);
    return *total;
}

static struct flow *flow_of(struct history *history, const struct profile_paging *paging)
{
    int64_t trips = paging->repeats > 0 ? amount_sum(paging->repeats, 1) : 1;

    if (text_equals(paging->event, "gpu-fault")) {
        return &history->faults;
    }
    if (text_ends_with(paging->event, "-thrashing") && paging->repeats == MISSING) {
        return &history->thrashing;
    }
    if (text_equals(paging->cause, "eviction")) {
        return &history->evicted;
    }
    if (!text_equals(paging->cause, "fault")) {
        return NULL;
    }
    if (text_equals(paging->event, "d2h")) {
        history->returns = amount_larger(history->returns, trips);
        return trips > 1 ? &history->returned_again : &history->returned_first;
    }
    if (trips == 1) {
        return &history->fetched_first;
    }
    if (text_equals(paging->event, "d2d")) {
        history->crossings = amount_larger(history->crossings, trips);
        return &history->crossed_again;
    }
    return &history->fetched_again;
}

static void add_paging(struct histories *histories, struct history *history,
                       const struct profile_paging *paging)
{
    struct flow *flow = flow_of(history, paging);

    if (flow) {
        flow->count = amount_sum(flow->count, paging->count);
        flow->bytes = amount_sum(flow->bytes, paging->value);
        flow->ns = amount_sum(flow->ns, paging->untimed > 0 ? MISSING : paging_elapsed_ns(paging));
    }
    if (paging->path != MISSING && paging->repeats > 0) {
        int64_t faults = add_to_pair(histories, history, NULL, paging->path, paging->count);
        if (faults > history->cpu_faults) {
            history->cpu_faults = faults;
            history->cpu_line = process_frame_of(histories->process, paging->path);
        }
    }
}

static void add_kernel_paging(struct histories *histories, const struct profile_kernel_paging *part)
{
    const struct process *process = histories->process;
    const struct profile_paging *paging = &process->paging.items[part->paging];
    const struct profile_gpu_work *work = &process->gpu_work.items[part->work];
    struct history *history = history_of(histories, paging);

    if (history && work->kernel && text_equals(paging->event, "gpu-fault")) {
        int64_t path = work->call == MISSING ? MISSING : process->calls.items[work->call].path;
        int64_t ns = add_to_pair(histories, history, work->kernel, path, part->ns);
        if (ns > history->kernel_ns) {
            history->kernel_ns = ns;
            history->kernel = work;
        }
    }
}

static int64_t fetched_bytes(const struct history *history)
{
    return amount_sum(history->fetched_first.bytes,
                      amount_sum(history->fetched_again.bytes, history->crossed_again.bytes));
}

/* The part of an amount that goes with so many of the bytes that faults fetched. */
static int64_t share(const struct history *history, int64_t amount, int64_t bytes)
{
    if (bytes <= 0) {
        return 0;
    }
    double part = (double)amount * (double)bytes / (double)fetched_bytes(history);
    return part < (double)amount ? (int64_t)part : amount;
}

static const char *kernel_name(struct pool *pool, const struct history *history)
{
    return history->kernel ? kernel_brief_name(pool, history->kernel->kernel) : "kernels";
}

static void describe(struct pool *pool, const struct history *history, const char *problem,
                     int64_t saves_ns, struct finding *finding)
{
    finding->problem = problem;
    finding->saves_ns = cell_measured(saves_ns > 0 ? saves_ns : MISSING);
    if (history->neighbours) {
        finding->remark =
            pool_format(pool, "Its pages also hold memory from %s", history->neighbours);
    }
}

static void check_ping_pong(const struct review *review, void *facts, int64_t threshold,
                            struct finding *finding)
{
    struct history *history = facts;
    struct pool *pool = review->pool;
    bool keeps_returning = history->returns >= threshold;
    bool keeps_crossing = history->crossings >= threshold;

    if (!keeps_returning && !keeps_crossing && history->thrashing.count <= 0) {
        return;
    }
    struct flow returned = keeps_returning ? history->returned_again : (struct flow){0};
    int64_t undone = amount_smaller(history->fetched_again.bytes,
                                    amount_sum(history->returned_first.bytes, returned.bytes));
    int64_t fetched =
        amount_sum(keeps_returning ? undone : 0, keeps_crossing ? history->crossed_again.bytes : 0);
    const char *size = units_bytes(pool, amount_sum(fetched, returned.bytes));
    const char *problem = NULL;

    if (keeps_returning) {
        problem = pool_format(pool, "%s went back and forth between %s and the CPU%s%s", size,
                              kernel_name(pool, history), history->cpu_line ? " at " : "",
                              history->cpu_line ? units_place(pool, history->cpu_line) : "");
    } else if (keeps_crossing) {
        problem = pool_format(pool, "%s went back and forth between GPUs, inside %s", size,
                              kernel_name(pool, history));
        finding->remedy = "Give each GPU a part of its own, or mark it cudaMemAdviseSetReadMostly";
    } else {
        problem = pool_format(
            pool, "The driver saw pages go back and forth between processors %s time%s",
            units_count(pool, history->thrashing.count), history->thrashing.count == 1 ? "" : "s");
        finding->remedy = "Keep what each one touches in memory of its own";
    }
    describe(pool, history, problem,
             amount_sum(share(history, history->faults.ns, fetched), returned.ns), finding);
    history->explained_bytes = fetched;
}

static void check_eviction(const struct review *review, void *facts, int64_t threshold,
                           struct finding *finding)
{
    struct history *history = facts;
    struct pool *pool = review->pool;

    if (history->evicted.bytes < threshold) {
        return;
    }
    int64_t again = amount_sum(history->fetched_again.bytes, history->crossed_again.bytes);
    int64_t fetched =
        amount_smaller(amount_remainder(again, history->explained_bytes), history->evicted.bytes);
    const char *problem = pool_format(pool, "%s was evicted because the GPU's memory was full",
                                      units_bytes(pool, history->evicted.bytes));

    describe(pool, history, problem,
             amount_sum(share(history, history->faults.ns, fetched), history->evicted.ns), finding);
    history->explained_bytes = amount_sum(history->explained_bytes, fetched);
}

static void check_demand_paging(const struct review *review, void *facts, int64_t threshold,
                                struct finding *finding)
{
    const struct history *history = facts;
    struct pool *pool = review->pool;
    int64_t bytes = amount_remainder(fetched_bytes(history), history->explained_bytes);
    int64_t faults =
        history->faults.count - share(history, history->faults.count, history->explained_bytes);
    int64_t ns = history->faults.ns - share(history, history->faults.ns, history->explained_bytes);

    if (bytes < NOTABLE_BYTES && faults < threshold) {
        return;
    }
    const struct profile_frame *launch =
        history->kernel ? process_site_of(review->process, history->kernel->call) : NULL;
    /* Pages that the CPU has not touched are made on the GPU, and nothing moves. */
    const char *what =
        bytes >= NOTABLE_BYTES
            ? pool_format(pool, "%s reached the GPU by page faults", units_bytes(pool, bytes))
            : pool_format(pool, "%s page faults put %s on the GPU", units_count(pool, faults),
                          finding->site ? "its pages" : "managed memory");

    describe(pool, history, pool_format(pool, "%s inside %s", what, kernel_name(pool, history)), ns,
             finding);
    if (frame_is_known(launch)) {
        finding->remedy = pool_format(pool, "%s at %s", finding->remedy, units_place(pool, launch));
    }
}

/* The order matters: each rule is left with the faults that those before it do not explain. */
static const struct rule rules[] = {
    {"ping-pong", 3,
     "Do that work on the GPU, or keep what the CPU touches in pinned memory of its own",
     check_ping_pong},
    {"eviction", 1, "Work in pieces that fit, and prefetch each; or free what is no longer needed",
     check_eviction},
    {"demand-paging", 16, "Prefetch it with cudaMemPrefetchAsync before the launch",
     check_demand_paging},
    {0},
};

void findings_in_paging(struct review *review)
{
    const struct process *process = review->process;
    const char **neighbours = shared_pages_neighbours(review->pool, process);
    struct histories histories = {
        .process = process,
        .sites = review->sites,
        .items = memory_allocate(process->frames.count + 1, sizeof *histories.items),
    };

    for (size_t i = 0; i < process->paging.count; i++) {
        const struct profile_paging *paging = &process->paging.items[i];
        struct history *history = history_of(&histories, paging);
        if (history) {
            history->neighbours =
                paging->allocation == MISSING ? NULL : neighbours[paging->allocation];
            add_paging(&histories, history, paging);
        }
    }
    for (size_t i = 0; i < process->kernel_paging.count; i++) {
        add_kernel_paging(&histories, &process->kernel_paging.items[i]);
    }
    for (size_t site = 0; site <= process->frames.count; site++) {
        review_site(review, rules,
                    site < process->frames.count ? &process->frames.items[site] : NULL,
                    &histories.items[site]);
    }
    interner_free(&histories.pairs);
    free(histories.pair_totals.items);
    free(histories.items);
}
