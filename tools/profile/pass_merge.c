#include "tools/profile/pass_merge.h"

#include "tools/profile/path_tree.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    NOTABLE_DRIFT_PERCENT = 2
};

struct merger {
    struct pool *pool;
    struct process *first;
    const struct process *pass;
    int64_t group;
    /* For each of the pass's frames and paths, the first's. */
    int64_t *frames;
    int64_t *paths;
};

#define NOTE(merger, ...)                                                                          \
    (LIST_PUSH((merger)->first->notes)->text = pool_format((merger)->pool, __VA_ARGS__))

static int64_t *widened(struct pool *pool, const struct process *process, const int64_t *events,
                        size_t old_count)
{
    int64_t *wide = pool_allocate(pool, process->events.count, sizeof *wide);

    for (size_t i = 0; i < process->events.count; i++) {
        wide[i] = i < old_count ? events[i] : MISSING;
    }
    wide[old_count] = events[process_find_basis(process, 0)];
    return wide;
}

void pass_merge_begin(struct pool *pool, struct process *first)
{
    size_t count = first->events.count;
    int64_t groups = process_group_count(first);
    const char *source = first->events.items[process_find_basis(first, 0)].source;

    for (int64_t group = 1; group <= groups; group++) {
        *LIST_PUSH(first->events) = (struct profile_event){
            .name = pool_format(pool, "[basis of group %" PRId64 "]", group),
            .source = source,
            .role = EVENT_ROLE_BASIS,
            .group = group,
            .total = MISSING,
        };
    }
    for (size_t i = 0; i < first->threads.count; i++) {
        first->threads.items[i].events =
            widened(pool, first, first->threads.items[i].events, count);
    }
    for (size_t i = 0; i < first->calls.count; i++) {
        first->calls.items[i].events = widened(pool, first, first->calls.items[i].events, count);
    }
    for (size_t i = 0; i < first->functions.count; i++) {
        first->functions.items[i].events =
            widened(pool, first, first->functions.items[i].events, count);
    }
    for (size_t i = 0; i < first->samples.count; i++) {
        first->samples.items[i].events =
            widened(pool, first, first->samples.items[i].events, count);
    }
}

static bool has_same_groups(const struct merger *merger)
{
    const struct process *first = merger->first;
    const struct process *pass = merger->pass;
    bool same = pass->events.count + (size_t)process_group_count(first) == first->events.count;

    for (size_t i = 0; same && i < pass->events.count; i++) {
        const struct profile_event *one = &first->events.items[i];
        const struct profile_event *other = &pass->events.items[i];
        same = text_equals(one->name, other->name) && one->group == other->group &&
               one->is_whole == other->is_whole;
    }
    return same;
}

/* With NULL, sets the group's counts to 0. */
static void add_counts(const struct merger *merger, int64_t *sums, const int64_t *counts)
{
    for (size_t i = 0; i < merger->first->events.count; i++) {
        if (merger->first->events.items[i].group != merger->group) {
            continue;
        }
        /* The group's basis is the pass's whole. */
        size_t from =
            i < merger->pass->events.count ? i : (size_t)process_find_basis(merger->pass, 0);
        sums[i] = counts ? amount_sum(sums[i], counts[from]) : 0;
    }
}

static void match_paths(struct merger *merger)
{
    const struct process *pass = merger->pass;
    struct path_tree tree = path_tree_resume(merger->first);

    merger->frames = memory_allocate(pass->frames.count, sizeof *merger->frames);
    merger->paths = memory_allocate(pass->paths.count, sizeof *merger->paths);
    for (size_t i = 0; i < pass->frames.count; i++) {
        struct profile_frame frame = pass->frames.items[i];
        frame.function = pool_copy(merger->pool, frame.function);
        frame.file = pool_copy(merger->pool, frame.file);
        frame.module = pool_copy(merger->pool, frame.module);
        merger->frames[i] = path_tree_add_frame(&tree, &frame);
    }
    for (size_t i = 0; i < pass->paths.count; i++) {
        struct profile_path path = pass->paths.items[i];
        merger->paths[i] =
            path_tree_add(&tree, path.parent == MISSING ? MISSING : merger->paths[path.parent],
                          merger->frames[path.frame]);
    }
    path_tree_free(&tree);
}

/* Counts over another number of calls would give false ratios, so those stay unknown. */
static void merge_calls(struct merger *merger)
{
    struct process *first = merger->first;
    const struct process *pass = merger->pass;
    int64_t *matches = memory_allocate(pass->calls.count, sizeof *matches);
    struct interner calls = {0};
    size_t merged = 0;

    for (size_t i = 0; i < first->calls.count; i++) {
        call_number(&calls, &first->calls.items[i]);
    }
    for (size_t i = 0; i < pass->calls.count; i++) {
        struct profile_call call = pass->calls.items[i];
        call.path = merger->paths[call.path];
        call.region = call.region == MISSING ? MISSING : matches[call.region];
        matches[i] = (int64_t)call_number(&calls, &call);
        if (matches[i] < (int64_t)first->calls.count &&
            first->calls.items[matches[i]].calls == call.calls) {
            add_counts(merger, first->calls.items[matches[i]].events, NULL);
            add_counts(merger, first->calls.items[matches[i]].events, call.events);
            merged++;
        }
    }
    if (merged < first->calls.count) {
        NOTE(merger,
             "pass %" PRId64 " made other calls than the first on %zu call paths, where its "
             "events are n/a",
             merger->group, first->calls.count - merged);
    }
    interner_free(&calls);
    free(matches);
}

static void merge_functions(struct merger *merger)
{
    struct process *first = merger->first;
    const struct process *pass = merger->pass;
    int64_t *function_at = memory_allocate(first->frames.count, sizeof *function_at);

    for (size_t i = 0; i < first->functions.count; i++) {
        function_at[first->functions.items[i].frame] = (int64_t)i + 1;
    }
    for (size_t i = 0; i < pass->functions.count; i++) {
        const struct profile_function *function = &pass->functions.items[i];
        int64_t match = function_at[merger->frames[function->frame]] - 1;
        if (match != MISSING && first->functions.items[match].calls == function->calls) {
            add_counts(merger, first->functions.items[match].events, NULL);
            add_counts(merger, first->functions.items[match].events, function->events);
        }
    }
    free(function_at);
}

/* The pass's samples bring only its group's counts, and no time. */
static void merge_samples(struct merger *merger)
{
    struct process *first = merger->first;
    int64_t *sample_at = memory_allocate(first->paths.count, sizeof *sample_at);

    for (size_t i = 0; i < first->samples.count; i++) {
        add_counts(merger, first->samples.items[i].events, NULL);
        sample_at[first->samples.items[i].path] = (int64_t)i + 1;
    }
    for (size_t i = 0; i < merger->pass->samples.count; i++) {
        const struct profile_sample *sample = &merger->pass->samples.items[i];
        int64_t path = merger->paths[sample->path];
        if (sample_at[path] == 0) {
            *LIST_PUSH(first->samples) = (struct profile_sample){
                .path = path,
                .thread = MISSING,
                .events = pool_allocate(merger->pool, first->events.count, sizeof(int64_t)),
            };
            sample_at[path] = (int64_t)first->samples.count;
        }
        add_counts(merger, first->samples.items[sample_at[path] - 1].events, sample->events);
    }
    free(sample_at);
}

/* By the order in which they began. The last takes any further ones, so the total is whole. */
static void merge_threads(struct merger *merger)
{
    size_t count = merger->first->threads.count;

    for (size_t i = 0; i < count; i++) {
        add_counts(merger, merger->first->threads.items[i].events, NULL);
    }
    for (size_t i = 0; count > 0 && i < merger->pass->threads.count; i++) {
        add_counts(merger, merger->first->threads.items[i < count ? i : count - 1].events,
                   merger->pass->threads.items[i].events);
    }
    if (count != merger->pass->threads.count) {
        NOTE(merger,
             "pass %" PRId64 " had %zu threads and the first %zu, so its events by thread "
             "are wrong",
             merger->group, merger->pass->threads.count, count);
    }
}

static void note_drift(struct merger *merger)
{
    int event = process_find_event(merger->pass, "instructions");

    if (event < 0 || merger->pass->events.items[event].group > 0) {
        return;
    }
    int64_t before = process_event_total(merger->first, (size_t)event);
    int64_t now = process_event_total(merger->pass, (size_t)event);
    double percent = before > 0 && now > 0 ? 100 * (double)(now - before) / (double)before : 0;
    if (fabs(percent) > NOTABLE_DRIFT_PERCENT) {
        NOTE(merger,
             "pass %" PRId64 " ran %.0f%% %s instructions than the first, and metrics that mix "
             "the two are off by about as much",
             merger->group, fabs(percent), percent > 0 ? "more" : "fewer");
    }
}

void pass_merge_add(struct pool *pool, struct process *first, const struct process *pass,
                    int64_t group)
{
    struct merger merger = {.pool = pool, .first = first, .pass = pass, .group = group};

    if (!has_same_groups(&merger)) {
        NOTE(&merger, "pass %" PRId64 " found other counters free than the first, and is left out",
             group);
        return;
    }
    match_paths(&merger);
    merge_calls(&merger);
    merge_functions(&merger);
    merge_samples(&merger);
    merge_threads(&merger);
    note_drift(&merger);
    first->passes++;
    free(merger.frames);
    free(merger.paths);
}
