#include "preload/state/recording.h"

#include "preload/support/clock.h"
#include "preload/support/descriptors.h"
#include "preload/support/libc.h"
#include "preload/support/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    MAX_BYTES = 256 << 20,
    GROWTH_BYTES = 64 << 10,
    /* Under a limit on address space, the recording takes at most this fraction of it. */
    ADDRESS_SPACE_SHARE = 32,
    RECORD_ALIGNMENT = 8,
    CACHE_LINE_BYTES = 64,
    /* How much of a history may be in memory at a time. */
    RESIDENT_HISTORY_BYTES = 2 << 20,
};

/* A part of the recording that is mapped from a file. It only grows, so no lock is needed to read
 * it. */
struct backed_part {
    _Atomic size_t start;
    _Atomic size_t end;
};

struct recording_header *recording;

static struct lock lock = LOCK_INITIALISER;
static size_t reserved_bytes;
static size_t usable_bytes;
static int file = -1;
static atomic_bool settled;

static struct backing {
    /* In the recording's own file, from its start. */
    struct backed_part named;
    /* In a nameless file, which takes over if there is a long history and no other. */
    struct backed_part spilled;
    bool has_tried_spilling;
    record_ref first_history;
    _Atomic size_t history_bytes;
    size_t resident_history_bytes;
} backing;

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static size_t choose_reservation(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / ADDRESS_SPACE_SHARE < MAX_BYTES) {
        return round_up(limit.rlim_cur / ADDRESS_SPACE_SHARE, GROWTH_BYTES);
    }
    return MAX_BYTES;
}

/* Writing the bytes claims their blocks; a full disk would otherwise be SIGBUS later. */
static int back_with_file(size_t offset, size_t bytes)
{
    struct backed_part *part = backing.spilled.start ? &backing.spilled : &backing.named;
    char *memory = (char *)recording + offset;

    if (!system_file_may_grow(file, bytes)) {
        return EFBIG;
    }
    if (!system_disk_can_spare(file, bytes)) {
        return ENOSPC;
    }
    /* The kernel caches a write in pieces as large as it is, and one touch maps a whole piece. */
    for (size_t done = 0; done < bytes; done += GROWTH_BYTES) {
        if (!system_write_all(file, memory + done, GROWTH_BYTES)) {
            return errno;
        }
    }
    if (mmap(memory, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
             (off_t)(offset - part->start)) == MAP_FAILED) {
        return errno;
    }
    part->end = offset + bytes;
    recording->file_bytes = backing.named.end;
    return 0;
}

static bool grow(size_t needed_bytes)
{
    size_t bytes = round_up(needed_bytes - usable_bytes + usable_bytes / 4, GROWTH_BYTES);

    if (needed_bytes > reserved_bytes) {
        return false;
    }
    if (bytes > reserved_bytes - usable_bytes) {
        bytes = reserved_bytes - usable_bytes;
    }
    if (mprotect((char *)recording + usable_bytes, bytes, PROT_READ | PROT_WRITE) != 0) {
        return false;
    }
    /* If the file cannot grow, the rest stays in memory and still reaches the report. */
    if (descriptor_is_ours(file) && back_with_file(usable_bytes, bytes) != 0) {
        descriptor_release(file);
        file = -1;
    }
    usable_bytes += bytes;
    return true;
}

bool recording_start(void)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (recording ? MAP_FIXED : 0);

    if (!recording) {
        reserved_bytes = choose_reservation();
    }
    void *memory = mmap(recording, reserved_bytes, PROT_NONE, flags, -1, 0);
    lock_reset(&lock);
    recording = memory;
    usable_bytes = 0;
    file = -1;
    backing = (struct backing){0};
    settled = false;
    if (memory == MAP_FAILED || !grow(sizeof *recording)) {
        recording = NULL;
        return false;
    }
    memcpy(recording->magic, RECORDING_MAGIC, sizeof recording->magic);
    recording->version = RECORDING_VERSION;
    recording->header_bytes = sizeof *recording;
    recording->used_bytes = sizeof *recording;
    return true;
}

void recording_abandon(void)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;

    lock_reset(&lock);
    file = -1;
    backing = (struct backing){.has_tried_spilling = true};
    settled = true;
    if (recording &&
        mmap(recording, usable_bytes, PROT_READ | PROT_WRITE, flags, -1, 0) != MAP_FAILED) {
        recording->used_bytes = sizeof *recording;
    }
}

int recording_settle(int descriptor)
{
    int error = 0;

    lock_acquire(&lock);
    file = descriptor;
    if (file >= 0) {
        error = back_with_file(0, usable_bytes);
    }
    if (error != 0) {
        descriptor_release(file);
        file = -1;
    }
    settled = true;
    lock_release(&lock);
    return error;
}

bool recording_is_settled(void)
{
    return settled;
}

bool recording_hold(void)
{
    if (settled) {
        return false;
    }
    lock_acquire(&lock);
    /* Once it is in a file, threads take other locks before this one, so it must not be kept. */
    if (settled) {
        lock_release(&lock);
        return false;
    }
    return true;
}

void recording_let_go(bool held)
{
    if (held) {
        lock_release(&lock);
    }
}

static struct record_head *claim(size_t bytes)
{
    size_t end = recording->used_bytes + bytes;

    if (end > usable_bytes && !grow(end)) {
        return NULL;
    }
    struct record_head *head = recording_at((record_ref)recording->used_bytes);
    head->bytes = (uint32_t)bytes;
    __atomic_store_n(&recording->used_bytes, end, __ATOMIC_RELEASE);
    return head;
}

static void *append_aligned(size_t bytes, size_t alignment)
{
    void *record = NULL;

    lock_acquire(&lock);
    size_t padding = round_up(recording->used_bytes, alignment) - recording->used_bytes;
    if (padding == 0 || claim(padding)) {
        record = claim(round_up(bytes, alignment));
    }
    lock_release(&lock);
    return record;
}

void *recording_append(size_t bytes)
{
    return append_aligned(bytes, RECORD_ALIGNMENT);
}

void *recording_append_apart(size_t bytes)
{
    return append_aligned(bytes, CACHE_LINE_BYTES);
}

static void release_within(const struct backed_part *part, size_t start, size_t end)
{
    size_t part_end = part->end;

    start = round_up(start > part->start ? start : part->start, GROWTH_BYTES);
    end = end < part_end ? end : part_end;
    if (start < end) {
        madvise((char *)recording + start, end - start, MADV_DONTNEED);
    }
}

/* Pages that a file backs leave our memory but keep their content, and come back when touched. */
static void release(size_t start, size_t end)
{
    release_within(&backing.named, start, end);
    release_within(&backing.spilled, start, end);
}

/* What is in memory stays there, since other threads write to it. /tmp may be memory itself. */
static void start_spilling(void)
{
    const char *folders[] = {libc()->getenv("TMPDIR"), "/var/tmp", "/tmp"};

    backing.has_tried_spilling = true;
    file = -1;
    for (size_t i = 0; i < sizeof folders / sizeof folders[0] && file < 0; i++) {
        file = folders[i] ? descriptor_adopt(system_open(folders[i], O_TMPFILE | O_RDWR)) : -1;
    }
    backing.spilled.start = usable_bytes;
}

void recording_touch_history(size_t bytes)
{
    backing.resident_history_bytes += bytes;
    if (backing.resident_history_bytes < RESIDENT_HISTORY_BYTES) {
        return;
    }
    backing.resident_history_bytes = 0;
    release(backing.first_history, SIZE_MAX);
    lock_acquire(&lock);
    if (settled && !backing.has_tried_spilling && !descriptor_is_ours(file)) {
        start_spilling();
    }
    lock_release(&lock);
}

void *recording_append_history(size_t bytes)
{
    void *record = recording_append(bytes);

    if (record) {
        backing.first_history =
            backing.first_history ? backing.first_history : recording_ref_of(record);
        backing.history_bytes += bytes;
        recording_touch_history(bytes);
    }
    return record;
}

size_t recording_bytes_besides_history(void)
{
    size_t history_bytes = backing.history_bytes;

    return __atomic_load_n(&recording->used_bytes, __ATOMIC_RELAXED) - history_bytes;
}

void recording_send(int descriptor, size_t start, size_t end)
{
    for (size_t next; start < end; start = next) {
        next = round_up(start + 1, RESIDENT_HISTORY_BYTES);
        next = next < end ? next : end;
        if (!system_write_all(descriptor, (char *)recording + start, next - start)) {
            return;
        }
        release(start, next);
    }
}

bool recording_is_half_full(void)
{
    return __atomic_load_n(&recording->used_bytes, __ATOMIC_RELAXED) > reserved_bytes / 2;
}

record_ref recording_publish(void *record, enum record_type type)
{
    struct record_head *head = record;

    __atomic_store_n(&head->type, type, __ATOMIC_RELEASE);
    return recording_ref_of(record);
}

record_ref recording_add_text(enum text_role role, const char *text)
{
    size_t bytes = strlen(text) + 1;
    record_ref ref = 0;
    bool held = recording_hold();
    struct record_text *record = recording_append(sizeof *record + bytes);

    if (record) {
        record->role = role;
        memcpy(record->text, text, bytes - 1);
        ref = recording_publish(record, RECORD_TEXT);
    }
    recording_let_go(held);
    return ref;
}

void recording_set_flag(enum recording_flag flag)
{
    bool held = recording_hold();

    __atomic_fetch_or(&recording->flags, flag, __ATOMIC_SEQ_CST);
    recording_let_go(held);
}

void recording_clear_flag(enum recording_flag flag)
{
    bool held = recording_hold();

    __atomic_fetch_and(&recording->flags, ~(uint32_t)flag, __ATOMIC_SEQ_CST);
    recording_let_go(held);
}

void recording_heartbeat(void)
{
    double ns_per_tick = clock_ns_per_tick();

    __atomic_store(&recording->ns_per_tick, &ns_per_tick, __ATOMIC_RELAXED);
    __atomic_store_n(&recording->last_ticks, clock_ticks(), __ATOMIC_RELAXED);
}
