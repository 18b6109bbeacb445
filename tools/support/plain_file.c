#include "tools/support/plain_file.h"

#include "preload/support/system.h"
#include "tools/support/files.h"
#include "tools/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 64 << 10,
    /* A pipe that never ends would fill the disk. */
    MAX_PIPED_GIB = 4,
};

/* These two return false with errno. */
static bool copy_bytes(int from, int to)
{
    char chunk[CHUNK_BYTES];
    ssize_t got = 0;

    for (int64_t copied_bytes = 0; (got = read(from, chunk, sizeof chunk)) > 0;) {
        copied_bytes += got;
        if (copied_bytes > (int64_t)MAX_PIPED_GIB << 30) {
            errno = EFBIG;
            return false;
        }
        if (!system_write_all(to, chunk, (size_t)got)) {
            return false;
        }
    }
    return got == 0;
}

static bool copy_utf16_as_utf8(int from, int to)
{
    char wide[CHUNK_BYTES];
    char narrow[2 * CHUNK_BYTES];
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool works = (intptr_t)converter != -1;
    off_t offset = 0;

    /* A character that a chunk cuts is read again with the next; one that the file cuts is lost. */
    for (size_t used = 1; works && used > 0; offset += (off_t)used) {
        ssize_t got = pread(from, wide, sizeof wide, offset);
        size_t wide_left = got > 0 ? (size_t)got : 0;
        size_t narrow_left = sizeof narrow;
        char *input = wide;
        char *output = narrow;
        works = got >= 0 &&
                (iconv(converter, &input, &wide_left, &output, &narrow_left) != (size_t)-1 ||
                 errno == EINVAL) &&
                system_write_all(to, narrow, (size_t)(output - narrow));
        used = (size_t)(input - wide);
    }
    int error = errno;
    if ((intptr_t)converter != -1) {
        iconv_close(converter);
    }
    errno = error;
    return works;
}

/* Closes the original. */
static int copied(int original, bool (*copy)(int from, int to))
{
    int descriptor = file_create_temporary(NULL);
    bool is_copied = descriptor >= 0 && copy(original, descriptor);
    int error = errno;

    if (!is_copied && descriptor >= 0) {
        close(descriptor);
    }
    close(original);
    errno = error;
    return is_copied ? descriptor : -1;
}

static bool is_utf16(int descriptor)
{
    char mark[2];

    return pread(descriptor, mark, sizeof mark, 0) == sizeof mark &&
           (memcmp(mark, "\xff\xfe", sizeof mark) == 0 ||
            memcmp(mark, "\xfe\xff", sizeof mark) == 0);
}

/* Such as /dev/zero, but not /dev/null, which is an empty file to all intents. */
static bool is_endless_device(int descriptor)
{
    struct stat file;
    char byte = 0;

    return fstat(descriptor, &file) == 0 && (S_ISCHR(file.st_mode) || S_ISBLK(file.st_mode)) &&
           read(descriptor, &byte, 1) != 0;
}

int plain_file_open(const char *path)
{
    int descriptor = text_equals(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;

    if (descriptor >= 0 && fstat(descriptor, &file) == 0 &&
        (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode) || isatty(descriptor))) {
        descriptor = copied(descriptor, copy_bytes);
    } else if (descriptor >= 0 && is_endless_device(descriptor)) {
        close(descriptor);
        complain("%s is a device, not a file or a pipe", path);
        return -1;
    }
    if (descriptor >= 0 && is_utf16(descriptor)) {
        descriptor = copied(descriptor, copy_utf16_as_utf8);
    }
    if (descriptor < 0 && errno == EFBIG) {
        complain("cannot copy %s: a pipe may bring %d GiB, if the temporary folder takes that; "
                 "save it as a file",
                 path, MAX_PIPED_GIB);
    } else if (descriptor < 0) {
        complain("cannot read %s: %s", path, strerror(errno));
    }
    return descriptor;
}
