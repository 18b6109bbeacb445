/* OpenACC as a runtime: how it meets us, and the other tools that it would have met without us. */
#include "preload/intercept/interceptor.h"
#include "preload/output/reporter.h"
#include "preload/runtimes/openacc/acc_prof.h"
#include "preload/runtimes/openacc/declared.h"
#include "preload/runtimes/openacc/gomp_mappings.h"
#include "preload/runtimes/openacc/present_table.h"
#include "preload/session/session.h"
#include "preload/support/libc.h"
#include "preload/support/loader_error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef void tool_introduction(prof_register *add, prof_register *remove, const void *look_up);

/* Searches a library that is loaded, and what it depends on. */
static const void *introduction_in(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    const void *introduction = library ? dlsym(library, "acc_register_library") : NULL;

    if (library) {
        libc()->dlclose(library);
    }
    return introduction;
}

static bool library_offers(const char *path, const void *introduction)
{
    return introduction_in(path) == introduction;
}

static bool is_our_path(const char *path, const void *unused)
{
    (void)unused;
    return strcmp(path, reporter_library_path()) == 0;
}

static bool any_in_proflib(bool (*matches)(const char *path, const void *), const void *argument)
{
    const char *listed = libc()->getenv("ACC_PROFLIB");
    char *list = listed ? strdup(listed) : NULL;
    char *rest = list;
    bool found = false;

    for (const char *path; !found && (path = strsep(&rest, ";")) != NULL;) {
        found = path[0] != '\0' && matches(path, argument);
    }
    free(list);
    return found;
}

/* The acc_register_library that ours hides from the caller, if the caller would have called it. */
static tool_introduction *hidden_tool(const void *caller)
{
    Dl_info runtime;

    /* libgomp calls only what ACC_PROFLIB lists, and its own definition aborts. */
    if (interceptor_is_in_library(caller, "libgomp")) {
        return NULL;
    }
    const void *next = dlsym(RTLD_NEXT, "acc_register_library");
    /* A runtime that dlopen has loaded may have brought a tool along. */
    if (!next && dladdr(caller, &runtime)) {
        next = introduction_in(runtime.dli_fname);
    }
    /* The runtime itself meets a tool that is listed. */
    if (!next || interceptor_is_in_library(next, "libgomp") ||
        library_offers(reporter_library_path(), next) || any_in_proflib(library_offers, next)) {
        return NULL;
    }
    return (tool_introduction *)(uintptr_t)next;
}

EXPORTED tool_introduction acc_register_library;

void acc_register_library(prof_register *add, prof_register *remove, const void *look_up)
{
    static prof_register *_Atomic forwarded;
    int saved_errno = errno;
    struct loader_error *error = loader_error_set_aside();
    tool_introduction *tool = hidden_tool(__builtin_return_address(0));

    loader_error_put_back(error);
    acc_prof_register_with(add);
    errno = saved_errno;
    /* A runtime calls us twice: by the symbol's name, and because we are in ACC_PROFLIB. */
    if (tool && atomic_exchange(&forwarded, add) != add) {
        tool(add, remove, look_up);
    }
}

static void add_to_proflib(const char *library)
{
    const char *listed = libc()->getenv("ACC_PROFLIB");
    char *list = NULL;

    if (!listed || listed[0] == '\0') {
        libc()->setenv("ACC_PROFLIB", library, true);
    } else if (!any_in_proflib(is_our_path, NULL) &&
               asprintf(&list, "%s;%s", listed, library) > 0) {
        libc()->setenv("ACC_PROFLIB", list, true);
        free(list);
    }
}

/* Runtimes differ in how they meet a tool, so all three ways are offered. */
static void start(void)
{
    prof_register *add = NULL;

    add_to_proflib(reporter_library_path());
    struct loader_error *error = loader_error_set_aside();
    if (LOAD_FUNCTION(add, RTLD_DEFAULT, "acc_prof_register")) {
        acc_prof_register_with(add);
    }
    loader_error_put_back(error);
}

static void after_fork(void)
{
    present_table_forget();
    declared_forget();
    gomp_mappings_forget();
    gomp_wrappers_forget();
}

DEFINE_RUNTIME(openacc_runtime, .name = "openacc", .variable = "ACC_PROFLIB", .start = start,
               .after_fork = after_fork);
