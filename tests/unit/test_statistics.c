#include "tests/support/testing.h"
#include "tools/compare/statistics.h"

#include <math.h>

enum {
    TRIALS = 20000,
    MOST_REPEATS = 12,
};

#define SAMPLE(...)                                                                                \
    ((struct sample){(double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)})

static unsigned short seed[3] = {1, 2, 3};

static double normal(void)
{
    double radius = sqrt(-2 * log(1 - erand48(seed)));

    return radius * cos(2 * M_PI * erand48(seed));
}

static double even_noise(double spread)
{
    return exp(spread * normal());
}

/* A run is only ever delayed, and now and then by far. */
static double delays(double spread)
{
    return 1 - spread * log(1 - erand48(seed)) + (erand48(seed) < 0.05 ? 10 * spread : 0);
}

struct experiment {
    double (*noise)(double spread);
    size_t repeats[2];
    double spreads[2];
    double true_ratio;
};

struct shares {
    double covered;
    double called_higher;
    double called_a_change;
};

static struct shares simulate(struct experiment experiment)
{
    double values[2][MOST_REPEATS];
    struct sample samples[2] = {{values[0], experiment.repeats[0]},
                                {values[1], experiment.repeats[1]}};
    struct shares shares = {0};

    for (int trial = 0; trial < TRIALS; trial++) {
        for (size_t side = 0; side < 2; side++) {
            for (size_t i = 0; i < samples[side].count; i++) {
                values[side][i] = (side == 1 ? experiment.true_ratio : 1) *
                                  experiment.noise(experiment.spreads[side]);
            }
            sample_sort(samples[side]);
        }
        struct contrast contrast = sample_contrast(samples[0], samples[1]);
        assert_true(contrast.low <= contrast.ratio && contrast.ratio <= contrast.high);
        bool covers =
            contrast.low <= experiment.true_ratio && experiment.true_ratio <= contrast.high;
        shares.covered += (double)covers / TRIALS;
        shares.called_higher += (double)(contrast.verdict == VERDICT_HIGHER) / TRIALS;
        shares.called_a_change += (double)(contrast.verdict != VERDICT_NOISE) / TRIALS;
    }
    return shares;
}

static void assert_at_least(double share, double least, struct experiment experiment)
{
    if (share < least) {
        stop_test("%.3f is below %.3f with %zu and %zu repeats", share, least,
                  experiment.repeats[0], experiment.repeats[1]);
    }
}

TEST(the_interval_covers_the_true_ratio_whatever_the_repeats_and_spreads)
{
    static const size_t repeats[] = {2, 3, 4, 5, MOST_REPEATS};
    static const double spreads[] = {0.001, 0.03, 0.3};

    for (size_t i = 0; i < 5 * 5 * 3; i++) {
        struct experiment experiment = {
            even_noise, {repeats[i % 5], repeats[i / 5 % 5]}, {0.03, spreads[i / 25]}, 1.3};
        /* Three standard errors of the simulation below 95%. */
        assert_at_least(simulate(experiment).covered, 0.945, experiment);
    }
}

TEST(lopsided_noise_with_outliers_is_not_called_a_change)
{
    for (size_t repeats = 2; repeats <= 5; repeats++) {
        struct experiment experiment = {delays, {repeats, repeats}, {0.05, 0.05}, 1};
        assert_at_least(1 - simulate(experiment).called_a_change, 0.95, experiment);
    }
}

TEST(a_real_change_is_found)
{
    static const struct experiment experiments[] = {
        {even_noise, {2, 2}, {0.02, 0.02}, 1.6},
        {even_noise, {3, 3}, {0.02, 0.02}, 1.15},
        {even_noise, {5, 5}, {0.02, 0.02}, 1.07},
    };

    for (size_t i = 0; i < 3; i++) {
        assert_at_least(simulate(experiments[i]).called_higher, 0.95, experiments[i]);
    }
}

TEST(the_interval_is_students_on_the_logarithms)
{
    /* The logarithms are 0, 1, 2 and 2, 3, 4: a difference of 2, with a variance of 2/3. */
    struct contrast contrast =
        sample_contrast(SAMPLE(1, exp(1), exp(2)), SAMPLE(exp(2), exp(3), exp(4)));

    assert_float_equal(log(contrast.ratio), 2, 1e-6);
    assert_float_equal(log(contrast.low), 2 - 4.303 * sqrt(2.0 / 3), 1e-3);
    assert_float_equal(log(contrast.high), 2 + 4.303 * sqrt(2.0 / 3), 1e-3);
    assert_int_equal(contrast.verdict, VERDICT_NOISE);
}

TEST(one_run_has_a_ratio_and_no_interval)
{
    struct contrast contrast = sample_contrast(SAMPLE(10), SAMPLE(19, 21));

    assert_true(contrast.ratio == 2);
    assert_true(isnan(contrast.low) && isnan(contrast.high));
    assert_int_equal(contrast.verdict, VERDICT_UNTESTED);
}

TEST(zeroes_have_a_verdict_and_no_interval)
{
    struct contrast appeared = sample_contrast(SAMPLE(0, 0, 0), SAMPLE(10, 11, 12));

    assert_true(isnan(appeared.ratio) && isnan(appeared.low));
    assert_int_equal(appeared.verdict, VERDICT_HIGHER);
    assert_int_equal(sample_contrast(SAMPLE(0, 0, 5), SAMPLE(0, 5, 5)).verdict, VERDICT_NOISE);
    assert_true(isnan(sample_contrast(SAMPLE(1), (struct sample){0}).ratio));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_covers_the_true_ratio_whatever_the_repeats_and_spreads),
        cmocka_unit_test(lopsided_noise_with_outliers_is_not_called_a_change),
        cmocka_unit_test(a_real_change_is_found),
        cmocka_unit_test(the_interval_is_students_on_the_logarithms),
        cmocka_unit_test(one_run_has_a_ratio_and_no_interval),
        cmocka_unit_test(zeroes_have_a_verdict_and_no_interval),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
