#include "tools/profile/json_writer.h"

#include "include/settings_table.h"
#include "tools/profile/schema.h"
#include "tools/support/text.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static json_t *object_of(const struct process *process, const struct field *fields,
                         const void *item);

static json_t *number_of(int64_t number)
{
    return number == MISSING ? json_null() : json_integer(number);
}

static json_t *events_of(const struct process *process, const int64_t *events)
{
    json_t *array = memory_or_die(json_array());

    for (size_t i = 0; i < process->events.count; i++) {
        json_array_append_new(array, number_of(events[i]));
    }
    return array;
}

static json_t *list_of(const struct process *process, const struct field *field, const void *member)
{
    json_t *array = memory_or_die(json_array());
    struct any_list list;

    memcpy(&list, member, sizeof list);
    for (size_t i = 0; i < list.count; i++) {
        json_array_append_new(
            array, object_of(process, field->item_fields, list.items + i * field->item_bytes));
    }
    return array;
}

static json_t *value_of(const struct process *process, const struct field *field,
                        const void *member)
{
    switch (field->type) {
    case FIELD_TEXT:
        return json_string(*(const char *const *)member);
    case FIELD_REAL:
        return json_real(*(const double *)member);
    case FIELD_FLAG:
        return json_boolean(*(const bool *)member);
    case FIELD_EVENTS:
        return events_of(process, *(int64_t *const *)member);
    case FIELD_LIST:
        return list_of(process, field, member);
    default:
        return number_of(*(const int64_t *)member);
    }
}

static json_t *object_of(const struct process *process, const struct field *fields,
                         const void *item)
{
    json_t *object = memory_or_die(json_object());

    for (const struct field *field = fields; field->type != FIELD_END; field++) {
        json_t *value = value_of(process, field, (const char *)item + field->offset);
        if (value && !json_is_null(value)) {
            json_object_set_new(object, field->name, value);
        }
    }
    return object;
}

static json_t *document_of(const struct profile *profile)
{
    json_t *processes = memory_or_die(json_array());
    int version = PROFILE_FORMAT_WITHOUT_GROUPS;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        json_array_append_new(processes, object_of(process, process_fields, process));
        version = process_group_count(process) > 0 ? PROFILE_FORMAT_VERSION : version;
    }
    return memory_or_die(json_pack("{s:s, s:i, s:s, s:o}", "format", PROFILE_FORMAT_NAME, "version",
                                   version, "profshim", PROFSHIM_VERSION, "processes", processes));
}

static bool write_file(const struct profile *profile, const char *path)
{
    FILE *stream = fopen(path, "we");

    if (!stream) {
        return false;
    }
    json_t *document = document_of(profile);
    bool written = json_dumpf(document, stream, JSON_COMPACT) == 0 && fputc('\n', stream) != EOF;
    json_decref(document);
    return fclose(stream) == 0 && written;
}

bool profile_save(const struct profile *profile, const char *path)
{
    struct pool pool = {0};
    const char *draft = pool_format(&pool, "%s.part", path);
    struct stat existing;
    /* Renaming would replace a link or a device, such as /dev/null, instead of writing to it. */
    bool in_place = lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode);
    bool saved = in_place ? write_file(profile, path)
                          : write_file(profile, draft) && rename(draft, path) == 0;

    if (!saved) {
        complain("cannot save %s: %s", path, strerror(errno));
        unlink(draft);
    }
    pool_free(&pool);
    return saved;
}

void profile_print_metrics(const struct profile_metric *metrics, size_t count, FILE *stream)
{
    json_t *array = memory_or_die(json_array());

    for (size_t i = 0; i < count; i++) {
        json_array_append_new(array, object_of(NULL, metric_fields, &metrics[i]));
    }
    json_dumpf(array, stream, JSON_COMPACT);
    json_decref(array);
}
