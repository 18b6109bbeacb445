#include "tools/compare/sources.h"

#include "tools/compare/remarks.h"
#include "tools/compare/runs.h"
#include "tools/support/files.h"
#include "tools/support/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_PREFIX "profshim."

struct names {
    LIST(const char *) list;
};

static char *without_last_slashes(const char *path, struct pool *pool)
{
    char *copy = pool_copy(pool, path);

    for (size_t length = strlen(copy); length > 1 && copy[length - 1] == '/'; length--) {
        copy[length - 1] = '\0';
    }
    return copy;
}

static const char *variant_name(const struct source *source, struct pool *pool)
{
    (void)pool;
    return source->variant;
}

/* Of a profile with the default name, only the program. */
static const char *short_name(const struct source *source, struct pool *pool)
{
    char *name = basename(without_last_slashes(source->path, pool));

    if (file_is_folder(source->path)) {
        return name;
    }
    char *extension = strrchr(name, '.');
    if (extension && extension > name) {
        *extension = '\0';
    }
    if (text_starts_with(name, DEFAULT_PREFIX)) {
        name += strlen(DEFAULT_PREFIX);
        name[strcspn(name, ".")] = '\0';
    }
    return name;
}

static const char *folder_name(const struct source *source, struct pool *pool)
{
    char *path = without_last_slashes(source->path, pool);
    char *last_slash = strrchr(path, '/');

    if (!last_slash || file_is_folder(path)) {
        return NULL;
    }
    *last_slash = '\0';
    return basename(path);
}

static const char *whole_path(const struct source *source, struct pool *pool)
{
    return without_last_slashes(source->path, pool);
}

static bool labels_are_distinct(const struct source *sources, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!sources[i].label || !sources[i].label[0]) {
            return false;
        }
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (text_equals(sources[earlier].label, sources[i].label)) {
                return false;
            }
        }
    }
    return true;
}

static void label_sources(struct source *sources, size_t count, struct pool *pool)
{
    static const char *(*const ways[])(const struct source *, struct pool *) = {
        variant_name, short_name, folder_name, whole_path};

    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        for (size_t i = 0; i < count; i++) {
            sources[i].label = text_as_utf8(pool, ways[way](&sources[i], pool));
        }
        if (labels_are_distinct(sources, count)) {
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        sources[i].label = pool_format(pool, "%s#%zu", sources[i].label, i + 1);
    }
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

struct listing folder_list(struct pool *pool, const char *folder, bool wants_folders)
{
    struct dirent **entries = NULL;
    int found = scandir(folder, &entries, is_visible, versionsort);
    size_t count = found > 0 ? (size_t)found : 0;
    struct listing listing = {pool_allocate(pool, count, sizeof *listing.paths), 0};
    const char *separator = text_ends_with(folder, "/") ? "" : "/";

    for (size_t i = 0; i < count; i++) {
        const char *path = pool_format(pool, "%s%s%s", folder, separator, entries[i]->d_name);
        if (file_is_folder(path) == wants_folders && !file_is_special(path)) {
            listing.paths[listing.count++] = path;
        }
        free(entries[i]);
    }
    free(entries);
    return listing;
}

static bool open_source(struct source *source)
{
    if (!text_equals(source->path, "-") && access(source->path, R_OK) != 0) {
        return complain("cannot read %s: %s", source->path, strerror(errno));
    }
    if (!file_is_folder(source->path)) {
        return true;
    }
    enum recognition recognition = results_folder_open(source);
    if (recognition == NOT_RECOGNISED) {
        nvprof_folder_open(source);
    }
    return recognition != RECOGNISED_DAMAGED;
}

static void add_name(struct names *names, const char *name)
{
    if (text_find(names->list.items, names->list.count, name) < 0) {
        *LIST_PUSH(names->list) = name;
    }
}

static bool holds(const struct results_suite *suite, const char *benchmark, const char *variant)
{
    bool has_variant = false;

    for (size_t i = 0; i < suite->variants.count; i++) {
        has_variant |= text_equals(suite->variants.items[i].name, variant);
    }
    return has_variant &&
           text_find(suite->benchmarks.items, suite->benchmarks.count, benchmark) >= 0;
}

static void read_side(struct study *study, const struct source *source, struct side *side,
                      const char *benchmark, const char *variant)
{
    if (!holds(&source->suite, benchmark, variant)) {
        runs_lose(study, side, RUN_TIMING, RUN_MISSING,
                  pool_format(study->pool, "it is not in %s", source->path));
    } else if (source->results) {
        results_folder_read(study, source, side, benchmark, variant);
    } else {
        nvprof_folder_read(study, source, side, benchmark, variant);
    }
}

static void describe_suite(struct study *study, const struct source *source)
{
    const struct results_suite *suite = &source->suite;
    struct pool *pool = study->pool;
    const char *benchmarks = counted(pool, suite->benchmarks.count, "benchmark");

    if (!source->results) {
        remarks_add(study, REMARK_INPUT, NULL, "%s: %s in %s of nvprof's, each file a run",
                    source->path, benchmarks, counted(pool, source->nvprof_files.count, "file"));
        return;
    }
    remarks_add(study, REMARK_INPUT, NULL, "%s: %s, %s of each", source->path,
                source->benchmark ? "1 benchmark" : benchmarks,
                counted(pool, (size_t)suite->repeat, "run"));
    remarks_add_machine(study, source->path, suite->machine);
}

/* Its variants are compared with each other. */
static void read_one_suite(struct study *study, const struct source *source)
{
    const struct results_suite *suite = &source->suite;

    for (size_t b = 0; b < suite->benchmarks.count; b++) {
        const char *benchmark = suite->benchmarks.items[b];
        for (size_t v = 0; v < suite->variants.count; v++) {
            const struct results_variant *variant = &suite->variants.items[v];
            struct side *side = study_side(study, benchmark, variant->name);
            const struct side *baseline =
                study_side(study, benchmark,
                           variant->baseline ? variant->baseline : suite->variants.items[0].name);
            side->baseline = baseline != side ? baseline : NULL;
            read_side(study, source, side, benchmark, variant->name);
        }
    }
}

/* One benchmark in each source. With NULL, in the variant that each source's path leads to. */
static void read_across(struct study *study, const struct source *sources, size_t count,
                        const char *benchmark, const char *variant)
{
    const struct side *baseline = NULL;

    for (size_t i = 0; i < count; i++) {
        const char *label = sources[i].label;
        struct side *side = study_side(
            study, benchmark, variant ? pool_format(study->pool, "%s/%s", label, variant) : label);
        side->baseline = baseline;
        baseline = baseline ? baseline : side;
        read_side(study, &sources[i], side, benchmark, variant ? variant : sources[i].variant);
    }
}

static void read_like_with_like(struct study *study, const struct source *sources, size_t count)
{
    struct names benchmarks = {0};
    struct names variants = {0};

    for (size_t i = 0; i < count; i++) {
        const struct results_suite *suite = &sources[i].suite;
        for (size_t b = 0; b < suite->benchmarks.count; b++) {
            add_name(&benchmarks, suite->benchmarks.items[b]);
        }
        for (size_t v = 0; v < suite->variants.count; v++) {
            add_name(&variants, sources[i].variant ? NULL : suite->variants.items[v].name);
        }
    }
    for (size_t b = 0; b < benchmarks.list.count; b++) {
        for (size_t v = 0; v < variants.list.count; v++) {
            read_across(study, sources, count, benchmarks.list.items[b], variants.list.items[v]);
        }
    }
    free(benchmarks.list.items);
    free(variants.list.items);
}

/* The benchmark is named after the first program, which is known only once it has been read. */
static bool read_programs(struct study *study, const struct source *sources, size_t count)
{
    const char *benchmark = NULL;
    bool all_readable = true;

    for (size_t i = 0; i < count; i++) {
        const struct source *source = &sources[i];
        struct side *side = study_side(study, NULL, source->label);
        const char *name = pool_copy(study->pool, source->benchmark);
        side->baseline = i > 0 ? study->sides.items[0] : NULL;
        if (name) {
            read_side(study, source, side, name, source->variant);
        } else {
            name = plain_input_read(study, source, side);
        }
        all_readable &= name != NULL || (i > 0 && count > 2);
        benchmark = benchmark ? benchmark : name;
    }
    for (size_t i = 0; i < count; i++) {
        study->sides.items[i]->benchmark = benchmark;
    }
    return all_readable;
}

static enum comparison_outcome read_opened(struct study *study, struct source *sources,
                                           size_t count)
{
    if (count == 0 || (count == 1 && sources[0].extent != SOURCE_SUITE)) {
        return COMPARISON_ONE_SIDED;
    }
    for (size_t i = 0; i < count; i++) {
        if (sources[i].extent != sources[0].extent) {
            return COMPARISON_MIXED_INPUTS;
        }
        if (sources[i].suite.variants.count > 0) {
            describe_suite(study, &sources[i]);
        }
    }
    bool is_readable = true;
    label_sources(sources, count, study->pool);
    if (count == 1) {
        read_one_suite(study, &sources[0]);
    } else if (sources[0].extent == SOURCE_PROGRAM) {
        is_readable = read_programs(study, sources, count);
    } else {
        read_like_with_like(study, sources, count);
    }
    if (study->refused) {
        return COMPARISON_REFUSED;
    }
    return is_readable ? COMPARISON_MADE : COMPARISON_UNREADABLE;
}

enum comparison_outcome sources_read(struct study *study, char **inputs)
{
    LIST(struct source) sources = {0};
    bool all_open = true;

    for (char **input = inputs; *input; input++) {
        struct source *source = LIST_PUSH(sources);
        source->path = *input;
        all_open &= open_source(source);
    }
    enum comparison_outcome outcome =
        all_open ? read_opened(study, sources.items, sources.count) : COMPARISON_UNREADABLE;
    for (size_t i = 0; i < sources.count; i++) {
        results_free_suite(&sources.items[i].suite);
        free(sources.items[i].nvprof_files.items);
    }
    free(sources.items);
    return outcome;
}
