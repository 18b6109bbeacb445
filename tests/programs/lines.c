/* Lines with known CPU times, in functions that are inlined, also from another file. */
#include "program.h"

void work_elsewhere(void);

#ifdef OTHER_FILE
void work_elsewhere(void)
{
    BURN(60); /* @elsewhere */
}
#else
static ALWAYS_INLINE void inner(void)
{
    BURN(60); /* @inner */
}

static ALWAYS_INLINE void outer(void)
{
    inner();  /* @first-call */
    BURN(30); /* @outer */
    inner();
}

static void without_line(void);

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        without_line();
        return 0;
    }
    outer();          /* @outer-call */
    work_elsewhere(); /* @elsewhere-call */
    BURN(90);         /* @main */
    return 0;
}

/* Clang gives code that it merged or moved line 0, in whichever file the code before it was. */
static NOINLINE void without_line(void)
{
#ifdef __clang__
#line 0 "/usr/include/c++/12/bits/stl_vector.h"
    BURN(60);
#endif
}
#endif
