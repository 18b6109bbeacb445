/* A profile keeps whole stacks and threads, and a report chooses whose code is whose. */
#include "tests/support/harness.h"

static void profile_libraries(void)
{
    profile("ACC_DEVICE_TYPE=host PROFSHIM_SAMPLE_HZ=2000 $PROGRAMS/libraries");
}

static int64_t of_function(const char *flags, const char *function, const char *column)
{
    return number(
        row(table_of("functions", text("%s p.json", flags)), text("function=%s", function)),
        column);
}

TEST(a_system_library_can_be_taken_for_ones_own)
{
    profile_libraries();
    int64_t with_libm_ns = of_function("", "powers", "cpu_self_ns");
    int64_t pow_ns = of_function("--own 'libm.*'", "pow", "cpu_total_ns");

    assert_int_equal(count_rows(table("functions"), "function=pow"), 0);
    assert_in_range(pow_ns, with_libm_ns / 2, with_libm_ns);
    assert_in_range(of_function("--own 'libm.*'", "powers", "cpu_self_ns") + pow_ns,
                    with_libm_ns * 0.95, with_libm_ns);
    assert_int_equal(column_sum(table_of("functions", "--own '*' p.json"), "cpu_self_ns"),
                     column_sum(table("functions"), "cpu_self_ns"));
}

TEST(ones_own_library_can_be_taken_for_a_strangers)
{
    profile_libraries();
    json_t *sites = table_of("sites", "--library 'libhelper*' p.json");

    row_at(table("sites"), "libraries.c", "in_helper", "api=acc_free|via=");
    row_at(sites, "libraries.c", "helper", "function=main|api=acc_free|via=helper_work");
    assert_in_range(of_function("--library 'libhelper*'", "main", "cpu_self_ns"),
                    of_function("", "helper_work", "cpu_self_ns"),
                    of_function("", "main", "cpu_total_ns"));
    assert_int_equal(
        count_rows(table_of("functions", "--library 'libhelper*' p.json"), "function=helper_work"),
        0);
}

TEST(source_files_match_too_and_the_last_pattern_decides)
{
    profile_libraries();
    row(table_of("sites", "--library program.h p.json"), "function=powers|api=done|calls=2");
    row(table_of("sites", "--library '*/programs/*' --own libraries.c p.json"),
        "function=powers|api=done");
    row(table_of("sites", "--library '*.h' --own program.h p.json"),
        "function=empty_region|api=done");
    assert_contains(shell("$TOOL report --own 'libz*' p.json").err,
                    "--own libz* matches no module or source file");
}

TEST(a_copy_keeps_the_stacks)
{
    profile_libraries();
    shell("$TOOL import p.json -o copy.json && mv copy.json p.json");
    assert_true(of_function("--own 'libm.*'", "pow", "cpu_total_ns") > 0);
}

TEST(calls_and_samples_name_their_threads)
{
    profile_libraries();
    json_t *file = json_loads(shell("cat p.json").out, 0, NULL);
    json_t *process = json_array_get(json_object_get(file, "processes"), 0);
    int64_t sampled_ns[3] = {0};
    int64_t regions[3] = {0};
    json_t *item;
    size_t i;

    assert_int_equal(number(file, "version"), 3);
    assert_int_equal(json_array_size(json_object_get(process, "threads")), 3);
    json_array_foreach(json_object_get(process, "samples"), i, item)
    {
        sampled_ns[number(item, "thread")] += number(item, "cpu_ns");
    }
    json_array_foreach(json_object_get(process, "calls"), i, item)
    {
        regions[number(item, "thread")] += strcmp(string(item, "api"), "done") == 0;
    }
    for (i = 0; i < 3; i++) {
        assert_in_range(sampled_ns[i], 40e6, 90e6);
        assert_int_equal(regions[i], i > 0);
    }
    json_decref(file);
}

TEST(a_call_that_many_threads_were_in_gets_one_note)
{
    const char *report = shell("$TOOL run -o p.json -- $PROGRAMS/tasks killed").err;

    assert_int_equal(occurrences(shell("cat p.json").out, "region stuck at"), 1);
    assert_contains(report, "region all at");
}

TEST(an_older_profile_says_that_it_has_no_stacks)
{
    shell("echo '{\"format\":\"profshim-profile\",\"version\":2,\"processes\":[{\"program\":\"p\","
          "\"gpu_tracing\":\"off\"}]}' > p.json");
    struct outcome run = shell("$TOOL report --own '*' p.json");

    assert_int_equal(run.status, 0);
    assert_contains(run.err, "need whole stacks");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_system_library_can_be_taken_for_ones_own),
        E2E_TEST(ones_own_library_can_be_taken_for_a_strangers),
        E2E_TEST(source_files_match_too_and_the_last_pattern_decides),
        E2E_TEST(a_copy_keeps_the_stacks),
        E2E_TEST(calls_and_samples_name_their_threads),
        E2E_TEST(a_call_that_many_threads_were_in_gets_one_note),
        E2E_TEST(an_older_profile_says_that_it_has_no_stacks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
