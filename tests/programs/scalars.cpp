// Two directives that name a large array, which is present, and copy scalars in each time.
// With MENDED set, the scalars are present too.
#include <cstdlib>

enum {
    CELLS = 1 << 13
};

static double field[CELLS];
double rate = 2;
double bias = 3;

__attribute__((noinline)) void relax_the_field_along_x()
{
#pragma acc parallel loop copyin(rate, bias) // @along-x
    for (int i = 0; i < CELLS; i++) {
        field[i] += rate * bias;
    }
}

__attribute__((noinline)) void relax_the_field_along_z()
{
#pragma acc parallel loop copyin(rate, bias) // @along-z
    for (int i = 0; i < CELLS; i++) {
        field[i] -= rate * bias;
    }
}

__attribute__((noinline)) double total()
{
    double sum = 0;

#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < CELLS; i++) {
        sum += field[i];
    }
    return sum;
}

int main()
{
    double sum = 0;

#pragma acc data copyin(rate, bias) if (getenv("MENDED") != nullptr)
#pragma acc data copy(field)
    for (int step = 0; step < 60; step++) {
        relax_the_field_along_x();
        relax_the_field_along_z();
        sum += total();
    }
    return sum == 0 ? 0 : 1;
}
