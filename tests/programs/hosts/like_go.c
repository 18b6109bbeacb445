/* Has what tells a Go program from others, and symbols like Go's. */
#include "../program.h"

__attribute__((section(".go.buildinfo"), used)) static const char build_information[] = "Go";

void alpha(void) __asm__("main.alpha");
void cold(void) __asm__("main.cold");

NOINLINE void alpha(void)
{
    empty_region("alpha");
    __asm__ __volatile__("");
}

NOINLINE void cold(void)
{
    empty_region("cold");
    __asm__ __volatile__("");
}

int main(void)
{
    alpha();
    cold();
    return 0;
}
