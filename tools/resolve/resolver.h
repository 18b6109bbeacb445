/* What the steps that turn a recording into a process share. */
#ifndef TOOLS_RESOLVE_RESOLVER_H
#define TOOLS_RESOLVE_RESOLVER_H

#include "tools/resolve/stack_paths.h"

/* Less CPU time than this is not worth a remark. */
enum {
    NOTABLE_CPU_NS = 50 * 1000 * 1000
};

struct resolver {
    const struct recording *recording;
    struct process *process;
    /* The profile's. */
    struct pool *pool;
    /* For each of the process's events, its slot in the recording; -1 if it has no good counts. */
    LIST(int32_t) event_slots;
    /* When the recording ends. */
    uint64_t end_ticks;
    struct places places;
    struct stack_builder stacks;
    struct path_tree paths;
    /* Passes are matched by path alone, since threads share out work differently each time. */
    bool is_pass;
    /* From a record to its position in one of the process's lists, plus 1. */
    struct index positions;
    /* For each of the process's calls, its path up to the user's innermost frame, or missing. */
    LIST(int64_t) sites;
};

#define NAME_OF(names, number, otherwise)                                                          \
    ((number) < COUNT_OF(names) ? (names)[number] : (otherwise))
#define NOTE(resolver, ...) resolver_note(resolver, pool_format((resolver)->pool, __VA_ARGS__))

void resolver_place(struct resolver *resolver, record_ref record, size_t position);
/* Missing for no record. */
int64_t resolver_position(const struct resolver *resolver, record_ref record);
/* In the profile's pool; NULL for no record. */
const char *resolver_text(const struct resolver *resolver, record_ref text);
/* NULL if it is not known. */
const char *resolver_direction(unsigned direction);

/* As amount_of, where the profile needs a number. */
int64_t resolver_count(uint64_t count);
int64_t resolver_ns(const struct resolver *resolver, uint64_t ticks);
int64_t resolver_ns_since_start(const struct resolver *resolver, uint64_t ticks);
/* The recording's slots as the process's events; with NULL, all missing. */
int64_t *resolver_events(const struct resolver *resolver, const uint64_t *slots);
void resolver_add_events(const struct resolver *resolver, int64_t *sum, const int64_t *events);
/* Its position among the threads; missing for no record, and in a pass. */
int64_t resolver_thread(const struct resolver *resolver, record_ref thread);
/* `text` must be in the profile's pool, and UTF-8. */
void resolver_note(struct resolver *resolver, const char *text);

/* The steps, in their order. Each may use what the earlier ones have added to the process. */
void resolve_events(struct resolver *resolver);
void resolve_series(struct resolver *resolver);
void resolve_calls(struct resolver *resolver);
void resolve_instrumented(struct resolver *resolver);
void resolve_gpu_work(struct resolver *resolver);
void resolve_gpu_memory(struct resolver *resolver);
void resolve_mappings(struct resolver *resolver);
void resolve_samples(struct resolver *resolver);
void resolve_blocking(struct resolver *resolver);
void resolve_sources(struct resolver *resolver, bool is_stored);
void resolve_loops(struct resolver *resolver);
void resolve_gpu_idle(struct resolver *resolver);
void resolve_caveats(struct resolver *resolver);

#endif
