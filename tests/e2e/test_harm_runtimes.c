/* A runtime that is absent looks absent, and one that is there is measured however it is reached.
 */
#include "tests/support/unharmed.h"

#include <dlfcn.h>

#define WITHOUT_CUPTI "export LD_LIBRARY_PATH=$STANDIN PROFSHIM_CUPTI_LIB=none; "
#define OPTIONAL "$UNDER $PROGRAMS/optional-runtimes"
#define MISSING "libmissing.so: cannot open shared object file: No such file or directory\n"

static const struct runtime {
    const char *name;
    const char *function;
} runtimes[] = {{"gomp", "acc_free"}, {"cudart", "cudaFree"}, {"driver", "cuMemFreeHost"}};

#define FOR_EACH_RUNTIME(runtime)                                                                  \
    for (const struct runtime *(runtime) = runtimes;                                               \
         (runtime) < runtimes + sizeof runtimes / sizeof *runtimes; (runtime)++)

static const char *output_of(void **state, const char *command)
{
    struct outcome run = unharmed(state, text(WITHOUT_CUPTI "%s", command));

    if (run.status != 0) {
        stop_test("%s exited with %d:\n%s", command, run.status, run.err);
    }
    return run.out;
}

static void assert_every_way_counted(const struct runtime *runtime, int calls)
{
    static const char *const ways[] = {"in_constructor", "by_name",  "by_address",
                                       "by_table",       "by_dlsym", "by_handle"};
    json_t *sites = table("sites");

    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        row(sites, text("function=%s|api=%s|calls=%d", ways[i], runtime->function, calls));
    }
}

TEST(a_runtime_is_found_only_where_the_loader_has_it)
{
    assert_string_equal(output_of(state, OPTIONAL " look"),
                        "weak: 0\nat first:\nprivate:\n"
                        "shared: acc_init GOACC_parallel_keyed GOMP_PLUGIN_acc_thread\n");
}

TEST(another_librarys_function_of_the_same_name_is_left_alone)
{
    assert_string_equal(output_of(state, OPTIONAL " accumulate $PROGRAMS/no-runtime.so"), "2.5\n");
    assert_int_equal(count_rows(table("sites"), "api=acc_init"), 0);
}

TEST(a_linked_runtime_is_measured)
{
    static const char *const builds[] = {"lazy", "no-plt", "no-pie"};

    FOR_EACH_RUNTIME (runtime) {
        require_cuda(text("calls-%s.so", runtime->name));
        for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
            output_of(state, text("$UNDER $PROGRAMS/calls-%s-%s", runtime->name, builds[i]));
            assert_every_way_counted(runtime, 1);
        }
    }
}

TEST(a_plugins_runtime_is_measured)
{
    static const int flags[] = {RTLD_LAZY, RTLD_NOW | RTLD_GLOBAL, RTLD_NOW | RTLD_DEEPBIND};

    FOR_EACH_RUNTIME (runtime) {
        require_cuda(text("calls-%s.so", runtime->name));
        for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
            output_of(state,
                      text(OPTIONAL " load $PROGRAMS/calls-%s.so %d 2", runtime->name, flags[i]));
            assert_every_way_counted(runtime, 2);
        }
    }
}

/* More often than there are entries for all the copies' functions. */
TEST(a_runtime_may_be_loaded_again_and_again)
{
    output_of(state, text(OPTIONAL " load $PROGRAMS/calls-gomp.so %d 400", RTLD_NOW));
    assert_every_way_counted(&runtimes[0], 400);
}

TEST(a_program_built_for_gprof_has_its_plugins_intercepted)
{
    profile("$PROGRAMS/optional-runtimes-gprof load "
            "$PROGRAMS/calls-gomp.so %d 2",
            RTLD_NOW);
    assert_every_way_counted(&runtimes[0], 2);
    assert_contains(files(), "gmon.out");
}

TEST(what_cupti_asks_of_the_driver_is_not_the_programs)
{
    on_standin("STANDIN_QUIRKS=cupti-calls-driver", "gpu-time-static", "twenty");
    assert_int_equal(count_rows(table("sites"), "api=cuMemFreeHost"), 0);
    row(table("sites"), "api=cudaLaunchKernel|calls=20");
}

TEST(our_start_leaves_no_error_and_takes_none_away)
{
    assert_string_equal(output_of(state, OPTIONAL " first-error"), "no error\n");
    assert_string_equal(output_of(state,
                                  "$UNDER sh -c 'LD_PRELOAD=$LD_PRELOAD:$PROGRAMS/no-runtime.so "
                                  "exec $PROGRAMS/optional-runtimes first-error'"),
                        MISSING);
    output_of(state, FIXED_ADDRESSES " " OPTIONAL "-asan end-first-thread");
}

TEST(a_first_call_of_a_runtime_keeps_the_programs_error)
{
    assert_string_equal(output_of(state, OPTIONAL " keep-error libgomp.so.1 acc_free"),
                        MISSING "then none: 1\n");
    require_cuda("calls-driver.so");
    assert_string_equal(
        output_of(state, OPTIONAL " keep-error libcuda.so.1 cuDevicePrimaryCtxRetain"),
        MISSING "then none: 1\n");
}

TEST(the_programs_defaults_replace_our_variables)
{
    assert_string_equal(output_of(state, OPTIONAL " set-defaults ACC_PROFLIB CUDA_INJECTION64_PATH "
                                                  "NVTX_INJECTION64_PATH"),
                        "first\nfirst\nfirst\n");
    assert_string_equal(output_of(state, "NVTX_INJECTION64_PATH=none " OPTIONAL
                                         " set-defaults NVTX_INJECTION64_PATH"),
                        "none\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_BOTH_WAYS(a_runtime_is_found_only_where_the_loader_has_it),
        E2E_TEST_OF(another_librarys_function_of_the_same_name_is_left_alone, DEFAULT_SETTINGS),
        E2E_TEST_BOTH_WAYS(a_linked_runtime_is_measured),
        E2E_TEST_BOTH_WAYS(a_plugins_runtime_is_measured),
        E2E_TEST_OF(a_runtime_may_be_loaded_again_and_again, DEFAULT_SETTINGS),
        E2E_TEST(a_program_built_for_gprof_has_its_plugins_intercepted),
        E2E_TEST(what_cupti_asks_of_the_driver_is_not_the_programs),
        E2E_TEST_BOTH_WAYS(our_start_leaves_no_error_and_takes_none_away),
        E2E_TEST_BOTH_WAYS(a_first_call_of_a_runtime_keeps_the_programs_error),
        E2E_TEST_OF(the_programs_defaults_replace_our_variables, DEFAULT_SETTINGS),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
