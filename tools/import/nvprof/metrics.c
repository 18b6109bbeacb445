/* The results of --metrics and --events, which become columns of the kernels table. */
#include "tools/catalog/gpu_catalog.h"
#include "tools/import/nvidia/names.h"
#include "tools/import/nvprof/reader.h"
#include "tools/support/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* One metric or event, over some launches of a kernel. */
struct reading {
    const char *name;
    bool is_event;
    const char *kernel;
    int64_t device;
    int64_t launches;
    bool has_value;
    struct nvprof_quantity sum;
};

/* NULL for a name that the catalog lacks. */
static const char *unit_in_catalog(struct nvprof_reader *reader, const char *name)
{
    if (!reader->catalog) {
        reader->catalog = memory_allocate(1, sizeof *reader->catalog);
        reader->table.failed |= !gpu_catalog_load(reader->catalog, embedded_files);
    }
    return json_string_value(
        json_object_get(json_object_get(reader->catalog->metrics, name), "unit"));
}

void nvprof_free_catalog(struct nvprof_reader *reader)
{
    if (reader->catalog) {
        gpu_catalog_free(reader->catalog);
        free(reader->catalog);
    }
}

static const char *unit_of(struct nvprof_reader *reader, const struct reading *reading)
{
    static const char *const printed[] = {
        [UNIT_NS] = "ns",           [UNIT_BYTES] = "bytes", [UNIT_RATE] = "bytes/s",
        [UNIT_PERCENT] = "percent", [UNIT_LEVEL] = "level",
    };
    const char *unit = reading->is_event ? "count" : printed[reading->sum.unit];

    unit = unit ? unit : unit_in_catalog(reader, reading->name);
    return unit ? import_text(reader->import, unit) : "ratio";
}

/* A few names, such as inst_executed, are both an event and a metric. */
static const char *column_name(struct nvprof_reader *reader, const struct reading *reading)
{
    const struct process *process = reader->run.process;

    for (size_t i = 0; i < process->gpu_metrics.count; i++) {
        if (text_equals(process->gpu_metrics.items[i].name, reading->name)) {
            return pool_format(&reader->import->profile->pool, "%s:%s", reading->name,
                               reading->is_event ? "event" : "metric");
        }
    }
    return import_text(reader->import, reading->name);
}

/* Its formula is its one input, whose ending tells whether that adds up over launches. */
static size_t find_metric(struct nvprof_reader *reader, const struct reading *reading)
{
    struct process *process = reader->run.process;

    interner_add_text(&reader->metrics.metric_keys, reading->name);
    interner_add_number(&reader->metrics.metric_keys, reading->is_event);
    size_t position = interner_finish_key(&reader->metrics.metric_keys);
    if (position == process->gpu_metrics.count) {
        import_count_column(reader->import, reading->name);
        const char *name = column_name(reader, reading);
        const char *unit = unit_of(reader, reading);
        bool is_total = text_equals(unit, "count") || text_equals(unit, "bytes");
        *LIST_PUSH(process->gpu_metrics) = (struct profile_gpu_metric){
            .name = name,
            .formula = pool_format(&reader->import->profile->pool, "nvprof.%s.%s", name,
                                   is_total ? "sum" : "mean"),
            .unit = unit,
            .is_total = is_total,
        };
    }
    return position;
}

static size_t find_measurement(struct nvprof_reader *reader, const struct reading *reading)
{
    struct process *process = reader->run.process;

    interner_add_text(&reader->metrics.measurement_keys, reading->kernel);
    interner_add_number(&reader->metrics.measurement_keys, reading->device);
    size_t position = interner_finish_key(&reader->metrics.measurement_keys);
    if (position == process->gpu_measurements.count) {
        *LIST_PUSH(process->gpu_measurements) = (struct profile_gpu_measurement){
            .call = MISSING,
            .kernel = nvidia_kernel_name(&reader->import->profile->pool, reading->kernel),
        };
    }
    return position;
}

static bool add_reading(struct nvprof_reader *reader, const struct reading *reading)
{
    struct process *process = reader->run.process;
    struct nvprof_metrics *metrics = &reader->metrics;

    if (!reading->name || !reading->kernel || reading->name[strspn(reading->name, NAME_LETTERS)]) {
        return false;
    }
    size_t metric = find_metric(reader, reading);
    size_t measurement = find_measurement(reader, reading);
    interner_add_number(&metrics->input_keys, (int64_t)metric);
    interner_add_number(&metrics->input_keys, (int64_t)measurement);
    size_t position = interner_finish_key(&metrics->input_keys);
    if (position == process->gpu_inputs.count) {
        *LIST_PUSH(process->gpu_inputs) = (struct profile_gpu_input){
            .measurement = (int64_t)measurement,
            .name = process->gpu_metrics.items[metric].formula,
        };
        *LIST_PUSH(metrics->launches) = 0;
    }
    if (reading->has_value) {
        process->gpu_inputs.items[position].sum += reading->sum.value;
        process->gpu_inputs.items[position].weight += (double)reading->launches;
    }
    int64_t *launches = &process->gpu_measurements.items[measurement].launches;
    metrics->launches.items[position] =
        amount_sum(metrics->launches.items[position], reading->launches);
    *launches = amount_larger(*launches, metrics->launches.items[position]);
    return true;
}

bool nvprof_read_metric(struct nvprof_reader *reader)
{
    struct nvprof_table *table = &reader->table;
    const char *event = nvprof_cell(table, "Event Name");
    const char *kernel = nvprof_cell(table, "Kernel");
    bool has_total = nvprof_cell(table, "Total") != NULL;
    struct reading reading = {
        .name = event ? event : nvprof_cell(table, "Metric Name"),
        .is_event = event != NULL,
        .kernel = kernel ? kernel : reader->kernel,
        .device = nvprof_device(reader, nvprof_cell(table, "Device")),
        .launches = nvprof_whole(table, "Invocations"),
    };

    reading.has_value = nvprof_quantity(table, has_total ? "Total" : "Avg", &reading.sum);
    reading.sum.value *= has_total ? 1 : (double)reading.launches;
    return !table->failed && add_reading(reader, &reading);
}

bool nvprof_read_metric_trace(struct nvprof_reader *reader)
{
    struct nvprof_table *table = &reader->table;
    struct reading reading = {
        .kernel = nvprof_cell(table, "Kernel"),
        .device = nvprof_device(reader, nvprof_cell(table, "Device")),
        .launches = 1,
    };
    bool is_used = false;

    for (size_t i = (size_t)nvprof_column(table, "Kernel") + 1; i < table->headings.count; i++) {
        reading.name = table->headings.texts[i];
        if (!text_equals(reading.name, "Correlation_ID")) {
            reading.sum = (struct nvprof_quantity){0};
            reading.has_value = nvprof_quantity(table, reading.name, &reading.sum);
            /* This table does not say which columns are events, but those are bare and whole. */
            reading.is_event = reading.sum.unit == UNIT_NONE &&
                               !strpbrk(table->row.texts[i], ".,") &&
                               !unit_in_catalog(reader, reading.name);
            is_used |= add_reading(reader, &reading);
        }
    }
    return is_used;
}

static int compare_inputs(const void *one_item, const void *other_item)
{
    const struct profile_gpu_input *one = one_item;
    const struct profile_gpu_input *other = other_item;

    return (one->measurement > other->measurement) - (one->measurement < other->measurement);
}

/* The one-screen report has room only for the first few of a hundred. */
static void put_headlines_first(struct process *process)
{
    static const char *const headlines[] = {
        "achieved_occupancy", "ipc",
        "sm_efficiency",      "dram_read_bytes",
        "dram_write_bytes",   "gld_efficiency",
        "gst_efficiency",     "flop_count_sp",
        "flop_count_dp",      "active_cycles",
        "inst_executed",      "warps_launched",
    };
    struct profile_gpu_metric *metrics = process->gpu_metrics.items;
    size_t placed = 0;

    for (size_t i = 0; i < process->gpu_metrics.count; i++) {
        struct profile_gpu_metric metric = metrics[i];
        if (text_find(headlines, COUNT_OF(headlines), metric.name) >= 0) {
            memmove(&metrics[placed + 1], &metrics[placed], (i - placed) * sizeof metric);
            metrics[placed++] = metric;
        }
    }
}

void nvprof_finish_metrics(struct nvprof_reader *reader)
{
    put_headlines_first(reader->run.process);
    LIST_SORT(reader->run.process->gpu_inputs, compare_inputs);
    interner_free(&reader->metrics.metric_keys);
    interner_free(&reader->metrics.measurement_keys);
    interner_free(&reader->metrics.input_keys);
    free(reader->metrics.launches.items);
    reader->metrics = (struct nvprof_metrics){0};
}
