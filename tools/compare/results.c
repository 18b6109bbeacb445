#include "tools/compare/results.h"

#include "tools/catalog/json_problems.h"
#include "tools/support/files.h"
#include "tools/support/json_stream.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SUITE_FORMAT "profshim-suite"
#define RUN_FORMAT "profshim-run"

enum {
    FORMAT_VERSION = 1
};

const char *const run_status_names[] = {"ok", "failed", "timeout", "missing"};
const char *const machine_fact_names[] = {"cpu", "gpu", "driver", "cuda", "profshim"};
enum {
    MAX_FILE_BYTES = 16 << 20,
    MAX_PAIRS = 20000,
};

static const char *const kind_names[] = {"timing", "warm-up", "gpu-metrics"};

const char *results_run_folder(struct pool *pool, const char *results, const char *variant,
                               const char *benchmark, enum run_kind kind, int64_t number)
{
    const char *run = kind_names[kind];

    if (kind != RUN_GPU_METRICS) {
        run = pool_format(pool, "%s-%" PRId64, kind == RUN_TIMING ? "run" : run, number);
    }
    return pool_format(pool, "%s/%s/%s/%s", results, variant, benchmark, run);
}

static bool holds_file(const char *folder, const char *name)
{
    struct pool pool = {0};
    bool exists = access(pool_format(&pool, "%s/%s", folder, name), F_OK) == 0;

    pool_free(&pool);
    return exists;
}

bool results_has_suite(const char *results)
{
    return holds_file(results, RESULTS_SUITE_FILE);
}

bool results_run_is_finished(const char *run_folder)
{
    return holds_file(run_folder, RESULTS_RUN_FILE);
}

static void begin_document(struct json_stream *json, const char *format)
{
    json_begin_object(json, NULL);
    json_put_text(json, "format", format);
    json_put_integer(json, "version", FORMAT_VERSION);
}

/* Names are also folders' names, so one that was changed would not be found again. */
static const char *end_document(struct json_stream *json)
{
    json_end_object(json);
    json_finish(json, "\n");
    return json->has_replaced_bytes ? "a name is not UTF-8" : NULL;
}

static void put_description(struct json_stream *json, const char *key, const char *text)
{
    struct pool pool = {0};

    json_put_text(json, key, text_as_utf8(&pool, text));
    pool_free(&pool);
}

static const char *write_suite(const void *subject, FILE *stream)
{
    const struct results_suite *suite = subject;
    struct json_stream json = {.file = stream, .style.is_indented = true};

    begin_document(&json, SUITE_FORMAT);
    json_begin_array(&json, "variants");
    for (size_t i = 0; i < suite->variants.count; i++) {
        json_put_text(&json, NULL, suite->variants.items[i].name);
    }
    json_end_array(&json);
    json_begin_object(&json, "baselines");
    for (size_t i = 0; i < suite->variants.count; i++) {
        json_put_text(&json, suite->variants.items[i].name, suite->variants.items[i].baseline);
    }
    json_end_object(&json);
    json_begin_array(&json, "benchmarks");
    for (size_t i = 0; i < suite->benchmarks.count; i++) {
        json_put_text(&json, NULL, suite->benchmarks.items[i]);
    }
    json_end_array(&json);
    json_put_integer(&json, "repeat", suite->repeat);
    json_begin_object(&json, "machine");
    for (size_t i = 0; i < MACHINE_FACT_COUNT; i++) {
        put_description(&json, machine_fact_names[i], suite->machine[i]);
    }
    json_end_object(&json);
    return end_document(&json);
}

static const char *write_run(const void *subject, FILE *stream)
{
    const struct results_run *run = subject;
    struct json_stream json = {.file = stream, .style.is_indented = true};

    begin_document(&json, RUN_FORMAT);
    json_put_text(&json, "variant", run->variant);
    json_put_text(&json, "benchmark", run->benchmark);
    json_put_text(&json, "kind", kind_names[run->kind]);
    json_put_text(&json, "status", run_status_names[run->status]);
    if (run->wall_ns != MISSING) {
        json_put_integer(&json, "wall_ns", run->wall_ns);
    }
    put_description(&json, "message", run->message);
    return end_document(&json);
}

static bool save(const char *folder, const char *name, file_writer *write, const void *subject)
{
    struct pool pool = {0};
    bool saved = file_save(pool_format(&pool, "%s/%s", folder, name), FILE_SHARED, write, subject);

    pool_free(&pool);
    return saved;
}

bool results_write_suite(const char *results, const struct results_suite *suite)
{
    return save(results, RESULTS_SUITE_FILE, write_suite, suite);
}

bool results_write_run(const char *run_folder, const struct results_run *run)
{
    return save(run_folder, RESULTS_RUN_FILE, write_run, run);
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool damaged(const char *path, const char *key)
{
    return complain("%s: damaged: its \"%s\" is missing or wrong", path, key);
}

static bool has_format(const json_t *document, const char *path, const char *format)
{
    json_int_t version = json_integer_value(json_object_get(document, "version"));

    if (!text_equals(text_at(document, "format"), format)) {
        return complain("%s: JSON, but its \"format\" is not \"%s\"", path, format);
    }
    if (version > FORMAT_VERSION) {
        return complain("%s: results format %lld is newer than this profshim, which reads up to "
                        "%d; upgrade profshim",
                        path, version, FORMAT_VERSION);
    }
    return version >= 1 || damaged(path, "version");
}

/* NULL on failure. */
static json_t *load(const char *path, const char *format)
{
    struct file_content content;
    json_error_t error;

    if (file_is_special(path)) {
        complain("%s is not a plain file", path);
        return NULL;
    }
    if (!file_read_at_most(path, MAX_FILE_BYTES, "a file of results", &content)) {
        return NULL;
    }
    json_t *document = json_loadb(content.bytes, content.length, 0, &error);
    if (!document) {
        complain("%s:%d: damaged: %s", path, error.line,
                 json_syntax_problem(&error, content.bytes, content.length));
    }
    free(content.bytes);
    if (document && !has_format(document, path, format)) {
        json_decref(document);
        return NULL;
    }
    return document;
}

/* Its position, or the array's size. */
static size_t find_name(const json_t *names, const char *name)
{
    size_t position = 0;

    while (position < json_array_size(names) &&
           !text_equals(json_string_value(json_array_get(names, position)), name)) {
        position++;
    }
    return position;
}

/* Each is a path that stays inside the results folder, and none comes twice. */
static bool are_names(const json_t *names, struct pool *pool)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name || !name[0] || strstr(pool_format(pool, "/%s/", name), "/../") ||
            find_name(names, name) != i) {
            return false;
        }
    }
    return json_array_size(names) > 0;
}

static bool read_variants(const json_t *document, const char *path, struct results_suite *suite)
{
    const json_t *names = json_object_get(document, "variants");
    const json_t *baselines = json_object_get(document, "baselines");

    if (!are_names(names, &suite->pool)) {
        return damaged(path, "variants");
    }
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const char *baseline = text_at(baselines, name);
        if (json_object_get(baselines, name) &&
            find_name(names, baseline) == json_array_size(names)) {
            return damaged(path, "baselines");
        }
        *LIST_PUSH(suite->variants) = (struct results_variant){pool_copy(&suite->pool, name),
                                                               pool_copy(&suite->pool, baseline)};
    }
    return true;
}

static bool read_suite(const json_t *document, const char *path, struct results_suite *suite)
{
    const json_t *benchmarks = json_object_get(document, "benchmarks");

    suite->repeat = json_integer_value(json_object_get(document, "repeat"));
    if (suite->repeat < 1 || suite->repeat > RESULTS_MAX_REPEAT) {
        return damaged(path, "repeat");
    }
    size_t variant_count = json_array_size(json_object_get(document, "variants"));
    if (json_array_size(benchmarks) * (variant_count > 0 ? variant_count : 1) > MAX_PAIRS) {
        return complain("%s: its benchmarks times its variants may come to %d", path, MAX_PAIRS);
    }
    if (!are_names(benchmarks, &suite->pool)) {
        return damaged(path, "benchmarks");
    }
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        *LIST_PUSH(suite->benchmarks) =
            pool_copy(&suite->pool, json_string_value(json_array_get(benchmarks, i)));
    }
    for (size_t i = 0; i < MACHINE_FACT_COUNT; i++) {
        suite->machine[i] = pool_copy(
            &suite->pool, text_at(json_object_get(document, "machine"), machine_fact_names[i]));
    }
    return read_variants(document, path, suite);
}

bool results_read_suite(const char *results, struct results_suite *suite)
{
    *suite = (struct results_suite){0};
    const char *path = pool_format(&suite->pool, "%s/" RESULTS_SUITE_FILE, results);
    json_t *document = load(path, SUITE_FORMAT);
    bool valid = document && read_suite(document, path, suite);

    json_decref(document);
    return valid;
}

static bool read_run(const json_t *document, const char *path, struct results_run *run,
                     struct pool *pool)
{
    int kind = text_find(kind_names, COUNT_OF(kind_names), text_at(document, "kind"));
    int status = text_find(run_status_names, RUN_STATUS_COUNT, text_at(document, "status"));
    const json_t *wall_ns = json_object_get(document, "wall_ns");
    bool has_wall = json_is_integer(wall_ns) && json_integer_value(wall_ns) >= 0;

    if (kind < 0 || status < 0) {
        return damaged(path, kind < 0 ? "kind" : "status");
    }
    *run = (struct results_run){
        .variant = pool_copy(pool, text_at(document, "variant")),
        .benchmark = pool_copy(pool, text_at(document, "benchmark")),
        .kind = (enum run_kind)kind,
        .status = (enum run_status)status,
        .wall_ns = has_wall ? json_integer_value(wall_ns) : MISSING,
        .message = pool_copy(pool, text_at(document, "message")),
    };
    return true;
}

bool results_read_run(const char *run_folder, struct results_run *run, struct pool *pool)
{
    const char *path = pool_format(pool, "%s/" RESULTS_RUN_FILE, run_folder);
    json_t *document = load(path, RUN_FORMAT);
    bool valid = document && read_run(document, path, run, pool);

    json_decref(document);
    return valid;
}

void results_free_suite(struct results_suite *suite)
{
    free(suite->variants.items);
    free(suite->benchmarks.items);
    pool_free(&suite->pool);
    *suite = (struct results_suite){0};
}
