/*
 * The rules on unified memory. A fault's record does not say which pages it fetched, so an
 * allocation's time in faults is shared out among the rules by bytes, and none counts it twice.
 */
#include "tools/analyze/finding_rules.h"
#include "tools/analyze/paging_flow.h"
#include "tools/analyze/shared_pages.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <stdlib.h>

/* What happened to the memory of one site. */
struct story {
    /* Migrations by faults: first to a GPU, then again from the host or another GPU, and back. */
    struct flow fetched_first;
    struct flow fetched_again;
    struct flow crossed_again;
    struct flow returned_first;
    struct flow returned_again;
    /* Some page went that way for the third time. */
    bool keeps_returning;
    bool keeps_crossing;
    struct flow evicted;
    struct flow faults;
    /* The kernel that waited longest, and the CPU's line that faulted most on returning pages. */
    const struct profile_gpu_work *kernel;
    int64_t kernel_ns;
    const struct profile_frame *cpu_line;
    int64_t cpu_faults;
    /* The other sites whose memory lay in the same pages, or NULL. */
    const char *neighbours;
};

struct stories {
    const struct process *process;
    const size_t *sites;
    /* By site number. */
    struct story *items;
    /* Running totals, for each pair of a story and a kernel or a line. */
    struct interner pairs;
    LIST(int64_t) pair_totals;
};

/* NULL for paging that fits no allocation. */
static struct story *story_of(const struct stories *stories, const struct profile_paging *paging)
{
    if (paging->allocation == MISSING) {
        return NULL;
    }
    return &stories->items
                [stories->sites[stories->process->allocations.items[paging->allocation].path]];
}

static int64_t add_to_pair(struct stories *stories, const struct story *story, const char *kernel,
                           int64_t path, int64_t amount)
{
    interner_add_number(&stories->pairs, story - stories->items);
    interner_add_text(&stories->pairs, kernel);
    interner_add_number(&stories->pairs, path == MISSING ? MISSING : (int64_t)stories->sites[path]);
    size_t number = interner_finish_key(&stories->pairs);
    if (number >= stories->pair_totals.count) {
        *LIST_PUSH(stories->pair_totals) = 0;
    }
    int64_t *total = &stories->pair_totals.items[number];
    *total = amount_sum(*total, amount);
    return *total;
}

static struct flow *flow_of(struct story *story, const struct profile_paging *paging)
{
    if (text_equals(paging->event, "gpu-fault")) {
        return &story->faults;
    }
    if (text_equals(paging->cause, "eviction")) {
        return &story->evicted;
    }
    if (!text_equals(paging->cause, "fault")) {
        return NULL;
    }
    if (text_equals(paging->event, "d2h")) {
        story->keeps_returning |= paging->repeats > 1;
        return paging->repeats > 0 ? &story->returned_again : &story->returned_first;
    }
    if (paging->repeats <= 0) {
        return &story->fetched_first;
    }
    if (text_equals(paging->event, "d2d")) {
        story->keeps_crossing |= paging->repeats > 1;
        return &story->crossed_again;
    }
    return &story->fetched_again;
}

static void add_paging(struct stories *stories, struct story *story,
                       const struct profile_paging *paging)
{
    struct flow *flow = flow_of(story, paging);

    if (flow) {
        flow_add(flow, paging);
    }
    if (paging->path != MISSING && paging->repeats > 0) {
        int64_t faults = add_to_pair(stories, story, NULL, paging->path, paging->count);
        if (faults > story->cpu_faults) {
            story->cpu_faults = faults;
            story->cpu_line = process_frame_of(stories->process, paging->path);
        }
    }
}

static void add_kernel_paging(struct stories *stories, const struct profile_kernel_paging *part)
{
    const struct process *process = stories->process;
    const struct profile_paging *paging = &process->paging.items[part->paging];
    const struct profile_gpu_work *work = &process->gpu_work.items[part->work];
    struct story *story = story_of(stories, paging);

    if (story && work->kernel && text_equals(paging->event, "gpu-fault")) {
        int64_t path = work->call == MISSING ? MISSING : process->calls.items[work->call].path;
        int64_t ns = add_to_pair(stories, story, work->kernel, path, part->ns);
        if (ns > story->kernel_ns) {
            story->kernel_ns = ns;
            story->kernel = work;
        }
    }
}

static int64_t smaller(int64_t one, int64_t other)
{
    return one < other ? one : other;
}

static int64_t fetched_bytes(const struct story *story)
{
    return amount_sum(story->fetched_first.bytes,
                      amount_sum(story->fetched_again.bytes, story->crossed_again.bytes));
}

/* The part of an amount that goes with so many of the bytes that faults fetched. */
static int64_t share(const struct story *story, int64_t amount, int64_t bytes)
{
    double part = bytes > 0 ? (double)amount * (double)bytes / (double)fetched_bytes(story) : 0;

    return part < (double)amount ? (int64_t)part : amount;
}

static struct cell saving(int64_t ns)
{
    return cell_measured(ns > 0 ? ns : MISSING);
}

static const char *kernel_name(struct pool *pool, const struct story *story)
{
    return story->kernel ? units_kernel(pool, story->kernel->kernel) : "kernels";
}

/* These two return how many of the fetched bytes they account for. */
static int64_t check_ping_pong(struct review *review, const struct profile_frame *site,
                               const struct story *story)
{
    struct pool *pool = review->pool;
    struct flow returned = story->keeps_returning ? story->returned_again : (struct flow){0};
    int64_t undone = smaller(story->fetched_again.bytes,
                             amount_sum(story->returned_first.bytes, returned.bytes));
    int64_t fetched = amount_sum(story->keeps_returning ? undone : 0,
                                 story->keeps_crossing ? story->crossed_again.bytes : 0);
    const char *size = units_bytes(pool, amount_sum(fetched, returned.bytes));
    const char *message = NULL;

    if (story->keeps_returning) {
        message = pool_format(
            pool,
            "%s went back and forth between %s and the CPU%s%s. Do that work on the GPU, or keep "
            "what the CPU touches in pinned memory of its own.",
            size, kernel_name(pool, story), story->cpu_line ? " at " : "",
            story->cpu_line ? units_place(pool, story->cpu_line) : "");
    } else if (story->keeps_crossing) {
        message = pool_format(
            pool,
            "%s went back and forth between GPUs, inside %s. Give each GPU a part of its own, or "
            "mark it cudaMemAdviseSetReadMostly.",
            size, kernel_name(pool, story));
    }
    if (message) {
        int64_t ns = amount_sum(share(story, story->faults.ns, fetched), returned.ns);
        *LIST_PUSH(review->findings) = (struct finding){"ping-pong", site, saving(ns), message};
    }
    return fetched;
}

static int64_t check_eviction(struct review *review, const struct profile_frame *site,
                              const struct story *story, int64_t taken)
{
    int64_t again = amount_sum(story->fetched_again.bytes, story->crossed_again.bytes);
    int64_t fetched = smaller(amount_remainder(again, taken), story->evicted.bytes);

    if (story->evicted.bytes > 0) {
        int64_t ns = amount_sum(share(story, story->faults.ns, fetched), story->evicted.ns);
        const char *message = pool_format(
            review->pool,
            "%s was evicted because the GPU's memory was full. Work in pieces that fit, and "
            "prefetch each; or free what is no longer needed.",
            units_bytes(review->pool, story->evicted.bytes));
        *LIST_PUSH(review->findings) = (struct finding){"eviction", site, saving(ns), message};
    }
    return fetched;
}

static void check_demand_paging(struct review *review, const struct profile_frame *site,
                                const struct story *story, int64_t taken)
{
    struct pool *pool = review->pool;
    int64_t bytes = amount_remainder(fetched_bytes(story), taken);
    int64_t faults = story->faults.count - share(story, story->faults.count, taken);
    int64_t ns = story->faults.ns - share(story, story->faults.ns, taken);

    if (bytes < NOTABLE_BYTES && faults < NOTABLE_FAULTS) {
        return;
    }
    const struct profile_frame *launch =
        story->kernel ? process_site_of(review->process, story->kernel->call) : NULL;
    /* Pages that the CPU has not touched are made on the GPU, and nothing moves. */
    const char *what =
        bytes >= NOTABLE_BYTES
            ? pool_format(pool, "%s reached the GPU by page faults", units_bytes(pool, bytes))
            : pool_format(pool, "%s page faults put its pages on the GPU",
                          units_count(pool, faults));
    const char *message = pool_format(
        pool, "%s inside %s. Prefetch it with cudaMemPrefetchAsync before the launch%s%s.", what,
        kernel_name(pool, story), launch ? " at " : "", launch ? units_place(pool, launch) : "");
    *LIST_PUSH(review->findings) = (struct finding){"demand-paging", site, saving(ns), message};
}

static void apply_rules(struct review *review, const struct profile_frame *site,
                        const struct story *story)
{
    size_t first = review->findings.count;
    int64_t taken = check_ping_pong(review, site, story);

    taken = amount_sum(taken, check_eviction(review, site, story, taken));
    check_demand_paging(review, site, story, taken);
    for (size_t i = first; i < review->findings.count && story->neighbours; i++) {
        struct finding *finding = &review->findings.items[i];
        finding->message = pool_format(review->pool, "%s Its pages also hold memory from %s.",
                                       finding->message, story->neighbours);
    }
}

void findings_in_paging(struct review *review, const size_t *sites)
{
    const struct process *process = review->process;
    const char **neighbours = shared_pages_neighbours(review->pool, process);
    struct stories stories = {
        .process = process,
        .sites = sites,
        .items = memory_allocate(process->frames.count, sizeof *stories.items),
    };

    for (size_t i = 0; i < process->paging.count; i++) {
        struct story *story = story_of(&stories, &process->paging.items[i]);
        if (story) {
            story->neighbours = neighbours[process->paging.items[i].allocation];
            add_paging(&stories, story, &process->paging.items[i]);
        }
    }
    for (size_t i = 0; i < process->kernel_paging.count; i++) {
        add_kernel_paging(&stories, &process->kernel_paging.items[i]);
    }
    for (size_t site = 0; site < process->frames.count; site++) {
        apply_rules(review, &process->frames.items[site], &stories.items[site]);
    }
    interner_free(&stories.pairs);
    free(stories.pair_totals.items);
    free(stories.items);
}
