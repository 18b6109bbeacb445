#include "tools/support/files.h"

#include "tools/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 64 << 10,
    /* Keeps a mistaken /dev/zero from taking the machine's memory. */
    MAX_BYTES = 1 << 30,
};

static int read_stream(FILE *stream, size_t max_bytes, struct file_content *content)
{
    for (size_t capacity = FIRST_CAPACITY; content->length <= max_bytes; capacity *= 2) {
        size_t room = capacity <= max_bytes ? capacity : max_bytes + 1;
        content->bytes = memory_or_die(realloc(content->bytes, room));
        content->length +=
            fread(content->bytes + content->length, 1, room - content->length, stream);
        if (content->length < room) {
            return ferror(stream) ? errno : 0;
        }
    }
    return EFBIG;
}

static bool read_and_close(FILE *stream, const char *path, size_t max_bytes, const char *what,
                           struct file_content *content)
{
    *content = (struct file_content){0};
    int error = stream ? read_stream(stream, max_bytes, content) : errno;
    if (stream && stream != stdin) {
        fclose(stream);
    }
    if (error == 0) {
        return true;
    }
    free(content->bytes);
    *content = (struct file_content){0};
    return error == EFBIG ? complain("%s is larger than the %zu MiB that %s may have", path,
                                     max_bytes >> 20, what)
                          : complain("cannot read %s: %s", path, strerror(error));
}

bool file_read_at_most(const char *path, size_t max_bytes, const char *what,
                       struct file_content *content)
{
    return read_and_close(strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe"), path, max_bytes,
                          what, content);
}

bool file_read(const char *path, struct file_content *content)
{
    return file_read_at_most(path, MAX_BYTES, "such a file", content);
}

bool file_read_descriptor(int descriptor, const char *path, struct file_content *content)
{
    lseek(descriptor, 0, SEEK_SET);
    return read_and_close(fdopen(dup(descriptor), "rb"), path, MAX_BYTES, "such a file", content);
}

static int map_descriptor(int descriptor, struct file_content *content)
{
    struct stat file;

    if (fstat(descriptor, &file) != 0) {
        return errno;
    }
    if (file.st_size == 0) {
        return 0;
    }
    void *bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED && errno == ENOMEM) {
        memory_run_out();
    }
    if (bytes == MAP_FAILED) {
        return errno;
    }
    *content = (struct file_content){bytes, (size_t)file.st_size};
    return 0;
}

bool file_map(const char *path, struct file_content *content)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    *content = (struct file_content){0};
    int error = descriptor >= 0 ? map_descriptor(descriptor, content) : errno;
    if (descriptor >= 0) {
        close(descriptor);
    }
    return error == 0 || complain("cannot read %s: %s", path, strerror(error));
}

void file_unmap(struct file_content content)
{
    if (content.bytes) {
        munmap(content.bytes, content.length);
    }
}

FILE *file_create_private(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);

    return descriptor < 0 ? NULL : memory_or_die(fdopen(descriptor, "w"));
}

bool file_is_folder(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

bool file_is_special(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
}
