#include "preload/support/imports.h"

#include "preload/support/dynamic_section.h"
#include "preload/support/machine.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The page stays writable: it may be shared with the library's data. */
static bool overwrite(uintptr_t slot, uintptr_t value)
{
    uintptr_t page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);

    if (mprotect((void *)(slot & ~(page_bytes - 1)), page_bytes, PROT_READ | PROT_WRITE) != 0) {
        return false;
    }
    *(uintptr_t *)slot = value;
    return true;
}

static bool redirect_in_table(struct dynamic_section section, Elf64_Sxword table_tag,
                              Elf64_Sxword size_tag, const char *name, uintptr_t replacement)
{
    const Elf64_Sym *symbols = dynamic_section_address(section, DT_SYMTAB);
    const char *names = dynamic_section_address(section, DT_STRTAB);
    const Elf64_Rela *table = dynamic_section_address(section, table_tag);
    size_t count = dynamic_section_number(section, size_tag) / sizeof *table;
    bool redirected = false;

    if (!symbols || !names || !table) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t type = ELF64_R_TYPE(table[i].r_info);
        const char *imported = names + symbols[ELF64_R_SYM(table[i].r_info)].st_name;
        if ((type == MACHINE_RELOCATION_CALL || type == MACHINE_RELOCATION_ADDRESS) &&
            strcmp(imported, name) == 0) {
            redirected |= overwrite(section.bias + table[i].r_offset, replacement);
        }
    }
    return redirected;
}

bool imports_redirect(void *library, const char *name, uintptr_t replacement)
{
    struct link_map *map = NULL;

    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) {
        return false;
    }
    struct dynamic_section section = {map->l_ld, map->l_addr};
    bool as_call = redirect_in_table(section, DT_JMPREL, DT_PLTRELSZ, name, replacement);
    bool as_address = redirect_in_table(section, DT_RELA, DT_RELASZ, name, replacement);
    return as_call || as_address;
}
