#include "tools/profile/trace_writer.h"

#include "tools/support/files.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static FILE *open_nameless_file(void)
{
    int descriptor = file_create_temporary(NULL);

    return descriptor >= 0 ? fdopen(descriptor, "w+") : NULL;
}

static void put(struct trace_writer *writer, const void *data, size_t bytes)
{
    if (writer->error == 0 && bytes > 0 && fwrite(data, bytes, 1, writer->stream) != 1) {
        writer->error = errno;
    }
    writer->bytes += bytes;
}

static size_t room_in_chunk(const struct trace_writer *writer)
{
    return TRACE_CHUNK_BYTES - writer->bytes % TRACE_CHUNK_BYTES;
}

static void end_chunk(struct trace_writer *writer)
{
    static char zeroes[TRACE_CHUNK_BYTES];

    put(writer, zeroes, room_in_chunk(writer));
}

void trace_writer_add(struct trace_writer *writer, enum trace_type type, void *entry, size_t bytes)
{
    if (writer->bytes == 0) {
        writer->stream = open_nameless_file();
        writer->error = writer->stream ? 0 : errno;
        end_chunk(writer);
    }
    if (bytes > room_in_chunk(writer)) {
        end_chunk(writer);
    }
    *(struct record_head *)entry = (struct record_head){type, (uint32_t)bytes};
    put(writer, entry, bytes);
}

static void put_header(struct trace_writer *writer, const struct process *process)
{
    struct trace_header header = {
        .version = TRACE_VERSION,
        .pid = (int32_t)process->pid,
        .start_unix_ns = (uint64_t)process->start_unix_ns,
        .file_bytes = writer->bytes,
    };

    memcpy(header.magic, TRACE_MAGIC, sizeof header.magic);
    if (fflush(writer->stream) != 0 ||
        pwrite(fileno(writer->stream), &header, sizeof header, 0) < 0) {
        writer->error = errno;
    }
}

bool trace_writer_finish(struct trace_writer *writer, struct process *process)
{
    struct trace_link same_clock = {.ticks = 1, .gpu_ns = 1};
    void *bytes = MAP_FAILED;

    if (writer->bytes == 0) {
        return true;
    }
    trace_writer_add(writer, TRACE_LINK, &same_clock, sizeof same_clock);
    end_chunk(writer);
    if (writer->error == 0) {
        put_header(writer, process);
    }
    if (writer->error == 0) {
        bytes = mmap(NULL, writer->bytes, PROT_READ, MAP_PRIVATE, fileno(writer->stream), 0);
        writer->error = bytes == MAP_FAILED ? errno : 0;
    }
    if (writer->stream) {
        fclose(writer->stream);
    }
    if (writer->error == ENOMEM) {
        memory_run_out();
    }
    if (writer->error != 0) {
        return complain("cannot keep the timeline in a temporary file: %s; set TMPDIR",
                        strerror(writer->error));
    }
    process->unsaved_trace = (struct file_content){bytes, writer->bytes};
    process->trace_ns_per_tick = 1;
    return true;
}

static bool is_named_by(const struct profile *profile, const char *path)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        const char *trace = profile->processes.items[i].trace;
        if (trace && text_equals(basename(trace), basename(path))) {
            return true;
        }
    }
    return false;
}

static const char *next_free_path(struct profile *profile, const char *profile_path, size_t *tries)
{
    size_t suffix = text_ends_with(profile_path, ".json") ? strlen(".json") : 0;
    int stem = (int)(strlen(profile_path) - suffix);
    const char *path = NULL;
    struct stat taken;

    do {
        const char *number = ++*tries > 1 ? pool_format(&profile->pool, ".%zu", *tries) : "";
        path = pool_format(&profile->pool, "%.*s%s" TRACE_SUFFIX, stem, profile_path, number);
    } while (is_named_by(profile, path) || lstat(path, &taken) == 0);
    return path;
}

static bool save(struct profile *profile, struct process *process, const char *path)
{
    struct file_content trace = process->unsaved_trace;
    FILE *stream = file_create_private(path);
    bool written = stream && fwrite(trace.bytes, trace.length, 1, stream) == 1;

    if (!stream || fclose(stream) != 0 || !written) {
        return complain("cannot save %s: %s", path, strerror(errno));
    }
    char *whole_path = realpath(path, NULL);
    process->trace = text_as_utf8(&profile->pool, whole_path ? whole_path : path);
    free(whole_path);
    return true;
}

bool traces_save(struct profile *profile, const char *profile_path)
{
    struct stat existing;
    size_t tries = 0;

    /* There is no place beside a pipe or a device. */
    if (text_starts_with(profile_path, "/dev/std") ||
        (stat(profile_path, &existing) == 0 && !S_ISREG(existing.st_mode))) {
        return true;
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];
        if (process->unsaved_trace.bytes &&
            !save(profile, process, next_free_path(profile, profile_path, &tries))) {
            return false;
        }
    }
    return true;
}
