#include "tools/symbols/debug_entries.h"

#include "tools/support/text.h"

#include <dwarf.h>
#include <stdlib.h>

struct listed_entry {
    struct range range;
    Dwarf_Die entry;
    Dwarf_Die owner;
};

struct entry_listing {
    LIST(struct listed_entry) sorted;
};

typedef void list_function(struct entry_listing *listing, Dwarf_Die *parent);

/* Skips the ranges of code that the linker discarded, which begin at 0. */
bool code_ranges_next(struct code_ranges *ranges)
{
    struct range *range = &ranges->range;

    do {
        ranges->position = dwarf_ranges(ranges->entry, ranges->position, &ranges->base,
                                        &range->start, &range->end);
    } while (ranges->position > 0 && (range->start <= 1 || range->start >= range->end));
    return ranges->position > 0;
}

static void list_code(struct entry_listing *listing, Dwarf_Die *entry, Dwarf_Die *owner)
{
    for (struct code_ranges ranges = {.entry = entry}; code_ranges_next(&ranges);) {
        *LIST_PUSH(listing->sorted) = (struct listed_entry){ranges.range, *entry, *owner};
    }
}

static bool is_function_definition(Dwarf_Die *entry)
{
    return dwarf_tag(entry) == DW_TAG_subprogram && !dwarf_hasattr(entry, DW_AT_declaration);
}

/* Nearly every function is here, and most entries are not: they are in types and functions. */
static void list_outer_functions(struct entry_listing *listing, Dwarf_Die *parent)
{
    Dwarf_Die child;

    FOR_EACH_CHILD (&child, parent) {
        if (is_function_definition(&child)) {
            list_code(listing, &child, &child);
        } else if (dwarf_tag(&child) == DW_TAG_namespace) {
            list_outer_functions(listing, &child);
        }
    }
}

static void list_functions_within(struct entry_listing *listing, Dwarf_Die *parent,
                                  Dwarf_Die *enclosing)
{
    Dwarf_Die child;

    FOR_EACH_CHILD (&child, parent) {
        if (is_function_definition(&child)) {
            bool outlined = enclosing && text_contains(dwarf_diename(&child), "._omp_fn.");
            list_code(listing, &child, outlined ? enclosing : &child);
            list_functions_within(listing, &child, outlined ? enclosing : &child);
        } else if (dwarf_tag(&child) != DW_TAG_inlined_subroutine) {
            list_functions_within(listing, &child, enclosing);
        }
    }
}

static void list_all_functions(struct entry_listing *listing, Dwarf_Die *unit)
{
    list_functions_within(listing, unit, NULL);
}

static void list_inlined_calls(struct entry_listing *listing, Dwarf_Die *parent)
{
    Dwarf_Die child;

    FOR_EACH_CHILD (&child, parent) {
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) {
            list_code(listing, &child, &child);
        } else if (dwarf_tag(&child) == DW_TAG_lexical_block) {
            list_inlined_calls(listing, &child);
        }
    }
}

/* Entries lie in depth-first order, so a child's descendants end where the next child starts. */
static void list_descendants(struct entry_listing *listing, Dwarf_Die *parent)
{
    struct listed_entry *previous = NULL;
    Dwarf_Die child;

    FOR_EACH_CHILD (&child, parent) {
        Dwarf_Off offset = dwarf_dieoffset(&child);
        if (previous) {
            previous->range.end = offset;
        }
        previous = dwarf_haschildren(&child) > 0 ? LIST_PUSH(listing->sorted) : NULL;
        if (previous) {
            *previous = (struct listed_entry){{offset + 1, UINT64_MAX}, child, child};
        }
    }
}

static const struct listed_entry *find(struct debug_entries *entries, list_function *list,
                                       Dwarf_Die *parent, uint64_t point)
{
    struct index_key key = {(uintptr_t)parent->addr, (uintptr_t)list};
    size_t position = index_find(&entries->positions, key);

    if (position == 0) {
        struct entry_listing *added = LIST_PUSH(entries->listings);
        list(added, parent);
        ranges_sort(added->sorted.items, added->sorted.count, sizeof *added->sorted.items);
        position = entries->listings.count;
        index_insert(&entries->positions, key, (uint32_t)position);
    }
    const struct entry_listing *listing = &entries->listings.items[position - 1];
    return ranges_find(listing->sorted.items, listing->sorted.count, sizeof *listing->sorted.items,
                       point);
}

bool debug_entries_find_function(struct debug_entries *entries, Dwarf_Die *unit, uint64_t address,
                                 Dwarf_Die *function, Dwarf_Die *owner)
{
    const struct listed_entry *found = find(entries, list_outer_functions, unit, address);

    if (!found) {
        found = find(entries, list_all_functions, unit, address);
    }
    if (found) {
        *function = found->entry;
        *owner = found->owner;
    }
    return found != NULL;
}

bool debug_entries_find_inlined_call(struct debug_entries *entries, Dwarf_Die *caller,
                                     uint64_t address, Dwarf_Die *call)
{
    const struct listed_entry *found = find(entries, list_inlined_calls, caller, address);

    if (found) {
        *call = found->entry;
    }
    return found != NULL;
}

bool debug_entries_find_parent(struct debug_entries *entries, Dwarf_Die *entry, Dwarf_Die *parent)
{
    Dwarf_Off offset = dwarf_dieoffset(entry);
    bool has_parent = false;

    if (!dwarf_diecu(entry, parent, NULL, NULL)) {
        return false;
    }
    for (const struct listed_entry *found;
         (found = find(entries, list_descendants, parent, offset)) != NULL;) {
        *parent = found->entry;
        has_parent = true;
    }
    return has_parent;
}

void debug_entries_free(struct debug_entries *entries)
{
    for (size_t i = 0; i < entries->listings.count; i++) {
        free(entries->listings.items[i].sorted.items);
    }
    free(entries->listings.items);
    index_clear(&entries->positions);
}
