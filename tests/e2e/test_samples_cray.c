/* Real Cray logs, which are not ours to ship: SAMPLES names their folder. */
#include "tests/support/cray_logs.h"

static void import_sample(const char *name)
{
    require(getenv("SAMPLES") != NULL, "SAMPLES, the folder of real files");
    assert_int_equal(shell("rm -f p.*; $TOOL import \"$SAMPLES/cray/%s\" -o p.json", name).status,
                     0);
}

static void assert_expected(const char *fact, const char *found)
{
    const char *expected = shell("awk -F'\\t' '$1 == \"cray/sample.log\" && $2 == \"%s\" "
                                 "{ printf \"%%s\", $3 }' \"$SAMPLES/EXPECTED.tsv\"",
                                 fact)
                               .out;

    assert_string_equal(found, expected);
}

TEST(the_stamped_log_gives_the_expected_table)
{
    import_sample("sample.log");
    json_t *mappings = table("mappings");
    int made = (int)json_array_size(mappings);
    int open = count_rows(mappings, "end_ns=");
    json_t *left = row(mappings, "end_ns=");

    assert_expected("entries opened, closed, never unmapped",
                    text("%d, %d, %d", made, made - open, open));
    assert_expected("the entry never unmapped: name, bytes",
                    text("%s, %ld", string(left, "name"), number(left, "bytes")));
    assert_expected("peak entries, peak bytes", text("%ld, %ld", saved_total("peak_mappings"),
                                                     saved_total("peak_mapped_bytes")));
}

static const char *columns_at_level(int level, const char *name, const char *columns)
{
    import_sample(text("axpy_c_debug%d.out", level));
    assert_true(json_array_size(table(name)) > 0);
    return shell("$TOOL report --table %s --format csv p.json | cut -d, -f%s", name, columns).out;
}

TEST(the_three_levels_of_one_run_agree)
{
    /* The column after these is the basis of the mappings, of which level 1 has none. */
    for (int level = 1; level < 3; level++) {
        assert_string_equal(columns_at_level(level, "sites", "1-21"),
                            columns_at_level(3, "sites", "1-21"));
        assert_string_equal(columns_at_level(level, "kernels", "1-"),
                            columns_at_level(3, "kernels", "1-"));
        assert_string_equal(columns_at_level(level, "transfers", "1,2,4"),
                            columns_at_level(3, "transfers", "1,2,4"));
    }
    assert_string_equal(columns_at_level(2, "transfers", "1-"),
                        columns_at_level(3, "transfers", "1-"));
    assert_string_equal(columns_at_level(2, "mappings", "1-3,7"),
                        columns_at_level(3, "mappings", "1-3,7"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(the_stamped_log_gives_the_expected_table),
        E2E_TEST(the_three_levels_of_one_run_agree),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
