/*
 * On a device, libgomp's answers decide what is made and ended. On the host, where it calls
 * everything present, OpenACC's reference counts do. Answers are fetched outside our lock, so
 * another thread may have made an entry since; its serial tells.
 */
#include "preload/runtimes/openacc/gomp_directive.h"

#include "preload/runtimes/openacc/declared.h"
#include "preload/runtimes/openacc/variables.h"
#include "preload/support/clock.h"

#define FOR_EACH_ITEM(item, directive)                                                             \
    for (struct item * (item) = (directive)->items;                                                \
         (item) < (directive)->items + (directive)->item_count; (item)++)

static bool is_in_table(const struct item *item)
{
    return !(item->flags & ITEM_PRIVATE);
}

static struct present_entry *entry_holding(const struct directive *directive,
                                           const struct item *item)
{
    struct present_entry *entry = present_table_find(directive->device, item->host, item->bytes);

    return is_in_table(item) && present_entry_holds(entry, item->host, item->bytes) ? entry : NULL;
}

static struct mapped_range range_of(const struct directive *directive, const struct item *item)
{
    bool is_pointed_to = item->holder != 0;
    struct mapped_range range = {
        .call = directive->call,
        .host = item->host,
        .bytes = item->bytes,
        .flags = (directive_is_modelled(directive) ? MAPPING_MODELLED : 0) |
                 (variable_is_on_stack(directive->thread, item->host) ? MAPPING_ON_STACK : 0) |
                 (directive->is_structured ? MAPPING_IN_CONSTRUCT : 0) |
                 (is_pointed_to ? MAPPING_POINTED_TO : 0) |
                 (item->flags & ITEM_POINTER ? MAPPING_POINTER : 0) |
                 (item->flags & ITEM_DESCRIPTOR ? MAPPING_DESCRIPTOR : 0),
    };

    variable_place(directive->thread, &range, is_pointed_to ? item->holder : item->host,
                   directive->wrapper);
    return range;
}

static bool mark_serial(struct directive *directive)
{
    if (!present_table_lock()) {
        return false;
    }
    directive->serial = present_table_serial();
    present_table_unlock();
    return true;
}

static void look_for_overlap(struct directive *directive, const struct item *item)
{
    const struct present_entry *older =
        present_table_find(directive->device, item->host, item->bytes);

    if (older && !directive->overlap && !(item->flags & (ITEM_OPTIONAL | ITEM_PRIVATE))) {
        directive->overlap = present_table_add_overlap(range_of(directive, item), older);
    }
}

/*
 * A compiler that was built without offloading keeps no list of declared variables. The model then
 * learns of one when the program relies on it, in a way that would otherwise abort on a GPU.
 */
static bool is_declared_in_model(const struct directive *directive, const struct item *item)
{
    if (present_table_find(directive->device, item->host, item->bytes)) {
        return false;
    }
    if ((item->flags & ITEM_REQUIRED) && (directive->is_update || !(item->flags & ITEM_CREATES))) {
        declared_assume(item->host, item->bytes);
    }
    return declared_at(item->host, item->bytes) == DECLARED_PRESENT;
}

static void note_presence(const struct directive *directive, struct item *item)
{
    item->was_known = entry_holding(directive, item) != NULL;
    if (directive_is_modelled(directive)) {
        item->was_present = item->was_known || is_declared_in_model(directive, item);
    } else if (item->was_present && !item->was_known) {
        item->was_present = declared_at(item->host, item->bytes) != DECLARED_LINK;
    }
}

void directive_prepare(struct directive *directive)
{
    directive->start_ticks = clock_ticks();
    directive->device = gomp_current_device(&directive->queries);
    bool modelled = directive_is_modelled(directive);

    if (!modelled && mark_serial(directive)) {
        FOR_EACH_ITEM (item, directive) {
            item->was_present = directive->queries.is_present(item->host, item->bytes);
        }
    }
    if (!present_table_lock()) {
        return;
    }
    present_table_set_flag(modelled ? PRESENT_MODELLED : PRESENT_OBSERVED);
    FOR_EACH_ITEM (item, directive) {
        note_presence(directive, item);
        if (!item->was_known && !item->was_present) {
            look_for_overlap(directive, item);
        }
    }
    present_table_unlock();
}

void directive_survived(struct directive *directive)
{
    if (directive->overlap) {
        directive->overlap->returned = true;
    }
}

static void ask_for_addresses(struct directive *directive)
{
    FOR_EACH_ITEM (item, directive) {
        item->device_address =
            is_in_table(item) ? directive->queries.device_address(item->host) : 0;
    }
}

static bool is_where_libgomp_says(const struct present_entry *entry, const struct item *item)
{
    return entry->device_address == 0
               ? item->device_address != 0
               : item->device_address == entry->device_address + (item->host - entry->range.host);
}

static void make_entry(struct directive *directive, struct item *item, uint64_t start_ticks)
{
    struct mapped_range range = range_of(directive, item);
    struct present_entry *entry =
        present_table_add(directive->device, range, item->device_address, start_ticks);

    item->made_entry = true;
    if (item->flags & ITEM_COPIES_IN) {
        present_table_count_copy(directive->call, entry, DIRECTION_H2D, item->bytes);
    }
}

static bool was_made_now(const struct directive *directive, const struct item *item, bool asked)
{
    const struct present_entry *entry = entry_holding(directive, item);

    if (!(item->flags & ITEM_CREATES) || (asked && item->device_address == 0)) {
        return false;
    }
    if (entry && entry->serial >= directive->serial) {
        return asked && !is_where_libgomp_says(entry, item);
    }
    if (!item->was_present) {
        return true;
    }
    /* What was present without our knowing, as `declare create` data is, stays unknown. */
    return asked && item->was_known && (!entry || !is_where_libgomp_says(entry, item));
}

/* A pointer inside a larger entry is part of that entry's own item. */
static bool counts_dynamically(const struct present_entry *entry, const struct item *item)
{
    return !((item->flags & ITEM_POINTER) && entry->range.bytes > item->bytes);
}

static void add_reference(const struct directive *directive, struct item *item)
{
    struct present_entry *entry = entry_holding(directive, item);

    /* `no_create` does not see what the same directive creates. */
    if (!entry || ((item->flags & ITEM_OPTIONAL) && !item->was_present) ||
        ((item->flags & ITEM_SKIPS_PRESENT) && item->was_present)) {
        return;
    }
    if (directive->is_structured || (item->flags & ITEM_OWN_MEMORY)) {
        entry->structured_count++;
        item->holds_reference = true;
    } else {
        entry->dynamic_count += counts_dynamically(entry, item);
    }
}

/* `enter data` maps a pointer only along with the array or descriptor that it follows. */
static bool is_passed_over(const struct directive *directive, const struct item *item)
{
    if (directive->is_structured || !(item->flags & ITEM_POINTER) || item->array == item->host) {
        return false;
    }
    for (const struct item *other = directive->items; other < item; other++) {
        if (other->host == item->array) {
            return !other->made_entry;
        }
    }
    return item->array == 0;
}

static bool is_made_in_model(const struct directive *directive, const struct item *item)
{
    bool is_declared = item->was_present && !item->was_known;

    return (item->flags & ITEM_CREATES) && !is_declared && !is_passed_over(directive, item) &&
           !present_table_find(directive->device, item->host, item->bytes);
}

void directive_enter(struct directive *directive, bool can_ask)
{
    bool modelled = directive_is_modelled(directive);

    if (can_ask && !modelled) {
        ask_for_addresses(directive);
    }
    if (!present_table_lock()) {
        return;
    }
    FOR_EACH_ITEM (item, directive) {
        if (!is_in_table(item)) {
            present_table_count_copy(directive->call, NULL, DIRECTION_H2D, item->bytes);
        } else if (modelled ? is_made_in_model(directive, item)
                            : was_made_now(directive, item, can_ask)) {
            make_entry(directive, item,
                       modelled || can_ask ? clock_ticks() : directive->start_ticks);
        }
        add_reference(directive, item);
    }
    present_table_unlock();
}

/* Returns whether the entry is left with no dynamic reference. */
static bool drop_reference(const struct directive *directive, const struct item *item)
{
    struct present_entry *entry = entry_holding(directive, item);

    if (!entry) {
        return false;
    }
    if (directive->is_structured) {
        entry->structured_count -= item->holds_reference && entry->structured_count > 0;
    } else if (item->flags & ITEM_OWN_MEMORY) {
        entry->structured_count = 0;
        entry->dynamic_count = 0;
    } else if (item->flags & ITEM_FINALIZES) {
        entry->dynamic_count = 0;
    } else if (counts_dynamically(entry, item)) {
        entry->dynamic_count -= entry->dynamic_count > 0;
    }
    return entry->dynamic_count == 0;
}

/* Otherwise libgomp's answer does. For a `link` variable, only a change of address is one. */
static bool counts_decide(const struct directive *directive, const struct present_entry *entry)
{
    return directive_is_modelled(directive) ||
           (entry->device_address == 0 &&
            declared_at(entry->range.host, entry->range.bytes) == DECLARED_LINK);
}

static void end_if_gone(const struct directive *directive, const struct item *item)
{
    struct present_entry *entry = entry_holding(directive, item);

    if (!entry) {
        return;
    }
    bool is_gone = counts_decide(directive, entry)
                       ? entry->structured_count == 0 && entry->dynamic_count == 0
                       : entry->serial < directive->serial && !is_where_libgomp_says(entry, item);
    if (is_gone && (item->flags & ITEM_COPIES_OUT)) {
        present_table_count_copy(directive->call, entry, DIRECTION_D2H, item->bytes);
    }
    if (is_gone) {
        present_table_end(entry, directive->call);
    } else if (item->made_entry) {
        entry->record->range.flags &= (uint16_t)~MAPPING_IN_CONSTRUCT;
    }
}

/*
 * Several items can lie in one entry. libgomp drops their references in order, and only the one
 * that drops the last decides whether, and how much, is copied back. In a construct that is the
 * last item.
 */
void directive_exit(struct directive *directive)
{
    if (!directive_is_modelled(directive) && mark_serial(directive)) {
        ask_for_addresses(directive);
    }
    if (!present_table_lock()) {
        return;
    }
    FOR_EACH_ITEM (item, directive) {
        if (drop_reference(directive, item) && !directive->is_structured) {
            end_if_gone(directive, item);
        }
    }
    for (size_t i = directive->item_count; i-- > 0;) {
        const struct item *item = &directive->items[i];
        if (item->holds_reference && !(item->flags & ITEM_POINTER)) {
            end_if_gone(directive, item);
        }
    }
    FOR_EACH_ITEM (item, directive) {
        end_if_gone(directive, item);
    }
    present_table_unlock();
}

void directive_update(struct directive *directive)
{
    if (!present_table_lock()) {
        return;
    }
    FOR_EACH_ITEM (item, directive) {
        bool is_data = !(item->flags & (ITEM_POINTER | ITEM_DESCRIPTOR));
        if (is_data && item->was_present && (item->flags & (ITEM_COPIES_IN | ITEM_COPIES_OUT))) {
            present_table_count_copy(directive->call, entry_holding(directive, item),
                                     item->flags & ITEM_COPIES_IN ? DIRECTION_H2D : DIRECTION_D2H,
                                     item->bytes);
        }
    }
    present_table_unlock();
}
