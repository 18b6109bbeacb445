/* The numbers that are kept of each run once its profile has been freed. */
#ifndef TOOLS_COMPARE_STUDY_H
#define TOOLS_COMPARE_STUDY_H

#include "tools/compare/comparison.h"
#include "tools/compare/results.h"
#include "tools/compare/statistics.h"

enum section {
    SECTION_TOTALS,
    SECTION_KERNELS,
    SECTION_SITES,
    /* Sites without their functions, which other tools' files lack. */
    SECTION_APIS,
    SECTION_FUNCTIONS,
    SECTION_COUNT,
};

/* What is matched between runs. A text is NULL where the section has none. */
struct subject {
    enum section section;
    const char *name;
    const char *kind;
    const char *api;
};

enum {
    /* The number of the only subject in SECTION_TOTALS. */
    WHOLE_RUN = 0
};

struct quantity {
    enum section section;
    const char *name;
    enum column_type type;
    struct column_traits traits;
};

struct reading {
    size_t subject;
    size_t quantity;
    /* NAN if it was not measured. */
    double value;
};

struct run_set {
    size_t runs;
    /* Sorted by study_finish. */
    LIST(struct reading) readings;
    /* How many runs would have shown any subject of the section. One they lack took no time. */
    size_t covering_runs[SECTION_COUNT];
    /* A process has only a part of its run: see process_has_whole_run. */
    bool is_partial;
};

/* One benchmark in one variant. */
struct side {
    const char *benchmark;
    const char *variant;
    /* NULL for a baseline. */
    const struct side *baseline;
    struct run_set timing;
    /* Collecting GPU metrics slows a run, so these are kept apart. */
    struct run_set metrics;
    bool times_from_metrics;
    /* Timing runs that did not count, by status; and the first one's reason. */
    size_t lost[RUN_STATUS_COUNT];
    size_t unreadable;
    const char *reason;
};

struct study {
    struct comparison *comparison;
    struct pool *pool;
    struct profile_loader loader;
    /* The loader has said so; nothing more is read. */
    bool refused;
    LIST(struct side *) sides;
    LIST(struct subject) subjects;
    LIST(struct quantity) quantities;
    struct interner side_keys;
    struct interner subject_keys;
    struct interner quantity_keys;
};

/* One subject's quantity in a side's runs. Free the sample's values. */
struct observed {
    enum cell_state state;
    struct sample sample;
    /* The runs that would have shown it, and have no such reading. The sample has room for them. */
    size_t absent;
};

void study_start(struct study *study, struct comparison *comparison, struct profile_loader loader);
/* After the last reading, and before the first look at them. */
void study_finish(struct study *study);
void study_free(struct study *study);

/* These find it or add it, with copies of its texts. */
struct side *study_side(struct study *study, const char *benchmark, const char *variant);
size_t study_subject(struct study *study, struct subject subject);
size_t study_quantity(struct study *study, struct quantity quantity);

size_t side_lost_runs(const struct side *side);
/* The runs that its times come from. */
const struct run_set *side_times(const struct side *side);
enum run_status side_status(const struct side *side);
struct observed side_observe(const struct study *study, const struct side *side, size_t subject,
                             size_t quantity);
/* The median, in the form that the quantity's type takes in a table. */
struct cell observed_cell(struct observed observed, enum column_type type);

#endif
