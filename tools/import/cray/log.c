/* What a log's ranks share: its texts, and what has to be said about it. */
#include "tools/import/cray/run.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const oddity_texts[ODD_COUNT] = {
    [ODD_DAMAGED] = "a line is cut short or garbled, and was left out",
    [ODD_CUT_HEAD] = "the log begins in the middle of a line, which was left out",
    [ODD_CUT_TAIL] = "the log ends without a newline, so its last number may be cut short and "
                     "was not used",
    [ODD_MARGIN] = "text before \"ACC:\" is neither a time nor a rank's label, and was ignored",
    [ODD_STAMP] = "a line has no timestamp though others do, and got the time of the one before",
    [ODD_LABEL] =
        "lines with and without a rank's label are mixed, and were taken for different processes",
    [ODD_MIXED] = "a transfer begins inside another, so names and lines may be wrong; if ranks are "
                  "mixed, label them with `srun -l`",
    [ODD_ORPHAN] = "a mapping ends that was made before the log begins or in a gap, and is not "
                   "counted",
    [ODD_REPLACED] = "a mapping is made again without having ended, and was taken to end there; "
                     "lines are lost, or ranks are mixed without labels",
    [ODD_GUESSED] = "a variable is freed under another name than it was allocated with, and was "
                    "taken for the latest of its size",
    [ODD_UNENDED] =
        "the log stops inside a transfer, so mappings that are open may have ended later",
    [ODD_NEW_RUN] =
        "the messages and the program's output start again, which was taken for another run",
    [ODD_LOOP_OR_RUN] =
        "the messages start again, which was taken for a loop; if runs were appended, "
        "give each a file, or timestamps, or CRAY_ACC_DEBUG=2",
};

void cray_log_count(struct cray_log *log, enum cray_oddity oddity)
{
    if (log->oddities[oddity].count++ == 0) {
        log->oddities[oddity].first_line = log->import->lines.count;
    }
}

size_t cray_log_position(struct cray_log *log, uint64_t run, enum cray_list list, struct slice text,
                         int64_t number, size_t count)
{
    uint64_t hash = scan_is_done(&text) ? 0 : index_hash_bytes(text.start, slice_length(text));
    struct index_key key = {hash ^ (run * CRAY_LIST_COUNT + list), (uint64_t)number};
    uint32_t known = index_find(&log->positions, key);

    if (known == 0 && !index_insert(&log->positions, key, (uint32_t)count + 1)) {
        memory_run_out();
    }
    return known == 0 ? count : known - 1;
}

const char *cray_log_text(struct cray_log *log, struct slice text)
{
    size_t position = cray_log_position(log, 0, CRAY_TEXTS, text, 0, log->texts.count);

    if (position == log->texts.count) {
        char *raw = memory_or_die(strndup(text.start ? text.start : "", slice_length(text)));
        char *copy = text_as_utf8(&log->import->profile->pool, raw);
        text_replace_control_characters(copy);
        *LIST_PUSH(log->texts) = copy;
        free(raw);
    }
    return log->texts.items[position];
}

static void warn_of_oddities(struct cray_log *log)
{
    struct pool *pool = &log->import->profile->pool;

    for (size_t i = 0; i < ODD_COUNT; i++) {
        int64_t count = log->oddities[i].count;
        const char *more =
            count > 1 ? pool_format(pool, " and %s more", units_count(pool, count - 1)) : "";
        if (count > 0) {
            import_warn(log->import, "line %" PRId64 "%s: %s", log->oddities[i].first_line, more,
                        oddity_texts[i]);
        }
    }
}

static void warn_of_history(struct import *import)
{
    struct profile *profile = import->profile;
    int64_t made = 0;
    int64_t kept = 0;
    bool has_lines_for_times = false;

    for (size_t i = import->first_process; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        made += process->mapping_basis ? process->mappings_made : 0;
        kept += (int64_t)process->mappings.count;
        has_lines_for_times |= process->times_are_lines && process->mappings.count > 0;
    }
    if (has_lines_for_times) {
        import_warn(import, "there are no timestamps, so the log's line numbers stand in for the "
                            "mappings' times");
    }
    if (kept < made) {
        import_warn(import,
                    "the history was cut to %s of %s mappings: the first, and those never "
                    "released. Totals are exact; `profshim import --max-mappings` keeps more",
                    units_count(&profile->pool, kept), units_count(&profile->pool, made));
    }
}

void cray_log_warn(struct cray_log *log)
{
    struct import *import = log->import;
    struct pool *pool = &import->profile->pool;

    for (size_t i = 0; i < log->errors.count; i++) {
        import_warn(import, "%s", log->errors.items[i]);
    }
    warn_of_oddities(log);
    warn_of_history(import);
    if (log->has_level_1) {
        import_warn(import,
                    "level 1 gives no mappings and no count of copies; CRAY_ACC_DEBUG=3 does");
    }
    if (log->has_level_2) {
        import_warn(import, "level 2 gives no addresses, so mappings are paired by name and size; "
                            "CRAY_ACC_DEBUG=3 gives them");
    }
    if (log->copied_bytes != log->stated_bytes) {
        import_warn(import,
                    "the copies add up to %s bytes, but the \"End transfer\" lines, which levels 1 "
                    "and 2 go by, to %s; those do not allow for attached pointers",
                    units_count(pool, log->copied_bytes), units_count(pool, log->stated_bytes));
    }
}

void cray_log_free(struct cray_log *log)
{
    index_clear(&log->positions);
    free(log->texts.items);
    free(log->errors.items);
}
