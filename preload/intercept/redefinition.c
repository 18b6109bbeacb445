/*
 * A runtime's own table of symbols is made to point to our entries. So the loader still decides who
 * finds which function, by scope and version, whether it binds lazily, loads another library or
 * answers dlsym. Only the words that it has filled already need to be changed one by one.
 */
#include "preload/intercept/redefinition.h"

#include "preload/intercept/interceptor.h"
#include "preload/intercept/loaded_module.h"
#include "preload/session/session.h"
#include "preload/state/notes.h"
#include "preload/support/segments.h"
#include "preload/unwind/loader_list.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

extern struct interceptor __start_profshim_interceptors[];
extern struct interceptor __stop_profshim_interceptors[];

#define FOR_EACH_INTERCEPTOR(each)                                                                 \
    for (struct interceptor * (each) = __start_profshim_interceptors;                              \
         (each) != __stop_profshim_interceptors; (each)++)

/* The loader appends to its list, so the new modules are the last. */
struct scan {
    uintptr_t code;
    size_t module_count;
    size_t position_of_code;
    size_t first_new;
    /* Where the new runtimes' functions lie. Empty if `high` is 0. */
    uintptr_t low;
    uintptr_t high;
    /* The first library that could not be changed. */
    char refused[NAME_MAX + 1];
    bool lacks_entries;
};

struct pass {
    struct scan *scan;
    void (*visit)(struct scan *, struct loaded_module *);
    size_t position;
};

/* The loader's lock on its list guards these. */
static uint64_t loads_seen;
static uint64_t load_number;

static void hash_names(void)
{
    FOR_EACH_INTERCEPTOR (interceptor) {
        interceptor->hash = symbol_hash(interceptor->symbol);
    }
}

static bool is_in_use(const struct intercepted *intercepted, uintptr_t entry)
{
    struct loaded_module module;

    return loaded_module_find((uintptr_t)intercepted->definition, &module) &&
           module.dynamic == intercepted->library.entries &&
           module.bias + intercepted->definition->st_value == entry;
}

/* Nothing tells when a library is unloaded, so its entries are looked for only when needed. */
static uintptr_t add_entry(struct scan *scan, struct intercepted intercepted)
{
    uintptr_t entry = interceptor_add(intercepted);

    if (entry == 0 && !scan->lacks_entries) {
        interceptor_release(is_in_use);
        entry = interceptor_add(intercepted);
        scan->lacks_entries = entry == 0;
    }
    return entry;
}

static bool unlock(struct scan *scan, struct loaded_module *module, const void *address)
{
    bool is_unlocked = loaded_module_unlock(module, address);

    if (!is_unlocked && scan->refused[0] == '\0') {
        snprintf(scan->refused, sizeof scan->refused, "%s", module->name);
    }
    return is_unlocked;
}

static void redefine(struct scan *scan, struct loaded_module *module, struct intercepted wanted)
{
    int type = ELF64_ST_TYPE(wanted.definition->st_info);

    if ((type != STT_FUNC && type != STT_GNU_IFUNC) ||
        interceptor_at(module->bias + wanted.definition->st_value) ||
        !unlock(scan, module, wanted.definition)) {
        return;
    }
    uintptr_t target = dynamic_section_function(wanted.library, wanted.definition);
    wanted.target = (const void *)target;
    uintptr_t entry = target ? add_entry(scan, wanted) : 0;
    if (entry) {
        loaded_module_redefine(module, wanted.definition, entry);
        scan->low = target < scan->low ? target : scan->low;
        scan->high = target > scan->high ? target : scan->high;
    }
}

static void redefine_functions(struct scan *scan, struct loaded_module *module)
{
    struct intercepted wanted = {.library = {module->dynamic, module->bias},
                                 .load_number = ++load_number};
    struct symbol_table table = dynamic_section_symbols(wanted.library);

    /* The program's calls of a runtime that is linked into it do not pass through the loader. */
    if (loaded_module_holds(module, getauxval(AT_PHDR))) {
        return;
    }
    FOR_EACH_INTERCEPTOR (interceptor) {
        wanted.wrapper = interceptor->wrapper;
        while (!interceptor->runtime->is_left_out &&
               (wanted.definition = symbol_table_find(
                    &table, interceptor->symbol, interceptor->hash, wanted.definition)) != NULL) {
            if (!interceptor->marker || loaded_module_defines(module, interceptor->marker)) {
                redefine(scan, module, wanted);
            }
        }
    }
}

bool has_interceptor(const char *function)
{
    uint32_t hash = symbol_hash(function);

    FOR_EACH_INTERCEPTOR (interceptor) {
        if (interceptor->hash == hash && !interceptor->runtime->is_left_out &&
            strcmp(interceptor->symbol, function) == 0) {
            return true;
        }
    }
    return false;
}

/* By name as well, since a runtime may give one function several. 0 if it is not intercepted. */
static uintptr_t entry_for(const char *name, uintptr_t target)
{
    struct loaded_module library;
    const Elf64_Sym *symbol = NULL;

    if (!loaded_module_find(target, &library)) {
        return 0;
    }
    struct dynamic_section section = {library.dynamic, library.bias};
    while ((symbol = dynamic_section_find(section, name, symbol)) != NULL) {
        const struct intercepted *intercepted = interceptor_at(library.bias + symbol->st_value);
        if (intercepted && (uintptr_t)intercepted->target == target) {
            return library.bias + symbol->st_value;
        }
    }
    return 0;
}

static void rebind_imports(struct scan *scan, struct loaded_module *module)
{
    struct import import;

    for (size_t position = 0; loaded_module_next_import(module, &position, &import);) {
        uintptr_t target = 0;
        /* A pointer in a packed structure is not aligned. */
        memcpy(&target, import.slot, sizeof target);
        uintptr_t entry =
            target >= scan->low && target <= scan->high && has_interceptor(import.name)
                ? entry_for(import.name, target)
                : 0;
        if (entry && unlock(scan, module, import.slot)) {
            memcpy(import.slot, &entry, sizeof entry);
        }
    }
}

static int visit_if_new(struct dl_phdr_info *information, size_t size, void *argument)
{
    struct pass *pass = argument;

    (void)size;
    if (pass->position++ >= pass->scan->first_new) {
        struct loaded_module module = loaded_module_from(information);
        pass->visit(pass->scan, &module);
        loaded_module_lock(&module);
    }
    return 0;
}

static int count_module(struct dl_phdr_info *information, size_t size, void *argument)
{
    struct scan *scan = argument;

    (void)size;
    if (segments_find(information->dlpi_phdr, information->dlpi_phnum, PT_LOAD,
                      scan->code - information->dlpi_addr)) {
        scan->position_of_code = scan->module_count;
    }
    scan->module_count++;
    return 0;
}

/* It is called for the first module only, and so holds the list still for its own passes. */
static int scan_list(struct dl_phdr_info *first, size_t size, void *argument)
{
    struct scan *scan = argument;
    /* Too many if some were unloaded again, but a second search of a library changes nothing. */
    uint64_t new_count = first->dlpi_adds - loads_seen;

    (void)size;
    if (new_count == 0) {
        return 1;
    }
    if (loads_seen == 0) {
        hash_names();
    }
    dl_iterate_phdr(count_module, scan);
    scan->first_new = new_count < scan->module_count ? scan->module_count - new_count : 0;
    /* Otherwise another thread is loading them, and may not have relocated them yet. */
    if (scan->position_of_code >= scan->first_new) {
        loads_seen = first->dlpi_adds;
        dl_iterate_phdr(visit_if_new, &(struct pass){scan, redefine_functions, 0});
    }
    if (scan->high != 0) {
        dl_iterate_phdr(visit_if_new, &(struct pass){scan, rebind_imports, 0});
    }
    return 1;
}

void redefine_in_new_modules(uintptr_t code)
{
    struct scan scan = {.code = code, .low = UINTPTR_MAX};

    loader_list_visit(scan_list, &scan);
    if (scan.refused[0] != '\0' && session_start()) {
        NOTE_ONCE("some calls of CUDA or OpenACC are seen only through CUPTI: the memory of %s "
                  "cannot be changed; check `ulimit -v` and the system's security policy",
                  scan.refused);
    }
    if (scan.lacks_entries && session_start()) {
        NOTE_ONCE("some calls of CUDA or OpenACC are seen only through CUPTI: the loaded copies of "
                  "their libraries define over %d of the measured functions",
                  INTERCEPTOR_ENTRY_COUNT);
    }
}
