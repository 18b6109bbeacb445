#include "preload/output/trace_file.h"

#include "preload/output/outputs.h"
#include "preload/state/notes.h"
#include "preload/state/recording.h"
#include "preload/support/descriptors.h"
#include "preload/support/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096
};

atomic_bool trace_wanted;

static struct lock lock = LOCK_INITIALISER;
static char path[PATH_MAX];
static int file = -1;
static struct stat as_created;
static off_t file_bytes;
static struct trace_header *header;

void trace_file_start(bool wanted)
{
    lock_reset(&lock);
    file = -1;
    file_bytes = 0;
    header = NULL;
    trace_wanted = wanted;
}

/* For when the program has closed it, or taken its number. */
static bool reopen_file(void)
{
    struct stat found;
    int reopened = descriptor_adopt(system_open(path, O_RDWR | O_APPEND));

    if (fstat(reopened, &found) != 0 || found.st_dev != as_created.st_dev ||
        found.st_ino != as_created.st_ino) {
        descriptor_release(reopened);
        return false;
    }
    file = reopened;
    return true;
}

/* Writing the bytes claims their blocks; a full disk would otherwise be SIGBUS later. */
static int write_chunk(const void *start, size_t start_bytes)
{
    static char zeros[TRACE_CHUNK_BYTES];

    if (!descriptor_is_ours(file) && !reopen_file()) {
        return EBADF;
    }
    if (!system_disk_can_spare(file, TRACE_CHUNK_BYTES)) {
        return ENOSPC;
    }
    if (!system_file_may_grow(file, TRACE_CHUNK_BYTES)) {
        return EFBIG;
    }
    if (!system_write_all(file, start, start_bytes) ||
        !system_write_all(file, zeros, TRACE_CHUNK_BYTES - start_bytes)) {
        return errno;
    }
    file_bytes += TRACE_CHUNK_BYTES;
    return 0;
}

static void *map_last_chunk(void)
{
    void *chunk = mmap(NULL, TRACE_CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file,
                       file_bytes - TRACE_CHUNK_BYTES);

    return chunk == MAP_FAILED ? NULL : chunk;
}

static int create_file(void)
{
    char ending[32];
    struct trace_header first = {
        .version = TRACE_VERSION,
        .pid = recording->pid,
        .start_unix_ns = recording->start_unix_ns,
        .start_ticks = recording->start_ticks,
    };

    if (!outputs_name_beside_profile(TRACE_SUFFIX, path)) {
        return ESPIPE;
    }
    int created = system_open(path, O_RDWR | O_CREAT | O_EXCL);
    snprintf(ending, sizeof ending, ".%d" TRACE_SUFFIX, first.pid);
    if (created < 0 && errno == EEXIST && outputs_name_beside_profile(ending, path)) {
        created = system_open(path, O_RDWR | O_CREAT | O_EXCL);
    }
    file = descriptor_adopt(created);
    if (file < 0) {
        int error = errno;
        if (created >= 0) {
            unlink(path);
        }
        return error;
    }
    fstat(file, &as_created);
    recording_add_text(TEXT_TRACE_PATH, path);
    memcpy(first.magic, TRACE_MAGIC, sizeof first.magic);
    int error = write_chunk(&first, sizeof first);
    header = error == 0 ? map_last_chunk() : NULL;
    return error != 0 || header ? error : errno;
}

static int map_new_chunk(struct trace_stream *stream)
{
    int error = file < 0 ? create_file() : 0;

    error = error != 0 ? error : write_chunk(NULL, 0);
    if (error != 0) {
        return error;
    }
    char *chunk = map_last_chunk();
    if (!chunk) {
        return errno;
    }
    header->file_bytes = (uint64_t)file_bytes;
    /* Takes the page faults now, while they are still put down to us. */
    for (size_t offset = 0; offset < TRACE_CHUNK_BYTES; offset += PAGE_BYTES) {
        ((volatile char *)chunk)[offset] = 0;
    }
    *stream = (struct trace_stream){chunk, TRACE_CHUNK_BYTES};
    return 0;
}

static void explain_early_end(int error)
{
    if (error == EBADF || error == EMFILE) {
        note_add("the trace ends early: no descriptor is left for it; raise `ulimit -n`");
    } else if (error == ESPIPE) {
        note_add("there is no trace: it goes beside the profile, which is not in a file");
    } else {
        note_add("the trace ends early: %s; set PROFSHIM_OUTPUT to a folder with room",
                 system_error_text(error));
    }
}

bool trace_file_extend(struct trace_stream *stream)
{
    int saved_errno = errno;

    /* Also keeps a cancellation from leaving the next thread an unmapped chunk. */
    lock_acquire(&lock);
    if (stream->chunk) {
        munmap(stream->chunk, TRACE_CHUNK_BYTES);
    }
    *stream = (struct trace_stream){0};
    /* A process that did too little for a report leaves no trace either. */
    if (recording_is_settled()) {
        int error = trace_is_on() ? map_new_chunk(stream) : 0;
        if (error != 0 && header) {
            header->ended_early = true;
        }
        if (error != 0) {
            trace_wanted = false;
            explain_early_end(error);
        }
    }
    lock_release(&lock);
    errno = saved_errno;
    return stream->chunk != NULL;
}

void trace_file_append(struct trace_stream *stream, enum trace_type type, void *entry, size_t bytes)
{
    if (stream->free_bytes < bytes && !trace_file_extend(stream)) {
        return;
    }
    struct record_head *head = (void *)(stream->chunk + TRACE_CHUNK_BYTES - stream->free_bytes);

    *(struct record_head *)entry = (struct record_head){TRACE_END, (uint32_t)bytes};
    memcpy(head, entry, bytes);
    __atomic_store_n(&head->type, type, __ATOMIC_RELEASE);
    stream->free_bytes -= bytes;
}
