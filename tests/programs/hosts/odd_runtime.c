/* Named like cudart, it calls a function of its own that only the loader can find properly. */
#include "../program.h"

int cudaDeviceSynchronize(void);

int answer(void)
{
    return 42;
}

#if defined(CHOSEN_AT_LOADING)
static __attribute__((used)) int (*choose(void))(void)
{
    return answer;
}

int cudaDeviceSynchronize(void) __attribute__((ifunc("choose")));
#elif defined(VERSIONED)
int old_answer(void)
{
    return 41;
}

__asm__(".symver answer, cudaDeviceSynchronize@@NEW\n"
        ".symver old_answer, cudaDeviceSynchronize@OLD");
#else
int cudaDeviceSynchronize(void) __attribute__((alias("answer")));
#endif

void plugin_work(long milliseconds)
{
    (void)milliseconds;
    printf("answer %d\n", cudaDeviceSynchronize());
}
