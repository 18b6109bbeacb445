#include "tools/profile/json_writer.h"

#include "include/settings_table.h"
#include "tools/profile/schema.h"
#include "tools/support/files.h"
#include "tools/support/json_stream.h"

#include <math.h>
#include <string.h>

static void write_object(struct json_stream *json, const struct process *process,
                         const struct field *fields, const void *item);

static void write_events(struct json_stream *json, const struct process *process, const char *key,
                         const int64_t *events)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < process->events.count; i++) {
        if (events[i] == MISSING) {
            json_put_null(json, NULL);
        } else {
            json_put_integer(json, NULL, events[i]);
        }
    }
    json_end_array(json);
}

static void write_list(struct json_stream *json, const struct process *process,
                       const struct field *field, const void *member)
{
    struct any_list list;

    memcpy(&list, member, sizeof list);
    json_begin_array(json, field->name);
    for (size_t i = 0; i < list.count; i++) {
        write_object(json, process, field->item_fields, list.items + i * field->item_bytes);
    }
    json_end_array(json);
}

/* A value that is not known is left out. */
static void write_member(struct json_stream *json, const struct process *process,
                         const struct field *field, const void *member)
{
    switch (field->type) {
    case FIELD_TEXT:
        json_put_text(json, field->name, *(const char *const *)member);
        break;
    case FIELD_REAL:
        if (isfinite(*(const double *)member)) {
            json_put_real(json, field->name, *(const double *)member);
        }
        break;
    case FIELD_FLAG:
        json_put_bool(json, field->name, *(const bool *)member);
        break;
    case FIELD_EVENTS:
        write_events(json, process, field->name, *(int64_t *const *)member);
        break;
    case FIELD_LIST:
        write_list(json, process, field, member);
        break;
    default:
        if (*(const int64_t *)member != MISSING) {
            json_put_integer(json, field->name, *(const int64_t *)member);
        }
    }
}

static void write_object(struct json_stream *json, const struct process *process,
                         const struct field *fields, const void *item)
{
    json_begin_object(json, NULL);
    for (const struct field *field = fields; field->type != FIELD_END; field++) {
        write_member(json, process, field, (const char *)item + field->offset);
    }
    json_end_object(json);
}

static const char *write_document(const void *subject, FILE *stream)
{
    const struct profile *profile = subject;
    struct json_stream json = {.file = stream, .style.has_plain_keys = true};

    json_begin_object(&json, NULL);
    json_put_text(&json, "format", PROFILE_FORMAT_NAME);
    json_put_integer(&json, "version", PROFILE_FORMAT_VERSION);
    json_put_text(&json, "profshim", PROFSHIM_VERSION);
    json_begin_array(&json, "processes");
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        write_object(&json, process, process_fields, process);
    }
    json_end_array(&json);
    json_end_object(&json);
    json_finish(&json, "\n");
    return NULL;
}

bool profile_save(const struct profile *profile, const char *path)
{
    return file_save(path, FILE_PRIVATE, write_document, profile);
}

void profile_print_metrics(const struct profile_metric *metrics, size_t count, FILE *stream)
{
    struct json_stream json = {.file = stream};

    json_begin_array(&json, NULL);
    for (size_t i = 0; i < count; i++) {
        write_object(&json, &(struct process){0}, metric_fields, &metrics[i]);
    }
    json_end_array(&json);
    json_finish(&json, "");
}
