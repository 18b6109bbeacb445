/* Small logs in the Cray runtime's words, and a way to put them in the test's folder. */
#ifndef TESTS_SUPPORT_CRAY_LOGS_H
#define TESTS_SUPPORT_CRAY_LOGS_H

#include "tests/support/harness.h"

/* The first mapping is copied both ways and released. The second, of 256 bytes, stays. */
#define LEVEL_3_LOG                                                                                \
    "ACC: Initialize CUDA\n"                                                                       \
    "ACC: Get Device 0\n"                                                                          \
    "ACC: Start transfer 2 items from my wave.f90:12\n"                                            \
    "ACC:       Simple transfer of 'grid%u(:,:)' (120 bytes)\n"                                    \
    "ACC:            new allocated ptr (14aa00000000)\n"                                           \
    "ACC:            add to present table index 0: host 601000 to 602000, acc 14aa00000000\n"      \
    "ACC:            copy host to acc (601000 to 14aa00000000)\n"                                  \
    "ACC:                internal copy host to acc (host 601000 to acc 14aa00000000) size = "      \
    "4096\n"                                                                                       \
    "ACC:       Simple transfer of 'work (dope vector)' (256 bytes)\n"                             \
    "ACC:            new allocated ptr (14ab00000000)\n"                                           \
    "ACC:            add to present table index 1: host 7ffd00000000 to 7ffd00000100, acc "        \
    "14ab00000000\n"                                                                               \
    "ACC: End transfer (to acc 4096 bytes, to host 0 bytes)\n"                                     \
    "ACC: Start kernel wave_$ck_L14_1 async(auto) from my wave.f90:14\n"                           \
    "ACC:       blocks:  4\n"                                                                      \
    "ACC: End kernel\n"                                                                            \
    "ACC: Start wait async(auto) from my wave.f90:20\n"                                            \
    "ACC: Start transfer 1 items from my wave.f90:20\n"                                            \
    "ACC:       Simple transfer of 'grid%u(:,:)' (120 bytes)\n"                                    \
    "ACC:            host region 601000 to 602000 found in present table index 0 (ref count 1)\n"  \
    "ACC:                interal copy acc to host (acc 14aa00000000 to host 601000) size = 4096\n" \
    "ACC:            remove acc 14aa00000000 from present table index 0\n"                         \
    "ACC: End transfer (to acc 0 bytes, to host 4096 bytes)\n"

static inline void write_log(const char *name, const char *content)
{
    assert_int_equal(shell("cat > '%s' <<'END'\n%sEND", name, content).status, 0);
}

/* Passes the level 3 log through a filter into "log", and returns what its import says. */
static inline const char *import_filtered(const char *filter)
{
    write_log("whole", LEVEL_3_LOG);
    struct outcome run =
        shell("rm -f p.json; { %s; } < whole > log && $TOOL import log -o p.json", filter);

    if (run.status != 0) {
        stop_test("no import after %s: %s", filter, run.err);
    }
    return run.err;
}

/* Of the first process in p.json. */
static inline int64_t saved_total(const char *name)
{
    json_t *document = json_loads(shell("cat p.json").out, 0, NULL);
    int64_t total = number(json_array_get(json_object_get(document, "processes"), 0), name);

    json_decref(document);
    return total;
}

#endif
