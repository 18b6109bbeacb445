/* Wrapping as a runtime: hooks the imports of each module as it is loaded. */
#include "preload/runtimes/wrap/binding.h"
#include "preload/runtimes/wrap/hooks.h"
#include "preload/runtimes/wrap/selection.h"
#include "preload/session/session.h"
#include "preload/state/notes.h"
#include "preload/state/settings.h"
#include "preload/support/libc.h"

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

static void begin(void)
{
    const char *list = libc()->getenv(SETTING_PREFIX "WRAP");
    bool is_wrapping = list && list[0];

    has_begun = true;
    if (is_wrapping || dl_iterate_phdr(stop_if_instrumented, NULL) != 0) {
        hook_new_modules();
    }
    if (is_wrapping && session_running) {
        hooks_measure_overhead();
    }
}

static void on_load(uintptr_t code)
{
    struct loaded_module module;

    if (!has_begun) {
        begin();
    } else if (session_running && loaded_module_find(code, &module) && number_of(&module) == 0 &&
               !is_left_alone(&module) && (is_hooking || is_instrumented(&module))) {
        hook_new_modules();
    }
}

static DEFINE_RUNTIME(wrap_runtime, .name = "wrap", .on_load = on_load,
                      .after_fork = selection_add_notes);
