/* Makes benchmarks for `profshim suite`, and looks into its results, which go to the folder "out".
 */
#ifndef TESTS_SUPPORT_SUITE_FOLDERS_H
#define TESTS_SUPPORT_SUITE_FOLDERS_H

#include "tests/support/harness.h"

#define ONE_VARIANT "--variant a=a --repeat 1"
#define TWO_VARIANTS "--variant a=a --variant b=b"

static inline void write_file(const char *path, const char *content)
{
    setenv("FILE", path, true);
    setenv("CONTENT", content, true);
    assert_int_equal(
        shell("mkdir -p \"$(dirname \"$FILE\")\" && printf '%%s\\n' \"$CONTENT\" >\"$FILE\"")
            .status,
        0);
}

/* Its script has neither a #! line nor the x bit. */
static inline void benchmark(const char *folder, const char *script)
{
    write_file(text("%s/run", folder), script);
}

/* Scripts can append to $LOG, which take_log reads. */
#define SUITE "LOG=$PWD/log $TOOL suite -o out"

static inline struct outcome suite(int status, const char *flags)
{
    struct outcome run = shell(SUITE " %s", flags);

    if (run.status != status) {
        stop_test("suite %s exited with %d:\n%s%s", flags, run.status, run.out, run.err);
    }
    return run;
}

/* The lines since the last call, joined by spaces. */
static inline const char *take_log(void)
{
    return shell("touch log; printf %%s \"$(paste -s -d ' ' log)\"; rm log").out;
}

static inline const char *content_of(const char *path)
{
    setenv("FILE", path, true);
    struct outcome file = shell("cat \"$FILE\"");
    assert_string_equal(file.err, "");
    return file.out;
}

/* `run` is such as "a/bfs/run-1". The message may be NULL. */
static inline void assert_run(const char *run, const char *status, const char *message)
{
    const char *result = content_of(text("out/%s/result.json", run));

    assert_contains(result, text("\"status\": \"%s\"", status));
    if (message) {
        assert_contains(result, message);
    }
}

static inline json_t *processes_of(const char *run)
{
    return table_of("processes", text("out/%s/profiles", run));
}

#endif
