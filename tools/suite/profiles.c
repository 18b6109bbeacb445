#include "tools/suite/profiles.h"

#include "preload/support/programs.h"
#include "tools/launch/finishing.h"
#include "tools/launch/leftovers.h"
#include "tools/profile/json_reader.h"
#include "tools/suite/endings.h"
#include "tools/suite/script.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct timed_span {
    uint64_t start_ns;
    uint64_t end_ns;
};

/* Zeroed is empty; free `items`. */
struct timed_spans {
    struct timed_span *items;
    size_t count;
};

enum {
    LEAST_NS = 50 * 1000 * 1000,
    /* A command matters from a tenth of the longest timed program on. */
    SHARE_DIVISOR = 10,
};

#define OTHER_PROFILES_FOLDER "other-profiles"

static bool only_assists(const struct suite *suite, const struct process_log_entry *start)
{
    return start && start->event == PROCESS_LOG_EXEC &&
           (script_is_helper(suite, start->program) || program_is_shell(basename(start->program)));
}

/* A static program logs no start. It is taken to have begun after the latest event on its host. */
static uint64_t start_ns_of(const struct endings *endings, const struct ending *end)
{
    const struct process_log_entry *start = endings_start_of(endings, end);

    for (const struct ending *earlier = end; !start && earlier > endings->items;) {
        earlier--;
        start = text_equals(earlier->entry.host, end->entry.host) ? &earlier->entry : NULL;
    }
    return start ? start->unix_ns : end->entry.unix_ns;
}

static bool overlaps(struct timed_spans timed, struct timed_span span)
{
    for (size_t i = 0; i < timed.count; i++) {
        if (timed.items[i].start_ns < span.end_ns && span.start_ns < timed.items[i].end_ns) {
            return true;
        }
    }
    return false;
}

static uint64_t length_ns(struct timed_span span)
{
    return span.end_ns > span.start_ns ? span.end_ns - span.start_ns : 0;
}

static uint64_t threshold_ns(struct timed_spans timed)
{
    uint64_t threshold = LEAST_NS;

    for (size_t i = 0; i < timed.count; i++) {
        uint64_t share = length_ns(timed.items[i]) / SHARE_DIVISOR;
        threshold = share > threshold ? share : threshold;
    }
    return threshold;
}

/* Names the longest such command in a good run's message, if it matters beside what was timed. */
static void note_untimed_command(const struct suite *suite, const struct endings *endings,
                                 struct timed_spans timed, struct step_outcome *outcome)
{
    uint64_t longest_ns = threshold_ns(timed);

    for (size_t i = 0; i < endings->count && outcome->status == RUN_OK; i++) {
        const struct ending *end = &endings->items[i];
        if (end->entry.event != PROCESS_LOG_END || !program_is_shell(end->entry.program)) {
            continue;
        }
        const struct process_log_entry *start = endings_start_of(endings, end);
        struct timed_span span = {start_ns_of(endings, end), end->entry.unix_ns};
        if (length_ns(span) <= longest_ns || only_assists(suite, start) || overlaps(timed, span)) {
            continue;
        }
        bool has_name = start && start->event == PROCESS_LOG_EXEC;
        longest_ns = length_ns(span);
        snprintf(outcome->message, sizeof outcome->message,
                 "the times are too low: %s took a while, but left no profile",
                 has_name ? basename(start->program) : "a static program or a subshell");
        text_replace_control_characters(outcome->message);
    }
}

void profiles_finish_leftovers(const char *recording_list, const struct endings *endings)
{
    struct leftovers leftovers = leftovers_of_list(recording_list);

    for (size_t i = 0; i < leftovers.list.count; i++) {
        const struct recording *recording = &leftovers.list.items[i].recording;
        const struct ending *ending =
            endings_find(endings, recording_property(recording, TEXT_HOST), recording->header->pid,
                         recording->header->start_unix_ns);
        struct observed_end end = {0};
        if (ending) {
            end = (struct observed_end){ending->entry.wait_status, ending->entry.unix_ns};
        }
        finish_recording(recording, ending ? &end : NULL);
    }
    leftovers_free(&leftovers);
}

static struct words list_files(struct pool *pool, const char *run_folder)
{
    const char *path = pool_format(pool, "%s/" RESULTS_PROFILES_FOLDER, run_folder);
    DIR *folder = opendir(path);
    struct words files = {0};

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (text_ends_with(entry->d_name, ".json") ||
            text_ends_with(entry->d_name, RECORDING_SUFFIX)) {
            words_add(pool, &files, pool_format(pool, "%s/%s", path, entry->d_name));
        }
    }
    if (folder) {
        closedir(folder);
    }
    return files;
}

/* The file's process, which belongs to the profile; or NULL. */
static const struct process *load(struct profile *profile, const char *path)
{
    bool loaded = text_ends_with(path, ".json") && profile_load(profile, path);

    return loaded && profile->processes.count > 0 ? &profile->processes.items[0] : NULL;
}

/* Returns whether the process is part of the benchmark. */
static bool judge(const struct suite *suite, const struct process *process,
                  const struct endings *endings, struct step_outcome *outcome)
{
    const struct ending *end =
        endings_find(endings, process->host, process->pid, (uint64_t)process->start_unix_ns);
    const struct process_log_entry *start = end ? endings_start_of(endings, end) : NULL;
    const char *name = process->program ? process->program : "a process";

    if (script_is_helper(suite, start ? start->program : name) || program_is_launcher(name)) {
        return false;
    }
    bool is_subshell = program_is_shell(name) && start && start->event == PROCESS_LOG_FORK;
    if (process->exit == MISSING) {
        step_fail(outcome, "%s died without exiting", name);
    } else if (process->exit != 0 && !is_subshell) {
        step_fail(outcome, "%s exited with %d", name, (int)process->exit);
    }
    bool only_ran_another = !process->finished && process->exit == 0 && process->calls.count <= 1;
    return !program_is_shell(name) && !only_ran_another;
}

static void set_aside(struct pool *pool, const char *run_folder, struct words files,
                      struct step_outcome *outcome)
{
    const char *folder = pool_format(pool, "%s/" OTHER_PROFILES_FOLDER, run_folder);

    for (size_t i = 0; i < files.count; i++) {
        const char *target = pool_format(pool, "%s/%s", folder, basename(files.items[i]));
        if (!paths_make_folder(folder) || rename(files.items[i], target) != 0) {
            step_fail(outcome, "cannot write %s: %s", target, strerror(errno));
        }
    }
}

void profiles_sort_out(const struct suite *suite, const char *run_folder,
                       const struct endings *endings, struct step_outcome *outcome)
{
    struct pool pool = {0};
    struct words files = list_files(&pool, run_folder);
    struct words shells = {0};
    struct words others = {0};
    struct timed_spans timed = {0};

    for (size_t i = 0; i < files.count; i++) {
        struct profile profile = {0};
        const struct process *process = load(&profile, files.items[i]);
        if (!process) {
            step_fail(outcome, "%s is not a finished profile", basename(files.items[i]));
        } else if (!judge(suite, process, endings, outcome)) {
            bool can_serve = program_is_shell(process->program) && process->exit == 0;
            words_add(&pool, can_serve ? &shells : &others, files.items[i]);
        } else {
            *LIST_PUSH(timed) =
                (struct timed_span){(uint64_t)process->start_unix_ns,
                                    (uint64_t)amount_sum(process->start_unix_ns, process->wall_ns)};
        }
        profile_free(&profile);
    }
    /* A script's time includes our reports, so it serves only if there is nothing better. */
    if (shells.count + others.count < files.count) {
        set_aside(&pool, run_folder, shells, outcome);
        note_untimed_command(suite, endings, timed, outcome);
    }
    if (others.count < files.count) {
        set_aside(&pool, run_folder, others, outcome);
    }
    if (files.count == 0) {
        step_fail(outcome, "no process left a profile; it may be static or set-user-ID");
    }
    free(timed.items);
    pool_free(&pool);
}

bool profiles_are_readable(const char *run_folder)
{
    struct pool pool = {0};
    struct words files = list_files(&pool, run_folder);
    bool readable = files.count > 0;

    for (size_t i = 0; i < files.count && readable; i++) {
        struct profile profile = {0};
        readable = load(&profile, files.items[i]) != NULL;
        profile_free(&profile);
    }
    pool_free(&pool);
    return readable;
}

struct footprint profiles_footprint(const char *run_folder)
{
    struct pool pool = {0};
    struct words files = list_files(&pool, run_folder);
    struct footprint footprint = {0};

    for (size_t i = 0; i < files.count; i++) {
        struct profile profile = {0};
        const struct process *process = load(&profile, files.items[i]);
        if (process && process->peak_gpu_bytes > footprint.peak_gpu_bytes) {
            footprint.peak_gpu_bytes = process->peak_gpu_bytes;
        }
        footprint.uses_managed_memory |= process && process_has_managed_memory(process);
        profile_free(&profile);
    }
    pool_free(&pool);
    return footprint;
}
