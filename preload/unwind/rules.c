#include "preload/unwind/rules.h"

#include "preload/support/index.h"
#include "preload/support/lock.h"
#include "preload/unwind/loader_list.h"
#include "preload/unwind/modules.h"
#include "preload/unwind/rule_finder.h"

enum {
    CACHE_SETS = 2048,
    CACHE_WAYS = 4,
    /* On a crowded machine, the lock's holder may have to wait long for its turn. */
    LOCK_ATTEMPTS = 100,
};

union known_rule {
    struct {
        /* Of the rule's module. */
        uint64_t placement;
        struct frame_rule rule;
    };
    uint64_t words[1 + (sizeof(struct frame_rule) + sizeof(uint64_t) - 1) / sizeof(uint64_t)];
};

enum {
    KNOWN_RULE_WORDS = sizeof(union known_rule) / sizeof(uint64_t)
};

struct cached_rule {
    /* Odd while the entry is being written. */
    _Atomic uint32_t sequence;
    _Atomic uintptr_t pc;
    _Atomic uint64_t words[KNOWN_RULE_WORDS];
};

static struct cached_rule cache[CACHE_SETS][CACHE_WAYS];

/* Covers writes to the cache, the module table and libunwind, whose own locks ignore fork. */
static struct lock learning_lock = LOCK_INITIALISER;
static atomic_bool is_held_for_fork;

/* Whoever sees a word of a later write acquires it, and so sees that the sequence has moved on. */
static bool read_entry(struct cached_rule *entry, uintptr_t pc, uint64_t epoch,
                       struct frame_rule *rule)
{
    uint32_t sequence = atomic_load_explicit(&entry->sequence, memory_order_acquire);
    union known_rule known;

    if (sequence % 2 != 0 || atomic_load_explicit(&entry->pc, memory_order_acquire) != pc) {
        return false;
    }
#pragma GCC unroll 16
    for (int i = 0; i < KNOWN_RULE_WORDS; i++) {
        known.words[i] = atomic_load_explicit(&entry->words[i], memory_order_acquire);
    }
    *rule = known.rule;
    return atomic_load_explicit(&entry->sequence, memory_order_relaxed) == sequence &&
           modules_confirm(rule->module, known.placement, epoch);
}

static void write_entry(struct cached_rule *entry, uintptr_t pc, const struct frame_rule *rule)
{
    union known_rule known = {.placement = modules_get(rule->module)->placement, .rule = *rule};

    entry->sequence++;
    atomic_store_explicit(&entry->pc, pc, memory_order_release);
    for (int i = 0; i < KNOWN_RULE_WORDS; i++) {
        atomic_store_explicit(&entry->words[i], known.words[i], memory_order_release);
    }
    entry->sequence++;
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

/* A forking thread holds the lock while it waits for malloc, which we may have interrupted. */
static bool wait_for_lock(bool has_interrupted)
{
    /* In the child of a bare clone, its holder may not exist. */
    static _Atomic int attempts = LOCK_ATTEMPTS;

    for (int attempt = 0; attempt < attempts; attempt++) {
        if (lock_try_acquire(&learning_lock)) {
            attempts = LOCK_ATTEMPTS;
            return true;
        }
        if (has_interrupted && is_held_for_fork) {
            return false;
        }
    }
    attempts = 1;
    return false;
}

static COLD bool learn(struct cached_rule *set, uintptr_t pc, uint64_t epoch, bool has_interrupted,
                       struct frame_rule *rule)
{
    if (!wait_for_lock(has_interrupted)) {
        return false;
    }
    *rule = (struct frame_rule){.module = modules_find(pc, epoch), .kind = RULE_UNKNOWN};
    if (rule->module != MODULE_NONE) {
        rule_finder_find(modules_get(rule->module), pc, rule);
        write_entry(oldest_way(set), pc, rule);
    }
    lock_release(&learning_lock);
    return true;
}

bool rules_find(uintptr_t pc, uint64_t epoch, bool has_interrupted, struct frame_rule *rule)
{
    struct cached_rule *set = cache[index_hash((struct index_key){pc, 0}) % CACHE_SETS];

    for (int way = 0; way < CACHE_WAYS; way++) {
        if (read_entry(&set[way], pc, epoch, rule)) {
            return true;
        }
    }
    return learn(set, pc, epoch, has_interrupted, rule);
}

void rules_before_fork(void)
{
    loader_list_before_fork();
    lock_acquire(&learning_lock);
    is_held_for_fork = true;
}

void rules_after_fork(bool in_child)
{
    is_held_for_fork = false;
    if (in_child) {
        modules_restart_in_child();
        lock_release_in_child(&learning_lock);
    } else {
        lock_release(&learning_lock);
    }
    loader_list_after_fork(in_child);
}
