#include "tools/profile/item_choice.h"

#include "tools/profile/schema.h"

#include <string.h>

#define FOR_EACH_FIELD(each, fields, wanted_type)                                                  \
    for (const struct field *(each) = (fields); (each)->type != FIELD_END; (each)++)               \
        if ((each)->type == (wanted_type))

static size_t position_of(size_t list)
{
    size_t position = 0;

    while (process_fields[position].offset != list) {
        position++;
    }
    return position;
}

static struct any_list items_of(const struct process *process, const struct field *list)
{
    struct any_list items;

    memcpy(&items, (const char *)process + list->offset, sizeof items);
    return items;
}

static int64_t *reference_in(const struct process *process, const struct field *list, size_t item,
                             const struct field *reference)
{
    return (void *)(items_of(process, list).items + item * list->item_bytes + reference->offset);
}

struct item_choice item_choice_start(struct process *process)
{
    struct item_choice choice = {.process = process};
    size_t count = 0;

    while (process_fields[count].type != FIELD_END) {
        count++;
    }
    choice.keeps = pool_allocate(&choice.pool, count, sizeof *choice.keeps);
    return choice;
}

bool *item_choice_of(struct item_choice *choice, size_t list)
{
    size_t position = position_of(list);

    if (!choice->keeps[position]) {
        size_t count = items_of(choice->process, &process_fields[position]).count;
        choice->keeps[position] = pool_allocate(&choice->pool, count + 1, sizeof(bool));
    }
    return choice->keeps[position];
}

static void follow_in_list(struct item_choice *choice, const struct field *list)
{
    size_t count = items_of(choice->process, list).count;
    bool *is_decided = pool_allocate(&choice->pool, count + 1, sizeof *is_decided);

    FOR_EACH_FIELD (reference, list->item_fields, FIELD_REFERENCE) {
        const bool *targets = choice->keeps[position_of(reference->list_offset)];
        if (!targets || reference->list_offset == list->offset) {
            continue;
        }
        bool *keeps = item_choice_of(choice, list->offset);
        for (size_t i = 0; i < count; i++) {
            int64_t target = *reference_in(choice->process, list, i, reference);
            if (target != MISSING && (!is_decided[i] || (keeps[i] && reference->required))) {
                keeps[i] = targets[target];
                is_decided[i] = true;
            }
        }
    }
}

void item_choice_follow(struct item_choice *choice)
{
    FOR_EACH_FIELD (list, process_fields, FIELD_LIST) {
        if (!choice->keeps[list - process_fields]) {
            follow_in_list(choice, list);
        }
    }
}

void item_choice_drop_others(struct item_choice *choice, size_t target)
{
    FOR_EACH_FIELD (list, process_fields, FIELD_LIST) {
        FOR_EACH_FIELD (reference, list->item_fields, FIELD_REFERENCE) {
            if (reference->list_offset == target && list->offset != target) {
                item_choice_of(choice, list->offset);
            }
        }
    }
}

static void visit_references(struct process *process, const struct field *from, size_t list,
                             void (*visit)(int64_t *reference, void *context), void *context)
{
    FOR_EACH_FIELD (field, from->item_fields, FIELD_REFERENCE) {
        for (size_t i = 0; field->list_offset == list && i < items_of(process, from).count; i++) {
            int64_t *reference = reference_in(process, from, i, field);
            if (*reference != MISSING) {
                visit(reference, context);
            }
        }
    }
}

void process_for_each_reference(struct process *process, size_t list,
                                void (*visit)(int64_t *reference, void *context), void *context)
{
    FOR_EACH_FIELD (from, process_fields, FIELD_LIST) {
        if (from->offset != list) {
            visit_references(process, from, list, visit, context);
        }
    }
}

static void renumber(int64_t *reference, void *numbers)
{
    *reference = ((const int64_t *)numbers)[*reference];
}

static void compact(struct item_choice *choice, const struct field *list, const bool *keeps)
{
    struct process *process = choice->process;
    struct any_list items = items_of(process, list);
    int64_t *numbers = pool_allocate(&choice->pool, items.count + 1, sizeof *numbers);
    size_t kept = 0;

    for (size_t i = 0; i < items.count; i++) {
        numbers[i] = keeps[i] ? (int64_t)kept : MISSING;
        if (keeps[i]) {
            memmove(items.items + kept++ * list->item_bytes, items.items + i * list->item_bytes,
                    list->item_bytes);
        }
    }
    items.count = kept;
    memcpy((char *)process + list->offset, &items, sizeof items);
    visit_references(process, list, list->offset, renumber, numbers);
    process_for_each_reference(process, list->offset, renumber, numbers);
}

void item_choice_apply(struct item_choice *choice)
{
    FOR_EACH_FIELD (list, process_fields, FIELD_LIST) {
        if (choice->keeps[list - process_fields]) {
            compact(choice, list, choice->keeps[list - process_fields]);
        }
    }
    pool_free(&choice->pool);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it has the type of any visitor. */
static void mark(int64_t *reference, void *keeps)
{
    ((bool *)keeps)[*reference] = true;
}

void process_drop_unused(struct process *process, size_t list)
{
    struct item_choice choice = item_choice_start(process);
    const struct field *field = &process_fields[position_of(list)];
    bool *keeps = item_choice_of(&choice, list);

    process_for_each_reference(process, list, mark, keeps);
    /* Within a list, items refer only to earlier ones. */
    for (size_t i = items_of(process, field).count; i-- > 0;) {
        FOR_EACH_FIELD (reference, field->item_fields, FIELD_REFERENCE) {
            int64_t target = *reference_in(process, field, i, reference);
            if (keeps[i] && reference->list_offset == list && target != MISSING) {
                keeps[target] = true;
            }
        }
    }
    item_choice_apply(&choice);
}
