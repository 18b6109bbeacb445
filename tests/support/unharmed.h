/* Runs a command with and without the library, and asserts that nothing tells the two apart. */
#ifndef TESTS_SUPPORT_UNHARMED_H
#define TESTS_SUPPORT_UNHARMED_H

#include "tests/support/counters.h"

#define DEFAULT_SETTINGS "default settings"
#define EVERY_FEATURE "every feature"

/* For a list of tests: runs one with each of the two, which it finds in *state. */
#define E2E_TEST_BOTH_WAYS(name)                                                                   \
    E2E_TEST_OF(name, DEFAULT_SETTINGS), E2E_TEST_OF(name, EVERY_FEATURE)

/* Older sanitizers cannot cope with the wide address randomisation of newer kernels. */
#define FIXED_ADDRESSES "$(setarch -R true 2>/dev/null && echo setarch -R)"

/* Fewer counters than events, so that groups take turns. */
#define ROTATING_EVENTS                                                                            \
    FAKE_PMU("4") " FAKE_CLOCK=1 PROFSHIM_CPU=skylake PROFSHIM_METRICS=topdown-1"
#define OTHER_FEATURES                                                                             \
    "PROFSHIM_TRACE=1 PROFSHIM_INTERVAL_MS=5 PROFSHIM_SAMPLE_HZ=1000 "                             \
    "PROFSHIM_GPU_METRICS=default "                                                                \
    "PROFSHIM_WRAP=malloc,free,qsort,read,write,open*,*sleep,poll,pthread_join"

static inline bool has_every_feature(void **state)
{
    return strcmp(*state, EVERY_FEATURE) == 0;
}

/* Words for `env` that preload the library. */
static inline const char *preloading(void **state)
{
    return has_every_feature(state) ? ROTATING_EVENTS " " WITH_PAPI " " OTHER_FEATURES
                                    : "LD_PRELOAD=$SHIM";
}

static inline void assert_lines_in_order(const char *rest, const char *lines)
{
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        const char *line = text("%.*s", length, lines);
        assert_contains(rest, line);
        rest = strstr(rest, line) + length;
        lines += length + (lines[length] == '\n');
    }
}

static inline struct outcome run_in_folder(const char *folder, const char *settings,
                                           const char *command)
{
    return shell("rm -rf %s; mkdir %s; UNDER=\"env %s\"; cd %s; set -f\n%s", folder, folder,
                 settings, folder, command);
}

/*
 * The command puts $UNDER before the program to profile. It runs in the folders bare/ and
 * profiled/, which must end up alike; the profile goes beside them, to p.json. The program's lines
 * must be among those of stderr, which also gets the report.
 */
static inline struct outcome unharmed(void **state, const char *command)
{
    const char *settings = text("PROFSHIM_OUTPUT=$PWD/p.json %s", preloading(state));

    shell("rm -f p.*");
    struct outcome bare = run_in_folder("bare", "", command);
    struct outcome profiled = run_in_folder("profiled", settings, command);

    assert_string_equal(profiled.out, bare.out);
    assert_int_equal(profiled.status, bare.status);
    assert_lines_in_order(profiled.err, bare.err);
    assert_string_equal(shell("diff -r bare profiled 2>&1; rm -r bare profiled").out, "");
    return profiled;
}

#endif
