#include "tools/suite/discovery.h"

#include "tools/suite/script.h"
#include "tools/support/files.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool find_file(const struct variant *variant, const char *benchmark, const char *name,
                      struct stat *file)
{
    struct pool pool = {0};
    bool found = stat(pool_format(&pool, "%s/%s/%s", variant->folder, benchmark, name), file) == 0;

    pool_free(&pool);
    return found;
}

bool discovery_variant_has(const struct variant *variant, const char *benchmark)
{
    struct stat file;

    return find_file(variant, benchmark, SCRIPT_NAME, &file) && S_ISREG(file.st_mode);
}

bool discovery_share_folder(const struct variant *one, const struct variant *other,
                            const char *benchmark)
{
    struct stat first;
    struct stat second;

    return find_file(one, benchmark, ".", &first) && find_file(other, benchmark, ".", &second) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool is_passed_over(const struct suite *suite, const FTSENT *folder)
{
    return folder->fts_level > 0 &&
           (folder->fts_name[0] == '.' || text_equals(folder->fts_path, suite->results) ||
            results_has_suite(folder->fts_path));
}

static void search(struct suite *suite, const struct variant *variant, struct words *found)
{
    char *roots[] = {pool_copy(&suite->pool, variant->folder), NULL};
    FTS *walk = memory_or_die(fts_open(roots, FTS_LOGICAL, NULL));

    for (FTSENT *entry; (entry = fts_read(walk));) {
        const char *inside = entry->fts_path + strlen(variant->folder);
        const char *name = entry->fts_level == 0 ? "." : inside + strspn(inside, "/");
        if (entry->fts_info == FTS_DNR) {
            complain("cannot search %s: %s", entry->fts_path, strerror(entry->fts_errno));
        } else if (entry->fts_info == FTS_D && is_passed_over(suite, entry)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_D && discovery_variant_has(variant, name)) {
            words_add(&suite->pool, found, name);
        }
    }
    fts_close(walk);
}

/* A filter names a whole path, its last part, or a folder above it. */
static bool filter_matches(const char *filter, const char *benchmark)
{
    return text_equals(filter, benchmark) || fnmatch(filter, benchmark, FNM_LEADING_DIR) == 0 ||
           fnmatch(filter, basename(benchmark), 0) == 0;
}

static bool any_filter_matches(struct words filters, const char *benchmark)
{
    for (size_t i = 0; i < filters.count; i++) {
        if (filter_matches(filters.items[i], benchmark)) {
            return true;
        }
    }
    return false;
}

static bool filters_are_used(struct words filters, struct words found, const char *flag)
{
    for (size_t i = 0; i < filters.count; i++) {
        bool is_used = false;
        for (size_t j = 0; j < found.count && !is_used; j++) {
            is_used = filter_matches(filters.items[i], found.items[j]);
        }
        if (!is_used) {
            return complain("%s %s matches no benchmark; --dry-run lists them", flag,
                            filters.items[i]);
        }
    }
    return true;
}

static bool check_name(struct suite *suite, const char *benchmark)
{
    static const char *const run_folders[] = {"*/run-[0-9]*", "*/warm-up-[0-9]*", "*/gpu-metrics"};

    if (!word_is_printable(benchmark)) {
        char *shown = text_as_utf8(&suite->pool, benchmark);
        text_replace_control_characters(shown);
        return complain("the name of benchmark %s is not printable UTF-8; rename or --exclude it",
                        shown);
    }
    /* In the results, it would lie where a run of an enclosing benchmark goes. */
    for (size_t i = 0; i < suite->benchmarks.count; i++) {
        const char *outer = suite->benchmarks.items[i];
        for (size_t j = 0; j < COUNT_OF(run_folders); j++) {
            if ((text_equals(outer, ".") ||
                 (text_starts_with(benchmark, outer) && benchmark[strlen(outer)] == '/')) &&
                fnmatch(run_folders[j], pool_format(&suite->pool, "/%s", benchmark),
                        FNM_LEADING_DIR) == 0) {
                return complain("benchmark %s is named like a run of %s; rename or --exclude it",
                                benchmark, outer);
            }
        }
    }
    return true;
}

static bool check_builds(const struct suite *suite, const char *benchmark)
{
    for (size_t i = 0; i < suite->variants.count; i++) {
        const struct variant *unbuilt = suite->variants.items[i];
        for (size_t j = 0; j < suite->variants.count && !unbuilt->build; j++) {
            const struct variant *built = suite->variants.items[j];
            if (built->build && discovery_share_folder(unbuilt, built, benchmark)) {
                return complain("%s would run what %s builds in their common folder; give it a "
                                "build command too",
                                unbuilt->name, built->name);
            }
        }
    }
    return true;
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static bool select_benchmarks(struct suite *suite, struct words found)
{
    LIST_SORT(found, compare_names);
    for (size_t i = 0; i < found.count; i++) {
        const char *name = found.items[i];
        bool is_wanted = suite->only.count == 0 || any_filter_matches(suite->only, name);
        if (!is_wanted || any_filter_matches(suite->excluded, name) ||
            (i > 0 && text_equals(name, found.items[i - 1]))) {
            continue;
        }
        if (!check_name(suite, name) || !check_builds(suite, name)) {
            return false;
        }
        words_add(&suite->pool, &suite->benchmarks, name);
    }
    return suite->benchmarks.count > 0 || complain("the filters leave no benchmark");
}

bool discovery_find_benchmarks(struct suite *suite)
{
    struct words found = {0};

    for (size_t i = 0; i < suite->variants.count; i++) {
        struct variant *variant = suite->variants.items[i];
        size_t earlier = found.count;
        if (!file_is_folder(variant->folder)) {
            return complain("variant %s: %s is no folder", variant->name, variant->folder);
        }
        variant->folder = paths_real(&suite->pool, variant->folder);
        search(suite, variant, &found);
        if (found.count == earlier) {
            return complain("variant %s: no folder in %s has a file named `" SCRIPT_NAME "`",
                            variant->name, variant->folder);
        }
    }
    return filters_are_used(suite->only, found, "--only") &&
           filters_are_used(suite->excluded, found, "--exclude") && select_benchmarks(suite, found);
}
