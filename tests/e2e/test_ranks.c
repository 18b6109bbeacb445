/* Who saves and who prints, under Open MPI and under other launchers' variables. */
#include "tests/support/harness.h"

#define MPIRUN "mpirun -n 3"
#define HINT "See all ranks with `profshim report "

static struct outcome with_mpi(const char *command)
{
    require_program("ranks", "Open MPI");
    return shell("export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
                 "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 "
                 "OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo "
                 "OMPI_MCA_mpi_yield_when_idle=1; mkdir -p out; %s",
                 command);
}

static void assert_three_ranks(void)
{
    json_t *processes = table_of("processes", "out");

    for (int rank = 0; rank < 3; rank++) {
        assert_int_equal(count_rows(processes, text("rank=%d", rank)), 1);
    }
    assert_int_equal(number(row(table_of("sites", "out"), "api=solve"), "calls"), 1 + 2 + 3);
}

TEST(each_rank_saves_and_only_rank_0_prints)
{
    struct outcome run = with_mpi(text("export PROFSHIM_OUTPUT=out/p.json PROFSHIM_SAMPLE_HZ=fast; "
                                       "%s $PROGRAMS/ranks",
                                       (char *)*state));
    json_t *only_in_one = row(table_of("sites", "out"), "api=write results");

    assert_int_equal(run.status, 0);
    assert_three_ranks();
    assert_int_equal(json_array_size(table_of("processes", "out")), 3);
    assert_int_equal(occurrences(run.err, "profshim  "), 1);
    assert_int_equal(occurrences(run.err, "PROFSHIM_SAMPLE_HZ=fast"), 1);
    assert_contains(run.err, "  rank 0  ");
    assert_contains(run.err, HINT "out`\n");
    assert_int_equal(number(only_in_one, "rank_min_ns"), 0);
    assert_int_equal(number(only_in_one, "slowest_rank"), 2);
}

TEST(a_shared_report_file_holds_rank_0_of_the_last_run)
{
    struct outcome run = with_mpi("echo stale >r.txt; $TOOL run -o out --report r.txt -- " MPIRUN
                                  " $PROGRAMS/ranks; cat r.txt");

    assert_lacks(run.err, "profshim");
    assert_lacks(run.out, "stale");
    assert_int_equal(occurrences(run.out, "profshim  ranks"), 1);
    assert_contains(run.out, HINT);
}

TEST(ranks_that_are_killed_keep_their_calls)
{
    struct outcome run =
        with_mpi(text("export PROFSHIM_OUTPUT=out; %s $PROGRAMS/ranks kill", (char *)*state));

    assert_int_not_equal(run.status, 0);
    assert_in_range(occurrences(run.err, "profshim  "), 0, 1);
    assert_three_ranks();
    assert_contains(shell("$TOOL report out").out,
                    "Ranks that failed or did not finish: 0, 1, 2\n");
}

TEST(a_recording_left_beside_its_profile_is_not_counted_again)
{
    shell("mkdir out; $TOOL run -o out/p.json -- sh -c 'ln out/p.rec kept; :'; mv kept out/p.rec");

    assert_int_equal(json_array_size(table_of("processes", "out/p.rec")), 1);
    assert_int_equal(json_array_size(table_of("processes", "out")), 1);
}

TEST(a_batch_script_is_no_rank_and_keeps_its_earlier_reports)
{
    struct outcome run =
        with_mpi("SLURM_JOB_ID=7 SLURM_PROCID=0 $TOOL run -o out --report r.txt -- sh -c "
                 "'$PROGRAMS/named-regions prepare; " MPIRUN " $PROGRAMS/ranks; true'; cat r.txt");

    assert_three_ranks();
    assert_contains(run.out, "prepare");
    assert_int_equal(occurrences(run.out, HINT), 1);
}

TEST(other_launchers_variables_give_the_rank)
{
    struct outcome run = shell("mkdir \"it's\"; for rank in 2 1 0; do env %s=$rank "
                               "PROFSHIM_OUTPUT=\"it's/p.json\" PROFSHIM_TYPO=1 LD_PRELOAD=$SHIM "
                               "$PROGRAMS/named-regions; done",
                               (char *)*state);

    assert_int_equal(occurrences(run.err, "profshim  "), 1);
    assert_int_equal(occurrences(run.err, "PROFSHIM_TYPO"), 1);
    assert_contains(run.err, "  rank 0  ");
    assert_contains(run.err, HINT "'it'\\''s'`\n");
    assert_int_equal(column_sum(table_of("processes", "it?s"), "rank"), 3);
}

TEST(short_ranks_of_a_measured_script_are_saved_but_not_their_helpers)
{
    shell("SLURM_JOB_ID=7 SLURM_PROCID=0 LD_PRELOAD=$SHIM sh -c 'for rank in 0 1; do "
          "SLURM_STEP_ID=0 SLURM_PROCID=$rank sh -c \"/bin/true; /bin/true; :\"; done; :'");
    json_t *processes = table_of("processes", ".");

    assert_int_equal(json_array_size(processes), 3);
    assert_int_equal(count_rows(processes, "rank=0"), 1);
    assert_int_equal(count_rows(processes, "rank=1"), 1);
}

TEST(only_a_report_file_of_its_own_is_touched_by_another_rank)
{
    shell("for name in shared r1 q1; do echo old >$name.txt; done; "
          "for name in shared r%%r 'q%%q{PMI_RANK}'; do "
          "PMI_RANK=1 PROFSHIM_REPORT=$name.txt LD_PRELOAD=$SHIM $PROGRAMS/named-regions; done");
    const char *own = shell("cat r1.txt q1.txt").out;

    assert_string_equal(shell("cat shared.txt").out, "old\n");
    assert_int_equal(occurrences(own, "  rank 1  "), 2);
    assert_lacks(own, "old\n");
}

TEST(a_rank_that_cannot_save_its_profile_says_so)
{
    struct outcome run = shell("mkdir gone; cd gone; rmdir ../gone; "
                               "PMI_RANK=1 LD_PRELOAD=$SHIM $PROGRAMS/named-regions");

    assert_int_equal(run.status, 0);
    assert_contains(run.err, "cannot save ./profshim.named-regions.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(each_rank_saves_and_only_rank_0_prints, "$TOOL run -- " MPIRUN),
        E2E_TEST_OF(each_rank_saves_and_only_rank_0_prints, "$TOOL run -- env " MPIRUN),
        E2E_TEST_OF(each_rank_saves_and_only_rank_0_prints, "$TOOL run --passes -- " MPIRUN),
        E2E_TEST_OF(each_rank_saves_and_only_rank_0_prints, "LD_PRELOAD=$SHIM " MPIRUN),
        E2E_TEST_OF(each_rank_saves_and_only_rank_0_prints, MPIRUN " -x LD_PRELOAD=$SHIM"),
        E2E_TEST_OF(each_rank_saves_and_only_rank_0_prints, MPIRUN " $TOOL run --"),
        E2E_TEST(a_shared_report_file_holds_rank_0_of_the_last_run),
        E2E_TEST_OF(ranks_that_are_killed_keep_their_calls, "$TOOL run -- " MPIRUN),
        E2E_TEST_OF(ranks_that_are_killed_keep_their_calls, "LD_PRELOAD=$SHIM " MPIRUN),
        E2E_TEST_OF(ranks_that_are_killed_keep_their_calls, MPIRUN " $TOOL run --"),
        E2E_TEST(a_recording_left_beside_its_profile_is_not_counted_again),
        E2E_TEST(a_batch_script_is_no_rank_and_keeps_its_earlier_reports),
        E2E_TEST_OF(other_launchers_variables_give_the_rank, "PMI_RANK"),
        E2E_TEST_OF(other_launchers_variables_give_the_rank, "PMIX_RANK"),
        E2E_TEST_OF(other_launchers_variables_give_the_rank, "SLURM_PROCID"),
        E2E_TEST_OF(other_launchers_variables_give_the_rank,
                    "SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_PROCID"),
        E2E_TEST_OF(other_launchers_variables_give_the_rank,
                    "SLURM_JOB_ID=7 SLURM_PROCID=0 PMI_RANK"),
        E2E_TEST(short_ranks_of_a_measured_script_are_saved_but_not_their_helpers),
        E2E_TEST(only_a_report_file_of_its_own_is_touched_by_another_rank),
        E2E_TEST(a_rank_that_cannot_save_its_profile_says_so),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
