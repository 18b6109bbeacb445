/* The commands, flags, tables and settings that the tool really has, to hold documents against. */
#ifndef TESTS_SUPPORT_INTERFACE_H
#define TESTS_SUPPORT_INTERFACE_H

#include "include/settings_table.h"
#include "tests/support/harness.h"

#include <limits.h>

/* Ends a pipeline of names with the form in which lists are compared: sorted, on one line. */
#define SORTED " | LC_ALL=C sort -u | xargs"
/* Filters that take names out of a text, in that form. */
#define FLAG_NAMES "grep -oE -- '--[a-z-]+'" SORTED
#define TABLE_NAMES "sed -n 's/^Tables: //p' | tr -d ,. | tr ' ' '\\n'" SORTED

/* For each command that has flags. */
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

/* Sets $SOURCE to the repository's root. Call it before any test. */
static inline bool export_source_folder(void)
{
    char source[PATH_MAX];

    return realpath(".", source) && setenv("SOURCE", source, true) == 0;
}

static inline const char *real_commands(void)
{
    const char *names = shell("$TOOL --help | awk '/^  [a-z]/ { print $1 }'" SORTED).out;

    assert_contains(names, "compare doctor");
    return names;
}

/* From the rows of the help, which are those of the command's table of flags. */
static inline const char *real_flags(const char *command)
{
    const char *names =
        shell("{ $TOOL %s --help | grep -oE '^  (-o, )?--[a-z-]+'; echo --help; } | " FLAG_NAMES,
              command)
            .out;

    assert_true(occurrences(names, "--") > 1);
    return names;
}

static inline const char *real_tables(const char *command)
{
    const char *names = shell("$TOOL %s --help | " TABLE_NAMES, command).out;

    assert_contains(names, "functions");
    return names;
}

/* Each line of `pairs` must be "--flag VARIABLE". */
static inline void assert_every_setting(const char *pairs)
{
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        assert_contains(pairs, text("--%s %s\n", settings[i].flag, settings[i].variable));
    }
    assert_int_equal(occurrences(pairs, "\n"), SETTING_COUNT);
}

#endif
