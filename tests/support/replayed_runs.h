/*
 * Plays an export of Nsight Systems to the preloaded library, and holds the profile's tables
 * against SQL on that export. The tables are loaded into the same database, so each check is two
 * queries that must give the same rows.
 */
#ifndef TESTS_SUPPORT_REPLAYED_RUNS_H
#define TESTS_SUPPORT_REPLAYED_RUNS_H

#include "preload/runtimes/cuda/api/call_table.h"
#include "tests/support/harness.h"
#include "tools/symbols/names.h"

#include <sqlite3.h>

#define REPLAY "LD_LIBRARY_PATH=$STANDIN $STANDIN/replay"
#define MEASURED_NAME(name, ...) ", ('" #name "')"

/* The export's tables in plain terms. A process is the part of a global id above bit 24. */
static const char *const export_views[] = {
    "CREATE TEMP TABLE measured (api)",
    "INSERT INTO measured VALUES ('')" CUDA_RUNTIME_CALLS(MEASURED_NAME, MEASURED_NAME,
                                                          MEASURED_NAME),
    "INSERT INTO measured VALUES ('')" CUDA_DRIVER_CALLS(MEASURED_NAME, MEASURED_NAME),
    /* A call inside another counts as part of it. */
    "CREATE TEMP TABLE real_calls AS SELECT * FROM ("
    "  SELECT *, max(end) OVER (PARTITION BY thread ORDER BY start"
    "    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier_end FROM ("
    "    SELECT start, end, globalTid AS thread, globalTid >> 24 AS process, correlationId AS id,"
    "      returnValue AS result, substr(value, 1, instr(value || '_', '_') - 1) AS api"
    "    FROM CUPTI_ACTIVITY_KIND_RUNTIME JOIN StringIds ON StringIds.id = nameId)"
    "  WHERE api IN measured)"
    "WHERE earlier_end IS NULL OR earlier_end <= start",
    "CREATE INDEX temp.calls_by_id ON real_calls (process, id)",
    "CREATE TEMP TABLE real_work AS "
    "SELECT 'kernel' AS kind, start, end, globalPid >> 24 AS process, correlationId AS id,"
    "  deviceId AS device, 0 AS bytes FROM CUPTI_ACTIVITY_KIND_KERNEL "
    "UNION ALL SELECT iif(copyKind > 10, 'migration', 'copy'), start, end, globalPid >> 24,"
    "  correlationId, deviceId, bytes FROM CUPTI_ACTIVITY_KIND_MEMCPY "
    "UNION ALL SELECT 'set', start, end, globalPid >> 24, correlationId, deviceId, bytes"
    "  FROM CUPTI_ACTIVITY_KIND_MEMSET",
    /* A union is the sum of what each piece adds beyond the ends of those that began before it. */
    "CREATE TEMP VIEW real_times AS SELECT device, max(end) - min(start) AS span,"
    "  sum(max(0, end - max(start, coalesce(work_end, start)))) AS busy,"
    "  sum((kind = 'kernel') * max(0, end - max(start, coalesce(kernels_end, start)))) AS "
    "in_kernels "
    "FROM (SELECT *, max(end) OVER earlier AS work_end,"
    "    max(end) FILTER (WHERE kind = 'kernel') OVER earlier AS kernels_end FROM real_work"
    "  WINDOW earlier AS (PARTITION BY device ORDER BY start"
    "    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)) GROUP BY device",
};

static const struct comparison {
    const char *subject;
    const char *of_profile;
    const char *of_export;
} comparisons[] = {
    /* The replay starts the driver itself, whatever the run did. */
    {"calls",
     "SELECT api, sum(calls), sum(errors) FROM sites WHERE kind = 'cuda' AND api != 'cuInit' GROUP "
     "BY 1",
     "SELECT api, count(*), sum(result != 0) FROM real_calls WHERE api != 'cuInit' GROUP BY 1"},
    {"GPU time by call",
     "SELECT api, sum(gpu_ns) FROM sites WHERE kind = 'cuda' AND gpu_ns > 0 GROUP BY 1",
     "SELECT api, sum(w.end - w.start) FROM real_work w JOIN real_calls USING (process, id) GROUP "
     "BY 1"},
    {"bytes of copies and sets by call",
     "SELECT api, sum(bytes) FROM sites WHERE api GLOB '*Mem[cs][pe]*' AND bytes > 0 GROUP BY 1",
     "SELECT api, sum(bytes) FROM real_work JOIN real_calls USING (process, id) WHERE bytes > 0 "
     "GROUP BY 1"},
    {"GPU time without a call",
     "SELECT total(gpu_ns) FROM functions WHERE function = '[unknown call]'",
     "SELECT total(w.end - w.start) FROM real_work w LEFT JOIN real_calls USING (process, id) "
     "WHERE api IS NULL AND kind != 'migration'"},
    {"GPU time by process", "SELECT gpu_ns FROM processes ORDER BY 1",
     "SELECT sum(end - start) FROM real_work WHERE kind != 'migration' GROUP BY process ORDER BY "
     "1"},
    {"kernels", "SELECT kernel, sum(calls), sum(gpu_ns) FROM kernels GROUP BY 1",
     "SELECT spelling(value), count(*), sum(end - start) FROM CUPTI_ACTIVITY_KIND_KERNEL "
     "JOIN StringIds ON id = coalesce(mangledName, demangledName) GROUP BY 1"},
    {"copies and migrations",
     "SELECT direction, cause, count, bytes, gpu_ns, min_bytes, max_bytes FROM transfers ORDER BY "
     "1, 2",
     "SELECT CASE WHEN copyKind IN (1, 3, 11) THEN 'h2d' WHEN copyKind IN (2, 4, 12) THEN 'd2h'"
     "    WHEN copyKind = 10 THEN 'peer' ELSE 'd2d' END,"
     "  CASE WHEN copyKind <= 10 THEN 'copy' WHEN migrationCause = 1 THEN 'prefetch'"
     "    WHEN migrationCause IN (2, 3) THEN 'fault' WHEN migrationCause = 4 THEN 'eviction'"
     "    ELSE 'other' END,"
     "  count(*), sum(bytes), sum(end - start), min(bytes), max(bytes) "
     "FROM CUPTI_ACTIVITY_KIND_MEMCPY GROUP BY 1, 2"},
    /* A GPU's row leaves empty the sums of work that it never had. */
    {"each GPU's totals",
     "SELECT device, kernels, kernel_ns, coalesce(copy_bytes, 0), coalesce(copy_ns, 0),"
     "  coalesce(migration_bytes, 0) FROM gpus ORDER BY 1",
     "SELECT device, sum(kind = 'kernel'), sum((kind = 'kernel') * (end - start)),"
     "  sum((kind = 'copy') * bytes), sum((kind = 'copy') * (end - start)),"
     "  sum((kind = 'migration') * bytes) FROM real_work GROUP BY 1"},
    {"each GPU's span, busy and idle times",
     "SELECT device, span_ns, busy_ns, kernel_busy_ns, idle_ns FROM gpus ORDER BY 1",
     "SELECT device, span, busy, in_kernels, span - busy FROM real_times ORDER BY 1"},
    {"each GPU's time in NCCL's kernels alone",
     "SELECT device, communication_ns FROM gpus ORDER BY 1",
     "SELECT device, in_kernels - coalesce((SELECT sum(max(0, end - max(start, coalesce(last, "
     "start))))"
     "  FROM (SELECT start, end, max(end) OVER (ORDER BY start"
     "    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS last FROM CUPTI_ACTIVITY_KIND_KERNEL"
     "    JOIN StringIds ON id = demangledName WHERE deviceId = device AND value NOT LIKE "
     "'nccl%')), 0) "
     "FROM real_times ORDER BY 1"},
    {"each GPU's bus id",
     "SELECT device, bus_id FROM gpus JOIN TARGET_INFO_GPU ON cuDevice = device ORDER BY 1",
     "SELECT device, busLocation FROM real_times JOIN TARGET_INFO_GPU ON cuDevice = device ORDER "
     "BY 1"},
    {"each GPU's UUID",
     "SELECT device, gpus.uuid FROM gpus JOIN TARGET_INFO_GPU t ON cuDevice = device "
     "WHERE t.uuid != '' ORDER BY 1",
     "SELECT device, 'GPU-' || uuid FROM real_times JOIN TARGET_INFO_GPU ON cuDevice = device "
     "WHERE uuid != '' ORDER BY 1"},
    /* Type 8 is Command Buffer Full. */
    {"waits for a full queue",
     "SELECT api, sum(queue_wait_ns) FROM sites WHERE kind = 'cuda' AND queue_wait_ns > 0 GROUP BY "
     "1",
     "SELECT api, sum(o.end - o.start) FROM CUPTI_ACTIVITY_KIND_OVERHEAD o JOIN real_calls "
     "ON process = globalTid >> 24 AND id = correlationId WHERE overheadType = 8 GROUP BY 1"},
    {"each GPU's name", "SELECT device, name FROM gpus ORDER BY 1",
     "SELECT DISTINCT device, 'stand-in replay of ' || coalesce(name, 'an unnamed GPU') "
     "FROM real_work LEFT JOIN TARGET_INFO_GPU ON cuDevice = device ORDER BY 1"},
};

static sqlite3 *database;

static inline sqlite3_stmt *prepare(const char *sql)
{
    sqlite3_stmt *statement = NULL;

    if (sqlite3_prepare_v2(database, sql, -1, &statement, NULL) != SQLITE_OK) {
        stop_test("%s in: %s", sqlite3_errmsg(database), sql);
    }
    return statement;
}

/* Gives a line for each row, with "|" after each value. */
static inline const char *query(const char *sql)
{
    sqlite3_stmt *statement = prepare(sql);
    sqlite3_str *lines = sqlite3_str_new(database);

    while (sqlite3_step(statement) == SQLITE_ROW) {
        for (int i = 0; i < sqlite3_column_count(statement); i++) {
            sqlite3_str_appendf(lines, "%s|", sqlite3_column_text(statement, i));
        }
        sqlite3_str_appendall(lines, "\n");
    }
    assert_int_equal(sqlite3_finalize(statement), SQLITE_OK);
    char *whole = sqlite3_str_finish(lines);
    const char *kept = text("%s", whole ? whole : "");
    sqlite3_free(whole);
    return kept;
}

/* A kernel's name as reports spell it. */
static inline void spell_kernel(sqlite3_context *context, int count, sqlite3_value **symbol)
{
    struct pool pool = {0};

    (void)count;
    sqlite3_result_text(context,
                        name_with_parameters(&pool, (const char *)sqlite3_value_text(*symbol)), -1,
                        SQLITE_TRANSIENT);
    pool_free(&pool);
}

static inline void add_if_missing(const char *table_name, const char *columns)
{
    if (*query(text("SELECT 1 FROM sqlite_master WHERE name = '%s'", table_name)) == '\0') {
        query(text("CREATE TEMP TABLE %s (%s)", table_name, columns));
    }
}

static inline void open_export(const char *path)
{
    sqlite3_close(database);
    assert_int_equal(sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    sqlite3_create_function(database, "spelling", 1, SQLITE_UTF8, NULL, spell_kernel, NULL, NULL);
    add_if_missing("CUPTI_ACTIVITY_KIND_MEMSET",
                   "start, end, globalPid, correlationId, deviceId, bytes");
    add_if_missing("TARGET_INFO_GPU", "name, cuDevice, busLocation, uuid");
    add_if_missing("CUPTI_ACTIVITY_KIND_OVERHEAD",
                   "start, end, globalTid, correlationId, overheadType");
    for (size_t i = 0; i < sizeof export_views / sizeof *export_views; i++) {
        query(export_views[i]);
    }
}

/* The columns are separated by blanks. */
static inline void load_table(const char *name, const char *columns)
{
    const char *selection = "1";
    char *rows = json_dumps(table_of(name, "profiles"), JSON_COMPACT);

    for (int length = 0; (length = (int)strcspn(columns, " ")) > 0;
         columns += length + (columns[length] == ' ')) {
        selection = text("%s, json_extract(value, '$.%.*s') AS %.*s", selection, length, columns,
                         length, columns);
    }
    sqlite3_stmt *statement =
        prepare(text("CREATE TEMP TABLE %s AS SELECT %s FROM json_each(?)", name, selection));
    sqlite3_bind_text(statement, 1, rows, -1, free);
    assert_int_equal(sqlite3_step(statement), SQLITE_DONE);
    sqlite3_finalize(statement);
}

static inline void require_replay(void)
{
    require(shell("test -x $STANDIN/replay").status == 0, "the CUDA 13 toolkit");
}

/* Leaves the profiles in the folder `profiles`. */
static inline struct outcome replay(const char *path, const char *options)
{
    require_replay();
    shell("rm -rf profiles; mkdir profiles");
    return profile("PROFSHIM_OUTPUT=profiles " REPLAY " %s '%s'", options, path);
}

/* Afterwards `query` sees the export and the tables. */
static inline void assert_profiles_match_export(const char *path)
{
    open_export(path);
    assert_string_equal(
        query("SELECT count(*) > 0 FROM real_work JOIN real_calls USING (process, id)"), "1|\n");
    load_table("processes", "gpu_ns wall_ns");
    load_table("functions", "function gpu_ns");
    load_table("sites", "kind api calls errors bytes gpu_ns total_ns startup_ns queue_wait_ns");
    load_table("kernels", "kernel calls gpu_ns");
    load_table("transfers", "direction cause count bytes gpu_ns min_bytes max_bytes");
    load_table("gpus", "device name kernels kernel_ns copy_bytes copy_ns migration_bytes "
                       "uuid bus_id span_ns busy_ns kernel_busy_ns idle_ns communication_ns");
    for (size_t i = 0; i < sizeof comparisons / sizeof *comparisons; i++) {
        const char *found = query(comparisons[i].of_profile);
        const char *expected = query(comparisons[i].of_export);

        if (strcmp(found, expected) != 0) {
            stop_test("%s differ. The profile has\n%sand the export\n%s", comparisons[i].subject,
                      found, expected);
        }
    }
}

#endif
