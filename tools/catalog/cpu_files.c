#include "tools/catalog/cpu_files.h"

#include "tools/catalog/embedded_files.h"
#include "tools/catalog/json_problems.h"
#include "tools/catalog/perf/perf_json.h"
#include "tools/support/files.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* perf keeps it beside its metrics. It has only descriptions of groups. */
#define PERF_GROUP_DESCRIPTIONS "metricgroups.json"

enum {
    MAX_PATTERN_BYTES = 512,
    MAX_PATTERN_COPIES = 256,
};

struct reading {
    struct cpu_files *files;
    /* perf keeps events and metrics in separate files, so all of them are converted together. */
    json_t *perf_entries;
    const char *perf_path;
};

#define PROBLEM(reading, ...) pool_format(&(reading)->files->pool, __VA_ARGS__)

bool catalog_list_has(const json_t *list, const char *text)
{
    for (size_t i = 0; text && i < json_array_size(list); i++) {
        if (text_equals(json_string_value(json_array_get(list, i)), text)) {
            return true;
        }
    }
    return false;
}

/* regcomp copies what is repeated, so nested repetitions would take it hours and gigabytes. */
static bool is_modest(const char *id)
{
    double copies = 1;

    for (const char *next = id; *next != '\0'; next++) {
        if (*next == '+') {
            copies *= 2;
        } else if ((*next == '{' || *next == ',') && isdigit((unsigned char)next[1])) {
            copies *= fmax(1, (double)strtoul(next + 1, NULL, 10));
        }
    }
    return copies <= MAX_PATTERN_COPIES && strlen(id) <= MAX_PATTERN_BYTES;
}

static bool compile_id(regex_t *pattern, const char *id)
{
    int error = regcomp(pattern, id, REG_EXTENDED | REG_ICASE);

    if (error == REG_ESPACE) {
        memory_run_out();
    }
    return error == 0;
}

static const char *add_models(struct reading *reading, const char *path, const json_t *models)
{
    for (size_t i = 0; i < json_array_size(models); i++) {
        struct cpu_model model = {0};
        const struct json_key keys[] = {
            {"name", &model.name, NULL, true},
            {"title", &model.title, NULL, false},
            {"id", &model.id, NULL, true},
            {"pmus", NULL, &model.pmus, false},
        };
        const char *problem =
            json_take_keys(&reading->files->pool, json_array_get(models, i), keys, COUNT_OF(keys));
        regex_t pattern;
        if (problem) {
            return PROBLEM(reading, "%s: model %zu: %s", path, i + 1, problem);
        }
        if (reading->files->models.count == CATALOG_MAX_MODELS) {
            return PROBLEM(reading, "%s: a catalog may have %d models in all", path,
                           CATALOG_MAX_MODELS);
        }
        if (!is_modest(model.id)) {
            return PROBLEM(reading, "%s: model %s: its id is too long, or repeats too much", path,
                           model.name);
        }
        if (!compile_id(&pattern, model.id)) {
            return PROBLEM(reading, "%s: model %s: its id is no regular expression", path,
                           model.name);
        }
        regfree(&pattern);
        *LIST_PUSH(reading->files->models) = model;
    }
    return NULL;
}

static const char *add_document(struct reading *reading, struct cpu_file file)
{
    static const char *const lists[] = {"models", "cpus", "events", "metrics", "groups"};
    json_int_t version = json_integer_value(json_object_get(file.document, "version"));
    const char *format = json_string_value(json_object_get(file.document, "format"));
    const char *key = NULL;
    json_t *value = NULL;

    *LIST_PUSH(reading->files->files) = file;
    if (!text_equals(format, CATALOG_FORMAT_NAME) || version < 1) {
        return PROBLEM(reading,
                       "%s: neither an array of perf's metrics nor an object with \"format\": "
                       "\"" CATALOG_FORMAT_NAME "\" and \"version\": %d",
                       file.path, CATALOG_FORMAT_VERSION);
    }
    if (version > CATALOG_FORMAT_VERSION) {
        return PROBLEM(reading, "%s: catalog format %lld is newer than this profshim; upgrade it",
                       file.path, version);
    }
    json_object_foreach(file.document, key, value)
    {
        bool is_list = text_find(lists, COUNT_OF(lists), key) >= 0;
        if (is_list && !json_is_array(value)) {
            return PROBLEM(reading, "%s: \"%s\" must be an array", file.path, key);
        }
        if (text_equals(key, "cpus") && !json_is_list_of_texts(value)) {
            return PROBLEM(reading, "%s: \"cpus\" must be an array of names", file.path);
        }
        if (!is_list && !text_equals(key, "format") && !text_equals(key, "version") &&
            !text_equals(key, "description")) {
            return PROBLEM(reading, "%s: unknown key \"%s\"", file.path, key);
        }
    }
    return add_models(reading, file.path, json_object_get(file.document, "models"));
}

static const char *add_text(struct reading *reading, const char *path, enum catalog_origin origin,
                            const char *text, size_t length)
{
    size_t mark_bytes = strlen(BYTE_ORDER_MARK);
    size_t start =
        length >= mark_bytes && memcmp(text, BYTE_ORDER_MARK, mark_bytes) == 0 ? mark_bytes : 0;
    json_error_t error;
    json_t *document = json_loadb(text + start, length - start, 0, &error);

    if (!document) {
        return PROBLEM(reading, "%s:%d:%d: %s", path, error.line, error.column,
                       json_syntax_problem(&error, text + start, length - start));
    }
    if (text_equals(basename(path), PERF_GROUP_DESCRIPTIONS) &&
        !json_object_get(document, "format")) {
        json_array_append_new(reading->perf_entries, document);
        return NULL;
    }
    if (!json_is_array(document)) {
        return add_document(reading, (struct cpu_file){path, origin, document});
    }
    json_array_extend(reading->perf_entries, document);
    json_decref(document);
    reading->perf_path = reading->perf_path ? "perf's files" : path;
    return NULL;
}

static const char *add_file(struct reading *reading, const char *path)
{
    struct file_content content = {0};
    struct stat file;

    if (stat(path, &file) != 0 || access(path, R_OK) != 0) {
        return PROBLEM(reading, "cannot read %s: %s", path, strerror(errno));
    }
    if (!S_ISREG(file.st_mode)) {
        return PROBLEM(reading, "%s is not a plain file", path);
    }
    if (file.st_size > CATALOG_MAX_FILE_BYTES) {
        return PROBLEM(reading, "%s is larger than the %d MiB that a catalog file may have", path,
                       CATALOG_MAX_FILE_BYTES >> 20);
    }
    const char *problem = file_read(path, &content)
                              ? add_text(reading, path, ORIGIN_USER, content.bytes, content.length)
                              : PROBLEM(reading, "cannot read %s", path);
    free(content.bytes);
    return problem;
}

static int is_catalog_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && text_ends_with(entry->d_name, ".json");
}

static const char *add_folder_or_file(struct reading *reading, const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_catalog_file, alphasort);

    if (count < 0) {
        return errno == ENOTDIR ? add_file(reading, path)
                                : PROBLEM(reading, "cannot read %s: %s", path, strerror(errno));
    }
    const char *problem = count == 0 ? PROBLEM(reading, "%s holds no *.json file", path) : NULL;
    for (int i = 0; i < count; i++) {
        if (!problem) {
            problem = add_file(
                reading, pool_format(&reading->files->pool, "%s/%s", path, entries[i]->d_name));
        }
        free(entries[i]);
    }
    free(entries);
    return problem;
}

const char *cpu_files_read(struct cpu_files *files, const char *users_paths)
{
    struct reading reading = {.files = files, .perf_entries = memory_or_die(json_array())};
    char *paths = pool_copy(&files->pool, users_paths);
    const char *problem = NULL;

    for (const struct embedded_file *file = embedded_files; file->path && !problem; file++) {
        if (text_starts_with(file->path, "catalog/cpu/")) {
            problem =
                add_text(&reading, file->path, ORIGIN_BUILT_IN, file->text, strlen(file->text));
        }
    }
    while (paths && !problem) {
        const char *path = strsep(&paths, ":");
        problem = path[0] != '\0' ? add_folder_or_file(&reading, path) : NULL;
    }
    if (reading.perf_path && !problem) {
        problem =
            add_document(&reading, (struct cpu_file){reading.perf_path, ORIGIN_PERF,
                                                     perf_json_convert(reading.perf_entries)});
    }
    json_decref(reading.perf_entries);
    return problem;
}

void cpu_files_free(struct cpu_files *files)
{
    for (size_t i = 0; i < files->files.count; i++) {
        json_decref(files->files.items[i].document);
    }
    free(files->files.items);
    free(files->models.items);
    pool_free(&files->pool);
    *files = (struct cpu_files){0};
}

static bool has_id(const struct cpu_model *model, const char *id)
{
    regex_t pattern;
    regmatch_t match;

    if (!compile_id(&pattern, model->id)) {
        return false;
    }
    bool matches =
        regexec(&pattern, id, 1, &match, 0) == 0 && match.rm_so == 0 && id[match.rm_eo] == '\0';
    regfree(&pattern);
    return matches;
}

const struct cpu_model *cpu_files_find_model(const struct cpu_files *files, const char *cpu)
{
    /* The user's come last, and win. */
    for (size_t i = files->models.count; cpu && i-- > 0;) {
        const struct cpu_model *model = &files->models.items[i];
        if (strcasecmp(model->name, cpu) == 0 || catalog_list_has(model->pmus, cpu) ||
            has_id(model, cpu)) {
            return model;
        }
    }
    return NULL;
}

const char *cpu_files_model_names(struct cpu_files *files)
{
    const char *names = NULL;

    for (size_t i = 0; i < files->models.count; i++) {
        names = text_join(&files->pool, names, files->models.items[i].name);
    }
    return names;
}
