#include "tools/source/fingerprint.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define NS_PER_S 1e9

enum {
    /* SQLite in one file has 9 MiB. */
    MAX_SOURCE_BYTES = 32 << 20,
    /* How long a copy or a checkout may take to fill a folder. */
    FILLING_S = 60,
};

/* The files of /proc, whose reading may block, have no size. */
static bool can_be_source(const struct stat *file)
{
    return S_ISREG(file->st_mode) && file->st_size > 0 && file->st_size <= MAX_SOURCE_BYTES;
}

bool fingerprint_read(const char *path, struct file_content *content, struct profile_source *print)
{
    struct stat file;

    /* Merely opening a device can have an effect. */
    if (stat(path, &file) != 0 || !can_be_source(&file)) {
        return false;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) {
        return false;
    }
    char *bytes = memory_or_die(malloc((size_t)file.st_size));
    bool is_whole = read(descriptor, bytes, (size_t)file.st_size) == file.st_size;
    close(descriptor);
    if (!is_whole) {
        free(bytes);
        return false;
    }
    *content = (struct file_content){bytes, (size_t)file.st_size};
    print->bytes = file.st_size;
    print->crc32 = (int64_t)crc32_z(0, (const Bytef *)bytes, content->length);
    return true;
}

static double seconds_of(struct statx_timestamp time)
{
    return (double)time.tv_sec + time.tv_nsec / NS_PER_S;
}

/* 0 if the file system does not keep that. */
static double birth_of_folder(const char *path)
{
    char *copy = memory_or_die(strdup(path));
    struct statx folder;
    bool is_known = statx(AT_FDCWD, dirname(copy), 0, STATX_BTIME, &folder) == 0 &&
                    (folder.stx_mask & STATX_BTIME);

    free(copy);
    return is_known ? seconds_of(folder.stx_btime) : 0;
}

bool fingerprint_was_saved_after(const char *path, int64_t unix_ns)
{
    double limit = (double)unix_ns / NS_PER_S;
    struct statx file;

    if (statx(AT_FDCWD, path, 0, STATX_MTIME, &file) != 0 || seconds_of(file.stx_mtime) <= limit) {
        return false;
    }
    double folder_born = birth_of_folder(path);
    return folder_born <= limit || seconds_of(file.stx_mtime) > folder_born + FILLING_S;
}
