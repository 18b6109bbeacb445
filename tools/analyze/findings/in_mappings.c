/* The rules on OpenACC's present table. Most need only the mappings, which logs give too. */
#include "tools/analyze/findings/idle_claims.h"
#include "tools/analyze/findings/rules.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MANY_REMAPPINGS = 10,
    /* Smaller ones are reductions' results and descriptors, which have to go each time. */
    MIN_REMAPPED_BYTES = 256,
    /* A descriptor of a Fortran array is larger. */
    MAX_SCALAR_BYTES = 16,
};

/* Some mappings that one site made. */
struct tally {
    /* The largest. */
    struct profile_mapping_sum example;
    int64_t count;
    int64_t bytes;
};

struct site {
    struct tally left;
    struct tally left_on_stack;
    /* Its count is of ranges, and its bytes are those copied. */
    struct tally remapped;
    int64_t example_repeats;
    /* It made mappings of which only the sum is known, so a range may have been repeated more. */
    bool has_unknown_ranges;
    /* Of its own copies, and also of those at the site that ends the remapped ranges. */
    int64_t copy_gpu_ns;
    int64_t remapping_gpu_ns;
    /* Scalars that it mapped only to copy them to the GPU. */
    struct tally scalars;
    /* As the GPU recorded them. */
    int64_t copies;
    int64_t copied_bytes;
    int64_t largest_copy_bytes;
    int64_t launches;
    /* Its directives' time, less start-up and their kernels'. */
    int64_t overhead_ns;
    /* As in the review's `sites`. */
    size_t number;
};

struct sited_range {
    size_t site;
    int64_t gpu;
    int64_t host;
    int64_t bytes;
    /* For process_mapping_sum. */
    size_t position;
};

/* Mappings from unknown places share the site after the last frame. */
static size_t site_of(const struct process *process, const size_t *numbers, int64_t path)
{
    return path == MISSING ? process->frames.count : numbers[path];
}

static const struct profile_frame *frame_of(const struct process *process, int64_t path)
{
    return path == MISSING ? NULL : process_frame_of(process, path);
}

/* Returns whether it became the example. */
static bool add_to(struct tally *tally, const struct profile_mapping_sum *sum, int64_t bytes)
{
    bool is_largest = tally->count == 0 || sum->max_bytes > tally->example.max_bytes;

    if (is_largest) {
        tally->example = *sum;
    }
    tally->count++;
    tally->bytes = amount_sum(tally->bytes, bytes);
    return is_largest;
}

static int compare_ranges(const void *one_item, const void *other_item)
{
    const struct sited_range *one = one_item;
    const struct sited_range *other = other_item;
    const int64_t keys[][2] = {
        {(int64_t)one->site, (int64_t)other->site},
        {one->gpu, other->gpu},
        {one->host, other->host},
        {one->bytes, other->bytes},
    };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1] ? -1 : 1;
        }
    }
    return 0;
}

static int64_t copied_bytes(const struct profile_mapping_sum *sum)
{
    return amount_sum(sum->h2d_bytes, sum->d2h_bytes);
}

/* `ranges` are all alike. */
static void tally_range(const struct process *process, const struct sited_range *ranges,
                        size_t count, struct site *site)
{
    struct profile_mapping_sum sum = {0};
    int64_t repeats = 0;
    int64_t bytes = 0;

    while (count > 0) {
        process_mapping_sum(process, ranges[--count].position, &sum);
        repeats = amount_sum(repeats, sum.count);
        bytes = amount_sum(bytes, copied_bytes(&sum));
    }
    if (repeats >= MANY_REMAPPINGS && add_to(&site->remapped, &sum, bytes)) {
        site->example_repeats = repeats;
    }
}

static void tally_repeats(const struct process *process, const size_t *numbers, struct site *sites)
{
    LIST(struct sited_range) copied = {0};
    struct profile_mapping_sum sum;

    for (size_t i = 0; process_mapping_sum(process, i, &sum); i++) {
        size_t site = site_of(process, numbers, sum.path);
        if (sum.max_bytes < MIN_REMAPPED_BYTES || copied_bytes(&sum) == 0) {
            continue;
        }
        if (sum.host == MISSING) {
            sites[site].has_unknown_ranges = true;
        } else {
            *LIST_PUSH(copied) = (struct sited_range){site, sum.gpu, sum.host, sum.max_bytes, i};
        }
    }
    LIST_SORT(copied, compare_ranges);
    for (size_t first = 0, end = 0; first < copied.count; first = end) {
        const struct sited_range *range = &copied.items[first];
        while (end < copied.count && compare_ranges(range, &copied.items[end]) == 0) {
            end++;
        }
        tally_range(process, range, end - first, &sites[range->site]);
    }
    free(copied.items);
}

static void tally_left(const struct process *process, const size_t *numbers, struct site *sites)
{
    struct profile_mapping_sum sum;

    for (size_t i = 0; i < process->mappings.count; i++) {
        const struct profile_mapping *mapping = &process->mappings.items[i];
        struct site *site = &sites[site_of(process, numbers, mapping->path)];
        /* No `exit data` would release the compiler's own pointers, or what a construct holds. */
        if (mapping->end_ns == MISSING && !mapping->is_pointer && !mapping->in_open_construct &&
            process_mapping_sum(process, i, &sum)) {
            add_to(mapping->on_stack ? &site->left_on_stack : &site->left, &sum, mapping->bytes);
        }
    }
}

static void tally_scalars(const struct process *process, const size_t *numbers, struct site *sites)
{
    struct profile_mapping_sum sum;

    for (size_t i = 0; i < process->mappings.count && process_mapping_sum(process, i, &sum); i++) {
        /* What comes back, as a reduction's result does, has to be copied each time. */
        if (!process->mappings.items[i].is_pointer && sum.max_bytes <= MAX_SCALAR_BYTES &&
            sum.h2d_bytes > 0 && sum.d2h_bytes == 0) {
            add_to(&sites[site_of(process, numbers, sum.path)].scalars, &sum, sum.h2d_bytes);
        }
    }
}

static void tally_gpu_work(const struct process *process, const size_t *numbers, struct site *sites)
{
    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        if (call_has(call, CALL_MAPS_DATA)) {
            struct site *site = &sites[numbers[call->path]];
            int64_t startup_ns = amount_or_zero(call->startup_ns);
            site->overhead_ns =
                amount_sum(site->overhead_ns, amount_remainder(call_own_ns(call), startup_ns));
        }
    }
    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        if (work->call == MISSING) {
            continue;
        }
        struct site *site = &sites[numbers[process->calls.items[work->call].path]];
        if (text_equals(work->kind, "copy")) {
            site->copy_gpu_ns =
                amount_sum(site->copy_gpu_ns, work->untimed > 0 ? MISSING : work->gpu_ns);
            site->copies = amount_sum(site->copies, work->count);
            site->copied_bytes = amount_sum(site->copied_bytes, work->bytes);
            site->largest_copy_bytes = amount_larger(site->largest_copy_bytes, work->max_bytes);
        } else if (work->kernel) {
            site->launches = amount_sum(site->launches, work->count);
            site->overhead_ns = amount_remainder(site->overhead_ns, work->gpu_ns);
        }
    }
}

/* "'a' (8.00 KiB)", or without a name "8.00 KiB at 0x4040". */
static const char *describe(struct pool *pool, const char *name, int64_t host, int64_t bytes)
{
    if (name) {
        return pool_format(pool, "'%s' (%s)", name, units_bytes(pool, bytes));
    }
    return host == MISSING ? units_bytes(pool, bytes)
                           : pool_format(pool, "%s at 0x%" PRIx64, units_bytes(pool, bytes), host);
}

static const char *describe_example(struct pool *pool, const struct tally *tally)
{
    return describe(pool, tally->example.name, tally->example.host, tally->example.max_bytes);
}

static const char *describe_left(struct pool *pool, const struct tally *left, const char *rest)
{
    if (left->count == 1) {
        return pool_format(pool, "%s was %s", describe_example(pool, left), rest);
    }
    return pool_format(pool, "%s in %s mappings, such as %s, were %s",
                       units_bytes(pool, left->bytes), units_count(pool, left->count),
                       describe_example(pool, left), rest);
}

static void check_left_on_stack(const struct review *review, void *facts, int64_t threshold,
                                struct finding *finding)
{
    const struct site *site = facts;

    if (site->left_on_stack.count >= threshold) {
        finding->problem =
            describe_left(review->pool, &site->left_on_stack,
                          "left mapped on the stack, where later variables will seem present");
    }
}

static void check_left(const struct review *review, void *facts, int64_t threshold,
                       struct finding *finding)
{
    const struct site *site = facts;

    if (site->left.count >= threshold) {
        finding->problem = describe_left(review->pool, &site->left, "never unmapped");
    }
}

static void check_repeats(const struct review *review, void *facts, int64_t threshold,
                          struct finding *finding)
{
    const struct site *site = facts;
    const struct tally *remapped = &site->remapped;
    struct pool *pool = review->pool;

    if (site->example_repeats < threshold) {
        return;
    }
    int64_t others = remapped->count - 1;
    const char *company = others == 0
                              ? ""
                              : pool_format(pool, ", like %s other range%s",
                                            units_count(pool, others), others == 1 ? "" : "s");
    const char *moved = remapped->bytes == MISSING
                            ? ""
                            : pool_format(pool, ": %s in all", units_bytes(pool, remapped->bytes));

    finding->saves_ns =
        cell_measured(site->remapping_gpu_ns > 0 ? site->remapping_gpu_ns : MISSING);
    finding->problem =
        pool_format(pool, "%s was mapped and copied %s%s times%s%s",
                    describe_example(pool, remapped), site->has_unknown_ranges ? "at least " : "",
                    units_count(pool, site->example_repeats), company, moved);
}

static bool is_in_directive(const struct review *review, const struct profile_gpu_idle *idle,
                            const void *context)
{
    const struct site *site = context;
    const struct profile_call *call = process_idle_call(review->process, idle);

    return call && review->sites[call->path] == site->number;
}

static void check_scalars(const struct review *review, void *facts, int64_t threshold,
                          struct finding *finding)
{
    const struct site *site = facts;
    struct pool *pool = review->pool;
    /* libgomp copies a kernel's arguments for each launch, whatever the clauses are. */
    int64_t avoidable = amount_remainder(site->copies, site->launches);
    struct idle_choice in_directive = {is_in_directive, site};

    if (site->scalars.count < threshold || avoidable < threshold || site->remapped.count > 0 ||
        site->largest_copy_bytes == MISSING || site->largest_copy_bytes > MAX_TINY_COPY_BYTES ||
        site->copied_bytes == MISSING || site->overhead_ns == MISSING) {
        return;
    }
    /* While the GPU works on earlier kernels, the directive's time costs nothing. */
    int64_t exposed_ns = amount_sum(idle_unclaimed_ns(review, in_directive), site->copy_gpu_ns);
    int64_t ns = exposed_ns < site->overhead_ns ? exposed_ns : site->overhead_ns;
    finding->saves_ns = cell_measured(amount_scaled(ns, site->copies, avoidable));
    idle_claim(review, in_directive);
    finding->problem = pool_format(
        pool, "%s copies of %s on average, since scalars such as %s are mapped each time",
        units_count(pool, site->copies), units_bytes(pool, site->copied_bytes / site->copies),
        describe_example(pool, &site->scalars));
}

static void check_overlap(const struct review *review, void *facts, int64_t threshold,
                          struct finding *finding)
{
    const struct profile_overlap *overlap = facts;
    const struct profile_frame *older = frame_of(review->process, overlap->older_path);
    struct pool *pool = review->pool;

    (void)threshold;
    finding->problem = pool_format(
        pool, "%s because %s is only partly present: %s mapped %s%s%s",
        overlap->fatal ? "The runtime aborted" : "On a GPU the runtime would abort,",
        describe(pool, NULL, overlap->host, overlap->bytes),
        older ? units_place(pool, older) : "an unknown line",
        describe(pool, NULL, overlap->older_host, overlap->older_bytes),
        overlap->older_name ? " of " : "", overlap->older_name ? overlap->older_name : "");
}

static const struct rule overlap_rules[] = {
    {"partly-present", 1, "Map the whole range there, or release that part first", check_overlap},
    {0},
};

static const struct rule site_rules[] = {
    {"remapped-in-loop", MANY_REMAPPINGS,
     "Put a data region around the loop, and use `update` for what has to move", check_repeats},
    {"tiny-copies", 50, "Copy them in once, in a data region around the loop", check_scalars},
    {"stack-left-mapped", 1, "Add an `exit data` before the function returns", check_left_on_stack},
    {"never-unmapped", 1, "Add an `exit data` after the last use", check_left},
    {0},
};

void findings_in_mappings(struct review *review)
{
    const struct process *process = review->process;
    bool aborted = false;

    for (size_t i = 0; i < process->overlaps.count; i++) {
        struct profile_overlap *overlap = &process->overlaps.items[i];
        review_site(review, overlap_rules, frame_of(process, overlap->path), overlap);
        aborted |= overlap->fatal;
    }
    /* After an abort, what is still mapped is no leak, and more advice would hide the cause. */
    if (aborted || process_summed_mappings(process) == 0) {
        return;
    }
    struct site *sites = memory_allocate(process->frames.count + 1, sizeof *sites);
    if (process->finished) {
        tally_left(process, review->sites, sites);
    }
    tally_repeats(process, review->sites, sites);
    tally_scalars(process, review->sites, sites);
    tally_gpu_work(process, review->sites, sites);
    for (size_t i = 0; i <= process->frames.count; i++) {
        struct site *site = &sites[i];
        site->number = i;
        if (site->remapped.count > 0) {
            size_t end = site_of(process, review->sites, site->remapped.example.end_path);
            site->remapping_gpu_ns =
                amount_sum(site->copy_gpu_ns, end == i ? 0 : sites[end].copy_gpu_ns);
        }
        review_site(review, site_rules,
                    i < process->frames.count ? &process->frames.items[i] : NULL, site);
    }
    free(sites);
}
