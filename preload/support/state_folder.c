#include "preload/support/state_folder.h"

#include "preload/support/libc.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* With room for a file's name after it. */
static char in_home[PATH_MAX - NAME_MAX - 1];
/* The start of that path, which the environment named. */
static size_t base_length;

void state_folder_read_environment(void)
{
    const char *base = libc()->getenv(STATE_VARIABLE);
    const char *rest = "/profshim";

    if (!base || base[0] != '/') {
        base = libc()->getenv("HOME");
        rest = "/.local/state/profshim";
    }
    bool is_usable = base && base[0] == '/' &&
                     snprintf(in_home, sizeof in_home, "%s%s", base, rest) < (int)sizeof in_home;
    base_length = is_usable ? strlen(base) : 0;
    if (!is_usable) {
        in_home[0] = '\0';
    }
}

bool state_folder_find(enum state_folder which, char path[PATH_MAX])
{
    struct stat folder;

    if (which == STATE_IN_HOME) {
        memcpy(path, in_home, strlen(in_home) + 1);
    } else {
        snprintf(path, PATH_MAX, "/var/tmp/profshim-%u", (unsigned)geteuid());
    }
    /* Anyone may have put a link, or a folder of their own, in /var/tmp. */
    return (which == STATE_IN_HOME ? stat(path, &folder) : lstat(path, &folder)) == 0 &&
           S_ISDIR(folder.st_mode) && folder.st_uid == geteuid() && !(folder.st_mode & S_IWOTH);
}

/* Under sudo, HOME may still be another user's, who could not remove what root made there. */
static void make_in_home(char *path)
{
    struct stat base;

    path[base_length] = '\0';
    bool is_ours = stat(path, &base) == 0 ? base.st_uid == geteuid()
                                          : strcmp(in_home + base_length, "/profshim") == 0;
    path[base_length] = '/';
    for (char *slash = path; is_ours && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    if (is_ours) {
        mkdir(path, S_IRWXU);
    }
}

bool state_folder_make(enum state_folder which, char path[PATH_MAX])
{
    if (state_folder_find(which, path)) {
        return true;
    }
    if (which == STATE_IN_VAR_TMP) {
        mkdir(path, S_IRWXU);
    } else if (base_length > 0) {
        make_in_home(path);
    }
    return state_folder_find(which, path);
}

/* FNV-1a. Unlike the hash of our indexes it must never change, since files are named by it. */
void state_folder_tag(const char *folder, char tag[STATE_TAG_BYTES])
{
    uint64_t hash = 0xcbf29ce484222325;

    for (; *folder; folder++) {
        hash = (hash ^ (unsigned char)*folder) * 0x100000001b3;
    }
    snprintf(tag, STATE_TAG_BYTES, "%016" PRIx64 ".", hash);
}
