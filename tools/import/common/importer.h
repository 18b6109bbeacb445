/* What a file that reads one foreign format provides, and what it is given. */
#ifndef TOOLS_IMPORT_COMMON_IMPORTER_H
#define TOOLS_IMPORT_COMMON_IMPORTER_H

#include "tools/import/text/lines.h"
#include "tools/import/text/numbers.h"
#include "tools/profile/profile.h"
#include "tools/support/interner.h"

/* Zeroed is the default. */
struct import_options {
    /* An importer's name; NULL tells it from the content. */
    const char *format;
    /* '.' or ','; 0 tells it from the content. */
    char decimal_mark;
    int64_t max_mappings;
};

/* The reading of one file. */
struct import {
    struct profile *profile;
    const struct importer *importer;
    struct import_options options;
    /* As the user gave it, for messages. */
    const char *path;
    /* A plain UTF-8 file with its content, also if it came through a pipe or as UTF-16. */
    const char *plain_path;
    struct lines lines;
    /* The file's processes are the profile's from here on. */
    size_t first_process;
    int64_t skipped;
    int64_t first_skipped;
    /* Of its events and metrics. */
    struct interner column_names;
};

struct importer {
    /* As --from takes it. */
    const char *name;
    const char *description;
    /* Optional: what to tell the user of a file in which it finds nothing. */
    const char *hint;
    /* One of the two: whether a line, or the start of a binary file, is surely of this format. */
    bool (*claims_line)(const char *line);
    bool (*claims_start)(const char *bytes, size_t length);
    /* Optional: whether a line has the shape of a row, as a program's own output may by chance. */
    bool (*resembles_line)(const char *line);
    /* Adds one or more processes. Complains on failure, after which they are dropped. */
    bool (*read)(struct import *import);
};

/* Each is defined in its tool's folder, and listed in formats.c. */
extern const struct importer cray_importer;
extern const struct importer nvprof_importer;
extern const struct importer nvidia_database_importer;
extern const struct importer nsys_stats_importer;
extern const struct importer perf_stat_importer;
extern const struct importer pqos_importer;
extern const struct importer ocount_importer;

/* Members of a struct profile_gpu_work of which no launch has been timed. */
#define UNTIMED_GPU_WORK                                                                           \
    .gpu_ns = MISSING, .busy_ns = MISSING, .last_end_ns = MISSING, .first_start_ns = MISSING,      \
    .first_ns = MISSING, .first_blocks = MISSING, .first_block_threads = MISSING,                  \
    .source_device = MISSING, .destination_device = MISSING, .captured_by = MISSING

/* With nothing known of it. It is valid until the next one is added. */
struct process *import_add_process(struct import *import, const char *program);
/* A valid UTF-8 copy in the profile's pool. */
const char *import_text(struct import *import, const char *text);

/* Counts an event or metric, which becomes a column. Too many end the reading, with a message. */
void import_count_column(struct import *import, const char *name);
/* For a line that is not blank and not the format's. They are counted in a warning. */
void import_skip(struct import *import, int64_t line);
/* Complains with the file and the line, which may be 0. Returns false. */
__attribute__((format(printf, 3, 4))) bool import_fail(const struct import *import, int64_t line,
                                                       const char *format, ...);
/* Is printed, and kept as a note of the file's first process, which must exist. */
__attribute__((format(printf, 2, 3))) void import_warn(struct import *import, const char *format,
                                                       ...);
/* Follows --decimal-mark, or else the evidence. Complains if it is no number, or is ambiguous. */
bool import_read_number(const struct import *import, const struct number_evidence *evidence,
                        const char *text, int64_t line, double *value);

#endif
