/* The state of reading a log: one cray_run for each rank, which fills one process at a time. */
#ifndef TOOLS_IMPORT_CRAY_RUN_H
#define TOOLS_IMPORT_CRAY_RUN_H

#include "preload/support/index.h"
#include "tools/import/common/importer.h"
#include "tools/import/cray/message.h"

/* What is counted while reading, and reported once for the file. */
enum cray_oddity {
    ODD_DAMAGED,
    ODD_CUT_HEAD,
    ODD_CUT_TAIL,
    ODD_MARGIN,
    ODD_STAMP,
    ODD_LABEL,
    ODD_MIXED,
    ODD_ORPHAN,
    ODD_REPLACED,
    ODD_GUESSED,
    ODD_UNENDED,
    ODD_NEW_RUN,
    ODD_LOOP_OR_RUN,
    ODD_COUNT,
};

#define CRAY_NO_TEXT ((struct slice){0})

/* The lists whose items are found by a text and a number. */
enum cray_list {
    /* The log's texts, and its ranks' runs by prefix or label. */
    CRAY_TEXTS,
    CRAY_RANKS,
    /* A run's paths by file and line, calls by path and sort, and GPU work by name and call. */
    CRAY_PATHS,
    CRAY_CALLS,
    CRAY_WORK,
    /* Its chains by index or size, and sums of the mappings that are not kept by name and path. */
    CRAY_CHAINS,
    CRAY_SUMS,
    CRAY_LIST_COUNT,
};

/* What the runs of a file share. */
struct cray_log {
    struct import *import;
    /* How many more mappings may be kept. */
    int64_t room;
    /* From a key in any cray_list to its position there, plus 1. */
    struct index positions;
    uint64_t run_count;
    LIST(const char *) texts;
    struct {
        int64_t count;
        int64_t first_line;
    } oddities[ODD_COUNT];
    LIST(const char *) errors;
    /* To and from the device at level 3: as the copies add up, and as the runtime's totals do. */
    int64_t copied_bytes;
    int64_t stated_bytes;
    bool has_level_1;
    bool has_level_2;
};

/* What a file shows of seams between runs. Zeroed is a log that needs none of this. */
struct cray_seams {
    bool may_have_any;
    /* These two are hashes. The second is 0 unless that line comes again. */
    uint64_t last_message;
    uint64_t first_output;
    int64_t first_outputs_seen;
};

/* The same for a rank's run. Zeroed has had no message. */
struct cray_round {
    uint64_t first_message;
    uint64_t latest_message;
    int64_t first_outputs_before;
};

enum cray_seam {
    CRAY_NO_SEAM,
    CRAY_LOOP_OR_RUN,
    CRAY_NEW_RUN,
};

/* A mapping that has not ended. */
struct cray_entry {
    struct profile_mapping mapping;
    /* In the process's list, or missing if there was no room. */
    int64_t position;
    int64_t serial;
    /* The next older one with the same key, or the next unused one. */
    int64_t next;
    bool is_open;
};

struct cray_copies {
    /* Missing where only the bytes are known. */
    int64_t count;
    int64_t bytes;
    int64_t min_bytes;
    int64_t max_bytes;
};

struct cray_run {
    struct cray_log *log;
    /* From 1. It keeps the keys of different runs apart. */
    uint64_t number;
    int64_t rank;
    /* The application's, where it tells the ranks apart. */
    const char *prefix;
    /* Its position in the profile; missing until there is something to put in. */
    int64_t process;
    int64_t lines_seen;
    /* The first and the latest stamp, both missing without stamps. */
    int64_t first_ns;
    int64_t last_ns;
    int64_t midnight_ns;
    /* From the first stamp, or the line's number; missing before the first line. */
    int64_t now;
    int64_t gpu;
    bool has_several_gpus;
    struct cray_round round;

    /* The transfer that has begun, or missing; and the copies since then. */
    int64_t transfer;
    struct cray_copies copies[CRAY_DIRECTIONS];
    bool has_sized_copies;

    /* For each index, or at level 2 each size, the newest entry or missing. */
    LIST(int64_t) chains;
    LIST(struct cray_entry) entries;
    int64_t unused_entry;
    int64_t mapped_bytes;
    /* Of the item being transferred. Few items make a mapping, so the name is only a copy. */
    char *name;
    size_t name_length;
    size_t name_capacity;
    int64_t allocated;
    int64_t found_index;
};

/* log.c */
void cray_log_count(struct cray_log *log, enum cray_oddity oddity);
/* The key's position in a run's list, or with run 0 in the log's. A new key is given `count`. */
size_t cray_log_position(struct cray_log *log, uint64_t run, enum cray_list list, struct slice text,
                         int64_t number, size_t count);
/* In the profile's pool, once for each distinct text. */
const char *cray_log_text(struct cray_log *log, struct slice text);
/* After the last line, if there is a process. */
void cray_log_warn(struct cray_log *log);
void cray_log_free(struct cray_log *log);

/* run.c */
struct cray_run cray_run_new(struct cray_log *log, int64_t rank, const char *prefix);
/* Adds it at first use. Valid until another run does so. */
struct process *cray_run_process(struct cray_run *run);

/* routing.c */
void cray_run_take(struct cray_run *run, enum cray_kind kind, const struct cray_message *message);
/* Completes the process, and leaves the run as new. */
void cray_run_finish(struct cray_run *run);

/* calls.c */
/* The path of the transfer that has begun, or missing. */
int64_t cray_calls_current_path(struct cray_run *run);
void cray_calls_begin_transfer(struct cray_run *run, const struct cray_message *message);
void cray_calls_copy(struct cray_run *run, enum cray_direction direction, int64_t bytes);
/* With the runtime's totals, or NULL if they never came. */
void cray_calls_end_transfer(struct cray_run *run, const int64_t *totals);
void cray_calls_launch(struct cray_run *run, const struct cray_message *message);
void cray_calls_wait(struct cray_run *run, const struct cray_message *message);

/* mappings.c */
void cray_mappings_add(struct cray_run *run, const struct cray_message *message);
void cray_mappings_remove(struct cray_run *run, const struct cray_message *message);
void cray_mappings_copy(struct cray_run *run, const struct cray_message *message);
void cray_mappings_act(struct cray_run *run, const struct cray_message *message);
/* The newest open one at an index, or NULL. */
const struct profile_mapping *cray_mappings_at(struct cray_run *run, int64_t index);
void cray_mappings_finish(struct cray_run *run);

/* seams.c */
/* Reads the file up to the first message of another level, and rewinds it. */
struct cray_seams cray_seams_survey(struct lines *lines);
void cray_seams_take_output(struct cray_seams *seams, const char *line);
/* Whether the message comes after a seam. */
enum cray_seam cray_seams_take(const struct cray_seams *seams, struct cray_round *round,
                               enum cray_kind kind, const struct cray_message *message);

#endif
