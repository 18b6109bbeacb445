#include "tools/resolve/resolver.h"

#include "tools/resolve/variable_names.h"
#include "tools/support/text.h"
#include "tools/symbols/names.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    NAMING_FLAGS = MAPPING_POINTED_TO | MAPPING_POINTER | MAPPING_DESCRIPTOR,
    MAX_REMEMBERED_PLACES = 1 << 16,
};

struct mapping_resolver {
    struct resolver *resolver;
    /* From a place and its naming flags to a position in `names`, plus 1. */
    struct index name_positions;
    /* The same, from a name as the binary has it. A million parts of an array share one. */
    struct index symbol_positions;
    LIST(const char *) names;
    /* The records of calls, since a mapping's end_call is not checked with the recording. */
    struct index calls;
};

static const char *make_name(struct pool *pool, struct variable_name variable, unsigned flags)
{
    const char *part = flags & MAPPING_POINTER      ? "(pointer)"
                       : flags & MAPPING_DESCRIPTOR ? "(descriptor)"
                                                    : NULL;
    struct pool scratch = {0};
    const char *name = text_as_utf8(
        pool, variable.is_symbol ? name_of_function(&scratch, variable.name) : variable.name);

    pool_free(&scratch);
    if (part) {
        return name ? pool_format(pool, "%s %s", name, part) : part;
    }
    if (name && (flags & MAPPING_POINTED_TO) && variable.offset > 0) {
        return pool_format(pool, "*(%s+%" PRIu64 ")", name, variable.offset);
    }
    return name;
}

/* How far the range starts after the address that its variable's record has. */
static uint64_t past_variable(const struct mapped_range *range)
{
    return range->flags & MAPPING_NAMED_BY_BLOCK ? range->host % MAPPING_BLOCK_BYTES : 0;
}

static uint32_t look_name_up(struct mapping_resolver *mappings, const struct mapped_range *range)
{
    struct resolver *resolver = mappings->resolver;
    struct variable_name variable = {0};
    unsigned flags = range->flags & NAMING_FLAGS;

    if (range->variable) {
        variable = variable_name_of(&resolver->places,
                                    recording_record(resolver->recording, range->variable),
                                    past_variable(range));
    }
    uint64_t shown_offset = flags & MAPPING_POINTED_TO ? variable.offset : 0;
    struct index_key key = {(uintptr_t)variable.name, shown_offset << 16 | flags};
    uint32_t position = index_find(&mappings->symbol_positions, key);
    if (position == 0) {
        *LIST_PUSH(mappings->names) = make_name(resolver->pool, variable, flags);
        position = (uint32_t)mappings->names.count;
        index_insert(&mappings->symbol_positions, key, position);
    }
    return position;
}

static const char *name_of(struct mapping_resolver *mappings, const struct mapped_range *range)
{
    struct index_key key = {range->variable,
                            past_variable(range) << 16 | (range->flags & NAMING_FLAGS)};
    uint32_t position = index_find(&mappings->name_positions, key);

    if (position == 0) {
        if (mappings->name_positions.count >= MAX_REMEMBERED_PLACES) {
            index_clear(&mappings->name_positions);
        }
        position = look_name_up(mappings, range);
        index_insert(&mappings->name_positions, key, position);
    }
    return mappings->names.items[position - 1];
}

static int64_t gpu_of(const struct mapped_range *range)
{
    return range->device_number == RECORDING_NO_DEVICE ? MISSING : range->device_number;
}

static struct profile_call *call_of(const struct mapping_resolver *mappings, record_ref ref)
{
    bool is_call = index_find(&mappings->calls, (struct index_key){ref, 0}) != 0;
    int64_t position = is_call ? resolver_position(mappings->resolver, ref) : MISSING;

    return position == MISSING ? NULL : &mappings->resolver->process->calls.items[position];
}

static int64_t path_of(const struct mapping_resolver *mappings, record_ref ref)
{
    const struct profile_call *call = call_of(mappings, ref);

    return call ? call->path : MISSING;
}

static void resolve_directives(const struct mapping_resolver *mappings)
{
    struct resolver *resolver = mappings->resolver;

    for (size_t i = 0; i < resolver->process->calls.count; i++) {
        struct profile_call *call = &resolver->process->calls.items[i];
        /* A static libgomp, which alone gives no sizes, also announces no copies. */
        if (call_has(call, CALL_MAPS_DATA) && call->bytes != MISSING) {
            call->h2d_bytes = 0;
            call->d2h_bytes = 0;
        }
    }
    FOR_EACH_RECORD (ref, resolver->recording, RECORD_DIRECTIVE) {
        const struct record_directive *record = recording_record(resolver->recording, ref);
        struct profile_call *call = call_of(mappings, record->call);
        if (call) {
            call->h2d_bytes = amount_sum(call->h2d_bytes, amount_of(record->h2d_bytes));
            call->d2h_bytes = amount_sum(call->d2h_bytes, amount_of(record->d2h_bytes));
        }
    }
}

static int compare_starts(const void *one_item, const void *other_item)
{
    const struct profile_mapping *one = one_item;
    const struct profile_mapping *other = other_item;

    if (one->start_ns != other->start_ns) {
        return one->start_ns < other->start_ns ? -1 : 1;
    }
    return (one->host > other->host) - (one->host < other->host);
}

static void resolve_history(struct mapping_resolver *mappings)
{
    struct resolver *resolver = mappings->resolver;

    FOR_EACH_RECORD (ref, resolver->recording, RECORD_MAPPING) {
        const struct record_mapping *record = recording_record(resolver->recording, ref);
        const struct mapped_range *range = &record->range;
        *LIST_PUSH(resolver->process->mappings) = (struct profile_mapping){
            .name = name_of(mappings, range),
            .path = path_of(mappings, range->call),
            .end_path = path_of(mappings, range->end_call),
            .host = amount_of(range->host),
            .device = record->device ? amount_of(record->device) : MISSING,
            .gpu = gpu_of(range),
            .bytes = resolver_count(range->bytes),
            .start_ns = resolver_ns_since_start(resolver, record->start_ticks),
            .end_ns =
                record->end_ticks ? resolver_ns_since_start(resolver, record->end_ticks) : MISSING,
            .h2d_bytes = amount_of(record->h2d_bytes),
            .d2h_bytes = amount_of(record->d2h_bytes),
            .on_stack = range->flags & MAPPING_ON_STACK,
            .modelled = range->flags & MAPPING_MODELLED,
            .is_pointer = range->flags & MAPPING_POINTER,
            .in_open_construct = !record->end_ticks && (range->flags & MAPPING_IN_CONSTRUCT),
        };
    }
    /* Past the limit, those that were left are recorded at exit, by address. */
    LIST_SORT(resolver->process->mappings, compare_starts);
}

static void resolve_sums(struct mapping_resolver *mappings)
{
    struct resolver *resolver = mappings->resolver;

    FOR_EACH_RECORD (ref, resolver->recording, RECORD_MAPPING_SUM) {
        const struct record_mapping_sum *record = recording_record(resolver->recording, ref);
        const struct mapped_range *range = &record->range;
        if (record->count == 0) {
            continue;
        }
        *LIST_PUSH(resolver->process->mapping_sums) = (struct profile_mapping_sum){
            .name = name_of(mappings, range),
            .path = path_of(mappings, range->call),
            .end_path = path_of(mappings, range->end_call),
            .host = range->host ? amount_of(range->host) : MISSING,
            .gpu = gpu_of(range),
            .count = resolver_count(record->count),
            .bytes = amount_of(record->bytes),
            .max_bytes = resolver_count(range->bytes),
            .left_bytes = amount_of(record->left_bytes),
            .h2d_bytes = amount_of(record->h2d_bytes),
            .d2h_bytes = amount_of(record->d2h_bytes),
        };
    }
}

static void resolve_overlaps(struct mapping_resolver *mappings)
{
    struct resolver *resolver = mappings->resolver;

    FOR_EACH_RECORD (ref, resolver->recording, RECORD_OVERLAP) {
        const struct record_overlap *record = recording_record(resolver->recording, ref);
        /* If a real device let it pass, the older entry had gone without our noticing. */
        if (record->returned && !(record->wanted.flags & MAPPING_MODELLED)) {
            continue;
        }
        *LIST_PUSH(resolver->process->overlaps) = (struct profile_overlap){
            .path = path_of(mappings, record->wanted.call),
            .host = resolver_count(record->wanted.host),
            .bytes = resolver_count(record->wanted.bytes),
            .older_name = name_of(mappings, &record->older),
            .older_path = path_of(mappings, record->older.call),
            .older_host = resolver_count(record->older.host),
            .older_bytes = resolver_count(record->older.bytes),
            .fatal = !(record->wanted.flags & MAPPING_MODELLED),
        };
    }
}

static void resolve_totals(struct resolver *resolver, const struct record_present_table *totals)
{
    static const char *const bases[] = {
        [PRESENT_OBSERVED] = MAPPINGS_OBSERVED,
        [PRESENT_MODELLED] = MAPPINGS_MODELLED,
        [PRESENT_OBSERVED | PRESENT_MODELLED] = MAPPINGS_MIXED,
    };
    struct process *process = resolver->process;

    process->mapping_basis = bases[totals->flags & (PRESENT_OBSERVED | PRESENT_MODELLED)];
    process->mappings_made = amount_of(totals->made);
    process->mappings_ended = amount_of(totals->ended);
    process->peak_mappings = amount_of(totals->peak_count);
    process->peak_mapped_bytes = amount_of(totals->peak_bytes);
    if (process->mappings_made > (int64_t)process->mappings.count) {
        NOTE(resolver,
             "the history was cut to %zu of %" PRId64 " mappings; totals%s are exact. "
             "PROFSHIM_MAX_MAPPINGS sets the limit",
             process->mappings.count, process->mappings_made,
             process_summed_mappings(process) < process->mappings_made
                 ? " and the bytes in `sites`"
                 : ", `sites` and `mapping-sites`");
    }
}

static void resolve_table(struct resolver *resolver, const struct record_present_table *totals)
{
    struct mapping_resolver mappings = {.resolver = resolver};

    FOR_EACH_RECORD (ref, resolver->recording, RECORD_CALL) {
        index_insert(&mappings.calls, (struct index_key){ref, 0}, 1);
    }
    resolve_directives(&mappings);
    resolve_history(&mappings);
    resolve_sums(&mappings);
    resolve_overlaps(&mappings);
    resolve_totals(resolver, totals);
    index_clear(&mappings.calls);
    index_clear(&mappings.name_positions);
    index_clear(&mappings.symbol_positions);
    free(mappings.names.items);
}

void resolve_mappings(struct resolver *resolver)
{
    struct process *process = resolver->process;
    record_ref ref = recording_next(resolver->recording, RECORD_PRESENT_TABLE, 0);
    const struct record_present_table *totals =
        ref ? recording_record(resolver->recording, ref) : NULL;

    process->mappings_made = MISSING;
    process->mappings_ended = MISSING;
    process->peak_mappings = MISSING;
    process->peak_mapped_bytes = MISSING;
    if (totals && (totals->flags & PRESENT_LOST)) {
        NOTE(resolver, "OpenACC's mappings and copies are n/a: profshim ran out of memory while "
                       "following them; raise `ulimit -v`");
    } else if (totals) {
        resolve_table(resolver, totals);
    }
}
