/* Built with names of one length, so that the same addresses mean different functions. */
#include "../program.h"

#include <dlfcn.h>

#ifndef WORKER
#define WORKER work_one
#endif

static void (*when_unloaded)(void);

static NOINLINE void WORKER(long milliseconds)
{
    profshim_begin("plugin");
    if (milliseconds > 0) {
        BURN(milliseconds)
    }
    profshim_end();
}

void plugin_work(long milliseconds)
{
    WORKER(milliseconds);
    fflush(stdout);
}

/* The loader searches this library's run path, since the call comes from here. */
void *plugin_open(const char *name)
{
    void *library = dlopen(name, RTLD_NOW);

    CHECK(library);
    return library;
}

void plugin_call_when_unloaded(void (*action)(void))
{
    when_unloaded = action;
}

__attribute__((destructor)) static void end_plugin(void)
{
    if (when_unloaded) {
        when_unloaded();
    }
}
