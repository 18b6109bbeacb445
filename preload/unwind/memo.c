#include "preload/unwind/memo.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SHARED_RUN_WITNESSES = 32,
    FIRST_ARENA_BYTES = 16 << 10,
    /* The offset 0 means no run. */
    FIRST_OFFSET = sizeof(struct memo_run),
    /* An index is at least a quarter full. */
    KEY_BYTES = 4 * sizeof(struct index_entry),
    /* Starting afresh costs a walk for each path, so a full memo waits for this many times more. */
    PATIENCE = 4,
    KEY_BRANCH = 1,
    KEY_CONTENT = 3,
};

static _Atomic uint32_t shared_bytes_taken;

static struct index_key branch_key(const struct memo *memo, uint32_t branch,
                                   const struct walk_witness *changed)
{
    uint64_t offset = (uint64_t)((const char *)changed - memo->arena);

    return (struct index_key){(uint64_t)branch << 32 | offset | KEY_BRANCH, *changed->slot};
}

uint32_t memo_search(const struct memo *memo, uint32_t branch, const struct walk_witness *changed)
{
    while (changed) {
        branch = index_find(&memo->runs, branch_key(memo, branch, changed));
        if (branch == 0) {
            return 0;
        }
        changed = memo_first_change(memo, branch);
    }
    return memo_run_at(memo, branch)->result;
}

static bool may_take(struct memo *memo, uint32_t more_bytes)
{
    uint32_t total = memo->used_bytes + memo->runs.count * KEY_BYTES + more_bytes;

    if (total <= MEMO_OWN_BYTES + memo->shared_bytes) {
        return true;
    }
    uint32_t lacking = total - MEMO_OWN_BYTES - memo->shared_bytes;
    if (atomic_fetch_add(&shared_bytes_taken, lacking) + lacking > MEMO_SHARED_BYTES) {
        shared_bytes_taken -= lacking;
        return false;
    }
    memo->shared_bytes += lacking;
    return true;
}

static bool grow_arena(struct memo *memo)
{
    uint32_t bytes = memo->arena ? 2 * memo->arena_bytes : FIRST_ARENA_BYTES;
    void *arena = memo->arena ? mremap(memo->arena, memo->arena_bytes, bytes, MREMAP_MAYMOVE)
                              : system_allocate(bytes);

    if (!arena || arena == MAP_FAILED) {
        return false;
    }
    memo->arena = arena;
    memo->arena_bytes = bytes;
    return true;
}

/* Returns its offset, or 0 if there is no room. */
static uint32_t add_run(struct memo *memo, struct index_key key,
                        const struct walk_witness *witnesses, uint32_t given, uint32_t next,
                        uint32_t result)
{
    uint32_t count = given + -given % MEMO_GROUP_WITNESSES;
    uint32_t offset = memo->used_bytes ? memo->used_bytes : FIRST_OFFSET;
    uint32_t bytes = (uint32_t)(sizeof(struct memo_run) + count * sizeof *witnesses);

    if (!may_take(memo, bytes + KEY_BYTES) ||
        (offset + bytes > memo->arena_bytes && !grow_arena(memo)) ||
        !index_insert(&memo->runs, key, offset)) {
        return 0;
    }
    struct memo_run *run = (struct memo_run *)(memo->arena + offset);
    *run = (struct memo_run){next, count, result};
    for (uint32_t i = 0; i < count; i++) {
        run->witnesses[i] = witnesses[i < given ? i : given - 1];
    }
    memo->used_bytes = offset + bytes;
    return offset;
}

static uint32_t find_or_add_shared_run(struct memo *memo, const struct walk_witness *witnesses,
                                       uint32_t next)
{
    const size_t bytes = SHARED_RUN_WITNESSES * sizeof *witnesses;
    struct index_key key = {(uint64_t)next << 32 | KEY_CONTENT, 0};

    for (int i = 0; i < SHARED_RUN_WITNESSES; i++) {
        uint64_t witness = (uintptr_t)witnesses[i].slot ^ witnesses[i].value << 16;
        key.low = key.low << 32 ^ index_hash((struct index_key){key.low, witness});
    }
    uint32_t known = index_find(&memo->runs, key);
    if (known && memcmp(memo_run_at(memo, known)->witnesses, witnesses, bytes) == 0) {
        return known;
    }
    return add_run(memo, key, witnesses, SHARED_RUN_WITNESSES, next, 0);
}

/* Runs are cut from the outermost end, so that the same outer frames give the same runs. */
static bool add_branch(struct memo *memo, struct index_key key,
                       const struct walk_witness *witnesses, uint32_t count, uint32_t result)
{
    uint32_t next = 0;

    for (; count >= SHARED_RUN_WITNESSES; count -= SHARED_RUN_WITNESSES) {
        next = find_or_add_shared_run(memo, witnesses + count - SHARED_RUN_WITNESSES, next);
        if (next == 0) {
            return false;
        }
    }
    return add_run(memo, key, witnesses, count, next, result) != 0;
}

void memo_store(struct memo *memo, struct memo_start start, const struct walk *walk,
                uint32_t result)
{
    if (!walk->repeatable || result == 0) {
        return;
    }
    if (memo->epoch != start.epoch || memo->refused > PATIENCE * memo->stored) {
        memo_clear(memo);
        memo->epoch = start.epoch;
    }
    struct index_key key = memo_start_key(start, walk->symbolic.key);
    uint32_t known_count = 0;
    for (uint32_t branch; (branch = index_find(&memo->runs, key)) != 0;) {
        const struct walk_witness *changed = memo_first_change(memo, branch);
        while (changed && known_count < walk->witness_count &&
               walk->witnesses[known_count].slot != changed->slot) {
            known_count++;
        }
        if (!changed || known_count++ == walk->witness_count) {
            return;
        }
        key = branch_key(memo, branch, changed);
    }
    if (add_branch(memo, key, walk->witnesses + known_count, walk->witness_count - known_count,
                   result)) {
        memo->stored++;
    } else {
        memo->refused++;
    }
}

void memo_clear(struct memo *memo)
{
    struct memo emptied = {0};

    /* Threads come and go often, and so do epochs. A small memo keeps its pages. */
    if (memo->arena_bytes == FIRST_ARENA_BYTES && memo->shared_bytes == 0 && memo->runs.entries) {
        memset(memo->runs.entries, 0, memo->runs.capacity * sizeof *memo->runs.entries);
        emptied.runs = (struct index){memo->runs.entries, memo->runs.capacity, 0};
        emptied.arena = memo->arena;
        emptied.arena_bytes = memo->arena_bytes;
    } else {
        index_clear(&memo->runs);
        system_free(memo->arena, memo->arena_bytes);
        shared_bytes_taken -= memo->shared_bytes;
    }
    *memo = emptied;
}
