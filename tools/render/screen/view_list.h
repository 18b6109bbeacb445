/* Which tables the one-screen report shows, and which of their rows and columns. */
#ifndef TOOLS_RENDER_SCREEN_VIEW_LIST_H
#define TOOLS_RENDER_SCREEN_VIEW_LIST_H

#include "tools/render/screen/labels.h"

struct view_column {
    const char *heading;
    /* One of the two: the table's column, or a function that makes a name. */
    const char *source;
    const char *(*label)(struct pool *pool, struct row row);
    /* The source is a time, which is shown as its share of the wall time. */
    bool is_share;
    /* It and those after it are left out when the screen is too narrow. */
    bool if_room;
};

/* What follows the view's own columns. */
enum further_columns {
    EVENTS_EXACT,
    EVENTS_ESTIMATED,
    EVENTS_IF_ROOM,
    GPU_METRICS,
    NO_EVENTS,
};

/* What decides whether a view is shown at all, beside its having rows, and what goes with it. */
enum view_subject {
    OF_ANYTHING,
    /* It says nothing without call sites, which some imported files lack. */
    OF_SITES,
    OF_PROCESSES,
    /* Its times are compared with the GPUs' busy time: a check on the CPU may be most of a run. */
    OF_GPU_WORK,
    /* Lines follow it on the parts of its times that are not the calls' own. */
    OF_CALLS,
};

struct view {
    const char *table;
    const struct view_column *columns;
    /* Optional. */
    bool (*shows)(struct row row);
    size_t max_rows;
    enum further_columns events;
    enum view_subject subject;
    /*
     * Optional: the largest of these columns is a row's time. The view is left out unless its rows
     * explain a few percent of the wall time. So is a row with very little, unless it is one of a
     * few and has GPU time.
     */
    const char *times[3];
};

/* In the order of the screen, and ended by one without a table. */
extern const struct view views[];

#endif
