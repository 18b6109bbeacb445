#include "preload/unwind/rules.h"

#include "preload/support/index.h"
#include "preload/support/lock.h"
#include "preload/unwind/modules.h"
#include "preload/unwind/rule_finder.h"

enum {
    CACHE_SETS = 2048,
    CACHE_WAYS = 4,
};

struct cached_rule {
    /* Odd while the entry is being written. */
    _Atomic uint32_t sequence;
    struct frame_rule rule;
    uintptr_t pc;
    uint64_t epoch;
};

static struct cached_rule cache[CACHE_SETS][CACHE_WAYS];

/* Covers writes to the cache, the module table and libunwind, whose own locks ignore fork. */
static struct lock learning_lock = LOCK_INITIALISER;

static bool read_entry(struct cached_rule *entry, uintptr_t pc, uint64_t epoch,
                       struct frame_rule *rule)
{
    uint32_t sequence = atomic_load_explicit(&entry->sequence, memory_order_acquire);

    if (sequence % 2 != 0 || entry->pc != pc || entry->epoch != epoch) {
        return false;
    }
    *rule = entry->rule;
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&entry->sequence, memory_order_relaxed) == sequence;
}

/* Writes go round the ways of a set, so the least often written is the oldest. */
static struct cached_rule *oldest_way(struct cached_rule *set)
{
    struct cached_rule *oldest = set;

    for (int way = 1; way < CACHE_WAYS; way++) {
        if (set[way].sequence < oldest->sequence) {
            oldest = &set[way];
        }
    }
    return oldest;
}

static COLD bool learn(struct cached_rule *set, uintptr_t pc, uint64_t epoch,
                       struct frame_rule *rule)
{
    /* A forking thread holds the lock while it waits for malloc, which we may have interrupted. */
    if (!lock_try_acquire(&learning_lock)) {
        return false;
    }
    *rule = (struct frame_rule){.module = modules_find(pc, epoch), .kind = RULE_STOP};
    if (rule->module != MODULE_NONE) {
        rule_finder_find(modules_get(rule->module), pc, rule);

        struct cached_rule *entry = oldest_way(set);
        entry->sequence++;
        atomic_thread_fence(memory_order_release);
        entry->pc = pc;
        entry->epoch = epoch;
        entry->rule = *rule;
        entry->sequence++;
    }
    lock_release(&learning_lock);
    return true;
}

bool rules_find(uintptr_t pc, uint64_t epoch, struct frame_rule *rule)
{
    struct cached_rule *set = cache[index_hash((struct index_key){pc, 0}) % CACHE_SETS];

    for (int way = 0; way < CACHE_WAYS; way++) {
        if (read_entry(&set[way], pc, epoch, rule)) {
            return true;
        }
    }
    return learn(set, pc, epoch, rule);
}

void rules_before_fork(void)
{
    lock_acquire(&learning_lock);
}

void rules_after_fork(bool in_child)
{
    if (in_child) {
        lock_release_in_child(&learning_lock);
    } else {
        lock_release(&learning_lock);
    }
}
