/* For tests that write another tool's file and import it. */
#ifndef TESTS_SUPPORT_FOREIGN_FILES_H
#define TESTS_SUPPORT_FOREIGN_FILES_H

#include "tests/support/harness.h"
#include "tools/support/memory.h"

/* The content ends with a newline. */
static inline void write_foreign(const char *name, const char *content)
{
    assert_int_equal(shell("cat > %s <<'END'\n%sEND", name, content).status, 0);
}

static inline json_t *imported(const char *table_name, const char *content)
{
    write_foreign("foreign", content);
    return table_of(table_name, "foreign");
}

static inline void assert_about(double value, double expected)
{
    if (value < expected * (1 - 1e-9) || value > expected * (1 + 1e-9)) {
        fail_msg("%.12g is not %.12g", value, expected);
    }
}

#endif
