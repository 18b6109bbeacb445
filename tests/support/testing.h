/* CMocka, and what every test here adds to it. */
#ifndef TESTS_SUPPORT_TESTING_H
#define TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Like fail_msg, but known to static analysis not to return. */
#define stop_test(...)                                                                             \
    do {                                                                                           \
        fail_msg(__VA_ARGS__);                                                                     \
        abort();                                                                                   \
    } while (0)

/* Skips the test if this machine lacks something that no package can supply. */
static inline void require_hardware(bool available, const char *what)
{
    if (!available) {
        print_message("needs %s\n", what);
        skip();
        abort();
    }
}

/* The same for anything else. With TESTS_MAY_NOT_SKIP set, that fails it. */
static inline void require(bool available, const char *what)
{
    if (!available && getenv("TESTS_MAY_NOT_SKIP")) {
        stop_test("this test needs %s", what);
    }
    require_hardware(available, what);
}

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole = (text);                                                                \
        if (!strstr(whole, part)) {                                                                \
            stop_test("no \"%s\" in:\n%s", part, whole);                                           \
        }                                                                                          \
    } while (0)

#define assert_lacks(text, part)                                                                   \
    do {                                                                                           \
        const char *whole = (text);                                                                \
        if (strstr(whole, part)) {                                                                 \
            stop_test("unwanted \"%s\" in:\n%s", part, whole);                                     \
        }                                                                                          \
    } while (0)

#endif
