// Functions that share a name. The other file of the program is this one, read from stdin.
#include "../program.h"

#define REGION(name)                                                                               \
    empty_region(name);                                                                            \
    __asm__ __volatile__("")

#ifdef OTHER_FILE
static NOINLINE void helper()
{
    REGION("other helper");
}

void call_other_helper()
{
    helper();
}
#else
void call_other_helper();

static NOINLINE void helper()
{
    REGION("own helper");
}

struct Grid {
    NOINLINE Grid()
    {
        REGION("only constructor");
    }

    NOINLINE void at()
    {
        REGION("changing");
    }

    NOINLINE void at() const
    {
        REGION("constant");
    }
};

NOINLINE void step(int)
{
    REGION("integer");
}

NOINLINE void step(const Grid &)
{
    REGION("grid");
}

template <typename Real> NOINLINE void step(Real, Real)
{
    REGION("template");
}

NOINLINE void step_back(int)
{
    REGION("alone");
}

// The same code twice, for a linker to fold.
extern "C" NOINLINE void original(const char *name)
{
    profshim_begin(name);
    profshim_end();
}

extern "C" NOINLINE void duplicate(const char *name)
{
    profshim_begin(name);
    profshim_end();
}

int main()
{
    Grid grid;

    grid.at();
    static_cast<const Grid &>(grid).at();
    step(1);
    step(grid);
    step(1.0, 2.0);
    step_back(1);
    original("folded");
    duplicate("folded");
    helper();
    call_other_helper();
}
#endif
