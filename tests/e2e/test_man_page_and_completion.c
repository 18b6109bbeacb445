/* The man page and the bash completion name exactly what the tool has. */
#include "tests/support/interface.h"

/* Defines `page`, which prints the man page's source with plain hyphens and no font changes. */
#define PAGE "page() { sed 's/\\\\-/-/g; s/\\\\f.//g' \"$SOURCE/docs/profshim.1\"; }\n"

/* What is offered for the last of these words, sorted. "FILES" is bash's own completion. */
static const char *offered(const char *words)
{
    struct outcome run = shell("bash \"$SOURCE/tests/install/complete.bash\" $TOOL %s", words);

    assert_string_equal(run.err, "");
    return run.out;
}

/* A shell command that prints the part of the page about a command. */
static const char *section(const char *command)
{
    return text(PAGE "page | awk '/^\\.S[SH]/ { inside = $3 == \"%s\" } inside'", command);
}

/* The same, but only the lines that head its entries. */
static const char *entries(const char *command)
{
    return text("%s | sed -n '/^\\.T[PQ]/ { n; p }'", section(command));
}

TEST(the_page_has_no_warnings)
{
    require(shell("command -v groff").status == 0, "groff");
    struct outcome run = shell("groff -man -ww -Tascii -P-cbou \"$SOURCE/docs/profshim.1\"");

    assert_string_equal(run.err, "");
    assert_contains(run.out, "profshim - profile CUDA");
}

TEST(both_have_every_command)
{
    const char *real = real_commands();

    assert_string_equal(shell(PAGE "page | awk '/^\\.SS/ { print $3 }'" SORTED).out, real);
    assert_string_equal(offered("''"), real);
    assert_string_equal(offered("--"), "--help --version\n");
}

TEST(both_have_every_flag)
{
    const char *command = *state;
    const char *real = real_flags(command);
    struct outcome in_page = shell("{ %s; echo --help; } | " FLAG_NAMES, entries(command));

    assert_string_equal(in_page.out, real);
    assert_string_equal(offered(text("%s --", command)), real);
}

TEST(both_have_the_same_choices)
{
    const char *command = *state;
    char *choices =
        strdup(shell("%s | sed 's/, / /g' | grep -oE -- '--[a-z-]+ [a-z.-]+(\\|[a-z.,-]+)+'",
                     entries(command))
                   .out);
    char *rest = choices;

    assert_contains(choices, "|");
    for (char *flag; (flag = strsep(&rest, " ")) && rest;) {
        const char *in_page = shell("echo '%s' | tr '|' '\\n'" SORTED, strsep(&rest, "\n")).out;
        assert_string_equal(offered(text("%s %s ''", command, flag)), in_page);
    }
    free(choices);
}

TEST(both_have_every_table)
{
    const char *command = *state;
    const char *real = real_tables(command);

    assert_string_equal(shell("%s | " TABLE_NAMES, section(command)).out, real);
    assert_string_equal(offered(text("%s --table ''", command)), real);
}

TEST(the_page_has_every_setting_beside_its_flag)
{
    assert_every_setting(shell("%s | sed -n 's/ .* PROFSHIM_/ PROFSHIM_/p'", entries("run")).out);
}

TEST(the_catalogs_names_are_completed)
{
    assert_string_equal(offered("run --metrics IPC,topd"), "IPC,topdown IPC,topdown-1\n");
    assert_string_equal(offered("run --events page-f"), "page-faults\n");
    assert_string_equal(offered("suite --gpu-metrics achieved_o"), "achieved_occupancy\n");
    assert_string_equal(offered("list gpu-metrics ipc def"), "default\n");
    assert_string_equal(offered("list --chip GH1"), "GH100\n");
    assert_string_equal(offered("list metrics --cpu pow"), "power8 power9\n");
    assert_string_equal(offered("list --all ''"), "events gpu-metrics metrics\n");
}

TEST(files_are_completed_only_where_they_belong)
{
    assert_string_equal(offered("report ''"), "FILES\n");
    assert_string_equal(offered("report --table sites ''"), "FILES\n");
    assert_string_equal(offered("report --output ''"), "FILES\n");
    assert_string_equal(offered("suite --variant uvm = ''"), "FILES\n");
    assert_string_equal(offered("run -o ''"), "FILES\n");
    assert_string_equal(offered("run --report ''"), "FILES none stderr\n");
    assert_string_equal(offered("run --sample-hz ''"), "\n");
    assert_string_equal(offered("doctor ''"), "\n");
    assert_string_equal(offered("unknown ''"), "\n");
}

TEST(a_value_may_follow_an_equals_sign)
{
    assert_string_equal(offered("report --format = h"), "html\n");
    assert_string_equal(offered("export --weight ="), "api cpu gpu\n");
    assert_string_equal(offered("report --format = csv --ta"), "--table\n");
}

TEST(the_profiled_command_does_not_get_our_flags)
{
    assert_contains(offered("run --passes -- mkfif"), "mkfifo");
    assert_contains(offered("run --trace 1 -o p.json mkfif"), "mkfifo");
    assert_string_equal(offered("run -- ls --"), "FILES\n");
    assert_string_equal(offered("run --trace ls --"), "FILES\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(the_page_has_no_warnings),
        E2E_TEST(both_have_every_command),
        COMMAND_TEST(both_have_every_flag),
        COMMAND_TEST(both_have_the_same_choices),
        E2E_TEST_OF(both_have_every_table, "report"),
        E2E_TEST_OF(both_have_every_table, "compare"),
        E2E_TEST(the_page_has_every_setting_beside_its_flag),
        E2E_TEST(the_catalogs_names_are_completed),
        E2E_TEST(files_are_completed_only_where_they_belong),
        E2E_TEST(a_value_may_follow_an_equals_sign),
        E2E_TEST(the_profiled_command_does_not_get_our_flags),
    };

    if (!export_source_folder()) {
        return EXIT_FAILURE;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
