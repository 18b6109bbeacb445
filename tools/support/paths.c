#include "tools/support/paths.h"

#include "tools/support/files.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OPEN_FOLDERS = 16
};

bool paths_make_folder(const char *path)
{
    char *parents = memory_or_die(strdup(path));

    for (char *slash = parents; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(parents, ACCESSPERMS);
        *slash = '/';
    }
    free(parents);
    return mkdir(path, ACCESSPERMS) == 0 || (errno == EEXIST && file_is_folder(path));
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file;
    (void)type;
    (void)place;
    return remove(path);
}

bool paths_remove_folder(const char *path)
{
    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}

bool paths_is_link(const char *path)
{
    struct stat file;

    return lstat(path, &file) == 0 && S_ISLNK(file.st_mode);
}

const char *paths_absolute(struct pool *pool, const char *path)
{
    char here[PATH_MAX];

    return path[0] != '/' && getcwd(here, sizeof here) ? pool_format(pool, "%s/%s", here, path)
                                                       : path;
}

const char *paths_real(struct pool *pool, const char *path)
{
    char *real = realpath(path, NULL);

    if (real) {
        return pool_adopt(pool, real);
    }
    const char *last_slash = strrchr(path, '/');
    if (!last_slash || last_slash == path) {
        return path;
    }
    const char *parent =
        paths_real(pool, pool_format(pool, "%.*s", (int)(last_slash - path), path));
    return last_slash[1] ? pool_format(pool, "%s%s", parent, last_slash) : parent;
}

bool paths_write_text(const char *path, const char *text)
{
    FILE *stream = fopen(path, "we");

    if (!stream) {
        return false;
    }
    bool written = fputs(text, stream) != EOF;
    return fclose(stream) == 0 && written;
}

const char *paths_read_text(struct pool *pool, const char *path)
{
    FILE *stream = fopen(path, "re");
    char *text = NULL;
    size_t capacity = 0;

    if (!stream) {
        return NULL;
    }
    ssize_t length = getdelim(&text, &capacity, '\0', stream);
    fclose(stream);
    if (length < 0) {
        free(text);
        return "";
    }
    return pool_adopt(pool, text);
}
