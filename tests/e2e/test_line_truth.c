/* The times in `lines`, beside those that each line is known to take. */
#include "tests/support/harness.h"

enum {
    MS = 1000 * 1000
};

static json_t *lines_of(const char *program, const char *arguments)
{
    require_program(program, "the compiler of that build");
    profile("PROFSHIM_SAMPLE_HZ=2000 $PROGRAMS/%s %s", program, arguments);
    return table("lines");
}

static void assert_about(json_t *line, const char *column, int64_t ms)
{
    assert_in_range(number(line, column), ms * MS * 70 / 100, ms * MS * 130 / 100);
}

TEST(each_line_gets_its_time_through_inlining)
{
    json_t *lines = lines_of(*state, "");

    assert_about(row_at(lines, "lines.c", "inner", "function=inner"), "cpu_self_ns", 120);
    assert_about(row_at(lines, "lines.c", "outer", "function=outer"), "cpu_self_ns", 30);
    assert_about(row_at(lines, "lines.c", "main", "function=main"), "cpu_self_ns", 90);
    assert_about(row_at(lines, "lines.c", "elsewhere", "function=work_elsewhere"), "cpu_self_ns",
                 60);
    assert_about(row_at(lines, "lines.c", "first-call", "function=outer"), "cpu_total_ns", 60);
    assert_about(row_at(lines, "lines.c", "outer-call", "function=main"), "cpu_total_ns", 150);
    assert_about(row_at(lines, "lines.c", "elsewhere-call", "function=main"), "cpu_total_ns", 60);
}

TEST(so_does_each_line_of_fortran)
{
    json_t *lines = lines_of("lines-fortran", "");

    assert_about(row_at(lines, "lines.f90", "inner", "function=inner"), "cpu_self_ns", 120);
    assert_about(row_at(lines, "lines.f90", "main", "function=lines"), "cpu_self_ns", 90);
}

TEST(code_at_line_0_stays_its_functions_own)
{
    json_t *line = row(lines_of("lines-clang-lto", "without-line"), "function=without_line");

    assert_about(line, "cpu_self_ns", 60);
    assert_true(is_null(line, "line"));
    assert_contains(string(line, "file"), "/lines.c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(each_line_gets_its_time_through_inlining, "lines-gcc"),
        E2E_TEST_OF(each_line_gets_its_time_through_inlining, "lines-gcc-lto"),
        E2E_TEST_OF(each_line_gets_its_time_through_inlining, "lines-clang-lto"),
        E2E_TEST(so_does_each_line_of_fortran),
        E2E_TEST(code_at_line_0_stays_its_functions_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
