/* Sorts an export's calls, records and GPUs into its processes. */
#include "../common/require.h"
#include "translate.h"

#include <err.h>

static struct real_process *processes;

/* The list stays in order of the ids. */
static struct real_process *process_of(sqlite3_stmt *row)
{
    uint32_t pid = pid_of(row_number(row, row_has(row, "globalPid") ? "globalPid" : "globalTid"));
    struct real_process **link = &processes;
    while (*link != NULL && (*link)->pid < pid) {
        link = &(*link)->next;
    }
    if (*link == NULL || (*link)->pid != pid) {
        struct real_process *process = require_memory(malloc(sizeof *process));
        *process = (struct real_process){.pid = pid, .gpu_count = 1, .next = *link};
        *link = process;
    }
    return *link;
}

static int check_gpu(int64_t number)
{
    if (number < 0 || number >= MAX_DEVICES) {
        errx(EXIT_FAILURE, "the run has a GPU %lld, and the stand-in only %d", (long long)number,
             MAX_DEVICES);
    }
    return (int)number;
}

static void include_ordinal(struct real_process *process, int64_t ordinal)
{
    if (check_gpu(ordinal) >= process->gpu_count) {
        process->gpu_count = (int)ordinal + 1;
    }
}

static void read_calls(void)
{
    size_t unknown_count = 0;
    const char *unknown_name = NULL;
    for (sqlite3_stmt *row = rows_of("CUPTI_ACTIVITY_KIND_RUNTIME"); rows_next(row);) {
        struct real_call call = translate_call(row);
        if (call.id == 0) {
            unknown_count++;
            unknown_name = call.name;
            continue;
        }
        struct real_process *process = process_of(row);
        process->calls = grow(process->calls, process->call_count, sizeof call);
        process->calls[process->call_count++] = call;
    }
    if (unknown_count > 0) {
        warnx("leaving out calls that CUPTI's headers lack: %zu, such as %s", unknown_count,
              unknown_name);
    }
}

static void read_records(const struct record_table *table)
{
    for (sqlite3_stmt *row = rows_of(table->name); rows_next(row);) {
        struct real_process *process = process_of(row);
        struct real_record record = table->translate(row);
        if (record.device >= 0) {
            include_ordinal(process, record.device);
        }
        process->records = grow(process->records, process->record_count, sizeof record);
        process->records[process->record_count++] = record;
    }
}

/* Fills `numbers` by ordinal, from the newer table that has them for each process. */
static bool read_own_ordinals(struct real_process *process, int numbers[MAX_DEVICES])
{
    bool found = false;
    for (sqlite3_stmt *row = rows_of("TARGET_INFO_CUDA_DEVICE"); rows_next(row);) {
        if (row_number(row, "pid") == process->pid) {
            include_ordinal(process, row_number(row, "cudaId"));
            numbers[row_number(row, "cudaId")] = check_gpu(row_number(row, "gpuId"));
            found = true;
        }
    }
    return found;
}

static int first_unused(const int numbers[MAX_DEVICES])
{
    unsigned used = 0;
    for (int ordinal = 0; ordinal < MAX_DEVICES; ordinal++) {
        used |= numbers[ordinal] < 0 ? 0 : 1U << numbers[ordinal];
    }
    return __builtin_ctz(~used);
}

static void read_gpus(struct real_process *process)
{
    struct real_gpu by_number[MAX_DEVICES] = {0};
    int numbers[MAX_DEVICES];
    for (int ordinal = 0; ordinal < MAX_DEVICES; ordinal++) {
        numbers[ordinal] = -1;
    }
    bool has_own_ordinals = read_own_ordinals(process, numbers);
    for (sqlite3_stmt *row = rows_of("TARGET_INFO_GPU"); rows_next(row);) {
        int number = check_gpu(row_number(row, "id"));
        by_number[number] = (struct real_gpu){.name = row_text(row, "name"),
                                              .bus_id = row_text(row, "busLocation"),
                                              .uuid = row_text(row, "uuid")};
        for (size_t i = 0; i < GPU_ATTRIBUTE_COUNT; i++) {
            const struct gpu_attribute *attribute = &gpu_attributes[i];
            by_number[number].attributes[i] =
                (int)row_number(row, attribute->column) * attribute->factor;
        }
        int64_t ordinal = row_has(row, "cuDevice") ? row_number(row, "cuDevice") : -1;
        if (!has_own_ordinals && ordinal >= 0) {
            include_ordinal(process, ordinal);
            numbers[ordinal] = number;
        }
    }
    for (int ordinal = 0; ordinal < process->gpu_count; ordinal++) {
        numbers[ordinal] = numbers[ordinal] < 0 ? first_unused(numbers) : numbers[ordinal];
        process->gpus[ordinal] = by_number[numbers[ordinal]];
        process->gpus[ordinal].number = numbers[ordinal];
    }
}

struct real_process *export_read(const char *path)
{
    rows_open(path);
    read_calls();
    for (const struct record_table *table = record_tables; table->name != NULL; table++) {
        read_records(table);
    }
    for (struct real_process *process = processes; process != NULL; process = process->next) {
        read_gpus(process);
    }
    rows_close();
    if (processes == NULL) {
        errx(EXIT_FAILURE, "%s has no CUDA calls and no GPU work", path);
    }
    return processes;
}
