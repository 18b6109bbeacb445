#include "preload/runtimes/openacc/gomp_items.h"

#include <string.h>

enum {
    /* How far from its array the compiler puts a pointer's clause, at most. */
    HOLDER_REACH = 4
};

/* False for a kind that names no range. */
static bool flags_of(unsigned kind, unsigned *flags)
{
    if (gomp_kind_creates_or_copies(kind)) {
        bool only_out = (kind & (MAP_TO_DEVICE | MAP_FROM_DEVICE)) == MAP_FROM_DEVICE;
        *flags = ITEM_CREATES | (kind & MAP_TO_DEVICE ? ITEM_COPIES_IN : 0) |
                 (kind & MAP_FROM_DEVICE ? ITEM_COPIES_OUT : 0) | (only_out ? ITEM_RELEASES : 0) |
                 (only_out && (kind & MAP_FORCED) ? ITEM_FINALIZES : 0) |
                 (kind & MAP_FORCED ? ITEM_REQUIRED : 0);
        return true;
    }
    switch (kind) {
    case MAP_POINTER:
    case MAP_ALWAYS_POINTER:
    case MAP_DEVICE_POINTER:
        *flags = ITEM_CREATES | ITEM_POINTER;
        return true;
    case MAP_DESCRIPTOR:
        *flags = ITEM_CREATES | ITEM_COPIES_IN | ITEM_DESCRIPTOR;
        return true;
    case MAP_PRESENT:
        *flags = ITEM_REQUIRED;
        return true;
    case MAP_NO_CREATE:
        *flags = ITEM_OPTIONAL;
        return true;
    case MAP_RELEASE:
        *flags = ITEM_RELEASES;
        return true;
    case MAP_DELETE:
        *flags = ITEM_RELEASES | ITEM_FINALIZES;
        return true;
    case MAP_FIRSTPRIVATE:
        *flags = ITEM_PRIVATE;
        return true;
    default:
        return false;
    }
}

/* Such a clause's size is the distance from where the pointer points to the mapped section. */
static bool points_to(struct gomp_clauses clauses, size_t position, uintptr_t host)
{
    unsigned kind = clauses.kinds[position] & MAP_KIND_MASK;
    uintptr_t pointer;

    if ((kind != MAP_POINTER && kind != MAP_ALWAYS_POINTER && kind != MAP_ATTACH) ||
        clauses.addresses[position] == 0) {
        return false;
    }
    memcpy(&pointer, (const void *)clauses.addresses[position], sizeof pointer);
    return pointer + clauses.sizes[position] == host;
}

static uintptr_t find_holder(struct gomp_clauses clauses, size_t position)
{
    for (size_t i = position + 1; i < clauses.count && i <= position + HOLDER_REACH; i++) {
        if (points_to(clauses, i, clauses.addresses[position])) {
            return clauses.addresses[i];
        }
    }
    return 0;
}

static bool follows_array(unsigned kind)
{
    return kind == MAP_POINTER || kind == MAP_ALWAYS_POINTER;
}

static size_t read_some(struct gomp_clauses clauses, bool pointers, struct item *items)
{
    size_t count = 0;
    uintptr_t array = 0;

    for (size_t i = 0; i < clauses.count; i++) {
        unsigned flags = 0;
        array =
            i > 0 && follows_array(clauses.kinds[i] & MAP_KIND_MASK) ? array : clauses.addresses[i];
        size_t bytes = pointers ? sizeof(void *) : clauses.sizes[i];
        if (flags_of(clauses.kinds[i] & MAP_KIND_MASK, &flags) &&
            ((flags & ITEM_POINTER) != 0) == pointers && clauses.addresses[i] != 0 && bytes > 0) {
            items[count++] = (struct item){
                .host = clauses.addresses[i],
                .bytes = bytes,
                .flags = flags,
                .array = array,
                .holder = pointers ? 0 : find_holder(clauses, i),
            };
        }
    }
    return count;
}

size_t gomp_items_read(struct gomp_clauses clauses, struct item *items)
{
    size_t count = read_some(clauses, false, items);

    return count + read_some(clauses, true, items + count);
}

/* For `deviceptr`, libgomp does not even initialise the device, so it must not be asked. */
size_t gomp_items_keep_declared(struct item *items, size_t count)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if ((items[i].flags & (ITEM_CREATES | ITEM_RELEASES)) &&
            !(items[i].flags & (ITEM_POINTER | ITEM_DESCRIPTOR))) {
            items[i].flags |= items[i].flags == ITEM_CREATES ? ITEM_SKIPS_PRESENT : 0;
            items[kept++] = items[i];
        }
    }
    return kept;
}
