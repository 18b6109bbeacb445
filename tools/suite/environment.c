#include "tools/suite/environment.h"

#include "include/settings_table.h"
#include "tools/launch/launcher.h"
#include "tools/suite/script.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_relative_to_here(const char *path)
{
    return path && path[0] != '/' && !text_equals(path, ".") && access(path, F_OK) == 0;
}

/* An entry may also be meant for the benchmark's folder, so it stays. */
static void anchor_search_path(struct pool *pool, const char *variable)
{
    const char *anchored = NULL;

    for (char *rest = pool_copy(pool, getenv(variable)); rest;) {
        const char *entry = strsep(&rest, ":");
        if (is_relative_to_here(entry)) {
            entry = pool_format(pool, "%s:%s", entry, paths_absolute(pool, entry));
        }
        anchored = anchored ? pool_format(pool, "%s:%s", anchored, entry) : entry;
    }
    if (anchored) {
        setenv(variable, anchored, true);
    }
}

void environment_anchor_paths(struct pool *pool)
{
    static const char *const settings[] = {SETTING_PREFIX "CATALOG", SETTING_PREFIX "PAPI_LIB",
                                           SETTING_PREFIX "CUPTI_LIB"};

    anchor_search_path(pool, "LD_LIBRARY_PATH");
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *path = getenv(settings[i]);
        if (path && is_relative_to_here(path)) {
            setenv(settings[i], paths_absolute(pool, path), true);
        }
    }
}

void environment_apply(const struct variant *variant)
{
    for (size_t i = 0; i < variant->environment.count; i++) {
        putenv(variant->environment.items[i]);
    }
}

static void add_if_set(struct pool *pool, struct words *words, const char *variable)
{
    const char *value = getenv(variable);

    if (value && value[0]) {
        words_add(pool, words, pool_format(pool, "%s=%s", variable, value));
    }
}

struct words environment_settings(struct pool *pool)
{
    static const char *const names[] = {
#define NAME(variable, flag, placeholder, help) SETTING_PREFIX #variable,
        SETTINGS_TABLE(NAME)
#undef NAME
    };
    static const char *const left_out[] = {SETTING_PREFIX "OUTPUT", SETTING_PREFIX "REPORT",
                                           SETTING_PREFIX "GPU_METRICS"};
    struct words settings = {0};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_find(left_out, COUNT_OF(left_out), names[i]) < 0) {
            add_if_set(pool, &settings, names[i]);
        }
    }
    return settings;
}

static const char *with_percents_doubled(struct pool *pool, const char *path)
{
    char *doubled = pool_allocate(pool, 2 * strlen(path) + 1, 1);

    for (char *end = doubled; *path; path++) {
        *end++ = *path;
        if (*path == '%') {
            *end++ = '%';
        }
    }
    return doubled;
}

/* `env` gives each rank the variables, also on other nodes, while the launcher goes unprofiled. */
static struct words launcher_words(struct pool *pool, const struct suite *suite,
                                   const struct variant *variant)
{
    struct words words = {0};

    words_add_all(pool, &words, suite->launcher);
    words_add(pool, &words, "env");
    words_add_all(pool, &words, variant->environment);
    add_if_set(pool, &words, "LD_LIBRARY_PATH");
    add_if_set(pool, &words, "LD_PRELOAD");
    for (char **entry = environ; *entry; entry++) {
        if (text_starts_with(*entry, SETTING_PREFIX)) {
            words_add(pool, &words, *entry);
        }
    }
    return words;
}

struct words environment_prepare_run(struct pool *pool, const struct suite *suite,
                                     const struct step *step, const char *profiles_folder)
{
    const char *users_preload = pool_copy(pool, getenv("LD_PRELOAD"));
    struct words command = {0};

    setenv(SETTING_PREFIX "OUTPUT", with_percents_doubled(pool, profiles_folder), true);
    setenv(SETTING_PREFIX "REPORT", "none", true);
    unsetenv(SETTING_PREFIX "GPU_METRICS");
    if (step->kind == RUN_GPU_METRICS) {
        setenv(SETTING_PREFIX "GPU_METRICS", suite->gpu_metrics, true);
    }
    if (!launcher_preload(suite->library)) {
        return command;
    }
    if (suite->launcher.count > 0) {
        command = launcher_words(pool, suite, step->variant);
        setenv("LD_PRELOAD", users_preload ? users_preload : "", true);
    }
    words_add_all(pool, &command, script_command(pool, step));
    return command;
}
