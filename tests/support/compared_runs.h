/* Profiles and results folders with chosen times, for the tests of `profshim compare`. */
#ifndef TESTS_SUPPORT_COMPARED_RUNS_H
#define TESTS_SUPPORT_COMPARED_RUNS_H

#include "tests/support/foreign_files.h"

#define MS INT64_C(1000000)

/* `members` are JSON with ' for ", and override what comes before them. */
static inline void write_process(const char *path, int start_ms, int wall_ms, const char *members)
{
    char *json = (char *)text(
        "{'format': 'profshim-profile', 'version': 1, 'processes': [{'program': 'app', "
        "'gpu_tracing': 'off', 'finished': true, 'exit': 0, 'start_unix_ns': %d000000, "
        "'wall_ns': %d000000%s%s}]}\n",
        1000 + start_ms, wall_ms, members[0] ? ", " : "", members);

    for (char *quote = json; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
    assert_int_equal(shell("mkdir -p \"$(dirname %s)\"", path).status, 0);
    write_foreign(path, json);
}

/* Successive runs, whose times in milliseconds end with 0. */
static inline void write_repeats(const char *folder, const int *wall_ms)
{
    for (int i = 0; wall_ms[i] > 0; i++) {
        write_process(text("%s/%d.json", folder, i), i * 100000, wall_ms[i], "");
    }
}

/* `members` go into suite.json. */
static inline void write_suite(const char *results, const char *members)
{
    shell("mkdir -p %s", results);
    write_foreign(text("%s/suite.json", results),
                  text("{\"format\": \"profshim-suite\", \"version\": 1, %s}\n", members));
}

static inline void write_result(const char *run_folder, const char *status)
{
    shell("mkdir -p %s", run_folder);
    write_foreign(text("%s/result.json", run_folder),
                  text("{\"format\": \"profshim-run\", \"version\": 1, \"kind\": \"timing\", "
                       "\"status\": \"%s\", \"wall_ns\": 99000000000}\n",
                       status));
}

static inline void write_good_run(const char *run_folder, int wall_ms)
{
    write_process(text("%s/profiles/app.json", run_folder), 0, wall_ms, "");
    write_result(run_folder, "ok");
}

/* Lasts until the next call for the same table. */
static inline json_t *compared(const char *table_name, const char *arguments, int status)
{
    static json_t *latest;
    struct outcome outcome =
        shell("$TOOL compare --format json --table %s %s", table_name, arguments);
    json_t *rows = json_loads(outcome.out, 0, NULL);

    if (outcome.status != status || !json_is_array(rows)) {
        stop_test("status %d, not %d:\n%s%s", outcome.status, status, outcome.out, outcome.err);
    }
    latest = latest ? latest : json_object();
    json_object_set_new(latest, table_name, rows);
    return rows;
}

static inline void assert_fits_the_screen(const char *screen)
{
    for (const char *line = screen; *line; line += strcspn(line, "\n") + 1) {
        assert_in_range(strcspn(line, "\n"), 0, 100);
    }
    assert_lacks(screen, " \n");
}

#endif
