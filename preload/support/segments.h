/* Which of a loaded module's segments an address lies in. */
#ifndef PRELOAD_SUPPORT_SEGMENTS_H
#define PRELOAD_SUPPORT_SEGMENTS_H

#include <elf.h>
#include <stddef.h>

/* `offset` is the address less the module's bias. NULL if no segment of that type holds it. */
static inline const Elf64_Phdr *segments_find(const Elf64_Phdr *segments, size_t count,
                                              uint32_t type, uintptr_t offset)
{
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_type == type && offset - segments[i].p_vaddr < segments[i].p_memsz) {
            return &segments[i];
        }
    }
    return NULL;
}

#endif
