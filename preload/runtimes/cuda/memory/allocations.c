#include "preload/runtimes/cuda/memory/allocations.h"

#include "preload/runtimes/cuda/memory/paging.h"
#include "preload/runtimes/cuda/memory/slots.h"
#include "preload/state/notes.h"
#include "preload/state/recording.h"
#include "preload/support/clock.h"
#include "preload/support/index.h"

#include <pthread.h>

struct live_allocation {
    uint64_t address;
    uint64_t bytes;
    uint64_t start_ticks;
    const void *context;
    /* NULL in a slot that is not in use. */
    struct record_allocation *site;
    /* May be NULL. */
    struct record_lifetime *lifetime;
    /* For managed memory whose paging is counted; otherwise 0. */
    uint32_t range;
    uint32_t mappings;
    /* Holds on its handle besides the first, each of which has a release of its own. */
    uint32_t retains;
    /* Only its mappings keep it, and its handle may name another by now. */
    bool is_released;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct ledger {
    struct slots live;
    struct index slot_by_address;
    struct index slot_by_mapping;
    struct index sites;
    /* From a pool to its kind of memory, plus 1. */
    struct index pool_kinds;
    uint64_t gpu_bytes;
    uint32_t lifetime_count;
    bool has_unwrapped;
    bool is_abandoned;
} ledger;

static struct live_allocation *live_at(uint32_t slot)
{
    return (struct live_allocation *)ledger.live.items + slot;
}

static struct index_key address_key(uint64_t address)
{
    return (struct index_key){address, 0};
}

static struct record_allocation *find_site(record_ref call, enum memory_kind kind,
                                           const char *symbol)
{
    struct index_key key = {(uint64_t)call << 32 | kind, symbol ? index_hash_text(symbol) : 0};
    record_ref known = index_find(&ledger.sites, key);

    if (known) {
        return recording_at(known);
    }
    record_ref name = symbol ? recording_add_text(TEXT_NAME, symbol) : 0;
    struct record_allocation *site = recording_append(sizeof *site);
    if (site) {
        site->call = call;
        site->name = name;
        site->kind = kind;
        site->min_free_ticks = UINT64_MAX;
        index_insert(&ledger.sites, key, recording_publish(site, RECORD_ALLOCATION));
    }
    return site;
}

static struct record_lifetime *begin_lifetime(const struct live_allocation *live)
{
    struct record_lifetime *lifetime = NULL;

    if (ledger.lifetime_count < RECORDING_MAX_LIFETIMES) {
        lifetime = recording_append(sizeof *lifetime);
    }
    if (lifetime) {
        ledger.lifetime_count++;
        lifetime->allocation = recording_ref_of(live->site);
        lifetime->address = live->address;
        lifetime->bytes = live->bytes;
        lifetime->start_ticks = live->start_ticks;
        recording_publish(lifetime, RECORD_LIFETIME);
    }
    return lifetime;
}

static void release(uint32_t slot)
{
    struct live_allocation *live = live_at(slot);

    live->site->live_count--;
    live->site->live_bytes -= live->bytes;
    ledger.gpu_bytes -= live->site->kind == MEMORY_PINNED ? 0 : live->bytes;
    if (live->lifetime) {
        live->lifetime->end_ticks = clock_ticks();
    }
    if (live->range) {
        paging_end_range(live->range);
    }
    if (!live->is_released) {
        index_remove(&ledger.slot_by_address, address_key(live->address));
    }
    live->site = NULL;
    slots_give_back(&ledger.live, slot);
}

static void count(struct record_allocation *site, const struct new_allocation *allocation)
{
    site->count++;
    site->unsized += allocation->unsized;
    site->bytes += allocation->bytes;
    site->live_count++;
    site->live_bytes += allocation->bytes;
    if (site->live_bytes > site->peak_bytes) {
        site->peak_bytes = site->live_bytes;
    }
    ledger.gpu_bytes += site->kind == MEMORY_PINNED ? 0 : allocation->bytes;
    if (ledger.gpu_bytes > recording->gpu_peak_bytes) {
        recording->gpu_peak_bytes = ledger.gpu_bytes;
    }
}

static void add(const struct new_allocation *allocation, const char *symbol)
{
    struct index_key key = address_key(allocation->address);
    uint32_t previous = index_find(&ledger.slot_by_address, key);

    if (ledger.is_abandoned) {
        return;
    }
    ledger.has_unwrapped |= allocation->is_unwrapped;
    /* Another thread's free has not returned yet, or a graph freed it. */
    if (previous) {
        release(previous);
    }
    struct record_allocation *site = find_site(allocation->call, allocation->kind, symbol);
    uint32_t slot = site ? slots_take(&ledger.live, sizeof(struct live_allocation)) : 0;
    if (slot == 0 || !index_insert(&ledger.slot_by_address, key, slot)) {
        NOTE_ONCE("some allocations are not counted: out of memory; raise `ulimit -v`");
        return;
    }
    struct live_allocation *live = live_at(slot);
    *live = (struct live_allocation){
        .address = allocation->address,
        .bytes = allocation->bytes,
        .start_ticks = clock_ticks(),
        .context = allocation->context,
        .site = site,
    };
    count(site, allocation);
    live->lifetime = begin_lifetime(live);
    if (site->kind == MEMORY_MANAGED) {
        live->range = paging_begin_range(site, live->address, live->bytes);
    }
}

void allocations_add(const struct new_allocation *allocation)
{
    pthread_mutex_lock(&mutex);
    add(allocation, NULL);
    pthread_mutex_unlock(&mutex);
}

void allocations_add_variable(const char *symbol, uint64_t address, uint64_t bytes)
{
    struct new_allocation variable = {.kind = MEMORY_MANAGED, .address = address, .bytes = bytes};

    pthread_mutex_lock(&mutex);
    uint32_t known = index_find(&ledger.slot_by_address, address_key(address));
    /* Each GPU's context announces the same variable. Its record may also be older than a reset. */
    if (known == 0) {
        add(&variable, symbol);
    }
    pthread_mutex_unlock(&mutex);
}

static void release_if_unused(uint32_t slot)
{
    if (live_at(slot)->is_released && live_at(slot)->mappings == 0) {
        release(slot);
    }
}

void allocations_retain(uint64_t handle)
{
    pthread_mutex_lock(&mutex);
    uint32_t slot = index_find(&ledger.slot_by_address, address_key(handle));
    if (slot != 0) {
        live_at(slot)->retains++;
    }
    pthread_mutex_unlock(&mutex);
}

void allocations_map(uint64_t handle, uint64_t address, uint64_t bytes)
{
    pthread_mutex_lock(&mutex);
    uint32_t slot = index_find(&ledger.slot_by_address, address_key(handle));
    /* The driver maps a handle whole. */
    if (slot != 0 && live_at(slot)->bytes == bytes &&
        index_insert(&ledger.slot_by_mapping, address_key(address), slot)) {
        live_at(slot)->mappings++;
    }
    pthread_mutex_unlock(&mutex);
}

void allocations_unmap(uint64_t address, uint64_t bytes)
{
    pthread_mutex_lock(&mutex);
    for (uint64_t done = 0; done < bytes;) {
        uint32_t slot = index_find(&ledger.slot_by_mapping, address_key(address + done));
        if (slot == 0 || live_at(slot)->mappings == 0) {
            break;
        }
        index_remove(&ledger.slot_by_mapping, address_key(address + done));
        done += live_at(slot)->bytes;
        live_at(slot)->mappings--;
        release_if_unused(slot);
    }
    pthread_mutex_unlock(&mutex);
}

void allocations_free(uint64_t address, uint64_t start_ticks)
{
    uint64_t ticks = clock_ticks() - start_ticks;

    pthread_mutex_lock(&mutex);
    uint32_t slot = index_find(&ledger.slot_by_address, address_key(address));
    /* A younger one is another thread's, which was given the address in the meantime. */
    bool is_known = slot != 0 && live_at(slot)->start_ticks <= start_ticks;
    if (is_known && live_at(slot)->retains > 0) {
        live_at(slot)->retains--;
    } else if (is_known) {
        struct record_allocation *site = live_at(slot)->site;
        site->freed_count++;
        site->min_free_ticks = ticks < site->min_free_ticks ? ticks : site->min_free_ticks;
        index_remove(&ledger.slot_by_address, address_key(address));
        live_at(slot)->is_released = true;
        release_if_unused(slot);
    }
    pthread_mutex_unlock(&mutex);
}

void allocations_release_context(const void *context)
{
    pthread_mutex_lock(&mutex);
    for (uint32_t slot = 1; context && slot < ledger.live.used; slot++) {
        if (live_at(slot)->site && live_at(slot)->context == context) {
            release(slot);
        }
    }
    pthread_mutex_unlock(&mutex);
}

void allocations_set_pool_kind(uint64_t pool, enum memory_kind kind)
{
    pthread_mutex_lock(&mutex);
    index_insert(&ledger.pool_kinds, address_key(pool), kind + 1);
    pthread_mutex_unlock(&mutex);
}

enum memory_kind allocations_pool_kind(uint64_t pool)
{
    pthread_mutex_lock(&mutex);
    uint32_t found = index_find(&ledger.pool_kinds, address_key(pool));
    pthread_mutex_unlock(&mutex);
    return found ? found - 1 : MEMORY_DEVICE;
}

bool allocations_abandon_if_unwrapped(void)
{
    pthread_mutex_lock(&mutex);
    bool abandons = ledger.has_unwrapped;
    if (abandons) {
        ledger.is_abandoned = true;
        recording->gpu_peak_bytes = 0;
    }
    pthread_mutex_unlock(&mutex);
    return abandons;
}

void allocations_forget(void)
{
    pthread_mutex_init(&mutex, NULL);
    ledger = (struct ledger){0};
}
