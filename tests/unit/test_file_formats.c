/* Files of each format, which every version must open, and seeded damage to them. */
#include "tests/support/testing.h"

#include "tools/analyze/tables/tables.h"
#include "tools/ownership/own_code.h"
#include "tools/profile/json_reader.h"
#include "tools/profile/json_writer.h"
#include "tools/render/export/exports.h"
#include "tools/render/screen/summary.h"
#include "tools/resolve/resolve.h"
#include "tools/support/text.h"
#include "tools/table/formats.h"

#include <unistd.h>

#define PROFILE "tests/fixtures/format-1.json"
#define RECORDING "tests/fixtures/format-1.rec"
/* Of one run, with managed memory and GPU metrics. */
#define MEMORY_PROFILE "tests/fixtures/format-1-memory.json"
#define MEMORY_RECORDING "tests/fixtures/format-1-memory.rec"
#define MEMORY_TRACE "tests/fixtures/format-1-memory.trace"
/* Of one run, with groups of events, metrics, a series, a mapping, and functions of each kind. */
#define GROUPS_PROFILE "tests/fixtures/format-2.json"
#define GROUPS_RECORDING "tests/fixtures/format-2.rec"
/* Of one run: threads that call pow, and a call of OpenACC from a library. */
#define STACKS_PROFILE "tests/fixtures/format-3.json"
#define STACKS_RECORDING "tests/fixtures/format-3.rec"
/* Of the toy's interpreter. Its binaries are gone, which a script's frames do not need. */
#define SCRIPT_RECORDING "tests/fixtures/format-3-script.rec"

static bool load(struct profile *profile, struct file_content content)
{
    struct recording opened;

    if (!recording_is_one(content)) {
        FILE *stream = fmemopen(content.bytes, content.length, "r");
        bool is_read = profile_read_json(profile, stream, "input");
        fclose(stream);
        return is_read;
    }
    if (!recording_open(&opened, content, "input")) {
        return false;
    }
    resolve_recording(profile, &opened, NULL);
    return true;
}

/* The whole report, in text and JSON; NULL if the content is refused. */
static char *report_on(struct file_content content)
{
    struct profile profile = {0};
    char *report = NULL;
    size_t length = 0;

    if (load(&profile, content)) {
        FILE *stream = open_memstream(&report, &length);
        own_code_reduce_all(&profile);
        summary_print(&profile, false, stream);
        export_all_tables(&profile, stream);
        fclose(stream);
    }
    profile_free(&profile);
    return report;
}

static char *report_on_file(const char *path)
{
    struct file_content content;

    assert_true(file_read(path, &content));
    char *report = report_on(content);
    free(content.bytes);
    if (!report) {
        stop_test("%s was refused", path);
    }
    return report;
}

TEST(a_stored_file_opens_whole)
{
    char *report = report_on_file(*state);

    assert_contains(report, "GPU: profshim stand-in GPU");
    assert_contains(report, "\"kernel\": \"scale(float*, float)\"");
    assert_contains(report, "\"gpu_ns\": 40768");
    assert_contains(report, "\"first_ns\": 5096");
    assert_contains(report, "\"bytes\": 16384");
    assert_contains(report, "\"regions\": \"steps\"");
    assert_contains(report, "(PAPI 7.0)");
    free(report);
}

TEST(a_stored_file_has_its_memory_and_metrics)
{
    char *report = report_on_file(*state);

    assert_contains(report, "\"peak_bytes\": 1048576");
    assert_contains(report, "\"first_gpu_faults\": 16");
    assert_contains(report, "\"cause\": \"prefetch\"");
    /* Without its binary, the recording cannot tell the two launching lines apart. */
    assert_contains(report, strstr(*state, ".json") ? "\"dram_read_bytes\": 300"
                                                    : "\"dram_read_bytes\": 310");
    assert_contains(report, "\"rule\": \"demand-paging\"");
    free(report);
}

TEST(a_stored_file_has_its_groups_series_and_mappings)
{
    char *report = report_on_file(*state);

    assert_contains(report, "2 groups of events took turns");
    assert_contains(report, "\"UOPS_ISSUED:ANY\": 4000000");
    assert_contains(report, "\"backend_bound\": 35");
    assert_contains(report, "\"event\": \"retiring\"");
    assert_contains(report, "\"kind\": \"wrap\"");
    assert_contains(report, "Function (exact)");
    assert_contains(report, "Mappings: 1 made, 1 left");
    free(report);
}

TEST(a_stored_recording_has_its_symbolic_frames)
{
    char *report = report_on_file(SCRIPT_RECORDING);

    assert_contains(report, "\"function\": \"helper\"");
    assert_contains(report, "\"file\": \"package.toy\"");
    assert_contains(report, "\"calls\": 7");
    free(report);
}

TEST(a_stored_file_has_its_stacks_and_threads)
{
    struct profile profile = {0};
    struct file_content content;
    int64_t calls_of_thread[3] = {0};
    bool has_libm = false;

    if (!file_read(*state, &content) || !load(&profile, content)) {
        stop_test("cannot load it");
    }
    const struct process *process = &profile.processes.items[0];
    for (size_t i = 0; i < process->frames.count; i++) {
        has_libm |= text_equals(process->frames.items[i].module, "libm.so.6");
    }
    for (size_t i = 0; i < process->calls.count; i++) {
        assert_in_range(process->calls.items[i].thread, 0, 2);
        calls_of_thread[process->calls.items[i].thread]++;
    }
    assert_true(has_libm);
    assert_memory_equal(calls_of_thread, ((int64_t[]){2, 1, 1}), sizeof calls_of_thread);
    char *report = report_on(content);
    assert_contains(report, "\"kind\": \"openacc\"");
    free(report);
    free(content.bytes);
    profile_free(&profile);
}

/* Both exports of the trace that is beside `input`; NULL if it is refused. */
static char *export_trace(const char *input)
{
    struct profile profile = {0};
    struct file_content content;
    struct trace trace;
    char *exported = NULL;
    size_t length = 0;

    if (!file_read(MEMORY_PROFILE, &content) || !load(&profile, content)) {
        stop_test("cannot load " MEMORY_PROFILE);
    }
    profile.processes.items[0].input = input;
    if (trace_open(&trace, &profile.processes.items[0])) {
        FILE *stream = open_memstream(&exported, &length);
        export_perfetto(&trace, 1, stream);
        export_gpu_trace(&trace, 1, stream);
        fclose(stream);
    }
    trace_close(&trace);
    profile_free(&profile);
    free(content.bytes);
    return exported;
}

TEST(a_stored_trace_opens_whole)
{
    char *exported = export_trace(MEMORY_PROFILE);

    assert_non_null(exported);
    assert_contains(exported, "\"name\":\"cudaMemPrefetchAsync\"");
    assert_contains(exported, ",82.636,2,1,1,50,1,1,");
    assert_contains(exported, "[Unified Memory Memcpy DtoH]");
    free(exported);
}

TEST(a_damaged_trace_is_read_or_refused)
{
    char folder[] = "/tmp/profshim-test-XXXXXX";
    char path[sizeof folder + sizeof MEMORY_TRACE];
    FILE *real_stderr = stderr;
    int refused = 0;
    unsigned seed = 1;

    snprintf(path, sizeof path, "%s/%s", mkdtemp(folder), basename(MEMORY_TRACE));
    stderr = fopen("/dev/null", "w");
    for (int turn = 0; turn < 300; turn++) {
        struct file_content content;
        assert_true(file_read(MEMORY_TRACE, &content));
        /* The entries are at the start of each chunk. */
        for (size_t chunk = TRACE_CHUNK_BYTES; chunk < content.length; chunk += TRACE_CHUNK_BYTES) {
            content.bytes[chunk + (size_t)rand_r(&seed) % 512] = (char)rand_r(&seed);
        }
        FILE *file = fopen(path, "w");
        fwrite(content.bytes, 1, content.length, file);
        fclose(file);
        char *exported = export_trace(path);
        refused += exported == NULL;
        free(exported);
        free(content.bytes);
    }
    fclose(stderr);
    stderr = real_stderr;
    unlink(path);
    rmdir(folder);
    assert_in_range(refused, 10, 290);
}

TEST(saving_a_profile_loses_nothing)
{
    char path[] = "/tmp/profshim-test-XXXXXX";
    struct profile profile = {0};
    struct file_content content;

    close(mkstemp(path));
    assert_true(file_read(*state, &content));
    assert_true(load(&profile, content));
    assert_true(profile_save(&profile, path));
    char *before = report_on_file(*state);
    char *after = report_on_file(path);
    unlink(path);

    assert_string_equal(after, before);
    free(before);
    free(after);
    free(content.bytes);
    profile_free(&profile);
}

static void damage(struct file_content *content, unsigned *seed)
{
    bool is_recording = recording_is_one(*content);

    for (int count = 1 + rand_r(seed) % 3; count > 0; count--) {
        char *byte = &content->bytes[(size_t)rand_r(seed) % content->length];
        /* Digits keep JSON well-formed, and so get past the parser. */
        *byte = (char)(is_recording ? rand_r(seed) : '0' + rand_r(seed) % 10);
    }
    if (rand_r(seed) % 10 == 0) {
        content->length = (size_t)rand_r(seed) % content->length;
    }
}

TEST(a_damaged_file_is_read_or_refused)
{
    FILE *real_stderr = stderr;
    int refused = 0;
    unsigned seed = 1;

    stderr = fopen("/dev/null", "w");
    for (int turn = 0; turn < 2000; turn++) {
        struct file_content content;
        assert_true(file_read(*state, &content));
        damage(&content, &seed);
        /* No slack behind the data, so that a sanitizer sees any read past its end. */
        content.bytes = memory_or_die(realloc(content.bytes, content.length + !content.length));
        char *report = report_on(content);
        refused += report == NULL;
        free(report);
        free(content.bytes);
    }
    fclose(stderr);
    stderr = real_stderr;
    assert_in_range(refused, 100, 1900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(a_stored_file_opens_whole, PROFILE),
        cmocka_unit_test_prestate(a_stored_file_opens_whole, RECORDING),
        cmocka_unit_test_prestate(saving_a_profile_loses_nothing, PROFILE),
        cmocka_unit_test_prestate(saving_a_profile_loses_nothing, RECORDING),
        cmocka_unit_test_prestate(a_damaged_file_is_read_or_refused, PROFILE),
        cmocka_unit_test_prestate(a_damaged_file_is_read_or_refused, RECORDING),
        cmocka_unit_test_prestate(a_stored_file_has_its_memory_and_metrics, MEMORY_PROFILE),
        cmocka_unit_test_prestate(a_stored_file_has_its_memory_and_metrics, MEMORY_RECORDING),
        cmocka_unit_test_prestate(saving_a_profile_loses_nothing, MEMORY_RECORDING),
        cmocka_unit_test_prestate(a_damaged_file_is_read_or_refused, MEMORY_PROFILE),
        cmocka_unit_test_prestate(a_damaged_file_is_read_or_refused, MEMORY_RECORDING),
        cmocka_unit_test_prestate(a_stored_file_has_its_groups_series_and_mappings, GROUPS_PROFILE),
        cmocka_unit_test_prestate(a_stored_file_has_its_groups_series_and_mappings,
                                  GROUPS_RECORDING),
        cmocka_unit_test_prestate(saving_a_profile_loses_nothing, GROUPS_RECORDING),
        cmocka_unit_test_prestate(a_damaged_file_is_read_or_refused, GROUPS_PROFILE),
        cmocka_unit_test_prestate(a_damaged_file_is_read_or_refused, GROUPS_RECORDING),
        cmocka_unit_test_prestate(a_stored_file_has_its_stacks_and_threads, STACKS_PROFILE),
        cmocka_unit_test_prestate(a_stored_file_has_its_stacks_and_threads, STACKS_RECORDING),
        cmocka_unit_test_prestate(saving_a_profile_loses_nothing, STACKS_RECORDING),
        cmocka_unit_test_prestate(a_damaged_file_is_read_or_refused, STACKS_PROFILE),
        cmocka_unit_test_prestate(a_damaged_file_is_read_or_refused, STACKS_RECORDING),
        cmocka_unit_test(a_stored_recording_has_its_symbolic_frames),
        cmocka_unit_test_prestate(a_damaged_file_is_read_or_refused, SCRIPT_RECORDING),
        cmocka_unit_test(a_stored_trace_opens_whole),
        cmocka_unit_test(a_damaged_trace_is_read_or_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
