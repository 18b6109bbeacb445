/* Call sites, call paths and their names, by way of regions. */
#include "tests/support/harness.h"

#include <math.h>
#include <stdio.h>

static int64_t calls_by(json_t *paths, const char *path)
{
    return number(row(paths, text("path=main;run_scenario;%s|api=leaf", path)), "calls");
}

TEST(calls_are_charged_to_their_line_and_path)
{
    require_program(*state, "the compiler of this build");
    profile("$PROGRAMS/%s paths", (char *)*state);
    json_t *sites = table("sites");
    json_t *paths = table("paths");

    json_t *leaf = row(
        sites, text("function=leaf|kind=region|api=leaf|line=%d", line_of("regions.c", "leaf")));
    assert_int_equal(number(leaf, "calls"), 102);
    assert_contains(string(leaf, "file"), "/tests/programs/regions.c");
    row(sites, text("function=inlined|calls=30|line=%d", line_of("regions.c", "inlined")));
    row(sites, "function=main|kind=main|api=main|calls=1");

    assert_int_equal(calls_by(paths, "paths;left;leaf"), 30);
    assert_int_equal(calls_by(paths, "paths;right;leaf"), 10);
    assert_int_equal(calls_by(paths, "paths;variable_frame;leaf"), 30);
    assert_int_equal(calls_by(paths, "paths;realigned_frame;leaf"), 30);
    assert_int_equal(calls_by(paths, "paths;recurse;recurse;recurse;leaf"), 1);
    assert_int_equal(calls_by(paths, "paths;interrupted;on_signal;leaf"), 1);
    row(paths, "path=main;run_scenario;paths;inlined|calls=30");
}

TEST(without_debug_information_a_site_is_function_and_offset)
{
    struct outcome run = profile("$PROGRAMS/regions-no-g paths");
    json_t *leaf = row(table("sites"), "function=leaf|calls=102|file=|line=|module=regions-no-g");

    assert_in_range(number(leaf, "offset"), 1, 100);
    assert_contains(run.err, text("leaf+0x%x", (unsigned)number(leaf, "offset")));
    assert_contains(run.err, "compile it with -g");
}

TEST(without_symbols_a_site_is_module_and_offset)
{
    struct outcome symbols =
        shell("nm $PROGRAMS/regions-no-g | sed -n 's/^0*\\(.*\\) t leaf$/\\1/p'");
    const char *address = text("%.*s", (int)strcspn(symbols.out, "\n"), symbols.out);

    profile("$PROGRAMS/regions-stripped paths");
    row(table("sites"), text("function=regions-stripped+0x%s|calls=102", address));
    row(table("sites"), "function=main|kind=main");
}

TEST(a_separate_debug_file_is_used)
{
    shell("cp $PROGRAMS/regions-O2 app && objcopy --only-keep-debug app app.debug && strip app && "
          "objcopy --add-gnu-debuglink=app.debug app");
    profile("./app paths");
    row(table("sites"), text("function=leaf|line=%d", line_of("regions.c", "leaf")));
}

TEST(a_rebuilt_program_does_not_lend_its_names)
{
    shell("cp $PROGRAMS/endings app");
    preload("./app kill");
    shell("cp $PROGRAMS/regions-O2 app");

    assert_contains(shell("$TOOL report p.rec").out, "has been rebuilt");
    assert_contains(string(row(table_of("sites", "p.rec"), "calls=25"), "function"), "app+0x");
}

TEST(regions_nest_and_take_their_names_by_content)
{
    profile("$PROGRAMS/regions-O2 nested");
    json_t *sites = table("sites");
    int line = line_of("regions.c", "phase");
    int64_t phases = number(row(sites, text("api=phase 0|calls=3|line=%d", line)), "total_ns") +
                     number(row(sites, text("api=phase 1|calls=3|line=%d", line)), "total_ns");

    assert_true(number(row(sites, "api=outer|calls=1"), "total_ns") >= phases);
    assert_true(phases >= number(row(sites, "api=leaf|calls=6"), "total_ns"));
    row(table("paths"), "api=leaf|regions=outer;phase 1|calls=3");
}

TEST(times_agree_with_the_programs_own_clock)
{
    const int64_t clock_error = 50000;
    char *printed = (char *)profile("$PROGRAMS/regions-O2 timed").out;
    json_t *sleep = row(table("sites"), "api=sleep|calls=2");
    int64_t inside = 0;
    int64_t outside = 0;

    for (int turn = 0; turn < 2; turn++) {
        outside -= strtoll(printed, &printed, 10);
        inside -= strtoll(printed, &printed, 10);
        inside += strtoll(printed, &printed, 10);
        outside += strtoll(printed, &printed, 10);
    }
    int64_t total = number(sleep, "total_ns");
    int64_t spread = number(sleep, "max_ns") - number(sleep, "min_ns");
    assert_in_range(total, inside - clock_error, outside + clock_error);
    assert_in_range(number(sleep, "min_ns") + number(sleep, "max_ns"), total - 2, total + 2);
    assert_int_equal(number(sleep, "mean_ns"), total / 2);
    assert_true(fabs(real(sleep, "std_pct") - 100.0 * (double)spread / (double)total) < 0.01);
}

TEST(every_thread_is_measured)
{
    profile("$PROGRAMS/%s threads", (char *)*state);
    json_t *threads = table("threads");

    row(table("paths"), "path=posix_worker;leaf|api=leaf|calls=20000");
    row(table("paths"), "path=c11_worker;leaf|api=leaf|calls=1500");
    assert_int_equal(column_sum(threads, "threads"), 1505);
    /* A thread that starts before the last one is quite gone gets a row of its own. */
    assert_in_range(json_array_size(threads), 1024, 1040);
    assert_true(number(row(table("processes"), ""), "page-faults") > 0);
}

TEST(unbalanced_regions_are_explained)
{
    struct outcome run = profile("$PROGRAMS/regions-O2 unbalanced");
    json_t *sites = table("sites");

    assert_int_equal(occurrences(run.err, "had no region to end"), 1);
    assert_contains(run.err, "nested deeper than 126");
    row(sites, "api=(null)|calls=1");
    row(sites, "api=deep|calls=126");
    row(sites, "api=never ended|calls=1");
    row(sites, "kind=main|calls=1");
}

TEST(the_header_does_nothing_without_the_library)
{
    struct outcome run = shell("$PROGRAMS/regions-no-pie paths && $PROGRAMS/regions-static paths");

    assert_int_equal(run.status, 0);
    assert_string_equal(run.err, "");
    assert_string_equal(files(), "");
}

TEST(cpp_names_are_demangled_and_overloads_kept_apart)
{
    profile("$PROGRAMS/classes");
    json_t *functions = table("functions");

    row(table("sites"),
        text("function=physics::Grid<double>::advance|line=%d", line_of("classes.cpp", "advance")));
    row(table("sites"), "function=Local::step|api=local");
    row(table("sites"),
        text("function=main::lambda@%d|api=in a lambda", line_of("classes.cpp", "first-lambda")));
    row(table("sites"),
        text("function=main::lambda@%d|api=in another", line_of("classes.cpp", "second-lambda")));
    assert_int_equal(count_rows(functions, "function=physics::overloaded"), 2);
    assert_true(number(row(functions, "function=physics::sort_numbers"), "cpu_self_ns") > 100e6);
}

TEST(a_library_at_an_unloaded_ones_address_keeps_its_own_names)
{
    profile("$PROGRAMS/loader $PROGRAMS/plugin-one.so $PROGRAMS/plugin-two.so "
            "$PROGRAMS/plugin-one.so");
    json_t *functions = table("functions");

    row(table("paths"), "path=main;plugin_main;work_one|api=plugin|calls=2");
    row(table("paths"), "path=main;plugin_main;work_two|api=plugin|calls=1");
    assert_in_range(number(row(functions, "function=work_one"), "cpu_total_ns"), 80e6, 160e6);
    assert_in_range(number(row(functions, "function=work_two"), "cpu_total_ns"), 30e6, 90e6);
}

TEST(a_known_call_makes_no_system_call)
{
    profile("PROFSHIM_EVENTS=none PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/%s no-system-calls",
            (char *)*state);
    row(table_of("sites", "p.rec"), "api=leaf|calls=2000");
}

TEST(memory_and_file_do_not_grow_with_calls)
{
    const char *command =
        "PROFSHIM_EVENTS=none PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/regions-O2 many-calls";
    long few_kib = strtol(preload("CALLS=10 %s", command).out, NULL, 10);
    const char *few_file = shell("wc -c < p.rec").out;
    long many_kib = strtol(preload("CALLS=5000000 %s", command).out, NULL, 10);

    row(table_of("sites", "p.rec"), "api=leaf|calls=5000000");
    assert_string_equal(shell("wc -c < p.rec").out, few_file);
    assert_in_range(many_kib, 1, few_kib + 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(calls_are_charged_to_their_line_and_path, "regions-O0"),
        E2E_TEST_OF(calls_are_charged_to_their_line_and_path, "regions-O2"),
        E2E_TEST_OF(calls_are_charged_to_their_line_and_path, "regions-no-pie"),
        E2E_TEST_OF(calls_are_charged_to_their_line_and_path, "regions-clang"),
        E2E_TEST(without_debug_information_a_site_is_function_and_offset),
        E2E_TEST(without_symbols_a_site_is_module_and_offset),
        E2E_TEST(a_separate_debug_file_is_used),
        E2E_TEST(a_rebuilt_program_does_not_lend_its_names),
        E2E_TEST(regions_nest_and_take_their_names_by_content),
        E2E_TEST(times_agree_with_the_programs_own_clock),
        E2E_TEST_OF(every_thread_is_measured, "regions-O0"),
        E2E_TEST_OF(every_thread_is_measured, "regions-O2"),
        E2E_TEST(unbalanced_regions_are_explained),
        E2E_TEST(the_header_does_nothing_without_the_library),
        E2E_TEST(cpp_names_are_demangled_and_overloads_kept_apart),
        E2E_TEST(a_library_at_an_unloaded_ones_address_keeps_its_own_names),
        E2E_TEST_OF(a_known_call_makes_no_system_call, "regions-O0"),
        E2E_TEST_OF(a_known_call_makes_no_system_call, "regions-O2"),
        E2E_TEST(memory_and_file_do_not_grow_with_calls),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
