#include "tools/launch/strays.h"

#include "preload/support/state_folder.h"
#include "preload/support/system.h"
#include "tools/launch/leftovers.h"
#include "tools/support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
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
    bool stays = file_read(path, &content) && recording_is_one(content) &&
                 recording_open(&recording, content, path);

    if (stays && is_newer(folder, &recording)) {
        stays = complain("leaving out %s, which is older than the folder %s", path, folder);
    } else if (stays && leftovers_has_died(&recording) && move(path, content, target)) {
        stays = complain("moved an unfinished run's recording to %s", target);
    }
    free(content.bytes);
    return stays;
}

const char **strays_fetch(struct pool *pool, const char *folder)
{
    LIST(const char *) rest = {0};
    char tag[STATE_TAG_BYTES];
    char state[PATH_MAX];
    bool has_tag = find_tag(folder, tag);

    for (enum state_folder which = 0; has_tag && which < STATE_FOLDER_COUNT; which++) {
        DIR *entries = state_folder_find(which, state) ? opendir(state) : NULL;
        for (const struct dirent *entry; entries && (entry = readdir(entries));) {
            const char *name = entry->d_name;
            if (!text_starts_with(name, tag) || !text_ends_with(name, RECORDING_SUFFIX)) {
                continue;
            }
            const char *path = pool_format(pool, "%s/%s", state, name);
            if (fetch(path, folder, pool_format(pool, "%s/%s", folder, name + strlen(tag)))) {
                *LIST_PUSH(rest) = path;
            }
        }
        if (entries) {
            closedir(entries);
        }
    }
    *LIST_PUSH(rest) = NULL;
    return pool_adopt(pool, rest.items);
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
