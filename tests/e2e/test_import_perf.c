#include "tests/support/foreign_files.h"

#include <string.h>

#define INTERVALS                                                                                  \
    "#           time             counts unit events\n"                                            \
    "     1.000000000           1,250.50 msec task-clock    #    1.251 CPUs utilized\n"            \
    "     1.000000000          4,000,000      cycles                         (50.00%)\n"           \
    "     1.000000000          6,000,000      instructions  #    1.50  insn per cycle\n"           \
    "     1.000000000                                       #    0.20  stalls (75.00%)\n"          \
    "     2.000000000      <not counted> msec task-clock    \n"                                    \
    "     2.000000000      <not counted>      cycles        \n"                                    \
    "     2.000000000      <not counted>      instructions  \n"                                    \
    "     3.000000000             100.00 msec task-clock    #    0.100 CPUs utilized\n"            \
    "     3.000000000          1,000,000      cycles                         (50.00%)\n"           \
    "     3.000000000          4,000,000      instructions                   (75.00%)\n"

#define TOTALS(clock, cycles)                                                                      \
    "\n Performance counter stats for './app 3':\n\n"                                              \
    "          " clock " msec task-clock\n"                                                        \
    "         " cycles "      cycles\n"                                                            \
    "   <not supported>      branches\n\n"                                                         \
    "       3.000500000 seconds time elapsed\n"

TEST(every_style_and_locale_gives_the_same_reading)
{
    static const char *const lines[] = {
        "     0.500000000           1,234.50 msec a:u   #    2.469 CPUs utilized   (40.50%)",
        "     0.500000000           1.234,50 msec a:u   #    2,469 CPUs  ( +-  1,20% )  (40,50%)",
        "     0.500000000           1 234,50 msec a:u                              (40,50%)",
        "     0.500000000           1\u202f234,50 msec a:u                         (40,50%)",
        "     0.500000000        1234.500000      a:u (msec)                       [40.50%]",
        "working...     0.500000000           1'234.50 msec a:u                    (40.50%)",
        "     0.500000000,1234.50,msec,a:u,1000,40.50,2.469,CPUs utilized",
        "     0.500000000,1234,50,msec,a:u,1000,40,50,2,CPUs utilized",
        "     0.500000000,1234,50,msec,a:u,1,20%,1000,40,50,,",
        "     0,500000000,1234,50,msec,a:u,1000,40,50,,",
        "#  time counts unit events\n  0.500000000  1\u066c234\u066b50 msec a:u  (40\u066b50%)",
        "     0.500000000;1234,50;msec;a:u;1,20%;1000;40,50;;",
        "     0.500000000:1234.50:msec:a:u:1000:40.50::",
        "     0.500000000 1234.50 msec a:u 1000 40.50 2.469 CPUs utilized",
        "     0.500000000<>1234.50<>msec<>a:u<>1000<>40.50<><>",
        "0.5,\"1,234.50\",msec,a:u,1000,40.50,,",
        ("{\"interval\" : 0.500000000, \"counter-value\" : \"1234,500000\", \"unit\" : \"msec\", "
         "\"event\" : \"a:u\", \"event-runtime\" : 1000, \"pcnt-running\" : 40,50}"),
    };

    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        json_t *reading = row(imported("series", text("%s\n", lines[i])),
                              "time_ns=500000000|scope=all|event=a:u|unit=msec");
        assert_about(real(reading, "value"), 1234.5);
        assert_about(real(reading, "coverage_pct"), 40.5);
    }
}

TEST(scopes_are_kept_apart_from_counts)
{
    static const char *const cases[][2] = {
        {"CPU3                   12.345      cpu/a=1,b=2/", "CPU3"},
        {"S0-D0-C1           2             12,345      cpu/a=1,b=2/", "S0-D0-C1"},
        {"     Web Content-77             12 345      cpu/a=1,b=2/", "Web Content-77"},
        {"            12,345      cpu/a=1,b=2/          jobs/a #  1.0 K/sec", "jobs/a"},
        {"N1,8,12345,,cpu/a=1,b=2/,1000,100,00,,", "N1"},
        {"CPU0,12345,,cpu/a=1,b=2/,/jobs,0.50%,1000,100.00,,", "CPU0 /jobs"},
        {"{\"cpu\" : \"7\", \"counter-value\" : \"12345.000000\", \"unit\" : \"\", "
         "\"event\" : \"cpu/a=1,b=2/\", \"pcnt-running\" : 100.00}",
         "CPU7"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *reading = row(imported("series", text("%s\n", cases[i][0])), "event=cpu/a=1,b=2/");
        assert_string_equal(string(reading, "scope"), cases[i][1]);
        assert_about(real(reading, "value"), 12345);
    }
}

TEST(the_series_has_perfs_rows_and_the_process_their_totals)
{
    json_t *series = imported("series", INTERVALS);
    json_t *process = row(table_of("processes", "foreign"), "wall_ns=3000000000");

    assert_int_equal(json_array_size(series), 9);
    assert_true(is_null(row(series, "time_ns=2000000000|event=cycles"), "value"));
    assert_about(real(row(series, "time_ns=1000000000|event=instructions"), "coverage_pct"), 75);
    assert_int_equal(number(process, "task-clock"), 1350500000);
    assert_int_equal(number(process, "cycles"), 5000000);
    assert_about(real(process, "IPC"), 2);
    assert_about(real(process, "coverage_pct"), 50);
    series = table_of("series", "--metrics IPC foreign");
    assert_about(real(row(series, "time_ns=3000000000|event=IPC"), "value"), 4);
    assert_int_equal(occurrences(shell("$TOOL report foreign").out, "~5,000,000"), 1);
}

TEST(a_summary_is_not_counted_again_but_another_run_is)
{
    json_t *processes = imported("processes", INTERVALS TOTALS("1,350.50", "5,000,000"));

    assert_int_equal(json_array_size(processes), 1);
    assert_int_equal(number(row(processes, "command=./app 3"), "cycles"), 5000000);
    processes = imported("processes", INTERVALS INTERVALS TOTALS("1,351.00", "5,000,000"));
    assert_int_equal(json_array_size(processes), 3);
    assert_true(is_null(row(processes, "wall_ns=3000500000"), "branches"));
}

TEST(appended_runs_are_told_from_an_event_listed_twice)
{
    json_t *processes = imported("processes", "5,,a,9,100.00,,\n6,,b,9,100.00,,\n"
                                              "7,,a,9,100.00,,\n8,,b,9,100.00,,\n");

    assert_int_equal(number(row(processes, "a=7"), "b"), 8);
    processes = imported("processes", "5,,a,9,100.00,,\n6,,b,9,100.00,,\n"
                                      "7,,a,9,100.00,,\n8,,c,9,100.00,,\n");
    assert_int_equal(number(row(processes, "a=5"), "c"), 8);
}

TEST(the_programs_output_adds_no_event)
{
    write_foreign("foreign", "42 files\n1.500000000 7 steps\n" TOTALS("1,350.50", "5,000,000"));
    assert_int_equal(json_array_size(table_of("series", "foreign")), 3);
    assert_int_equal(occurrences(shell("$TOOL report foreign").err, "skipped 2 lines"), 1);
}

TEST(a_file_cut_anywhere_has_only_true_rows)
{
    write_foreign("whole", INTERVALS);
    struct outcome outcome =
        shell("rows() { $PLAIN_TOOL report --table series --format csv $1 2>/dev/null | "
              "cut -d, -f1-5; }; rows whole > true; "
              "for n in $(seq 1 130); do head -c -$n whole > a; tail -c +$n whole > b; "
              "rows a; rows b; done > all; grep -vxFf true all; test $(wc -l < all) -gt 2000");

    assert_string_equal(outcome.out, "");
    assert_int_equal(outcome.status, 0);
}

TEST(an_ambiguous_time_needs_the_decimal_mark)
{
    write_foreign("foreign", "\n             1.250 msec task-clock\n");
    struct outcome outcome = shell("$TOOL report foreign");

    assert_int_equal(outcome.status, 1);
    assert_int_equal(occurrences(outcome.err, "foreign:2: \"1.250\" may be"), 1);
    assert_int_equal(shell("$TOOL import --decimal-mark , foreign -o p.json").status, 0);
    assert_int_equal(column_sum(table("processes"), "task-clock"), 1250000000);
}

TEST(metrics_use_one_kind_of_core)
{
    write_foreign("foreign", "100,,cpu_atom/cycles/u,9,100.00\n200,,cpu_core/cycles/u,9,100.00\n"
                             "50,,cpu_atom/instructions/u,9,100.00\n"
                             "600,,cpu_core/instructions/u,9,100.00\n");
    json_t *processes = table_of("processes", "--metrics IPC foreign");

    assert_about(real(json_array_get(processes, 0), "IPC"), 3);
}

TEST(topdown_takes_perfs_slots)
{
    write_foreign("foreign", "1000,,slots,9,100.00\n400,,topdown-retiring,9,100.00\n"
                             "210,,topdown-fe-bound,9,100.00\n300,,topdown-be-bound,9,100.00\n"
                             "10,,INT_MISC.UOP_DROPPING,9,100.00\n");
    json_t *process =
        json_array_get(table_of("processes", "--metrics topdown --cpu sapphirerapids foreign"), 0);

    assert_about(real(process, "retiring"), 40);
    assert_about(real(process, "frontend_bound"), 20);
    assert_about(real(process, "bad_speculation"), 10);
}

TEST(a_series_is_exported_as_counter_tracks)
{
    write_foreign("foreign", INTERVALS);
    struct outcome outcome = shell("$TOOL export --to perfetto foreign");
    json_t *trace = json_loads(outcome.out, 0, NULL);
    json_t *events = json_object_get(trace, "traceEvents");
    double cycles_at_2_s = 0;

    assert_int_equal(outcome.status, 0);
    assert_int_equal(count_rows(events, "ph=C|name=task-clock (msec)"), 3);
    assert_int_equal(count_rows(events, "ph=i"), 3);
    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i);
        if (strcmp(string(event, "name"), "cycles") == 0 && real(event, "ts") == 2e6) {
            cycles_at_2_s = real(json_object_get(event, "args"), "value");
        }
    }
    assert_about(cycles_at_2_s, 1e6);
    json_decref(trace);
}

#define ALIGNED_OUTPUT "                 1000      particles\n"
#define SEPARATED(second) "     " second ".000000000,5,,cycles,9,100.00,,\n"

TEST(output_that_looks_like_a_row_neither_adds_nor_parts_a_run)
{
    static const char *const files[] = {
        ALIGNED_OUTPUT TOTALS("1,350.50", "5,000,000"),
        TOTALS("1,350.50", "5,000,000") ALIGNED_OUTPUT,
        ALIGNED_OUTPUT INTERVALS,
        "MAX_STEPS 1000 0.05\n" INTERVALS,
        SEPARATED("1") ALIGNED_OUTPUT SEPARATED("2"),
        SEPARATED("1") "100,,done\n" SEPARATED("2"),
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_int_equal(json_array_size(imported("processes", files[i])), 1);
        assert_contains(shell("$TOOL report foreign").err, "skipped 1 line");
    }
}

TEST(a_name_cut_short_is_no_event_even_before_a_newline)
{
    json_t *series = imported("series", INTERVALS "     4.000000000      2,000,000      cyc\n");

    assert_int_equal(json_array_size(series), 9);
}

TEST(nuls_before_a_row_do_not_hide_it)
{
    write_foreign("whole", INTERVALS);
    shell("sed '3s/^/\\x00\\x00/' whole > foreign");
    assert_int_equal(column_sum(table_of("processes", "foreign"), "cycles"), 5000000);
}

TEST(a_file_of_two_formats_or_a_compressed_one_is_refused)
{
    write_foreign("foreign", "ACC: Get Device 0\n" INTERVALS);
    assert_contains(shell("$TOOL report foreign").err,
                    "foreign:2: this line is perf's, but line 1");
    assert_contains(shell("gzip foreign; $TOOL report foreign.gz").err, "it is compressed");
}

#define HEADING "#           time             counts unit events\n"
#define TITLE "\n Performance counter stats for './app':\n\n"
#define FOOTER "\n       2.000000000 seconds time elapsed\n\n"

static json_t *only_process(const char *options)
{
    json_t *processes = table_of("processes", text("%s foreign", options));

    assert_int_equal(json_array_size(processes), 1);
    return json_array_get(processes, 0);
}

TEST(three_decimals_are_never_taken_for_thousands)
{
    write_foreign("foreign", HEADING "     1.000000000      3.125 MiB reads\n");
    assert_contains(shell("$TOOL report foreign").err, "\"3.125\" may be 3.125 or 3125");

    write_foreign("foreign", HEADING "     1.000000000      3.125 MiB reads\n"
                                     "     2.000000000              10.50 MiB reads\n");
    assert_about(real(only_process(""), "reads"), 13.625);
    write_foreign("foreign", HEADING "     1.000000000              3.125 MiB reads\n"
                                     "     2.000000000          1.000.000 MiB reads\n");
    assert_about(real(only_process(""), "reads"), 1003125);
    write_foreign("foreign", HEADING "     1.000000000           1,000.50 msec task-clock\n"
                                     "     1.000000000              3.125      load\n");
    assert_about(real(row(table_of("series", "foreign"), "event=load"), "value"), 3.125);
}

TEST(an_amount_keeps_its_fraction_in_every_table)
{
    write_foreign("text", TITLE "              0.35 Joules power/energy-ram/\n" FOOTER);
    shell("$TOOL import text -o foreign; sed s/0.35/1.40/ text > more");

    assert_contains(shell("$TOOL report --table processes --format csv foreign").out, ",0.35\n");
    assert_about(
        real(only_process("--metrics 'watts={power/energy-ram/}*1e9/duration_time'"), "watts"),
        0.175);
    assert_contains(shell("$TOOL report foreign more").out, "power/energy-ram/ 1.75");
    assert_contains(shell("$TOOL compare --table quantities --format csv foreign more").out,
                    ",0.35,1.4,4.0000,");
}

TEST(a_row_is_whole_although_its_unit_ends_in_a_newline)
{
    static const char *const files[] = {
        "     1.000000000;2.50;Joules\n;pkg;9;100.00\n     "
        "2.000000000;3.25;Joules\n;pkg;9;100.00\n",
        TITLE "              5.75 Joules\n pkg\n" FOOTER,
        "{\"counter-value\" : \"5.750000\", \"unit\" : \"Joules\n\", \"event\" : \"pkg\", "
        "\"pcnt-running\" : 100.00}\n",
        "used 9 Joules\n5.75,Joules\n,pkg,9,100.00\nand 2 Joules\n",
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_foreign("foreign", files[i]);
        assert_about(real(only_process(""), "pkg"), 5.75);
    }
}

TEST(an_event_after_the_elapsed_time_belongs_to_the_run)
{
    write_foreign("foreign",
                  TITLE "            70      branches\n" FOOTER "           800      r01c2\n"
                        "   900  cycles\n");
    json_t *process = only_process("");

    assert_int_equal(number(process, "r01c2"), 800);
    assert_int_equal(number(process, "cycles"), 900);
    assert_int_equal(number(process, "wall_ns"), 2000000000);
}

TEST(perfs_own_topdown_shares_are_kept)
{
    static const char *const files[] = {
        TITLE "   TopdownL1 (cpu_core)   #     42.5 %  tma_backend_bound\n"
              "                          #      nan %  tma_frontend_bound\n"
              "                          #      7.5 %  tma_retiring      (80.00%)\n"
              "   TopdownL1 (cpu_atom)   #     11.0 %  tma_backend_bound\n" FOOTER,
        TITLE "     1.000      TOPDOWN.SLOTS   #     42,5 %  tma_backend_bound\n"
              "                                #      7,5 %  tma_retiring   (80,00%)\n" FOOTER,
        TITLE "   PipelineL1   #   42.5 percent of slots  backend_bound\n"
              "                #    7.5 percent of slots  retiring   (80.00%)\n" FOOTER,
        "5,,cycles,9,100.00,,\n,9,80.00,,,,TopdownL1\n,,,,,42.5,%  tma_backend_bound\n"
        ",9,80.00,,,7.5,%  tma_retiring\n",
        "{\"counter-value\" : \"5.0\", \"unit\" : \"\", \"event\" : \"a\", \"pcnt-running\" : "
        "100.00}\n"
        "{\"event-runtime\" : 9, \"pcnt-running\" : 80.00, \"metricgroup\" : \"TopdownL1\"}\n"
        "{\"metric-value\" : \"42.500000\", \"metric-unit\" : \"%  tma_backend_bound\"}\n"
        "{\"metric-value\" : \"7.500000\", \"metric-unit\" : \"%  tma_retiring\"}\n",
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        json_t *series = imported("series", files[i]);
        const char *name = strstr(files[i], "tma_") ? "event=tma_retiring" : "event=retiring";
        assert_about(real(row(series, name), "coverage_pct"), 80);
        assert_about(real(only_process(""), "backend_bound"), 42.5);
        assert_about(real(only_process("--metrics topdown"), "retiring"), 7.5);
        assert_string_equal(shell("$TOOL report --metrics topdown foreign").err, "");
    }
}

TEST(shares_of_intervals_are_not_added_up)
{
    write_foreign("foreign", HEADING "     1.000000000   TopdownL1   #  40.0 %  tma_retiring\n"
                                     "     2.000000000   TopdownL1   #  70.0 %  tma_retiring\n");

    assert_true(is_null(only_process("--metrics topdown"), "retiring"));
    assert_about(real(row(table_of("series", "--metrics topdown foreign"),
                          "time_ns=2000000000|event=retiring"),
                      "value"),
                 70);
}

TEST(the_topdown_events_alone_give_level_1_on_any_cpu)
{
    static const char *const options[] = {"", "--metrics topdown",
                                          "--metrics topdown --cpu icelake"};

    write_foreign("foreign", "2000,,slots,9,100.00\n800,,topdown-retiring,9,100.00\n"
                             "200,,topdown-bad-spec,9,100.00\n400,,topdown-fe-bound,9,100.00\n"
                             "600,,topdown-be-bound,9,100.00\n500,,topdown-mem-bound,9,100.00\n");
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        json_t *process = only_process(options[i]);
        assert_about(real(process, "retiring"), 40);
        assert_about(real(process, "bad_speculation"), 10);
        assert_about(real(process, "frontend_bound"), 20);
        assert_about(real(process, "backend_bound"), 30);
        assert_about(real(process, "core_bound"), 5);
    }
}

TEST(a_cgroup_inside_another_counts_once)
{
    write_foreign("foreign", "10,,cycles,jobs/a,9,100.00,,\n30,,cycles,/jobs,9,100.00,,\n"
                             "5,,cycles,jobsite,9,100.00,,\n7,,branches,jobs/a,9,100.00,,\n");
    json_t *process = only_process("");

    assert_int_equal(number(process, "cycles"), 35);
    assert_int_equal(number(process, "branches"), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(every_style_and_locale_gives_the_same_reading),
        E2E_TEST(scopes_are_kept_apart_from_counts),
        E2E_TEST(the_series_has_perfs_rows_and_the_process_their_totals),
        E2E_TEST(a_summary_is_not_counted_again_but_another_run_is),
        E2E_TEST(appended_runs_are_told_from_an_event_listed_twice),
        E2E_TEST(the_programs_output_adds_no_event),
        E2E_TEST(a_file_cut_anywhere_has_only_true_rows),
        E2E_TEST(an_ambiguous_time_needs_the_decimal_mark),
        E2E_TEST(metrics_use_one_kind_of_core),
        E2E_TEST(topdown_takes_perfs_slots),
        E2E_TEST(a_series_is_exported_as_counter_tracks),
        E2E_TEST(output_that_looks_like_a_row_neither_adds_nor_parts_a_run),
        E2E_TEST(a_name_cut_short_is_no_event_even_before_a_newline),
        E2E_TEST(nuls_before_a_row_do_not_hide_it),
        E2E_TEST(a_file_of_two_formats_or_a_compressed_one_is_refused),
        E2E_TEST(three_decimals_are_never_taken_for_thousands),
        E2E_TEST(an_amount_keeps_its_fraction_in_every_table),
        E2E_TEST(a_row_is_whole_although_its_unit_ends_in_a_newline),
        E2E_TEST(an_event_after_the_elapsed_time_belongs_to_the_run),
        E2E_TEST(perfs_own_topdown_shares_are_kept),
        E2E_TEST(shares_of_intervals_are_not_added_up),
        E2E_TEST(the_topdown_events_alone_give_level_1_on_any_cpu),
        E2E_TEST(a_cgroup_inside_another_counts_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
