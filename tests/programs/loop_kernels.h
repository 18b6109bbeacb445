#ifndef TESTS_PROGRAMS_LOOP_KERNELS_H
#define TESTS_PROGRAMS_LOOP_KERNELS_H

struct node {
    const struct node *next;
    double value;
};

struct loop_data {
    long count;
    /* Of a row of `first`, when that is taken for a matrix. */
    long width;
    double *out;
    double *first;
    double *second;
    const int *indices;
    const struct node *list;
    double *columns[8];
};

typedef double loop_kernel(const struct loop_data *data);

loop_kernel polynomial, sum_of_polynomials, roots, clamped, many_arrays, fields;
loop_kernel triad, dot, recurrence, running_sum, through_memory, into_element, gathered, column,
    linked, short_rows, until_negative, with_calls, random_walk;

#endif
