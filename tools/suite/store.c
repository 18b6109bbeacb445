#include "tools/suite/store.h"

#include "tools/suite/environment.h"
#include "tools/suite/worker.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_FILE ".lock"
#define DEFINITION_FILE "variant.txt"
/* The worker of a suite that was killed holds the lock until it has ended its run. */
#define LOCK_PAUSE_SECONDS 0.1

enum {
    LOCK_ATTEMPTS = 30
};

/* A missing folder holds nothing. */
static bool holds_strange_files(const char *path)
{
    static const char *const ours[] = {".", "..", LOCK_FILE, RESULTS_SUITE_FILE ".part"};
    DIR *folder = opendir(path);
    bool found = false;

    if (!folder) {
        return errno != ENOENT;
    }
    for (const struct dirent *entry; !found && (entry = readdir(folder));) {
        found = text_find(ours, COUNT_OF(ours), entry->d_name) < 0;
    }
    closedir(folder);
    return found;
}

static const char *format_definition(struct pool *pool, const struct suite *suite,
                                     const struct variant *variant, const char *build,
                                     const char *(*quote)(struct pool *, struct words))
{
    return pool_format(pool,
                       "dir = %s\nbuild = %s\nenv = %s\nargs = %s\nlauncher = %s\n"
                       "settings = %s\n",
                       variant->folder, build ? build : "", quote(pool, variant->environment),
                       quote(pool, variant->arguments), quote(pool, suite->launcher),
                       quote(pool, environment_settings(pool)));
}

static const char *definition_of(struct pool *pool, const struct suite *suite,
                                 const struct variant *variant)
{
    return format_definition(pool, suite, variant, text_without_secrets(pool, variant->build),
                             words_without_secrets);
}

/* Version 0.1.0 saved definitions with their secrets. */
static bool defines(struct pool *pool, const char *saved, const struct suite *suite,
                    const struct variant *variant)
{
    return text_equals(saved, definition_of(pool, suite, variant)) ||
           text_equals(saved,
                       format_definition(pool, suite, variant, variant->build, words_quoted));
}

static struct words finished_runs(struct pool *pool, const char *folder)
{
    char *roots[] = {pool_copy(pool, folder), NULL};
    FTS *walk = memory_or_die(fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL));
    struct words runs = {0};

    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D && results_run_is_finished(entry->fts_path)) {
            words_add(pool, &runs, entry->fts_path);
        }
    }
    fts_close(walk);
    return runs;
}

static bool holds_good_run(struct pool *pool, const char *folder)
{
    struct words runs = finished_runs(pool, folder);
    struct results_run run;

    for (size_t i = 0; i < runs.count; i++) {
        if (results_read_run(runs.items[i], &run, pool) && run.status == RUN_OK) {
            return true;
        }
    }
    return false;
}

static const char *first_differing_line(struct pool *pool, const char *text, const char *other)
{
    size_t start = 0;

    for (size_t i = 0; text[i] && text[i] == other[i]; i++) {
        start = text[i] == '\n' ? i + 1 : start;
    }
    return pool_format(pool, "%.*s", (int)strcspn(text + start, "\n"), text + start);
}

static bool check_variant(struct pool *pool, const struct suite *suite,
                          const struct variant *variant)
{
    const char *folder = pool_format(pool, "%s/%s", suite->results, variant->name);
    const char *earlier = paths_read_text(pool, pool_format(pool, "%s/" DEFINITION_FILE, folder));
    const char *now = definition_of(pool, suite, variant);

    if (!earlier) {
        return !holds_strange_files(folder) ||
               complain("%s is not a variant's results; move it, or rename the variant", folder);
    }
    if (defines(pool, earlier, suite, variant) || !holds_good_run(pool, folder)) {
        return true;
    }
    return complain("%s was measured with \"%s\", and now has \"%s\"; rename it, or remove %s",
                    variant->name,
                    text_without_secrets(pool, first_differing_line(pool, earlier, now)),
                    first_differing_line(pool, now, earlier), folder);
}

static bool check_machine(struct pool *pool, const struct suite *suite,
                          const struct results_suite *earlier)
{
    for (size_t i = 0; i < MACHINE_FACT_COUNT; i++) {
        const char *then = earlier->machine[i];
        const char *now = suite->machine[i];
        if (!text_equals(then, now) && holds_good_run(pool, suite->results)) {
            return complain("%s was measured with %s %s, and here it is %s; choose another folder",
                            suite->results, machine_fact_names[i], then ? then : "n/a",
                            now ? now : "n/a");
        }
    }
    return true;
}

static bool check_owner(const struct suite *suite)
{
    return results_has_suite(suite->results) || !holds_strange_files(suite->results) ||
           complain("%s is neither an empty folder nor a suite's results; name a new one",
                    suite->results);
}

bool store_check(const struct suite *suite)
{
    struct results_suite earlier = {0};
    struct pool pool = {0};
    bool fits = check_owner(suite);

    if (fits && results_has_suite(suite->results)) {
        fits =
            results_read_suite(suite->results, &earlier) && check_machine(&pool, suite, &earlier);
    }
    for (size_t i = 0; i < suite->variants.count && fits; i++) {
        fits = check_variant(&pool, suite, suite->variants.items[i]);
    }
    results_free_suite(&earlier);
    pool_free(&pool);
    return fits;
}

static bool lock(const char *results)
{
    struct pool pool = {0};
    int descriptor = open(pool_format(&pool, "%s/" LOCK_FILE, results),
                          O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    int error = errno;

    pool_free(&pool);
    if (descriptor < 0) {
        return complain("cannot write in %s: %s", results, strerror(error));
    }
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
            return true;
        }
        if (errno != EWOULDBLOCK) {
            complain("cannot lock %s: %s; run only one suite on it", results, strerror(errno));
            return true;
        }
        worker_pause(LOCK_PAUSE_SECONDS);
    }
    return complain("another suite is running on %s", results);
}

bool store_open(const struct suite *suite)
{
    if (!check_owner(suite)) {
        return false;
    }
    if (!paths_make_folder(suite->results)) {
        return complain("cannot create %s: %s", suite->results, strerror(errno));
    }
    return lock(suite->results) && store_check(suite);
}

/* If it has changed, the check has shown that all its runs failed. They are now to be done anew. */
static bool save_definition(struct pool *pool, const struct suite *suite,
                            const struct variant *variant)
{
    const char *folder = pool_format(pool, "%s/%s", suite->results, variant->name);
    const char *path = pool_format(pool, "%s/" DEFINITION_FILE, folder);
    const char *definition = definition_of(pool, suite, variant);
    const char *saved = paths_read_text(pool, path);

    if (text_equals(saved, definition)) {
        return true;
    }
    struct words runs =
        defines(pool, saved, suite, variant) ? (struct words){0} : finished_runs(pool, folder);
    struct results_run run;
    for (size_t i = 0; i < runs.count; i++) {
        /* A file of that name may also be the user's. */
        if (results_read_run(runs.items[i], &run, pool)) {
            unlink(pool_format(pool, "%s/" RESULTS_RUN_FILE, runs.items[i]));
        }
    }
    return (paths_make_folder(folder) && paths_write_text(path, definition)) ||
           complain("cannot write %s: %s", path, strerror(errno));
}

bool store_save_plan(const struct suite *suite)
{
    struct results_suite plan = {.repeat = suite->repeat};

    memcpy(plan.machine, suite->machine, sizeof plan.machine);
    for (size_t i = 0; i < suite->benchmarks.count; i++) {
        *LIST_PUSH(plan.benchmarks) = suite->benchmarks.items[i];
    }
    for (size_t i = 0; i < suite->variants.count; i++) {
        const struct variant *variant = suite->variants.items[i];
        if (!variant->is_left_out) {
            *LIST_PUSH(plan.variants) = (struct results_variant){
                variant->name, variant->original ? variant->original->name : NULL};
        }
    }
    bool saved = results_write_suite(suite->results, &plan);
    for (size_t i = 0; i < suite->variants.count && saved; i++) {
        const struct variant *variant = suite->variants.items[i];
        saved = variant->is_left_out || save_definition(&plan.pool, suite, variant);
    }
    results_free_suite(&plan);
    return saved;
}
