#include "preload/unwind/modules.h"

#include "preload/support/index.h"

#include <elf.h>
#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

/* All that is certain to be readable before the headers have been understood. */
enum {
    FIRST_PAGE_BYTES = 4096,
    COMPARED_ID_WORDS = 2,
};

_Atomic uint64_t modules_unload_count = 1;
_Atomic unsigned modules_unloading;

static struct module modules[MODULES_MAX];
static uint16_t module_count = MODULE_NONE + 1;
static uint16_t file_count;
static uint16_t nameless[MODULES_MAX_NAMELESS];
static unsigned nameless_seen;
static atomic_bool have_run_out;
static THREAD_LOCAL unsigned own_unloading;

void modules_begin_unload(void)
{
    own_unloading++;
    modules_unloading++;
}

void modules_end_unload(void)
{
    modules_unload_count++;
    modules_unloading--;
    own_unloading--;
}

void modules_retire(uint16_t number)
{
    modules[number].is_retired = true;
}

void modules_note_load(void)
{
    modules_unload_count++;
}

void modules_restart_in_child(void)
{
    if (modules_unloading != own_unloading) {
        modules_unload_count++;
        modules_unloading = own_unloading;
    }
}

static size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static void read_build_id(struct module *module, const Elf64_Phdr *segment)
{
    const char *notes = (const char *)(module->bias + segment->p_vaddr);
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    size_t position = 0;

    while (position + sizeof(Elf64_Nhdr) <= segment->p_filesz) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + position);
        size_t value = align_up(position + sizeof *note + note->n_namesz, alignment);
        position = align_up(value + note->n_descsz, alignment);
        if (position <= segment->p_filesz && note->n_type == NT_GNU_BUILD_ID &&
            note->n_descsz <= sizeof module->build_id && note->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            module->build_id_address = (uintptr_t)(notes + value);
            module->build_id_bytes = note->n_descsz;
            memcpy(module->build_id, notes + value, note->n_descsz);
        }
    }
}

static bool read_elf(struct module *module, uintptr_t file_start)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file_start;

    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) > FIRST_PAGE_BYTES) {
        return false;
    }
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(file_start + header->e_phoff);
    module->start = file_start;
    for (int i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type != PT_LOAD) {
            continue;
        }
        if (module->end == 0) {
            module->bias = file_start - (segments[i].p_vaddr - segments[i].p_offset);
        }
        module->end = module->bias + segments[i].p_vaddr + segments[i].p_memsz;
    }
    for (int i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_GNU_EH_FRAME) {
            module->unwind_index = module->bias + segments[i].p_vaddr;
        } else if (segments[i].p_type == PT_NOTE) {
            read_build_id(module, &segments[i]);
        }
    }
    return module->end != 0;
}

static bool holds(const struct module *module, uintptr_t pc)
{
    return pc >= module->start && pc < module->end;
}

static bool has_build_id(const struct module *module)
{
    return module->build_id_bytes >= COMPARED_ID_WORDS * sizeof(uint32_t);
}

/* The kernel compares, since another thread may unmap the word at any moment. Nobody is woken. */
static bool word_equals(uintptr_t address, uint32_t value)
{
    return syscall(SYS_futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, NULL, address, value) == 0;
}

static bool shows_build_id(const struct module *module)
{
    int saved_errno = errno;
    uintptr_t address = module->build_id_address;
    uint32_t words[COMPARED_ID_WORDS];
    bool shows = has_build_id(module);

    memcpy(words, module->build_id, sizeof words);
    for (size_t i = 0; shows && i < COMPARED_ID_WORDS; i++) {
        shows = word_equals(address + i * sizeof *words, words[i]);
    }
    errno = saved_errno;
    return shows;
}

bool modules_confirm(uint16_t number, uint64_t placement, uint64_t epoch)
{
    struct module *module = &modules[number];
    /* Read first, since it speaks of whichever placement is the latest. */
    bool is_seen = module->seen_epoch >= epoch;

    if (placement == 0 || module->placement != placement) {
        return false;
    }
    if (is_seen || module->is_program) {
        return true;
    }
    if (!shows_build_id(module) || module->placement != placement) {
        return false;
    }
    module->seen_epoch = epoch;
    return true;
}

static void identify(struct module *module)
{
    const uint64_t *words = (const uint64_t *)module->start;
    struct stat file;

    /* The path of a deleted file ends in " (deleted)", and so leads nowhere. */
    if (module->path[0] == '/' && stat(module->path, &file) == 0) {
        module->identity = file_identity_of(&file);
    }
    for (size_t i = 0; !has_build_id(module) && i < FIRST_PAGE_BYTES / sizeof *words; i++) {
        module->first_page_hash = module->first_page_hash << 32 ^
                                  index_hash((struct index_key){module->first_page_hash, words[i]});
    }
}

/* A new build often gets the inode number of the one that it replaces. */
static bool is_other_build(const struct module *one, const struct module *other)
{
    if (has_build_id(one) || has_build_id(other)) {
        return memcmp(one->build_id, other->build_id, sizeof one->build_id) != 0;
    }
    bool have_times = one->identity.inode != 0 && other->identity.inode != 0;
    return have_times ? one->identity.changed_ns != other->identity.changed_ns
                      : one->first_page_hash != other->first_page_hash;
}

static bool is_same_file(const struct module *one, const struct module *other)
{
    return !one->is_retired && one->inode == other->inode &&
           one->end - one->start == other->end - other->start && !is_other_build(one, other) &&
           one->path[0] != '\0' &&
           (one->start == other->start || strcmp(one->path, other->path) == 0);
}

/* With dlmopen, one file is loaded at several addresses at once. */
static bool is_still_mapped(const struct module *module)
{
    static struct code_mapping mapping;

    if (has_build_id(module)) {
        return shows_build_id(module);
    }
    return mappings_find_code(module->code_address, &mapping) && mapping.inode == module->inode &&
           mapping.file_start == module->start;
}

static uint16_t number_for_file(const struct module *found)
{
    uint16_t vacated = MODULE_NONE;

    for (uint16_t number = MODULE_NONE + 1; number < module_count; number++) {
        if (!is_same_file(&modules[number], found)) {
            continue;
        }
        if (modules[number].start == found->start) {
            return number;
        }
        if (vacated == MODULE_NONE && !is_still_mapped(&modules[number])) {
            vacated = number;
        }
    }
    if (vacated != MODULE_NONE) {
        return vacated;
    }
    if (file_count == MODULES_MAX_FILES) {
        have_run_out = true;
        return MODULE_NONE;
    }
    file_count++;
    modules[module_count] = *found;
    return module_count++;
}

static uint16_t number_for_nameless(void)
{
    uint16_t *number = &nameless[nameless_seen++ % MODULES_MAX_NAMELESS];

    if (*number == MODULE_NONE) {
        *number = module_count++;
    }
    return *number;
}

static void place(struct module *module, const struct module *found, uint64_t epoch)
{
    static uint64_t placements;

    module->placement = 0;
    /* Threads whose paths pass through it read these, so they are written only if it has moved. */
    if (module->start != found->start || module->end != found->end) {
        module->start = found->start;
        module->end = found->end;
        module->bias = found->bias;
    }
    module->unwind_index = found->unwind_index;
    module->code_address = found->code_address;
    module->build_id_address = found->build_id_address;
    module->seen_epoch = epoch;
    module->placement = ++placements;
}

static uint16_t discover(uintptr_t pc, uint64_t epoch)
{
    static struct code_mapping mapping;
    static struct module found;
    uint16_t number = MODULE_NONE;

    if (!mappings_find_code(pc, &mapping)) {
        return MODULE_NONE;
    }
    found = (struct module){.inode = mapping.inode, .code_address = pc};
    if (read_elf(&found, mapping.file_start) && holds(&found, pc)) {
        memcpy(found.path, mapping.path, sizeof found.path);
        found.is_program = holds(&found, getauxval(AT_ENTRY));
        identify(&found);
        number = number_for_file(&found);
    }
    if (number == MODULE_NONE) {
        found = (struct module){.start = mapping.start, .end = mapping.end};
        number = number_for_nameless();
    }
    place(&modules[number], &found, epoch);
    return number;
}

/* libc unloads some libraries, such as iconv's, without passing through dlclose. */
static bool is_still_loaded(const struct module *module)
{
    if (has_build_id(module)) {
        return shows_build_id(module);
    }
    return module->unwind_index == 0 || system_is_readable(module->unwind_index);
}

uint16_t modules_find(uintptr_t pc, uint64_t epoch)
{
    for (uint16_t number = module_count - 1; number > MODULE_NONE; number--) {
        struct module *module = &modules[number];
        if (!holds(module, pc) || !modules_confirm(number, module->placement, epoch)) {
            continue;
        }
        if (is_still_loaded(module)) {
            return number;
        }
        module->placement = 0;
        modules_unload_count++;
    }
    return discover(pc, epoch);
}

const struct module *modules_get(uint16_t number)
{
    return &modules[number];
}

bool modules_have_run_out(void)
{
    return have_run_out;
}
