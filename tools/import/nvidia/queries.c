/* One query that gives the events of either of NVIDIA's databases, in the same columns. */
#include "tools/import/nvidia/database.h"
#include "tools/support/text.h"

#include <string.h>

#define KIND "CUPTI_ACTIVITY_KIND_"

/* Nsight packs a machine, a pid and a tid into one number, the last two in 24 bits each. */
#define PID_IN(id) "(" id " >> 24) & 16777215"
#define NSIGHT_TEXT(id) "(SELECT value FROM StringIds WHERE id = t." id ")"
#define NVPROF_TEXT(id) "(SELECT value FROM StringTable WHERE _id_ = t." id ")"

#define TIMES [EVENT_START] = "start", [EVENT_END] = "t.end"
#define WORK                                                                                       \
    TIMES, [EVENT_DEVICE] = "deviceId", [EVENT_CONTEXT] = "?contextId",                            \
           [EVENT_STREAM] = "?streamId", [EVENT_CORRELATION] = "?correlationId"
#define LAUNCH                                                                                     \
    WORK, [EVENT_REGISTERS] = "?registersPerThread", [EVENT_GRID] = "?gridX", "?gridY", "?gridZ",  \
          "?blockX", "?blockY", "?blockZ", "?staticSharedMemory", "?dynamicSharedMemory"
#define PEERS [EVENT_SOURCE_DEVICE] = "?srcDeviceId", [EVENT_DESTINATION_DEVICE] = "?dstDeviceId"
#define NSIGHT_PID [EVENT_PID] = "?" PID_IN("globalPid")
#define NVPROF_CALL                                                                                \
    TIMES, [EVENT_CODE] = "cbid", [EVENT_VALUE] = "?returnValue",                                  \
           [EVENT_THREAD] = "threadId & 2147483647", [EVENT_CORRELATION] = "correlationId"
#define NVPROF_KERNEL LAUNCH, [EVENT_NAME] = NVPROF_TEXT("name")
#define NVPROF_COPY                                                                                \
    WORK, [EVENT_CODE] = "copyKind", [EVENT_VALUE] = "bytes", [EVENT_SOURCE] = "?srcKind",         \
          [EVENT_DESTINATION] = "?dstKind"

/* Releases differ. Each "?" in an expression begins a choice, and the first that works is taken. */
struct source {
    const char *table;
    enum event_sort sort;
    const char *columns[EVENT_COLUMN_COUNT];
    /* Optional: which of its rows are events. */
    const char *condition;
};

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the SQL is joined from macros. */
static const struct source nsight_sources[] = {
    {KIND "RUNTIME", SORT_RUNTIME_CALL,
     .columns = {TIMES, [EVENT_PID] = "?" PID_IN("globalTid"), [EVENT_NAME] = NSIGHT_TEXT("nameId"),
                 [EVENT_VALUE] = "?returnValue", [EVENT_THREAD] = "?globalTid & 16777215",
                 [EVENT_CORRELATION] = "?correlationId"}},
    {KIND "KERNEL", SORT_KERNEL,
     .columns = {LAUNCH, NSIGHT_PID,
                 [EVENT_NAME] = "?coalesce(" NSIGHT_TEXT("mangledName") ", " NSIGHT_TEXT(
                     "demangledName") ")"
                                      "?" NSIGHT_TEXT("demangledName") "?" NSIGHT_TEXT(
                                          "shortName")}},
    {KIND "GRAPH_TRACE", SORT_KERNEL,
     .columns = {WORK, NSIGHT_PID, [EVENT_NAME] = "'[CUDA graph]'"}},
    {KIND "MEMCPY", SORT_COPY,
     .columns = {WORK, NSIGHT_PID, [EVENT_CODE] = "copyKind", [EVENT_VALUE] = "bytes",
                 [EVENT_FLAGS] = "?migrationCause", [EVENT_SOURCE] = "?srcKind + 1",
                 [EVENT_DESTINATION] = "?dstKind + 1", [EVENT_ADDRESS] = "?virtualAddress",
                 [EVENT_COUNT] = "?copyCount", PEERS}},
    {KIND "MEMSET", SORT_SET, .columns = {WORK, NSIGHT_PID, [EVENT_VALUE] = "bytes"}},
    {KIND "OVERHEAD", SORT_QUEUE_WAIT,
     .columns =
         {TIMES, [EVENT_PID] = "?" PID_IN("globalTid"), [EVENT_CORRELATION] = "?correlationId"},
     .condition = "?" NSIGHT_TEXT("nameId") " = 'Command Buffer Full'"},
    {"CUDA_UM_CPU_PAGE_FAULT_EVENTS", SORT_COUNTER,
     .columns = {NSIGHT_PID, [EVENT_START] = "start", [EVENT_CODE] = "3",
                 [EVENT_VALUE] = "?originalFaultPc", [EVENT_ADDRESS] = "?address"}},
    {"CUDA_UM_GPU_PAGE_FAULT_EVENTS", SORT_COUNTER,
     .columns = {TIMES, NSIGHT_PID, [EVENT_CODE] = "4", [EVENT_VALUE] = "?numberOfPageFaults",
                 [EVENT_DEVICE] = "?deviceId", [EVENT_ADDRESS] = "?address"}},
    {0},
};

static const struct source nvprof_sources[] = {
    {KIND "RUNTIME", SORT_RUNTIME_CALL, .columns = {NVPROF_CALL}},
    {KIND "DRIVER", SORT_DRIVER_CALL, .columns = {NVPROF_CALL}},
    {KIND "KERNEL", SORT_KERNEL, .columns = {NVPROF_KERNEL}},
    {KIND "CONCURRENT_KERNEL", SORT_KERNEL, .columns = {NVPROF_KERNEL}},
    {KIND "CDP_KERNEL", SORT_KERNEL, .columns = {NVPROF_KERNEL}},
    {KIND "MEMCPY", SORT_COPY, .columns = {NVPROF_COPY}},
    {KIND "MEMCPY2", SORT_COPY, .columns = {NVPROF_COPY, PEERS}},
    {KIND "MEMSET", SORT_SET, .columns = {WORK, [EVENT_VALUE] = "bytes"}},
    {KIND "UNIFIED_MEMORY_COUNTER", SORT_COUNTER,
     .columns = {TIMES, [EVENT_CODE] = "counterKind", [EVENT_VALUE] = "value",
                 [EVENT_DEVICE] = "?iif(counterKind IN (1, 8), dstId, srcId)",
                 [EVENT_FLAGS] = "?flags", [EVENT_ADDRESS] = "?address"}},
    {0},
};

/* NOLINTEND(bugprone-suspicious-missing-comma) */

/* What the first step of a query gives; SQLITE_ERROR if it names what is not there. */
static int try_query(sqlite3 *database, const char *query)
{
    sqlite3_stmt *statement = NULL;
    int result = sqlite3_prepare_v2(database, query, -1, &statement, NULL);

    result = result == SQLITE_OK ? sqlite3_step(statement) : result;
    sqlite3_finalize(statement);
    return result;
}

static int try_table(sqlite3 *database, const char *expression, const char *table)
{
    struct pool pool = {0};
    int result =
        try_query(database, pool_format(&pool, "SELECT %s FROM %s t LIMIT 1", expression, table));

    pool_free(&pool);
    return result;
}

bool nvidia_has_table(sqlite3 *database, const char *table)
{
    return try_table(database, "1", table) != SQLITE_ERROR;
}

static const char *choose(sqlite3 *database, const char *table, const char *choices,
                          struct pool *pool)
{
    if (choices && *choices != '?') {
        return choices;
    }
    while (choices && *choices == '?') {
        size_t length = strcspn(++choices, "?");
        const char *choice = pool_format(pool, "%.*s", (int)length, choices);
        if (try_table(database, choice, table) != SQLITE_ERROR) {
            return choice;
        }
        choices += length;
    }
    return "NULL";
}

static const char *select_from(sqlite3 *database, const struct source *source, struct pool *pool)
{
    const char *list = NULL;

    for (int i = 0; i < EVENT_COLUMN_COUNT; i++) {
        const char *expression = i == EVENT_SORT
                                     ? pool_format(pool, "%d", source->sort)
                                     : choose(database, source->table, source->columns[i], pool);
        list = text_join(pool, list, pool_format(pool, "%s AS c%d", expression, i));
    }
    return pool_format(pool, "SELECT %s FROM %s t WHERE %s", list, source->table,
                       source->condition ? choose(database, source->table, source->condition, pool)
                                         : "1");
}

const char *nvidia_events_query(sqlite3 *database, bool is_nsight, struct pool *pool)
{
    const char *query = NULL;

    for (const struct source *source = is_nsight ? nsight_sources : nvprof_sources; source->table;
         source++) {
        /* A damaged table stays in, so that the query says what is wrong. */
        int result = try_table(database, "1", source->table);
        if (result != SQLITE_ERROR && result != SQLITE_DONE) {
            const char *part = select_from(database, source, pool);
            query = query ? pool_format(pool, "%s UNION ALL %s", query, part) : part;
        }
    }
    return query;
}
