#include "preload/intercept/loaded_module.h"

#include "preload/support/dynamic_section.h"
#include "preload/support/machine.h"
#include "preload/support/segments.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_SEGMENTS = 64
};

struct search {
    uintptr_t address;
    struct loaded_module *module;
};

static Elf64_Dyn *dynamic_entry(const struct loaded_module *module, Elf64_Sxword tag)
{
    Elf64_Dyn *entry = module->dynamic;

    while (entry->d_tag != tag && entry->d_tag != DT_NULL) {
        entry++;
    }
    return entry;
}

static struct dynamic_section section_of(const struct loaded_module *module)
{
    return (struct dynamic_section){module->dynamic, module->bias};
}

static void find_relocations(struct loaded_module *module)
{
    struct dynamic_section section = section_of(module);
    Elf64_Rela *others = dynamic_section_address(section, DT_RELA);
    size_t other_count = dynamic_section_number(section, DT_RELASZ) / sizeof *others;
    /* These come first, have no symbol, and may be millions. */
    size_t relative_count = dynamic_section_number(section, DT_RELACOUNT);

    module->calls = dynamic_section_address(section, DT_JMPREL);
    module->call_count = dynamic_section_number(section, DT_PLTRELSZ) / sizeof *module->calls;
    if (other_count > relative_count) {
        module->others = others + relative_count;
        module->other_count = other_count - relative_count;
    }
}

struct loaded_module loaded_module_from(const struct dl_phdr_info *information)
{
    struct loaded_module module = {
        .name = information->dlpi_name[0] ? basename(information->dlpi_name)
                                          : program_invocation_short_name,
        .bias = information->dlpi_addr,
        .segments = information->dlpi_phdr,
        .segment_count =
            information->dlpi_phnum < MAX_SEGMENTS ? information->dlpi_phnum : MAX_SEGMENTS,
    };

    module.dynamic = dynamic_section_of(information).entries;
    module.symbols = dynamic_section_address(section_of(&module), DT_SYMTAB);
    module.names = dynamic_section_address(section_of(&module), DT_STRTAB);
    find_relocations(&module);
    return module;
}

static const Elf64_Phdr *segment_at(const struct loaded_module *module, uint32_t type,
                                    uintptr_t address)
{
    return segments_find(module->segments, module->segment_count, type, address - module->bias);
}

bool loaded_module_holds(const struct loaded_module *module, uintptr_t address)
{
    return segment_at(module, PT_LOAD, address) != NULL;
}

const void *loaded_module_unwind_index(const struct loaded_module *module)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        if (module->segments[i].p_type == PT_GNU_EH_FRAME) {
            return (const void *)(module->bias + module->segments[i].p_vaddr);
        }
    }
    return NULL;
}

const void *loaded_module_end_of_segment(const struct loaded_module *module, const void *address)
{
    const Elf64_Phdr *segment = segment_at(module, PT_LOAD, (uintptr_t)address);

    return segment ? (const void *)(module->bias + segment->p_vaddr + segment->p_filesz) : NULL;
}

static int visit_module(struct dl_phdr_info *information, size_t size, void *argument)
{
    const struct search *search = argument;
    struct loaded_module outline = {
        .bias = information->dlpi_addr,
        .segments = information->dlpi_phdr,
        .segment_count = information->dlpi_phnum,
    };

    (void)size;
    if (!loaded_module_holds(&outline, search->address)) {
        return 0;
    }
    *search->module = loaded_module_from(information);
    return 1;
}

bool loaded_module_find(uintptr_t address, struct loaded_module *module)
{
    return dl_iterate_phdr(visit_module, &(struct search){address, module}) != 0;
}

bool loaded_module_defines(const struct loaded_module *module, const char *name)
{
    return dynamic_section_find(section_of(module), name, NULL) != NULL;
}

static bool describe_import(const struct loaded_module *module, Elf64_Rela *relocation,
                            struct import *import)
{
    uint32_t type = ELF64_R_TYPE(relocation->r_info);

    if (type != MACHINE_RELOCATION_CALL && type != MACHINE_RELOCATION_ADDRESS &&
        type != MACHINE_RELOCATION_POINTER) {
        return false;
    }
    const Elf64_Sym *symbol = &module->symbols[ELF64_R_SYM(relocation->r_info)];
    int kind = ELF64_ST_TYPE(symbol->st_info);
    *import = (struct import){
        .name = module->names + symbol->st_name,
        .symbol = symbol,
        .slot = (uintptr_t *)(module->bias + relocation->r_offset),
        .relocation = relocation,
        .type = type,
    };
    return symbol->st_name != 0 &&
           (kind == STT_FUNC || kind == STT_GNU_IFUNC || kind == STT_NOTYPE);
}

bool loaded_module_next_import(const struct loaded_module *module, size_t *position,
                               struct import *import)
{
    while (module->symbols && *position < module->call_count + module->other_count) {
        size_t number = (*position)++;
        bool is_call = number < module->call_count;
        Elf64_Rela *relocation =
            is_call ? &module->calls[number] : &module->others[number - module->call_count];
        /* Some linkers count the first table as part of the second. */
        bool is_repeated = !is_call && ELF64_R_TYPE(relocation->r_info) == MACHINE_RELOCATION_CALL;
        if (!is_repeated && describe_import(module, relocation, import)) {
            return true;
        }
    }
    return false;
}

/* Code stays executable throughout, since another thread may be running it. */
static bool protect(const struct loaded_module *module, const Elf64_Phdr *segment, bool writable)
{
    uintptr_t page_mask = (uintptr_t)getpagesize() - 1;
    uintptr_t start = module->bias + segment->p_vaddr;
    uintptr_t end = start + segment->p_memsz;
    int protection =
        PROT_READ | (writable ? PROT_WRITE : 0) | (segment->p_flags & PF_X ? PROT_EXEC : 0);

    start &= ~page_mask;
    /* The loader protects only whole pages of what it has relocated. */
    end = (segment->p_type == PT_GNU_RELRO ? end : end + page_mask) & ~page_mask;
    return mprotect((void *)start, end - start, protection) == 0;
}

bool loaded_module_unlock(struct loaded_module *module, const void *address)
{
    const Elf64_Phdr *segment = segment_at(module, PT_GNU_RELRO, (uintptr_t)address);

    if (!segment) {
        segment = segment_at(module, PT_LOAD, (uintptr_t)address);
        if (!segment || segment->p_flags & PF_W) {
            return segment != NULL;
        }
    }
    uint64_t bit = (uint64_t)1 << (segment - module->segments);
    if (!(module->unlocked & bit) && protect(module, segment, true)) {
        module->unlocked |= bit;
    }
    return module->unlocked & bit;
}

void loaded_module_lock(struct loaded_module *module)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        if (module->unlocked >> i & 1) {
            protect(module, &module->segments[i], false);
        }
    }
    module->unlocked = 0;
}

void loaded_module_redefine(const struct loaded_module *module, const Elf64_Sym *symbol,
                            uintptr_t function)
{
    Elf64_Sym *writable = (Elf64_Sym *)symbol;

    writable->st_info = (unsigned char)ELF64_ST_INFO(ELF64_ST_BIND(symbol->st_info), STT_FUNC);
    __atomic_store_n(&writable->st_value, function - module->bias, __ATOMIC_RELEASE);
}

/* The value of the entry that ends the dynamic section. */
uint64_t *loaded_module_spare_word(const struct loaded_module *module)
{
    return module->dynamic ? &dynamic_entry(module, DT_NULL)->d_un.d_val : NULL;
}
