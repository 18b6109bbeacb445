/* Importing CRAY_ACC_DEBUG logs. */
#include "tests/support/cray_logs.h"

#define GRID "name=grid%u(:,:)"
#define WORK "name=work (dope vector)"
#define STAMP "awk '{ printf \"5000.%03d %s\\n\", NR, $0 }'"

static void assert_common_figures(void)
{
    json_t *sites = table("sites");
    json_t *entering = row(sites, "file=my wave.f90|line=12|api=transfer|calls=1|bytes=4096");

    assert_true(is_null(entering, "total_ns") && is_null(entering, "mean_ns") &&
                is_null(entering, "std_pct") && is_null(entering, "gpu_ns"));
    row(sites, "line=20|api=transfer|calls=1|bytes=4096");
    row(sites, "line=20|api=wait|calls=1");
    assert_true(is_null(row(table("kernels"), "kernel=wave_$ck_L14_1|line=14|calls=1"), "gpu_ns"));
    assert_true(is_null(row(table("transfers"), "direction=h2d|bytes=4096"), "gpu_ns"));
    row(table("transfers"), "direction=d2h|bytes=4096");
    assert_true(is_null(row(table("functions"), "bytes=8192"), "api_ns"));
    assert_lacks(shell("$TOOL report p.json").out, " 0 ns");
}

TEST(level_3_gives_mappings_with_addresses)
{
    assert_contains(import_filtered("cat"), "line numbers stand in");
    assert_common_figures();
    json_t *mappings = table("mappings");
    row(mappings, GRID "|line=12|end_line=20|bytes=4096|start_ns=6|end_ns=21|h2d_bytes=4096|"
                       "d2h_bytes=4096|host=6295552|device=22720376995840");
    assert_true(is_null(row(mappings, WORK "|bytes=256|h2d_bytes=0"), "end_ns"));
    row(table("transfers"), "direction=h2d|count=1");
    assert_int_equal(saved_total("peak_mapped_bytes"), 4096 + 256);
    assert_int_equal(occurrences(shell("cat p.json").out, "\"on_stack\":true"), 1);
}

TEST(level_2_gives_mappings_without_addresses)
{
    write_log("log", "ACC: Start transfer 3 items from my wave.f90:12\n"
                     "ACC:       allocate, copy to acc 'u' (4096 bytes)\n"
                     "ACC:       allocate 'v' (4096 bytes)\n"
                     "ACC:       no allocate for unified memory 'w' (0 bytes)\n"
                     "ACC: End transfer (to acc 4096 bytes, to host 0 bytes)\n"
                     "ACC: Execute kernel wave_$ck_L14_1 blocks:4 threads:8 from my wave.f90:14\n"
                     "ACC: Wait async(auto) from my wave.f90:20\n"
                     "ACC: Start transfer 2 items from my wave.f90:20\n"
                     "ACC:       copy to host, free, update dope vector link 'u' (4096 bytes)\n"
                     "ACC:       release present 'v' (4096 bytes)\n"
                     "ACC: End transfer (to acc 0 bytes, to host 4096 bytes)\n");
    assert_contains(shell("$TOOL import log -o p.json").err, "level 2 gives no addresses");
    assert_common_figures();
    json_t *mappings = table("mappings");
    assert_int_equal(json_array_size(mappings), 2);
    assert_true(is_null(row(mappings, "name=u|end_line=20"), "device"));
    assert_true(is_null(row(mappings, "name=v"), "end_ns"));
}

TEST(level_1_gives_bytes_but_no_count_of_copies)
{
    write_log("log",
              "ACC: Transfer 2 items (to acc 4096 bytes, to host 0 bytes) from my wave.f90:12\n"
              "ACC: Execute kernel wave_$ck_L14_1 async(auto) from my wave.f90:14\n"
              "ACC: Wait async(auto) from my wave.f90:20\n"
              "ACC: Transfer 1 items (to acc 0 bytes, to host 4096 bytes) from my wave.f90:20\n");
    assert_contains(shell("$TOOL import log -o p.json").err, "level 1 gives no mappings");
    assert_common_figures();
    assert_true(is_null(row(table("transfers"), "direction=h2d"), "count"));
    assert_contains(shell("$TOOL report log").out, "copy, host to GPU");
}

TEST(timestamps_of_each_kind_give_the_same_times)
{
    static const char *const filters[] = {
        STAMP,
        STAMP " | sed 's/\\./,/; s/$/\\r/'",
        STAMP " | sed 's/^[0-9.]*/[&]/'",
        STAMP " | sed 's/ /: /'",
        STAMP " | sed 's/^5000./1700005000/'",
        STAMP " | sed 's/^5000.\\(...\\)/[1700005000\\1000000]/'",
        STAMP " | sed 's,^5000\\(....\\),03/01/2026 10:59:07\\1 |,'",
        STAMP " | sed 's/^5000\\(....\\)/Sun Mar  1 01:59:07\\1 PM UTC 2026/'",
        STAMP " | sed 's/^5000/Mar 01 10:59:07/'",
        STAMP " | sed 's/^5000\\(....\\)/2026-03-01T10:59:07\\1Z/'",
        "awk '{ print NR < 10 ? \"23:59:59.99\" NR : sprintf(\"00:00:00.%03d\", NR - 10), $0 }'",
    };

    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++) {
        assert_string_equal(import_filtered(filters[i]), "");
        row(table("mappings"), GRID "|start_ns=5000000|end_ns=20000000");
    }
}

TEST(interleaved_ranks_with_the_same_addresses_stay_apart)
{
    static const char *const filters[] = {
        "awk '{ print \"12: \" $0; print \" 3: \" $0 }'",
        "awk '{ print \"12: \" $0; print \" 3: \" $0 }' | " STAMP,
        STAMP " | awk '{ print \"12: \" $0; print \" 3: \" $0 }'",
        "awk '{ print \"[12] \" $0; print \"[3] \" $0 }'",
        "awk '{ print \"[1,12]<stderr>:\" $0; print \"[1,3]<stderr>:\" $0 }'",
        "awk '{ print \"[rank12]: \" $0; print \"rank 3: \" $0 }'",
        "awk '{ print \"nid002 12: \" $0; print \"nid001 3: \" $0 }'",
        "sed 's/^ACC: \\(.*\\)/ACC: PE 12: \\1\\nACC: PE 3: \\1/'",
    };

    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++) {
        assert_lacks(import_filtered(filters[i]), ": line ");
        json_t *processes = table("processes");
        assert_int_equal(json_array_size(processes), 2);
        assert_int_equal(number(json_array_get(processes, 0), "rank"), 3);
        json_t *mappings = table("mappings");
        assert_int_equal(json_array_size(mappings), 4);
        row(mappings, GRID "|rank=3|end_line=20|d2h_bytes=4096");
        row(mappings, GRID "|rank=12|end_line=20|d2h_bytes=4096");
    }
}

TEST(ranks_without_labels_get_a_warning_and_exact_bytes)
{
    assert_contains(import_filtered("sed p"), "srun -l");
    row(table("transfers"), "direction=h2d|count=2|bytes=8192");
}

TEST(appended_runs_become_processes)
{
    static const char *const filters[] = {
        "cat whole whole",
        "sed 1d | " STAMP " > stamped; sed s/^5000/5010/ stamped; cat stamped",
        "cat whole; " STAMP,
    };

    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++) {
        import_filtered(filters[i]);
        assert_int_equal(json_array_size(table("processes")), 2);
        assert_int_equal(count_rows(table("mappings"), WORK "|end_ns="), 2);
    }
}

TEST(a_cut_head_leaves_orphans_and_no_false_time)
{
    assert_contains(import_filtered("tail -n +9"), "made before the log begins");
    assert_int_equal(json_array_size(table("mappings")), 1);
    row(table("transfers"), "direction=d2h|bytes=4096");

    assert_contains(import_filtered("tail -n +2 | " STAMP " | sed s/^/17/ | tail -c +3"),
                    "begins in the middle of a line");
    row(table("mappings"), GRID "|start_ns=3000000");
}

TEST(no_cut_of_the_tail_gives_a_shortened_number)
{
    write_log("whole", LEVEL_3_LOG);
    const char *seen =
        shell("for n in $(seq 70 7 $(wc -c < whole)); do head -c $n whole > log; rm -f p.json;"
              "$TOOL import log -o /dev/stdout 2>&-; done |"
              "grep -oE '\"(device|line|bytes)\":[0-9]+' | LC_ALL=C sort -u | tr -d '\"' | xargs")
            .out;

    assert_string_equal(seen, text("bytes:0 bytes:256 bytes:4096 device:%ld device:%ld line:12 "
                                   "line:14 line:20\n",
                                   0x14aa00000000, 0x14ab00000000));
}

TEST(an_address_that_nothing_confirms_is_not_taken_from_a_last_line)
{
    assert_contains(import_filtered("sed 5d | head -n 5 | head -c -4"), "may be cut short");
    assert_true(is_null(row(table("mappings"), GRID "|host=6295552"), "device"));

    import_filtered("sed '6s/000$//'");
    row(table("mappings"), GRID "|device=22720376995840|end_line=20");
}

TEST(foreign_and_garbled_lines_are_counted)
{
    const char *said = import_filtered("sed -e '3i step 1 of 2' -e '9i done' -e '13s/^/wait.../' "
                                       "-e '11s/, acc.*/ACC: End kernel/'");

    assert_contains(said, "skipped 2 lines");
    assert_contains(said, "line 13: a line is cut short or garbled");
    assert_contains(said, "line 15: text before");
    assert_int_equal(json_array_size(table("mappings")), 1);
    row(table("kernels"), "calls=1");
    assert_int_equal(shell("echo 'epoch 1 ACC: 0.93' > log; $TOOL import log -o q.json").status, 1);
}

TEST(colour_codes_and_no_break_spaces_change_nothing)
{
    static const char *const filters[] = {
        "grep --color=always ACC:",
        "sed 's/ /\\xc2\\xa0/g'",
        "sed 's/  / \\xc2\\xa0/g'",
    };

    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++) {
        assert_lacks(import_filtered(filters[i]), ": line ");
        assert_common_figures();
        row(table("mappings"), GRID "|end_line=20");
    }
}

TEST(an_abort_names_the_older_entry)
{
    const char *said = import_filtered(
        "head -n 17; echo \"ACC: libcrayacc/acc_present.c:762 CRAY_ACC_ERROR - Host region (601800 "
        "to 602800) overlaps present region (601000 to 602000 index 0) but is not contained for "
        "'tail' from my wave.f90:20\"");

    assert_contains(said, "line 18: the runtime aborted: CRAY_ACC_ERROR - Host region");
    assert_contains(said, "the older entry, 'grid%u(:,:)', was made at my wave.f90:12");
    row(table("sites"), "line=20|api=transfer|errors=1");
    assert_contains(shell("cat p.json").out, "\"finished\":false");
}

TEST(past_the_cap_totals_are_exact_and_open_entries_stay)
{
    import_filtered("for i in 1 2 3 4 5; do sed '1d; 9,11d' whole; done; sed 1d");
    assert_int_equal(shell("rm -f p.json; $TOOL import --max-mappings 2 log -o p.json").status, 0);

    json_t *mappings = table("mappings");
    assert_int_equal(count_rows(mappings, GRID), 2);
    assert_true(is_null(row(mappings, WORK), "end_ns"));
    row(table("mapping-sites"), "count=6|bytes=24576|h2d_bytes=24576|left_bytes=0");
    assert_int_equal(saved_total("mappings_made"), 7);
    assert_int_equal(saved_total("mappings_ended"), 6);
    assert_int_equal(saved_total("peak_mapped_bytes"), 4096 + 256);
    row(table("transfers"), "direction=h2d|count=6|bytes=24576");
    assert_contains(shell("$TOOL report p.json").out, "history was cut to 3 of 7");
}

TEST(a_line_over_a_mebibyte_is_refused)
{
    write_log("log", LEVEL_3_LOG);
    struct outcome run = shell("head -c 1100000 /dev/zero | tr '\\0' x >> log;"
                               "$TOOL import --from cray log -o p.json");

    assert_int_equal(run.status, 1);
    assert_contains(run.err, "log:23: the line is longer than 1 MiB");
}

TEST(numbers_before_a_line_are_not_silently_taken_for_times_or_ranks)
{
    assert_contains(import_filtered("sed '1s/^/1.5 /'"), "line numbers stand in");
    row(table("mappings"), GRID "|start_ns=6|end_ns=21");
    assert_contains(import_filtered("sed '13s/^/3: /'"), "line 13: lines with and without");
    import_filtered("sed 's/^/1700000000: /'");
    assert_true(is_null(row(table("mappings"), GRID), "rank"));
}

#define STEP                                                                                       \
    "ACC: Transfer 1 items (to acc 64 bytes, to host 0 bytes) from a.c:5\n"                        \
    "ACC: Execute kernel k from a.c:5\n"                                                           \
    "ACC: Transfer 1 items (to acc 0 bytes, to host 64 bytes) from a.c:5\n"

TEST(appended_runs_of_level_1_are_told_from_a_loop_by_the_programs_output)
{
    static const struct {
        const char *log;
        size_t runs;
    } cases[] = {
        {"size 8\n" STEP STEP "took 3\n"
         "size 8\n" STEP "took 2\n",
         2},
        {STEP STEP "size 8\ntook 3\n" STEP STEP "size 8\ntook 2\n" STEP "size 8\n", 3},
        {"size 8\n" STEP "step done\n" STEP "step done\n", 1},
        {STEP STEP, 1},
    };

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        write_log("log", cases[i].log);
        assert_int_equal(json_array_size(table_of("processes", "log")), cases[i].runs);
        assert_contains(shell("$TOOL report log").err,
                        cases[i].runs > 1 ? "another run" : "taken for a loop");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(level_3_gives_mappings_with_addresses),
        E2E_TEST(level_2_gives_mappings_without_addresses),
        E2E_TEST(level_1_gives_bytes_but_no_count_of_copies),
        E2E_TEST(timestamps_of_each_kind_give_the_same_times),
        E2E_TEST(interleaved_ranks_with_the_same_addresses_stay_apart),
        E2E_TEST(ranks_without_labels_get_a_warning_and_exact_bytes),
        E2E_TEST(appended_runs_become_processes),
        E2E_TEST(a_cut_head_leaves_orphans_and_no_false_time),
        E2E_TEST(no_cut_of_the_tail_gives_a_shortened_number),
        E2E_TEST(an_address_that_nothing_confirms_is_not_taken_from_a_last_line),
        E2E_TEST(foreign_and_garbled_lines_are_counted),
        E2E_TEST(colour_codes_and_no_break_spaces_change_nothing),
        E2E_TEST(an_abort_names_the_older_entry),
        E2E_TEST(past_the_cap_totals_are_exact_and_open_entries_stay),
        E2E_TEST(a_line_over_a_mebibyte_is_refused),
        E2E_TEST(numbers_before_a_line_are_not_silently_taken_for_times_or_ranks),
        E2E_TEST(appended_runs_of_level_1_are_told_from_a_loop_by_the_programs_output),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
