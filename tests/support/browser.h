/* Makes a page, and drives it in headless Chromium. */
#ifndef TESTS_SUPPORT_BROWSER_H
#define TESTS_SUPPORT_BROWSER_H

#include "tests/support/compared_runs.h"

/* Call it in main: the tests run in other folders. */
static inline void find_browser_driver(void)
{
    char *driver = realpath("tests/browser/drive.js", NULL);

    setenv("DRIVER", driver ? driver : "", true);
    free(driver);
}

/* Writes page.html with one of the tool's commands. */
static inline void make_page(const char *command, int status)
{
    struct outcome made = shell("$TOOL %s --format html > page.html", command);

    if (made.status != status) {
        stop_test("%s exited with %d:\n%s", command, made.status, made.err);
    }
}

/* tests/browser/drive.js lists the steps. Each ends with a newline. */
static inline struct outcome try_browsing(const char *steps)
{
    require(shell("command -v chromium-headless-shell && command -v node").status == 0,
            "chromium-headless-shell and Node.js");
    write_foreign("steps", steps);
    return shell("node \"$DRIVER\" page.html < steps");
}

/* What the steps saw. Fails on an error in the console, or a request for anything. */
static inline const char *browse(const char *steps)
{
    struct outcome seen = try_browsing(steps);

    if (seen.status != 0) {
        stop_test("the page failed:\n%s%s", seen.out, seen.err);
    }
    return seen.out;
}

#endif
