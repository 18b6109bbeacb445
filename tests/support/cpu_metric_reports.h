/* Has the tool work out CPU metrics from counts that a test makes up. */
#ifndef TESTS_SUPPORT_CPU_METRIC_REPORTS_H
#define TESTS_SUPPORT_CPU_METRIC_REPORTS_H

#include "tests/support/cpu_catalog_files.h"
#include "tests/support/harness.h"

enum {
    COUNTED_WALL_NS = 2000000000
};

/* `counts` maps events' names to integers. */
static inline json_t *process_with(json_t *counts, int pid)
{
    json_t *events = json_array();
    json_t *values = json_array();
    const char *name = NULL;
    json_t *count = NULL;

    json_object_foreach(counts, name, count)
    {
        json_array_append_new(events, json_pack("{s:s, s:s}", "name", name, "source", "perf"));
        json_array_append(values, count);
    }
    return json_pack("{s:s, s:i, s:s, s:i, s:o, s:[{s:o}]}", "program", "counted", "pid", pid,
                     "gpu_tracing", "off", "wall_ns", COUNTED_WALL_NS, "events", events, "threads",
                     "events", values);
}

/* Takes over the array of processes, and writes it as p.json. */
static inline void write_profile(json_t *processes)
{
    json_t *profile = json_pack("{s:s, s:i, s:o}", "format", "profshim-profile", "version", 1,
                                "processes", processes);
    const char *path = shell("printf %%s \"$PWD/p.json\"").out;

    assert_int_equal(json_dump_file(profile, path, 0), 0);
    json_decref(profile);
}

/* A row for each process of p.json, with a column for each metric. */
static inline json_t *metric_rows(const char *model, const char *metrics)
{
    return table_of("processes", text("--metrics '%s' --cpu %s p.json", metrics, model));
}

static inline double metric_value(json_t *row, const char *model, const char *metric)
{
    json_t *value = json_object_get(row, metric);

    if (!json_is_number(value)) {
        stop_test("%s has no value on %s", metric, model);
    }
    return json_number_value(value);
}

#endif
