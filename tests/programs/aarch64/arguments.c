/* Every way in which aarch64 passes an argument or a result to a library. It checks them itself. */
#include "../program.h"
#include "../wrap_library.h"

#include <complex.h>
#include <errno.h>
#include <fenv.h>

enum {
    /* The first call from a site takes another route through the profiler than later ones. */
    TURNS = 3
};

void lib_vector_call(void);

static NOINLINE int ends_in_call(int number)
{
    return lib_leaf(number); /* @tail-call */
}

static void pass_all(void)
{
    static struct block block = {{1, 2}};

    CHECK(lib_integers(1, 2, 3, 4, 5, 6, 7, 8, 9) == 285); /* @integers */
    CHECK(lib_reals(1, 2, 3, 4, 5, 6, 7, 8, 9, 10) == 385);
    CHECK(lib_variadic(9, 1, 1., 2, 2., 3, 3., 4, 4., 5, 5., 6, 6., 7, 7., 8, 8., 9, 9.) == 285);
    CHECK(lib_extended_complex(1 + 2 * I) == 2 + 4 * I);
    CHECK(lib_swap((struct two_longs){1, 2}).second == 1);
    CHECK(lib_reverse(block).words[BLOCK_WORDS - 2] == 2);
    CHECK(lib_sse((two_doubles){5, 7}, (two_doubles){1, 2})[1] == 5);
    CHECK(lib_tail(1) == 3 && ends_in_call(errno = EDOM) == EDOM + 1);
    feclearexcept(FE_ALL_EXCEPT);
    CHECK(lib_exchange_errno(ERANGE) == EDOM && errno == ERANGE);
    CHECK(fetestexcept(FE_ALL_EXCEPT) == 0);
    lib_vector_call();
}

int main(void)
{
    for (volatile int turn = 0; turn < TURNS; turn++) {
        pass_all();
    }
    return 0;
}
