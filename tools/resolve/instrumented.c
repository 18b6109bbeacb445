/* The exact counts of functions that were compiled with -finstrument-functions. */
#include "tools/resolve/resolver.h"

#include "tools/support/text.h"

#include <stdlib.h>

static bool were_suspended(const struct resolver *resolver)
{
    return resolver->recording->header->flags & RECORDING_FUNCTIONS_SUSPENDED;
}

static struct profile_function measure(struct resolver *resolver, const struct record_call *record,
                                       const struct place *start)
{
    uint64_t total_ticks = record->total_ticks;
    uint64_t self_ticks = recording_call_tail(resolver->recording, record).self_ticks;
    bool is_known = !were_suspended(resolver);

    /* A call that never ended lasted as long as its process. */
    if (record->entered_ticks > record->left_ticks && resolver->end_ticks > record->entered_ticks) {
        total_ticks += resolver->end_ticks - record->entered_ticks;
    }
    return (struct profile_function){
        .frame = frame_of_function(&resolver->paths, &resolver->places, start),
        .calls = resolver_count(record->calls),
        .self_ns = is_known ? resolver_ns(resolver, self_ticks) : MISSING,
        .total_ns = is_known ? resolver_ns(resolver, total_ticks) : MISSING,
        .events = resolver_events(resolver, is_known ? record->events : NULL),
    };
}

static void add(struct resolver *resolver, struct profile_function *sum,
                const struct profile_function *function)
{
    sum->calls = amount_sum(sum->calls, function->calls);
    sum->self_ns = amount_sum(sum->self_ns, function->self_ns);
    sum->total_ns = amount_sum(sum->total_ns, function->total_ns);
    resolver_add_events(resolver, sum->events, function->events);
}

void resolve_instrumented(struct resolver *resolver)
{
    struct process *process = resolver->process;
    struct interner interner = {0};
    LIST(const char *) symbols = {0};

    FOR_EACH_RECORD (ref, resolver->recording, RECORD_CALL) {
        const struct record_call *record = recording_record(resolver->recording, ref);
        if (record->kind != CALL_FUNCTION || record->frame == 0) {
            continue;
        }
        const struct place *start = places_of_frame(
            &resolver->places, recording_record(resolver->recording, record->frame));
        const char *symbol = start->scopes[0].symbol ? start->scopes[0].symbol : "";
        struct profile_function function = measure(resolver, record, start);
        interner_add_number(&interner, function.frame);
        size_t number = interner_finish_key(&interner);
        if (number >= symbols.count) {
            *LIST_PUSH(process->functions) = function;
            *LIST_PUSH(symbols) = symbol;
            continue;
        }
        /* Functions that share a row, as overloads do without -g, may have called each other. */
        if (!text_equals(symbol, symbols.items[number])) {
            function.total_ns = MISSING;
        }
        add(resolver, &process->functions.items[number], &function);
    }
    if (were_suspended(resolver)) {
        NOTE(resolver, "the exact times and events of instrumented functions are n/a, since a "
                       "coroutine was suspended inside one; their counts and samples hold");
    }
    free(symbols.items);
    interner_free(&interner);
}
