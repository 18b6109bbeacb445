/* The innermost loops in which the user's code spent its time. They need the binaries. */
#include "tools/loops/loops.h"
#include "tools/resolve/resolver.h"
#include "tools/support/text.h"

#include <stdlib.h>

enum {
    /* A function is decoded, and a loop kept, if it has this part of the sampled time. */
    HOT_PARTS = 100,
    /* So that decoding a function takes no more than about 1% of the time that it ran. */
    MIN_NS_PER_BYTE = 20 * 1000,
    MAX_FUNCTION_BYTES = 256 * 1024,
};

struct sample {
    const struct place *place;
    struct sampled_address sampled;
};

static int compare_numbers(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

static int compare_functions(const struct place *one, const struct place *other)
{
    return one->module != other->module
               ? compare_numbers((uintptr_t)one->module->record, (uintptr_t)other->module->record)
               : compare_numbers(one->function_start, other->function_start);
}

static int compare_samples(const void *one_item, const void *other_item)
{
    const struct sample *one = one_item;
    const struct sample *other = other_item;
    int order = compare_functions(one->place, other->place);

    return order != 0 ? order : compare_numbers(one->sampled.thread, other->sampled.thread);
}

/* Where a loop is in the source. Its body may have been inlined from elsewhere. */
struct source_loop {
    /* Its scope at that depth is the function that holds the loop, at the loop's own line. */
    const struct place *place;
    size_t depth;
    /* Those of its arithmetic in that function; missing without lines. */
    int64_t first_line;
    int64_t last_line;
};

static bool is_same_function(const struct profile_frame *one, const struct profile_frame *other)
{
    return text_equals(one->function, other->function) && text_equals(one->file, other->file);
}

/* The innermost scope, up to `most`, that two places in one function's code have in common. */
static size_t common_depth(const struct place *one, const struct place *other, size_t most)
{
    size_t depth = 0;

    while (depth < most && depth + 1 < other->scope_count &&
           one->scopes[depth].frame.line == other->scopes[depth].frame.line &&
           is_same_function(&one->scopes[depth + 1].frame, &other->scopes[depth + 1].frame)) {
        depth++;
    }
    return depth;
}

/*
 * The branch that ends a loop mostly has the loop's line. In a directive's loop or a vector loop,
 * GCC gives it the body's last line instead, but the test that skips an empty loop has the right
 * one.
 */
static struct source_loop locate(struct places *places, struct code_module *module,
                                 const struct found_loop *found)
{
    const struct place *exit = places_at(places, module, found->tests.all.items[0]);
    struct source_loop loop = {exit, exit->scope_count - 1, MISSING, MISSING};

    for (size_t i = 0; i < found->arithmetic.all.count; i++) {
        loop.depth = common_depth(exit, places_at(places, module, found->arithmetic.all.items[i]),
                                  loop.depth);
    }
    for (size_t i = 0; i < found->arithmetic.all.count; i++) {
        const struct place *place = places_at(places, module, found->arithmetic.all.items[i]);
        int64_t line = place->scopes[loop.depth].frame.line;
        if (line != MISSING && (loop.first_line == MISSING || line < loop.first_line)) {
            loop.first_line = line;
            loop.place = place;
        }
        loop.last_line = line > loop.last_line ? line : loop.last_line;
    }
    for (size_t i = 0; i < found->tests.all.count; i++) {
        const struct place *place = places_at(places, module, found->tests.all.items[i]);
        int64_t line = common_depth(exit, place, loop.depth) == loop.depth
                           ? place->scopes[loop.depth].frame.line
                           : MISSING;
        if (line != MISSING && line <= loop.first_line) {
            loop.place = place;
            break;
        }
    }
    return loop;
}

/* Without lines, any vector loop of the function may be one. */
static bool has_vector_version(struct places *places, const struct found_loops *loops,
                               const struct found_loop *found, struct source_loop loop)
{
    for (size_t i = 0; i < loops->all.count; i++) {
        const struct found_loop *other = &loops->all.items[i];
        if (other != found && other->facts.vector_instructions > other->facts.scalar_instructions) {
            struct source_loop twin = locate(places, loop.place->module, other);
            if (twin.first_line <= loop.last_line && loop.first_line <= twin.last_line &&
                is_same_function(&twin.place->scopes[twin.depth].frame,
                                 &loop.place->scopes[loop.depth].frame)) {
                return true;
            }
        }
    }
    return false;
}

static int64_t path_of_loop(struct path_tree *paths, struct source_loop loop)
{
    struct stack stack = {0};

    for (size_t i = 0; i <= loop.depth; i++) {
        struct scope *scope = &loop.place->scopes[i];
        *LIST_PUSH(stack.entries) = (struct stack_entry){.scope = scope, .owner = scope->owner};
    }
    int64_t path = path_of_stack(paths, &stack, NULL, 0);
    free(stack.entries.items);
    return path;
}

static void add_loop(struct resolver *resolver, struct code_module *module,
                     const struct found_loops *loops, const struct found_loop *found)
{
    struct source_loop source = locate(&resolver->places, module, found);
    const char *bits = recording_property(resolver->recording, TEXT_VECTOR_BITS);
    struct profile_loop loop = found->facts;

    /* The user cannot change a loop in a library's header. */
    if (source.place->scopes[source.depth].owner != OWNER_USER) {
        return;
    }
    loop.path = path_of_loop(&resolver->paths, source);
    loop.compiler = text_as_utf8(
        resolver->pool,
        module->debug_info ? debug_info_compiler(module->debug_info, source.place->address) : NULL);
    loop.cpu_vector_bits = bits ? amount_of(strtoull(bits, NULL, 10)) : MISSING;
    loop.has_vector_version = has_vector_version(&resolver->places, loops, found, source);
    *LIST_PUSH(resolver->process->loops) = loop;
}

static void add_function(struct resolver *resolver, const struct sample *samples, size_t count,
                         int64_t hot_ns)
{
    struct code_module *module = samples->place->module;
    struct binary_function function;
    int64_t cpu_ns = 0;

    for (size_t i = 0; i < count; i++) {
        cpu_ns = amount_sum(cpu_ns, samples[i].sampled.cpu_ns);
    }
    if (cpu_ns < hot_ns ||
        !binary_find_function(module->binary, samples->place->address, &function) ||
        function.end - function.start > MAX_FUNCTION_BYTES ||
        function.end - function.start > (uint64_t)cpu_ns / MIN_NS_PER_BYTE) {
        return;
    }
    struct sampled_address *sampled = memory_allocate(count, sizeof *sampled);
    for (size_t i = 0; i < count; i++) {
        sampled[i] = samples[i].sampled;
    }
    struct found_loops loops = loops_of_function(module->binary, function, sampled, count);
    for (size_t i = 0; i < loops.all.count; i++) {
        if (loops.all.items[i].facts.cpu_ns >= hot_ns) {
            add_loop(resolver, module, &loops, &loops.all.items[i]);
        }
    }
    found_loops_free(&loops);
    free(sampled);
}

void resolve_loops(struct resolver *resolver)
{
    const struct recording *recording = resolver->recording;
    LIST(struct sample) samples = {0};
    int64_t total_ns = 0;

    FOR_EACH_RECORD (ref, recording, RECORD_SAMPLE) {
        const struct record_sample *record = recording_record(recording, ref);
        struct record_sample_tail tail;
        recording_read_tail(recording, &record->head, record->events, &tail, sizeof tail);
        /* Time in the kernel, as for page faults, is charged to the instruction that caused it. */
        int64_t user_ns =
            amount_remainder(resolver_count(record->cpu_ns), resolver_count(tail.system_ns));
        const struct place *place =
            record->frame
                ? places_of_frame(&resolver->places, recording_record(recording, record->frame))
                : NULL;
        total_ns = amount_sum(total_ns, user_ns);
        if (place && place->module && place->module->owner == OWNER_USER && place->module->binary) {
            *LIST_PUSH(samples) = (struct sample){
                place, {place->address, record->thread, resolver_count(record->samples), user_ns}};
        }
    }
    LIST_SORT(samples, compare_samples);
    for (size_t first = 0, next = 0; first < samples.count; first = next) {
        while (next < samples.count &&
               compare_functions(samples.items[first].place, samples.items[next].place) == 0) {
            next++;
        }
        add_function(resolver, &samples.items[first], next - first,
                     amount_larger(total_ns / HOT_PARTS, NOTABLE_CPU_NS));
    }
    free(samples.items);
}
