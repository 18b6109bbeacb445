/* The summaries of `nsys stats`. */
#include "tests/support/foreign_files.h"

#include <limits.h>

#define TIMES "Time (%),Total Time (ns),"
#define SPREAD ",Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),"
#define CALLS                                                                                      \
    TIMES "Num Calls" SPREAD "Name\n"                                                              \
          "90.0,9000,2,4500.0,4500.0,4000,5000,707.1,cudaMemcpy\n"                                 \
          "10.0,1000,4,250.0,250.0,250,250,0.0,cudaLaunchKernel\n"
#define KERNELS(ns)                                                                                \
    TIMES "Instances" SPREAD "Name\n100.0," ns ",4,1.0,1.0,1,1,0.0,\"relax(float *, int)\"\n"
#define MIXED(ns)                                                                                  \
    TIMES "Instances" SPREAD "Category,Operation\n100.0," ns ",4,1.0,1.0,1,1,0.0,CUDA_KERNEL,k()"  \
          "\n"
#define COPY_TIMES                                                                                 \
    TIMES "Count" SPREAD "Operation\n100.0,7000,2,3500.0,3500.0,3000,4000,707.1,"                  \
          "[CUDA memcpy Device-to-Host]\n"
#define COPY_SIZES                                                                                 \
    "Total (MB),Count,Avg (MB),Med (MB),Min (MB),Max (MB),StdDev (MB),Operation\n"                 \
    "3.250,2,1.625,1.625,1.125,2.125,1.000,[CUDA memcpy Device-to-Host]\n"

static void copy_seed(const char *name)
{
    char path[PATH_MAX];

    assert_non_null(realpath(text("tests/fuzz/seeds/nsys/%s", name), path));
    assert_int_equal(shell("cp '%s' foreign", path).status, 0);
}

static void assert_whole_run(const char *inputs)
{
    json_t *copies = row(table_of("transfers", inputs), "direction=d2h|count=2|gpu_ns=7000");

    assert_int_equal(json_array_size(table_of("processes", inputs)), 1);
    assert_int_equal(number(copies, "bytes"), 3250000);
    assert_int_equal(number(copies, "max_bytes"), 2125000);
    row(table_of("kernels", inputs), "kernel=relax(float*, int)|calls=4|gpu_ns=8000");
    row(table_of("sites", inputs), "api=cudaMemcpy|calls=2|total_ns=9000|min_ns=4000");
    assert_lacks(shell("$TOOL report %s 2>&1", inputs).out, "Note");
}

TEST(text_gives_calls_ranges_kernels_copies_and_migrations)
{
    copy_seed("column.txt");
    json_t *sites = table_of("sites", "foreign");
    json_t *kernels = table_of("kernels", "foreign");
    json_t *transfers = table_of("transfers", "foreign");

    assert_string_equal(shell("$TOOL report foreign").err, "");
    assert_int_equal(json_array_size(sites), 3);
    row(sites, "kind=region|api=step|calls=3|total_ns=9000000");
    row(sites, "kind=cuda|api=cudaLaunchKernel|calls=6|total_ns=6000");
    /* Of 1 and 3 ms, as a live run would have it. */
    assert_in_range(real(row(sites, "api=cudaMemcpy|max_ns=3000000"), "std_pct") + 0.5, 50, 50);
    assert_int_equal(json_array_size(kernels), 3);
    assert_true(
        is_null(row(kernels, "kernel=relax<4>(float*)|calls=3|gpu_ns=6000000"), "first_ns"));
    row(transfers, "cause=copy|direction=h2d|count=2|bytes=24500000|gpu_ns=3000000");
    row(transfers, "direction=d2h|count=5|bytes=5000000|gpu_ns=500000");
    row(table_of("processes", "foreign"), "gpu_ns=11000400");
}

TEST(every_format_unit_and_version_gives_the_same_kernel)
{
    static const char *const files[] = {
        KERNELS("1250000"),
        "Time (%)\tTotal Time (us)\tInstances\tMin (us)\tMax (us)\tName\n"
        "100.0\t1250.000\t4\t1.000\t1.000\trelax(float *, int)\n",
        "Time (%);Total Time (ms);Instances;Min (ms);Max (ms);Name;;\n"
        "100,0;1,250;4;0,1;0,9;relax(float *, int);;\n",
        TIMES "Instances" SPREAD "Name\n100.0,1250000,4,1.0,1.0,1,1,0.0,relax(float *, int)\n",
        TIMES "Instances" SPREAD
              "Name\n100.0,1250000.0,4.0,1.0,1.0,1,1,0.0,\" relax(float\u00a0*, int)\"\n",
        "+---+\n| Time (%) | Total Time (ms) | Instances | Min (ms) | Max (ms) | Name |\n+---+\n"
        "|    100.0 |          1.2500 |         4 |   0.1000 |   0.9000 | relax(float *, int) |\n",
        " Time (%)  Total Time (ns)  Instances  Min (ns)  Max (ns)  GridXYZ  BlockXYZ  Name\n"
        "    100,0        1.250.000          4     1.000     1.000     8    1    1   32    1    1  "
        "relax(float *, int)\n",
        "CUDA Kernel Statistics (nanoseconds)\n\n"
        "Time(%)  Total Time  Instances  Average  Minimum  Maximum  Name\n"
        "  100.0     1250000          4      1.0        1        1  relax(float*, int)\n"
        "Operating System Runtime API Statistics (nanoseconds)\n\n"
        "Time(%)  Total Time  Calls  Average  Minimum  Maximum  Name\n"
        "  100.0          99      1     99.0       99       99  poll\n",
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        row(imported("kernels", files[i]), "kernel=relax(float*, int)|calls=4|gpu_ns=1250000");
        assert_string_equal(shell("$TOOL report foreign").err, "");
    }
}

TEST(old_sizes_take_their_unit_from_the_title)
{
    static const char sizes[] =
        " Total  Operations  Average  Minimum  Maximum  Operation\n"
        " 6.500           1    6.500    6.500    6.500  [CUDA memcpy HtoD]\n";

    row(imported("transfers",
                 text("CUDA Memory Operation Statistics (by size in KiB):\n%s", sizes)),
        "direction=h2d|bytes=6656");
    write_foreign("foreign", sizes);
    assert_contains(shell("$TOOL report foreign").err, "foreign:2: \"6.500\" has no unit");
}

TEST(the_tables_of_a_run_are_one_process_in_one_file_or_several)
{
    write_foreign("all.csv", CALLS "\n" KERNELS("8000") "\n" COPY_TIMES "\n" COPY_SIZES);
    assert_whole_run("all.csv");

    shell("mkdir a b");
    write_foreign("a/r_cuda_api_sum.csv", CALLS);
    write_foreign("a/r_cuda_gpu_kern_sum.csv", KERNELS("8000"));
    write_foreign("a/r_cuda_gpu_mem_size_sum.csv", COPY_SIZES);
    write_foreign("a/r_cuda_gpu_mem_time_sum.csv", COPY_TIMES);
    assert_whole_run("a/*");
    shell("$TOOL import $(ls -r a/*) -o p.json");
    assert_whole_run("p.json");

    shell("cp a/* b; sed -i s/8000/23000/ b/*kern*");
    assert_contains(shell("$TOOL compare --format csv a b").out, ",b,ok,,23000,7000,2.0000,");
    assert_int_equal(json_array_size(table_of("processes", "a/* b/*")), 2);
}

TEST(a_table_that_repeats_another_counts_once_and_another_run_apart)
{
    copy_seed("tables.csv");
    row(table_of("kernels", "foreign"), "calls=3|gpu_ns=6000");
    row(table_of("transfers", "foreign"), "direction=peer|gpu_ns=4000");
    assert_string_equal(shell("$TOOL report foreign").err, "");

    json_t *processes = imported("processes", CALLS KERNELS("8000") CALLS KERNELS("5000"));
    assert_int_equal(json_array_size(processes), 2);
    row(processes, "gpu_ns=5000");
    assert_int_equal(json_array_size(imported("processes", MIXED("600") MIXED("700"))), 2);
}

TEST(what_no_table_gives_is_not_zero)
{
    write_foreign("old", KERNELS("8000"));
    write_foreign("new", KERNELS("2000"));

    assert_contains(shell("$TOOL report old").out, "copies are n/a");
    assert_contains(shell("$TOOL compare --format csv old new").out, ",new,ok,,2000,,0.2500,");
    assert_contains(shell("$TOOL compare old new").out, "0.25 times the kernel time");
}

TEST(a_bad_number_is_named)
{
    write_foreign("foreign", KERNELS("80\u2026"));
    struct outcome outcome = shell("$TOOL report foreign");

    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "foreign:2: \"80\u2026\" is not a number");
}

TEST(kernels_with_one_cut_name_are_compared_together)
{
    copy_seed("column.txt");
    const char *kernels =
        shell("cp foreign other; $TOOL compare --table kernels --format csv foreign other").out;

    assert_contains(kernels, "Oper\u2026\",,2000000,2000000,");
    assert_lacks(kernels, "#2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(text_gives_calls_ranges_kernels_copies_and_migrations),
        E2E_TEST(every_format_unit_and_version_gives_the_same_kernel),
        E2E_TEST(old_sizes_take_their_unit_from_the_title),
        E2E_TEST(the_tables_of_a_run_are_one_process_in_one_file_or_several),
        E2E_TEST(a_table_that_repeats_another_counts_once_and_another_run_apart),
        E2E_TEST(what_no_table_gives_is_not_zero),
        E2E_TEST(a_bad_number_is_named),
        E2E_TEST(kernels_with_one_cut_name_are_compared_together),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
