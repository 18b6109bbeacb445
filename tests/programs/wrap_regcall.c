/* Built by Clang. regcall passes arguments in registers that other functions may overwrite. */
#include "program.h"

#ifdef __clang__
#define REGCALL __attribute__((regcall))
#else
#define REGCALL
#endif

REGCALL double ninth(double a, double b, double c, double d, double e, double f, double g, double h,
                     double last);

#ifdef REGCALL_LIBRARY

REGCALL double ninth(double a, double b, double c, double d, double e, double f, double g, double h,
                     double last)
{
    return a + b + c + d + e + f + g + h == 36 ? last : 0;
}

#else

int main(void)
{
    CHECK(ninth(1, 2, 3, 4, 5, 6, 7, 8, 9) == 9);
    return 0;
}

#endif
