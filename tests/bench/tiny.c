/* The function whose calls are measured. Each profiler gets a build with what it can see. */
#include <profshim.h>
#include <stdlib.h>

void tiny(void);

static _Thread_local void *volatile sink __attribute__((tls_model("initial-exec")));

void tiny(void)
{
#if defined(TINY_REGION)
    profshim_begin("tiny");
    profshim_end();
#elif defined(TINY_ALLOCATION)
    sink = malloc(1);
    free(sink);
#endif
    sink = NULL;
}
