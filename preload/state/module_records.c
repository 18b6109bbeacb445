#include "preload/state/module_records.h"

#include "preload/state/notes.h"
#include "preload/state/recording.h"
#include "preload/support/lock.h"
#include "preload/unwind/module_file.h"
#include "preload/unwind/rules.h"

#include <string.h>

enum {
    /* Limits on all copies together: for unloaded files that are still there, and for lost ones. */
    PRECAUTION_BYTES = 2 << 20,
    MID_RUN_BYTES = 6 << 20,
    AT_EXIT_BYTES = 160 << 20,
    FIRST_CHECK_NS = 50 * 1000 * 1000,
    /* Each wait is longer than the last by this part of it. */
    CHECK_SLOWDOWN = 8,
};

enum copy_state {
    NOT_COPIED,
    /* There was no room for more than its symbols, if for those. */
    PARTLY_COPIED,
    COPIED,
};

static _Atomic record_ref records[MODULES_MAX];

/* Covers the rest. While it is held, no dlclose can begin. */
static struct lock lock = LOCK_INITIALISER;
static uint8_t copy_states[MODULES_MAX];
static uint64_t copied_bytes;
static uint64_t check_interval_ns = FIRST_CHECK_NS;
static _Atomic uint64_t next_check_ns;

static COLD void add_record(uint16_t number, const struct module *module)
{
    record_ref path = recording_add_text(TEXT_NAME, module->path);
    struct record_module *record = path ? recording_append(sizeof *record) : NULL;
    record_ref none = 0;

    if (!record) {
        return;
    }
    record->path = path;
    record->build_id_bytes = module->build_id_bytes;
    memcpy(record->build_id, module->build_id, sizeof record->build_id);
    record->file_bytes = module->identity.bytes;
    record->file_modified_ns = module->identity.modified_ns;
    record->file_changed_ns = module->identity.changed_ns;
    /* If two threads race, one's record goes unused. */
    atomic_compare_exchange_strong(&records[number], &none,
                                   recording_publish(record, RECORD_MODULE));
}

record_ref module_records_add(uint16_t number)
{
    const struct module *module = modules_get(number);

    if (module->path[0] == '\0' && modules_have_run_out()) {
        NOTE_ONCE("code in libraries past the first %d has no names, and call paths end there",
                  MODULES_MAX_FILES);
    }
    if (records[number] == 0 && module->path[0] != '\0') {
        add_record(number, module);
    }
    return records[number];
}

void module_records_forget(void)
{
    lock_reset(&lock);
    for (int number = 0; number < MODULES_MAX; number++) {
        records[number] = 0;
        copy_states[number] = NOT_COPIED;
    }
    copied_bytes = 0;
    check_interval_ns = FIRST_CHECK_NS;
    next_check_ns = 0;
}

struct copier {
    record_ref module;
    struct module_file file;
    uint64_t limit_bytes;
};

static uint64_t room_for(const struct copier *copier)
{
    return copier->limit_bytes > copied_bytes ? copier->limit_bytes - copied_bytes : 0;
}

static bool copy_piece(const struct copier *copier, uint64_t offset, uint64_t bytes)
{
    bool held = recording_hold();
    struct record_module_piece *piece =
        bytes <= room_for(copier) ? recording_append(sizeof *piece + bytes) : NULL;
    bool is_copied = piece && module_file_read(&copier->file, offset, piece->data, bytes);

    copied_bytes += piece ? bytes : 0;
    if (is_copied) {
        piece->module = copier->module;
        piece->bytes = (uint32_t)bytes;
        piece->offset = offset;
        recording_publish(piece, RECORD_MODULE_PIECE);
    }
    recording_let_go(held);
    return is_copied;
}

/* The header comes last, so that an unfinished copy is not taken for an ELF file. */
static void copy_symbols(const struct copier *copier)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    bool is_copied = module_file_read(&copier->file, 0, &header, sizeof header);

    for (unsigned i = 0; is_copied && i < header.e_shnum; i++) {
        is_copied = module_file_read(&copier->file, header.e_shoff + i * sizeof section, &section,
                                     sizeof section);
        if (is_copied && (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM ||
                          section.sh_type == SHT_STRTAB || section.sh_type == SHT_NOTE)) {
            is_copied = copy_piece(copier, section.sh_offset, section.sh_size);
        }
    }
    if (is_copied && copy_piece(copier, header.e_shoff, header.e_shnum * sizeof section)) {
        copy_piece(copier, 0, header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
    }
}

/* A whole file may take half of the room that is left, so that others still get their symbols. */
static void copy_and_close(uint16_t number, struct module_file file, uint64_t limit_bytes)
{
    struct copier copier = {records[number], file, limit_bytes};
    bool is_whole = file.bytes <= room_for(&copier) / 2 && copy_piece(&copier, 0, file.bytes);

    if (!is_whole && (copy_states[number] == NOT_COPIED || limit_bytes == AT_EXIT_BYTES)) {
        copy_symbols(&copier);
    }
    copy_states[number] = is_whole ? COPIED : PARTLY_COPIED;
    module_file_close(&file);
}

/* A new epoch, since libc unloads some libraries without passing through dlclose. */
static bool is_loaded(uint16_t number)
{
    struct frame_rule rule;

    modules_note_load();
    return rules_find(modules_get(number)->code_address, modules_epoch(), true, &rule) &&
           rule.module == number;
}

static void copy_if_gone(uint16_t number, uint64_t limit_bytes)
{
    const struct module *module = modules_get(number);
    struct module_file file;

    if (module->path[0] != '/' || module_file_state(module) != FILE_GONE) {
        return;
    }
    if (is_loaded(number) && module_file_open_gone(module, &file)) {
        copy_and_close(number, file, limit_bytes);
    } else {
        copy_states[number] = PARTLY_COPIED;
    }
}

/* The system's libraries are many, and seldom go away. They are looked for at exit only. */
static bool is_watched(uint16_t number)
{
    const char *path = modules_get(number)->path;

    return records[number] != 0 && copy_states[number] == NOT_COPIED && path[0] == '/' &&
           strncmp(path, "/usr/lib", strlen("/usr/lib")) != 0 &&
           strncmp(path, "/lib", strlen("/lib")) != 0;
}

void module_records_check_now_and_then(void)
{
    uint64_t now_ns = system_clock_ns(CLOCK_MONOTONIC_COARSE);
    uint64_t due_ns = next_check_ns;

    if (now_ns < due_ns || !atomic_compare_exchange_strong(&next_check_ns, &due_ns, UINT64_MAX)) {
        return;
    }
    if (due_ns != 0 && lock_try_acquire(&lock)) {
        for (uint16_t number = 0; number < MODULES_MAX && modules_unloading == 0; number++) {
            if (is_watched(number)) {
                copy_if_gone(number, MID_RUN_BYTES);
            }
        }
        lock_release(&lock);
    }
    check_interval_ns += check_interval_ns / CHECK_SLOWDOWN;
    next_check_ns = now_ns + check_interval_ns;
}

void module_records_check_at_exit(void)
{
    if (!lock_try_acquire(&lock)) {
        return;
    }
    for (uint16_t number = 0; number < (uint16_t)MODULES_MAX; number++) {
        bool stays_loaded = modules_unloading == 0 || modules_get(number)->is_program;
        if (records[number] != 0 && copy_states[number] != COPIED && stays_loaded) {
            copy_if_gone(number, AT_EXIT_BYTES);
        }
    }
    lock_release(&lock);
}

void module_records_before_unload(void)
{
    lock_acquire(&lock);
    /* Another dlclose that is under way could unmap what we are about to read. */
    for (uint16_t number = 0; number < MODULES_MAX && modules_unloading == 1; number++) {
        if (is_watched(number) && !modules_get(number)->is_program) {
            copy_if_gone(number, MID_RUN_BYTES);
        }
    }
    lock_release(&lock);
}

/* A plugin is often deleted or rebuilt once it has been unloaded, and then it is too late. */
void module_records_after_unload(void)
{
    struct module_file file;

    lock_acquire(&lock);
    for (uint16_t number = 0; number < (uint16_t)MODULES_MAX; number++) {
        const struct module *module = modules_get(number);
        bool is_anonymous =
            records[number] != 0 && module->build_id_bytes == 0 && !module->is_retired;
        if (!(is_watched(number) || is_anonymous) || module->is_program ||
            system_is_readable(module->start)) {
            continue;
        }
        /* Its successor may get its inode, and differ only in what is not loaded. */
        if (is_anonymous && module_file_state(module) != FILE_IN_PLACE) {
            modules_retire(number);
        }
        if (!is_watched(number)) {
            continue;
        }
        if (module_file_open_in_place(module, &file)) {
            copy_and_close(number, file, PRECAUTION_BYTES);
        } else {
            copy_states[number] = PARTLY_COPIED;
        }
    }
    lock_release(&lock);
}
