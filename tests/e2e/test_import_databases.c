/* Nsight Systems' and nvprof's databases, made from tests/fixtures/nvidia/. */
#include "tests/support/harness.h"

#include <sqlite3.h>
#include <unistd.h>

#define STEP "kernel=step(float*, int)"

static void make_database(const char *fixture, const char *changes)
{
    char root[4096];
    sqlite3 *database = NULL;

    assert_non_null(getcwd(root, sizeof root));
    const char *script = shell("cat %s/tests/fixtures/nvidia/%s", root, fixture).out;
    assert_int_equal(sqlite3_open(shell("rm -f d.db; printf %%s \"$PWD/d.db\"").out, &database),
                     SQLITE_OK);
    assert_int_equal(
        sqlite3_exec(database, text("BEGIN; %s %s; COMMIT", script, changes), NULL, NULL, NULL),
        SQLITE_OK);
    sqlite3_close(database);
}

static void import(const char *fixture, const char *changes)
{
    make_database(fixture, changes);
    struct outcome run = shell("rm -f p.*; $TOOL import d.db -o p.json");
    assert_string_equal(run.err, "");
    assert_int_equal(run.status, 0);
}

static void assert_refused(const char *command, const char *message)
{
    struct outcome run = shell("%s | $TOOL report -", command);

    assert_int_equal(run.status, 1);
    assert_contains(run.err, message);
}

TEST(nsights_events_fill_the_tables)
{
    import("nsight.sql", "");
    json_t *transfers = table("transfers");
    json_t *sites = table("sites");

    assert_int_equal(number(row(table("processes"), "pid=50|command=./wave"), "gpu_ns"), 5000);
    assert_int_equal(number(row(table("processes"), "pid=51"), "gpu_ns"), 500);
    assert_int_equal(
        count_rows(table("kernels"), STEP "|gpu_ns=4000|h2d_bytes=524288|gpu_faults=1"), 1);
    assert_int_equal(number(row(table("gpus"), "name=Big GPU"), "kernel_ns"), 4000);
    assert_int_equal(number(row(transfers, "cause=copy"), "bytes"), 1 << 20);
    assert_int_equal(number(row(transfers, "cause=fault"), "speculative_bytes"), 520192);
    assert_int_equal(number(row(transfers, "cause=eviction|direction=d2h"), "gpu_ns"), 200);
    assert_int_equal(number(row(table("unified-memory"), "event=cpu-fault"), "count"), 1);
    assert_int_equal(number(row(sites, "api=cudaMalloc"), "errors"), 1);
    assert_int_equal(number(row(sites, "api=cudaMemcpyAsync"), "bytes"), 1 << 20);
    assert_int_equal(number(row(sites, "api=cudaLaunchKernel"), "gpu_ns"), 4000);
    assert_int_equal(count_rows(sites, "api=cuLaunchKernel"), 0);
    assert_string_equal(
        shell("$TOOL report --table findings --format csv p.json | cut -d, -f1").out,
        "rule\npageable-async-copy\ndemand-paging\neviction\n");
    const char *advice = string(row(table("findings"), "rule=demand-paging"), "message");
    assert_contains(advice, "by page faults inside step");
    assert_contains(advice, "before the launch.");
}

TEST(an_older_export_lacks_causes)
{
    import("nsight.sql", "ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY DROP migrationCause;"
                         "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP mangledName");
    assert_true(is_null(row(table("transfers"), "bytes=524288"), "cause"));
    assert_int_equal(count_rows(table("kernels"), STEP "|gpu_ns=4000"), 1);
}

TEST(launches_without_kernels_are_pointed_out)
{
    import("nsight.sql", "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL");
    assert_contains(shell("$TOOL report p.json").out, "kernel times are n/a");
    assert_int_equal(count_rows(table("paging"), "kernel=[no kernel]"), 0);
}

TEST(nvprofs_events_fill_the_tables)
{
    import("nvprof.sql", "");
    json_t *kernel = row(table("kernels"), STEP "|calls=2|gpu_ns=2000|h2d_bytes=");

    assert_true(is_null(kernel, "blocks"));
    assert_int_equal(count_rows(table("processes"), "pid=60"), 1);
    assert_int_equal(count_rows(table("transfers"), "cause=prefetch|direction=h2d"), 1);
    /* It ran beside the kernel, but not for it. */
    row(table("paging"), "kernel=[no kernel]|h2d_bytes=4096");
    assert_int_equal(count_rows(table("transfers"), "cause=copy|direction=peer|bytes=512"), 1);
    assert_int_equal(count_rows(table("unified-memory"), "event=cpu-thrashing|bytes=8192"), 1);
    assert_contains(string(row(table("findings"), "rule=ping-pong"), "message"), "1 time.");
    assert_int_equal(count_rows(table("sites"), "api=[runtime call 9999]"), 1);
    assert_contains(shell("$TOOL report p.json").out, "records without times: 1");
    assert_contains(shell("$TOOL export --to gpu-trace p.json").out,
                    "\n1.000,2.000,,,,,,,,,,,,,,Big GPU (0),1,7,");
}

TEST(the_timeline_links_calls_to_their_work)
{
    import("nsight.sql", "");
    const char *timeline = shell("$TOOL export --to perfetto p.json").out;

    assert_int_equal(occurrences(timeline, "\"ph\":\"s\""), 2);
    assert_int_equal(occurrences(timeline, "\"cat\":\"kernel\""), 2);
    assert_string_equal(shell("cat d.db | $TOOL export --to perfetto -").out, timeline);
    assert_string_equal(files(), "d.db\np.2.trace\np.json\np.trace\n");
}

#define SESSION_NS "1750106013228168080"
#define SESSION                                                                                    \
    "CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs);"                                    \
    "INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (" SESSION_NS ");"
#define SHIFT(table)                                                                               \
    "UPDATE " table " SET start = start + " SESSION_NS ", end = end + " SESSION_NS ";"
#define SHIFT_START(table) "UPDATE " table " SET start = start + " SESSION_NS ";"
#define NORMALISE                                                                                  \
    SHIFT("CUPTI_ACTIVITY_KIND_RUNTIME")                                                           \
    SHIFT("CUPTI_ACTIVITY_KIND_KERNEL")                                                            \
    SHIFT("CUPTI_ACTIVITY_KIND_MEMCPY")                                                            \
    SHIFT("CUDA_UM_GPU_PAGE_FAULT_EVENTS")                                                         \
    SHIFT_START("CUDA_UM_CPU_PAGE_FAULT_EVENTS")

static const char *every_output(const char *changes)
{
    import("nsight.sql", changes);
    return shell("cat p.json; for to in perfetto gpu-trace; do $TOOL export --to $to p.json; done; "
                 "$TOOL report --format json p.json; rm p.*")
        .out;
}

/* As `nsys export --ts-normalize=true` writes them. */
TEST(times_since_1970_lose_nothing)
{
    const char *plain = every_output(SESSION);

    assert_contains(plain, SESSION_NS);
    assert_string_equal(every_output(SESSION NORMALISE), plain);
    /* Without the session's start, they count from the first call, which is at 100 ns. */
    assert_contains(every_output(NORMALISE), "\"ts\":4.9,\"dur\":4.0");
}

TEST(other_files_are_refused_with_the_cause)
{
    make_database("nsight.sql", "");
    assert_refused("head -c 9000 d.db", "damaged");
    assert_refused("echo NVIDIA Tegra Profiler Report 2024", "nsys export --type sqlite");
    make_database("nsight.sql", "ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY DROP bytes");
    assert_refused("cat d.db", "no such column: bytes");
    make_database("nsight.sql", "DROP TABLE StringIds");
    assert_refused("cat d.db", "neither Nsight Systems nor nvprof");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(nsights_events_fill_the_tables),
        E2E_TEST(an_older_export_lacks_causes),
        E2E_TEST(launches_without_kernels_are_pointed_out),
        E2E_TEST(nvprofs_events_fill_the_tables),
        E2E_TEST(the_timeline_links_calls_to_their_work),
        E2E_TEST(times_since_1970_lose_nothing),
        E2E_TEST(other_files_are_refused_with_the_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
