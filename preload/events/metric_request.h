/* PROFSHIM_METRICS, as the tool translates it at start-up. */
#ifndef PRELOAD_EVENTS_METRIC_REQUEST_H
#define PRELOAD_EVENTS_METRIC_REQUEST_H

#include <stdbool.h>

/* Its texts last for good. */
struct metric_event {
    const char *name;
    const char *spelling;
    bool is_shown;
    /* The events up to the next such one belong together. */
    bool begins_bundle;
    const char *asked_by;
};

/* Asks the tool. These three do nothing without the setting. */
void metric_request_translate(void);
/* Whether the text is anywhere in its answer, such as in an event's spelling. */
bool metric_request_mentions(const char *text);
/* Call it once. */
void metric_request_visit(void (*add_event)(const struct metric_event *event));
/* Writes the metrics' definitions, and the CPU that they are for, to the recording. */
void metric_request_describe(void);

#endif
