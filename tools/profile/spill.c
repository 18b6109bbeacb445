#include "tools/profile/spill.h"

#include "preload/support/system.h"
#include "tools/profile/schema.h"
#include "tools/support/files.h"
#include "tools/support/interner.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each long list's items as they were in memory, followed by the items' events. */
struct parcel {
    off_t offset;
    size_t bytes;
};

struct spill {
    int file;
    bool has_room;
    off_t end;
    struct interner texts;
    /* Owns the parcels, and the events of short lists. */
    struct pool pool;
    /* The process that was fetched last, and its lists' items. */
    size_t fetched;
    char *fetched_bytes;
};

static bool is_long_list(const struct field *field)
{
    static const char *const short_lists[] = {"events", "metrics", "gpus",   "gpu_metrics",
                                              "notes",  "threads", "sources"};

    return field->type == FIELD_LIST &&
           text_find(short_lists, COUNT_OF(short_lists), field->name) < 0;
}

static struct any_list list_of(const struct process *process, const struct field *field)
{
    struct any_list list;

    memcpy(&list, (const char *)process + field->offset, sizeof list);
    return list;
}

static void set_items(struct process *process, const struct field *field, char *items)
{
    struct any_list list = list_of(process, field);

    list.items = items;
    memcpy((char *)process + field->offset, &list, sizeof list);
}

/* NULL if the list's items have no events. */
static int64_t **events_of(const struct field *list, char *items, size_t position)
{
    for (const struct field *field = list->item_fields; field->type != FIELD_END; field++) {
        if (field->type == FIELD_EVENTS) {
            return (int64_t **)(items + position * list->item_bytes + field->offset);
        }
    }
    return NULL;
}

static void share_texts(struct spill *spill, const struct field *fields, void *item)
{
    for (const struct field *field = fields; field->type != FIELD_END; field++) {
        if (field->type == FIELD_TEXT) {
            const char **text = (const char **)((char *)item + field->offset);
            *text = interner_keep(&spill->texts, *text);
        } else if (field->type == FIELD_LIST) {
            struct any_list list = list_of(item, field);
            for (size_t i = 0; i < list.count; i++) {
                share_texts(spill, field->item_fields, list.items + i * field->item_bytes);
            }
        }
    }
}

static void pack_list(const struct process *process, const struct field *field, FILE *stream)
{
    struct any_list list = list_of(process, field);

    if (list.count > 0) {
        fwrite(list.items, field->item_bytes, list.count, stream);
    }
    for (size_t i = 0; i < list.count && process->events.count > 0; i++) {
        int64_t **events = events_of(field, list.items, i);
        if (events) {
            fwrite(*events, sizeof **events, process->events.count, stream);
        }
    }
}

/* Returns where the next list begins. */
static char *unpack_list(struct process *process, const struct field *field, char *items)
{
    size_t count = list_of(process, field).count;
    char *next = items + count * field->item_bytes;

    set_items(process, field, items);
    for (size_t i = 0; i < count && events_of(field, items, i); i++) {
        *events_of(field, items, i) = (int64_t *)next;
        next += process->events.count * sizeof(int64_t);
    }
    return next;
}

/* NULL if it could not be written. */
static struct parcel *write_parcel(struct spill *spill, const struct process *process)
{
    char *bytes = NULL;
    size_t length = 0;
    FILE *stream = memory_or_die(open_memstream(&bytes, &length));

    for (const struct field *field = process_fields; field->type != FIELD_END; field++) {
        if (is_long_list(field)) {
            pack_list(process, field, stream);
        }
    }
    bool is_packed = !ferror(stream);
    bool is_written = fclose(stream) == 0 && is_packed &&
                      system_file_may_grow(spill->file, length) &&
                      system_write_all(spill->file, bytes, length);
    free(bytes);
    if (!is_written) {
        return NULL;
    }
    struct parcel *parcel = pool_allocate(&spill->pool, 1, sizeof *parcel);
    *parcel = (struct parcel){spill->end, length};
    spill->end += (off_t)length;
    return parcel;
}

static void keep_events(struct spill *spill, struct process *process, const struct field *field)
{
    struct any_list list = list_of(process, field);

    for (size_t i = 0; i < list.count && events_of(field, list.items, i); i++) {
        int64_t **events = events_of(field, list.items, i);
        int64_t *copy = pool_allocate(&spill->pool, process->events.count, sizeof *copy);
        for (size_t event = 0; event < process->events.count; event++) {
            copy[event] = (*events)[event];
        }
        *events = copy;
    }
}

static bool put_process(struct spill *spill, struct process *process)
{
    share_texts(spill, process_fields, process);
    process->parcel = write_parcel(spill, process);
    for (const struct field *field = process_fields; process->parcel && field->type != FIELD_END;
         field++) {
        if (is_long_list(field)) {
            free(list_of(process, field).items);
            set_items(process, field, NULL);
        } else if (field->type == FIELD_LIST) {
            keep_events(spill, process, field);
        }
    }
    return process->parcel != NULL;
}

void spill_put(struct profile *profile, size_t first, size_t pool_blocks)
{
    if (!profile->spill) {
        profile->spill = memory_allocate(1, sizeof *profile->spill);
        profile->spill->file = file_create_temporary(NULL);
        profile->spill->has_room = profile->spill->file >= 0;
    }
    struct spill *spill = profile->spill;
    for (size_t i = first; i < profile->processes.count && spill->has_room; i++) {
        spill->has_room = put_process(spill, &profile->processes.items[i]);
    }
    while (spill->has_room && profile->pool.blocks.count > pool_blocks) {
        free(profile->pool.blocks.items[--profile->pool.blocks.count]);
    }
}

static void put_back(const struct profile *profile)
{
    struct spill *spill = profile->spill;

    for (const struct field *field = process_fields;
         spill->fetched_bytes && field->type != FIELD_END; field++) {
        if (is_long_list(field)) {
            set_items(&profile->processes.items[spill->fetched], field, NULL);
        }
    }
    free(spill->fetched_bytes);
    spill->fetched_bytes = NULL;
}

static char *read_parcel(const struct spill *spill, const struct parcel *parcel)
{
    char *bytes = memory_allocate(parcel->bytes, 1);

    for (size_t done = 0; done < parcel->bytes;) {
        ssize_t got =
            pread(spill->file, bytes + done, parcel->bytes - done, parcel->offset + (off_t)done);
        if (got <= 0) {
            complain("cannot read a temporary file back: %s", strerror(got < 0 ? errno : EIO));
            exit(EXIT_FAILURE);
        }
        done += (size_t)got;
    }
    return bytes;
}

const struct process *spill_fetch(const struct profile *profile, size_t position)
{
    struct process *process = &profile->processes.items[position];
    struct spill *spill = profile->spill;

    if (!process->parcel) {
        return process;
    }
    put_back(profile);
    spill->fetched = position;
    spill->fetched_bytes = read_parcel(spill, process->parcel);
    char *next = spill->fetched_bytes;
    for (const struct field *field = process_fields; field->type != FIELD_END; field++) {
        if (is_long_list(field)) {
            next = unpack_list(process, field, next);
        }
    }
    return process;
}

void spill_free(struct profile *profile)
{
    struct spill *spill = profile->spill;

    if (!spill) {
        return;
    }
    put_back(profile);
    if (spill->file >= 0) {
        close(spill->file);
    }
    interner_free(&spill->texts);
    pool_free(&spill->pool);
    free(spill);
}
