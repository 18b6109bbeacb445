/*
 * The catalog's raw codes come from perf's tables. This holds them against libpfm's, which are
 * written separately. $TEST_LIBPFM_BUILDS is the folder that tests/build-libpfm.sh filled.
 */
#include "tests/support/cpu_catalog_files.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>

/* From perfmon/pfmlib.h, which no package that we need installs. */
enum {
    PFM_SUCCESS = 0,
    PFM_OS_PERF_EVENT = 1,
    PFM_USER_LEVEL = 8,
};

struct pfm_perf_encoding {
    struct perf_event_attr *attributes;
    char **full_name;
    size_t size;
    int index;
    int cpu;
    int flags;
};

typedef int pfm_initializer(void);
typedef int pfm_encoder(const char *event, int levels, int os, struct pfm_perf_encoding *result);

enum architecture {
    X86,
    ARM,
    POWER,
    ARCHITECTURE_COUNT
};

/* What libpfm lacks or gets wrong, with EventCode and UMask as Linux 6.12's perf has them. */
static const struct {
    const char *name;
    uint64_t event_code;
    uint64_t unit_mask;
} beyond_libpfm[] = {
    {"BR_MISP_RETIRED:ALL_BRANCHES", 0xc5, 0x00},
    {"UOPS_RETIRED:MACRO_FUSED", 0xc2, 0x04},
    {"TOPDOWN:BACKEND_BOUND_SLOTS", 0xa4, 0x02},
    {"TOPDOWN:BR_MISPREDICT_SLOTS", 0xa4, 0x08},
    {"TOPDOWN:MEMORY_BOUND_SLOTS", 0xa4, 0x10},
    {"de_src_op_disp.all", 0xaa, 0x07},
    {"CYCLES_NO_RETIRE:NOT_COMPLETE_MISSING_LOAD", 0xd6, 0xa2},
};

static pfm_encoder *encoders[ARCHITECTURE_COUNT];
static size_t checked;

static pfm_encoder *load_encoder(const char *folder, size_t folder_length, const char *file)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%.*s/%s", (int)folder_length, folder, file);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        stop_test("%s", dlerror());
    }
    pfm_initializer *initialize = (pfm_initializer *)dlsym(library, "pfm_initialize");
    assert_int_equal(initialize(), PFM_SUCCESS);
    return (pfm_encoder *)dlsym(library, "pfm_get_os_event_encoding");
}

static void require_libpfm(void)
{
    const char *papi = getenv("TEST_PAPI_LIB");
    const char *builds = getenv("TEST_LIBPFM_BUILDS");
    const char *papi_file = papi ? strrchr(papi, '/') : NULL;

    require(papi_file, "TEST_PAPI_LIB, the path of a PAPI 7.2 with its libpfm beside it");
    require(builds, "TEST_LIBPFM_BUILDS, a folder that tests/build-libpfm.sh filled");
    setenv("LIBPFM_ENCODE_INACTIVE", "1", true);
    encoders[X86] = load_encoder(papi, (size_t)(papi_file - papi), "libpfm.so.4");
    encoders[ARM] = load_encoder(builds, strlen(builds), "libpfm-aarch64.so");
    encoders[POWER] = load_encoder(builds, strlen(builds), "libpfm-powerpc.so");
}

/* False if no build knows the name on that PMU. */
static bool encode(const char *pmu, const char *name, uint64_t *code)
{
    char qualified[256];

    snprintf(qualified, sizeof qualified, "%s::%s", pmu, name);
    for (size_t i = 0; i < ARCHITECTURE_COUNT; i++) {
        struct perf_event_attr attributes = {0};
        struct pfm_perf_encoding result = {.attributes = &attributes};

        if (encoders[i](qualified, PFM_USER_LEVEL, PFM_OS_PERF_EVENT, &result) == PFM_SUCCESS) {
            *code = attributes.config;
            return true;
        }
    }
    return false;
}

static bool is_raw(const char *spelling)
{
    return spelling[0] == 'r' && strspn(spelling + 1, "0123456789abcdef") == strlen(spelling + 1);
}

static uint64_t perfs_code(const char *name)
{
    for (size_t i = 0; i < sizeof beyond_libpfm / sizeof beyond_libpfm[0]; i++) {
        if (strcmp(beyond_libpfm[i].name, name) == 0) {
            return beyond_libpfm[i].event_code | beyond_libpfm[i].unit_mask << 8;
        }
    }
    stop_test("%s has only a raw code: add perf's fields for it to this test", name);
}

static void assert_code(const char *pmu, const char *name, uint64_t reference, json_t *event)
{
    const char *code = string_at(event, "code");

    if (reference != strtoull(code, NULL, 16)) {
        stop_test("%s::%s is %#" PRIx64 ", but the catalog has %s", pmu, name, reference, code);
    }
    checked++;
}

static void check_name(const char *pmu, json_t *event)
{
    const char *name = string_at(event, "name");
    const char *for_libpfm = string_at(event, "libpfm");
    const char *spelling = for_libpfm ? for_libpfm : name;
    uint64_t code = 0;

    /* A raw code encodes to itself, which proves nothing. */
    if (is_raw(spelling)) {
        code = strtoull(spelling + 1, NULL, 16);
        assert_code(pmu, name, perfs_code(name), event);
    } else if (!encode(pmu, spelling, &code)) {
        stop_test("libpfm does not know %s::%s", pmu, spelling);
    }
    assert_code(pmu, spelling, code, event);
}

/* Many aliases are perf's spellings, which libpfm does not know. */
static void check_aliases(const char *pmu, json_t *event)
{
    json_t *aliases = json_object_get(event, "aliases");

    for (size_t i = 0; i < json_array_size(aliases); i++) {
        const char *alias = json_string_value(json_array_get(aliases, i));
        uint64_t code = 0;

        if (encode(pmu, alias, &code)) {
            assert_code(pmu, alias, code, event);
        }
    }
}

static void check_events(json_t *model, void (*check)(const char *pmu, json_t *event))
{
    json_t *events = cpu_items(string_at(model, "name"), "events");
    json_t *pmus = json_object_get(model, "pmus");
    const char *name = NULL;
    json_t *event = NULL;

    assert_true(json_array_size(pmus) > 0);
    json_object_foreach(events, name, event)
    {
        /* The kernel chooses the codes of these two. */
        if (strcmp(name, "cycles") == 0 || strcmp(name, "instructions") == 0) {
            continue;
        }
        assert_non_null(string_at(event, "code"));
        for (size_t i = 0; i < json_array_size(pmus); i++) {
            check(json_string_value(json_array_get(pmus, i)), event);
        }
    }
    json_decref(events);
}

static void check_names_of_model(json_t *model)
{
    checked = 0;
    check_events(model, check_name);
    assert_true(checked > 0);
}

static void check_aliases_of_model(json_t *model)
{
    check_events(model, check_aliases);
}

TEST(every_event_encodes_to_its_code_on_each_of_its_pmus)
{
    require_libpfm();
    for_each_cpu_model(check_names_of_model);
}

TEST(an_alias_that_libpfm_knows_is_the_same_event)
{
    require_libpfm();
    checked = 0;
    for_each_cpu_model(check_aliases_of_model);
    assert_true(checked > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_event_encodes_to_its_code_on_each_of_its_pmus),
        cmocka_unit_test(an_alias_that_libpfm_knows_is_the_same_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
