/* Real files of perf stat, pqos and ocount, against the facts that EXPECTED.tsv has of them. */
#include "tests/support/foreign_files.h"

#include <stdlib.h>
#include <string.h>

/* Each is a program for awk, over a series whose scopes have lost their commas. */
static const char *const checks[][2] = {
    {"rows, distinct timestamps, events",
     "{t += !T[$1]++; e += !E[$3]++} END {print NR \", \" t \", \" e}"},
    {"sum of misses (k=1000)", "$3 == \"MISSES\" {s += $4} END {printf \"%.0f\\n\", s}"},
    {"sum of MBL, MBR", "$3 == \"MBL\" {l += $4; n++} $3 == \"MBR\" {r += $4} "
                        "END {printf n ? \"%.1f, %.1f\\n\" : \"absent, absent\\n\", l, r}"},
    {"events, sum of counts", "{s += $4} END {printf \"%d, %.0f\\n\", NR, s}"},
    {"lowest % time counted", "!m || $7 < m {m = $7} END {printf \"%.2f\\n\", m}"},
};

static const char *series_through(const char *file, const char *program)
{
    return shell("$TOOL report --table series --format csv \"$SAMPLES/%s\" | tail -n +2 | "
                 "sed 's/\"[^\"]*\"/group/' | awk -F, '%s'",
                 file, program)
        .out;
}

static void check_sum(const char *file, const char *event, const char *expected)
{
    const char *sum = series_through(
        file, text("$3 == \"%.*s\" && $4 != \"\" {s += $4; n++} END {if (n) printf \"%%.6f\", s}",
                   (int)strcspn(event, " "), event));

    if (strstr(expected, "no value")) {
        assert_string_equal(sum, "");
    } else {
        assert_about(strtod(sum, NULL), strtod(expected, NULL));
    }
}

/* A block without rows leaves nothing in a series. */
static void check_blocks(const char *file, const char *expected)
{
    const char *seconds_and_rows = series_through(
        file, "$3 == \"IPC\" {n++; s += !S[int($1 / 1e9)]++} END {printf \", %d, %d\", s, n}");

    assert_string_equal(seconds_and_rows, strchr(expected, ','));
}

static void check(const char *file, const char *fact, char *expected)
{
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        if (strcmp(fact, checks[i][0]) == 0) {
            assert_string_equal(series_through(file, checks[i][1]), text("%s\n", expected));
            return;
        }
    }
    if (strstr(fact, "<not counted>")) {
        long missing = strtol(expected, &expected, 10);
        missing += strtol(expected + 1, NULL, 10);
        assert_int_equal(strtol(series_through(file, "$4 == \"\" {n++} END {print n}"), NULL, 10),
                         missing);
    } else if (strstr(fact, "TIME blocks")) {
        check_blocks(file, expected);
    } else {
        check_sum(file, strstr(fact, "sum of ") ? fact + strlen("sum of ") : fact, expected);
    }
}

TEST(every_expected_value_comes_out)
{
    struct outcome facts = shell("grep -E '^(perf|pqos|ocount)/' \"$SAMPLES/EXPECTED.tsv\"");
    char *copy = strdup(facts.out);
    char *rest = copy;

    assert_int_equal(facts.status, 0);
    while (rest && *rest != '\0') {
        const char *file = strsep(&rest, "\t");
        const char *fact = strsep(&rest, "\t");
        check(file, fact, strsep(&rest, "\n"));
    }
    free(copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(every_expected_value_comes_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
