/*
 * Finds where runs were appended to a log of level 1 without timestamps, which shows no start.
 * A loop, too, goes from the log's last message back to its first; but between two runs, the
 * program also prints its own first line again.
 */
#ifndef TOOLS_IMPORT_CRAY_SEAMS_H
#define TOOLS_IMPORT_CRAY_SEAMS_H

#include "tools/import/cray_message.h"
#include "tools/import/lines.h"

/* Of a file. Zeroed is a log that needs none of this. */
struct cray_seams {
    bool may_have_any;
    /* These two are hashes. The second is 0 unless that line comes again. */
    uint64_t last_message;
    uint64_t first_output;
    int64_t first_outputs_seen;
};

/* Of a rank's run. Zeroed has had no message. */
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

/* Reads the file up to the first message of another level, and rewinds it. */
struct cray_seams cray_seams_survey(struct lines *lines);
void cray_seams_take_output(struct cray_seams *seams, const char *line);
/* Whether the message comes after a seam. */
enum cray_seam cray_seams_take(const struct cray_seams *seams, struct cray_round *round,
                               enum cray_kind kind, const struct cray_message *message);

#endif
