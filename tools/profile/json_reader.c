/* Keys may come in any order, so what depends on other fields is checked once a process is read. */
#include "tools/profile/json_reader.h"

#include "tools/profile/json_scanner.h"
#include "tools/profile/schema.h"
#include "tools/support/interner.h"
#include "tools/support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct reader {
    struct json_scanner scanner;
    struct pool *pool;
    /* One copy of each text, since a long list repeats a few names. */
    struct interner text_numbers;
    LIST(const char *) texts;
    /* The first that was wrong. Reading goes on, since the version may come last and explain it. */
    const char *bad_field;
    bool is_profile;
    int64_t version;
};

static void read_object(struct reader *reader, const struct field *fields, void *item);

static void blame(struct reader *reader, const char *field_name)
{
    reader->bad_field = reader->bad_field ? reader->bad_field : field_name;
}

static void refuse(struct reader *reader, struct scanned_value value, const char *field_name)
{
    blame(reader, field_name);
    json_scan_skip(&reader->scanner, value);
}

static const char *keep_text(struct reader *reader, const char *text)
{
    interner_add_text(&reader->text_numbers, text);
    size_t number = interner_finish_key(&reader->text_numbers);

    if (number == reader->texts.count) {
        *LIST_PUSH(reader->texts) = pool_copy(reader->pool, text);
    }
    return reader->texts.items[number];
}

static bool read_number(struct scanned_value value, int64_t *number)
{
    *number = value.type == SCANNED_INTEGER ? value.integer : MISSING;
    return value.type == SCANNED_NULL || *number >= 0;
}

/* Their count is kept just before them, to be checked later. */
static int64_t *read_events(struct reader *reader, const struct field *field)
{
    LIST(int64_t) numbers = {0};

    *LIST_PUSH(numbers) = 0;
    while (json_scan_element(&reader->scanner)) {
        struct scanned_value value = json_scan_value(&reader->scanner);
        if (!read_number(value, LIST_PUSH(numbers))) {
            refuse(reader, value, field->name);
        }
    }
    numbers.items[0] = (int64_t)numbers.count - 1;
    return (int64_t *)pool_adopt(reader->pool, numbers.items) + 1;
}

static struct any_list list_at(const void *member)
{
    struct any_list list;

    memcpy(&list, member, sizeof list);
    return list;
}

static void read_list(struct reader *reader, const struct field *field, void *member)
{
    struct any_list list = {0};

    while (json_scan_element(&reader->scanner)) {
        struct scanned_value value = json_scan_value(&reader->scanner);
        if (value.type != SCANNED_OBJECT || reader->bad_field) {
            refuse(reader, value, field->name);
            continue;
        }
        list.items = memory_grow(list.items, list.count, field->item_bytes);
        read_object(reader, field->item_fields, list.items + list.count++ * field->item_bytes);
    }
    /* Of a key that is repeated, the last counts. */
    free(list_at(member).items);
    memcpy(member, &list, sizeof list);
}

/* False if the value is of the wrong sort. */
static bool read_field(struct reader *reader, struct scanned_value value, const struct field *field,
                       void *member)
{
    bool is_real = value.type == SCANNED_REAL;

    if (field->type == FIELD_NUMBER || field->type == FIELD_REFERENCE) {
        return read_number(value, member);
    }
    if (field->type == FIELD_FLAG && value.type == SCANNED_BOOLEAN) {
        *(bool *)member = value.boolean;
    } else if (field->type == FIELD_TEXT && value.type == SCANNED_STRING) {
        *(const char **)member = keep_text(reader, value.string);
    } else if (field->type == FIELD_REAL && (is_real || value.type == SCANNED_INTEGER)) {
        *(double *)member = is_real ? value.real : (double)value.integer;
    } else if (field->type == FIELD_EVENTS && value.type == SCANNED_ARRAY) {
        *(int64_t **)member = read_events(reader, field);
    } else if (field->type == FIELD_LIST && value.type == SCANNED_ARRAY) {
        read_list(reader, field, member);
    } else {
        return value.type == SCANNED_NULL;
    }
    return true;
}

static const struct field *find_field(const struct field *fields, const char *key)
{
    for (const struct field *field = fields; field->type != FIELD_END; field++) {
        if (field->name[0] == key[0] && strcmp(field->name, key) == 0) {
            return field;
        }
    }
    return NULL;
}

static void read_object(struct reader *reader, const struct field *fields, void *item)
{
    /* Our own files have their keys in the schema's order. */
    const struct field *expected = fields;

    schema_set_missing(fields, item);
    for (const char *key; (key = json_scan_key(&reader->scanner)) != NULL;) {
        const struct field *field = find_field(expected, key);
        field = field ? field : find_field(fields, key);
        struct scanned_value value = json_scan_value(&reader->scanner);
        if (!field) {
            json_scan_skip(&reader->scanner, value);
        } else if (read_field(reader, value, field, (char *)item + field->offset)) {
            expected = field + 1;
        } else {
            refuse(reader, value, field->name);
        }
    }
}

/* `earlier` is the part of the item's own list that comes before it. */
static bool is_sound(const struct process *process, const struct field *field, const void *member,
                     struct any_list earlier)
{
    switch (field->type) {
    case FIELD_TEXT:
        return !field->required || *(const char *const *)member;
    case FIELD_NUMBER:
        return !field->required || *(const int64_t *)member != MISSING;
    case FIELD_EVENTS: {
        const int64_t *events = *(int64_t *const *)member;
        return events && events[-1] == (int64_t)process->events.count;
    }
    case FIELD_REFERENCE: {
        struct any_list list = list_at((const char *)process + field->list_offset);
        int64_t position = *(const int64_t *)member;
        /* Within a list, only to earlier items, so that nothing can form a cycle. */
        size_t count = list.items == earlier.items ? earlier.count : list.count;
        return position == MISSING ? !field->required : (size_t)position < count;
    }
    default:
        return true;
    }
}

static void check_items(struct reader *reader, const struct process *process,
                        const struct field *list_field, struct any_list list)
{
    for (size_t i = 0; i < list.count && !reader->bad_field; i++) {
        const char *item = list.items + i * list_field->item_bytes;
        for (const struct field *field = list_field->item_fields; field->type != FIELD_END;
             field++) {
            if (field->type == FIELD_LIST) {
                check_items(reader, process, field, list_at(item + field->offset));
            } else if (!is_sound(process, field, item + field->offset,
                                 (struct any_list){list.items, i})) {
                blame(reader, field->name);
            }
        }
    }
}

static void read_processes(struct reader *reader, struct profile *profile)
{
    const struct field list = {.item_fields = process_fields, .item_bytes = sizeof(struct process)};

    while (json_scan_element(&reader->scanner)) {
        struct scanned_value value = json_scan_value(&reader->scanner);
        struct process *process = LIST_PUSH(profile->processes);
        if (value.type == SCANNED_OBJECT) {
            read_object(reader, process_fields, process);
            check_items(reader, process, &list, (struct any_list){(char *)process, 1});
        } else {
            refuse(reader, value, "program");
        }
        if (reader->bad_field) {
            profile_drop_last_process(profile);
        }
    }
}

static void read_document(struct reader *reader, struct profile *profile)
{
    struct json_scanner *scanner = &reader->scanner;
    struct scanned_value document = json_scan_value(scanner);

    if (document.type != SCANNED_OBJECT) {
        json_scan_skip(scanner, document);
        return;
    }
    for (const char *key; (key = json_scan_key(scanner)) != NULL;) {
        bool is_format = text_equals(key, "format");
        bool is_version = text_equals(key, "version");
        bool is_processes = text_equals(key, "processes");
        struct scanned_value value = json_scan_value(scanner);
        if (is_format && value.type == SCANNED_STRING) {
            reader->is_profile = text_equals(value.string, PROFILE_FORMAT_NAME);
        } else if (is_version && value.type == SCANNED_INTEGER) {
            reader->version = value.integer;
        } else if (is_processes && value.type == SCANNED_ARRAY) {
            read_processes(reader, profile);
        } else {
            json_scan_skip(scanner, value);
        }
    }
}

static bool explain_syntax_error(const struct reader *reader, const char *name)
{
    const struct json_scanner *scanner = &reader->scanner;
    size_t line = scanner->lines_passed + 1;

    if (scanner->bytes_read == 0) {
        return complain("%s: the file is empty", name);
    }
    if (!reader->is_profile) {
        return complain("%s: not a profshim profile or recording, or one truncated at its start",
                        name);
    }
    if (scanner->is_cut_short) {
        return complain("%s: truncated profile: it ends at line %zu; copy it again", name, line);
    }
    return complain("%s:%zu: damaged profile: %s, at byte %zu", name, line, scanner->error,
                    scanner->bytes_read - (scanner->end - scanner->next));
}

static bool judge(const struct reader *reader, size_t process_count, const char *name)
{
    if (ferror(reader->scanner.stream)) {
        return complain("cannot read %s: %s", name, strerror(errno));
    }
    if (reader->scanner.error) {
        return explain_syntax_error(reader, name);
    }
    if (!reader->is_profile) {
        return complain("%s: JSON, but not a profshim profile", name);
    }
    if (reader->version > PROFILE_FORMAT_VERSION) {
        return complain("%s: profile format %" PRId64 " is newer than this profshim, which reads "
                        "up to %d; upgrade profshim",
                        name, reader->version, PROFILE_FORMAT_VERSION);
    }
    if (reader->version < 1) {
        return complain("%s: damaged profile: its \"version\" is missing or wrong", name);
    }
    if (reader->bad_field) {
        return complain("%s: damaged profile: a \"%s\" is missing or wrong", name,
                        reader->bad_field);
    }
    return process_count > 0 || complain("%s: damaged profile: it has no processes", name);
}

static void finish(struct reader *reader)
{
    json_scan_finish(&reader->scanner);
    interner_free(&reader->text_numbers);
    free(reader->texts.items);
}

bool profile_read_json(struct profile *profile, FILE *stream, const char *name)
{
    struct reader reader = {.scanner = {.stream = stream}, .pool = &profile->pool};
    size_t count_before = profile->processes.count;

    read_document(&reader, profile);
    finish(&reader);
    bool is_good = judge(&reader, profile->processes.count - count_before, name);
    while (!is_good && profile->processes.count > count_before) {
        profile_drop_last_process(profile);
    }
    return is_good;
}

bool profile_load(struct profile *profile, const char *path)
{
    FILE *stream = fopen(path, "rbe");

    if (!stream) {
        return complain("cannot read %s: %s", path, strerror(errno));
    }
    bool is_good = profile_read_json(profile, stream, path);
    fclose(stream);
    return is_good;
}

bool profile_read_metrics(struct pool *pool, struct process *process, const char *text)
{
    const struct field list = {
        .name = "metrics",
        .item_fields = metric_fields,
        .item_bytes = sizeof(struct profile_metric),
    };
    FILE *stream = memory_or_die(fmemopen((char *)text, strlen(text), "r"));
    struct reader reader = {.scanner = {.stream = stream}, .pool = pool};
    bool is_array = json_scan_value(&reader.scanner).type == SCANNED_ARRAY;

    if (is_array) {
        read_list(&reader, &list, &process->metrics);
        check_items(&reader, process, &list, list_at(&process->metrics));
    }
    finish(&reader);
    fclose(stream);
    bool is_good = is_array && !reader.scanner.error && !reader.bad_field;
    process->metrics.count = is_good ? process->metrics.count : 0;
    return is_good;
}
