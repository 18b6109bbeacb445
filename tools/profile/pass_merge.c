#include "tools/profile/pass_merge.h"

#include "tools/support/numbering.h"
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
    /* For each of the pass's paths, the first's. */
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
        };
    }
    for (size_t i = 0; i < first->threads.count; i++) {
        first->threads.items[i].events =
            widened(pool, first, first->threads.items[i].events, count);
    }
    for (size_t i = 0; i < first->calls.count; i++) {
        first->calls.items[i].events = widened(pool, first, first->calls.items[i].events, count);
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

static size_t number_frame(struct numbering *numbering, const struct profile_frame *frame)
{
    numbering_add_text(numbering, frame->function);
    numbering_add_text(numbering, frame->file);
    numbering_add_text(numbering, frame->module);
    numbering_add_number(numbering, frame->line);
    numbering_add_number(numbering, frame->function_line);
    numbering_add_number(numbering, frame->offset);
    numbering_add_number(numbering, frame->inlined);
    return numbering_finish_key(numbering);
}

/* A key's first position in one of the first pass's lists, whose items may share keys. */
struct positions {
    struct numbering keys;
    LIST(int64_t) by_number;
};

/* Gives `otherwise` to a number that is new. */
static int64_t position_of(struct positions *positions, size_t number, int64_t otherwise)
{
    if (number == positions->by_number.count) {
        *LIST_PUSH(positions->by_number) = otherwise;
    }
    return positions->by_number.items[number];
}

static void free_positions(struct positions *positions)
{
    numbering_free(&positions->keys);
    free(positions->by_number.items);
}

static int64_t find_frame(struct merger *merger, struct positions *frames,
                          struct profile_frame frame)
{
    struct process *first = merger->first;
    int64_t position =
        position_of(frames, number_frame(&frames->keys, &frame), (int64_t)first->frames.count);

    if (position == (int64_t)first->frames.count) {
        frame.function = pool_copy(merger->pool, frame.function);
        frame.file = pool_copy(merger->pool, frame.file);
        frame.module = pool_copy(merger->pool, frame.module);
        *LIST_PUSH(first->frames) = frame;
    }
    return position;
}

static int64_t find_path(struct positions *paths, struct profile_path path, size_t otherwise)
{
    numbering_add_number(&paths->keys, path.parent);
    numbering_add_number(&paths->keys, path.frame);
    return position_of(paths, numbering_finish_key(&paths->keys), (int64_t)otherwise);
}

/* Adds the paths that only this pass has. */
static void match_paths(struct merger *merger)
{
    struct process *first = merger->first;
    const struct process *pass = merger->pass;
    struct positions frames = {0};
    struct positions paths = {0};

    for (size_t i = 0; i < first->frames.count; i++) {
        position_of(&frames, number_frame(&frames.keys, &first->frames.items[i]), (int64_t)i);
    }
    for (size_t i = 0; i < first->paths.count; i++) {
        find_path(&paths, first->paths.items[i], i);
    }
    for (size_t i = 0; i < pass->paths.count; i++) {
        struct profile_path path = pass->paths.items[i];
        path.parent = path.parent == MISSING ? MISSING : merger->paths[path.parent];
        path.frame = find_frame(merger, &frames, pass->frames.items[path.frame]);
        merger->paths[i] = find_path(&paths, path, first->paths.count);
        if (merger->paths[i] == (int64_t)first->paths.count) {
            *LIST_PUSH(first->paths) = path;
        }
    }
    free_positions(&frames);
    free_positions(&paths);
}

static int64_t find_call(struct positions *calls, const struct profile_call *call, int64_t path,
                         int64_t region, int64_t otherwise)
{
    numbering_add_number(&calls->keys, path);
    numbering_add_number(&calls->keys, region);
    numbering_add_text(&calls->keys, call->kind);
    numbering_add_text(&calls->keys, call->api);
    numbering_add_text(&calls->keys, call->direction);
    numbering_add_text(&calls->keys, call->via);
    numbering_add_text(&calls->keys, call->kernel);
    return position_of(calls, numbering_finish_key(&calls->keys), otherwise);
}

/* Counts over another number of calls would give false ratios, so those stay unknown. */
static void merge_calls(struct merger *merger)
{
    struct process *first = merger->first;
    const struct process *pass = merger->pass;
    int64_t *matches = memory_allocate(pass->calls.count, sizeof *matches);
    int64_t unmatched = (int64_t)first->calls.count;
    struct positions calls = {0};
    size_t merged = 0;

    for (size_t i = 0; i < first->calls.count; i++) {
        const struct profile_call *call = &first->calls.items[i];
        find_call(&calls, call, call->path, call->region, (int64_t)i);
    }
    for (size_t i = 0; i < pass->calls.count; i++) {
        const struct profile_call *call = &pass->calls.items[i];
        int64_t region = call->region == MISSING ? MISSING : matches[call->region];
        matches[i] = find_call(&calls, call, merger->paths[call->path], region, unmatched);
        if (matches[i] != unmatched && first->calls.items[matches[i]].calls == call->calls) {
            add_counts(merger, first->calls.items[matches[i]].events, NULL);
            add_counts(merger, first->calls.items[matches[i]].events, call->events);
            merged++;
        }
    }
    if (merged < first->calls.count) {
        NOTE(merger,
             "pass %" PRId64 " made other calls than the first on %zu call paths, where its "
             "events are n/a",
             merger->group, first->calls.count - merged);
    }
    free_positions(&calls);
    free(matches);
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
    merger.paths = memory_allocate(pass->paths.count, sizeof *merger.paths);
    match_paths(&merger);
    merge_calls(&merger);
    merge_samples(&merger);
    merge_threads(&merger);
    note_drift(&merger);
    first->passes++;
    free(merger.paths);
}
