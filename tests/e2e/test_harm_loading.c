/* Programs that load and unload libraries, or bring their own allocator, sanitizer or profiler. */
#include "tests/support/unharmed.h"

#define PLUGINS "$PROGRAMS/loading-one.so $PROGRAMS/loading-two.so"
#define ON_STANDIN "LD_LIBRARY_PATH=$STANDIN ACC_DEVICE_TYPE=host "
#define JEMALLOC "libjemalloc.so.2"
#define TCMALLOC "libtcmalloc_minimal.so.4"

static struct outcome succeeds(void **state, const char *command)
{
    struct outcome run = unharmed(state, command);

    if (run.status != 0) {
        stop_test("%s exited with %d:\n%s%s", command, run.status, run.out, run.err);
    }
    return run;
}

static struct outcome loading(void **state, const char *arguments)
{
    return succeeds(state, text(ON_STANDIN "$UNDER $PROGRAMS/loading %s", arguments));
}

static void assert_plugin_calls(const char *function, int calls)
{
    row(table("sites"), text("function=%s|api=plugin|calls=%d", function, calls));
}

TEST(a_storm_of_loading_and_unloading_loses_no_call)
{
    loading(state, "storm " PLUGINS);
    json_t *paths = table("paths");

    row(paths, "path=load_in_turns;work_in;plugin_work;work_one|api=plugin|calls=500");
    row(paths, "path=load_in_turns;work_in;plugin_work;work_two|api=plugin|calls=500");
    row(table("sites"), "api=bystander|calls=20000");
}

static void assert_names_kept(void **state, const char *scenario)
{
    static const char *const builds[] = {"", "-no-id"};

    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        const char *arguments = text("%s $PROGRAMS/loading-one%s.so $PROGRAMS/loading-two%s.so",
                                     scenario, builds[i], builds[i]);
        assert_string_equal(loading(state, arguments).out, "addresses were reused: 1\n");
        assert_plugin_calls("work_one", 10);
        assert_plugin_calls("work_two", 10);
        json_t *functions = table("functions");
        assert_true(number(row(functions, "function=work_one"), "cpu_total_ns") > 0);
        assert_true(number(row(functions, "function=work_two"), "cpu_total_ns") > 0);
    }
}

TEST(a_library_at_an_unloaded_ones_address_keeps_its_names)
{
    assert_names_kept(state, "same-address");
}

TEST(names_stay_right_when_the_unloading_is_not_seen)
{
    assert_names_kept(state, "unload-unseen");
}

TEST(a_library_where_generated_code_was_has_names)
{
    assert_string_equal(loading(state, "after-generated-code " PLUGINS).out, "same address: 1\n");
    assert_plugin_calls("work_one", 1);
}

TEST(a_library_keeps_its_names_at_a_thousand_addresses)
{
    loading(state, "many-places " PLUGINS);
    assert_plugin_calls("work_one", 1100);
}

TEST(libraries_past_the_limit_are_counted_and_explained)
{
    shell("mkdir copies; cd copies; strip -g -o ../plugin $PROGRAMS/loading-one-no-id.so; "
          "for hundred in $(seq 11); do tee $(seq -f $hundred-%%g.so 95) <../plugin >/dev/null; "
          "done");
    struct outcome run = loading(state, "every-library $(set +f; echo ../copies/*)");

    assert_contains(run.err, "has no names");
    json_t *sites = table("sites");
    int64_t calls = 0;
    for (size_t i = 0; i < json_array_size(sites); i++) {
        json_t *site = json_array_get(sites, i);
        calls += strcmp(string(site, "api"), "plugin") == 0 ? number(site, "calls") : 0;
    }
    assert_int_equal(calls, 11 * 95);
}

TEST(calls_stay_cheap_while_a_destructor_runs)
{
    assert_string_equal(loading(state, "slow-destructor " PLUGINS).out, "few reads: 1\n");
    row(table("sites"), "api=bystander|calls=20000");
}

static void with_each_runtime(void **state, const char *scenario, int calls)
{
    require_cuda("loading-cuda.so");
    loading(state, text("%s $PROGRAMS/loading-one.so $PROGRAMS/loading-acc.so", scenario));
    row(table("sites"), text("function=plugin_work|api=GOACC_parallel_keyed|calls=%d", calls));
    loading(state, text("%s $PROGRAMS/loading-one.so $PROGRAMS/loading-cuda.so", scenario));
    row(table("sites"), text("function=plugin_work|api=cudaMalloc|errors=0|calls=%d", calls));
}

TEST(private_runtimes_are_found_again_after_reloading)
{
    with_each_runtime(state, "reloaded-runtime", 10);
}

TEST(a_destructor_may_wait_for_a_thread_that_calls_a_runtime)
{
    with_each_runtime(state, "joining-destructor", 2);
}

TEST(the_loaders_errors_and_scopes_are_the_programs)
{
    with_each_runtime(state, "loader-errors", 2);
}

TEST(a_runtimes_function_is_the_one_that_the_loader_would_choose)
{
    static const char *const builds[] = {"chosen", "versioned", "old-hash"};

    require_cuda("loading-cuda.so");
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        assert_string_equal(
            loading(state, text("every-library $PROGRAMS/libcudart-%s.so", builds[i])).out,
            "answer 42\n");
        row(table("sites"), "api=cudaDeviceSynchronize|calls=1");
    }
}

TEST(a_child_finds_the_loaders_list_unlocked)
{
    assert_string_equal(
        loading(state, "forks $PROGRAMS/loading-one.so $PROGRAMS/loading-acc.so").out,
        "status 0\n");
    assert_true(number(row(table("sites"), "api=GOACC_parallel_keyed"), "calls") > 0);
}

TEST(run_paths_are_those_of_the_caller)
{
    static const char *const programs[] = {"loading-runpath", "loading-rpath"};

    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        assert_string_equal(succeeds(state, text("$UNDER $PROGRAMS/%s origin", programs[i])).out,
                            "out of reach: 1\n");
        assert_plugin_calls("work_one", 1);
        assert_plugin_calls("work_two", 2);
    }
}

static const char *cancelling(void **state, const char *scenario)
{
    return succeeds(state,
                    text("SCENARIO=%s $UNDER $PROGRAMS/loader $PROGRAMS/cancelling.so", scenario))
        .out;
}

TEST(a_plugins_exceptions_pass_through_libc)
{
    assert_string_equal(cancelling(state, "exceptions"), "caught 2000\ndestroyed 2000\n");
    row(table("sites"), "api=comparing|calls=2000");
    if (has_every_feature(state)) {
        row(table("sites"), "api=qsort|calls=2000");
    }
}

TEST(deferred_cancellation_waits_for_the_programs_own_point)
{
    assert_string_equal(cancelling(state, "deferred"), "destroyed 300\n");
    json_t *sites = table("sites");

    row(sites, "api=pending|calls=150");
    row(sites, "api=waiting|calls=150");
    row(sites, "api=after|calls=150");
}

TEST(asynchronous_cancellation_leaves_later_threads_a_clean_start)
{
    assert_string_equal(cancelling(state, "asynchronous"), "destroyed 150\n");
    row(table("sites"), "api=after|calls=150");
}

static void assert_allocations_counted(void **state)
{
    json_t *sites = table("sites");

    row(sites, "function=allocate|api=allocate|calls=10000");
    if (has_every_feature(state)) {
        row_at(sites, "hosts/allocating.c", "malloc", "api=malloc|calls=10000");
    }
}

static void with_allocator(void **state, const char *library, const char *linked_program)
{
    /* With a thread of its own, jemalloc calls pthread_create from inside its first malloc. */
    static const char *const orders[] = {"$LD_PRELOAD:$ALLOCATOR", "$ALLOCATOR:$LD_PRELOAD"};
    const char *settings = text("export ALLOCATOR=%s MALLOC_CONF=background_thread:true; "
                                "eval export ${UNDER#env} UNDER=",
                                library);

    require_program(linked_program, library);
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        succeeds(state, text("(%s; LD_PRELOAD=%s exec $PROGRAMS/allocating)", settings, orders[i]));
        assert_allocations_counted(state);
    }
    succeeds(state, text("(%s; exec $PROGRAMS/%s)", settings, linked_program));
    assert_allocations_counted(state);
}

TEST(jemalloc_works_in_any_order)
{
    with_allocator(state, JEMALLOC, "allocating-jemalloc");
}

TEST(tcmalloc_works_in_any_order)
{
    with_allocator(state, TCMALLOC, "allocating-tcmalloc");
}

TEST(a_program_with_the_address_sanitizer_runs)
{
    succeeds(state, FIXED_ADDRESSES " $UNDER $PROGRAMS/allocating-asan");
    assert_allocations_counted(state);
}

TEST(a_program_whose_sanitizer_would_judge_us_is_left_alone)
{
    static const char *const builds[] = {"tsan", "clang-tsan", "clang-msan"};

    require_program("allocating-clang-msan", "clang's sanitizers");
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        struct outcome run =
            succeeds(state, text(FIXED_ADDRESSES " $UNDER $PROGRAMS/allocating-%s 1", builds[i]));
        assert_contains(run.err, "build it without -fsanitize=");
    }
}

TEST(a_program_that_uses_papi_keeps_its_counts)
{
    require_counters(WITH_PAPI);
    succeeds(state, "$UNDER $PROGRAMS/own-papi " PAPI_LIBRARY);
    json_t *after = row(table("sites"), "api=after shutdown|calls=1");

    assert_in_range(number(after, "page-faults"), 600, 610);
}

/* tests/programs/hosts/own_cupti.c explains the letters. */
TEST(a_program_that_uses_cupti_gets_it_to_itself)
{
    static const char *const orders[] = {"stgg", "tgg", "gsg",     "gtg",
                                         "gstg", "gbg", "amgsmgf", "ghg"};

    require_cuda("own-cupti");
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        struct outcome run =
            succeeds(state, text(ON_STANDIN "$UNDER $PROGRAMS/own-cupti %s", orders[i]));
        assert_contains(run.err, "the program uses CUPTI");
        row(table("sites"), "function=use_gpu|api=cudaMemcpy|calls=10|gpu_ns=");
        row(table("processes"), "gpu_ns=");
        row(table("transfers"), "direction=h2d|count=10|gpu_ns=");
        if (has_every_feature(state)) {
            assert_contains(shell("$TOOL export --to perfetto p.json").out, "cudaMemcpy");
        }
    }
}

TEST(memory_whose_freeing_is_out_of_sight_is_no_leak)
{
    require_cuda("own-cupti-static");
    struct outcome run = succeeds(state, ON_STANDIN "$UNDER $PROGRAMS/own-cupti-static amsf");

    assert_contains(run.err, "the program uses CUPTI");
    assert_int_equal(count_rows(table("findings"), "rule=leak"), 0);
    assert_int_equal(json_array_size(table("allocations")), 0);
}

TEST(cupti_can_be_left_to_the_program_from_the_start)
{
    require_cuda("own-cupti");
    succeeds(state, ON_STANDIN "PROFSHIM_CUPTI_LIB=none $UNDER $PROGRAMS/own-cupti ghg");
    row(table("sites"), "function=use_gpu|api=cudaMemcpy|calls=10|gpu_ns=");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_BOTH_WAYS(a_storm_of_loading_and_unloading_loses_no_call),
        E2E_TEST_BOTH_WAYS(a_library_at_an_unloaded_ones_address_keeps_its_names),
        E2E_TEST_BOTH_WAYS(names_stay_right_when_the_unloading_is_not_seen),
        E2E_TEST_BOTH_WAYS(a_library_where_generated_code_was_has_names),
        E2E_TEST_BOTH_WAYS(a_library_keeps_its_names_at_a_thousand_addresses),
        E2E_TEST_BOTH_WAYS(libraries_past_the_limit_are_counted_and_explained),
        E2E_TEST_BOTH_WAYS(calls_stay_cheap_while_a_destructor_runs),
        E2E_TEST_BOTH_WAYS(private_runtimes_are_found_again_after_reloading),
        E2E_TEST_BOTH_WAYS(a_destructor_may_wait_for_a_thread_that_calls_a_runtime),
        E2E_TEST_BOTH_WAYS(the_loaders_errors_and_scopes_are_the_programs),
        E2E_TEST_BOTH_WAYS(a_runtimes_function_is_the_one_that_the_loader_would_choose),
        E2E_TEST_BOTH_WAYS(a_child_finds_the_loaders_list_unlocked),
        E2E_TEST_BOTH_WAYS(run_paths_are_those_of_the_caller),
        E2E_TEST_BOTH_WAYS(a_plugins_exceptions_pass_through_libc),
        E2E_TEST_BOTH_WAYS(deferred_cancellation_waits_for_the_programs_own_point),
        E2E_TEST_BOTH_WAYS(asynchronous_cancellation_leaves_later_threads_a_clean_start),
        E2E_TEST_BOTH_WAYS(jemalloc_works_in_any_order),
        E2E_TEST_BOTH_WAYS(tcmalloc_works_in_any_order),
        E2E_TEST_BOTH_WAYS(a_program_with_the_address_sanitizer_runs),
        E2E_TEST_BOTH_WAYS(a_program_whose_sanitizer_would_judge_us_is_left_alone),
        E2E_TEST_BOTH_WAYS(a_program_that_uses_papi_keeps_its_counts),
        E2E_TEST_BOTH_WAYS(a_program_that_uses_cupti_gets_it_to_itself),
        E2E_TEST_BOTH_WAYS(memory_whose_freeing_is_out_of_sight_is_no_leak),
        E2E_TEST_BOTH_WAYS(cupti_can_be_left_to_the_program_from_the_start),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
