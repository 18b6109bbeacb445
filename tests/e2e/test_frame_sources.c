/* Symbolic frames, from the toy's interpreter and its frame source. */
#include "tests/support/harness.h"

#include <limits.h>
#include <stdlib.h>

#define SCRIPT "toy/script.toy"

/* `placing` says how the source puts its frames among the native ones: "count" or "address". */
static struct outcome try_script(const char *settings, const char *placing, const char *function)
{
    char folder[PATH_MAX];

    assert_non_null(realpath("tests/programs/toy", folder));
    return shell("rm -f p.*; %s PROFSHIM_OUTPUT=p.json "
                 "LD_PRELOAD=$PROGRAMS/with-toy/libprofshim.so "
                 "$PROGRAMS/toy-interpreter %s %s %s/script.toy %s/package.toy",
                 settings, placing, function, folder, folder);
}

static struct outcome interpret(const char *settings, const char *placing, const char *function)
{
    struct outcome run = try_script(settings, placing, function);

    assert_int_equal(run.status, 0);
    return run;
}

static int64_t cpu_ms(const char *function, const char *column)
{
    return number(row(table("functions"), text("function=%s", function)), column) / 1000000;
}

TEST(a_scripts_functions_and_lines_get_their_time_and_page_faults)
{
    interpret("", *state, "work");
    json_t *functions = table("functions");

    assert_in_range(cpu_ms("heavy", "cpu_self_ns"), 200, 400);
    assert_true(cpu_ms("work", "cpu_self_ns") > 50);
    assert_true(cpu_ms("work", "cpu_total_ns") > 300);
    assert_contains(string(row(functions, "function=heavy"), "file"), SCRIPT);
    assert_in_range(number(row(functions, "function=work"), "page-faults"), 6000, 9000);
    assert_true(number(row(table("paths"), "path=main;work;heavy"), "cpu_self_ns") > 200e6);
    assert_contains(shell("$TOOL export --to folded p.json").out, "main;work;heavy ");

    json_t *lines = table("lines");
    assert_true(number(row_at(lines, SCRIPT, "heavy", "function=heavy"), "cpu_self_ns") > 200e6);
    assert_true(number(row_at(lines, SCRIPT, "light", "function=work"), "cpu_self_ns") > 50e6);
    assert_true(number(row_at(lines, SCRIPT, "fill", "function=work"), "page-faults") > 6000);
    assert_true(number(row_at(lines, SCRIPT, "sleep", "function=work"), "blocked_ns") > 80e6);
    row_at(table("library-calls"), SCRIPT, "sleep", "function=work|callee=usleep");
}

TEST(one_native_call_site_has_a_path_for_each_script_line)
{
    interpret("", *state, "calls");
    json_t *sites = table("sites");

    row_at(sites, SCRIPT, "first", "function=calls|api=toy_run|calls=3");
    row_at(sites, SCRIPT, "second", "function=calls|api=toy_run|calls=5");
    row_at(sites, SCRIPT, "leaf", "function=leaf|api=toy_run|calls=4");
    row(table("functions"), "function=calls|api_calls=8");
    row(table("paths"), "path=main;calls;leaf|api=toy_run|calls=2");
}

TEST(native_frames_come_between_the_scripts)
{
    interpret("PROFSHIM_TRACE=1", *state, "calls");

    row(table("paths"), "path=main;calls;middle;extension;callback;leaf|api=toy_run|calls=1");
    /* The other thread's. */
    row(table("paths"), "path=middle;extension;callback;leaf|api=toy_run|calls=1");
    assert_contains(shell("$TOOL export --to folded --weight api p.json").out,
                    "main;calls;middle;extension;callback;leaf;toy_run ");
    assert_contains(shell("$TOOL export --to perfetto p.json").out, "script.toy");
}

TEST(wrapped_calls_have_script_lines_too)
{
    interpret("PROFSHIM_RUNTIMES=-toy PROFSHIM_WRAP=toy_run", "address", "calls");
    row_at(table("sites"), SCRIPT, "first", "kind=wrap|calls=3");
    row_at(table("sites"), SCRIPT, "second", "kind=wrap|calls=5");
}

TEST(a_script_is_owned_by_its_path)
{
    interpret("", "address", "calls");
    row_at(table("sites"), "toy/package.toy", "packaged", "function=helper|calls=7");
    row_at(table_of("sites", "--library '*/package.toy' p.json"), SCRIPT, "helper",
           "function=calls|via=helper|calls=7");
}

TEST(new_code_in_old_memory_is_told_apart_and_takes_no_more_room)
{
    /* It is killed, and so leaves its recording. */
    try_script("", "address", "recompiles");
    row(table_of("sites", "p.rec"), "function=copy_0|calls=15000");
    row(table_of("sites", "p.rec"), "function=copy_1|calls=15000");
    assert_string_equal(shell("grep -ao copy_ p.rec | wc -l").out, "2\n");
    assert_int_equal(shell("test $(tr -d '\\0' <p.rec | wc -c) -lt 30000").status, 0);
}

TEST(endless_new_names_are_counted_together)
{
    assert_contains(interpret("", "address", "generates").err, "count as [generated code]");
    json_t *sites = table("sites");

    assert_in_range(number(row(sites, "function=[generated code]"), "calls"), 1000, 1010);
    assert_int_equal(count_rows(sites, "api=toy_run|calls=1") +
                         number(row(sites, "function=[generated code]"), "calls"),
                     21000);
}

TEST(a_deep_script_keeps_its_line_and_shows_the_gap)
{
    interpret("", *state, "deep");
    row_at(table("sites"), SCRIPT, "recurse", "calls=1499");
    const char *folded = shell("$TOOL export --to folded --weight api p.json").out;

    assert_contains(folded, "main;deep;recurse;toy_run ");
    assert_contains(folded, "main;[more frames];recurse;");
}

TEST(a_source_that_is_left_out_leaves_the_native_frames)
{
    interpret("PROFSHIM_RUNTIMES=-script", "address", "calls");
    row(table("sites"), "function=run_built_in|api=toy_run|calls=19");
}

#define PLACED_BOTH_WAYS(name) E2E_TEST_OF(name, "count"), E2E_TEST_OF(name, "address")

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLACED_BOTH_WAYS(a_scripts_functions_and_lines_get_their_time_and_page_faults),
        PLACED_BOTH_WAYS(one_native_call_site_has_a_path_for_each_script_line),
        PLACED_BOTH_WAYS(native_frames_come_between_the_scripts),
        E2E_TEST(wrapped_calls_have_script_lines_too),
        E2E_TEST(a_script_is_owned_by_its_path),
        E2E_TEST(new_code_in_old_memory_is_told_apart_and_takes_no_more_room),
        E2E_TEST(endless_new_names_are_counted_together),
        PLACED_BOTH_WAYS(a_deep_script_keeps_its_line_and_shows_the_gap),
        E2E_TEST(a_source_that_is_left_out_leaves_the_native_frames),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
