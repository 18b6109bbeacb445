#include "preload/counters/papi_storage.h"

#include "preload/support/dynamic_section.h"
#include "preload/support/libc.h"

#include <string.h>

/* glibc has about 150 bytes. */
static char shared_copy[1024];
static size_t storage_bytes;
/* errno is the one variable whose place is known, both in a thread and within the storage. */
static int *(*errno_location)(void);
static size_t errno_offset;

void papi_storage_find(void *library)
{
    struct link_map *map = NULL;
    Dl_info module;

    if (!LOAD_FUNCTION(errno_location, library, "__errno_location") ||
        !dladdr1((void *)(uintptr_t)errno_location, &module, (void **)&map, RTLD_DL_LINKMAP)) {
        return;
    }
    const Elf64_Sym *symbol =
        dynamic_section_find((struct dynamic_section){map->l_ld, map->l_addr}, "errno", NULL);
    const Elf64_Ehdr *header = module.dli_fbase;
    const Elf64_Phdr *segments = (const void *)((const char *)header + header->e_phoff);

    for (size_t i = 0; symbol && i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_TLS && segments[i].p_memsz <= sizeof shared_copy) {
            /* What a new thread starts with. */
            memcpy(shared_copy, (void *)(map->l_addr + segments[i].p_vaddr), segments[i].p_filesz);
            storage_bytes = segments[i].p_memsz;
            errno_offset = symbol->st_value;
        }
    }
}

void papi_storage_swap(void)
{
    char *own = storage_bytes > 0 ? (char *)errno_location() - errno_offset : NULL;

    for (size_t i = 0; i < storage_bytes; i++) {
        char byte = own[i];
        own[i] = shared_copy[i];
        shared_copy[i] = byte;
    }
}
