/* One line of `perf stat` that gives a count, and the fields that its three styles share. */
#ifndef TOOLS_IMPORT_PERF_ROW_H
#define TOOLS_IMPORT_PERF_ROW_H

#include "tools/import/text/fields.h"

enum {
    PERF_TIME_DECIMALS = 9
};

/* A program that prints "42 files" must not add an event. */
enum perf_likeness {
    PERF_LOOSE,
    PERF_LIKELY,
    PERF_CERTAIN,
};

/* What a row lacks is empty. */
struct perf_row {
    enum perf_likeness likeness;
    /* Missing without -I. */
    int64_t time_ns;
    /* It is labelled as a total of the intervals. */
    bool is_summary;
    /* It only goes on with the metrics of the row before, whose percentage it may have. */
    bool is_metric;
    /* It starts metrics whose events are not shown, such as TopdownL1. */
    bool is_metric_group;
    /* It has a part that comes after the event's name and percentage, or shows that there is none.
     */
    bool is_whole;
    bool is_plain;
    bool is_thread;
    /* JSON has a CPU's number alone. */
    bool is_cpu_number;
    struct slice scope;
    struct slice cgroup;
    /* Empty if it was not counted. */
    struct slice value;
    struct slice unit;
    struct slice event;
    struct slice percent;
    /* In plain text, how far into the line the event's name begins. */
    size_t event_column;
};

/* The length of "<not counted>" or the like, if the text starts with it; otherwise 0. */
size_t perf_no_value_length(const char *text);
/* Seconds with nine decimals. */
bool perf_is_time(struct slice field);
/* One of those that perf and the kernel's usual events have. */
bool perf_is_unit(struct slice field);
bool perf_is_event(struct slice field);
/* Takes a CPU, a core or the like, or a thread, if one starts there. Returns the next field. */
size_t perf_take_scope(const struct fields *fields, size_t first, struct perf_row *row);

/* Reads a row in whichever style it has. False if the line is no row. */
bool perf_row_parse(const char *line, struct perf_row *row);

/* Each is in a file of its own. */
bool perf_parse_plain(const char *line, struct perf_row *row);
bool perf_parse_separated(const char *line, struct perf_row *row);
bool perf_parse_json(const char *line, struct perf_row *row);

#endif
