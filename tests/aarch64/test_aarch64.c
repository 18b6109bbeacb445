/*
 * The aarch64 library and tool under qemu-user. qemu cannot make the child in which the library
 * runs the tool, so each test has the tool finish the recording that is left.
 */
#include "tests/support/harness.h"

#include <sys/stat.h>

#define QEMU "qemu-aarch64 -L root -E LD_LIBRARY_PATH=$ARM/programs:$ARM-sysroot/lib"
#define ARM_TOOL QEMU " -cpu neoverse-n1 $ARM/profshim"
/* It has pointer authentication and SVE. The standard's own cipher is very slow to emulate. */
#define NEW_CPU "-cpu max,pauth-impdef=on"
#define OLD_CPU "-cpu cortex-a72"
#define WRAPPING NEW_CPU " -E 'PROFSHIM_WRAP=lib_*'"

#define FOR_EACH_REGIONS(name)                                                                     \
    E2E_TEST_OF(name, "regions-O0"), E2E_TEST_OF(name, "regions-no-pie"),                          \
        E2E_TEST_OF(name, "regions-signed")
#define FOR_EACH_FRAMES(name)                                                                      \
    E2E_TEST_OF(name, "frames"), E2E_TEST_OF(name, "frames-signed"),                               \
        E2E_TEST_OF(name, "frames-clang")

/*
 * What is under root/ takes the place of this machine's files. qemu translates /proc/self/maps but
 * not /proc/thread-self/maps, so that one is made a file that cannot be opened.
 */
static void make_root(void)
{
    setenv("ARM", shell("printf %%s \"${SHIM%%/*}/aarch64\"").out, true);
    struct outcome made = shell("rm -rf p.* root/lib root/proc; mkdir -p root/proc/thread-self && "
                                "ln -s /usr/aarch64-linux-gnu/lib root && printf %%s \"$PWD\"");
    assert_int_equal(mknod(text("%s/root/proc/thread-self/maps", made.out), S_IFSOCK, 0), 0);
}

static void give_file(const char *folder, const char *name, const char *line)
{
    assert_int_equal(
        shell("mkdir -p root%s && echo %s >root%s/%s", folder, line, folder, name).status, 0);
}

static struct outcome succeed(struct outcome outcome)
{
    if (outcome.status != 0) {
        stop_test("exited with %d:\n%s%s", outcome.status, outcome.out, outcome.err);
    }
    return outcome;
}

static struct outcome record(const char *options, const char *program, const char *scenario)
{
    make_root();
    return succeed(shell(QEMU " %s -E PROFSHIM_OUTPUT=p.json -E LD_PRELOAD=$ARM/libprofshim.so "
                              "$ARM/programs/%s %s",
                         options, program, scenario));
}

/* The program's output, and the report of this machine's tool, which is the quicker one. */
static struct outcome emulate(const char *options, const char *program, const char *scenario)
{
    struct outcome run = record(options, program, scenario);

    run.err = succeed(shell("$TOOL finish p.rec 2>&1")).out;
    return run;
}

static void assert_regions_paths(void)
{
    static const struct {
        const char *path;
        int calls;
    } expected[] = {
        {"left", 30},
        {"right", 10},
        {"variable_frame", 30},
        {"realigned_frame", 30},
        {"recurse;recurse;recurse", 1},
    };
    json_t *paths = table("paths");

    row_at(table("sites"), "regions.c", "leaf", "function=leaf|kind=region|calls=102");
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        row(paths, text("path=main;run_scenario;paths;%s;leaf|api=leaf|calls=%d", expected[i].path,
                        expected[i].calls));
    }
}

TEST(calls_are_charged_to_their_line_and_path)
{
    emulate(NEW_CPU, *state, "paths");
    assert_regions_paths();
}

TEST(a_processor_without_signatures_will_do)
{
    emulate(OLD_CPU, "regions-O0", "paths");
    assert_regions_paths();
}

TEST(pages_may_have_64_kib)
{
    emulate(NEW_CPU " -p 65536 -E PROFSHIM_TRACE=1", "regions-no-pie", "paths");
    assert_regions_paths();
    emulate(WRAPPING " -p 65536", "arguments-no-pie", "");
    row(table("sites"), "api=lib_integers|calls=3");
}

TEST(the_aarch64_tool_agrees_with_this_machines)
{
    record(NEW_CPU, "regions-signed", "paths");
    const char *expected = succeed(shell("$TOOL report --table paths --format csv p.rec")).out;

    assert_string_equal(succeed(shell(ARM_TOOL " report --table paths --format csv p.rec")).out,
                        expected);
    succeed(shell(ARM_TOOL " finish p.rec"));
    assert_regions_paths();
}

TEST(the_header_does_nothing_without_the_library)
{
    make_root();
    assert_string_equal(succeed(shell(QEMU " $ARM/programs/regions-no-pie paths")).err, "");
}

TEST(the_processors_counter_agrees_with_the_programs_clock)
{
    const int64_t clock_error = 500000;
    int64_t inside = 0;
    int64_t outside = 0;

    give_file("/sys/devices/system/clocksource/clocksource0", "current_clocksource",
              "arch_sys_counter");
    char *printed = (char *)emulate(NEW_CPU, "regions-O0", "timed").out;
    for (int turn = 0; turn < 2; turn++) {
        outside -= strtoll(printed, &printed, 10);
        inside -= strtoll(printed, &printed, 10);
        inside += strtoll(printed, &printed, 10);
        outside += strtoll(printed, &printed, 10);
    }
    assert_in_range(number(row(table("sites"), "api=sleep|calls=2"), "total_ns"),
                    inside - clock_error, outside + clock_error);
}

TEST(samples_in_leaves_and_stubs_reach_their_callers)
{
    emulate(NEW_CPU, *state, "samples");
    json_t *functions = table("functions");
    json_t *leaf = row(table("paths"), "path=main;run_scenario;samples;repeat;calls_leaf;leaf");

    assert_true(number(leaf, "cpu_self_ns") > 200e6);
    assert_true(number(row(functions, "function=calls_import"), "cpu_total_ns") > 250e6);
}

TEST(a_handlers_path_goes_through_an_interrupted_leaf)
{
    emulate(NEW_CPU, *state, "traps");
    json_t *paths = table("paths");

    row(paths, "path=main;run_scenario;traps;left;trap;vdso;on_trap;region;empty_region|calls=5");
    row(paths, "path=main;run_scenario;traps;right;trap;vdso;on_trap;region;empty_region|calls=5");
}

/* The longest vectors need a signal frame of two parts. */
TEST(a_handlers_frame_can_be_moved)
{
    const char *cpu = NEW_CPU ",sve-default-vector-length=256";
    const char *shown = record(cpu, "interrupted", "moved-frames").out;

    assert_string_equal(shown,
                        succeed(shell(QEMU " %s $ARM/programs/interrupted moved-frames", cpu)).out);
    assert_contains(shown, "signal 10: blocked 1 1 0\n");
}

TEST(scalable_frames_and_jumps_are_followed_and_nothing_is_guessed)
{
    emulate(NEW_CPU, *state, "shapes");
    json_t *paths = table("paths");

    row(paths, "path=main;run_scenario;shapes;scalable_frame;keep;region;empty_region|calls=1");
    row(paths, "path=main;run_scenario;shapes;ends_in_jump;region;empty_region|calls=1");
    row(paths, "path=[unknown callers];call_without_unwind_data;region;empty_region|calls=1");
}

TEST(frames_may_be_based_on_any_callee_saved_register)
{
    const char *based = "first;on_first;second;on_middle;third;on_last";

    emulate(NEW_CPU, "walks", "registers");
    row(table("paths"), text("path=main;run_scenario;registers;%s;keeping|calls=20", based));
    row(table("paths"), text("path=main;run_scenario;registers;%s;saving;keeping|calls=20", based));
    row(table("paths"), text("path=main;run_scenario;registers;%s;burn", based));
}

TEST(openacc_directives_get_their_arguments_and_lines)
{
    struct outcome run = emulate(NEW_CPU, "directives", "");
    json_t *sites = table("sites");

    assert_contains(run.out, "copied out 4995\nincremented 500\nround trip 100\non the host\n");
    row_at(sites, "directives.c", "data", "api=GOACC_data_start|calls=1|bytes=16000");
    row_at(sites, "directives.c", "scale", "function=scale|api=GOACC_parallel_keyed|calls=5");
    row_at(sites, "directives.c", "long", "api=GOACC_parallel_keyed|calls=1");
    row_at(sites, "directives.c", "wait", "function=wait_for_all|api=GOACC_wait|calls=1");
    row_at(sites, "directives.c", "copyin", "api=acc_copyin|calls=1|bytes=2400");
}

TEST(cuda_calls_get_their_structures_and_stack_arguments)
{
    make_root();
    require(shell("test -f $ARM/programs/extents").status == 0, "the CUDA toolkit");
    emulate(NEW_CPU " -E PROFSHIM_CUPTI_LIB=none", "extents", "");
    json_t *sites = table("sites");

    row(sites, "function=main|api=cudaMalloc3D|calls=1|bytes=2100");
    row(sites, "function=main|api=cudaMemset3DAsync|calls=1|bytes=1000");
    row(sites, "function=main|api=cudaMemcpy2DArrayToArray|calls=1|bytes=300");
}

TEST(instrumented_functions_are_counted)
{
    emulate(NEW_CPU, "instrumented", "threads");
    row(table("functions"), "function=count_often|calls=3");
    row(table("functions"), "function=inlined|calls=600");
}

/* It burns 100 ms after the last jump, which are thus not those of the function that it left. */
TEST(jumps_end_instrumented_calls)
{
    emulate(NEW_CPU, "instrumented", *state);
    json_t *functions = table("functions");
    json_t *landing = row(functions, text("function=%s|calls=1", (char *)*state));

    assert_true(number(row(functions, "function=left|calls=100"), "total_ns") <
                number(landing, "total_ns") - 80e6);
    assert_true(number(landing, "self_ns") > 50e6);
}

TEST(wrapped_arguments_and_results_pass_through)
{
    static const char *const names[] = {"reals", "variadic", "extended_complex", "swap", "reverse",
                                        "sse",   "tail",     "exchange_errno"};
    struct outcome run = emulate(NEW_CPU " -E 'PROFSHIM_WRAP=lib_* lib_vector_call'", *state, "");
    json_t *sites = table("sites");

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        row(sites, text("kind=wrap|api=lib_%s|calls=3", names[i]));
    }
    row_at(sites, "aarch64/arguments.c", "integers", "function=pass_all|calls=3");
    row_at(sites, "aarch64/arguments.c", "tail-call", "function=ends_in_call|calls=3");
    row(sites, "function=lib_tail|api=lib_leaf|calls=3");
    assert_int_equal(count_rows(sites, "api=lib_vector_call"), 0);
    assert_contains(run.err, "lib_vector_call is not wrapped: it has a calling convention");
}

TEST(calls_without_stubs_get_a_note)
{
    assert_contains(emulate(WRAPPING, "arguments-no-plt", "").err, "-fno-plt");
    assert_int_equal(count_rows(table("sites"), "api=lib_integers"), 0);
}

TEST(jumps_end_wrapped_calls)
{
    emulate(WRAPPING, "wrap-flow", *state);
    json_t *sites = table("sites");
    const char *marker = strcmp(*state, "jumps") == 0 ? "jump" : "inner-throw";

    assert_true(number(row_at(sites, "wrap_flow.cpp", marker, "calls=500"), "total_ns") <=
                number(row(sites, "kind=main"), "total_ns") - 98e6);
}

TEST(wrapped_calls_need_not_simply_return)
{
    static const struct {
        const char *scenario;
        const char *marker;
        int calls;
    } cases[] = {
        {"backtraces", "backtrace", 1}, {"thread-ends", "thread-end", 2},
        {"threads", "often", 2000},     {"handlers", "handler", 500},
        {"coroutines", "yield", 500},   {"forks", "fork", 1},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        emulate(WRAPPING, "wrap-flow", cases[i].scenario);
        row_at(table("sites"), "wrap_flow.cpp", cases[i].marker,
               text("kind=wrap|calls=%d", cases[i].calls));
    }
}

TEST(samples_in_the_hooks_lose_no_call)
{
    emulate(WRAPPING, "frames-signed", "samples");
    assert_int_equal(
        number(row(table("sites"), "function=calls_import|api=lib_leaf"), "calls") % 200000, 0);
}

TEST(the_neoverse_catalog_is_found)
{
    make_root();
    give_file("/sys/devices/system/cpu/cpu0/regs/identification", "midr_el1", "0x00000000410fd4f0");
    assert_contains(succeed(shell(ARM_TOOL " list metrics")).out, "Arm Neoverse V2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOR_EACH_REGIONS(calls_are_charged_to_their_line_and_path),
        E2E_TEST(a_processor_without_signatures_will_do),
        E2E_TEST(pages_may_have_64_kib),
        E2E_TEST(the_aarch64_tool_agrees_with_this_machines),
        E2E_TEST(the_header_does_nothing_without_the_library),
        E2E_TEST(the_processors_counter_agrees_with_the_programs_clock),
        FOR_EACH_FRAMES(samples_in_leaves_and_stubs_reach_their_callers),
        FOR_EACH_FRAMES(a_handlers_path_goes_through_an_interrupted_leaf),
        E2E_TEST(a_handlers_frame_can_be_moved),
        FOR_EACH_FRAMES(scalable_frames_and_jumps_are_followed_and_nothing_is_guessed),
        E2E_TEST(frames_may_be_based_on_any_callee_saved_register),
        E2E_TEST(openacc_directives_get_their_arguments_and_lines),
        E2E_TEST(cuda_calls_get_their_structures_and_stack_arguments),
        E2E_TEST(instrumented_functions_are_counted),
        E2E_TEST_OF(jumps_end_instrumented_calls, "jumps"),
        E2E_TEST_OF(jumps_end_instrumented_calls, "exceptions"),
        E2E_TEST_OF(wrapped_arguments_and_results_pass_through, "arguments-lazy"),
        E2E_TEST_OF(wrapped_arguments_and_results_pass_through, "arguments-no-pie"),
        E2E_TEST(calls_without_stubs_get_a_note),
        E2E_TEST_OF(jumps_end_wrapped_calls, "jumps"),
        E2E_TEST_OF(jumps_end_wrapped_calls, "exceptions"),
        E2E_TEST(wrapped_calls_need_not_simply_return),
        E2E_TEST(samples_in_the_hooks_lose_no_call),
        E2E_TEST(the_neoverse_catalog_is_found),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
