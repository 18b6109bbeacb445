#include "preload/support/loader_error.h"

#include "preload/support/dynamic_section.h"
#include "preload/support/system.h"

#include <dlfcn.h>
#include <stdatomic.h>

/* Takes the place of libc's variable where that is not found. */
static THREAD_LOCAL struct loader_error *spare;
/* From `spare` to libc's variable, which is the same in every thread. */
static _Atomic uintptr_t distance;

static int find_variable(struct dl_phdr_info *module, size_t size, void *unused)
{
    const Elf64_Sym *symbol =
        dynamic_section_find(dynamic_section_of(module), "__libc_dlerror_result", NULL);

    (void)size;
    (void)unused;
    if (symbol && module->dlpi_tls_data && ELF64_ST_TYPE(symbol->st_info) == STT_TLS &&
        symbol->st_size == sizeof(void *)) {
        distance = (uintptr_t)module->dlpi_tls_data + symbol->st_value - (uintptr_t)&spare;
    }
    return symbol != NULL;
}

/* Not by dlsym, which would free the text. Threads that race here find the same. */
static struct loader_error **variable(void)
{
    static atomic_bool was_sought;

    if (!was_sought) {
        dl_iterate_phdr(find_variable, NULL);
        was_sought = true;
    }
    return (struct loader_error **)((uintptr_t)&spare + distance);
}

struct loader_error *loader_error_set_aside(void)
{
    struct loader_error *error = *variable();

    *variable() = NULL;
    return error;
}

void loader_error_put_back(struct loader_error *error)
{
    /* The first call returns our text, and only the next one frees it. */
    while (dlerror()) {
    }
    *variable() = error;
}
