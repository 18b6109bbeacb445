#include "tools/profile/json_writer.h"

#include "include/settings_table.h"
#include "tools/profile/schema.h"
#include "tools/support/files.h"
#include "tools/support/text.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 1 << 16,
    MAX_DIGITS = sizeof "-9223372036854775808",
};

/* In front of the stream, which a large profile would call for each of millions of pieces. */
struct output {
    FILE *stream;
    size_t used;
    char buffer[BUFFER_BYTES];
};

/* It is written as it goes: a tree of a million mappings would take a gigabyte and many seconds. */
static void write_object(const struct process *process, const struct field *fields,
                         const void *item, struct output *output);

static void flush(struct output *output)
{
    fwrite(output->buffer, 1, output->used, output->stream);
    output->used = 0;
}

static inline void write_bytes(const char *bytes, size_t count, struct output *output)
{
    if (count > BUFFER_BYTES - output->used) {
        flush(output);
        fwrite(bytes, 1, count, output->stream);
        return;
    }
    memcpy(output->buffer + output->used, bytes, count);
    output->used += count;
}

static void write_letter(char letter, struct output *output)
{
    write_bytes(&letter, 1, output);
}

static void write_raw(const char *text, struct output *output)
{
    write_bytes(text, strlen(text), output);
}

static int take_encoded(const char *bytes, size_t count, void *output)
{
    write_bytes(bytes, count, output);
    return 0;
}

/* Without a key in an array. */
static void write_key(const char *key, bool *is_first, struct output *output)
{
    if (!*is_first) {
        write_letter(',', output);
    }
    *is_first = false;
    if (key) {
        write_letter('"', output);
        write_raw(key, output);
        write_raw("\":", output);
    }
}

static void write_number(int64_t number, struct output *output)
{
    char digits[MAX_DIGITS];
    char *first = digits + sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;

    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (number < 0) {
        *--first = '-';
    }
    write_bytes(first, (size_t)(digits + sizeof digits - first), output);
}

/* Takes the value over. Jansson gives none for what JSON cannot hold, which is then left out. */
static void write_encoded(const char *key, json_t *value, bool *is_first, struct output *output)
{
    if (value) {
        write_key(key, is_first, output);
        json_dump_callback(value, take_encoded, output, JSON_ENCODE_ANY);
        json_decref(value);
    }
}

static bool is_plain(const char *text)
{
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\') {
        text++;
    }
    return *text == '\0';
}

static void write_text(const char *key, const char *text, bool *is_first, struct output *output)
{
    if (text && is_plain(text)) {
        write_key(key, is_first, output);
        write_letter('"', output);
        write_raw(text, output);
        write_letter('"', output);
    } else {
        write_encoded(key, json_string(text), is_first, output);
    }
}

static void write_events(const struct process *process, const int64_t *events,
                         struct output *output)
{
    bool is_first = true;

    write_letter('[', output);
    for (size_t i = 0; i < process->events.count; i++) {
        write_key(NULL, &is_first, output);
        if (events[i] == MISSING) {
            write_raw("null", output);
        } else {
            write_number(events[i], output);
        }
    }
    write_letter(']', output);
}

static void write_list(const struct process *process, const struct field *field, const void *member,
                       struct output *output)
{
    struct any_list list;
    bool is_first = true;

    memcpy(&list, member, sizeof list);
    write_letter('[', output);
    for (size_t i = 0; i < list.count; i++) {
        write_key(NULL, &is_first, output);
        write_object(process, field->item_fields, list.items + i * field->item_bytes, output);
    }
    write_letter(']', output);
}

static void write_member(const struct process *process, const struct field *field,
                         const void *member, bool *is_first, struct output *output)
{
    switch (field->type) {
    case FIELD_TEXT:
        write_text(field->name, *(const char *const *)member, is_first, output);
        break;
    case FIELD_REAL:
        write_encoded(field->name, json_real(*(const double *)member), is_first, output);
        break;
    case FIELD_FLAG:
        write_key(field->name, is_first, output);
        write_raw(*(const bool *)member ? "true" : "false", output);
        break;
    case FIELD_EVENTS:
        write_key(field->name, is_first, output);
        write_events(process, *(int64_t *const *)member, output);
        break;
    case FIELD_LIST:
        write_key(field->name, is_first, output);
        write_list(process, field, member, output);
        break;
    default:
        if (*(const int64_t *)member != MISSING) {
            write_key(field->name, is_first, output);
            write_number(*(const int64_t *)member, output);
        }
    }
}

static void write_object(const struct process *process, const struct field *fields,
                         const void *item, struct output *output)
{
    bool is_first = true;

    write_letter('{', output);
    for (const struct field *field = fields; field->type != FIELD_END; field++) {
        write_member(process, field, (const char *)item + field->offset, &is_first, output);
    }
    write_letter('}', output);
}

static void write_document(const struct profile *profile, struct output *output)
{
    int version = PROFILE_FORMAT_WITHOUT_GROUPS;
    bool is_first = true;

    for (size_t i = 0; i < profile->processes.count; i++) {
        if (process_group_count(&profile->processes.items[i]) > 0) {
            version = PROFILE_FORMAT_VERSION;
        }
    }
    fprintf(output->stream, "{\"format\":\"%s\",\"version\":%d,\"profshim\":\"%s\",\"processes\":[",
            PROFILE_FORMAT_NAME, version, PROFSHIM_VERSION);
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        write_key(NULL, &is_first, output);
        write_object(process, process_fields, process, output);
    }
    write_raw("]}\n", output);
    flush(output);
}

static bool write_file(const struct profile *profile, const char *path)
{
    FILE *stream = file_create_private(path);

    if (!stream) {
        return false;
    }
    write_document(profile, &(struct output){.stream = stream});
    bool written = !ferror(stream);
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
    struct output output = {.stream = stream};
    bool is_first = true;

    write_letter('[', &output);
    for (size_t i = 0; i < count; i++) {
        write_key(NULL, &is_first, &output);
        write_object(&(struct process){0}, metric_fields, &metrics[i], &output);
    }
    write_letter(']', &output);
    flush(&output);
}
