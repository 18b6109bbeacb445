/* Converts small perf-style inputs, and looks into the document that comes out. */
#ifndef TESTS_SUPPORT_PERF_CONVERSION_H
#define TESTS_SUPPORT_PERF_CONVERSION_H

#include "tests/support/testing.h"

#include "tools/catalog/perf/perf_json.h"
#include "tools/support/text.h"

/* Apostrophes stand for quotation marks, and tildes for backslashes. */
static inline json_t *parse_entries(const char *text)
{
    char *json = memory_allocate(2 * strlen(text) + 1, 1);
    char *end = json;
    json_error_t error;

    for (; *text; text++) {
        if (*text == '~') {
            end = stpcpy(end, "\\\\");
        } else if (*text == '\'') {
            *end++ = '"';
        } else {
            *end++ = *text;
        }
    }
    json_t *entries = json_loads(json, 0, &error);
    free(json);
    if (!entries) {
        stop_test("%s at %d", error.text, error.position);
    }
    return entries;
}

/* Takes over the entries. */
static inline json_t *convert_entries(json_t *entries, struct perf_machine machine)
{
    json_t *document = perf_json_convert_for(entries, &machine);

    json_decref(entries);
    return document;
}

static inline json_t *convert(const char *text)
{
    return convert_entries(parse_entries(text), (struct perf_machine){0});
}

static inline void add_metric(json_t *entries, const char *name, const char *expression)
{
    json_array_append_new(entries,
                          json_pack("{ss ss}", "MetricName", name, "MetricExpr", expression));
}

static inline const json_t *find_item(const json_t *document, const char *list, const char *name)
{
    const json_t *items = json_object_get(document, list);

    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        if (text_equals(json_string_value(json_object_get(item, "name")), name)) {
            return item;
        }
    }
    stop_test("no %s among the %s", name, list);
}

static inline const char *member(const json_t *document, const char *list, const char *name,
                                 const char *key)
{
    const json_t *item = find_item(document, list, name);
    const char *text = json_string_value(json_object_get(item, key));

    if (!text) {
        stop_test("no %s in %.300s", key, json_dumps(item, 0));
    }
    return text;
}

static inline size_t count_of(const json_t *document, const char *list)
{
    return json_array_size(json_object_get(document, list));
}

static inline void assert_formula(const json_t *document, const char *metric, const char *formula)
{
    assert_string_equal(member(document, "metrics", metric, "formula"), formula);
}

static inline void assert_unsupported(const json_t *document, const char *metric,
                                      const char *reason)
{
    assert_contains(member(document, "metrics", metric, "unsupported"), reason);
    assert_null(json_object_get(find_item(document, "metrics", metric), "formula"));
}

#endif
