#include "tests/support/testing.h"

#include "tools/import/common/importer.h"

static const struct import by_content = {.path = "numbers"};

static double read_with(const struct import *import, struct number_evidence evidence,
                        const char *text)
{
    double value = 0;

    return import_read_number(import, &evidence, text, 1, &value) ? value : MISSING;
}

TEST(every_locale_gives_the_same_number)
{
    static const char *const spellings[] = {
        "1234567.5",   "1234567,5",   "1,234,567.5",           "1.234.567,5",
        "1 234 567,5", "1'234'567.5", "1\u00a0234\u00a0567,5", "1\u202f234\u202f567,50",
        "12,34,567.5", "1.2345675e6", "1\u2019234\u2019567.5", "1,2345675E+06",
    };

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        assert_true(read_with(&by_content, (struct number_evidence){0}, spellings[i]) == 1234567.5);
    }
}

TEST(what_no_locale_prints_is_no_number)
{
    static const char *const texts[] = {
        "",   "-1", "1,2,3", "1,234,56", "1234,567,890", "1,234.567,8", "1,234 567.5",  "1,,234",
        "1.", ".5", "1e",    "1e999",    "0,123,456",    "12ms",        "1,234,56,789", "nan",
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(numbers_is_one(texts[i]));
    }
}

TEST(the_other_numbers_decide_an_ambiguous_one)
{
    struct number_evidence evidence = {0};

    numbers_observe(&evidence, "7.654", 1);
    numbers_observe(&evidence, "42", 2);
    assert_true(read_with(&by_content, evidence, "1.250") == MISSING);
    numbers_observe(&evidence, "0,794", 3);
    assert_true(read_with(&by_content, evidence, "1.250") == 1250);
    assert_true(read_with(&by_content, evidence, "1,250") == 1.25);
    numbers_observe(&evidence, "1,000,000", 4);
    assert_true(read_with(&by_content, evidence, "1.250") == MISSING);
    assert_true(read_with(&by_content, evidence, "1.25") == 1.25);
}

TEST(the_option_overrules_the_evidence)
{
    struct import import = {.path = "numbers", .options.decimal_mark = '.'};
    struct number_evidence evidence = {.comma_line = 1};

    assert_true(read_with(&import, evidence, "1.250") == 1.25);
    assert_true(read_with(&import, evidence, "1,25") == MISSING);
}

TEST(whole_numbers_are_exact_and_need_no_evidence)
{
    int64_t value = 0;

    assert_true(numbers_parse_whole("30.770", &value) && value == 30770);
    assert_true(numbers_parse_whole("1,2345,6789", &value) && value == 123456789);
    assert_true(numbers_parse_whole("9,223,372,036,854,775,807", &value) && value == INT64_MAX);
    assert_false(numbers_parse_whole("9223372036854775808", &value));
    assert_false(numbers_parse_whole("30.77", &value));
}

TEST(a_number_ends_where_its_unit_or_neighbour_starts)
{
    assert_int_equal(numbers_length("1,5e3ms", false), 5);
    assert_int_equal(numbers_length("1 234,5 msec", true), 7);
    assert_int_equal(numbers_length("1 234,5 msec", false), 1);
    assert_int_equal(numbers_length("12 34", true), 2);
    assert_int_equal(numbers_length("12. End", true), 2);
    assert_int_equal(numbers_length("ms", true), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_locale_gives_the_same_number),
        cmocka_unit_test(what_no_locale_prints_is_no_number),
        cmocka_unit_test(the_other_numbers_decide_an_ambiguous_one),
        cmocka_unit_test(the_option_overrules_the_evidence),
        cmocka_unit_test(whole_numbers_are_exact_and_need_no_evidence),
        cmocka_unit_test(a_number_ends_where_its_unit_or_neighbour_starts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
