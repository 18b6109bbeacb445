#include "tools/resolve/resolver.h"

#include "tools/support/text.h"

void resolver_place(struct resolver *resolver, record_ref record, size_t position)
{
    index_insert(&resolver->positions, (struct index_key){record, 0}, (uint32_t)position + 1);
}

int64_t resolver_position(const struct resolver *resolver, record_ref record)
{
    return (int64_t)index_find(&resolver->positions, (struct index_key){record, 0}) - 1;
}

const char *resolver_text(const struct resolver *resolver, record_ref text)
{
    return text_as_utf8(resolver->pool, recording_text(resolver->recording, text));
}

const char *resolver_direction(unsigned direction)
{
    static const char *const names[] = {
        [DIRECTION_H2D] = "h2d", [DIRECTION_D2H] = "d2h",   [DIRECTION_D2D] = "d2d",
        [DIRECTION_H2H] = "h2h", [DIRECTION_PEER] = "peer",
    };

    return NAME_OF(names, direction, NULL);
}

int64_t resolver_count(uint64_t count)
{
    return (int64_t)(count & INT64_MAX);
}

int64_t resolver_ns(const struct resolver *resolver, uint64_t ticks)
{
    double ns = (double)ticks * resolver->recording->header->ns_per_tick + 0.5;

    return ns < (double)INT64_MAX ? (int64_t)ns : MISSING;
}

int64_t resolver_ns_since_start(const struct resolver *resolver, uint64_t ticks)
{
    uint64_t start_ticks = resolver->recording->header->start_ticks;

    return resolver_count(
        (uint64_t)resolver_ns(resolver, ticks > start_ticks ? ticks - start_ticks : 0));
}

/* The library takes its own cost from each call. Between two samples, that can leave less than 0.
 */
static int64_t event_count(uint64_t count)
{
    const int64_t least_believed = -((int64_t)1 << 40);

    return (int64_t)count < 0 && (int64_t)count > least_believed ? 0 : amount_of(count);
}

int64_t *resolver_events(const struct resolver *resolver, const uint64_t *slots)
{
    int64_t *events = pool_allocate(resolver->pool, resolver->event_slots.count, sizeof *events);

    for (size_t i = 0; i < resolver->event_slots.count; i++) {
        int32_t slot = resolver->event_slots.items[i];
        events[i] = slots && slot >= 0 ? event_count(slots[slot]) : MISSING;
    }
    return events;
}

void resolver_add_events(const struct resolver *resolver, int64_t *sum, const int64_t *events)
{
    for (size_t i = 0; i < resolver->event_slots.count; i++) {
        sum[i] = amount_sum(sum[i], events[i]);
    }
}

void resolver_note(struct resolver *resolver, const char *text)
{
    LIST_PUSH(resolver->process->notes)->text = text;
}

int64_t resolver_thread(const struct resolver *resolver, record_ref thread)
{
    return resolver->is_pass ? MISSING : resolver_position(resolver, thread);
}
