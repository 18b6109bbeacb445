#include "preload/runtimes/cuda/metrics/records.h"

#include "preload/runtimes/cuda/cupti/kernel_names.h"
#include "preload/state/notes.h"
#include "preload/state/recording.h"
#include "preload/support/index.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct index measurement_records;
static struct index name_records;

static void note_full_recording(void)
{
    NOTE_ONCE("some GPU metrics are missing: the recording is full; ask for fewer");
}

static record_ref add_text(const char *text)
{
    return text && text[0] != '\0' ? recording_add_text(TEXT_NAME, text) : 0;
}

static record_ref publish_set(record_ref chip, const record_ref *inputs, size_t count,
                              size_t passes)
{
    bool held = recording_hold();
    struct record_gpu_metric_set *set = recording_append(sizeof *set + count * sizeof *inputs);
    record_ref ref = 0;

    if (set) {
        set->chip = chip;
        set->passes = (uint32_t)passes;
        set->input_count = (uint32_t)count;
        memcpy(set->inputs, inputs, count * sizeof *inputs);
        ref = recording_publish(set, RECORD_GPU_METRIC_SET);
    }
    recording_let_go(held);
    return ref;
}

record_ref metric_records_add_set(const char *chip, struct metric_names inputs, size_t passes)
{
    record_ref *names = calloc(inputs.count, sizeof *names);
    bool complete = names != NULL;

    for (size_t i = 0; complete && i < inputs.count; i++) {
        names[i] = add_text(inputs.items[i]);
        complete = names[i] != 0;
    }
    record_ref set = complete ? publish_set(add_text(chip), names, inputs.count, passes) : 0;
    free(names);
    if (!set) {
        note_full_recording();
    }
    return set;
}

void metric_records_add_metric(record_ref set, const struct metric_description *metric)
{
    record_ref name = add_text(metric->name);
    record_ref formula = add_text(metric->formula);
    record_ref unit = add_text(metric->unit);
    bool held = recording_hold();
    struct record_gpu_metric *record = name && unit ? recording_append(sizeof *record) : NULL;

    if (record) {
        record->set = set;
        record->name = name;
        record->formula = formula;
        record->unit = unit;
        record->is_total = metric->is_total;
        record->is_approximate = metric->is_approximate;
        recording_publish(record, RECORD_GPU_METRIC);
    }
    recording_let_go(held);
}

static struct record_gpu_measurement *find_measurement(record_ref set, record_ref call,
                                                       record_ref kernel)
{
    struct index_key key = {(uint64_t)call << 32 | kernel, set};
    record_ref known = index_find(&measurement_records, key);

    if (known) {
        return recording_at(known);
    }
    size_t input_count = ((struct record_gpu_metric_set *)recording_at(set))->input_count;
    struct record_gpu_measurement *measurement =
        recording_append(sizeof *measurement + input_count * sizeof(struct gpu_input_sum));
    if (measurement) {
        measurement->set = set;
        measurement->call = call;
        measurement->kernel = kernel;
        index_insert(&measurement_records, key,
                     recording_publish(measurement, RECORD_GPU_MEASUREMENT));
    }
    return measurement;
}

static void add_values(struct record_gpu_measurement *measurement, const double *values)
{
    const struct record_gpu_metric_set *set = recording_at(measurement->set);
    double duration_ns = values[0];

    for (size_t i = 0; i < set->input_count; i++) {
        const struct record_text *name = recording_at(set->inputs[i]);
        double weight = gpu_input_is_total(name->text) ? 1 : duration_ns;
        /* CUPTI gives NaN for what it could not collect. */
        if (isfinite(values[i] * weight)) {
            measurement->inputs[i].sum += values[i] * weight;
            measurement->inputs[i].weight += weight;
        }
    }
}

void metric_records_add_launch(record_ref set, record_ref call, const char *kernel,
                               const double *values)
{
    pthread_mutex_lock(&mutex);
    bool held = recording_hold();
    record_ref name = kernel && kernel[0] != '\0' ? kernel_names_intern(&name_records, kernel) : 0;
    struct record_gpu_measurement *measurement = find_measurement(set, call, name);

    if (measurement) {
        measurement->launches++;
    } else {
        note_full_recording();
    }
    if (measurement && values) {
        add_values(measurement, values);
    }
    recording_let_go(held);
    pthread_mutex_unlock(&mutex);
}
