/* `profshim suite`: the INI file, builds, GPU passes, and launchers. */
#include "tests/support/suite_folders.h"

#define FROM_FILE "--file suite.ini"
#define ON_STANDIN "LD_LIBRARY_PATH=$STANDIN "
#define OPEN_MPI                                                                                   \
    "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "                                   \
    "OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe "

TEST(variants_that_share_a_folder_each_run_their_own_build)
{
    benchmark("src/x", "cat program >>$LOG");
    write_file("src/x/Makefile", "program: ; echo $(DEF) >$@; echo \"built$$LD_PRELOAD\" >>$$LOG");
    write_file("suite.ini", "[plain]\ndir = src\nbuild = make DEF=plain\n"
                            "[same]\ndir = src\nbuild = make DEF=plain\n"
                            "[pref]\ndir = src\nbuild = true ; make\nenv = DEF=pref");
    suite(0, FROM_FILE " --repeat 2");

    assert_string_equal(take_log(), "built plain plain built pref built plain plain built pref");
    assert_int_equal(json_array_size(processes_of("pref/x/run-1")), 1);

    write_file("suite.ini", "[pref]\ndir = src\nbuild = make DEF=pref");
    assert_contains(suite(1, FROM_FILE " --variant as-is=src").err, "as-is would run what pref");
}

TEST(a_failed_build_fails_its_runs_until_it_is_mended)
{
    benchmark("a/x", "echo ran >>$LOG");
    write_file("suite.ini", "[a]\nbuild = echo built >>$LOG; echo no compiler >&2; exit 4");
    suite(1, FROM_FILE " --variant a=a --repeat 2");

    assert_string_equal(take_log(), "built");
    assert_run("a/x/run-2", "failed", "the build exited with 4; see a/x/run-1/build.txt");
    assert_string_equal(content_of("out/a/x/run-1/build.txt"), "no compiler\n");

    write_file("suite.ini", "[a]\nbuild = sleep 1000");
    suite(1, FROM_FILE " " ONE_VARIANT " --build-timeout 0.1");
    assert_run("a/x/run-1", "failed", "the build took over 0.1 s");

    write_file("suite.ini", "[a]\nbuild = echo built >>$LOG");
    suite(0, FROM_FILE " --variant a=a --repeat 2");
    assert_string_equal(take_log(), "built ran ran");
}

TEST(arguments_and_variables_arrive_whole)
{
    const char *name = text("%060d", 1);
    const char *value = text("%05000d", 2);

    benchmark("sub/src/x", "printf '<%s>' \"$@\" \"$ONE\" \"$TWO\" \"$LONG\"");
    benchmark("sub/src/y", ":");
    write_file("sub/suite.ini", text("; a comment\r\n[%s] ; another\r\n  dir = src ; a third\r\n"
                                     "  args = 'a b' $(c) \"\" d\\ e;f\n  args = *\n"
                                     "env = ONE=1 TWO='$x y'\nenv = LONG=%s",
                                     name, value));

    assert_contains(suite(0, "--file sub/suite.ini --repeat 1").err, "y/run ignores the args");
    assert_string_equal(content_of(text("out/%s/x/run-1/stdout.txt", name)),
                        text("<a b><$(c)><><d e;f><*><1><$x y><%s>", value));
}

TEST(comments_begin_only_outside_quotes)
{
    benchmark("set # 1/x", "printf '<%s>' \"$@\" \"$ONE\"");
    write_file("suite.ini", "[a] # first\ndir = \"set # 1\" # it's here\n"
                            "args = 'a ;b' \"c # d\" #fff # checked\nenv = ONE=1 #");

    suite(0, FROM_FILE " --repeat 1");
    assert_string_equal(content_of("out/a/x/run-1/stdout.txt"), "<a ;b><c # d><#fff><1>");
}

TEST(errors_in_the_file_name_their_line)
{
    static const char *const cases[][2] = {
        {"build = make", "suite.ini:1: this key belongs to no variant"},
        {"[a]\n\nbiuld = make", "suite.ini:3: there is no key \"biuld\""},
        {"[a]\nmake\nbiuld = make", "suite.ini:2: neither"},
        {"[a\nbuild = make", "suite.ini:1: a section is"},
        {"[../a]", "suite.ini:1: a variant's name"},
        {"[a]\nbuild = one\nbuild = two", "suite.ini:3: this variant has its build"},
        {"[a]\nargs = 'open", "suite.ini:2: a quote is not closed"},
        {"[a]\nenv = X=a b", "suite.ini:2: \"b\" is not NAME=value"},
        {"[a]\nenv = PROFSHIM_OUTPUT=x", "suite.ini:2: the suite sets PROFSHIM_OUTPUT"},
        {"[b]\ndir = nowhere", "suite.ini:2: nowhere is no folder"},
        {"[b]", "variant b has no dir"},
    };

    benchmark("a/x", ":");
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        write_file("suite.ini", cases[i][0]);
        assert_contains(suite(2, FROM_FILE " " ONE_VARIANT).err, cases[i][1]);
    }
}

TEST(gpu_metrics_get_a_run_of_their_own)
{
    require_cuda("memory");
    benchmark("a/x", "echo \"<$PROFSHIM_GPU_METRICS>\" >>$LOG; $PROGRAMS/memory migrate");
    struct outcome run = shell("ln -s $STANDIN relative; LD_LIBRARY_PATH=relative "
                               "PROFSHIM_GPU_METRICS=ipc " SUITE " " ONE_VARIANT);

    assert_int_equal(run.status, 0);
    assert_string_equal(take_log(), "<> <ipc>");
    assert_true(
        real(json_array_get(table_of("kernels", "out/a/x/gpu-metrics/profiles"), 0), "ipc") > 0);
    assert_contains(content_of("out/suite.json"), "stand-in");
    assert_contains(content_of("out/suite.json"), "\"cuda\": \"13.");

    shell(ON_STANDIN SUITE " " ONE_VARIANT " --gpu-metrics ipc");
    shell(ON_STANDIN SUITE " " ONE_VARIANT " --gpu-metrics flop_count_sp");
    assert_string_equal(take_log(), "<flop_count_sp>");
}

static int64_t evicted_bytes(const char *run)
{
    json_t *transfers = table_of("transfers", text("out/%s/profiles", run));

    return count_rows(transfers, "cause=eviction") > 0
               ? number(row(transfers, "cause=eviction"), "bytes")
               : 0;
}

TEST(oversubscription_holds_memory_back_from_the_footprint)
{
    require_cuda("memory");
    benchmark("a/x", "$PROGRAMS/memory peak");
    benchmark("b/x", "$PROGRAMS/memory migrate");
    struct outcome run = shell("mkdir gpu; STANDIN_SHARED_FOLDER=$PWD/gpu " ON_STANDIN SUITE
                               " " TWO_VARIANTS " --repeat 1 --oversubscribe 200,400 --format csv");

    assert_int_equal(run.status, 0);
    assert_contains(run.out, "x,b@200%,ok,");
    assert_lacks(run.out, "a@");
    assert_contains(content_of("out/suite.json"), "\"b@400%\": \"b\"");

    int64_t footprint = number(row(processes_of("b/x/run-1"), "exit=0"), "peak_gpu_bytes");
    assert_contains(content_of("out/b@400%/x/run-1/memory.txt"),
                    text("left_bytes %lld\n", (long long)footprint / 4));
    assert_int_equal(evicted_bytes("b/x/run-1"), 0);
    assert_true(evicted_bytes("b@200%/x/run-1") > 0);
    assert_true(evicted_bytes("b@400%/x/run-1") > evicted_bytes("b@200%/x/run-1"));
}

TEST(oversubscription_that_cannot_be_had_fails)
{
    require_cuda("memory");
    benchmark("a/cpu", ":");
    assert_contains(shell(ON_STANDIN SUITE " " ONE_VARIANT " --oversubscribe 110").err,
                    "nothing to oversubscribe");

    benchmark("a/x", "$PROGRAMS/memory migrate");
    assert_int_equal(
        shell("STANDIN_MEMORY_MIB=1 " ON_STANDIN SUITE " " ONE_VARIANT " --oversubscribe 110")
            .status,
        1);
    assert_run("a@110%/cpu/run-1", "failed", "no good run of a has used GPU memory");
    assert_run("a@110%/x/run-1", "failed", "the GPU has only 1048576 of the");
}

TEST(ranks_are_timed_and_their_launcher_is_not)
{
    require(shell("mpirun --version | grep 'Open MPI' && command -v mpicc").status == 0,
            "Open MPI");
    write_file("ring.c", "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); "
                         "MPI_Barrier(MPI_COMM_WORLD); return MPI_Finalize(); }");
    assert_int_equal(shell("mpicc ring.c -o ring").status, 0);
    benchmark("a/x", "../../ring");
    benchmark("a/y", "[ $OMPI_COMM_WORLD_RANK != 2 ] || $PROGRAMS/endings crash; rm -f *.txt");
    benchmark("b/x", "mpirun -n 2 ../../ring");

    assert_int_equal(shell(OPEN_MPI SUITE " " ONE_VARIANT " --launcher 'mpirun -n 4'").status, 1);
    assert_run("a/x/run-1", "ok", NULL);
    assert_run("a/y/run-1", "failed", "endings was killed by signal 11");
    json_t *processes = processes_of("a/x/run-1");
    assert_int_equal(json_array_size(processes), 4);
    for (int rank = 0; rank < 4; rank++) {
        row(processes, text("command=../../ring|rank=%d", rank));
    }
    assert_int_equal(shell(OPEN_MPI SUITE " --variant b=b --repeat 1").status, 0);
    assert_int_equal(json_array_size(processes_of("b/x/run-1")), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(variants_that_share_a_folder_each_run_their_own_build),
        E2E_TEST(a_failed_build_fails_its_runs_until_it_is_mended),
        E2E_TEST(arguments_and_variables_arrive_whole),
        E2E_TEST(comments_begin_only_outside_quotes),
        E2E_TEST(errors_in_the_file_name_their_line),
        E2E_TEST(gpu_metrics_get_a_run_of_their_own),
        E2E_TEST(oversubscription_holds_memory_back_from_the_footprint),
        E2E_TEST(oversubscription_that_cannot_be_had_fails),
        E2E_TEST(ranks_are_timed_and_their_launcher_is_not),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
