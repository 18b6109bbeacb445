/* A CPU taken for the wrong model would count the wrong events without any sign of it. */
#include "tests/support/cpu_catalog_files.h"

#include <regex.h>
#include <stdio.h>

static bool matches(const char *pattern, const char *id)
{
    char anchored[256];
    regex_t compiled;

    snprintf(anchored, sizeof anchored, "^(%s)$", pattern);
    assert_int_equal(regcomp(&compiled, anchored, REG_EXTENDED | REG_NOSUB), 0);
    bool matched = regexec(&compiled, id, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matched;
}

/* Asserts that the id matches that model and no other. */
static void assert_model(const char *id, const char *expected)
{
    json_t *models = cpu_models();
    int found = 0;

    for (size_t i = 0; i < json_array_size(models); i++) {
        json_t *model = json_array_get(models, i);

        if (matches(string_at(model, "id"), id)) {
            assert_string_equal(string_at(model, "name"), expected ? expected : "no model");
            found++;
        }
    }
    json_decref(models);
    if (expected && found != 1) {
        stop_test("%s is not taken for %s", id, expected);
    }
}

TEST(a_known_cpu_has_exactly_one_model)
{
    assert_model("GenuineIntel-6-2A-7", "sandybridge");
    assert_model("GenuineIntel-6-2D-7", "sandybridge-ep");
    assert_model("GenuineIntel-6-3E-4", "ivybridge");
    assert_model("GenuineIntel-6-3F-2", "haswell");
    assert_model("GenuineIntel-6-4F-1", "broadwell");
    assert_model("GenuineIntel-6-55-4", "skylake");
    assert_model("GenuineIntel-6-55-B", "skylake");
    assert_model("GenuineIntel-6-9E-A", "skylake");
    assert_model("GenuineIntel-6-6A-6", "icelake");
    assert_model("GenuineIntel-6-8C-1", "icelake");
    assert_model("GenuineIntel-6-8F-8", "sapphirerapids");
    assert_model("GenuineIntel-6-CF-2", "sapphirerapids");
    assert_model("AuthenticAMD-23-31-0", "zen2");
    assert_model("AuthenticAMD-25-1-1", "zen3");
    assert_model("AuthenticAMD-25-21-0", "zen3");
    assert_model("AuthenticAMD-25-11-1", "zen4");
    assert_model("AuthenticAMD-25-A0-2", "zen4");
    assert_model("AuthenticAMD-26-2-1", "zen5");
    assert_model("AuthenticAMD-26-44-0", "zen5");
    assert_model("0x00000000410fd4f0", "neoverse-v2");
    assert_model("0x00000000410fd4f1", "neoverse-v2");
    assert_model("0x004d0200", "power8");
    assert_model("0x004e1202", "power9");
}

TEST(a_neighbour_with_other_events_has_none)
{
    assert_model("GenuineIntel-6-97-2", NULL);  /* Alder Lake */
    assert_model("GenuineIntel-6-AD-1", NULL);  /* Granite Rapids */
    assert_model("AuthenticAMD-23-1-2", NULL);  /* Zen 1 */
    assert_model("AuthenticAMD-26-50-0", NULL); /* Zen 6 */
    assert_model("0x00000000410fd490", NULL);   /* Neoverse N2 */
    assert_model("0x00800200", NULL);           /* POWER10 */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_cpu_has_exactly_one_model),
        cmocka_unit_test(a_neighbour_with_other_events_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
