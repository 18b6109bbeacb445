#include "tests/support/harness.h"

#include "tools/support/memory.h"

#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    HANG_SECONDS = 120,
    ROWS_SHOWN = 30,
};

static struct pool pool;
static json_t *tables;
static char folder[PATH_MAX];
static pid_t running_shell;

#define FORMAT_ARGUMENTS(result, format)                                                           \
    char *result = NULL; /* NOLINT(bugprone-macro-parentheses) */                                  \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    pool_adopt(&pool, vasprintf(&(result), format, arguments) < 0 ? NULL : (result));              \
    va_end(arguments)

const char *text(const char *format, ...)
{
    FORMAT_ARGUMENTS(result, format);
    return result;
}

static const char *read_whole(const char *path)
{
    FILE *stream = fopen(path, "r");
    char *content = NULL;
    size_t capacity = 0;

    if (!stream) {
        stop_test("cannot read %s", path);
    }
    ssize_t length = getdelim(&content, &capacity, '\0', stream);
    fclose(stream);
    pool_adopt(&pool, content);
    return length < 0 ? "" : content;
}

static void forget_users_settings(void)
{
    for (char **entry = environ; *entry;) {
        if (strncmp(*entry, "PROFSHIM_", strlen("PROFSHIM_")) == 0) {
            unsetenv(text("%.*s", (int)strcspn(*entry, "="), *entry));
        } else {
            entry++;
        }
    }
    unsetenv("CUDA_VISIBLE_DEVICES");
}

int harness_set_up(void **state)
{
    char build[PATH_MAX];

    (void)state;
    if (!realpath(BUILD_FOLDER, build)) {
        return -1;
    }
    forget_users_settings();
    setenv("SHIM", text("%s/libprofshim.so", build), true);
    setenv("TOOL", text("%s/profshim", build), true);
    setenv("PLAIN_TOOL", PLAIN_TOOL, true);
    setenv("PROGRAMS", PROGRAMS_FOLDER, true);
    setenv("STANDIN", STANDIN_FOLDER, true);
    tables = json_array();
    snprintf(folder, sizeof folder, "/tmp/profshim-test-XXXXXX");
    if (!mkdtemp(folder) || mkdir(text("%s/work", folder), 0777) != 0) {
        return -1;
    }
    return setenv("XDG_STATE_HOME", text("%s/state", folder), true);
}

static void kill_hung_shell(int signal)
{
    (void)signal;
    kill(-running_shell, SIGKILL);
}

/*
 * The shell gets a process group of its own, and default actions for the signals that a test in
 * the background ignores. Tests run thousands of commands, so this starts no other process.
 */
static int run_quietly(const char *command)
{
    char *arguments[] = {(char *)"sh", (char *)"-c", (char *)command, NULL};
    posix_spawnattr_t attributes;
    sigset_t all;
    int status = 0;

    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    assert_int_equal(posix_spawn(&running_shell, "/bin/sh", NULL, &attributes, arguments, environ),
                     0);
    posix_spawnattr_destroy(&attributes);

    signal(SIGALRM, kill_hung_shell);
    alarm(HANG_SECONDS);
    waitpid(running_shell, &status, 0);
    alarm(0);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int harness_tear_down(void **state)
{
    int status = run_quietly(text("chmod -R u+w %s && rm -r %s", folder, folder));

    (void)state;
    json_decref(tables);
    pool_free(&pool);
    return status;
}

struct outcome shell(const char *format, ...)
{
    FORMAT_ARGUMENTS(command, format);
    int status = run_quietly(text("cd %s/work || exit; exec </dev/null >../out 2>../err\n"
                                  "ulimit -c 0\n%s\nexit $?",
                                  folder, command));

    struct outcome outcome = {status, read_whole(text("%s/out", folder)),
                              read_whole(text("%s/err", folder))};

    /* The library does not pass on the status of the tool that it runs. */
    assert_lacks(outcome.err, "Sanitizer");
    assert_lacks(outcome.err, "runtime error:");
    return outcome;
}

struct outcome preload(const char *format, ...)
{
    FORMAT_ARGUMENTS(command, format);
    return shell("rm -f p.*; PROFSHIM_OUTPUT=p.json LD_PRELOAD=$SHIM %s", command);
}

struct outcome profile(const char *format, ...)
{
    FORMAT_ARGUMENTS(command, format);
    struct outcome outcome = preload("%s", command);

    if (outcome.status != 0) {
        stop_test("%s exited with %d:\n%s%s", command, outcome.status, outcome.out, outcome.err);
    }
    return outcome;
}

struct outcome profile_like_bare(const char *format, ...)
{
    FORMAT_ARGUMENTS(command, format);
    struct outcome bare = shell("%s", command);
    struct outcome preloaded = preload("%s", command);

    assert_string_equal(preloaded.out, bare.out);
    assert_int_equal(preloaded.status, bare.status);
    return preloaded;
}

void require_program(const char *name, const char *what)
{
    require(access(text("%s/%s", PROGRAMS_FOLDER, name), F_OK) == 0, what);
}

const char *files(void)
{
    return shell("LC_ALL=C ls -A").out;
}

int occurrences(const char *whole, const char *part)
{
    int count = 0;

    for (; (whole = strstr(whole, part)) != NULL; whole += strlen(part)) {
        count++;
    }
    return count;
}

int line_of(const char *file, const char *marker)
{
    const char *source = read_whole(text("tests/programs/%s", file));
    const char *wanted = text("@%s", marker);
    const char *found = strstr(source, wanted);

    while (found && !strchr(" \n", found[strlen(wanted)])) {
        found = strstr(found + 1, wanted);
    }
    if (!found) {
        stop_test("%s has no %s", file, wanted);
    }
    return 1 + occurrences(text("%.*s", (int)(found - source), source), "\n");
}

json_t *table_of(const char *name, const char *inputs)
{
    struct outcome report = shell("$TOOL report --table %s --format json %s", name, inputs);
    json_t *rows = json_loads(report.out, 0, NULL);

    if (report.status != 0 || !json_is_array(rows)) {
        stop_test("no %s table from %s:\n%s", name, inputs, report.err);
    }
    json_array_append_new(tables, rows);
    return rows;
}

json_t *table(const char *name)
{
    return table_of(name, "p.json");
}

static const char *spell(json_t *value)
{
    if (json_is_integer(value)) {
        return text("%lld", json_integer_value(value));
    }
    return json_is_string(value) ? json_string_value(value) : "";
}

static bool meets(json_t *candidate, const char *conditions)
{
    while (*conditions) {
        int name_length = (int)strcspn(conditions, "=");
        int length = (int)strcspn(conditions, "|");
        json_t *value = json_object_get(candidate, text("%.*s", name_length, conditions));
        const char *wanted = text("%.*s", length - name_length - 1, conditions + name_length + 1);
        assert_non_null(value);
        if (strcmp(spell(value), wanted) != 0) {
            return false;
        }
        conditions += length + (conditions[length] == '|');
    }
    return true;
}

int count_rows(json_t *rows, const char *conditions)
{
    int count = 0;

    for (size_t i = 0; i < json_array_size(rows); i++) {
        count += meets(json_array_get(rows, i), conditions);
    }
    return count;
}

static const char *dump(json_t *value)
{
    return pool_adopt(&pool, json_dumps(value, JSON_COMPACT));
}

json_t *row(json_t *rows, const char *conditions)
{
    size_t position = 0;

    if (count_rows(rows, conditions) != 1) {
        for (size_t i = 0; i < json_array_size(rows) && i < ROWS_SHOWN; i++) {
            print_error("%s\n", dump(json_array_get(rows, i)));
        }
        stop_test("%d rows have %s", count_rows(rows, conditions), conditions);
    }
    while (!meets(json_array_get(rows, position), conditions)) {
        position++;
    }
    return json_array_get(rows, position);
}

static json_t *value_in(json_t *row, const char *column)
{
    if (is_null(row, column)) {
        stop_test("%s is null in %s", column, dump(row));
    }
    return json_object_get(row, column);
}

int64_t number(json_t *row, const char *column)
{
    return json_integer_value(value_in(row, column));
}

double real(json_t *row, const char *column)
{
    return json_number_value(value_in(row, column));
}

const char *string(json_t *row, const char *column)
{
    return json_string_value(value_in(row, column));
}

bool is_null(json_t *row, const char *column)
{
    if (!json_object_get(row, column)) {
        stop_test("no %s in %s", column, dump(row));
    }
    return json_is_null(json_object_get(row, column));
}

int64_t column_sum(json_t *rows, const char *column)
{
    int64_t sum = 0;

    for (size_t i = 0; i < json_array_size(rows); i++) {
        sum += json_integer_value(json_object_get(json_array_get(rows, i), column));
    }
    return sum;
}

json_t *row_at(json_t *rows, const char *file, const char *marker, const char *conditions)
{
    return row(rows, text("line=%d|%s", line_of(file, marker), conditions));
}

void require_cuda(const char *program)
{
    require_program(program, strstr(program, "cuda12") ? "CUDA12_HOME" : "the CUDA 13 toolkit");
}

struct outcome on_standin(const char *settings, const char *program, const char *scenario)
{
    require_cuda(program);
    return profile("LD_LIBRARY_PATH=$STANDIN %s $PROGRAMS/%s %s", settings, program, scenario);
}
