#include "preload/core/interceptor.h"

#include "preload/support/dynamic_section.h"
#include "preload/support/libc.h"
#include "preload/support/segments.h"
#include "preload/unwind/loader_list.h"
#include "preload/unwind/modules.h"

#include <errno.h>
#include <string.h>

/* The target for callers in one stretch of code. Never freed, since readers take no lock. */
struct binding {
    uintptr_t start;
    uintptr_t end;
    const void *_Atomic target;
    _Atomic uint64_t epoch;
    /* How many modules the loader had removed when the target was found. */
    _Atomic uint64_t removals;
    struct binding *next;
};

struct search {
    uintptr_t caller;
    const char *library;
    /* Optional. */
    const char *symbol;
    /* What was found. The names are the loader's. */
    uintptr_t start;
    uintptr_t end;
    const char *caller_path;
    const char *library_path;
    uint64_t removals;
    bool is_past_shim;
    /* The symbol in the library, and whether some other module may have a claim to it. */
    const void *definition;
    bool is_contested;
};

/* Wheels rename what they bundle, as in libgomp-a34b3233.so.1. */
static bool is_named(const char *path, const char *library)
{
    const char *name = basename(path);
    size_t length = strlen(library);

    return strncmp(name, library, length) == 0 && (name[length] == '.' || name[length] == '-') &&
           !strstr(name, "-plugin-");
}

static const Elf64_Phdr *segment_holding(const struct dl_phdr_info *module, uintptr_t address)
{
    return segments_find(module->dlpi_phdr, module->dlpi_phnum, PT_LOAD,
                         address - module->dlpi_addr);
}

static void look_for_definition(struct search *search, const struct dl_phdr_info *module)
{
    struct dynamic_section section = dynamic_section_of(module);
    const Elf64_Sym *symbol = NULL;

    search->is_contested |= !dynamic_section_address(section, DT_GNU_HASH);
    while ((symbol = dynamic_section_find(section, search->symbol, symbol)) != NULL) {
        search->is_contested |= search->definition || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
                                !is_named(module->dlpi_name, search->library);
        search->definition = (const void *)(section.bias + symbol->st_value);
    }
}

static int visit_module(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct search *search = argument;
    const Elf64_Phdr *segment = segment_holding(module, search->caller);

    (void)size;
    search->removals = module->dlpi_subs;
    if (!search->library_path && is_named(module->dlpi_name, search->library)) {
        search->library_path = module->dlpi_name;
    }
    if (segment) {
        search->start = module->dlpi_addr + segment->p_vaddr;
        search->end = search->start + segment->p_memsz;
        search->caller_path = module->dlpi_name;
    }
    if (search->symbol && search->is_past_shim) {
        look_for_definition(search, module);
    }
    search->is_past_shim |= segment_holding(module, (uintptr_t)visit_module) != NULL;
    return 0;
}

bool interceptor_is_in_library(const void *code, const char *library)
{
    struct search search = {.caller = (uintptr_t)code, .library = library};

    loader_list_visit(visit_module, &search);
    return search.caller_path && is_named(search.caller_path, library);
}

/* Searches a loaded library and what it depends on. The program itself has the path "". */
static const void *find_through(const char *path, const char *symbol)
{
    void *handle = path && path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    const void *function = NULL;
    Dl_info found;
    Dl_info shim;

    if (handle) {
        function = dlsym(handle, symbol);
        libc()->dlclose(handle);
    }
    bool is_ours =
        dladdr(function, &found) && dladdr(symbol, &shim) && found.dli_fbase == shim.dli_fbase;
    return is_ours ? NULL : function;
}

/* From a file name such as libcudart.so.12.9.79; 0 if it has none. */
static long major_version(const void *function)
{
    Dl_info place;
    const char *suffix =
        dladdr(function, &place) ? strstr(basename(place.dli_fname), ".so.") : NULL;

    return suffix ? strtol(suffix + strlen(".so."), NULL, 10) : 0;
}

static const void *ask_loader(const struct intercepted *intercepted, const struct search *search)
{
    const void *next = dlsym(RTLD_NEXT, intercepted->symbol);

    /* Another wrapper comes before the real library, as it would without us. */
    if (next && !interceptor_is_in_library(next, intercepted->library)) {
        return next;
    }
    /* A plugin's own copy serves it, unless the same version is also there for all to use. */
    const void *linked = find_through(search->caller_path, intercepted->symbol);
    if (linked && (!next || major_version(linked) != major_version(next))) {
        return linked;
    }
    /* After a tail call, the return address lies in a module that never linked the library. */
    return next ? next : find_through(search->library_path, intercepted->symbol);
}

/*
 * dlsym forgets the program's dlerror, and waits for any constructor or destructor that is running,
 * which may be waiting for this thread. So the loader is asked only when there is a choice.
 */
static const void *resolve(const struct intercepted *intercepted, const struct search *search)
{
    if (!search->is_contested) {
        return search->definition;
    }
    const void *target = ask_loader(intercepted, search);
    dlerror();
    return target;
}

static COLD const void *bind_caller(struct intercepted *intercepted, const void *caller,
                                    uint64_t epoch)
{
    int saved_errno = errno;
    struct search search = {.caller = (uintptr_t)caller,
                            .library = intercepted->library,
                            .symbol = intercepted->symbol};

    search.start = search.caller;
    search.end = search.caller + 1;
    loader_list_visit(visit_module, &search);

    struct binding *binding = intercepted->bindings;
    while (binding && (binding->start != search.start || binding->end != search.end)) {
        binding = binding->next;
    }
    const void *target = binding && binding->removals == search.removals ? binding->target : NULL;
    if (!target) {
        target = resolve(intercepted, &search);
    }
    if (target && !binding && (binding = calloc(1, sizeof *binding)) != NULL) {
        binding->start = search.start;
        binding->end = search.end;
        binding->next = intercepted->bindings;
        while (!atomic_compare_exchange_weak(&intercepted->bindings, &binding->next, binding)) {
        }
    }
    if (target && binding) {
        binding->target = target;
        binding->removals = search.removals;
        binding->epoch = epoch;
    }
    errno = saved_errno;
    return target;
}

const void *interceptor_target(struct intercepted *intercepted, const void *caller)
{
    uint64_t epoch = modules_epoch();

    for (const struct binding *binding = intercepted->bindings; binding; binding = binding->next) {
        if ((uintptr_t)caller >= binding->start && (uintptr_t)caller < binding->end &&
            binding->epoch == epoch) {
            return binding->target;
        }
    }
    return bind_caller(intercepted, caller, epoch);
}
