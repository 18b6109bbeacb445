/* Multiplies matrices with the system's BLAS, as a program or as a plugin. */
#include "program.h"

enum {
    ORDER = 16,
    PRODUCTS = 25,
};

void dgemm_(const char *transpose_a, const char *transpose_b, const int *m, const int *n,
            const int *k, const double *alpha, const double *a, const int *a_stride,
            const double *b, const int *b_stride, const double *beta, double *c,
            const int *c_stride, size_t a_letters, size_t b_letters);
double ddot_(const int *count, const double *x, const int *x_step, const double *y,
             const int *y_step);

static const int order = ORDER;
static double twos[ORDER * ORDER];

__attribute__((constructor)) static void prepare(void)
{
    const int step = 1;

    for (int i = 0; i < ORDER * ORDER; i++) {
        twos[i] = 2;
    }
    CHECK(ddot_(&order, twos, &step, twos, &step) == 4 * ORDER); /* @constructor */
}

void plugin_main(void)
{
    const double one = 1;
    double sum[ORDER * ORDER] = {0};

    for (int turn = 0; turn < PRODUCTS; turn++) {
        dgemm_("N", "T", &order, &order, &order, &one, twos, &order, twos, &order, /* @dgemm */
               &one, sum, &order, 1, 1);
    }
    CHECK(sum[ORDER * ORDER - 1] == 4 * ORDER * PRODUCTS);
}

int main(void)
{
    plugin_main();
    return 0;
}
