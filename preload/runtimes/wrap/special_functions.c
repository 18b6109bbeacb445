#include "preload/runtimes/wrap/special_functions.h"

#include "preload/intercept/redefinition.h"
#include "preload/recorder/blocking_functions.h"
#include "preload/runtimes/wrap/trampolines.h"

#include <string.h>

static const struct {
    const char *name;
    enum watch watch;
} watched[] = {
    {"longjmp", WATCH_JUMP},
    {"_longjmp", WATCH_JUMP},
    {"siglongjmp", WATCH_JUMP},
    {"__longjmp_chk", WATCH_JUMP},
    {"__cxa_begin_catch", WATCH_CATCH},
    {"makecontext", WATCH_NEW_CONTEXT},
    {"swapcontext", WATCH_SWITCH},
    {"vfork", WATCH_NEW_PROCESS},
    {"__vfork", WATCH_NEW_PROCESS},
    {"clone", WATCH_NEW_PROCESS},
    {"__clone", WATCH_NEW_PROCESS},
    {"_Fork", WATCH_NEW_PROCESS},
    {"syscall", WATCH_SYSTEM_CALL},
};

/* Each list ends with NULL. */
static const char *const jumping[] = {
    "setjmp",
    "_setjmp",
    "sigsetjmp",
    "__sigsetjmp",
    "longjmp",
    "_longjmp",
    "siglongjmp",
    "__longjmp_chk",
    "getcontext",
    "setcontext",
    "swapcontext",
    "vfork",
    "__vfork",
    "clone",
    "__clone",
    "_Unwind_*",
    "__cxa_throw",
    "__cxa_rethrow",
    "__cxa_*_catch",
    "__*_personality_*",
    "__pthread_unwind*",
    "_ITM_*",
    NULL,
};

static const char *const looking_at_caller[] = {
    "dlopen",        "dlmopen",   "dlsym",      "dlvsym",      "dl_iterate_phdr",
    "_dl_*",         "backtrace", "unw_*",      "_U*x86_64_*", "_U*aarch64_*",
    "mcount",        "_mcount",   "__fentry__", "__?san_*",    "__ubsan_*",
    "__sanitizer_*", NULL,
};

static const char *const serving_compiler[] = {
    "__tls_get_addr", "__morestack*", "__cxa_finalize", "__stack_chk_fail", NULL,
};

/* Intel's vector mathematics, and functions with the regcall attribute. */
static const char *const using_other_registers[] = {"__svml_*", "__regcall?__*", NULL};

/* Ours add a little to libc's, and can be wrapped like them. */
#define NAME(name, version) #name,
static const char *const passed_on[] = {
    "mq_notify",
    "pthread_join",
    "pthread_kill",
    "pthread_mutex_lock",
    "sigaltstack",
    "timer_create",
    TIMED_FUNCTIONS(NAME) NULL,
};

bool name_matches(const char *pattern, const char *name)
{
    const char *after_star = NULL;
    const char *star_reach = NULL;

    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_reach = name;
        } else if (*pattern == '?' || *pattern == *name) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++star_reach;
        } else {
            return false;
        }
    }
    while (*pattern == '*') {
        pattern++;
    }
    return *pattern == '\0';
}

static bool is_among(const char *const *patterns, const char *name)
{
    while (*patterns && !name_matches(*patterns, name)) {
        patterns++;
    }
    return *patterns != NULL;
}

enum watch special_functions_watch(const char *name)
{
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++) {
        if (strcmp(watched[i].name, name) == 0) {
            return watched[i].watch;
        }
    }
    return WATCH_NONE;
}

static bool is_intercepted(const char *name)
{
    static struct loaded_module shim;

    if (!shim.segments) {
        loaded_module_find((uintptr_t)&shim, &shim);
    }
    return (loaded_module_defines(&shim, name) && !is_among(passed_on, name)) ||
           has_interceptor(name);
}

const char *special_functions_refusal(const struct import *import)
{
    const char *name = import->name;

    if (is_among(jumping, name)) {
        return "it returns twice, or jumps between frames";
    }
    if (is_among(looking_at_caller, name)) {
        return "it looks at its caller";
    }
    if (is_among(serving_compiler, name)) {
        return "it serves the compiler's own code";
    }
    if (is_among(using_other_registers, name) ||
        import->symbol->st_other & MACHINE_SYMBOL_OTHER_CONVENTION) {
        return "it has a calling convention of its own";
    }
    return is_intercepted(name) ? "profshim intercepts it already" : trampolines_refusal();
}
