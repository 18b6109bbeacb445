/* Loops that vectors would speed up, and then loops that they would not. */
#include "loop_kernels.h"

#define CURVE(x) (((((x)*0.1 + 0.2) * (x) + 0.3) * (x) + 0.4) * (x) + 0.5)
#define TAKE_DATA                                                                                  \
    long count = data->count;                                                                      \
    double *out = data->out, *first = data->first, *second = data->second, sum = 0

double polynomial(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 0; i < count; i++) { /* @polynomial */
        out[i] = CURVE(CURVE(first[i]));
    }
    return sum;
}

double sum_of_polynomials(const struct loop_data *data)
{
    TAKE_DATA;
#ifdef MENDED
#pragma omp simd reduction(+ : sum)
#endif
    for (long i = 0; i < count; i++) { /* @sum_of_polynomials */
        sum += CURVE(first[i]);
    }
    return sum;
}

double roots(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 0; i < count; i++) { /* @roots */
        out[i] = 1 / __builtin_sqrt(CURVE(first[i]));
    }
    return sum;
}

double clamped(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 0; i < count; i++) { /* @clamped */
        double height = CURVE(CURVE(first[i]));
        out[i] = height > 0.9 ? 0.81 / height : height;
    }
    return sum;
}

double many_arrays(const struct loop_data *data)
{
    TAKE_DATA;
    double *a = data->columns[0], *b = data->columns[1], *c = data->columns[2];
    double *d = data->columns[3];
#ifdef MENDED
#pragma omp simd
#endif
    for (long i = 0; i < count; i++) { /* @many_arrays */
        a[i] = CURVE(CURVE(first[i]));
        b[i] = CURVE(CURVE(second[i]));
        c[i] = CURVE(CURVE(first[i] + second[i]));
        d[i] = CURVE(CURVE(first[i] - second[i]));
    }
    return sum;
}

double fields(const struct loop_data *data)
{
    TAKE_DATA;
    count /= 6;
    for (long i = 0; i < count; i++) { /* @fields */
#ifdef MENDED
        out[i] = CURVE(CURVE(first[i])) / CURVE(CURVE(second[i]));
#else
        out[i] = CURVE(CURVE(first[6 * i])) / CURVE(CURVE(first[6 * i + 1]));
#endif
    }
    return sum;
}

double triad(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 0; i < count; i++) {
        out[i] = first[i] + 0.4 * second[i];
    }
    return sum;
}

double dot(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 0; i < count; i++) {
        sum += first[i] * second[i];
    }
    return sum;
}

double recurrence(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 0; i < count; i++) {
        sum = sum * 0.5 + CURVE(first[i]);
    }
    return sum;
}

double running_sum(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 0; i < count; i++) {
        sum += CURVE(first[i]);
        out[i] = sum;
    }
    return sum;
}

double through_memory(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 2; i < count; i++) {
        second[i] = first[i];
        out[i] = 0.5 * CURVE(out[i - 2]);
    }
    return sum;
}

/* As where the forces on one particle are added up. */
double into_element(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 0; i < count; i++) {
        out[0] += CURVE(first[i]);
    }
    return sum;
}

double gathered(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 0; i < count; i++) {
        sum += CURVE(first[data->indices[i]]);
    }
    return sum;
}

double column(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 0; i < count / data->width; i++) {
        sum += CURVE(first[i * data->width]);
    }
    return sum;
}

double linked(const struct loop_data *data)
{
    TAKE_DATA;
    for (const struct node *node = data->list; node; node = node->next) {
        sum += CURVE(node->value);
    }
    return sum;
}

double short_rows(const struct loop_data *data)
{
    TAKE_DATA;
    for (long row = 0; row < count - data->width; row += data->width) {
        sum = 0;
        for (long i = 0; i < data->width; i++) {
            sum += CURVE(CURVE(first[row + i]));
        }
        out[row] = sum;
    }
    return sum;
}

double until_negative(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 0; i < count && first[i] >= 0; i++) {
        sum += CURVE(first[i]);
    }
    return sum;
}

double with_calls(const struct loop_data *data)
{
    TAKE_DATA;
    for (long i = 0; i < count; i++) {
        out[i] = CURVE(CURVE(__builtin_tgamma(first[i] + 2) / 2));
    }
    return sum;
}

double random_walk(const struct loop_data *data)
{
    TAKE_DATA;
    unsigned long state = (unsigned long)count;
    for (long i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1;
        sum += CURVE((double)(long)(state >> 11) * 0x1p-53);
    }
    return sum;
}
