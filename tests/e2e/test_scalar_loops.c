/* The rule scalar-loop, on real runs of tests/programs/loops.c and loops.f90. */
#include "tests/support/harness.h"

#include <string.h>

#define OFTEN "PROFSHIM_SAMPLE_HZ=2000"
#define CAN_GAIN "polynomial sum_of_polynomials roots clamped many_arrays fields"
#define CANNOT_GAIN "triad dot recurrence gathered short_rows until_negative into_element"
#define RULE "rule=scalar-loop"

static json_t *findings_of(const char *program, const char *arguments)
{
    require_program(program, "the compiler of that build");
    profile(OFTEN " OMP_NUM_THREADS=1 $PROGRAMS/%s %s", program, arguments);
    return table("findings");
}

static const char *message_at(json_t *findings, const char *kernel)
{
    return string(row_at(findings, "loop_kernels.c", kernel, RULE), "message");
}

static json_t *stored_loops(void)
{
    json_t *whole = json_loads(shell("cat p.json").out, 0, NULL);
    json_t *loops =
        json_object_get(json_array_get(json_object_get(whole, "processes"), 0), "loops");

    json_incref(loops);
    json_decref(whole);
    return loops;
}

TEST(each_obstacle_has_its_remedy_at_the_loops_own_line)
{
    json_t *findings = findings_of("loops-O2", "1 " CAN_GAIN);

    assert_contains(message_at(findings, "polynomial"), "computes one double at a time");
    assert_contains(message_at(findings, "polynomial"), "In the way: -O2. Compile with -O3");
    assert_contains(message_at(findings, "sum_of_polynomials"), "`#pragma omp simd reduction(");
    assert_contains(message_at(findings, "roots"), "-fno-math-errno");
    assert_contains(message_at(findings, "clamped"), "-ffast-math. Rounding will change");
    assert_contains(message_at(findings, "many_arrays"), "`#pragma omp simd` if its arrays do not");
    assert_contains(message_at(findings, "fields"), "Give each field an array of its own");
}

TEST(the_remedies_mend_them)
{
    assert_int_equal(count_rows(findings_of("loops-mended", "1 " CAN_GAIN), RULE), 0);
}

TEST(a_loop_that_the_compiler_vectorised_is_left_alone)
{
    json_t *findings = findings_of(*state, "1 polynomial roots");

    assert_int_equal(count_rows(findings, RULE), 1);
    assert_contains(message_at(findings, "roots"), "In the way: sqrt setting errno.");
}

TEST(loops_that_cannot_gain_get_no_finding)
{
    json_t *findings = findings_of("loops-O2", "1 " CANNOT_GAIN);
    json_t *loops = stored_loops();
    size_t count = json_array_size(loops);

    json_decref(loops);
    assert_int_equal(count, occurrences(CANNOT_GAIN, " ") + 1);
    assert_int_equal(count_rows(findings, RULE), 0);
}

TEST(unoptimised_code_is_told_by_its_instructions)
{
    json_t *findings = findings_of("loops-O0", "1 polynomial polynomial triad recurrence");

    assert_int_equal(count_rows(findings, RULE), 1);
    assert_contains(message_at(findings, "polynomial"),
                    "of 2 loops that were compiled without optimisation. Compile with -O3");
}

TEST(without_debug_information_the_finding_has_an_offset)
{
    json_t *finding = row(findings_of("loops-no-g", "1 roots"), RULE "|function=roots");

    assert_true(number(finding, "offset") > 0);
}

TEST(threads_that_run_side_by_side_save_only_one_threads_time)
{
    json_t *finding = row(findings_of("loops-O2", "3 polynomial"), RULE);
    int64_t cpu_ns = number(row(table("functions"), "function=polynomial"), "cpu_self_ns");
    json_t *times = table("time");
    int64_t runnable_ns = 0;

    for (size_t i = 0; i < json_array_size(times); i++) {
        json_t *part = json_array_get(times, i);
        runnable_ns += strcmp(string(part, "category"), "runnable") == 0 ? number(part, "ns") : 0;
    }
    assert_in_range(number(finding, "saves_ns"), cpu_ns / 10, (cpu_ns + runnable_ns) / 2);
}

TEST(a_directives_loop_is_found_at_the_directive)
{
    json_t *finding = row_at(findings_of("loops-fortran", ""), "loops.f90", "directive", RULE);

    assert_contains(string(finding, "remedy"), "`!$omp simd reduction(");
    assert_int_equal(count_rows(findings_of("loops-fortran-mended", ""), RULE), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(each_obstacle_has_its_remedy_at_the_loops_own_line),
        E2E_TEST(the_remedies_mend_them),
        E2E_TEST_OF(a_loop_that_the_compiler_vectorised_is_left_alone, "loops-O3"),
        E2E_TEST_OF(a_loop_that_the_compiler_vectorised_is_left_alone, "loops-clang"),
        E2E_TEST(loops_that_cannot_gain_get_no_finding),
        E2E_TEST(unoptimised_code_is_told_by_its_instructions),
        E2E_TEST(without_debug_information_the_finding_has_an_offset),
        E2E_TEST(threads_that_run_side_by_side_save_only_one_threads_time),
        E2E_TEST(a_directives_loop_is_found_at_the_directive),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
