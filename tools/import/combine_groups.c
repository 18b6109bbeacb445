/* Each run counts some of the events, and cycles. An event is scaled to the cycles of them all. */
#include "tools/import/combine.h"
#include "tools/import/common/importer.h"
#include "tools/support/interner.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct parts {
    struct profile *profile;
    LIST(size_t) positions;
};

static struct process *part_at(const struct parts *parts, size_t i)
{
    return &parts->profile->processes.items[parts->positions.items[i]];
}

static bool is_cycles(const char *event)
{
    static const char *const names[] = {"PM_RUN_CYC",       "PM_CYC",     "CYCLES",
                                        "CPU_CLK_UNHALTED", "CPU_CYCLES", "UNHALTED_CORE_CYCLES"};
    /* A unit mask and modes may follow. */
    size_t length = strcspn(event, ":");

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strlen(names[i]) == length && strncasecmp(event, names[i], length) == 0) {
            return true;
        }
    }
    return false;
}

static bool all_count(const struct parts *parts, const char *event)
{
    for (size_t i = 0; i < parts->positions.count; i++) {
        if (process_named_total(part_at(parts, i), event) <= 0) {
            return false;
        }
    }
    return true;
}

static const char *shared_cycles(const struct parts *parts)
{
    const struct process *first = part_at(parts, 0);

    for (size_t i = 0; i < first->events.count; i++) {
        const char *event = first->events.items[i].name;
        if (is_cycles(event) && all_count(parts, event)) {
            return event;
        }
    }
    return NULL;
}

static bool events_differ(const struct parts *parts)
{
    const struct process *first = part_at(parts, 0);
    bool differ = false;

    for (size_t i = 1; i < parts->positions.count; i++) {
        const struct process *part = part_at(parts, i);
        differ |= part->events.count != first->events.count;
        for (size_t event = 0; event < part->events.count; event++) {
            differ |= process_find_event(first, part->events.items[event].name) < 0;
        }
    }
    return differ;
}

/* Also sets the event's source and coverage. */
static int64_t estimate(const struct parts *parts, const char *cycles, struct profile_event *event)
{
    int64_t count = 0;
    int64_t own_cycles = 0;
    int64_t all_cycles = 0;
    double covered_cycles = 0;
    bool is_exact = true;

    for (size_t i = 0; i < parts->positions.count; i++) {
        const struct process *part = part_at(parts, i);
        int64_t part_cycles = process_named_total(part, cycles);
        all_cycles = amount_sum(all_cycles, part_cycles);
        if (process_named_total(part, event->name) == MISSING) {
            is_exact = false;
            continue;
        }
        const struct profile_event *own =
            &part->events.items[process_find_event(part, event->name)];
        count = amount_sum(count, process_named_total(part, event->name));
        own_cycles = amount_sum(own_cycles, part_cycles);
        covered_cycles += (double)part_cycles * (own->coverage > 0 ? own->coverage : 1);
        is_exact &= own->coverage == 0;
        event->source = own->source;
    }
    event->coverage = is_exact ? 0 : covered_cycles / (double)all_cycles;
    return own_cycles == all_cycles ? count : amount_scaled(count, own_cycles, all_cycles);
}

static void join_events(const struct parts *parts, const char *cycles)
{
    struct process *whole = part_at(parts, 0);
    struct process joined = {0};
    LIST(int64_t) counts = {0};

    for (size_t i = 0; i < parts->positions.count; i++) {
        const struct process *part = part_at(parts, i);
        for (size_t j = 0; j < part->events.count; j++) {
            struct profile_event event = {.name = part->events.items[j].name, .total = MISSING};
            if (process_find_event(&joined, event.name) < 0) {
                int64_t count = estimate(parts, cycles, &event);
                *LIST_PUSH(counts) = count;
                *LIST_PUSH(joined.events) = event;
            }
        }
    }
    free(whole->events.items);
    whole->events = joined.events;
    whole->threads.items[0].events = pool_adopt(&parts->profile->pool, counts.items);
}

/* The runs follow one another in the series. Where their lengths are unknown, scopes part them. */
static void join_series(const struct parts *parts)
{
    struct pool *pool = &parts->profile->pool;
    struct process *whole = part_at(parts, 0);
    bool has_lengths = true;

    for (size_t i = 0; i < parts->positions.count; i++) {
        has_lengths &= part_at(parts, i)->wall_ns != MISSING;
    }
    for (size_t i = 0; i < parts->positions.count; i++) {
        struct process *part = part_at(parts, i);
        for (size_t j = 0; !has_lengths && j < part->tracks.count; j++) {
            struct profile_track *track = &part->tracks.items[j];
            track->scope = pool_format(pool, "run %zu %s", i + 1, track->scope);
        }
        if (i > 0) {
            combine_series(whole, part, has_lengths ? whole->wall_ns : 0);
            whole->wall_ns = amount_sum(whole->wall_ns, part->wall_ns);
        }
    }
}

static void join(const struct parts *parts, bool *is_joined)
{
    struct process *whole = part_at(parts, 0);
    const char *cycles = shared_cycles(parts);

    if (!cycles) {
        LIST_PUSH(whole->notes)->text =
            "ocount's runs are not combined: each must count the same cycles event";
        return;
    }
    join_events(parts, cycles);
    join_series(parts);
    LIST_PUSH(whole->notes)->text =
        pool_format(&parts->profile->pool,
                    "%zu runs of ocount are added up, each one's events scaled by its own %s",
                    parts->positions.count, cycles);
    for (size_t i = 1; i < parts->positions.count; i++) {
        is_joined[parts->positions.items[i]] = true;
    }
}

void combine_rotated_groups(struct profile *profile)
{
    struct interner commands = {0};
    LIST(struct parts) all = {0};
    bool *is_joined = memory_allocate(profile->processes.count, sizeof *is_joined);

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (text_equals(process->imported_from, ocount_importer.name) &&
            process->threads.count == 1) {
            interner_add_text(&commands, process->command);
            size_t command = interner_finish_key(&commands);
            if (command >= all.count) {
                LIST_PUSH(all)->profile = profile;
            }
            *LIST_PUSH(all.items[command].positions) = i;
        }
    }
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].positions.count > 1 && events_differ(&all.items[i])) {
            join(&all.items[i], is_joined);
        }
        free(all.items[i].positions.items);
    }
    combine_remove(profile, is_joined);
    free(is_joined);
    free(all.items);
    interner_free(&commands);
}
