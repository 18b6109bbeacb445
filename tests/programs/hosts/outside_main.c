/* Measured calls before and after main, in a program and in a library that it is linked with. */
#include "../program.h"

#ifdef WITH_CUDA
#include <cuda_runtime_api.h>
#endif

void library_is_needed(void);

static void call_runtime(void)
{
#ifdef WITH_CUDA
    void *memory = NULL;

    printf("%d", cudaMalloc(&memory, PAGE_BYTES));
    printf(" %d", cudaMemset(memory, 0, PAGE_BYTES));
    printf(" %d\n", cudaFree(memory));
#else
    int sum = 0;

#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < 10; i++) {
        sum += i;
    }
    printf("%d\n", sum);
#endif
}

static void make_calls(const char *when)
{
#ifdef AS_LIBRARY
    const char *where = "library";
#else
    const char *where = "program";
#endif
    char name[64];

    snprintf(name, sizeof name, "%s %s", where, when);
    printf("%s: ", name);
    profshim_begin(name);
    call_runtime();
    profshim_end();
}

static void in_exit_handler(void)
{
    make_calls("atexit");
}

__attribute__((constructor)) static void in_constructor(void)
{
    make_calls("constructor");
    atexit(in_exit_handler);
}

__attribute__((destructor)) static void in_destructor(void)
{
    make_calls("destructor");
}

#ifdef AS_LIBRARY
void library_is_needed(void)
{
}
#else
int main(void)
{
    library_is_needed();
    return 0;
}
#endif
