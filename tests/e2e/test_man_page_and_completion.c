/* The man page and the bash completion name exactly what the tool has. */
#include "include/settings_table.h"
#include "tests/support/harness.h"

#include <limits.h>

/* Defines `page`, which prints the man page's source with plain hyphens and no font changes. */
#define PAGE "page() { sed 's/\\\\-/-/g; s/\\\\f.//g' \"$SOURCE/docs/profshim.1\"; }\n"
#define SORTED " | LC_ALL=C sort -u | xargs"

#define COMMAND_TEST(name)                                                                         \
    E2E_TEST_OF(name, "run"), E2E_TEST_OF(name, "report"), E2E_TEST_OF(name, "compare"),           \
        E2E_TEST_OF(name, "suite"), E2E_TEST_OF(name, "import"), E2E_TEST_OF(name, "export"),      \
        E2E_TEST_OF(name, "list")

static const struct {
    const char *variable;
    const char *flag;
} settings[] = {
#define DESCRIBE(variable, flag, placeholder, help) {SETTING_PREFIX #variable, flag},
    SETTINGS_TABLE(DESCRIBE)
#undef DESCRIBE
};

enum {
    SETTING_COUNT = sizeof settings / sizeof settings[0]
};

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

/* From the table that the command gives to getopt_long. */
static const char *real_flags(const char *command)
{
    const char *more = "";

    for (size_t i = 0; i < SETTING_COUNT && strcmp(command, "run") == 0; i++) {
        more = text("%s --%s", more, settings[i].flag);
    }
    return shell("{ grep -ohE '\"[a-z-]+\", [a-z]+_argument' \"$SOURCE\"/tools/commands/%s.c "
                 "\"$SOURCE\"/tools/commands/%s_options.c | cut -d'\"' -f2 | sed 's/^/--/'\n"
                 "printf '%%s\\n' %s; }" SORTED,
                 command, command, more)
        .out;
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
    const char *real = shell("$TOOL --help | awk '/^  [a-z]/ { print $1 }'" SORTED).out;

    assert_contains(real, "compare doctor");
    assert_string_equal(shell(PAGE "page | awk '/^\\.SS/ { print $3 }'" SORTED).out, real);
    assert_string_equal(offered("''"), real);
    assert_string_equal(offered("--"), "--help --version\n");
}

TEST(both_have_every_flag)
{
    const char *command = *state;
    const char *real = real_flags(command);
    struct outcome in_page =
        shell("{ %s; echo --help; } | grep -oE -- '--[a-z-]+'" SORTED, entries(command));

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
    const char *names = "sed -n 's/^Tables: //p' | tr -d ,. | tr ' ' '\\n'" SORTED;
    const char *real = shell("$TOOL %s --help | %s", command, names).out;

    assert_contains(real, "functions");
    assert_string_equal(shell("%s | %s", section(command), names).out, real);
    assert_string_equal(offered(text("%s --table ''", command)), real);
}

TEST(the_page_has_every_setting_beside_its_flag)
{
    const char *pairs = shell("%s | sed -n 's/ .* PROFSHIM_/ PROFSHIM_/p'", entries("run")).out;

    for (size_t i = 0; i < SETTING_COUNT; i++) {
        assert_contains(pairs, text("--%s %s\n", settings[i].flag, settings[i].variable));
    }
    assert_int_equal(occurrences(pairs, "\n"), SETTING_COUNT);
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
    char source[PATH_MAX];

    if (!realpath(".", source)) {
        return EXIT_FAILURE;
    }
    setenv("SOURCE", source, true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
