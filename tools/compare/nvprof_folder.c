/* The folders that UVMBench's profiling_wrapper.py leaves. */
#include "tools/compare/runs.h"
#include "tools/compare/sources.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The baseline comes first, also because its name ends like the other's. */
static const char *const variants[] = {"non_UVM", "UVM"};

static bool cut_suffix(char *name, const char *suffix)
{
    bool has_it = text_ends_with(name, suffix);

    if (has_it) {
        name[strlen(name) - strlen(suffix)] = '\0';
    }
    return has_it;
}

static bool cut_pid(char *name)
{
    char *pid = strrchr(name, '_');

    if (!pid || pid == name || !isdigit((unsigned char)pid[1]) ||
        pid[1 + strspn(pid + 1, "0123456789")] != '\0') {
        return false;
    }
    *pid = '\0';
    return true;
}

static void add_file(struct source *source, const char *path)
{
    struct results_suite *suite = &source->suite;
    char *name = pool_copy(&suite->pool, basename(path));
    const char *variant = NULL;

    cut_suffix(name, ".csv");
    for (size_t i = 0; i < COUNT_OF(variants) && !variant; i++) {
        variant = cut_suffix(name, variants[i]) ? variants[i] : NULL;
    }
    if (!variant || !(cut_suffix(name, "_summary_") || cut_suffix(name, "_metric_")) ||
        !cut_pid(name)) {
        return;
    }
    *LIST_PUSH(source->nvprof_files) = (struct nvprof_file){path, name, variant};
    if (text_find(suite->benchmarks.items, suite->benchmarks.count, name) < 0) {
        *LIST_PUSH(suite->benchmarks) = name;
    }
}

static void add_folder(struct source *source, const char *folder)
{
    struct listing files = folder_list(&source->suite.pool, folder, false);

    for (size_t i = 0; i < files.count; i++) {
        add_file(source, files.paths[i]);
    }
}

bool nvprof_folder_open(struct source *source)
{
    struct pool *pool = &source->suite.pool;
    struct listing folders = folder_list(pool, source->path, true);

    add_folder(source, source->path);
    for (size_t i = 0; i < folders.count; i++) {
        add_folder(source, folders.paths[i]);
    }
    if (source->nvprof_files.count == 0) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        LIST_PUSH(source->suite.variants)->name = variants[i];
    }
    source->extent = SOURCE_SUITE;
    return true;
}

void nvprof_folder_read(struct study *study, const struct source *source, struct side *side,
                        const char *benchmark, const char *variant)
{
    for (size_t i = 0; i < source->nvprof_files.count; i++) {
        const struct nvprof_file *file = &source->nvprof_files.items[i];
        if (text_equals(file->benchmark, benchmark) && text_equals(file->variant, variant)) {
            /* What is in a file tells better than its name whether it has times. */
            runs_read(study, side, file->path, RUN_TIMING);
        }
    }
}
