/* Nsight Systems' SQLite exports, and the databases that `nvprof -o` writes. */
#include "tools/import/nvidia/database.h"
#include "tools/import/common/importer.h"
#include "tools/support/files.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SQLITE_START "SQLite format 3"
/* Of .nsys-rep and .qdrep files. */
#define REPORT_START "NVIDIA Tegra Profiler Report"
#define KIND "CUPTI_ACTIVITY_KIND_"
/* The year 1980. No run lasts so long, so later times count from 1970, not from a session's start.
 */
#define FIRST_UNIX_NS (INT64_C(10) * 365 * 24 * 3600 * 1000000000)

struct database {
    struct import *import;
    sqlite3 *handle;
    bool is_nsight;
    /* What the events' times count from, on their own clock. */
    int64_t origin_ns;
    /* The same moment since 1970, or MISSING. */
    int64_t origin_unix_ns;
    struct nvidia_run run;
    /* The run's, as its rows give it. */
    int64_t pid;
    /* The last call that was not inside another. */
    int64_t outer_thread;
    int64_t outer_end_ns;
    int64_t untimed;
    struct pool pool;
};

static bool starts_with(const char *bytes, size_t length, const char *start)
{
    return length >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

static bool claims_start(const char *bytes, size_t length)
{
    return starts_with(bytes, length, SQLITE_START) || starts_with(bytes, length, REPORT_START);
}

/* For what a database may lack: the first value of a query, or NULL. */
static const char *look_up(struct database *database, const char *query, int64_t pid,
                           int64_t device)
{
    sqlite3_stmt *statement = NULL;
    const char *text = NULL;

    if (sqlite3_prepare_v2(database->handle, query, -1, &statement, NULL) == SQLITE_OK) {
        sqlite3_bind_int64(statement, 1, pid);
        sqlite3_bind_int64(statement, 2, device);
        if (sqlite3_step(statement) == SQLITE_ROW) {
            text = pool_copy(&database->pool, (const char *)sqlite3_column_text(statement, 0));
        }
    }
    sqlite3_finalize(statement);
    return text;
}

static int64_t look_up_number(struct database *database, const char *query, int64_t otherwise)
{
    sqlite3_stmt *statement = NULL;
    bool is_there =
        sqlite3_prepare_v2(database->handle, query, -1, &statement, NULL) == SQLITE_OK &&
        sqlite3_step(statement) == SQLITE_ROW &&
        sqlite3_column_type(statement, 0) == SQLITE_INTEGER;
    int64_t number = is_there ? sqlite3_column_int64(statement, 0) : otherwise;

    sqlite3_finalize(statement);
    return number;
}

/* NULL if the file does not say. */
static const char *look_up_gpu(struct database *database, const char *column, int64_t device)
{
    /* A process may number the GPUs otherwise than the machine does. */
    static const char *const places[] = {
        "TARGET_INFO_CUDA_DEVICE JOIN TARGET_INFO_GPU g ON gpuId = id AND pid = ?1 AND cudaId = ?2",
        "TARGET_INFO_GPU g WHERE cuDevice = ?2",
        "TARGET_INFO_GPU g WHERE id = ?2",
    };
    const char *text = NULL;

    for (size_t i = 0; !text && i < COUNT_OF(places); i++) {
        text = look_up(database,
                       pool_format(&database->pool, "SELECT g.%s FROM %s", column, places[i]),
                       database->pid, device);
    }
    return text && text[0] ? import_text(database->import, text) : NULL;
}

/* An expression over the GPU's row. nvprof's table has other names for the same things. */
static int64_t look_up_property(struct database *database, const char *nsight, const char *nvprof,
                                int64_t device)
{
    const char *text =
        database->is_nsight
            ? look_up_gpu(database, nsight, device)
            : look_up(database,
                      pool_format(&database->pool, "SELECT %s FROM " KIND "DEVICE WHERE id = ?2",
                                  nvprof),
                      0, device);
    int64_t number = text ? strtoll(text, NULL, 10) : MISSING;

    return number >= 0 && number <= INT32_MAX ? number : MISSING;
}

static void read_properties(struct database *database, struct profile_gpu *gpu, int64_t device)
{
    const struct {
        int64_t *property;
        const char *nsight;
        const char *nvprof;
    } columns[] = {
        {&gpu->compute_major, "computeMajor", "computeCapabilityMajor"},
        {&gpu->compute_minor, "computeMinor", "computeCapabilityMinor"},
        {&gpu->multiprocessors, "smCount", "numMultiprocessors"},
        {&gpu->sm_threads, "maxWarpsPerSm * 32", "maxWarpsPerMultiprocessor * 32"},
        {&gpu->sm_blocks, "maxBlocksPerSm", "maxBlocksPerMultiprocessor"},
        {&gpu->sm_registers, "maxRegistersPerSm", "maxRegistersPerMultiprocessor"},
        {&gpu->sm_shared_bytes, "maxShmemPerSm", "maxSharedMemoryPerMultiprocessor"},
    };

    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        *columns[i].property =
            look_up_property(database, columns[i].nsight, columns[i].nvprof, device);
    }
}

static void identify_gpu(struct database *database, int64_t device)
{
    struct profile_gpu *gpu = nvidia_run_gpu(&database->run, device);

    if (!gpu || gpu->name) {
        return;
    }
    read_properties(database, gpu, device);
    if (!database->is_nsight) {
        nvidia_run_name_gpu(&database->run, device,
                            look_up(database,
                                    "SELECT value FROM " KIND "DEVICE JOIN StringTable s "
                                    "ON s._id_ = name WHERE id = ?2",
                                    0, device));
        return;
    }
    gpu->name = look_up_gpu(database, "name", device);
    gpu->bus_id = look_up_gpu(database, "busLocation", device);
    gpu->uuid = look_up_gpu(database, "uuid", device);
    /* As nvidia-smi writes it. */
    if (gpu->uuid && !text_starts_with(gpu->uuid, "GPU-")) {
        gpu->uuid = pool_format(&database->import->profile->pool, "GPU-%s", gpu->uuid);
    }
}

static void start_nsight_run(struct database *database)
{
    const char *host =
        look_up(database, "SELECT value FROM TARGET_INFO_SYSTEM_ENV WHERE name = 'Hostname'", 0, 0);
    const char *loss = look_up(database,
                               "SELECT text FROM DIAGNOSTIC_EVENT WHERE text LIKE 'Not all CUDA%' "
                               "AND (globalPid >> 24) & 16777215 IN (?1, 0)",
                               database->pid, 0);
    struct nvidia_run *run = &database->run;

    nvidia_run_start(
        run, database->import,
        look_up(database, "SELECT name FROM PROCESSES WHERE pid = ?1", database->pid, 0),
        database->pid);
    run->process->start_unix_ns = database->origin_unix_ns;
    run->process->host = text_equals(host, "UNKNOWN") ? NULL : import_text(database->import, host);
    if (loss) {
        run->is_partial = true;
        nvidia_run_note(run, pool_format(&database->pool, "Nsight Systems: %s", loss));
    }
}

static void start_nvprof_run(struct database *database)
{
    int64_t driver_pid = look_up_number(database, "SELECT processId FROM " KIND "DRIVER", MISSING);
    int64_t pid = look_up_number(database, "SELECT processId FROM " KIND "RUNTIME", driver_pid);
    const char *program = look_up(database,
                                  "SELECT value FROM " KIND "NAME JOIN StringTable s "
                                  "ON s._id_ = name WHERE objectKind = 1",
                                  0, 0);

    nvidia_run_start(&database->run, database->import, program, pid < 0 ? MISSING : pid);
    database->run.process->start_unix_ns = database->origin_unix_ns;
    if (look_up(database, "SELECT 1 FROM " KIND "METRIC UNION ALL SELECT 1 FROM " KIND "EVENT", 0,
                0)) {
        nvidia_run_note(&database->run, "metrics and events are only numbered in this file; "
                                        "import the output of `nvprof --csv -i FILE` for them");
    }
}

static bool finish_run(struct database *database)
{
    if (database->untimed > 0) {
        nvidia_run_note(
            &database->run,
            pool_format(&database->pool, "records without times: %" PRId64, database->untimed));
        database->untimed = 0;
    }
    return !database->run.process || nvidia_run_finish(&database->run);
}

/* A live run, too, counts only the outer one of a runtime call and the driver's inside it. */
static bool is_inner_call(struct database *database, const struct nvidia_event *call)
{
    int64_t end_ns = amount_sum(call->start_ns, call->ns);

    if (call->thread != MISSING && call->thread == database->outer_thread &&
        end_ns <= database->outer_end_ns) {
        return true;
    }
    database->outer_thread = call->thread;
    database->outer_end_ns = end_ns;
    return false;
}

static bool add_row(struct database *database, sqlite3_stmt *row)
{
    int64_t pid = nvidia_row_number(row, EVENT_PID);
    struct pool names = {0};

    if (!database->run.process || pid != database->pid) {
        if (!finish_run(database)) {
            return false;
        }
        database->pid = pid;
        database->outer_thread = MISSING;
        (database->is_nsight ? start_nsight_run : start_nvprof_run)(database);
    }
    struct nvidia_event event = nvidia_row_event(row, database->origin_ns, &names);
    const struct process *process = database->run.process;
    size_t sorts = process->gpu_work.count + process->paging.count;
    database->untimed += event.ns == MISSING;
    if (!text_equals(event.kind, "call") || !is_inner_call(database, &event)) {
        nvidia_run_add(&database->run, &event);
    }
    if (process->gpu_work.count + process->paging.count > sorts) {
        identify_gpu(database, event.device);
        identify_gpu(database, event.source_device);
        identify_gpu(database, event.destination_device);
    }
    pool_free(&names);
    return true;
}

static bool fail_as_unreadable(const struct database *database)
{
    return import_fail(database->import, 0, "the database is damaged, cut short or unusual: %s",
                       sqlite3_errmsg(database->handle));
}

/* nvprof's times count from 1970. Nsight's count from its session's start, unless normalised. */
static void choose_origin(struct database *database, const char *events)
{
    int64_t earliest_ns = look_up_number(
        database,
        pool_format(&database->pool, "SELECT min(c%d) FROM (%s) WHERE c%d %s 0", EVENT_START,
                    events, EVENT_START, database->is_nsight ? "!=" : ">"),
        0);
    int64_t session_ns =
        look_up_number(database, "SELECT utcEpochNs FROM TARGET_INFO_SESSION_START_TIME", 0);

    if (!database->is_nsight || earliest_ns >= FIRST_UNIX_NS) {
        bool session_is_first = session_ns >= FIRST_UNIX_NS && session_ns < earliest_ns;
        database->origin_ns = session_is_first ? session_ns : earliest_ns;
        database->origin_unix_ns = database->origin_ns;
        return;
    }
    database->origin_ns = earliest_ns < 0 ? earliest_ns : 0;
    bool is_known = session_ns > 0 && session_ns + database->origin_ns > 0;
    database->origin_unix_ns = is_known ? session_ns + database->origin_ns : MISSING;
}

static bool read_events(struct database *database, const char *events)
{
    /* Each thread's calls, the outer first; then the GPU's events, a kernel before its paging. */
    const char *ordered = pool_format(
        &database->pool, "SELECT * FROM (%s) ORDER BY c%d, c%d > %d, c%d, c%d, c%d > %d, c%d DESC",
        events, EVENT_PID, EVENT_SORT, SORT_DRIVER_CALL, EVENT_THREAD, EVENT_START, EVENT_SORT,
        SORT_KERNEL, EVENT_END);
    sqlite3_stmt *rows = NULL;
    bool is_read = true;

    choose_origin(database, events);
    int result = sqlite3_prepare_v2(database->handle, ordered, -1, &rows, NULL);
    while (is_read && rows && (result = sqlite3_step(rows)) == SQLITE_ROW) {
        is_read = add_row(database, rows);
    }
    is_read = is_read && (result == SQLITE_DONE || fail_as_unreadable(database));
    sqlite3_finalize(rows);
    return finish_run(database) && is_read;
}

/* From memory, so that SQLite can neither write, lock nor make files; and running nothing in it. */
static bool open_database(struct database *database, struct file_content content)
{
    sqlite3_int64 bytes = (sqlite3_int64)content.length;

    if (sqlite3_open(":memory:", &database->handle) != SQLITE_OK) {
        return false;
    }
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_drop_modules(database->handle, NULL);
    return sqlite3_deserialize(database->handle, "main", (unsigned char *)content.bytes, bytes,
                               bytes, SQLITE_DESERIALIZE_READONLY) == SQLITE_OK &&
           sqlite3_exec(database->handle,
                        "PRAGMA cell_size_check = ON; SELECT count(*) FROM sqlite_master", NULL,
                        NULL, NULL) == SQLITE_OK;
}

static bool read_content(struct database *database, struct file_content content)
{
    struct import *import = database->import;

    if (starts_with(content.bytes, content.length, REPORT_START)) {
        return import_fail(import, 0,
                           "only Nsight Systems can read its reports; run `nsys export --type "
                           "sqlite %s` and import the .sqlite file",
                           import->path);
    }
    if (!open_database(database, content)) {
        return fail_as_unreadable(database);
    }
    database->is_nsight = nvidia_has_table(database->handle, "StringIds");
    if (!database->is_nsight && !nvidia_has_table(database->handle, "StringTable")) {
        return import_fail(import, 0,
                           "a database of neither Nsight Systems nor nvprof: it has no table "
                           "StringIds or StringTable");
    }
    const char *events =
        nvidia_events_query(database->handle, database->is_nsight, &database->pool);
    if (!events) {
        return import_fail(import, 0, "the database has no CUDA calls, kernels or copies%s",
                           database->is_nsight ? "; profile with `nsys profile --trace=cuda`" : "");
    }
    return read_events(database, events);
}

static bool read_database(struct import *import)
{
    struct database database = {.import = import};
    struct file_content content;
    bool is_read = file_map(import->plain_path, &content) && read_content(&database, content);

    sqlite3_close(database.handle);
    file_unmap(content);
    pool_free(&database.pool);
    return is_read;
}

const struct importer nvidia_database_importer = {
    .name = "sqlite",
    .description = "Nsight Systems' SQLite exports, and nvprof's .nvvp databases",
    .claims_start = claims_start,
    .read = read_database,
};
