#include "tools/support/files.h"

#include "preload/support/system.h"
#include "tools/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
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
    TEMPORARY_FILE_BYTES = 256 << 10,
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

static FILE *create(const char *path, enum file_access access)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, access);

    return descriptor < 0 ? NULL : memory_or_die(fdopen(descriptor, "w"));
}

FILE *file_create_private(const char *path)
{
    return create(path, FILE_PRIVATE);
}

bool file_save(const char *path, enum file_access access, file_writer *write, const void *subject)
{
    struct pool pool = {0};
    const char *draft = pool_format(&pool, "%s.part", path);
    struct stat existing;
    /* Renaming would replace a link or a device, such as /dev/null, instead of writing to it. */
    bool in_place = lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode);
    FILE *stream = create(in_place ? path : draft, access);
    const char *problem = stream ? write(subject, stream) : NULL;
    bool is_written = stream && !ferror(stream) && !problem;
    bool saved =
        stream && fclose(stream) == 0 && is_written && (in_place || rename(draft, path) == 0);

    if (!saved) {
        complain("cannot save %s: %s", path, problem ? problem : strerror(errno));
        unlink(draft);
    }
    pool_free(&pool);
    return saved;
}

/* The room is claimed at once where the file system can, since the command may fill the folder. */
static bool claim_room(int descriptor)
{
    if (system_file_may_grow(descriptor, TEMPORARY_FILE_BYTES) &&
        fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, TEMPORARY_FILE_BYTES) == 0) {
        return true;
    }
    return system_disk_can_spare(descriptor, TEMPORARY_FILE_BYTES);
}

/* The command may archive or empty its working folder. */
static bool is_working_folder(const char *path)
{
    char real[PATH_MAX];
    char here[PATH_MAX];

    return realpath(path, real) && getcwd(here, sizeof here) && text_equals(real, here);
}

int file_create_temporary(char *path)
{
    /* A large file prefers /var/tmp, which is on a disk, where /tmp may be memory. */
    const char *folders[] = {getenv("TMPDIR"), path ? "/tmp" : "/var/tmp",
                             path ? "/var/tmp" : "/tmp", "/dev/shm"};
    char short_lived[PATH_MAX];
    char *name = path ? path : short_lived;

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = folders[i];
        if (!folder || !folder[0] || (path && (folder[0] != '/' || is_working_folder(folder)))) {
            continue;
        }
        snprintf(name, PATH_MAX, "%s/profshim-XXXXXX", folder);
        int descriptor = mkostemp(name, O_CLOEXEC);
        if (descriptor < 0) {
            continue;
        }
        if (path && claim_room(descriptor)) {
            return descriptor;
        }
        unlink(name);
        if (!path) {
            return descriptor;
        }
        close(descriptor);
    }
    return -1;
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
