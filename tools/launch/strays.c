#include "tools/launch/strays.h"

#include "preload/support/state_folder.h"
#include "preload/support/system.h"
#include "tools/launch/leftovers.h"
#include "tools/support/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_tag(const char *folder, char tag[STATE_TAG_BYTES])
{
    char real[PATH_MAX];

    if (!realpath(folder, real)) {
        return false;
    }
    state_folder_read_environment();
    state_folder_tag(real, tag);
    return true;
}

/* The paths of the recordings in both state folders whose names start so, ended by NULL. */
static const char **list_recordings(struct pool *pool, const char *start)
{
    LIST(const char *) paths = {0};
    char state[PATH_MAX];

    for (enum state_folder which = 0; which < STATE_FOLDER_COUNT; which++) {
        DIR *entries = state_folder_find(which, state) ? opendir(state) : NULL;
        for (const struct dirent *entry; entries && (entry = readdir(entries));) {
            if (text_starts_with(entry->d_name, start) &&
                text_ends_with(entry->d_name, RECORDING_SUFFIX)) {
                *LIST_PUSH(paths) = pool_format(pool, "%s/%s", state, entry->d_name);
            }
        }
        if (entries) {
            closedir(entries);
        }
    }
    *LIST_PUSH(paths) = NULL;
    return pool_adopt(pool, paths.items);
}

/* Free the content either way. A process that ends meanwhile removes its own recording. */
static bool read_recording(const char *path, struct file_content *content,
                           struct recording *recording)
{
    return access(path, F_OK) == 0 && file_read(path, content) && recording_is_one(*content) &&
           recording_open(recording, *content, path);
}

/* A folder may have been removed, and another made under its name. */
static bool is_newer(const char *folder, const struct recording *recording)
{
    struct statx found;

    return statx(AT_FDCWD, folder, 0, STATX_BTIME, &found) == 0 && (found.stx_mask & STATX_BTIME) &&
           (uint64_t)found.stx_btime.tv_sec * NS_PER_SECOND + found.stx_btime.tv_nsec >
               recording->header->start_unix_ns;
}

/* By a copy, since the two are often on different disks. */
static bool move(const char *path, struct file_content content, const char *target)
{
    int copy = system_open(target, O_WRONLY | O_CREAT | O_EXCL);

    if (copy < 0) {
        return false;
    }
    bool written = system_file_may_grow(copy, content.length) &&
                   system_write_all(copy, content.bytes, content.length);
    bool moved = close(copy) == 0 && written && unlink(path) == 0;
    if (!moved) {
        unlink(target);
    }
    return moved;
}

/* Returns whether it is still there to be read. */
static bool fetch(const char *path, const char *folder, const char *target)
{
    struct file_content content = {0};
    struct recording recording;
    bool stays = read_recording(path, &content, &recording);

    if (stays && is_newer(folder, &recording)) {
        complain("leaving out %s, which is older than the folder %s", path, folder);
        stays = false;
    } else if (stays && leftovers_has_died(&recording) && move(path, content, target)) {
        complain("moved an unfinished run's recording to %s", target);
        stays = false;
    }
    free(content.bytes);
    return stays;
}

const char **strays_fetch(struct pool *pool, const char *folder)
{
    LIST(const char *) rest = {0};
    char tag[STATE_TAG_BYTES];

    if (find_tag(folder, tag)) {
        for (const char **path = list_recordings(pool, tag); *path; path++) {
            const char *name = basename(*path) + strlen(tag);
            if (fetch(*path, folder, pool_format(pool, "%s/%s", folder, name))) {
                *LIST_PUSH(rest) = *path;
            }
        }
    }
    *LIST_PUSH(rest) = NULL;
    return pool_adopt(pool, rest.items);
}

/* The pid of the recording's process if that is known to have died, or else 0. */
static pid_t find_dead_owner(const char *path)
{
    struct file_content content = {0};
    struct recording recording;
    bool has_died = read_recording(path, &content, &recording) && leftovers_has_died(&recording);
    pid_t pid = has_died ? recording.header->pid : 0;

    free(content.bytes);
    return pid;
}

void strays_free_name(const char *output)
{
    struct pool pool = {0};
    char tag[STATE_TAG_BYTES];
    const char *name = basename(output);
    size_t stem = strlen(name) - (text_ends_with(name, ".json") ? strlen(".json") : 0);
    size_t literal = strcspn(name, "%");

    if (!find_tag(".", tag)) {
        return;
    }
    const char *start = pool_format(&pool, "%s%.*s%s", tag, (int)(literal < stem ? literal : stem),
                                    name, literal < stem ? "" : RECORDING_SUFFIX);
    for (const char **path = list_recordings(&pool, start); *path; path++) {
        pid_t pid = find_dead_owner(*path);
        const char *ending = pool_format(&pool, ".%d" RECORDING_SUFFIX, pid);
        const char *aside = pool_format(
            &pool, "%.*s%s", (int)(strlen(*path) - strlen(RECORDING_SUFFIX)), *path, ending);
        if (pid > 0 && !text_ends_with(*path, ending) && access(aside, F_OK) != 0) {
            rename(*path, aside);
        }
    }
    pool_free(&pool);
}

const char *strays_find(struct pool *pool, const char *path)
{
    const char *name = basename(path);
    char tag[STATE_TAG_BYTES];
    char state[PATH_MAX];

    if (!text_ends_with(name, RECORDING_SUFFIX) || access(path, F_OK) == 0 ||
        !find_tag(pool_format(pool, "%.*s.", (int)(name - path), path), tag)) {
        return path;
    }
    for (enum state_folder which = 0; which < STATE_FOLDER_COUNT; which++) {
        const char *kept =
            state_folder_find(which, state) ? pool_format(pool, "%s/%s%s", state, tag, name) : "";
        if (access(kept, F_OK) == 0) {
            return kept;
        }
    }
    return path;
}
