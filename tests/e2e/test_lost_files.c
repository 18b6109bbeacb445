/* Programs and libraries that are deleted or rebuilt before the report is made. */
#include "tests/support/harness.h"

#define WITH_AND_WITHOUT_ID(name)                                                                  \
    E2E_TEST_OF(name, "vanishing"), E2E_TEST_OF(name, "vanishing-no-id")

/* `other` is the second build of the program or, with ".so", of the library. */
static void copy_files(const char *build, const char *other)
{
    struct outcome copied = shell("b=$PROGRAMS/%s; cp $b-first app && cp $b-first.so plugin.so && "
                                  "cp $b-second%s other",
                                  build, other);

    assert_int_equal(copied.status, 0);
}

static void assert_named(const char *function)
{
    row_at(table("sites"), "hosts/vanishing.c", "work", text("function=%s|calls=1", function));
    assert_true(number(row(table("functions"), text("function=%s", function)), "cpu_self_ns") > 0);
}

static void run_and_assert_named(void **state, const char *scenario)
{
    copy_files(*state, "");
    assert_int_equal(occurrences(profile("./app %s", scenario).err, "is gone"), 0);
    assert_named("first_build");
}

TEST(a_deleted_program_keeps_its_names_and_lines)
{
    run_and_assert_named(state, "deleted");
}

TEST(a_rebuilt_program_keeps_its_own)
{
    run_and_assert_named(state, "rebuilt");
}

TEST(a_library_may_be_unlinked_before_it_first_runs)
{
    run_and_assert_named(state, "unlinked");
}

TEST(a_library_may_come_from_memory_and_be_unloaded)
{
    run_and_assert_named(state, "from-memory");
}

TEST(each_build_of_a_reloaded_library_keeps_its_own)
{
    static const char *const scenarios[] = {"reloaded", "generated", "backdated"};

    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        copy_files(*state, ".so");
        profile("./app %s", scenarios[i]);
        assert_named("first_build");
        assert_named("second_build");
    }
}

TEST(a_deleted_program_may_be_killed)
{
    copy_files("vanishing", "");
    assert_int_equal(shell("$TOOL run -o p.json -- ./app killed").status, 137);
    assert_named("first_build");
}

TEST(a_large_library_keeps_its_names_at_least)
{
    copy_files("vanishing", "");
    shell("cp $PROGRAMS/vanishing-large.so plugin.so");
    assert_contains(profile("./app from-memory").err, "room to");
    row(table("sites"), "function=first_build|calls=1|line=");
}

TEST(a_build_made_after_the_run_lends_no_names)
{
    copy_files(*state, "");
    shell("cp $SHIM . && PROFSHIM_OUTPUT=p.json LD_PRELOAD=./libprofshim.so ./app staying");
    row(table_of("sites", "p.rec"), "function=first_build");
    shell("cp other app");
    json_t *functions = table_of("functions", "p.rec");

    assert_int_equal(count_rows(functions, "function=second_build"), 0);
    assert_true(number(row(functions, "function=[app]"), "cpu_self_ns") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_AND_WITHOUT_ID(a_deleted_program_keeps_its_names_and_lines),
        WITH_AND_WITHOUT_ID(a_rebuilt_program_keeps_its_own),
        WITH_AND_WITHOUT_ID(a_library_may_be_unlinked_before_it_first_runs),
        WITH_AND_WITHOUT_ID(a_library_may_come_from_memory_and_be_unloaded),
        WITH_AND_WITHOUT_ID(each_build_of_a_reloaded_library_keeps_its_own),
        E2E_TEST(a_deleted_program_may_be_killed),
        E2E_TEST(a_large_library_keeps_its_names_at_least),
        WITH_AND_WITHOUT_ID(a_build_made_after_the_run_lends_no_names),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
