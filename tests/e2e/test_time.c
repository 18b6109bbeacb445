/* Where the wall time went: the tables `time`, `lines` and `library-calls`. */
#include "tests/support/harness.h"

#include <stdio.h>
#include <stdlib.h>

#define MS INT64_C(1000000)

static json_t *at(const char *name, const char *marker)
{
    return row_at(table(name), "waits.c", marker, "");
}

static int64_t of_main_thread(const char *category)
{
    const char *conditions = text("scope=thread|main=1|category=%s", category);

    return count_rows(table("time"), conditions) ? number(row(table("time"), conditions), "ns") : 0;
}

static int64_t of_process(const char *column)
{
    return number(json_array_get(table("processes"), 0), column);
}

/* A line has its wait for a CPU after waking too, which a busy machine makes long. */
static void assert_blocked(json_t *line, int64_t least_ms, int64_t most_ms)
{
    assert_in_range(number(line, "blocked_ns"), least_ms * MS,
                    most_ms * MS + of_main_thread("runnable"));
}

TEST(a_threads_parts_add_up_to_its_life)
{
    profile("%s $PROGRAMS/waits sleeps", (const char *)*state);
    int64_t cpu_ns = of_main_thread("compute") + of_main_thread("system");

    assert_in_range(column_sum(table("time"), "ns"), of_process("wall_ns") - 10 * MS,
                    of_process("wall_ns"));
    assert_in_range(of_main_thread("blocked"), 290 * MS, 360 * MS);
    assert_in_range(cpu_ns + of_main_thread("profshim"), 98 * MS, of_process("cpu_ns") + MS);
    assert_blocked(row_at(table("lines"), "waits.c", "nap", "function=nap"), 199, 230);
    assert_blocked(
        row_at(table("library-calls"), "waits.c", "poll", "callee=poll|library=libc.so.6"), 99,
        130);
}

TEST(sleep_inside_stdio_goes_to_the_function_that_was_called)
{
    profile("$PROGRAMS/waits stream");
    assert_blocked(row_at(table("library-calls"), "waits.c", "fgets", "callee=fgets"), 100, 250);
}

TEST(a_long_call_that_keeps_the_cpu_is_not_blocked)
{
    profile("%s $PROGRAMS/waits zeroes", (const char *)*state);
    assert_in_range(column_sum(table("lines"), "blocked_ns"), 0, 40 * MS);
    assert_in_range(of_main_thread("blocked"), 195 * MS, 300 * MS);
    assert_true(of_main_thread("system") > of_main_thread("compute"));
}

TEST(brief_sleeps_are_not_given_to_long_ones)
{
    long brief_us = 0;
    long long_us = 0;

    assert_int_equal(sscanf(profile("%s $PROGRAMS/waits brief", (const char *)*state).out,
                            "%ld %ld", &brief_us, &long_us),
                     2);
    assert_in_range(number(at("lines", "brief"), "blocked_ns"), brief_us * 600, brief_us * 1250);
    assert_in_range(number(at("lines", "long"), "blocked_ns"), long_us * 800, long_us * 1020);
}

TEST(a_call_that_is_preempted_has_not_slept)
{
    profile("$PROGRAMS/waits preempted");
    json_t *lines = table("lines");

    assert_true(number(at("lines", "take"), "blocked_ns") > 0);
    if (count_rows(lines, text("line=%d", line_of("waits.c", "give"))) > 0) {
        assert_true(number(at("lines", "give"), "blocked_ns") <
                    number(at("lines", "pause"), "blocked_ns") / 20);
    }
}

TEST(a_handlers_sleep_is_not_counted_again_for_the_call_that_it_interrupts)
{
    profile("$PROGRAMS/waits interrupted");
    assert_blocked(at("lines", "handler"), 59, 80);
    assert_blocked(at("lines", "interrupted"), 40, 130);
    assert_true(column_sum(table("lines"), "blocked_ns") <= of_process("wall_ns"));
}

TEST(a_robust_mutex_that_is_lost_stays_unlocked)
{
    profile_like_bare("$PROGRAMS/waits robust");
}

TEST(a_librarys_own_names_are_not_taken_for_libcs)
{
    shell("echo 'int pause, wait; double splice(double a, double b) { pause = wait = 1; return a + "
          "b; }' >lib.c;"
          "echo 'double splice(double, double); int main(void) { return splice(1.5, 2) != 3.5; }' "
          ">app.c;"
          "gcc -shared -fPIC lib.c -o libown.so && gcc app.c ./libown.so -o app");
    profile_like_bare("./app");
}

/* With another version than libc's, a wrapper would never be called. */
TEST(each_version_that_is_exported_is_one_of_libcs)
{
    struct outcome run = shell("names() { nm -D --defined-only \"$1\" | cut -d' ' -f3 | sed "
                               "'s/@@/@/' | grep @GLIBC | sort; };"
                               "names $(gcc -print-file-name=libc.so.6) >libc; names $SHIM >ours;"
                               "grep -vxFf libc ours; sed 's/@.*/@/; s/^/^/' ours | grep -f - libc "
                               "| grep -vxFf ours | grep -v pthread_cond; wc -l <ours");

    assert_in_range(strtol(run.out, NULL, 10), 70, 100);
}

TEST(a_sleeping_thread_can_be_cancelled)
{
    profile("$PROGRAMS/waits cancels");
    assert_true(number(row(table("time"), "main=0|category=blocked"), "ns") > 100 * MS);
}

TEST(waiting_for_a_thread_that_works_takes_none_of_the_wall_time)
{
    profile("$PROGRAMS/waits joins");
    assert_true(number(at("lines", "join"), "blocked_ns") > 150 * MS);
    assert_true(number(at("lines", "join"), "wall_ns") < of_process("wall_ns") / 4);
    /* Its four threads ran one after another. */
    assert_in_range(number(at("lines", "work"), "wall_ns"),
                    number(at("lines", "work"), "cpu_self_ns") - 10, of_process("wall_ns"));
}

TEST(locks_and_conditions_are_blocked_time)
{
    profile("$PROGRAMS/waits idle-worker");
    assert_true(
        number(row_at(table("library-calls"), "waits.c", "lock", "callee=pthread_mutex_lock"),
               "blocked_ns") > 50 * MS);
    assert_true(
        number(row_at(table("library-calls"), "waits.c", "condition", "callee=pthread_cond_wait"),
               "blocked_ns") > 50 * MS);
    assert_int_equal(number(at("lines", "condition"), "wall_ns"), 0);
}

TEST(a_line_has_the_time_of_the_library_function_that_it_calls)
{
    profile("$PROGRAMS/waits pow");
    json_t *call = row_at(table("library-calls"), "waits.c", "pow", "callee=pow|library=libm.so.6");

    assert_in_range(number(call, "cpu_ns"), 120 * MS, number(at("lines", "pow"), "cpu_self_ns"));
    assert_string_equal(string(at("lines", "pow"), "mostly_in"), "pow");
    assert_int_equal(column_sum(table("lines"), "cpu_self_ns"), of_process("cpu_ns"));
}

TEST(a_library_without_lines_is_charged_to_the_line_that_called_it)
{
    shell("echo 'void spin(void) { for (volatile long i = 0; i < 200000000; i++); }' >lib.c;"
          "printf 'void spin(void);\\nint main(void) {\\nspin();\\n}\\n' >app.c;"
          "gcc -shared -fPIC lib.c -o libspin.so && gcc -g app.c ./libspin.so -o app");
    profile("./app");
    int64_t ns = number(row(table("functions"), "function=spin"), "cpu_self_ns");

    assert_int_equal(count_rows(table("lines"), "function=spin"), 0);
    assert_int_equal(
        number(row(table("library-calls"), "line=3|library=libspin.so|callee=spin"), "cpu_ns"), ns);
    assert_true(number(row(table("lines"), "function=main|line=3"), "cpu_self_ns") >= ns);
}

TEST(system_time_is_apart_from_user_time)
{
    profile("$PROGRAMS/waits churns");
    assert_true(of_main_thread("system") > of_main_thread("compute"));
    assert_true(number(at("lines", "fill"), "system_ns") >
                number(at("lines", "fill"), "cpu_self_ns") / 2);
}

TEST(without_debug_information_a_line_is_a_function_and_an_offset)
{
    profile("$PROGRAMS/waits-no-g sleeps");
    json_t *line = row(table("library-calls"), "callee=poll|function=sleeps|module=waits-no-g");

    assert_true(is_null(line, "line") && number(line, "offset") > 0);
}

TEST(blocked_time_by_line_can_be_left_out)
{
    profile("PROFSHIM_RUNTIMES=-blocking $PROGRAMS/waits sleeps");
    assert_true(is_null(at("lines", "work"), "blocked_ns"));
    assert_in_range(of_main_thread("blocked"), 290 * MS, 360 * MS);
}

TEST(a_function_that_is_timed_can_still_be_wrapped)
{
    profile("PROFSHIM_WRAP=poll,pthread_mutex_lock $PROGRAMS/waits sleeps");
    assert_true(number(row(table("sites"), "api=poll|calls=1"), "total_ns") >= 100 * MS);
    assert_blocked(at("lines", "poll"), 99, 130);
}

TEST(a_stored_profile_has_lines_but_no_blocked_time)
{
    const char *stored = text("%s/tests/fixtures/format-1.json", getenv("PWD"));
    json_t *lines = table_of("lines", stored);

    assert_true(is_null(json_array_get(lines, 0), "blocked_ns"));
    assert_int_equal(count_rows(table_of("time", stored), "scope=thread"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(a_threads_parts_add_up_to_its_life, ""),
        E2E_TEST_OF(a_threads_parts_add_up_to_its_life, "PROFSHIM_SAMPLE_HZ=0"),
        E2E_TEST(sleep_inside_stdio_goes_to_the_function_that_was_called),
        E2E_TEST_OF(a_long_call_that_keeps_the_cpu_is_not_blocked, ""),
        E2E_TEST_OF(a_long_call_that_keeps_the_cpu_is_not_blocked, "PROFSHIM_SAMPLE_HZ=0"),
        E2E_TEST_OF(brief_sleeps_are_not_given_to_long_ones, ""),
        E2E_TEST_OF(brief_sleeps_are_not_given_to_long_ones, "PROFSHIM_SAMPLE_HZ=0"),
        E2E_TEST(a_call_that_is_preempted_has_not_slept),
        E2E_TEST(a_handlers_sleep_is_not_counted_again_for_the_call_that_it_interrupts),
        E2E_TEST(a_robust_mutex_that_is_lost_stays_unlocked),
        E2E_TEST(a_librarys_own_names_are_not_taken_for_libcs),
        E2E_TEST(each_version_that_is_exported_is_one_of_libcs),
        E2E_TEST(a_sleeping_thread_can_be_cancelled),
        E2E_TEST(waiting_for_a_thread_that_works_takes_none_of_the_wall_time),
        E2E_TEST(locks_and_conditions_are_blocked_time),
        E2E_TEST(a_line_has_the_time_of_the_library_function_that_it_calls),
        E2E_TEST(a_library_without_lines_is_charged_to_the_line_that_called_it),
        E2E_TEST(system_time_is_apart_from_user_time),
        E2E_TEST(without_debug_information_a_line_is_a_function_and_an_offset),
        E2E_TEST(blocked_time_by_line_can_be_left_out),
        E2E_TEST(a_function_that_is_timed_can_still_be_wrapped),
        E2E_TEST(a_stored_profile_has_lines_but_no_blocked_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
