/* Good inputs under limits on memory: the tool gives its usual answer or says "out of memory". */
#include "tests/support/harness.h"

#include <limits.h>

enum {
    STEP_KIB = 1500,
    MOST_KIB = 400 << 10,
};

/* A sanitized tool cannot start under a limit. */
static struct outcome with_limit(int kib, const char *arguments)
{
    return shell("ulimit -v %d; $PLAIN_TOOL %s", kib, arguments);
}

static void assert_answer_or_out_of_memory(const char *arguments)
{
    struct outcome usual = shell("$PLAIN_TOOL %s", arguments);
    struct outcome limited;
    int kib = STEP_KIB;
    int refusals = 0;

    assert_int_equal(usual.status, 0);
    while (kib < MOST_KIB && with_limit(kib, "--version").status != 0) {
        kib += STEP_KIB;
    }
    while (kib < MOST_KIB && (limited = with_limit(kib, arguments)).status != 0) {
        assert_string_equal(limited.err, "profshim: out of memory\n");
        assert_int_equal(limited.status, 1);
        refusals++;
        kib += STEP_KIB;
    }
    assert_true(refusals > 0);
    assert_string_equal(with_limit(kib, arguments).out, usual.out);
}

TEST(a_profile)
{
    shell("(echo '{\"format\":\"profshim-profile\",\"version\":1,\"processes\":[{\"program\":\"p\","
          "\"gpu_tracing\":\"off\",\"mappings\":['; seq 20000 |"
          " sed 's/.*/{\"name\":\"\\\\u00e9&\",\"bytes\":8,\"start_ns\":&},/';"
          " echo '{\"bytes\":8,\"start_ns\":0}]}]}') > p.json");
    assert_answer_or_out_of_memory("report --table mapping-sites --format csv p.json");
}

TEST(a_catalog)
{
    shell("printf '{\"format\":\"profshim-catalog\",\"version\":1,\"metrics\":[{\"name\":\"mine\","
          "\"formula\":\"cycles\"}],\"groups\":[{\"name\":\"many\",\"metrics\":[\"mine\"],"
          "\"description\":\"%%01500000d\"}]}' 0 > c.json");
    assert_answer_or_out_of_memory("list metrics --catalog c.json --cpu skylake");
}

TEST(a_database)
{
    char source[PATH_MAX];

    require(shell("command -v sqlite3").status == 0, "sqlite3");
    assert_non_null(realpath("tests/fixtures/nvidia/nsight.sql", source));
    shell("(cat '%s'; echo 'CREATE TABLE padding AS SELECT zeroblob(3000000);') | sqlite3 n.sqlite",
          source);
    assert_answer_or_out_of_memory("report --table kernels n.sqlite");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_profile),
        E2E_TEST(a_catalog),
        E2E_TEST(a_database),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
