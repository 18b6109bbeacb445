#include "preload/counters/papi_library.h"

#include "preload/counters/papi_redirects.h"
#include "preload/counters/papi_storage.h"
#include "preload/support/libc.h"
#include "preload/support/lock.h"
#include "preload/support/machine.h"

#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

enum {
    /* PAPI keeps buffers of many kilobytes on the stack, for which a thread may have no room. */
    STACK_BYTES = 256 << 10,
    LOADING_THREAD = 1,
};

struct papi_functions papi;

/* The namespace has its own libc, with its own locale, heap and environment. */
static struct {
    __typeof__(uselocale) *uselocale;
    __typeof__(mallopt) *mallopt;
    char ***variables;
} private_libc;

static bool is_loaded;
static char library_name[32];
static struct lock lock = LOCK_INITIALISER;
static THREAD_LOCAL unsigned long thread_number;

static const char *const sonames[] = {
    "libpapi.so",     "libpapi.so.7.2", "libpapi.so.7.1",
    "libpapi.so.7.0", "libpapi.so.6.0", "libpapi.so.5",
};

static void *open_library(const char *path)
{
    const int flags = RTLD_NOW | RTLD_LOCAL;

    if (path) {
        return dlmopen(LM_ID_NEWLM, path, flags);
    }
    for (size_t i = 0; i < sizeof sonames / sizeof sonames[0]; i++) {
        void *handle = dlmopen(LM_ID_NEWLM, sonames[i], flags);
        if (handle) {
            return handle;
        }
    }
    return NULL;
}

static bool bind(void *handle)
{
    private_libc.variables = dlsym(handle, "environ");
    bool complete = private_libc.variables &&
                    LOAD_FUNCTION(private_libc.uselocale, handle, "uselocale") &&
                    LOAD_FUNCTION(private_libc.mallopt, handle, "mallopt");

#define RESOLVE(name) complete = complete && LOAD_FUNCTION(papi.name, handle, "PAPI_" #name);
    PAPI_FUNCTIONS(RESOLVE)
#undef RESOLVE
    return complete && papi_redirects_install(handle);
}

/* Sets up this thread's <ctype.h> tables, which only the libc that made the thread has. */
static void set_up_locale(void)
{
    private_libc.uselocale(LC_GLOBAL_LOCALE);
}

/* Several would start a GPU runtime, or hold files open. */
static void disable_unwanted_components(papi_component_filter *is_wanted)
{
    for (int index = 0; index < papi.num_components(); index++) {
        const char *name = papi.get_component_info(index)->name;
        if (strcmp(name, PAPI_CPU_COMPONENT) != 0 && strcmp(name, PAPI_UNCORE_COMPONENT) != 0 &&
            !is_wanted(name)) {
            papi.disable_component(index);
        }
    }
}

static bool initialise(papi_component_filter *is_wanted)
{
    int version = papi.get_opt(PAPI_LIB_VERSION, NULL) & (int)0xffff0000;

    snprintf(library_name, sizeof library_name, "PAPI %d.%d", PAPI_VERSION_MAJOR(version),
             PAPI_VERSION_MINOR(version));
    set_up_locale();
    /* Each further arena would reserve 64 MiB of the program's address space. */
    private_libc.mallopt(M_ARENA_MAX, 1);
    disable_unwanted_components(is_wanted);
    return papi.library_init(version) == version &&
           papi.thread_init(papi_library_thread_number) == PAPI_OK;
}

/* Its libc points at the program's list, which setenv may free. PAPI reads it after any failure. */
static void forget_environment(void)
{
    static char *no_variables[1];

    *private_libc.variables = no_variables;
}

/* PAPI ends the process if it cannot open a file that describes the processor. */
static bool can_open_files(int count)
{
    int descriptor = system_open("/", O_PATH);
    bool can = descriptor >= 0 && (count == 1 || can_open_files(count - 1));

    system_close(descriptor);
    return can;
}

const char *papi_library_load(const char *path, papi_component_filter *is_wanted)
{
    static char reason[256];
    const int files_at_once = 4;

    if (!can_open_files(files_at_once)) {
        return "too many open files";
    }
    void *handle = open_library(path);
    if (!handle) {
        snprintf(reason, sizeof reason, "%s", dlerror());
        return path ? reason : "libpapi was not found";
    }
    if (!bind(handle)) {
        dlerror();
        return "the library is not PAPI, or lacks its perf_event component";
    }
    papi_storage_find(handle);
    is_loaded = initialise(is_wanted);
    forget_environment();
    return is_loaded ? NULL : "PAPI failed to initialise";
}

bool papi_library_is_loaded(void)
{
    return is_loaded;
}

const char *papi_library_name(void)
{
    return library_name;
}

bool papi_library_has_component(const char *component)
{
    return is_loaded && papi.get_component_index(component) >= 0;
}

/* Only the first members of a component's information are the same in every version of PAPI. */
const char *papi_library_component_failure(const char *component)
{
    int index = papi.get_component_index(component);
    int code = PAPI_NATIVE_MASK;

    if (index < 0) {
        return "this PAPI was built without it";
    }
    if (papi.enum_cmp_event(&code, PAPI_ENUM_FIRST, index) == PAPI_OK) {
        return NULL;
    }
    const char *reason = papi.get_component_info(index)->disabled_reason;
    return reason[0] != '\0' ? reason : "it finds no events on this machine";
}

void papi_library_call(void (*action)(void *argument), void *argument)
{
    static _Alignas(16) char stack[STACK_BYTES];
    int cancel_state = 0;

    lock_acquire(&lock);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    /* For the thread's own storage too, which PAPI_read goes on to use. */
    set_up_locale();
    papi_storage_swap();
    set_up_locale();
    machine_call_on_stack(action, argument, stack + sizeof stack);
    papi_storage_swap();
    pthread_setcancelstate(cancel_state, NULL);
    lock_release(&lock);
}

/*
 * The loader allocates PAPI's thread-local storage on its first use. For a thread that PAPI does
 * not know, this call uses that storage and nothing else.
 */
void papi_library_greet_thread(void)
{
    if (thread_number == 0) {
        papi.unregister_thread();
    }
}

/* Unlike the kernel's id, it stays the same in the child of a fork, and is never reused. */
unsigned long papi_library_thread_number(void)
{
    static unsigned long issued;

    if (thread_number == 0) {
        thread_number = ++issued;
    }
    return thread_number;
}

void papi_library_forget_thread(void)
{
    /* The event sets of the whole process are that thread's, and would go with it. */
    if (thread_number != LOADING_THREAD) {
        papi.unregister_thread();
    }
}

void papi_library_before_fork(void)
{
    if (is_loaded) {
        lock_acquire(&lock);
    }
}

void papi_library_after_fork(bool in_child)
{
    if (is_loaded && in_child) {
        lock_release_in_child(&lock);
    } else if (is_loaded) {
        lock_release(&lock);
    }
}
