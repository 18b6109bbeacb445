/* Names from the user's program stay plain text in every output. */
#include "tests/support/harness.h"

/* Escape, a C1 control, a right-to-left override, a carriage return and a malformed byte. */
#define CONTROLS "\"$(printf 'a\\033[2Jb\\302\\233c\\342\\200\\256d\\re\\377f')\""
#define CLEANED "a?[2Jb?c?d?e?f"

static void assert_plain(const char *output)
{
    for (const char *next = output; *next; next++) {
        if (*next != '\n' && (*next < ' ' || *next > '~')) {
            stop_test("byte %d is not plain in:\n%s", (int)(next - output), output);
        }
    }
}

TEST(controls_reach_no_output)
{
    static const char *const commands[] = {
        "report",
        "report --table paths",
        "report --table processes",
        "report --table sites --format csv",
        "report --format json",
        "export --to perfetto",
    };
    struct outcome run = profile("PROFSHIM_TRACE=1 $PROGRAMS/named-regions " CONTROLS);

    assert_plain(run.err);
    assert_contains(run.err, CLEANED);
    for (size_t i = 0; i < sizeof commands / sizeof commands[0]; i++) {
        const char *output = shell("$TOOL %s p.json", commands[i]).out;
        assert_plain(output);
        assert_contains(output, "[2Jb");
    }
}

TEST(controls_reach_no_message)
{
    const char *messages[] = {
        shell("$TOOL report " CONTROLS).err,
        shell("$TOOL report --table " CONTROLS " p.json").err,
        shell("echo { >" CONTROLS ".json; $TOOL export --to folded .").err,
        profile("PROFSHIM_SAMPLE_HZ=" CONTROLS " $PROGRAMS/named-regions").err,
    };

    for (size_t i = 0; i < sizeof messages / sizeof messages[0]; i++) {
        assert_plain(messages[i]);
        assert_contains(messages[i], CLEANED);
    }
}

TEST(csv_holds_no_formula_and_json_has_names_as_they_were)
{
    static const char *const names[][2] = {
        {"=1+1", "'=1+1"},
        {"+SUM(A1)", "'+SUM(A1)"},
        {"-2+3", "'-2+3"},
        {"@cmd", "'@cmd"},
        {" =A1", "' =A1"},
        {"\t=A2", "\"'\t=A2\""},
        {"=f(\"a\",1)", "\"'=f(\"\"a\"\",1)\""},
        {"two\nlines", "\"two\nlines\""},
        {"-1.5e3", "-1.5e3"},
        {"-", "-"},
        {"operator<", "operator<"},
        {"</script>", "</script>"},
        {"größe", "größe"},
    };
    const char *arguments = "";

    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        arguments = text("%s '%s'", arguments, names[i][0]);
    }
    const char *report = profile("$PROGRAMS/named-regions %s", arguments).err;
    const char *csv = shell("$TOOL report --table sites --format csv p.json").out;
    json_t *sites = table("sites");
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        assert_contains(csv, text(",region,%s,1,", names[i][1]));
        assert_int_equal(count_rows(sites, text("api=%s", names[i][0])), 1);
    }
    assert_lacks(report, "two\n");
    assert_contains(shell("$TOOL report --table sites p.json").out, "größe");
    assert_contains(shell("$TOOL report --format csv --table processes "
                          "--metrics 'minus=0-2' p.json")
                        .out,
                    ",-2,");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(controls_reach_no_output),
        E2E_TEST(controls_reach_no_message),
        E2E_TEST(csv_holds_no_formula_and_json_has_names_as_they_were),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
