/* The toy's library and, without AS_LIBRARY, a program that uses it and OpenACC. */
#include "../program.h"

#include <setjmp.h>

void acc_free(void *memory);
void toy_run(void (*body)(void));
void toy_send(long bytes);

#ifdef AS_LIBRARY
void toy_run(void (*body)(void))
{
    body();
    __asm__ __volatile__("");
}

void toy_send(long bytes)
{
    acc_free(NULL);
    usleep((useconds_t)bytes);
}
#else
static jmp_buf escape;

static NOINLINE void body(void)
{
    acc_free(NULL); /* @inner */
    toy_send(1);
    __asm__ __volatile__("");
}

static void calls(void)
{
    for (int turn = 0; turn < 3; turn++) {
        toy_send(1000); /* @send */
        toy_run(body);  /* @run */
    }
}

static void jump_out(void)
{
    longjmp(escape, 1);
}

static void jumps(void)
{
    if (setjmp(escape) == 0) {
        toy_run(jump_out);
    }
    calls();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"calls", calls}, {"jumps", jumps}, {0}};

    return run_scenario(scenarios, argc, argv);
}
#endif
