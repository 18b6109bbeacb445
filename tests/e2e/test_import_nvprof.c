/* nvprof's text and CSV, as it prints them and as they get damaged. */
#include "tests/support/harness.h"

#include <stdlib.h>

#define STEP "kernel=step(float*, int)"

static int set_up(void **state)
{
    char *fixtures = realpath("tests/fixtures/nvidia", NULL);
    int status = harness_set_up(state);

    status |= shell("cp %s/* .", fixtures).status;
    free(fixtures);
    return status;
}

#define IMPORT_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, harness_tear_down)

static const char *import(const char *command)
{
    struct outcome run = shell("rm -f p.*; %s | $TOOL import - -o p.json", command);

    if (run.status != 0) {
        stop_test("importing %s failed: %s", command, run.err);
    }
    return run.err;
}

static void assert_refused(const char *command, const char *message)
{
    struct outcome run = shell("%s > bad; $TOOL import bad -o refused.json", command);

    assert_int_equal(run.status, 1);
    assert_contains(run.err, message);
}

static const char *all_tables(const char *input)
{
    return shell("for t in kernels transfers sites unified-memory gpus; do "
                 "$TOOL report --table $t --format csv %s; done",
                 input)
        .out;
}

TEST(a_summary_has_totals_and_nothing_that_it_does_not_say)
{
    assert_contains(import("cat summary.txt"), "skipped 1 line");
    json_t *kernel = row(table("kernels"), "kernel=ns::step<float, 4u>(float const*, int)");
    json_t *copies = row(table("transfers"), "cause=copy|direction=h2d");
    json_t *call = row(table("sites"), "api=cudaLaunchKernel");
    json_t *process = row(table("processes"), "pid=41|exit=3|command=./bin/wave 8");

    assert_int_equal(number(kernel, "calls"), 3);
    assert_int_equal(number(kernel, "gpu_ns"), 3000000);
    assert_true(is_null(kernel, "first_ns") && is_null(kernel, "later_mean_ns"));
    assert_true(is_null(kernel, "h2d_bytes") && is_null(kernel, "gpu_faults"));
    assert_int_equal(number(copies, "gpu_ns"), 800000);
    assert_true(is_null(copies, "bytes"));
    assert_int_equal(number(call, "calls"), 3);
    assert_int_equal(number(call, "min_ns"), 900);
    assert_true(is_null(call, "std_pct") && is_null(call, "errors") && is_null(call, "line"));
    assert_int_equal(number(process, "gpu_ns"), 4000000);
    assert_true(is_null(process, "wall_ns"));
    assert_int_equal(number(row(table("sites"), "kind=region|api=solve"), "total_ns"), 20000000);
    assert_string_equal(all_tables("p.json"), all_tables("summary.txt"));
}

TEST(unified_memory_is_by_device_and_has_no_cause)
{
    import("cat summary.txt");
    json_t *paging = table("unified-memory");

    assert_int_equal(number(row(paging, "device=0|event=h2d"), "bytes"), 2 << 20);
    assert_int_equal(number(row(paging, "event=gpu-fault|count=20"), "gpu_ns"), 1500000);
    assert_int_equal(number(row(paging, "event=cpu-fault"), "count"), 12);
    assert_int_equal(number(row(paging, "event=remote-map"), "count"), 1);
    assert_true(is_null(row(table("transfers"), "direction=d2h|bytes=8192"), "cause"));
    assert_int_equal(number(row(table("gpus"), "device=2|name=Small GPU"), "migration_bytes"),
                     8192);
    assert_int_equal(number(row(table("findings"), "rule=demand-paging"), "saves_ns"), 1500000);
    assert_int_equal(count_rows(table("paging"), "kernel=[no kernel]"), 0);

    import("head -n 10 summary.txt");
    assert_true(is_null(row(table("unified-memory"), "event=h2d"), "bytes"));
    assert_int_equal(json_array_size(table("findings")), 0);
}

TEST(an_old_csv_follows_its_rows_of_units)
{
    assert_string_equal(import("cat summary.csv"), "");
    json_t *kernel = row(table("kernels"), "kernel=fill(char const*, tag<\"a, b\">)");

    assert_int_equal(number(kernel, "gpu_ns"), 123456500000);
    assert_int_equal(number(row(table("sites"), "api=cudaMalloc"), "total_ns"), 1250000000);
    assert_int_equal(number(row(table("unified-memory"), "event=gpu-fault"), "count"), 1536);
    assert_true(is_null(row(table("unified-memory"), "event=h2d|bytes=1572864"), "gpu_ns"));
}

TEST(decimal_commas_and_line_ends_change_nothing)
{
    static const char *const fixtures[] = {"summary.txt", "summary.csv", "trace.txt",
                                           "metrics.txt"};

    for (size_t i = 0; i < sizeof fixtures / sizeof *fixtures; i++) {
        import(text("sed -E 's/([0-9])\\.([0-9])/\\1,\\2/g; s/$/\\r/' %s", fixtures[i]));
        assert_string_equal(all_tables("p.json"), all_tables(fixtures[i]));
    }
}

TEST(a_spreadsheets_padding_is_not_taken_for_a_decimal_comma)
{
    import("printf '%s\\n' 'Device,Kernel,Invocations,Metric Name,Metric Description,Min,Max,Avg' "
           "'G (0),k,2,flop_count_sp,Operations,100000,300000,200000,'");
    assert_true(real(row(table("kernels"), "kernel=k"), "flop_count_sp") == 400000);
}

TEST(a_trace_charges_paging_to_the_running_kernel)
{
    assert_string_equal(import("cat trace.txt"), "");
    json_t *kernel = row(table("kernels"), STEP "|calls=2|blocks=40|block_threads=256");

    assert_int_equal(number(kernel, "first_ns"), 2000000);
    assert_int_equal(number(kernel, "later_mean_ns"), 1000000);
    assert_int_equal(number(kernel, "first_h2d_bytes"), 65536);
    assert_int_equal(number(kernel, "gpu_fault_ns"), 500000);
    assert_int_equal(number(row(table("paging"), "kernel=[no kernel]"), "d2h_bytes"), 4096);

    /* A summary of the same run is not added to it. */
    import("(cat trace.txt; sed -n 5,6p summary.txt)");
    assert_int_equal(column_sum(table("kernels"), "calls"), 2);
}

TEST(a_trace_is_exported_directly_and_from_its_profile)
{
    const char *csv = shell("$TOOL export --to gpu-trace trace.txt | tee again.csv").out;

    assert_contains(csv, "101000.000,2000.000,10,4,1,128,2,1,24,1024,0,,,,,Big GPU (1),1,7,,,");
    assert_contains(csv, "Pageable,Device,Big GPU (1),1,7,,,[CUDA memcpy HtoD],,,,43");
    assert_string_equal(all_tables("again.csv"), all_tables("trace.txt"));

    /* The input has the very name that the trace would get. */
    assert_int_equal(
        shell("rm -f p.*; cp trace.txt p.trace; $TOOL import p.trace -o p.json").status, 0);
    assert_int_equal(shell("cmp trace.txt p.trace").status, 0);
    assert_string_equal(shell("$TOOL export --to gpu-trace p.json").out, csv);
    assert_contains(shell("$TOOL export --to perfetto p.json").out,
                    "\"ts\":101000.0,\"dur\":2000.0");
    assert_contains(shell("$TOOL export --to folded p.json").out, ";step(float*, int) 3000000\n");
    assert_contains(shell("$TOOL export --to perfetto summary.csv").err, "has no timeline");
}

TEST(counts_add_up_over_launches_and_other_metrics_do_not)
{
    import("cat metrics.txt");
    json_t *kernel = row(table("kernels"), STEP "|calls=4");

    assert_true(real(kernel, "ipc") == 1.25 && real(kernel, "gld_efficiency") == 12.5);
    assert_true(real(kernel, "flop_count_sp") == 4000 && real(kernel, "warps_launched") == 43);
    assert_true(real(kernel, "dram_utilization") == 3 && real(kernel, "gld_throughput") == 0x1p31);
    assert_true(is_null(kernel, "flop_count_dp") && is_null(kernel, "gpu_ns"));

    import(
        "printf '%s\\n' '\"Device\",\"Context\",\"Stream\",\"Kernel\",\"ipc\",\"gld_throughput\"' "
        ",,,,,KB/s '\"G (0)\",\"1\",\"7\",\"k\",1.000000,2.000000' "
        "'\"G (0)\",\"1\",\"7\",\"k\",2.000000,4.000000'");
    kernel = row(table("kernels"), "kernel=k|calls=2");
    assert_true(real(kernel, "ipc") == 1.5 && real(kernel, "gld_throughput") == 3072);
}

TEST(appended_runs_are_processes_of_their_own)
{
    import("cat summary.txt summary.txt trace.txt summary.csv");
    assert_int_equal(count_rows(table("processes"), "pid=41|exit=3|gpu_ns=4000000"), 2);
    assert_int_equal(json_array_size(table("processes")), 4);
}

TEST(a_cut_file_gives_what_is_whole_and_says_so)
{
    assert_contains(import("tail -n +7 summary.txt"), "line 1 has no header");
    assert_int_equal(number(row(table("sites"), "api=cudaMallocManaged"), "calls"), 2);
    assert_contains(import("tail -n +5 trace.txt"), "line 1 has no header");
    assert_int_equal(number(row(table("kernels"), STEP), "gpu_ns"), 3000000);
    assert_contains(import("head -c -3 metrics.txt"), "cut short");
    assert_lacks(all_tables("p.json"), "gld_efficiency");
}

TEST(what_cannot_be_read_is_refused_with_its_line)
{
    assert_refused("sed 4d summary.csv", "bad:4: Min is \"1.125000\", which is not readable");
    assert_refused("sed s/800.00us/800.00xs/ summary.txt", "bad:7: Time is \"800.00xs\"");
    assert_refused("echo '======== Warning: nvprof is not supported here'", "not supported here");
}

TEST(the_programs_output_changes_no_figure)
{
    static const char *const cases[][2] = {
        {"summary.txt", "6,10s/^/step 3/"},
        {"summary.txt", "8i 1  2  3  4  5  6  7"},
        {"summary.txt", "2i\\                 1000      particles"},
        {"summary.csv", "s/^==/working...==/"},
        {"summary.csv", "s/^\"Big/working...&/"},
        {"metrics.txt", "7i 1  2  3  4  5  6"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        import(text("sed '%s' %s", cases[i][1], cases[i][0]));
        assert_string_equal(all_tables("p.json"), all_tables(cases[i][0]));
    }
}

TEST(an_events_total_that_is_cut_short_is_left_out)
{
    import("(head -n 7 metrics.txt; printf '  50  branch  10  10  10  500')");
    assert_true(real(row(table("kernels"), STEP), "branch") == 500);
    import("(head -n 7 metrics.txt; printf '  50  branch  10  10  10  50')");
    assert_lacks(all_tables("p.json"), "branch");
}

static const char *report_of(const char *lines, const char *options)
{
    return shell("cat > lines <<'END'\n%sEND\n$TOOL report %s lines 2>&1", lines, options).out;
}

TEST(lost_quotes_and_added_columns_change_no_row)
{
    static const char *const files[] = {
        "Time(%),Time,Calls,Avg,Min,Max,Name\n"
        "100.00%,6.0000ms,3,2.0000ms,2.0000ms,2.0000ms,mix<int, 2>(int*, int)\n",
        "Run,Type,Time(%),Time,Calls,Avg,Min,Max,Name,Seen\n7,,%,ms,,ms,ms,ms,,2 May\n"
        "7,GPU activities,100.0,6.0,3,2.0,2.0,2.0,mix<int, 2>(int*, int),2 May\n",
    };

    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        const char *report = report_of(files[i], "--table kernels --format csv");
        assert_contains(report, "\"mix<int, 2>(int*, int)\",,,,3,6000000,");
        assert_lacks(report, "skipped");
    }
}

TEST(values_for_each_unit_are_refused_by_their_flag)
{
    assert_contains(
        report_of("Device,Kernel,Invocations,Event Name,Min,Max,Avg\n"
                  "G (0),k(),1,warps (2 instances),,,4,5\n",
                  ""),
        "lines:2: this has a value for each of the GPU's units, as `--aggregate-mode off`");
}

TEST(a_file_without_results_quotes_the_cause)
{
    static const char empty[] =
        "==1== Warning: %s\n==1== Profiling result:\nNo kernels were profiled.\n";

    assert_contains(report_of(text(empty, "Auto boost enabled on device 0."), ""),
                    "it says: No kernels were profiled.");
    assert_contains(report_of(text(empty, "ERR_NVGPUCTRPERM - no permission"), ""),
                    "it says: Warning: ERR_NVGPUCTRPERM");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IMPORT_TEST(a_summary_has_totals_and_nothing_that_it_does_not_say),
        IMPORT_TEST(unified_memory_is_by_device_and_has_no_cause),
        IMPORT_TEST(an_old_csv_follows_its_rows_of_units),
        IMPORT_TEST(decimal_commas_and_line_ends_change_nothing),
        IMPORT_TEST(a_spreadsheets_padding_is_not_taken_for_a_decimal_comma),
        IMPORT_TEST(a_trace_charges_paging_to_the_running_kernel),
        IMPORT_TEST(a_trace_is_exported_directly_and_from_its_profile),
        IMPORT_TEST(counts_add_up_over_launches_and_other_metrics_do_not),
        IMPORT_TEST(appended_runs_are_processes_of_their_own),
        IMPORT_TEST(a_cut_file_gives_what_is_whole_and_says_so),
        IMPORT_TEST(what_cannot_be_read_is_refused_with_its_line),
        IMPORT_TEST(the_programs_output_changes_no_figure),
        IMPORT_TEST(an_events_total_that_is_cut_short_is_left_out),
        E2E_TEST(lost_quotes_and_added_columns_change_no_row),
        E2E_TEST(values_for_each_unit_are_refused_by_their_flag),
        E2E_TEST(a_file_without_results_quotes_the_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
