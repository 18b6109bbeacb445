#include "tools/suite/profiles.h"

#include "preload/support/programs.h"
#include "tools/launch/finishing.h"
#include "tools/launch/leftovers.h"
#include "tools/profile/json_reader.h"
#include "tools/suite/roles.h"
#include "tools/suite/untimed.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OTHER_PROFILES_FOLDER "other-profiles"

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

    if (role_is_helper(suite, start ? start->program : name) || program_is_launcher(name)) {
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
        untimed_note(suite, endings, timed, outcome);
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
