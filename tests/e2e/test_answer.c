/* The rules on the host's time, each with its mended twin, and the screen that opens with them. */
#include "tests/support/harness.h"

#include <string.h>

#define MS INT64_C(1000000)

static json_t *finding_at(const char *marker, const char *rule)
{
    return row_at(table("findings"), "waits.c", marker, text("rule=%s", rule));
}

static const char *lead_at(int position, const char *marker)
{
    return text("\n%d. waits.c:%d  ", position, line_of("waits.c", marker));
}

static void assert_in_order(const char *screen, const char *const *parts)
{
    for (const char *rest = screen; *parts; parts++) {
        assert_contains(rest, *parts);
        rest = strstr(rest, *parts) + 1;
    }
}

TEST(the_screen_opens_with_the_time_and_the_line_to_change)
{
    const char *screen = profile("$PROGRAMS/waits sleeps").err;

    assert_in_order(screen,
                    (const char *[]){"\nMain thread  ", "blocked ", lead_at(1, "nap"), "up to ",
                                     "This line waited in usleep.", " | usleep(200 * 1000);",
                                     "\n   Sleep less", "This line waited in poll.", "\nLine ",
                                     "\nFunction ", "~CPU self", "profshim annotate", NULL});
    assert_in_range(occurrences(screen, "\n"), 20, 40);
    assert_contains(string(finding_at("nap", "blocked"), "remedy"), "Sleep less");
}

TEST(a_thread_that_the_main_one_waits_for_can_be_the_one_that_is_blocked)
{
    profile("$PROGRAMS/waits contends");
    assert_true(number(finding_at("contended", "blocked"), "saves_ns") > 90 * MS);
    assert_int_equal(json_array_size(table("findings")), 1);
}

TEST(time_that_the_user_cannot_save_here_is_no_finding)
{
    profile("$PROGRAMS/waits %s", (const char *)*state);
    assert_int_equal(json_array_size(table("findings")), 0);
}

TEST(a_rank_that_ends_early_saves_the_job_nothing)
{
    shell("mkdir r; PMI_RANK=0 $TOOL run -o r -- $PROGRAMS/waits pow;"
          "PMI_RANK=1 $TOOL run -o r -- $PROGRAMS/waits computes;"
          "sed -i 's/\"wall_ns\": *[0-9]*/\"wall_ns\":99000000000/' $(grep -l 'waits computes' "
          "r/*.json)");
    assert_int_equal(number(row(table_of("findings", "r"), "rule=hot-library-call"), "saves_ns"),
                     0);
}

TEST(without_samples_nothing_is_said_to_be_right)
{
    assert_lacks(profile("PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/waits stream").err, "Nothing looks wrong");
}

TEST(a_hot_call_of_the_maths_library_is_found)
{
    assert_contains(profile("$PROGRAMS/waits pow").err, lead_at(1, "pow"));
    assert_in_range(number(finding_at("pow", "hot-library-call"), "saves_ns"), 120 * MS,
                    number(row(table("processes"), "exit=0"), "wall_ns"));
}

TEST(memory_that_is_faulted_in_again_is_found_where_it_is_freed)
{
    assert_contains(profile("$PROGRAMS/waits churns").err, lead_at(1, "free"));
    json_t *finding = finding_at("free", "page-fault-churn");

    assert_contains(string(finding, "message"),
                    text("most at waits.c:%d", line_of("waits.c", "fill")));
    assert_true(number(finding, "saves_ns") >
                number(row(table("processes"), "exit=0"), "cpu_ns") / 2);
}

TEST(a_mended_twin_is_told_that_nothing_is_wrong)
{
    const char *screen = profile("$PROGRAMS/waits %s", (const char *)*state).err;

    assert_int_equal(json_array_size(table("findings")), 0);
    assert_in_order(
        screen, (const char *[]){"Nothing looks wrong", "\n1. waits.c:", "The hottest line", NULL});
}

TEST(without_debug_information_the_answer_has_functions_and_one_note)
{
    const char *screen = profile("$PROGRAMS/waits-no-g sleeps").err;

    assert_contains(screen, "\n1. nap+0x");
    assert_int_equal(occurrences(screen, "has no line numbers"), 1);
    assert_int_equal(occurrences(screen, " | "), 0);
}

TEST(a_source_that_has_changed_is_not_shown)
{
    shell("printf '#include <unistd.h>\\nint main(void) {\\nusleep(99000);\\n}\\n' >app.c; gcc -g "
          "app.c -o app");
    assert_contains(profile("./app").err, "3 | usleep(99000);");
    const char *screen = shell("sed -i 1d app.c; $TOOL report p.json").out;

    assert_contains(screen, "\n1. app.c:3  up to");
    assert_int_equal(occurrences(screen, " | "), 0);
    assert_int_equal(occurrences(screen, "has changed"), 1);
}

TEST(a_run_that_is_too_short_to_judge_gets_no_verdict)
{
    assert_int_equal(occurrences(profile("/bin/true").err, "Nothing looks wrong"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(the_screen_opens_with_the_time_and_the_line_to_change),
        E2E_TEST(a_thread_that_the_main_one_waits_for_can_be_the_one_that_is_blocked),
        E2E_TEST_OF(time_that_the_user_cannot_save_here_is_no_finding, "joins-a-reader"),
        E2E_TEST_OF(time_that_the_user_cannot_save_here_is_no_finding, "stream"),
        E2E_TEST_OF(time_that_the_user_cannot_save_here_is_no_finding, "background"),
        E2E_TEST(a_rank_that_ends_early_saves_the_job_nothing),
        E2E_TEST(without_samples_nothing_is_said_to_be_right),
        E2E_TEST(a_hot_call_of_the_maths_library_is_found),
        E2E_TEST(memory_that_is_faulted_in_again_is_found_where_it_is_freed),
        E2E_TEST_OF(a_mended_twin_is_told_that_nothing_is_wrong, "computes"),
        E2E_TEST_OF(a_mended_twin_is_told_that_nothing_is_wrong, "multiplies"),
        E2E_TEST_OF(a_mended_twin_is_told_that_nothing_is_wrong, "fills-once"),
        E2E_TEST_OF(a_mended_twin_is_told_that_nothing_is_wrong, "joins"),
        E2E_TEST_OF(a_mended_twin_is_told_that_nothing_is_wrong, "idle-worker"),
        E2E_TEST_OF(a_mended_twin_is_told_that_nothing_is_wrong, "times-a-worker"),
        E2E_TEST_OF(a_mended_twin_is_told_that_nothing_is_wrong, "beside-a-reader"),
        E2E_TEST(without_debug_information_the_answer_has_functions_and_one_note),
        E2E_TEST(a_source_that_has_changed_is_not_shown),
        E2E_TEST(a_run_that_is_too_short_to_judge_gets_no_verdict),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
