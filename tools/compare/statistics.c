#include "tools/compare/statistics.h"

#include "tools/support/memory.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

struct moments {
    double mean;
    double variance_of_mean;
};

struct interval {
    double low;
    double high;
};

static int compare_values(const void *one_item, const void *other_item)
{
    double one = *(const double *)one_item;
    double other = *(const double *)other_item;

    return (one > other) - (one < other);
}

void sample_sort(struct sample sample)
{
    if (sample.count > 0) {
        qsort(sample.values, sample.count, sizeof *sample.values, compare_values);
    }
}

double sample_median(struct sample sample)
{
    if (sample.count == 0) {
        return NAN;
    }
    return (sample.values[(sample.count - 1) / 2] + sample.values[sample.count / 2]) / 2;
}

/* The 97.5th percentile of Student's t. */
static double critical_t(size_t degrees)
{
    static const double first[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
    double inverse = 1 / (double)degrees;

    if (degrees > 0 && degrees <= COUNT_OF(first)) {
        return first[degrees - 1];
    }
    /* Fisher's expansion, which is good to three decimals from here on. */
    return 1.95996 + inverse * (2.37227 + inverse * (2.82250 + inverse * 2.55585));
}

static double unchanged(double value)
{
    return value;
}

static struct moments moments_of(struct sample sample, double (*scale)(double))
{
    /* Counting from the first value keeps equal values free of rounding errors. */
    double origin = scale(sample.values[0]);
    double count = (double)sample.count;
    double mean = 0;
    double squares = 0;

    for (size_t i = 0; i < sample.count; i++) {
        mean += (scale(sample.values[i]) - origin) / count;
    }
    for (size_t i = 0; i < sample.count; i++) {
        squares += pow(scale(sample.values[i]) - origin - mean, 2);
    }
    return (struct moments){origin + mean, squares / (count - 1) / count};
}

/*
 * Welch's own degrees of freedom rest on the two variances, which a few values hardly tell. Those
 * of the smaller sample keep the coverage at 95% or more whatever the variances are.
 */
static struct interval difference_of_means(struct sample base, struct sample other,
                                           double (*scale)(double))
{
    struct moments before = moments_of(base, scale);
    struct moments after = moments_of(other, scale);
    size_t smaller = base.count < other.count ? base.count : other.count;
    double margin =
        critical_t(smaller - 1) * sqrt(before.variance_of_mean + after.variance_of_mean);

    return (struct interval){after.mean - before.mean - margin, after.mean - before.mean + margin};
}

static enum verdict verdict_of(struct interval interval, double no_change)
{
    if (interval.low > no_change) {
        return VERDICT_HIGHER;
    }
    return interval.high < no_change ? VERDICT_LOWER : VERDICT_NOISE;
}

static struct interval including(struct interval interval, double value)
{
    return (struct interval){fmin(interval.low, value), fmax(interval.high, value)};
}

static bool never_varies(struct sample sample)
{
    return sample.values[0] == sample.values[sample.count - 1];
}

struct contrast sample_contrast(struct sample base, struct sample other)
{
    double before = sample_median(base);
    double after = sample_median(other);
    double ratio = before > 0 && after >= 0 ? after / before : NAN;
    struct contrast contrast = {isfinite(ratio) ? ratio : NAN, NAN, NAN, VERDICT_UNTESTED};

    if (base.count < 2 || other.count < 2) {
        return contrast;
    }
    bool has_logarithms = base.values[0] > 0 && other.values[0] > 0;
    if (!has_logarithms) {
        struct interval difference = difference_of_means(base, other, unchanged);
        contrast.verdict = verdict_of(including(difference, after - before), 0);
        return contrast;
    }
    struct interval logarithm = difference_of_means(base, other, log);
    struct interval interval =
        including((struct interval){exp(logarithm.low), exp(logarithm.high)}, ratio);
    if (never_varies(base) && never_varies(other)) {
        interval = (struct interval){ratio, ratio};
    }
    contrast.low = interval.low;
    contrast.high = interval.high;
    contrast.verdict = verdict_of(interval, 1);
    return contrast;
}

static double spread_of(struct sample sample)
{
    return sample.values[sample.count - 1] / sample.values[0];
}

double sample_least_ratio(struct sample base, struct sample other)
{
    if (base.count < 2 || other.count < 2 || base.values[0] <= 0) {
        return NAN;
    }
    double gap = other.values[0] / base.values[base.count - 1];
    /* By chance, three values all lie above three others once in 20, but two above two once in 6.
     */
    bool are_enough = base.count > 2 && other.count > 2;

    return gap > (are_enough ? 1 : fmax(spread_of(base), spread_of(other))) ? gap : NAN;
}
