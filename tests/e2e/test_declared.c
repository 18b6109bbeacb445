/* `declare`: the host's model and the table of a real libgomp must both be what the driver sees. */
#include "tests/support/harness.h"

static bool offloads(const char *program)
{
    return strstr(program, "offload") != NULL;
}

/* Returns the mappings. */
static json_t *run(const char *program, const char *scenario)
{
    require_program(program, "gcc-offload-nvptx and the CUDA 13 toolkit");
    profile("%s $PROGRAMS/%s %s",
            offloads(program) ? "LD_LIBRARY_PATH=$STANDIN" : "ACC_DEVICE_TYPE=host", program,
            scenario);
    if (offloads(program)) {
        assert_int_equal(column_sum(table("sites"), "d2h_bytes"),
                         number(row(table("transfers"), "direction=d2h"), "bytes"));
    }
    return table("mappings");
}

static void assert_only_plain_is_mapped(json_t *mappings)
{
    assert_int_equal(json_array_size(mappings), 1);
    row(mappings, "name=plain|h2d_bytes=8000|d2h_bytes=8000");
    assert_int_equal(json_array_size(table("findings")), 0);
}

TEST(no_clause_maps_a_declared_global)
{
    assert_only_plain_is_mapped(run(*state, "globals"));
    assert_int_equal(column_sum(table("sites"), "h2d_bytes"), 8000);
    row_at(table("sites"), "declared.c", "update", "d2h_bytes=80");
}

TEST(it_is_still_present_after_a_shutdown)
{
    assert_only_plain_is_mapped(run(*state, "after-shutdown"));
}

TEST(a_stripped_library_that_is_loaded_later_may_declare_it)
{
    profile("DECLARED_LIBRARY=$PROGRAMS/libdeclared.so $PROGRAMS/declared library");
    assert_only_plain_is_mapped(table("mappings"));
}

TEST(without_the_compilers_list_an_update_gives_it_away)
{
    shell("objcopy --rename-section .gnu.offload_vars=.other $PROGRAMS/declared unlisted");
    profile("./unlisted relied-on");
    assert_only_plain_is_mapped(table("mappings"));
}

TEST(clauses_map_a_linked_global)
{
    json_t *mappings = run(*state, "link");

    assert_int_equal(json_array_size(mappings), 4);
    assert_int_equal(count_rows(mappings, "name=linked|h2d_bytes=8000|d2h_bytes=8080"), 2);
    row_at(mappings, "declared.c", "fill", "name=linked|h2d_bytes=8000|d2h_bytes=8000");
    row_at(mappings, "declared.c", "part", "name=linked|bytes=1600|h2d_bytes=1680|d2h_bytes=0");
    assert_int_equal(count_rows(mappings, "end_ns="), 0);
}

TEST(a_function_maps_its_own_variables_at_each_call)
{
    json_t *mappings = run(*state, "locals");

    assert_int_equal(count_rows(mappings, "name=scratch|h2d_bytes=0|d2h_bytes=0"), 2);
    assert_int_equal(count_rows(mappings, "name=both|h2d_bytes=8000|d2h_bytes=8000"), 2);
    assert_int_equal(count_rows(mappings, "name=out|h2d_bytes=0|d2h_bytes=8000"), 2);
}

TEST(of_a_modules_variables_only_the_allocatables_array_is_mapped)
{
    json_t *mappings = run(*state, "");

    row_at(mappings, "declared.f90", "grown",
           "name=declared_fields::grown|h2d_bytes=2400|d2h_bytes=2400");
    assert_int_equal(count_rows(mappings, "bytes=1600|h2d_bytes=0"), 1);
    assert_int_equal(count_rows(mappings, "name=declared_fields::grown (descriptor)"), 0);
    assert_int_equal(column_sum(mappings, "d2h_bytes"), 2400);
    assert_int_equal(json_array_size(table("findings")), 0);
}

#define ON_BOTH(name, program) E2E_TEST_OF(name, program), E2E_TEST_OF(name, program "-offload")

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(no_clause_maps_a_declared_global, "declared"),
        ON_BOTH(it_is_still_present_after_a_shutdown, "declared"),
        E2E_TEST(a_stripped_library_that_is_loaded_later_may_declare_it),
        E2E_TEST(without_the_compilers_list_an_update_gives_it_away),
        ON_BOTH(clauses_map_a_linked_global, "declared"),
        ON_BOTH(a_function_maps_its_own_variables_at_each_call, "declared"),
        ON_BOTH(of_a_modules_variables_only_the_allocatables_array_is_mapped, "fortran-declared"),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
