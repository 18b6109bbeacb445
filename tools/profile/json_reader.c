#include "tools/profile/json_reader.h"

#include "tools/profile/schema.h"
#include "tools/support/text.h"

#include <jansson.h>
#include <string.h>

struct reader {
    struct pool *pool;
    struct process *process;
    /* The innermost field that was wrong. */
    const char *bad_field;
};

static bool read_object(struct reader *reader, const json_t *object, const struct field *fields,
                        void *item);

static bool read_number(const json_t *value, int64_t *number)
{
    *number = json_is_integer(value) ? json_integer_value(value) : MISSING;
    return !value || json_is_null(value) || *number >= 0;
}

static bool read_events(struct reader *reader, const json_t *array, int64_t **events)
{
    size_t count = reader->process->events.count;
    bool valid = json_is_array(array) && json_array_size(array) == count;

    *events = pool_allocate(reader->pool, count, sizeof **events);
    for (size_t i = 0; valid && i < count; i++) {
        valid = read_number(json_array_get(array, i), &(*events)[i]);
    }
    return valid;
}

/* A list's count covers only the items before the one being read, so nothing can form a cycle. */
static bool read_reference(const struct reader *reader, const json_t *value,
                           const struct field *field, int64_t *position)
{
    struct any_list list;

    memcpy(&list, (const char *)reader->process + field->list_offset, sizeof list);
    return read_number(value, position) && *position < (int64_t)list.count;
}

static bool read_list(struct reader *reader, const json_t *array, const struct field *field,
                      void *member)
{
    struct any_list list = {0};

    while (list.count < json_array_size(array)) {
        list.items = memory_grow(list.items, list.count, field->item_bytes);
        memcpy(member, &list, sizeof list);
        if (!read_object(reader, json_array_get(array, list.count), field->item_fields,
                         list.items + list.count * field->item_bytes)) {
            return false;
        }
        list.count++;
    }
    memcpy(member, &list, sizeof list);
    return !array || json_is_array(array);
}

/* `value` is NULL for a field that is absent or null. */
static bool read_field(struct reader *reader, const json_t *value, const struct field *field,
                       void *member)
{
    switch (field->type) {
    case FIELD_TEXT:
        *(const char **)member = pool_copy(reader->pool, json_string_value(value));
        return !value || json_is_string(value);
    case FIELD_NUMBER:
        return read_number(value, member);
    case FIELD_REAL:
        *(double *)member = json_number_value(value);
        return !value || json_is_number(value);
    case FIELD_FLAG:
        *(bool *)member = json_is_true(value);
        return !value || json_is_boolean(value);
    case FIELD_EVENTS:
        return read_events(reader, value, member);
    case FIELD_REFERENCE:
        return read_reference(reader, value, field, member);
    default:
        return read_list(reader, value, field, member);
    }
}

static bool read_object(struct reader *reader, const json_t *object, const struct field *fields,
                        void *item)
{
    for (const struct field *field = fields; field->type != FIELD_END; field++) {
        const json_t *value = json_object_get(object, field->name);
        value = json_is_null(value) ? NULL : value;
        if ((field->required && !value) ||
            !read_field(reader, value, field, (char *)item + field->offset)) {
            reader->bad_field = reader->bad_field ? reader->bad_field : field->name;
            return false;
        }
    }
    return true;
}

static bool read_processes(struct profile *profile, const json_t *processes, const char *name)
{
    size_t count_before = profile->processes.count;
    struct reader reader = {.pool = &profile->pool};

    if (json_array_size(processes) == 0) {
        return complain("%s: damaged profile: it has no processes", name);
    }
    for (size_t i = 0; i < json_array_size(processes); i++) {
        reader.process = LIST_PUSH(profile->processes);
        if (!read_object(&reader, json_array_get(processes, i), process_fields, reader.process)) {
            while (profile->processes.count > count_before) {
                profile_drop_last_process(profile);
            }
            return complain("%s: damaged profile: a \"%s\" is missing or wrong", name,
                            reader.bad_field);
        }
    }
    return true;
}

static bool read_document(struct profile *profile, const json_t *document, const char *name)
{
    json_int_t version = json_integer_value(json_object_get(document, "version"));

    if (!text_equals(json_string_value(json_object_get(document, "format")), PROFILE_FORMAT_NAME)) {
        return complain("%s: JSON, but not a profshim profile", name);
    }
    if (version > PROFILE_FORMAT_VERSION) {
        return complain("%s: profile format %lld is newer than this profshim, which reads up to "
                        "%d; upgrade profshim",
                        name, version, PROFILE_FORMAT_VERSION);
    }
    if (version < 1) {
        return complain("%s: damaged profile: its \"version\" is missing or wrong", name);
    }
    return read_processes(profile, json_object_get(document, "processes"), name);
}

static bool explain_syntax_error(struct file_content content, const json_error_t *error,
                                 const char *name)
{
    if (content.length == 0) {
        return complain("%s: the file is empty", name);
    }
    if (!memmem(content.bytes, content.length, PROFILE_FORMAT_NAME, strlen(PROFILE_FORMAT_NAME))) {
        return complain("%s: not a profshim profile or recording, or one truncated at its start",
                        name);
    }
    if ((size_t)error->position >= content.length) {
        return complain("%s: truncated profile: it ends at line %d; copy it again", name,
                        error->line);
    }
    return complain("%s:%d: damaged profile: %s", name, error->line, error->text);
}

bool profile_read_json(struct profile *profile, struct file_content content, const char *name)
{
    json_error_t error;
    json_t *document = json_loadb(content.bytes, content.length, 0, &error);

    if (!document) {
        return explain_syntax_error(content, &error, name);
    }
    bool valid = read_document(profile, document, name);
    json_decref(document);
    return valid;
}

bool profile_read_metrics(struct pool *pool, struct process *process, const char *text)
{
    const struct field list = {.item_fields = metric_fields,
                               .item_bytes = sizeof(struct profile_metric)};
    struct reader reader = {.pool = pool, .process = process};
    json_t *array = json_loads(text, 0, NULL);
    bool valid = array && read_list(&reader, array, &list, &process->metrics);

    json_decref(array);
    return valid;
}
