/*
 * Finds where runs were appended to a log of level 1 without timestamps, which shows no start.
 * A loop, too, goes from the log's last message back to its first; but between two runs, the
 * program also prints its own first line again.
 */
#include "tools/import/cray/margin.h"
#include "tools/import/cray/run.h"

#include <string.h>

/* Of what is done and where, since runs may move different amounts. */
static uint64_t hash_of(enum cray_kind kind, const struct cray_message *message)
{
    uint64_t hash = index_hash_bytes(message->file.start, slice_length(message->file)) +
                    (uint64_t)message->line * 4 + (uint64_t)kind;

    /* A construct's first and last transfers have one line, but opposite directions. */
    return (hash * 2 + (kind == CRAY_TRANSFER && message->moved[CRAY_TO_HOST] > 0)) * 2 + 1;
}

static bool is_of_level_1(enum cray_kind kind)
{
    return kind == CRAY_TRANSFER || kind == CRAY_KERNEL || kind == CRAY_WAIT;
}

struct cray_seams cray_seams_survey(struct lines *lines)
{
    struct cray_seams seams = {.may_have_any = true};
    struct cray_message message;
    bool comes_again = false;

    for (struct line line; seams.may_have_any && lines_next(lines, &line);) {
        enum cray_kind kind = cray_message_parse(line.text, line.length, &message);
        if (is_of_level_1(kind)) {
            seams.may_have_any = seams.last_message != 0 || scan_is_done(&message.margin) ||
                                 cray_margin_parse(message.margin).ns == MISSING;
            seams.last_message = hash_of(kind, &message);
        } else if (kind == CRAY_FOREIGN && line.text[strspn(line.text, " \t")] != '\0') {
            uint64_t output = index_hash_text(line.text);
            comes_again |= output == seams.first_output;
            seams.first_output = seams.first_output != 0 ? seams.first_output : output;
        } else {
            seams.may_have_any = kind <= CRAY_DAMAGED || kind >= CRAY_ERROR;
        }
    }
    lines_rewind(lines);
    seams.first_output = comes_again && seams.may_have_any ? seams.first_output : 0;
    return seams;
}

void cray_seams_take_output(struct cray_seams *seams, const char *line)
{
    seams->first_outputs_seen +=
        seams->first_output != 0 && index_hash_text(line) == seams->first_output;
}

enum cray_seam cray_seams_take(const struct cray_seams *seams, struct cray_round *round,
                               enum cray_kind kind, const struct cray_message *message)
{
    if (!is_of_level_1(kind)) {
        return CRAY_NO_SEAM;
    }
    uint64_t hash = hash_of(kind, message);
    bool comes_round = hash == round->first_message && round->latest_message == seams->last_message;
    bool is_new_run = comes_round && seams->first_outputs_seen > round->first_outputs_before;

    if (round->first_message == 0 || is_new_run) {
        *round = (struct cray_round){hash, hash, seams->first_outputs_seen};
    }
    round->latest_message = hash;
    if (is_new_run) {
        return CRAY_NEW_RUN;
    }
    return comes_round ? CRAY_LOOP_OR_RUN : CRAY_NO_SEAM;
}
