/* PROFSHIM_WRAP on calls that return. The programs check their own arguments and results. */
#include "tests/support/harness.h"

#define FOR_EACH_LINKING(name)                                                                     \
    E2E_TEST_OF(name, "wrap-lazy"), E2E_TEST_OF(name, "wrap-now"),                                 \
        E2E_TEST_OF(name, "wrap-no-plt"), E2E_TEST_OF(name, "wrap-no-pie")

static struct outcome wrap(const char *program, const char *scenario)
{
    require_program(program, "clang");
    return profile("PROFSHIM_WRAP='lib_*' $PROGRAMS/%s %s", program, scenario);
}

static json_t *site(const char *marker)
{
    return row_at(table("sites"), "wrap_calls.c", marker, "kind=wrap");
}

TEST(arguments_and_results_pass_through)
{
    static const char *const names[] = {
        "integers",         "reals", "variadic", "vector_count", "extended",       "complex",
        "extended_complex", "swap",  "reverse",  "sse",          "exchange_errno",
    };
    struct outcome run = wrap(*state, "arguments");
    json_t *sites = table("sites");

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        row(sites, text("kind=wrap|api=lib_%s|calls=3", names[i]));
    }
    assert_string_equal(string(site("integers"), "function"), "scalars");
    assert_true(is_null(site("integers"), "bytes"));
    assert_contains(run.err, "lib_reverse");
    assert_lacks(run.err, "PROFSHIM_WRAP");
}

TEST(the_static_chain_passes_through)
{
    wrap("wrap-now", "static-chain");
    row(table("sites"), "api=lib_static_chain|calls=1");
}

TEST(avx_vectors_pass_through)
{
    require(__builtin_cpu_supports("avx"), "a processor with AVX");
    wrap(*state, "avx");
    assert_int_equal(count_rows(table("sites"), "api=lib_avx|calls=3"), 3);
}

TEST(avx512_vectors_pass_through)
{
    require_hardware(__builtin_cpu_supports("avx512f"), "a CPU with AVX-512");
    wrap("wrap-lazy", "avx512");
    row(table("sites"), "api=lib_avx512|calls=3");
}

TEST(versions_and_indirect_functions_bind_as_ever)
{
    wrap(*state, "symbols");
    row(table("sites"), "api=lib_chosen_at_load|calls=3");
    assert_int_equal(number(site("old"), "calls"), 3);
    assert_int_equal(number(site("new"), "calls"), 3);
}

TEST(pointers_to_a_function_stay_equal)
{
    wrap(*state, "pointers-in-loop");
    row(table("sites"), "api=lib_is_leaf|calls=3");
    wrap(*state, "pointers");
    assert_int_equal(number(site("beside-pointer"), "calls"), 1);
}

TEST(a_note_warns_of_pointers)
{
    assert_contains(wrap("wrap-now", "pointers").err, "wrap-now takes the address of lib_leaf");
}

TEST(nested_time_is_counted_once)
{
    wrap(*state, "nesting");
    json_t *functions = table("functions");
    int64_t outer_ns = number(site("outer"), "total_ns");
    int64_t burn_ns = number(row(table("sites"), "api=lib_burn|function=lib_outer"), "total_ns");
    int64_t outermost_ns =
        outer_ns + number(site("tail"), "total_ns") + number(site("tail-call"), "total_ns");

    row_at(table("sites"), "wrap_library.c", "own-call", "api=lib_leaf|calls=1");
    assert_in_range(burn_ns, 19e6, outer_ns);
    /* Each row is rounded to a nanosecond. */
    assert_in_range(column_sum(functions, "api_ns"), outermost_ns - 10, outermost_ns + 10);
    assert_true(number(row(functions, "function=nesting"), "api_ns") <= outermost_ns - burn_ns);
}

TEST(tail_calls_keep_their_functions)
{
    wrap(*state, "nesting");
    assert_string_equal(string(site("tail-call"), "function"), "ends_in_call");
    row(table("sites"), "function=lib_tail|api=lib_leaf|calls=1");
}

TEST(deep_recursion_is_counted)
{
    wrap("wrap-lazy", "recursion");
    int64_t outermost_ns = number(site("recursion"), "total_ns");

    row_at(table("sites"), "wrap_library.c", "own-recursion", "calls=999|unfinished=0");
    assert_in_range(column_sum(table("functions"), "api_ns"), outermost_ns - 1000,
                    outermost_ns + 1000);
}

TEST(regions_work_inside_and_across_wrapped_calls)
{
    wrap("wrap-lazy", "regions");
    row(table("paths"), "path=main;run_scenario;regions;lib_call;in_region;empty_region|calls=1");
    row(table("paths"), "api=lib_leaf|regions=outlasting");
    row(table("sites"), "api=outlasting|calls=1");
}

TEST(samples_inside_reach_main)
{
    wrap("wrap-no-plt", "burn");
    json_t *inside = row(table("paths"), "path=main;run_scenario;burn;lib_burn|api=");

    assert_true(number(inside, "cpu_self_ns") > 150e6);
}

TEST(events_are_exact)
{
    wrap(*state, "faults");
    assert_int_equal(number(site("touch"), "page-faults"), 100);
}

TEST(only_what_is_named_is_wrapped)
{
    profile("PROFSHIM_WRAP=' lib_s?e, ,*_re*s,' $PROGRAMS/wrap-lazy arguments");
    json_t *sites = table("sites");

    row(sites, "api=lib_sse");
    row(sites, "api=lib_reals");
    assert_int_equal(count_rows(sites, "kind=wrap"), 2);
}

TEST(names_that_find_nothing_are_reported)
{
    struct outcome run = profile(
        "PROFSHIM_WRAP='lib_sse,fftw_*,dlsym,__libc_start_main' $PROGRAMS/wrap-now arguments");

    assert_int_equal(occurrences(run.err, "fftw_* matches nothing"), 1);
    assert_contains(run.err, "dlsym is not wrapped: it looks at its caller");
    assert_contains(run.err, "__libc_start_main is not wrapped: profshim intercepts it");
    assert_int_equal(occurrences(run.err, "PROFSHIM_WRAP"), 3);
}

TEST(a_program_built_for_gprof_keeps_its_profile)
{
    wrap("wrap-gprof", "arguments");
    row(table("sites"), "api=lib_sse|calls=3");
    assert_contains(files(), "gmon.out");
}

TEST(other_calling_conventions_are_left_alone)
{
    require_program("wrap-regcall", "clang");
    assert_contains(profile("PROFSHIM_WRAP='*ninth' $PROGRAMS/wrap-regcall").err,
                    "is not wrapped: it has a calling convention of its own");
}

TEST(a_descendant_reports_if_it_called_one)
{
    profile("PROFSHIM_WRAP=lib_sse sh -c '$PROGRAMS/wrap-now symbols; $PROGRAMS/wrap-now "
            "arguments; true'");
    assert_int_equal(count_rows(table_of("processes", "."), ""), 2);
    row(table_of("sites", "."), "api=lib_sse|calls=3");
}

TEST(the_trace_has_them)
{
    profile("PROFSHIM_TRACE=1 PROFSHIM_WRAP=lib_sse $PROGRAMS/wrap-now arguments");
    assert_int_equal(occurrences(shell("$TOOL export --to perfetto p.json").out, "\"lib_sse\""), 3);
}

TEST(a_real_blas_is_measured)
{
    require_program("wrap-blas", "a BLAS");
    profile("PROFSHIM_WRAP=dgemm_,ddot_ $PROGRAMS/wrap-blas");
    row_at(table("sites"), "wrap_blas.c", "dgemm", "kind=wrap|api=dgemm_|calls=25");
    row_at(table("sites"), "wrap_blas.c", "constructor", "api=ddot_|calls=1");
}

TEST(a_blas_is_measured_each_time_it_is_loaded)
{
    const char *plugin = text("$PROGRAMS/%s", (char *)*state);

    require_program(*state, "a BLAS");
    struct outcome run =
        profile("PROFSHIM_WRAP=dgemm_,ddot_ $PROGRAMS/loader %s $PROGRAMS/plugin-one.so %s %s",
                plugin, plugin, plugin);
    row_at(table("sites"), "wrap_blas.c", "dgemm", "api=dgemm_|calls=75");
    row_at(table("sites"), "wrap_blas.c", "constructor", "api=ddot_|calls=3");
    assert_lacks(run.err, "matches nothing");
}

TEST(cuda_calls_inside_are_measured)
{
    on_standin("", "driver-calls", "");
    json_t *unwrapped = table("sites");
    on_standin("PROFSHIM_WRAP='cublas*,cu*'", "driver-calls", "");
    json_t *sites = table("sites");
    json_t *outer = row(sites, "kind=wrap|api=cublasSgemm_v2");
    json_t *inner = row(sites, "kind=cuda|via=cublasSgemm");

    assert_int_equal(count_rows(sites, "kind=cuda"), count_rows(unwrapped, "kind=cuda"));
    assert_true(number(inner, "total_ns") <= number(outer, "total_ns"));
    assert_true(number(inner, "gpu_ns") > 0);
}

TEST(real_programs_survive_any_selection)
{
    static const char *const selections[] = {"*", "malloc,free,mem*"};

    shell("echo 'int main(void) { return 0; }' > empty.c");
    for (size_t i = 0; i < sizeof selections / sizeof *selections; i++) {
        profile_like_bare("PROFSHIM_EVENTS=none PROFSHIM_WRAP='%s' %s", selections[i],
                          (char *)*state);
        assert_true(count_rows(table("sites"), "kind=wrap") > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOR_EACH_LINKING(arguments_and_results_pass_through),
        E2E_TEST_OF(arguments_and_results_pass_through, "wrap-clang-no-plt"),
        E2E_TEST(the_static_chain_passes_through),
        FOR_EACH_LINKING(avx_vectors_pass_through),
        E2E_TEST(avx512_vectors_pass_through),
        FOR_EACH_LINKING(versions_and_indirect_functions_bind_as_ever),
        FOR_EACH_LINKING(pointers_to_a_function_stay_equal),
        E2E_TEST_OF(pointers_to_a_function_stay_equal, "wrap-clang-no-plt"),
        E2E_TEST(a_note_warns_of_pointers),
        FOR_EACH_LINKING(nested_time_is_counted_once),
        FOR_EACH_LINKING(tail_calls_keep_their_functions),
        E2E_TEST(deep_recursion_is_counted),
        E2E_TEST(regions_work_inside_and_across_wrapped_calls),
        E2E_TEST(samples_inside_reach_main),
        FOR_EACH_LINKING(events_are_exact),
        E2E_TEST(only_what_is_named_is_wrapped),
        E2E_TEST(names_that_find_nothing_are_reported),
        E2E_TEST(a_program_built_for_gprof_keeps_its_profile),
        E2E_TEST(other_calling_conventions_are_left_alone),
        E2E_TEST(a_descendant_reports_if_it_called_one),
        E2E_TEST(the_trace_has_them),
        E2E_TEST(a_real_blas_is_measured),
        E2E_TEST_OF(a_blas_is_measured_each_time_it_is_loaded, "wrap-blas.so"),
        E2E_TEST_OF(a_blas_is_measured_each_time_it_is_loaded, "wrap-blas-no-plt.so"),
        E2E_TEST(cuda_calls_inside_are_measured),
        E2E_TEST_OF(real_programs_survive_any_selection,
                    "bash -c 'f() { return 3; }; f; echo $? $(echo b a | wc -w); exit 4'"),
        E2E_TEST_OF(real_programs_survive_any_selection, "gcc -E -P empty.c"),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
