/* Reaches FREE, a runtime's function, in every way. It is built as a program and as a plugin. */
#include "../program.h"

#include <dlfcn.h>

#ifndef RUNTIME
#define FREE acc_free
#define RUNTIME "libgomp.so.1"
#endif

#define QUOTED(name) #name
#define NAME_OF(name) QUOTED(name)

typedef int free_function(void *);
free_function FREE;

static free_function *volatile in_data = FREE;

static NOINLINE __attribute__((constructor)) void in_constructor(void)
{
    FREE(NULL);
    __asm__ __volatile__("");
}

/* Each way has a function of its own, and so a row. */
#define DEFINE_WAY(name, function)                                                                 \
    static NOINLINE void name(void)                                                                \
    {                                                                                              \
        free_function *volatile pointer = (function);                                              \
        CHECK(pointer == in_data);                                                                 \
        pointer(NULL);                                                                             \
        __asm__ __volatile__("");                                                                  \
    }

DEFINE_WAY(by_address, FREE)
DEFINE_WAY(by_table, in_data)
DEFINE_WAY(by_dlsym, (free_function *)dlsym(RTLD_DEFAULT, NAME_OF(FREE)))

static NOINLINE void by_handle(void)
{
    void *runtime = dlopen(RUNTIME, RTLD_LAZY | RTLD_NOLOAD);

    ((free_function *)dlsym(runtime, NAME_OF(FREE)))(NULL);
    dlclose(runtime);
}

static NOINLINE void by_name(void)
{
    FREE(NULL);
    __asm__ __volatile__("");
}

void plugin_main(void)
{
    by_name();
    by_address();
    by_table();
    by_dlsym();
    by_handle();
}

int main(void)
{
    plugin_main();
    return 0;
}
