#include "tools/analyze/profile_filter.h"

#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/wall_shares.h"
#include "tools/profile/item_choice.h"
#include "tools/profile/path_tree.h"
#include "tools/profile/schema.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NO_CALLER "[no caller]"

bool profile_filter_is_set(const struct profile_filter *filter)
{
    return filter->thread.pattern || filter->under.pattern || filter->callers.pattern;
}

static void keep_allocation(struct item_choice *choice, int64_t allocation)
{
    if (allocation != MISSING) {
        item_choice_of(choice, LIST_ID(allocations))[allocation] = true;
    }
}

/* Of each sort of event, what the chosen kernels caused. */
static struct profile_kernel_paging *paging_of_kept_work(struct item_choice *choice)
{
    const struct process *process = choice->process;
    const bool *keeps_work = item_choice_of(choice, LIST_ID(gpu_work));
    bool *keeps_part = item_choice_of(choice, LIST_ID(kernel_paging));
    struct profile_kernel_paging *sums =
        pool_allocate(&choice->pool, process->paging.count + 1, sizeof *sums);

    for (size_t i = 0; i < process->kernel_paging.count; i++) {
        const struct profile_kernel_paging *part = &process->kernel_paging.items[i];
        struct profile_kernel_paging *sum = &sums[part->paging];
        keeps_part[i] = keeps_work[part->work] && part->count > 0;
        if (keeps_part[i]) {
            sum->count = amount_sum(sum->count, part->count);
            sum->value = amount_sum(sum->value, part->value);
            sum->ns = amount_sum(sum->ns, part->ns);
        }
    }
    return sums;
}

/*
 * Pages move for the kernel or the instruction that touched them, wherever they were allocated. So
 * these lists cannot just follow their references, and the allocations stay to name the pages.
 */
static void choose_paging(struct item_choice *choice, const bool *keeps_path)
{
    struct process *process = choice->process;
    const struct profile_kernel_paging *sums = paging_of_kept_work(choice);
    bool *keeps = item_choice_of(choice, LIST_ID(paging));
    bool *keeps_share = item_choice_of(choice, LIST_ID(paging_shares));

    for (size_t i = 0; i < process->paging.count; i++) {
        struct profile_paging *paging = &process->paging.items[i];
        bool is_whole = keeps_path && paging->path != MISSING && keeps_path[paging->path];
        keeps[i] = is_whole || sums[i].count > 0;
        if (!is_whole && sums[i].count < paging->count) {
            paging->count = sums[i].count;
            paging->untimed = paging->untimed < paging->count ? paging->untimed : paging->count;
            paging->value = sums[i].value;
            paging->ns = paging->elapsed_ns = sums[i].ns;
            paging->min_value = paging->max_value = MISSING;
        }
        keep_allocation(choice, keeps[i] ? paging->allocation : MISSING);
    }
    for (size_t i = 0; i < process->paging_shares.count; i++) {
        const struct profile_paging_share *share = &process->paging_shares.items[i];
        keeps_share[i] = keeps[share->paging];
        keep_allocation(choice, keeps_share[i] ? share->allocation : MISSING);
    }
}

/* What only the whole run can tell, and is true of each part. */
static void remember_whole_run(struct process *process)
{
    int64_t *slack = wall_slack_of_threads(process);

    for (size_t i = 0; i < process->threads.count; i++) {
        process->threads.items[i].slack_ns = slack[i];
    }
    process->whole_outside_gpu_ns = time_outside_gpu_ns(process);
    process->had_charged_idle = gpu_idle_is_charged(process);
    free(slack);
}

static void forget_totals_of_whole_run(struct process *process)
{
    process->points.count = process->tracks.count = 0;
    process->peak_gpu_bytes = process->peak_mappings = process->peak_mapped_bytes = MISSING;
    process->peak_resident_bytes = process->faulted_bytes = MISSING;
    process->mappings_made = process_summed_mappings(process);
    process->mappings_ended = process->mapping_sums.count > 0 ? MISSING : 0;
    for (size_t i = 0; i < process->mappings.count; i++) {
        process->mappings_ended =
            amount_sum(process->mappings_ended, process->mappings.items[i].end_ns != MISSING);
    }
    for (size_t i = 0; i < process->events.count; i++) {
        process->events.items[i].total = MISSING;
    }
    for (size_t i = 0; i < process->gpus.count; i++) {
        struct profile_gpu *gpu = &process->gpus.items[i];
        gpu->span_ns = gpu->busy_ns = gpu->kernel_busy_ns = gpu->compute_busy_ns = MISSING;
        gpu->startup_ns = MISSING;
    }
    for (size_t i = 0; i < process->gpu_work.count; i++) {
        process->gpu_work.items[i].busy_ns = MISSING;
    }
}

/* Older files, and passes, have calls and samples of no thread. */
static bool names_threads(const struct process *process)
{
    bool names_any = process->samples.count == 0 && process->calls.count == 0;

    for (size_t i = 0; i < process->samples.count; i++) {
        names_any |= process->samples.items[i].thread != MISSING;
    }
    for (size_t i = 0; i < process->calls.count; i++) {
        names_any |= process->calls.items[i].thread != MISSING;
    }
    return names_any;
}

static void choose_threads(struct profile_filter *filter, struct process *process)
{
    struct item_choice choice = item_choice_start(process);
    bool *keeps = item_choice_of(&choice, LIST_ID(threads));
    size_t count = names_threads(process) ? process->threads.count : 0;

    process->cpu_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const struct profile_thread *thread = &process->threads.items[i];
        const char *id =
            thread->tid == MISSING ? NULL : pool_format(&choice.pool, "%" PRId64, thread->tid);
        bool is_main = thread->is_main || (id && thread->tid == process->pid);
        keeps[i] = name_search_offer(&filter->thread, is_main ? "main" : NULL) ||
                   name_search_offer(&filter->thread, id) ||
                   name_search_offer(&filter->thread, thread->name);
        process->cpu_ns = amount_sum(process->cpu_ns, keeps[i] ? thread->cpu_ns : 0);
    }
    item_choice_follow(&choice);
    /* Such as mappings, which say where they were made but not in which thread. */
    item_choice_drop_others(&choice, LIST_ID(paths));
    choose_paging(&choice, NULL);
    item_choice_apply(&choice);
}

/* For each path, its outermost frame that matches, as a path; or missing. Free them. */
static int64_t *find_matches(struct name_search *search, const struct process *process)
{
    int64_t *matches = memory_allocate(process->paths.count, sizeof *matches);
    bool *frame_matches = memory_allocate(process->frames.count, sizeof *frame_matches);

    for (size_t i = 0; i < process->frames.count; i++) {
        frame_matches[i] = name_search_offer(search, process->frames.items[i].function);
    }
    for (size_t i = 0; i < process->paths.count; i++) {
        struct profile_path path = process->paths.items[i];
        matches[i] = path.parent == MISSING ? MISSING : matches[path.parent];
        if (matches[i] == MISSING && frame_matches[path.frame]) {
            matches[i] = (int64_t)i;
        }
    }
    free(frame_matches);
    return matches;
}

/* A path ends at the user's line, so what that line called is looked for in the items. */
static void choose_under(struct name_search *search, struct process *process,
                         const int64_t *matches)
{
    struct item_choice choice = item_choice_start(process);
    bool *keeps_path = item_choice_of(&choice, LIST_ID(paths));
    bool *keeps_call = item_choice_of(&choice, LIST_ID(calls));
    bool *keeps_sample = item_choice_of(&choice, LIST_ID(samples));
    bool *keeps_blocking = item_choice_of(&choice, LIST_ID(blocking));
    bool *is_under = pool_allocate(&choice.pool, process->paths.count + 1, sizeof *is_under);

    for (size_t i = 0; i < process->paths.count; i++) {
        keeps_path[i] = is_under[i] = matches[i] != MISSING;
    }
    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        keeps_call[i] = is_under[call->path] ||
                        (call_has(call, CALL_IS_API) && (name_search_offer(search, call->api) ||
                                                         name_search_offer(search, call->via)));
    }
    for (size_t i = 0; i < process->samples.count; i++) {
        const struct profile_sample *sample = &process->samples.items[i];
        keeps_sample[i] = is_under[sample->path] || name_search_offer(search, sample->callee);
    }
    for (size_t i = 0; i < process->blocking.count; i++) {
        const struct profile_blocking *blocking = &process->blocking.items[i];
        keeps_blocking[i] = is_under[blocking->path] || name_search_offer(search, blocking->api) ||
                            name_search_offer(search, blocking->callee);
    }
    item_choice_follow(&choice);
    choose_paging(&choice, is_under);
    /* What stays still needs its callers. Unused paths are dropped last. */
    memset(keeps_path, true, process->paths.count);
    item_choice_apply(&choice);
}

struct ascent {
    struct path_tree tree;
    const int64_t *matches;
};

static void move_to_caller(int64_t *path, void *context)
{
    struct ascent *ascent = context;

    if (ascent->matches[*path] != MISSING) {
        *path = ascent->tree.process->paths.items[ascent->matches[*path]].parent;
        *path = *path == MISSING ? path_tree_add_name(&ascent->tree, MISSING, NO_CALLER) : *path;
    }
}

static void keep_under(struct name_search *search, struct process *process, bool charges_callers)
{
    int64_t *matches = find_matches(search, process);

    choose_under(search, process, matches);
    if (charges_callers) {
        struct ascent ascent = {path_tree_resume(process), matches};
        process_for_each_reference(process, LIST_ID(paths), move_to_caller, &ascent);
        path_tree_free(&ascent.tree);
    }
    free(matches);
}

static struct profile_thread *add_nameless_thread(struct process *process, struct pool *pool)
{
    struct profile_thread *thread = LIST_PUSH(process->threads);

    schema_set_missing(thread_fields, thread);
    thread->events = pool_allocate(pool, process->events.count, sizeof *thread->events);
    return thread;
}

/* A thread's exact totals are those of its whole life, so its samples here stand in for them. */
static void estimate_threads(struct process *process, struct pool *pool)
{
    int64_t none = process->sample_hz > 0 ? 0 : MISSING;
    int64_t *no_events = pool_allocate(pool, process->events.count, sizeof *no_events);
    bool has_threads = names_threads(process);

    for (size_t event = 0; event < process->events.count; event++) {
        no_events[event] = process_event_total(process, event) == MISSING ? MISSING : none;
    }
    process_drop_unused(process, LIST_ID(threads));
    if (!has_threads || process->threads.count == 0) {
        add_nameless_thread(process, pool);
    }
    for (size_t i = 0; i < process->threads.count; i++) {
        struct profile_thread *thread = &process->threads.items[i];
        thread->wall_ns = thread->runnable_ns = MISSING;
        thread->cpu_ns = thread->system_ns = none;
        memcpy(thread->events, no_events, process->events.count * sizeof *no_events);
    }
    process->cpu_ns = none;
    for (size_t i = 0; i < process->samples.count; i++) {
        const struct profile_sample *sample = &process->samples.items[i];
        struct profile_thread *thread =
            &process->threads.items[sample->thread == MISSING ? 0 : sample->thread];
        process->cpu_ns = amount_sum(process->cpu_ns, sample->cpu_ns);
        thread->cpu_ns = amount_sum(thread->cpu_ns, sample->cpu_ns);
        thread->system_ns = amount_sum(thread->system_ns, sample->system_ns);
        for (size_t event = 0; event < process->events.count; event++) {
            thread->events[event] = amount_sum(thread->events[event], sample->events[event]);
        }
    }
}

static void add_note(const struct profile_filter *filter, struct process *process,
                     struct pool *pool)
{
    bool is_estimated =
        process->sample_hz > 0 && (filter->under.pattern || filter->callers.pattern);

    LIST_PUSH(process->notes)->text = pool_format(
        pool, "%s The wall time is the whole run's%s.", profile_filter_describe(filter, pool),
        is_estimated ? ", and the totals of CPU time and events are estimated from samples" : "");
}

void profile_filter_apply(struct profile_filter *filter, struct process *process, struct pool *pool)
{
    if (process->is_filtered || !profile_filter_is_set(filter)) {
        return;
    }
    remember_whole_run(process);
    process->is_filtered = true;
    /* An instrumented function's counts say neither who called it nor in which thread. */
    process->functions.count = 0;
    if (filter->thread.pattern) {
        choose_threads(filter, process);
    }
    if (filter->thread.pattern && process->threads.count == 0) {
        return;
    }
    struct name_search *searches[] = {&filter->under, &filter->callers};
    for (size_t i = 0; i < COUNT_OF(searches); i++) {
        /* Or a name on paths that are gone would count as a match. */
        process_drop_unused(process, LIST_ID(paths));
        process_drop_unused(process, LIST_ID(frames));
        if (searches[i]->pattern) {
            keep_under(searches[i], process, searches[i] == &filter->callers);
            estimate_threads(process, pool);
        }
    }
    process_drop_unused(process, LIST_ID(paths));
    process_drop_unused(process, LIST_ID(frames));
    forget_totals_of_whole_run(process);
    add_note(filter, process, pool);
}

static void drop_processes_without_threads(struct profile *profile)
{
    struct process *processes = profile->processes.items;
    size_t kept = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        if (processes[i].threads.count > 0) {
            struct process moved = processes[i];
            processes[i] = processes[kept];
            processes[kept++] = moved;
        }
    }
    while (profile->processes.count > kept) {
        profile_drop_last_process(profile);
    }
}

static bool check_thread(const struct name_search *search)
{
    if (search->pattern && !search->has_matched && search->others[0] == '\0') {
        return complain("--thread needs to know each call's and sample's thread, which passes, "
                        "most imported files and profiles before format 3 do not say");
    }
    return name_search_check(search, "--thread", "thread");
}

bool profile_filter_finish(struct profile_filter *filter, struct profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        profile_filter_apply(filter, &profile->processes.items[i], &profile->pool);
    }
    bool has_matched = profile->processes.count == 0 ||
                       (check_thread(&filter->thread) &&
                        name_search_check(&filter->under, "--under", "function") &&
                        name_search_check(&filter->callers, "--callers", "function"));

    if (filter->thread.pattern) {
        drop_processes_without_threads(profile);
    }
    return has_matched;
}

const char *profile_filter_describe(const struct profile_filter *filter, struct pool *pool)
{
    const char *parts = NULL;

    if (filter->thread.pattern) {
        parts = pool_format(pool, "thread %s", filter->thread.pattern);
    }
    if (filter->under.pattern) {
        parts =
            text_join(pool, parts, pool_format(pool, "what ran under %s", filter->under.pattern));
    }
    if (filter->callers.pattern) {
        parts = text_join(pool, parts,
                          pool_format(pool, "what ran in %s, charged to the lines that called it",
                                      filter->callers.pattern));
    }
    return parts ? pool_format(pool, "Only %s.", parts) : NULL;
}
