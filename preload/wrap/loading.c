/*
 * Hooks each module as it is loaded. dlopen cannot be intercepted, since it looks at its caller.
 * But the start-up code that the compiler links into every module calls __gmon_start__ if there is
 * one: after relocation, before any constructor, and with the loader's lock held in a dlopen.
 */
#include "preload/core/notes.h"
#include "preload/core/session.h"
#include "preload/core/settings.h"
#include "preload/support/dynamic_section.h"
#include "preload/support/libc.h"
#include "preload/unwind/modules.h"
#include "preload/wrap/binding.h"
#include "preload/wrap/hooks.h"
#include "preload/wrap/runtimes.h"
#include "preload/wrap/selection.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>

/* A hooked module holds this and its number, which tells it from a later one at its address. */
#define MARK ((uint64_t)0x70726f66 << 32)

enum {
    MAX_MODULES = 4096
};

struct hooked_module {
    bool in_use;
    bool is_loaded;
    struct near_slots slots;
};

/* The first is not used. */
static struct hooked_module hooked[MAX_MODULES];
static bool has_begun;
static bool is_hooking;

/* What libc and the loader call, they call for us as well, and under locks of their own. */
static bool is_left_alone(const struct loaded_module *module)
{
    static const char *const patterns[] = {"libc.so*",  "libc-2.*",  "libpthread*",
                                           "libdl.so*", "ld-linux*", "libcupti.so*"};

    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        if (name_matches(patterns[i], module->name)) {
            return true;
        }
    }
    return !module->dynamic || loaded_module_holds(module, (uintptr_t)hooked) ||
           loaded_module_holds(module, getauxval(AT_SYSINFO_EHDR));
}

/* 0 if it is not hooked. */
static uint16_t number_of(const struct loaded_module *module)
{
    const uint64_t *word = loaded_module_spare_word(module);

    return word && (*word ^ MARK) < MAX_MODULES ? (uint16_t)(*word ^ MARK) : 0;
}

static int note_loaded(struct dl_phdr_info *information, size_t size, void *unused)
{
    struct loaded_module module = loaded_module_from(information);

    (void)size;
    (void)unused;
    hooked[number_of(&module)].is_loaded = true;
    return 0;
}

static void release_unloaded(void)
{
    dl_iterate_phdr(note_loaded, NULL);
    for (size_t number = 1; number < MAX_MODULES; number++) {
        struct hooked_module *module = &hooked[number];
        if (module->in_use && !module->is_loaded) {
            hooks_release((uint16_t)number);
            near_slots_free(&module->slots);
            module->in_use = false;
        } else if (module->in_use) {
            module->is_loaded = false;
        }
    }
}

static int hook_if_new(struct dl_phdr_info *information, size_t size, void *unused)
{
    struct loaded_module module = loaded_module_from(information);
    uint64_t *mark = loaded_module_spare_word(&module);
    uint16_t number = 1;

    (void)size;
    (void)unused;
    if (number_of(&module) != 0 || is_left_alone(&module)) {
        return 0;
    }
    while (number < MAX_MODULES && hooked[number].in_use) {
        number++;
    }
    if (number == MAX_MODULES) {
        NOTE_ONCE("calls from libraries past the first %d are not wrapped", MAX_MODULES - 1);
    } else if (!loaded_module_unlock(&module, mark)) {
        binding_explain_failure(&module);
    } else {
        *mark = MARK | number;
        hooked[number].in_use = true;
        hooked[number].slots = binding_hook_imports(&module, number);
        loaded_module_lock(&module);
    }
    return 0;
}

/* With nothing selected, it still hooks the jumps that leave instrumented functions. */
static void hook_new_modules(void)
{
    if (!session_start()) {
        return;
    }
    if (!is_hooking) {
        is_hooking = true;
        hooks_start();
        selection_start(settings_text(SETTING_WRAP));
    }
    release_unloaded();
    dl_iterate_phdr(hook_if_new, NULL);
}

static bool is_instrumented(const struct loaded_module *module)
{
    struct import import;

    for (size_t position = 0; loaded_module_next_import(module, &position, &import);) {
        if (strcmp(import.name, "__cyg_profile_func_enter") == 0) {
            return true;
        }
    }
    return false;
}

static int stop_if_instrumented(struct dl_phdr_info *information, size_t size, void *unused)
{
    struct loaded_module module = loaded_module_from(information);

    (void)size;
    (void)unused;
    return is_instrumented(&module);
}

static void on_load(void);

/* A program that was built with -pg has a __gmon_start__ of its own, which has run by now. */
static void take_over_from_program(void)
{
    struct loaded_module program;

    if (!loaded_module_find(getauxval(AT_PHDR), &program)) {
        return;
    }
    const Elf64_Sym *symbol = dynamic_section_find(
        (struct dynamic_section){program.dynamic, program.bias}, "__gmon_start__", NULL);
    if (symbol && loaded_module_unlock(&program, symbol)) {
        loaded_module_redefine(&program, symbol, (uintptr_t)on_load);
        loaded_module_lock(&program);
    } else if (symbol && session_start()) {
        NOTE_ONCE("libraries that dlopen loads are not intercepted; link %s without -pg",
                  program.name);
    }
}

/* Also a constructor, for a program whose __gmon_start__ hides ours. */
__attribute__((constructor)) static void begin(void)
{
    int saved_errno = errno;

    /* A library that does not need libc may start before it. */
    if (has_begun || !environ) {
        return;
    }
    has_begun = true;
    take_over_from_program();
    runtimes_intercept_new((uintptr_t)begin);
    const char *list = libc()->getenv(SETTING_PREFIX "WRAP");
    bool is_wrapping = list && list[0];
    if (is_wrapping || dl_iterate_phdr(stop_if_instrumented, NULL) != 0) {
        hook_new_modules();
    }
    if (is_wrapping && session_running) {
        hooks_measure_overhead();
    }
    errno = saved_errno;
}

static void on_load(void)
{
    int saved_errno = errno;
    uintptr_t caller = (uintptr_t)__builtin_return_address(0);
    struct loaded_module module;

    modules_note_load();
    if (!has_begun) {
        begin();
    } else {
        runtimes_intercept_new(caller);
        if (session_running && loaded_module_find(caller, &module) && number_of(&module) == 0 &&
            !is_left_alone(&module) && (is_hooking || is_instrumented(&module))) {
            hook_new_modules();
        }
    }
    errno = saved_errno;
}

EXPORTED void __gmon_start__(void) __attribute__((alias("on_load")));
