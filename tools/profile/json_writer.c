#include "tools/profile/json_writer.h"

#include "include/settings_table.h"
#include "tools/profile/schema.h"
#include "tools/support/text.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* It is written as it goes: a tree of a million mappings would take a gigabyte and many seconds. */
static void write_object(const struct process *process, const struct field *fields,
                         const void *item, FILE *stream);

static void write_raw(const char *text, FILE *stream)
{
    for (; *text; text++) {
        putc_unlocked(*text, stream);
    }
}

/* Without a key in an array. */
static void write_key(const char *key, bool *is_first, FILE *stream)
{
    if (!*is_first) {
        putc_unlocked(',', stream);
    }
    *is_first = false;
    if (key) {
        putc_unlocked('"', stream);
        write_raw(key, stream);
        write_raw("\":", stream);
    }
}

static void write_number(int64_t number, FILE *stream)
{
    char digits[sizeof "-9223372036854775808"];
    char *first = digits + sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;

    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (number < 0) {
        *--first = '-';
    }
    fwrite_unlocked(first, 1, (size_t)(digits + sizeof digits - first), stream);
}

/* Takes the value over. Jansson gives none for what JSON cannot hold, which is then left out. */
static void write_encoded(const char *key, json_t *value, bool *is_first, FILE *stream)
{
    if (value) {
        write_key(key, is_first, stream);
        json_dumpf(value, stream, JSON_ENCODE_ANY);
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

static void write_text(const char *key, const char *text, bool *is_first, FILE *stream)
{
    if (text && is_plain(text)) {
        write_key(key, is_first, stream);
        putc_unlocked('"', stream);
        write_raw(text, stream);
        putc_unlocked('"', stream);
    } else {
        write_encoded(key, json_string(text), is_first, stream);
    }
}

static void write_events(const struct process *process, const int64_t *events, FILE *stream)
{
    bool is_first = true;

    putc_unlocked('[', stream);
    for (size_t i = 0; i < process->events.count; i++) {
        write_key(NULL, &is_first, stream);
        if (events[i] == MISSING) {
            write_raw("null", stream);
        } else {
            write_number(events[i], stream);
        }
    }
    putc_unlocked(']', stream);
}

static void write_list(const struct process *process, const struct field *field, const void *member,
                       FILE *stream)
{
    struct any_list list;
    bool is_first = true;

    memcpy(&list, member, sizeof list);
    putc_unlocked('[', stream);
    for (size_t i = 0; i < list.count; i++) {
        write_key(NULL, &is_first, stream);
        write_object(process, field->item_fields, list.items + i * field->item_bytes, stream);
    }
    putc_unlocked(']', stream);
}

static void write_member(const struct process *process, const struct field *field,
                         const void *member, bool *is_first, FILE *stream)
{
    switch (field->type) {
    case FIELD_TEXT:
        write_text(field->name, *(const char *const *)member, is_first, stream);
        break;
    case FIELD_REAL:
        write_encoded(field->name, json_real(*(const double *)member), is_first, stream);
        break;
    case FIELD_FLAG:
        write_key(field->name, is_first, stream);
        write_raw(*(const bool *)member ? "true" : "false", stream);
        break;
    case FIELD_EVENTS:
        write_key(field->name, is_first, stream);
        write_events(process, *(int64_t *const *)member, stream);
        break;
    case FIELD_LIST:
        write_key(field->name, is_first, stream);
        write_list(process, field, member, stream);
        break;
    default:
        if (*(const int64_t *)member != MISSING) {
            write_key(field->name, is_first, stream);
            write_number(*(const int64_t *)member, stream);
        }
    }
}

static void write_object(const struct process *process, const struct field *fields,
                         const void *item, FILE *stream)
{
    bool is_first = true;

    putc_unlocked('{', stream);
    for (const struct field *field = fields; field->type != FIELD_END; field++) {
        write_member(process, field, (const char *)item + field->offset, &is_first, stream);
    }
    putc_unlocked('}', stream);
}

static void write_document(const struct profile *profile, FILE *stream)
{
    int version = PROFILE_FORMAT_WITHOUT_GROUPS;
    bool is_first = true;

    for (size_t i = 0; i < profile->processes.count; i++) {
        if (process_group_count(&profile->processes.items[i]) > 0) {
            version = PROFILE_FORMAT_VERSION;
        }
    }
    fprintf(stream, "{\"format\":\"%s\",\"version\":%d,\"profshim\":\"%s\",\"processes\":[",
            PROFILE_FORMAT_NAME, version, PROFSHIM_VERSION);
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        write_key(NULL, &is_first, stream);
        write_object(process, process_fields, process, stream);
    }
    write_raw("]}\n", stream);
}

static bool write_file(const struct profile *profile, const char *path)
{
    FILE *stream = fopen(path, "we");
    char buffer[1 << 16];

    if (!stream) {
        return false;
    }
    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    write_document(profile, stream);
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
    bool is_first = true;

    putc_unlocked('[', stream);
    for (size_t i = 0; i < count; i++) {
        write_key(NULL, &is_first, stream);
        write_object(&(struct process){0}, metric_fields, &metrics[i], stream);
    }
    putc_unlocked(']', stream);
}
