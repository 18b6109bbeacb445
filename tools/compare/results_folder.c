#include "tools/compare/runs.h"
#include "tools/compare/sources.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

/* `inside` is the path below the results folder. */
static bool find_part(struct source *source, const char *inside)
{
    struct results_suite *suite = &source->suite;

    for (size_t i = 0; i < suite->variants.count; i++) {
        const char *variant = suite->variants.items[i].name;
        if (!text_starts_with(inside, variant)) {
            continue;
        }
        const char *rest = inside + strlen(variant);
        int benchmark = *rest == '/'
                            ? text_find(suite->benchmarks.items, suite->benchmarks.count, rest + 1)
                            : -1;
        if (*rest == '\0' || benchmark >= 0) {
            source->variant = variant;
            source->benchmark = benchmark >= 0 ? suite->benchmarks.items[benchmark] : NULL;
            source->extent = benchmark >= 0 ? SOURCE_PROGRAM : SOURCE_VARIANT;
            return true;
        }
    }
    return false;
}

/* `path` is absolute, and is cut up. */
static enum recognition open_enclosing(struct source *source, char *path)
{
    for (size_t end = strlen(path); end-- > 1;) {
        if (path[end] != '/') {
            continue;
        }
        path[end] = '\0';
        if (results_has_suite(path)) {
            if (!results_read_suite(path, &source->suite)) {
                return RECOGNISED_DAMAGED;
            }
            if (!find_part(source, path + end + 1)) {
                results_free_suite(&source->suite);
                return NOT_RECOGNISED;
            }
            source->results = pool_copy(&source->suite.pool, path);
            return RECOGNISED;
        }
        path[end] = '/';
    }
    return NOT_RECOGNISED;
}

enum recognition results_folder_open(struct source *source)
{
    if (results_has_suite(source->path)) {
        source->extent = SOURCE_SUITE;
        source->results = source->path;
        return results_read_suite(source->path, &source->suite) ? RECOGNISED : RECOGNISED_DAMAGED;
    }
    /* A folder with files of its own is a plain one, wherever it is. */
    bool has_files = folder_list(&source->suite.pool, source->path, false).count > 0;
    pool_free(&source->suite.pool);

    char *path = has_files ? NULL : realpath(source->path, NULL);
    enum recognition recognition = path ? open_enclosing(source, path) : NOT_RECOGNISED;
    free(path);
    return recognition;
}

static void read_run(struct study *study, struct side *side, const char *folder, enum run_kind kind,
                     struct pool *pool)
{
    struct results_run result;

    if (!results_read_run(folder, &result, pool)) {
        runs_skip(study, side, pool_format(pool, "%s/" RESULTS_RUN_FILE, folder));
    } else if (result.status == RUN_OK) {
        runs_note_result(study, side, &result);
        runs_read(study, side, pool_format(pool, "%s/" RESULTS_PROFILES_FOLDER, folder), kind);
    } else if (kind == RUN_TIMING || result.status != RUN_MISSING) {
        runs_lose(study, side, kind, result.status, result.message);
    }
}

void results_folder_read(struct study *study, const struct source *source, struct side *side,
                         const char *benchmark, const char *variant)
{
    struct pool pool = {0};

    for (int64_t number = 1; number <= source->suite.repeat; number++) {
        const char *folder =
            results_run_folder(&pool, source->results, variant, benchmark, RUN_TIMING, number);
        if (results_run_is_finished(folder)) {
            read_run(study, side, folder, RUN_TIMING, &pool);
        } else {
            runs_lose(study, side, RUN_TIMING, RUN_MISSING, NULL);
        }
    }
    const char *folder =
        results_run_folder(&pool, source->results, variant, benchmark, RUN_GPU_METRICS, 0);
    if (results_run_is_finished(folder)) {
        read_run(study, side, folder, RUN_GPU_METRICS, &pool);
    }
    pool_free(&pool);
}
