/*
 * One thread's memory of its walks. Recognising one takes a comparison for each witness, which is
 * what makes a call's full path cheap.
 *
 * The witnesses that have matched so far decide which word a walk reads next. So walks from one
 * start form a tree: where a word differs from the remembered one, its value selects the branch to
 * go on with, and no word is compared twice, however many paths there are.
 *
 * One native stack may serve many lines of a script, so the key of the thread's symbolic frames is
 * part of the start.
 */
#ifndef PRELOAD_UNWIND_MEMO_H
#define PRELOAD_UNWIND_MEMO_H

#include "preload/support/index.h"
#include "preload/support/system.h"
#include "preload/unwind/walk.h"

#include <stdatomic.h>

enum {
    /* Each thread may take this much, and beyond it a part of what all threads share. */
    MEMO_OWN_BYTES = 32 << 10,
    MEMO_SHARED_BYTES = 6 << 20,
    MEMO_GROUP_WITNESSES = 4,
};

/* Where a walk begins. */
struct memo_start {
    const struct machine_frame *frame;
    /* Anything that tends to differ between paths that begin at the same depth. */
    uint64_t hint;
    uint64_t epoch;
};

/* Consecutive witnesses. Paths that have the same outer frames share the runs of those. */
struct memo_run {
    /* The offset of the run that follows, or 0. */
    uint32_t next;
    /* A multiple of MEMO_GROUP_WITNESSES, for which the last may be repeated. */
    uint32_t count;
    /* In the first run of a branch: what was stored for the walk that matches it to the end. */
    uint32_t result;
    struct walk_witness witnesses[];
};

/* Zeroed is empty. */
struct memo {
    uint64_t epoch;
    /* Holds the runs. */
    char *arena;
    /* Finds runs: by a walk's start, by where a branch leaves another, and by their content. */
    struct index runs;
    uint32_t arena_bytes;
    uint32_t used_bytes;
    uint32_t shared_bytes;
    uint32_t stored;
    /* Walks that found it full. */
    uint32_t refused;
};

/* A frame's address is even, and so tells these keys from the other kinds. */
static inline struct index_key memo_start_key(struct memo_start start, uint64_t symbolic_key)
{
    return (struct index_key){(uintptr_t)start.frame, start.hint ^ symbolic_key};
}

static inline const struct memo_run *memo_run_at(const struct memo *memo, uint32_t offset)
{
    return (const struct memo_run *)(memo->arena + offset);
}

/* The first witness of the branch that does not hold, or NULL. */
static inline const struct walk_witness *memo_first_change(const struct memo *memo, uint32_t offset)
{
    do {
        const struct memo_run *run = memo_run_at(memo, offset);
        const struct walk_witness *group = run->witnesses;
        for (const struct walk_witness *end = group + run->count; group != end;
             group += MEMO_GROUP_WITNESSES) {
#pragma GCC unroll 4
            for (int i = 0; i < MEMO_GROUP_WITNESSES; i++) {
                if (UNLIKELY(*group[i].slot != group[i].value)) {
                    return &group[i];
                }
            }
        }
        offset = run->next;
    } while (offset != 0);
    return NULL;
}

uint32_t memo_search(const struct memo *memo, uint32_t branch, const struct walk_witness *changed);

/* What was stored for the walk that would now be made from `start`, or 0. */
static inline uint32_t memo_find(const struct memo *memo, struct memo_start start)
{
    bool has_source = atomic_load_explicit(&frame_source, memory_order_relaxed) != NULL;
    uint64_t symbolic_key = UNLIKELY(has_source) ? frame_source_read(NULL, 0).key : 0;
    uint32_t branch = index_find(&memo->runs, memo_start_key(start, symbolic_key));

    if (UNLIKELY(branch == 0 || memo->epoch != start.epoch)) {
        return 0;
    }
    const struct walk_witness *changed = memo_first_change(memo, branch);
    return changed ? memo_search(memo, branch, changed) : memo_run_at(memo, branch)->result;
}

/* For a walk that has just been made from `start`. Signals must be blocked. */
void memo_store(struct memo *memo, struct memo_start start, const struct walk *walk,
                uint32_t result);
void memo_clear(struct memo *memo);

#endif
