#include "preload/support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

_Atomic bool system_avoids_vdso;
bool system_tallies_own_io;
_Atomic uint64_t system_own_io[IO_MEASURE_COUNT];

int system_open(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

void system_close(int descriptor)
{
    syscall(SYS_close, descriptor);
}

ssize_t system_read(int descriptor, void *buffer, size_t bytes)
{
    ssize_t got;

    do {
        got = system_tally(IO_READS, syscall(SYS_read, descriptor, buffer, bytes));
    } while (got < 0 && errno == EINTR);
    return got;
}

ssize_t system_read_at(int descriptor, void *buffer, size_t bytes, off_t offset)
{
    return system_tally(IO_READS, syscall(SYS_pread64, descriptor, buffer, bytes, offset));
}

bool system_write_all(int descriptor, const void *buffer, size_t bytes)
{
    const char *next = buffer;

    while (bytes > 0) {
        ssize_t written = system_tally(IO_WRITES, syscall(SYS_write, descriptor, next, bytes));
        if (written < 0 && errno == EINTR) {
            continue;
        }
        if (written <= 0) {
            return false;
        }
        next += written;
        bytes -= (size_t)written;
    }
    return true;
}

bool system_file_may_grow(int descriptor, size_t bytes)
{
    struct rlimit limit;
    struct stat file;

    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && fstat(descriptor, &file) == 0 &&
           (size_t)file.st_size + bytes <= limit.rlim_cur;
}

bool system_disk_can_spare(int descriptor, size_t bytes)
{
    struct statfs disk;
    struct stat file;

    /* Some file systems do not know their size. */
    if (fstatfs(descriptor, &disk) != 0 || disk.f_blocks == 0 || fstat(descriptor, &file) != 0) {
        return true;
    }
    return disk.f_bavail * (uint64_t)disk.f_bsize >= (uint64_t)file.st_size + 2 * bytes;
}

size_t system_read_file(const char *path, char *buffer, size_t capacity)
{
    size_t length = 0;
    int descriptor = system_open(path, O_RDONLY);

    if (descriptor >= 0) {
        ssize_t got;
        while ((got = system_read(descriptor, buffer + length, capacity - 1 - length)) > 0) {
            length += (size_t)got;
        }
        system_close(descriptor);
    }
    buffer[length] = '\0';
    return length;
}

void (*system_on_no_memory)(void);

void *system_allocate(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED && system_on_no_memory) {
        system_on_no_memory();
    }
    return memory == MAP_FAILED ? NULL : memory;
}

void system_free(void *memory, size_t bytes)
{
    if (memory) {
        munmap(memory, bytes);
    }
}

/* The kernel reads the new mask before it rejects the invalid operation. */
bool system_is_readable(uintptr_t address)
{
    syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(signal_mask));
    return address != 0 && errno == EINVAL;
}

pid_t system_thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

uint64_t system_clock_ns(clockid_t clock)
{
    struct timespec now;

    if ((UNLIKELY(system_avoids_vdso) ? syscall(SYS_clock_gettime, clock, &now)
                                      : clock_gettime(clock, &now)) != 0) {
        return 0;
    }
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

signal_mask system_change_signal_mask(int how, signal_mask mask)
{
    signal_mask before = 0;

    syscall(SYS_rt_sigprocmask, how, &mask, &before, sizeof mask);
    return before;
}

const char *system_error_text(int error)
{
    switch (error) {
    case EACCES:
    case EPERM:
        return "permission denied";
    case ENOENT:
    case ENOTDIR:
        return "no such folder";
    case EISDIR:
        return "it is a folder";
    case EROFS:
        return "read-only file system";
    case ENOSPC:
    case EDQUOT:
        return "no space left";
    case EFBIG:
        return "over the file size limit";
    case EMFILE:
    case ENFILE:
        return "too many open files";
    case ENAMETOOLONG:
        return "name too long";
    case ENOMEM:
    case EAGAIN:
        return "out of memory or over a limit";
    default:
        return "refused by the system";
    }
}
