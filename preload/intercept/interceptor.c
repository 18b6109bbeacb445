#include "preload/intercept/interceptor.h"

#include "preload/support/segments.h"
#include "preload/unwind/loader_list.h"

#include <dlfcn.h>
#include <string.h>

_Static_assert(sizeof(struct intercepted) == INTERCEPTED_BYTES, "the entries' code relies on it");

extern const char interceptor_entries[];
/* One for each entry. A free one has no target, and none before `first_free` is free. */
struct intercepted interceptor_callees[INTERCEPTOR_ENTRY_COUNT];
static uint32_t first_free;

static uintptr_t address_of(uint32_t number)
{
    return (uintptr_t)interceptor_entries + (uintptr_t)number * INTERCEPTOR_ENTRY_BYTES;
}

uintptr_t interceptor_add(struct intercepted intercepted)
{
    while (first_free < INTERCEPTOR_ENTRY_COUNT && interceptor_callees[first_free].target) {
        first_free++;
    }
    if (first_free == INTERCEPTOR_ENTRY_COUNT) {
        return 0;
    }
    interceptor_callees[first_free] = intercepted;
    return address_of(first_free);
}

void interceptor_release(bool (*is_in_use)(const struct intercepted *, uintptr_t entry))
{
    for (uint32_t number = 0; number < INTERCEPTOR_ENTRY_COUNT; number++) {
        if (interceptor_callees[number].target &&
            !is_in_use(&interceptor_callees[number], address_of(number))) {
            interceptor_callees[number].target = NULL;
        }
    }
    first_free = 0;
}

const struct intercepted *interceptor_at(uintptr_t address)
{
    uintptr_t number = (address - address_of(0)) / INTERCEPTOR_ENTRY_BYTES;

    return number < INTERCEPTOR_ENTRY_COUNT ? &interceptor_callees[number] : NULL;
}

static void *original_of(uintptr_t address)
{
    const struct intercepted *intercepted = interceptor_at(address);

    return (void *)(intercepted ? (uintptr_t)intercepted->target : address);
}

void *interceptor_find_original(void *library, const char *name)
{
    return original_of((uintptr_t)dlsym(library, name));
}

const void *interceptor_find_beside(const struct intercepted *callee, const char *name)
{
    const Elf64_Sym *symbol = dynamic_section_find(callee->library, name, NULL);

    return symbol ? original_of(dynamic_section_function(callee->library, symbol)) : NULL;
}

struct search {
    uintptr_t code;
    const char *library;
    bool is_found;
};

/* Wheels rename what they bundle, as in libgomp-a34b3233.so.1. */
static bool is_named(const char *path, const char *library)
{
    const char *name = basename(path);
    size_t length = strlen(library);

    return strncmp(name, library, length) == 0 && (name[length] == '.' || name[length] == '-') &&
           !strstr(name, "-plugin-");
}

static int check_if_holder(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct search *search = argument;

    (void)size;
    if (!segments_find(module->dlpi_phdr, module->dlpi_phnum, PT_LOAD,
                       search->code - module->dlpi_addr)) {
        return 0;
    }
    search->is_found = is_named(module->dlpi_name, search->library);
    return 1;
}

bool interceptor_is_in_library(const void *code, const char *library)
{
    struct search search = {.code = (uintptr_t)code, .library = library};

    loader_list_visit(check_if_holder, &search);
    return search.is_found;
}
