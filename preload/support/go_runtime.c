#include "preload/support/go_runtime.h"

#include "preload/support/segments.h"

#include <link.h>
#include <string.h>

/* The type and name of the ELF note that holds Go's build id. */
static const char note_mark[] = {4, 0, 0, 0, 'G', 'o', 0, 0};

static int has_go_handler(struct dl_phdr_info *module, size_t size, void *action)
{
    uintptr_t handler = (uintptr_t)((const struct sigaction *)action)->sa_sigaction;
    bool is_go = false;

    (void)size;
    if (!segments_find(module->dlpi_phdr, module->dlpi_phnum, PT_LOAD,
                       handler - module->dlpi_addr)) {
        return false;
    }
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        is_go |= segment->p_type == PT_NOTE &&
                 memmem((const void *)(module->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                        note_mark, sizeof note_mark);
    }
    return is_go;
}

bool go_runtime_owns(const struct sigaction *action)
{
    const int flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    struct sigaction copy = *action;

    return (action->sa_flags & flags) == flags && sigismember(&action->sa_mask, SIGSEGV) &&
           dl_iterate_phdr(has_go_handler, &copy) != 0;
}
