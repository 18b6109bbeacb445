/* A library that shares a name with OpenACC, and whose start leaves an error for the program. */
#include <dlfcn.h>
#include <unistd.h>

double acc_init(double start)
{
    return 2 * start;
}

/* It runs before the profiler has started, and its close is the first call that reaches that. */
static __attribute__((constructor)) void miss_a_library(void)
{
    dlopen("libmissing.so", RTLD_NOW);
    close(-1);
}
