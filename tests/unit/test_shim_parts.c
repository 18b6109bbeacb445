/* The library's parts that need no process around them. */
#include "tests/support/testing.h"

#include "preload/counters/event_names.h"
#include "preload/output/path_pattern.h"
#include "preload/runtimes/openacc/gomp_arguments.h"
#include "preload/support/index.h"

#include <linux/perf_event.h>
#include <stdio.h>

TEST(the_index_keeps_every_key_as_it_grows)
{
    struct index index = {0};

    assert_int_equal(index_find(&index, (struct index_key){0, 0}), 0);
    for (uint32_t i = 0; i < 50000; i++) {
        assert_true(index_insert(&index, (struct index_key){(uint64_t)i << 35, i % 7}, i + 1));
    }
    for (uint32_t i = 0; i < 50000; i++) {
        assert_int_equal(index_find(&index, (struct index_key){(uint64_t)i << 35, i % 7}), i + 1);
        assert_int_equal(index_find(&index, (struct index_key){(uint64_t)i << 35, 7}), 0);
    }
    index_clear(&index);
}

TEST(patterns_expand_or_say_what_is_wrong)
{
    const struct pattern_values values = {"app", "node7", "/jobs", 41, -1};
    char path[PATH_MAX];
    char too_long[PATH_MAX + 1] = "";

    setenv("SCRATCH", "/scratch", true);
    assert_null(path_pattern_expand("%e.%h.%p.%r.%%", &values, path));
    assert_string_equal(path, "/jobs/app.node7.41.0.%");
    assert_null(path_pattern_expand("%q{SCRATCH}/p", &values, path));
    assert_string_equal(path, "/scratch/p");

    assert_contains(path_pattern_expand("ends in %", &values, path), "after %");
    assert_contains(path_pattern_expand("%q{SCRATCH", &values, path), "braces");
    memset(too_long, 'x', PATH_MAX);
    assert_contains(path_pattern_expand(too_long, &values, path), "too long");
}

TEST(events_are_found_by_any_spelling)
{
    struct generic_event event;

    assert_true(event_names_find("perf::PAGE-FAULTS", &event));
    assert_string_equal(event.name, "page-faults");
    assert_true(event_names_find("PAPI_TOT_CYC", &event));
    assert_string_equal(event.name, "cycles");
    assert_true(event_names_find("L1-dcache-load-misses", &event));
    assert_int_equal(event.perf_config, 0x10000);
    assert_true(event_names_find("r02a4", &event));
    assert_int_equal(event.perf_type, PERF_TYPE_RAW);
    assert_int_equal(event.perf_config, 0x2a4);

    assert_false(event_names_find("cycle", &event));
    assert_false(event_names_find("retired", &event));
    assert_false(event_names_find("r", &event));
    assert_false(event_names_find("", &event));
}

TEST(modes_are_taken_out_of_an_events_name)
{
    static const struct {
        const char *name;
        const char *rest;
        bool user;
        bool kernel;
    } cases[] = {
        {"cycles", "cycles", true, false},
        {"cycles:u", "cycles", true, false},
        {"cycles:k", "cycles", false, true},
        {"cycles:uk", "cycles", true, true},
        {"perf::CYCLES:K:u", "perf::CYCLES", true, true},
        {"UOPS_ISSUED:k=1:ANY", "UOPS_ISSUED:ANY", true, true},
        {"UOPS_ISSUED:ANY:k=1:c=1:u=0", "UOPS_ISSUED:ANY:c=1", false, true},
        {"pmu::k:UK_MASK:", "pmu::k:UK_MASK:", true, false},
    };

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s", cases[i].name);
        struct event_modes modes = event_names_take_modes(name);
        assert_string_equal(name, cases[i].rest);
        assert_int_equal(modes.user, cases[i].user);
        assert_int_equal(modes.kernel, cases[i].kernel);
    }
}

static uintptr_t weighted_sum(int count, ...)
{
    uintptr_t sum = 0;
    va_list numbers;

    assert_int_equal((uintptr_t)__builtin_frame_address(0) % 16, 0);
    va_start(numbers, count);
    for (int i = 1; i <= count; i++) {
        sum += (uintptr_t)i * va_arg(numbers, uintptr_t);
    }
    va_end(numbers);
    return sum;
}

TEST(any_number_of_arguments_is_forwarded_in_order)
{
    uintptr_t stack_words[100];

    for (uintptr_t i = 0; i < 100; i++) {
        stack_words[i] = 6 + i;
    }
    for (uintptr_t count = 5; count <= 105; count++) {
        uintptr_t registers[] = {count, 1, 2, 3, 4, 5};
        assert_int_equal(machine_call(weighted_sum, registers, stack_words, count - 5),
                         count * (count + 1) * (2 * count + 1) / 6);
    }
}

TEST(launch_tags_are_counted_to_their_end)
{
    /* After the frame's two words: three dimensions, a queue of its own, two waits, the end. */
    uintptr_t stack[] = {0, 0, 1U << 28 | 7, 0, 0, 0, 2U << 28 | 0xffff, 0, 3U << 28 | 2, 0, 0, 0};
    struct arguments arguments = {.frame = (const struct machine_frame *)stack};

    assert_int_equal(gomp_words_with_launch_tags(&arguments, 6), 16);
    stack[2] = 9U << 28;
    assert_true(gomp_words_with_launch_tags(&arguments, 6) > 32);
}

TEST(only_clauses_that_name_data_have_a_size)
{
    /* copyin, copy, forced copyout, present, a pointer's bias, firstprivate, delete */
    const unsigned short kinds[] = {0x301, 0x303, 0x382, 0x306, 0x304, 0x30c, 0x307};
    const size_t sizes[] = {1, 2, 4, 8, 16, 32, 64};
    struct gomp_clauses clauses = {.count = 7, .sizes = sizes, .kinds = kinds};

    assert_int_equal(gomp_clause_bytes(clauses), 1 + 2 + 4 + 64);
    assert_int_equal(gomp_copy_out_bytes(clauses), 2 + 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_index_keeps_every_key_as_it_grows),
        cmocka_unit_test(patterns_expand_or_say_what_is_wrong),
        cmocka_unit_test(events_are_found_by_any_spelling),
        cmocka_unit_test(modes_are_taken_out_of_an_events_name),
        cmocka_unit_test(any_number_of_arguments_is_forwarded_in_order),
        cmocka_unit_test(launch_tags_are_counted_to_their_end),
        cmocka_unit_test(only_clauses_that_name_data_have_a_size),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
