#include "tools/analyze/event_columns.h"
#include "tools/analyze/metric_set.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    TIME,
    SCOPE,
    EVENT,
    VALUE,
    UNIT,
    INTERVAL,
    COVERAGE,
    PID,
    INPUT,
    FIRST_POSITION,
    POSITION
};

static const struct column columns[] = {
    [TIME] = {"time_ns", COLUMN_NS, MERGE_NONE, false},
    [SCOPE] = {"scope", COLUMN_TEXT, MERGE_NONE, false},
    [EVENT] = {"event", COLUMN_TEXT, MERGE_NONE, false},
    [VALUE] = {"value", COLUMN_METRIC, MERGE_NONE, false},
    [UNIT] = {"unit", COLUMN_TEXT, MERGE_NONE, false},
    [INTERVAL] = {"interval_ns", COLUMN_NS, MERGE_NONE, false},
    [COVERAGE] = {COVERAGE_COLUMN, COLUMN_PERCENT, MERGE_NONE, false},
    [PID] = {"pid", COLUMN_LABEL, MERGE_NONE, false},
    /* These tell apart the processes that have no pid, as perf's have none. */
    [INPUT] = {"input", COLUMN_TEXT, MERGE_NONE, true},
    [FIRST_POSITION] = {"first_position", COLUMN_LABEL, MERGE_NONE, true},
    [POSITION] = {"position", COLUMN_LABEL, MERGE_KEY, true},
};

struct reading {
    const struct profile_point *point;
    const struct profile_track *track;
};

/* The readings of one scope at one time. */
struct moment {
    const struct reading *readings;
    size_t count;
    /* The least among the estimates that metrics have used; 0 while there is none. */
    double coverage;
};

static int compare_moments(const struct reading *one, const struct reading *other)
{
    if (one->point->time_ns != other->point->time_ns) {
        return one->point->time_ns < other->point->time_ns ? -1 : 1;
    }
    return strverscmp(one->track->scope, other->track->scope);
}

static int compare_readings(const void *one_item, const void *other_item)
{
    const struct reading *one = one_item;
    const struct reading *other = other_item;
    int order = compare_moments(one, other);

    return order != 0 ? order : (one->point > other->point) - (one->point < other->point);
}

static struct cell value_of(const struct profile_point *point)
{
    return point->counted ? cell_real(point->value) : cell_measured(MISSING);
}

static struct cell input_of_moment(const char *name, void *context)
{
    struct moment *moment = context;
    int64_t interval_ns = moment->readings[0].point->interval_ns;

    for (const struct reading *reading = moment->readings;
         reading < moment->readings + moment->count; reading++) {
        if (!text_equals(reading->track->event, name) ||
            (!reading->point->counted && text_equals(name, METRIC_DURATION))) {
            continue;
        }
        struct cell value = value_of(reading->point);
        double coverage = reading->point->coverage;
        if (coverage > 0 && (moment->coverage == 0 || coverage < moment->coverage)) {
            moment->coverage = coverage;
        }
        /* Formulas have times in nanoseconds; perf prints its clocks in milliseconds. */
        if (value.state == CELL_VALUE && text_equals(reading->track->unit, "msec")) {
            value.real *= 1e6;
        }
        return value;
    }
    return text_equals(name, METRIC_DURATION) && interval_ns != MISSING
               ? cell_real((double)interval_ns)
               : (struct cell){0};
}

/* Its event, value and unit are in the row already. */
static void add_row(struct builder *builder, const struct reading *reading, double coverage)
{
    struct cell *row = builder->row;

    row[TIME] = cell_label(reading->point->time_ns);
    row[SCOPE] = cell_text(reading->track->scope);
    row[INTERVAL] = cell_label(reading->point->interval_ns);
    row[COVERAGE] = coverage > 0 ? cell_real(100 * coverage) : (struct cell){0};
    row[PID] = cell_label(builder->process->pid);
    row[POSITION] = cell_label((int64_t)builder->table->rows.count);
    builder_add_row(builder);
}

static void add_moment(struct builder *builder, struct metric_set *metrics, struct moment moment)
{
    struct cell *row = builder->row;

    for (size_t i = 0; i < moment.count; i++) {
        const struct reading *reading = &moment.readings[i];
        row[EVENT] = cell_text(reading->track->event);
        row[VALUE] = value_of(reading->point);
        row[UNIT] = cell_text(reading->track->unit);
        add_row(builder, reading, reading->point->counted ? reading->point->coverage : 0);
    }
    /* Mere readings get no default metric, which would come after the process's own. */
    size_t metric_count = process_has_only_readings(builder->process)
                              ? builder->process->metrics.count
                              : metrics->entries.count;
    for (size_t i = 0; i < metric_count; i++) {
        const struct profile_metric *metric = &metrics->entries.items[i].definition;
        if (!metric->shown || !metric->formula) {
            continue;
        }
        /* Afresh for each metric, so that it meets all its inputs and learns their coverage. */
        moment.coverage = 0;
        metric_set_begin_row(metrics, input_of_moment, &moment);
        row[VALUE] = metric_set_value(metrics, i);
        if (row[VALUE].state != CELL_EMPTY) {
            row[EVENT] = cell_text(metric->name);
            row[UNIT] = cell_text(metric->unit);
            add_row(builder, moment.readings, moment.coverage);
        }
    }
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    size_t count = process->points.count;
    struct reading *readings = memory_allocate(count, sizeof *readings);
    size_t first_position = builder->table->rows.count;
    struct metric_set metrics;

    for (size_t i = 0; i < count; i++) {
        readings[i].point = &process->points.items[i];
        readings[i].track = &process->tracks.items[readings[i].point->track];
    }
    qsort(readings, count, sizeof *readings, compare_readings);
    metric_set_open(&metrics, process);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_moments(&readings[first], &readings[end]) == 0) {
            end++;
        }
        add_moment(builder, &metrics, (struct moment){&readings[first], end - first, 0});
    }
    for (size_t i = first_position; i < builder->table->rows.count; i++) {
        builder->table->rows.items[i][INPUT] = cell_text(process->input);
        builder->table->rows.items[i][FIRST_POSITION] = cell_label((int64_t)first_position);
    }
    metric_set_close(&metrics);
    free(readings);
}

const struct table_definition series_table = {
    .name = "series",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
};
