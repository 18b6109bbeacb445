/* `profshim compare` on files and plain folders. */
#include "tests/support/compared_runs.h"

#define CSV_START "benchmark,variant,status,wall_ns,kernel_ns,transfer_ns,ratio,"

static json_t *side(const char *arguments, const char *variant, int status)
{
    return row(compared("benchmarks", arguments, status), text("variant=%s", variant));
}

static int gate(const char *arguments)
{
    return shell("$TOOL compare --fail-above %s", arguments).status;
}

/* A sampled function with a region, at a line that varies, and a function that never changes. */
static const char *work(const char *function, int line, int ms)
{
    return text("'sample_hz': 200, 'frames': [{'function': '%s', 'file': 'v%d.c', 'line': %d, "
                "'function_line': %d}, {'function': 'steady'}], "
                "'paths': [{'frame': 0}, {'frame': 1}], "
                "'samples': [{'path': 0, 'samples': 9, 'cpu_ns': %d000000, 'events': []}, "
                "{'path': 1, 'samples': 9, 'cpu_ns': 900000000, 'events': []}], "
                "'calls': [{'path': 0, 'kind': 'region', 'api': 'solve', 'calls': 1, "
                "'total_ns': %d000000, 'events': []}]",
                function, line, line, line, ms, ms);
}

TEST(two_profiles_have_a_ratio_and_no_interval)
{
    write_process("old.json", 0, 100, "");
    write_process("new.json", 0, 150, "");

    struct outcome csv = shell("$TOOL compare --format csv old.json new.json");
    assert_memory_equal(csv.out, CSV_START, strlen(CSV_START));
    assert_contains(csv.out, "\napp,old,ok,100000000,,,1.0000,,,");
    assert_contains(csv.out, "\napp,new,ok,150000000,,,1.5000,,,");

    struct outcome screen = shell("$TOOL compare old.json new.json");
    assert_int_equal(screen.status, 0);
    assert_contains(screen.out, "new against old: 1.50 times the wall time.");
    assert_contains(screen.out, "A single run gives no interval");

    json_t *all = json_loads(shell("$TOOL compare --format json old.json new.json").out, 0, NULL);
    assert_int_equal(json_array_size(json_object_get(all, "benchmarks")), 2);
    assert_true(json_is_array(json_object_get(all, "notes")));
    json_decref(all);
}

TEST(repeats_give_medians_and_noise_is_no_change)
{
    write_repeats("base", (int[]){100, 104, 98, 0});
    write_repeats("slow", (int[]){150, 153, 149, 0});
    write_repeats("noisy", (int[]){90, 170, 125, 0});

    json_t *slow = side("base slow noisy", "slow", 0);
    assert_int_equal(number(slow, "wall_ns"), 150 * MS);
    assert_about(real(slow, "ratio"), 1.5);
    assert_true(real(slow, "ratio_low") > 1.3 && real(slow, "ratio_high") < 1.7);
    assert_string_equal(string(slow, "verdict"), "slower");
    assert_string_equal(string(side("base noisy", "noisy", 0), "verdict"), "noise");
    assert_string_equal(string(side("slow base", "base", 0), "verdict"), "faster");

    const char *screen = shell("$TOOL compare base slow noisy").out;
    assert_contains(screen, "base: read as 3 runs of 1 process each");
    assert_contains(screen, "slow is slower than base: 1.50 times");
    assert_contains(screen, "noisy cannot be told apart from base");
    assert_contains(screen, "(1.25)");
}

TEST(the_gate_stops_only_regressions_that_are_not_noise)
{
    write_repeats("base", (int[]){100, 104, 98, 0});
    write_repeats("slow", (int[]){150, 153, 149, 0});
    write_repeats("noisy", (int[]){90, 170, 125, 0});
    write_process("110.json", 0, 110, "");
    write_process("untimed.json", 0, 1, "'wall_ns': null");

    assert_int_equal(gate("10 base slow"), 3);
    assert_int_equal(gate("10% --format csv base noisy slow"), 3);
    assert_int_equal(gate("60 base slow"), 0);
    assert_int_equal(gate("0 slow base"), 0);
    assert_int_equal(gate("10 base noisy"), 0);
    assert_contains(shell("$TOOL compare --fail-above 10 base noisy").err, "may be noise");
    assert_int_equal(gate("9.9 base/0.json 110.json"), 3);
    assert_int_equal(gate("10 base/0.json 110.json"), 0);
    assert_int_equal(gate("10 base untimed.json"), 1);
}

TEST(processes_that_overlap_are_one_run_without_the_shell)
{
    write_process("base.json", 0, 100, "");
    for (int run = 0; run < 2; run++) {
        int start = run * 5000;
        write_process(text("script/sh%d.json", run), start, 1000, "'program': 'sh'");
        write_process(text("script/a%d.json", run), start + 10, 200, "'cpu_ns': 7");
        write_process(text("script/b%d.json", run), start + 110, 200, "'cpu_ns': 7");
        write_process(text("script/c%d.json", run), start + 800, 100, "'cpu_ns': 7");
    }

    json_t *script = side("base.json script", "script", 0);
    assert_int_equal(number(script, "runs"), 2);
    assert_int_equal(number(script, "wall_ns"), 400 * MS);
    assert_int_equal(number(script, "cpu_ns"), 21);
    assert_contains(shell("$TOOL compare base.json script").out, "2 runs of 4 processes each");
}

TEST(ranks_are_one_run_as_long_as_the_slowest)
{
    write_process("base.json", 0, 100, "");
    for (int i = 0; i < 6; i++) {
        /* They do not overlap, as on hosts whose clocks differ. */
        write_process(text("mpi/%d.json", i), i * 1000, 100 + i % 3 * 50,
                      text("'rank': %d", i % 3));
    }

    json_t *job = side("base.json mpi", "mpi", 0);
    assert_int_equal(number(job, "runs"), 2);
    assert_int_equal(number(job, "wall_ns"), 200 * MS);
}

TEST(different_programs_in_a_folder_are_pointed_out)
{
    write_repeats("base", (int[]){100, 0});
    write_repeats("mixed", (int[]){100, 0});
    write_process("mixed/other.json", 500, 100, "'program': 'other'");

    assert_contains(shell("$TOOL compare base mixed").out, "runs of app and of other");
}

TEST(a_run_that_ended_badly_has_no_time)
{
    static const char *const endings[][2] = {
        {"'exit': 2", "exited with status 2"},
        {"'finished': false, 'exit': 139, 'signal': 11", "killed by signal 11"},
        {"'finished': false, 'exit': null", "crashed"},
    };

    write_process("base.json", 0, 100, "");
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        write_process("bad.json", 0, 5, endings[i][0]);
        json_t *bad = side("base.json bad.json", "bad", 1);
        assert_string_equal(string(bad, "status"), "failed");
        assert_true(is_null(bad, "wall_ns") && is_null(bad, "ratio"));
        assert_contains(shell("$TOOL compare base.json bad.json").out, endings[i][1]);
        assert_contains(shell("$TOOL compare --format csv bad.json base.json").err, endings[i][1]);
    }
}

TEST(a_corrupt_profile_is_named_and_skipped)
{
    write_repeats("base", (int[]){100, 100, 0});
    write_repeats("new", (int[]){200, 200, 900, 0});
    shell("truncate -s 60 new/2.json; echo a log > new/log.txt");

    json_t *rest = side("base new", "new", 1);
    assert_int_equal(number(rest, "runs"), 2);
    assert_about(real(rest, "ratio"), 2);
    struct outcome outcome = shell("$TOOL compare base new");
    assert_int_equal(occurrences(outcome.err, "new/2.json"), 1);
    assert_contains(outcome.out, "skipped new/2.json");
}

TEST(functions_and_sites_match_by_name_and_go_largest_first)
{
    write_process("old.json", 0, 1000, work("relax", 10, 100));
    write_process("new.json", 0, 1300, work("relax", 77, 400));
    write_process("renamed.json", 0, 950, work("smooth", 10, 50));

    json_t *functions = compared("functions", "old.json new.json", 0);
    assert_string_equal(string(json_array_get(functions, 0), "function"), "relax");
    assert_int_equal(number(row(functions, "function=relax"), "difference_ns"), 300 * MS);
    assert_about(real(row(compared("sites", "old.json new.json", 0), "api=solve"), "ratio"), 4);

    functions = compared("functions", "old.json renamed.json", 0);
    assert_int_equal(number(row(functions, "function=relax|only_in=old"), "difference_ns"),
                     -100 * MS);
    assert_int_equal(number(row(functions, "function=smooth|only_in=renamed"), "difference_ns"),
                     50 * MS);
    assert_contains(shell("$TOOL compare --table functions old.json renamed.json").out, "-100 ms");

    const char *screen = shell("$TOOL compare old.json new.json").out;
    assert_contains(screen, "relax  region solve");
    assert_contains(screen, "~+300 ms");
    assert_lacks(screen, "steady");
}

TEST(what_one_side_did_not_measure_is_not_zero)
{
    write_process("old.json", 0, 1000, "");
    write_process("new.json", 0, 1300, work("relax", 77, 400));

    json_t *relax = row(compared("functions", "old.json new.json", 0), "function=relax");
    assert_true(is_null(relax, "base_time_ns") && is_null(relax, "difference_ns"));
}

TEST(perfs_files_compare_by_events_and_metrics)
{
    shell("mkdir old new");
    for (int i = 0; i < 4; i++) {
        write_foreign(text("%s/%d.txt", i < 2 ? "old" : "new", i),
                      text(" Performance counter stats for './app':\n\n"
                           "    %d000000      cycles\n    4000000      instructions\n\n"
                           "    %d.000000000 seconds time elapsed\n",
                           i < 2 ? 2 : 8, i < 2 ? 1 : 3));
    }

    json_t *quantities = compared("quantities", "--metrics twice=2*cycles,IPC old new", 0);
    assert_about(real(row(quantities, "quantity=wall_ns"), "ratio"), 3);
    assert_int_equal(number(row(quantities, "quantity=cycles"), "value"), 8000000);
    assert_int_equal(number(row(quantities, "quantity=twice"), "base"), 4000000);
    assert_about(real(row(quantities, "quantity=IPC|verdict=lower"), "ratio"), 0.25);
    assert_int_equal(occurrences(shell("$TOOL compare --metrics x=branches old new").err, "lacks"),
                     1);
    assert_int_equal(shell("$TOOL compare --metrics 'x=(' old new").status, 2);
}

TEST(names_stay_plain_text_and_fit_the_screen)
{
    const char *name = text("\\u001b[2J\\u009b%0200d", 1);

    write_process("old.json", 0, 1000, text("%s, 'program': 'a\\u001b]0;'", work(name, 1, 100)));
    write_process("new.json", 0, 1300, work(name, 2, 400));
    shell("mv new.json \"$(printf 'a new\\033[1m\\377 one with a long name.json')\"");

    struct outcome outcome = shell("$TOOL compare --fail-above 1 old.json a*");
    assert_int_equal(outcome.status, 3);
    assert_null(strpbrk(text("%s%s", outcome.out, outcome.err), "\033\233\377"));
    assert_fits_the_screen(outcome.out);
    assert_int_equal(json_array_size(compared("benchmarks", "old.json a*", 0)), 2);
}

TEST(inputs_of_the_same_name_are_told_apart)
{
    write_process("a/p.json", 0, 100, "");
    write_process("b/p.json", 0, 200, "");

    assert_about(real(side("a/p.json b/p.json", "b", 0), "ratio"), 2);
    assert_about(real(side("a a", "a#2", 0), "ratio"), 1);
}

TEST(bad_usage_and_bad_inputs_are_refused)
{
    static const char *const misuses[] = {
        "",
        "a/0.json",
        "--fail-above ten a a",
        "--fail-above -1 a a",
        "--fail-above nan a a",
        "--table none a a",
        "--format none a a",
        "-o a/0.json a a",
    };

    write_repeats("a", (int[]){100, 0});
    for (size_t i = 0; i < COUNT_OF(misuses); i++) {
        assert_int_equal(shell("$TOOL compare %s", misuses[i]).status, 2);
    }
    assert_int_equal(shell("$TOOL compare a a -o out.txt && grep 'wall time' out.txt").status, 0);
    assert_contains(shell("$TOOL compare a absent").err, "cannot read absent");
    struct outcome empty = shell("mkdir empty; $TOOL compare a empty");
    assert_int_equal(empty.status, 1);
    assert_contains(empty.err, "empty holds no profiles");
}

TEST(the_gate_stops_a_variant_whose_every_run_is_too_slow)
{
    write_repeats("base2", (int[]){100, 112, 0});
    write_repeats("twice2", (int[]){200, 230, 0});
    write_repeats("near2", (int[]){125, 160, 0});
    write_repeats("base3", (int[]){100, 101, 102, 0});
    write_repeats("twice3", (int[]){200, 202, 600, 0});

    assert_int_equal(gate("10 base2 twice2"), 3);
    assert_int_equal(gate("10 base2 near2"), 0);
    assert_int_equal(gate("10 base3 twice3"), 3);
    assert_int_equal(gate("97 base3 twice3"), 0);
}

TEST(a_lost_rank_does_not_join_two_repeats)
{
    write_process("base.json", 0, 100, "");
    write_process("ranks/first-0.json", 0, 100, "'rank': 0");
    write_process("ranks/second-1.json", 5000, 100, "'rank': 1");
    write_process("ranks/second-0.json", 5001, 100, "'rank': 0");

    json_t *ranks = row(compared("benchmarks", "base.json ranks", 0), "variant=ranks|runs=2");
    assert_int_equal(number(ranks, "wall_ns"), 100 * MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(two_profiles_have_a_ratio_and_no_interval),
        E2E_TEST(repeats_give_medians_and_noise_is_no_change),
        E2E_TEST(the_gate_stops_only_regressions_that_are_not_noise),
        E2E_TEST(processes_that_overlap_are_one_run_without_the_shell),
        E2E_TEST(ranks_are_one_run_as_long_as_the_slowest),
        E2E_TEST(different_programs_in_a_folder_are_pointed_out),
        E2E_TEST(a_run_that_ended_badly_has_no_time),
        E2E_TEST(a_corrupt_profile_is_named_and_skipped),
        E2E_TEST(functions_and_sites_match_by_name_and_go_largest_first),
        E2E_TEST(what_one_side_did_not_measure_is_not_zero),
        E2E_TEST(perfs_files_compare_by_events_and_metrics),
        E2E_TEST(names_stay_plain_text_and_fit_the_screen),
        E2E_TEST(inputs_of_the_same_name_are_told_apart),
        E2E_TEST(bad_usage_and_bad_inputs_are_refused),
        E2E_TEST(the_gate_stops_a_variant_whose_every_run_is_too_slow),
        E2E_TEST(a_lost_rank_does_not_join_two_repeats),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
