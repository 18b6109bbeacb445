/* The charts of `--format html`, measured in the browser against known figures. */
#include "tests/support/browser.h"
#include "tests/support/suite_folders.h"

TEST(findings_come_first_and_the_memory_map_answers_the_pointer)
{
    on_standin("", "findings", "all");
    make_page("report p.json", 0);
    const char *seen =
        browse("text nav a\ntext .facts dd\ntext #table-findings td[data-column=rule]\n"
               "hover .box.never-released\ntext #tooltip\n");

    assert_contains(seen, "Summary|Where the time went|What to change|");
    assert_contains(seen, "profshim stand-in GPU");
    assert_contains(seen, "demand-paging");
    assert_contains(seen, "3.00 KiB");
}

TEST(many_processes_have_the_first_maps_and_say_so)
{
    for (int rank = 0; rank < 10; rank++) {
        write_process(text("job/%d.json", rank), 0, 100,
                      text("'rank': %d, 'mapping_basis': 'observed', 'mappings': [{'name': 'a%d', "
                           "'device': 4096, 'bytes': 64, 'start_ns': 1, 'end_ns': 90000000}]",
                           rank, rank));
    }
    make_page("report job", 0);
    assert_contains(browse("text .box-label\ntext #memory-map div p\n"),
                    "a0|a1|a2|a3|a4|a5|a6|a7\nThese are the first 8 of 10 processes.");
}

TEST(the_tree_has_the_run_and_any_function)
{
    const char *samples = "";

    for (int i = 0; i < 4; i++) {
        samples = text("%s%s{'path': %d, 'samples': 1, 'cpu_ns': %d, 'events': [100, %d]}", samples,
                       i > 0 ? ", " : "", i, 900 - i, 20 * (i + 1));
    }
    write_process(
        "p.json", 0, 100,
        text("'events': [{'name': 'all', 'source': 'x'}, {'name': 'idle', 'source': 'x'}], "
             "'metrics': [{'name': 'memory', 'formula': '50 * idle / all', 'unit': '%%', "
             "'parent': 'stalled', 'shown': true}, {'name': 'stalled', "
             "'formula': '100 * idle / all', 'unit': '%%', 'shown': true}], "
             "'threads': [{'cpu_ns': 3594, 'events': [400, 200]}], 'sample_hz': 200, "
             "'frames': [{'function': 'a'}, {'function': 'b'}, {'function': 'c'}, "
             "{'function': 'd'}], 'paths': [{'frame': 0}, {'frame': 1}, {'frame': 2}, "
             "{'frame': 3}], 'samples': [%s]",
             samples));
    make_page("report p.json", 0);
    assert_string_equal(browse("text .tree th\ntext .tree td\nspans .tree .root .bar\n"
                               "choose-last #metric-tree select\ntext .tree tr > :last-child\n"),
                        "Metric|Whole run|~a|~b|~c\n"
                        "stalled|50.0%|20.0%|40.0%|60.0%|memory|25.0%|10.0%|20.0%|30.0%\n"
                        "0-50|0-20|0-40|0-60\n"
                        "~d|80.0%|40.0%\n");
}

TEST(a_series_has_gaps_where_nothing_was_counted)
{
    write_foreign("perf.csv", "1.0,1000,,cycles,1000,100.00,,\n"
                              "2.0,3000,,cycles,500,50.00,,\n"
                              "3.0,<not counted>,,cycles,0,0.00,,\n"
                              "4.0,2000,,cycles,1000,100.00,,\n");
    make_page("report perf.csv", 0);
    const char *seen = browse("text figcaption\nhover .series svg\ntext #tooltip div\nevaluate "
                              "document.querySelector('.line').getAttribute('d').match(/[ML]/g)\n");

    assert_contains(seen, "~cycles\ncycles at 2.00 s|");
    assert_contains(seen, ": ~3,000\nM,L,M\n");
}

TEST(the_slowest_rank_stands_out)
{
    static const int cpu_ms[] = {100, 500, 300};

    for (int rank = 0; rank < 3; rank++) {
        write_process(text("job/%d.json", rank), 0, 600,
                      text("'rank': %d, 'cpu_ns': %d000000, 'sample_hz': 200, "
                           "'frames': [{'function': 'work'}], 'paths': [{'frame': 0}], 'samples': "
                           "[{'path': 0, 'samples': 1, 'cpu_ns': %d000000, 'events': []}]",
                           rank, cpu_ms[rank], cpu_ms[rank]));
    }
    make_page("report job", 0);
    assert_string_equal(browse("spans #ranks .bar\nspans #ranks .colour-1\n"
                               "text #ranks .bar-remark\ntext .frame:last-child\n"
                               "click #ranks .choice button:last-of-type\n"
                               "spans #ranks .error-bar\ntext #ranks .bar-remark\n"),
                        "0-20|0-100|0-60\n0-100\n"
                        "0.33× mean|1.67× mean|1.00× mean\nwork~900 ms\n"
                        "20-100\nrank 1: ~500 ms\n");
}

TEST(ratios_have_error_bars_and_noise_is_grey)
{
    static const int wall_ms[][3] = {{100, 101, 99}, {200, 202, 198}, {90, 170, 125}};
    static const struct {
        const char *folder;
        int times;
    } sides[] = {{"a/slow", 0}, {"b/slow", 1}, {"a/noisy", 0}, {"b/noisy", 2}, {"a/lost", 0}};

    write_suite("r", "\"variants\": [\"a\", \"b\"], \"repeat\": 3, "
                     "\"benchmarks\": [\"slow\", \"noisy\", \"lost\"]");
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        for (int run = 0; run < 3; run++) {
            write_good_run(text("r/%s/run-%d", sides[i].folder, run + 1),
                           wall_ms[sides[i].times][run]);
        }
    }
    write_result("r/b/lost/run-1", "timeout");
    make_page("compare r", 1);
    const char *seen =
        browse("text .bar-label\ntext .bar-value\ntext .bar-remark\n"
               "evaluate [...document.querySelectorAll('.bar')].map(b => b.className)\n"
               "evaluate document.querySelectorAll('.error-bar').length\n"
               "text #time-split\ntext .tile strong\n");

    assert_contains(seen, "slow|noisy|lost|Geometric mean\n2.00×|1.25×|n/a|1.58×\n");
    assert_contains(seen, "|timeout|2 pairs\nbar colour-1,bar colour-neutral,bar colour-mean\n2\n"
                          "\n1.58×\n");
}

TEST(migrations_during_kernels_count_once)
{
    on_standin("", "findings", "rounds");
    json_t *run = json_array_get(compared("benchmarks", "p.json p.json", 0), 0);
    double kernels = (double)number(run, "kernel_ns");
    double during = (double)number(run, "overlap_ns");
    double all = kernels + (double)number(run, "outside_ns");

    assert_true(during > kernels / 2 && all > kernels);
    write_suite("r", "\"variants\": [\"a\", \"b\"], \"repeat\": 1, \"benchmarks\": [\"x\", \"y\"]");
    write_result("r/a/x/run-1", "ok");
    assert_int_equal(shell("mkdir r/a/x/run-1/profiles && cp p.json r/a/x/run-1/profiles").status,
                     0);
    make_page("compare r", 1);
    assert_string_equal(browse("spans #time-split .bar\n"),
                        text("0-%1$.0f|%1$.0f-%2$.0f|%2$.0f-100\n", 100 * (kernels - during) / all,
                             100 * kernels / all));
}

TEST(a_suite_ends_with_its_page)
{
    benchmark("a/one", "$PROGRAMS/compute-O2 sleeps");
    benchmark("b/one", "$PROGRAMS/compute-O2 sleeps");
    suite(0, TWO_VARIANTS " --repeat 1 --format html > page.html");
    const char *seen = browse("text h1\ntext .tile small\ntext #ratios .bar-label\n");

    assert_contains(seen, "b against a\ntoo few runs for an interval\nWall time|");
}

TEST(a_thread_has_no_value_and_no_line_where_perf_left_it_out)
{
    write_foreign("perf.csv", "1.0,main-1,10,,cycles,1,100.00\n1.0,io-2,70,,cycles,1,100.00\n"
                              "2.0,main-1,20,,cycles,1,100.00\n3.0,main-1,30,,cycles,1,100.00\n"
                              "4.0,main-1,40,,cycles,1,100.00\n4.0,io-2,80,,cycles,1,100.00\n");
    make_page("report perf.csv", 0);

    assert_string_equal(
        browse(
            "hover .series svg\ntext #tooltip div\nevaluate [...document.querySelectorAll('.line')]"
            ".map(line => line.getAttribute('d').replace(/[^ML]/g, ''))\n"),
        "cycles at 2.00 s|main-1: 20\nMM,MLLL\n");
}

TEST(a_ranks_bar_is_that_of_one_run)
{
    for (int i = 0; i < 4; i++) {
        write_process(text("job/%d.json", i), i / 2 * 5000, 600,
                      text("'rank': %d, 'cpu_ns': %d00000000", i % 2, i + 1));
    }
    make_page("report job", 0);
    const char *seen = browse("text #ranks .bar-value\ntext #ranks p\n");

    assert_contains(seen, "200 ms|300 ms\n");
    assert_contains(seen, "The inputs hold 2 runs");
}

TEST(two_files_have_a_line_and_a_name_each)
{
    write_foreign("a.csv", "1.0,10,,cycles,1,100.00\n2.0,20,,cycles,1,100.00\n");
    write_foreign("b.csv", "1.0,30,,cycles,1,100.00\n2.0,40,,cycles,1,100.00\n"
                           "3.0,50,,cycles,1,100.00\n4.0,60,,cycles,1,100.00\n");
    make_page("report a.csv b.csv", 0);
    assert_string_equal(browse("text .series .legend span\nhover .series svg\ntext #tooltip div\n"
                               "evaluate document.querySelectorAll('.line').length\n"),
                        "all (a.csv)|all (b.csv)\n"
                        "cycles at 2.00 s|all (b.csv): 40|all (a.csv): 20\n2\n");
}

TEST(of_many_lines_the_highest_are_named)
{
    const char *rows = "";

    for (int i = 0; i < 20; i++) {
        rows = text("%s%d.0,CPU%d,%d,,cycles,1,100.00\n", rows, 1 + i / 10, i % 10, i);
    }
    write_foreign("perf.csv", rows);
    make_page("report perf.csv", 0);
    assert_string_equal(browse("text .series .legend span\n"),
                        "CPU2|CPU3|CPU4|CPU5|CPU6|CPU7|CPU8|CPU9|2 with lower peaks\n");
}

TEST(no_rank_is_called_slowest_while_one_is_unread)
{
    write_process("job/0.json", 0, 600, "'rank': 0, 'cpu_ns': 100000000");
    write_process("job/1.json", 0, 600, "'rank': 1, 'cpu_ns': 200000000");
    write_foreign("job/2.json", "{\"format\": \"profshim-profile\", \"ver");
    make_page("report job", 1);
    const char *seen = browse("text #failures li\nspans #ranks .colour-1\ntext #ranks .warning\n");

    assert_contains(seen, "job/2.json could not be read, so every figure is of the rest\n\n"
                          "The slowest rank is not known. job/2.json");

    shell("rm job/2.json");
    write_process("job/5.json", 0, 600, "'rank': 5, 'cpu_ns': 300000000");
    make_page("report job", 0);
    assert_string_equal(browse("spans #ranks .colour-1\ntext #ranks .warning\n"),
                        "\nThe slowest rank is not known. Ranks without a profile: 2 to 4.\n");
}

TEST(the_tree_folds_and_says_why_a_metric_has_no_value)
{
    write_process(
        "p.json", 0, 100,
        "'events': [{'name': 'all', 'source': 'x'}, {'name': 'none', 'source': 'x'}, "
        "{'name': 'l2'}], 'threads': [{'cpu_ns': 1, 'events': [400, 0, null]}], 'metrics': ["
        "{'name': 'top', 'formula': 'all', 'shown': true}, "
        "{'name': 'half', 'formula': 'all / 2', 'parent': 'top', 'shown': true}, "
        "{'name': 'cache', 'formula': 'l1 + l2', 'parent': 'half', 'shown': true}, "
        "{'name': 'alien', 'parent': 'half', 'shown': true}, "
        "{'name': 'odd', 'formula': 'all / none', 'parent': 'half', 'shown': true}]");
    make_page("report p.json", 0);
    assert_string_equal(browse("text .tree td.name\ntext .gaps\n"
                               "click .tree [aria-expanded=false]\ntext .tree .reason\n"
                               "focus .tree button\npress Enter\ntext .tree td.name\n"
                               "press Enter\ntext .tree button[aria-expanded=true]\n"),
                        "top|half3 more, all n/a\n"
                        "3 metrics are n/a: l1, l2 not counted; not defined for this CPU; "
                        "its formula has no value for these counts.\n"
                        "n/a: l1, l2 not counted|n/a: not defined for this CPU|"
                        "n/a: its formula has no value for these counts\n"
                        "top4 more\ntop|half\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(findings_come_first_and_the_memory_map_answers_the_pointer),
        E2E_TEST(many_processes_have_the_first_maps_and_say_so),
        E2E_TEST(the_tree_has_the_run_and_any_function),
        E2E_TEST(a_series_has_gaps_where_nothing_was_counted),
        E2E_TEST(the_slowest_rank_stands_out),
        E2E_TEST(ratios_have_error_bars_and_noise_is_grey),
        E2E_TEST(migrations_during_kernels_count_once),
        E2E_TEST(a_suite_ends_with_its_page),
        E2E_TEST(a_thread_has_no_value_and_no_line_where_perf_left_it_out),
        E2E_TEST(a_ranks_bar_is_that_of_one_run),
        E2E_TEST(two_files_have_a_line_and_a_name_each),
        E2E_TEST(of_many_lines_the_highest_are_named),
        E2E_TEST(no_rank_is_called_slowest_while_one_is_unread),
        E2E_TEST(the_tree_folds_and_says_why_a_metric_has_no_value),
    };

    find_browser_driver();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
