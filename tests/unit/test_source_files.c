/* Which source files are shown, and how their bytes become lines. */
#include "tests/support/harness.h"
#include "tools/source/fingerprint.h"
#include "tools/source/source_files.h"

static struct profile measured;
static struct source_files *sources;

static const char *here(const char *name)
{
    return shell("printf %%s \"$PWD/%s\"", name).out;
}

/* A new process, which ran the file as it is now. */
static const char *measure(const char *name)
{
    struct process *process = LIST_PUSH(measured.processes);
    struct profile_source *print = LIST_PUSH(process->sources);
    struct file_content content;

    print->file = here(name);
    assert_true(fingerprint_read(print->file, &content, print));
    free(content.bytes);
    return print->file;
}

static const char *measure_bytes(const char *name, const char *for_printf)
{
    shell("printf '%s' > %s", for_printf, name);
    return measure(name);
}

static const char *line(const char *file, int64_t number)
{
    sources = sources ? sources : source_files_open(&measured);
    return source_files_line(sources, file, number);
}

static int tear_down(void **state)
{
    source_files_close(sources);
    sources = NULL;
    profile_free(&measured);
    return harness_tear_down(state);
}

TEST(lines_end_where_the_compiler_ends_them)
{
    const char *c =
        measure_bytes("a.c", "\\357\\273\\277one\\r\\ntwo\\rthree\\r\\r\\n\\ffive\\nsix");
    const char *fortran = measure_bytes("a.f90", "one\\r\\r\\ntwo\\n");

    assert_string_equal(line(c, 1), "one");
    assert_string_equal(line(fortran, 2), "two");
    assert_string_equal(line(c, 2), "two");
    assert_string_equal(line(c, 4), "");
    assert_string_equal(line(c, 6), "six");
    assert_null(line(c, 7));
    assert_null(line(c, 0));
    assert_null(line(fortran, 3));
    assert_null(source_files_note(sources));
}

TEST(a_line_is_plain_and_short)
{
    const char *file = measure_bytes("a.c", "\\tx;\\t/* \\303\\251\\t\\351 \\033[2J\\000 */ \\n");

    shell("{ printf x; yes \303\251 | head -n 100000 | tr -d '\\n'; printf '\\nnext'; } > long.c");
    const char *long_file = measure("long.c");
    assert_string_equal(line(file, 1), "        x;      /* \303\251    ? ?[2J? */");
    assert_in_range(strlen(line(long_file, 1)), 400, 600);
    assert_contains(line(long_file, 1), "\303\251..");
    assert_string_equal(line(long_file, 2), "next");
}

TEST(a_file_that_is_not_as_measured_has_no_text)
{
    const char *changed = measure_bytes("changed.c", "one");
    const char *gone = measure_bytes("gone.c", "one");
    const char *pipe = measure_bytes("pipe.c", "one");
    const char *huge = measure_bytes("huge.c", "one");
    const char *twice = measure_bytes("twice.c", "one");

    measure_bytes("twice.c", "two");
    shell("printf two > changed.c; rm gone.c pipe.c; mkfifo pipe.c; truncate -s 4G huge.c; "
          "echo secret > other");
    assert_null(line(changed, 1));
    assert_null(line(twice, 1));
    assert_null(line(gone, 1));
    assert_null(line(pipe, 1));
    assert_null(line(huge, 1));
    assert_null(line(here("other"), 1));
    assert_contains(source_files_note(sources),
                    "changed.c, twice.c have changed since the run; gone.c, pipe.c, huge.c are "
                    "missing; other was not seen at the run");
}

TEST(a_source_folder_has_what_has_moved_and_nothing_outside_it)
{
    shell("mkdir -p old/src new/src; echo secret > other; echo unchecked > new/b.c");
    const char *moved = measure_bytes("old/src/a.c", "one");

    shell("mv old/src/a.c new/src; echo edited > old/src/a.c; ln -s ../other new/link.c");
    *LIST_PUSH(measured.source_folders) = here("new");
    assert_string_equal(line(moved, 1), "one");
    assert_int_equal(source_files_state(sources, moved), SOURCE_AS_MEASURED);
    assert_string_equal(line("/elsewhere/b.c", 1), "unchecked");
    assert_string_equal(source_files_note(sources), "b.c may have changed since the run");
    assert_null(line("../other", 1));
    assert_null(line("link.c", 1));
    assert_null(line(here("other"), 1));
}

#define SOURCE_TEST(name) cmocka_unit_test_setup_teardown(name, harness_set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SOURCE_TEST(lines_end_where_the_compiler_ends_them),
        SOURCE_TEST(a_line_is_plain_and_short),
        SOURCE_TEST(a_file_that_is_not_as_measured_has_no_text),
        SOURCE_TEST(a_source_folder_has_what_has_moved_and_nothing_outside_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
