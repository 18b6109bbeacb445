/*
 * Learns of each module as it is loaded. dlopen cannot be intercepted, since it looks at its
 * caller. But the start-up code that the compiler links into every module calls __gmon_start__ if
 * there is one: after relocation, before any constructor, and with the loader's lock held in a
 * dlopen.
 */
#include "preload/intercept/loaded_module.h"
#include "preload/intercept/redefinition.h"
#include "preload/session/session.h"
#include "preload/state/notes.h"
#include "preload/support/dynamic_section.h"
#include "preload/unwind/frame_source.h"
#include "preload/unwind/modules.h"

#include <errno.h>
#include <sys/auxv.h>
#include <unistd.h>

static bool has_begun;

static void meet_new_modules(uintptr_t code)
{
    int saved_errno = errno;

    redefine_in_new_modules(code);
    FOR_EACH_RUNTIME (runtime) {
        if (!runtime->is_left_out && runtime->on_load) {
            runtime->on_load(code);
        }
        if (!runtime->is_left_out && runtime->find_frame_source && !frame_source) {
            frame_source = runtime->find_frame_source(code);
        }
    }
    errno = saved_errno;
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
    runtimes_choose();
    take_over_from_program();
    meet_new_modules((uintptr_t)begin);
    errno = saved_errno;
}

static void on_load(void)
{
    modules_note_load();
    if (has_begun) {
        meet_new_modules((uintptr_t)__builtin_return_address(0));
    } else {
        begin();
    }
}

EXPORTED void __gmon_start__(void) __attribute__((alias("on_load")));
