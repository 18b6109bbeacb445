/* Medians of repeated measurements, and whether two sets of them differ by more than noise. */
#ifndef TOOLS_COMPARE_STATISTICS_H
#define TOOLS_COMPARE_STATISTICS_H

#include <stddef.h>

/* In ascending order. */
struct sample {
    double *values;
    size_t count;
};

enum verdict {
    /* One side has fewer than two values. */
    VERDICT_UNTESTED,
    VERDICT_NOISE,
    VERDICT_HIGHER,
    VERDICT_LOWER,
};

/* What cannot be worked out is NAN. */
struct contrast {
    /* Of the medians. */
    double ratio;
    /* Its 95% confidence interval. */
    double low;
    double high;
    enum verdict verdict;
};

void sample_sort(struct sample sample);
/* NAN if it is empty. */
double sample_median(struct sample sample);
struct contrast sample_contrast(struct sample base, struct sample other);
/*
 * The other's lowest value over the base's highest, if chance is unlikely to have set the two that
 * far apart; otherwise NAN. Unlike the interval, it is not spoilt by one very high value.
 */
double sample_least_ratio(struct sample base, struct sample other);

#endif
