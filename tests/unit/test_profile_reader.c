/* The profile's streaming reader, with Jansson as the judge of what is JSON. */
#include "tests/support/testing.h"

#include "tools/profile/json_reader.h"
#include "tools/profile/json_scanner.h"
#include "tools/render/export/exports.h"
#include "tools/table/formats.h"

#include <jansson.h>

#define START "{\"format\":\"profshim-profile\",\"version\":1,\"processes\":[{\"program\":\"p\","
#define END "\"gpu_tracing\":\"off\"}]}"

static struct pool pool;

/* Returns the complaint, or "". */
static const char *read_into(struct profile *profile, const char *json, size_t length)
{
    FILE *stream = fmemopen((char *)json, length, "r");
    FILE *real_stderr = stderr;
    char *complaint = NULL;
    size_t complaint_length = 0;

    stderr = open_memstream(&complaint, &complaint_length);
    bool is_read = profile_read_json(profile, stream, "input");
    fclose(stderr);
    stderr = real_stderr;
    fclose(stream);
    assert_int_equal(is_read, complaint_length == 0);
    assert_int_equal(is_read, profile->processes.count > 0);
    return pool_adopt(&pool, complaint);
}

static const char *complaint_about(const char *json)
{
    struct profile profile = {0};
    const char *complaint = read_into(&profile, json, strlen(json));

    profile_free(&profile);
    return complaint;
}

static const char *tables_of(const json_t *document, size_t layout)
{
    const char *json = pool_adopt(&pool, json_dumps(document, layout));
    struct profile profile = {0};
    char *tables = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&tables, &length);

    assert_string_equal(read_into(&profile, json, strlen(json)), "");
    export_all_tables(&profile, stream);
    fclose(stream);
    profile_free(&profile);
    return pool_adopt(&pool, tables);
}

TEST(the_order_of_keys_and_the_layout_do_not_matter)
{
    json_t *document = json_load_file(*state, 0, NULL);

    assert_string_equal(tables_of(document, JSON_SORT_KEYS | JSON_INDENT(31) | JSON_ENSURE_ASCII),
                        tables_of(document, JSON_COMPACT));
    json_decref(document);
}

TEST(a_value_may_lie_across_any_two_reads)
{
    static const char members[] = "\"pid\":12345,\"host\":\"a\\\"\\u00e9\\\\\xc3\xa9\",\"cpu\":"
                                  "\"plain\",\"finished\":true,\"trace_ns_per_tick\":2.5e-1,"
                                  "\"start_unix_ns\":9223372036854775807,\"rank\":null,";

    for (int blanks = (64 << 10) - (int)sizeof(START) - (int)sizeof members; blanks < 64 << 10;
         blanks++) {
        const char *json = pool_format(&pool, START "%*s%s" END, blanks, "", members);
        struct profile profile = {0};
        assert_string_equal(read_into(&profile, json, strlen(json)), "");
        const struct process *process = &profile.processes.items[0];
        assert_int_equal(process->pid, 12345);
        assert_string_equal(process->host, "a\"\xc3\xa9\\\xc3\xa9");
        assert_string_equal(process->cpu, "plain");
        assert_true(process->finished && process->trace_ns_per_tick == 0.25);
        assert_true(process->start_unix_ns == INT64_MAX && process->rank == MISSING);
        profile_free(&profile);
    }
}

TEST(a_text_may_be_longer_than_a_read)
{
    const char *json = pool_format(&pool, START "\"command\":\"%500000s\"," END, "x");
    struct profile profile = {0};

    assert_string_equal(read_into(&profile, json, strlen(json)), "");
    assert_int_equal(strlen(profile.processes.items[0].command), 500000);
    profile_free(&profile);
}

TEST(every_cut_is_called_a_truncation)
{
    static const char json[] = START "\"host\":\"\\u00e9\xc3\xa9\",\"finished\":false,\"new\":[-1."
                                     "5e3,{}],\"notes\":[{\"text\":\"t\"}]," END;

    for (size_t length = 1; length < strlen(json); length++) {
        assert_contains(complaint_about(pool_format(&pool, "%.*s", (int)length, json)),
                        "truncated");
    }
}

TEST(damage_is_named)
{
    static const char *const cases[][2] = {
        {"\n\n\"pid\":1 2,", "input:3: damaged profile: expected ',' or '}', at byte 79"},
        {"\"pid\":01,", "a number is malformed"},
        {"\"pid\":9223372036854775808,", "a number is malformed or too large"},
        {"\"host\":\"\xff\",", "not UTF-8"},
        {"\"pid\":-1,", "a \"pid\" is missing or wrong"},
        {"\"pid\":{\"a\":[1]},", "a \"pid\" is missing or wrong"},
        {"\"notes\":[7],", "a \"notes\" is missing or wrong"},
        {"\"notes\":[{}],", "a \"text\" is missing or wrong"},
        {"\"paths\":[{\"frame\":0}],", "a \"frame\" is missing or wrong"},
        {"\"paths\":[{\"frame\":0,\"parent\":0}],\"frames\":[{\"function\":\"f\"}],",
         "a \"parent\" is missing or wrong"},
        {"\"threads\":[{\"events\":[]}],\"events\":[{\"name\":\"e\"}],",
         "a \"events\" is missing or wrong"},
    };
    char nested[1000] = "";

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(complaint_about(pool_format(&pool, START "%s" END, cases[i][0])),
                        cases[i][1]);
    }
    memset(nested, '[', sizeof nested - 1);
    assert_contains(complaint_about(pool_format(&pool, START "\"new\":%s", nested)), "100 deep");
    assert_contains(complaint_about(START END "{}"), "there is more after its end");
    assert_contains(complaint_about("[1]"), "JSON, but not a profshim profile");
    assert_contains(complaint_about("{\"format\":\"profshim-profile\",\"processes\":[{\"pid\":"
                                    "\"new\"}],\"version\":99}"),
                    "format 99 is newer");
}

TEST(it_accepts_what_jansson_accepts)
{
    static const char original[] = "{\"a\":[1,-20,0.5,3e+2,true,false,null,[],{}],\"b\\n\":{\"c\":"
                                   "\"\\u00e9\\\\\",\"\":[[\"\xc3\xa9\"]]}}";
    static const char letters[] = "{}[]\",:\\ \n019-+.eEtu\x01\x7f\xc3";
    unsigned seed = 1;
    int accepted = 0;

    for (int turn = 0; turn < 20000; turn++) {
        char json[sizeof original];
        memcpy(json, original, sizeof json);
        for (int count = 1 + turn % 2; count > 0; count--) {
            json[(size_t)rand_r(&seed) % (sizeof json - 1)] =
                letters[(size_t)rand_r(&seed) % (sizeof letters - 1)];
        }
        struct json_scanner scanner = {.stream = fmemopen(json, sizeof json - 1, "r")};
        json_t *tree = json_loads(json, JSON_DECODE_ANY, NULL);
        json_scan_skip(&scanner, json_scan_value(&scanner));
        json_scan_finish(&scanner);
        if ((tree == NULL) != (scanner.error != NULL)) {
            stop_test("they disagree on %s", json);
        }
        accepted += tree != NULL;
        json_decref(tree);
        fclose(scanner.stream);
    }
    assert_in_range(accepted, 500, 19500);
}

static int free_pool(void **state)
{
    (void)state;
    pool_free(&pool);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(the_order_of_keys_and_the_layout_do_not_matter,
                                  "tests/fixtures/format-1-memory.json"),
        cmocka_unit_test_prestate(the_order_of_keys_and_the_layout_do_not_matter,
                                  "tests/fixtures/format-2.json"),
        cmocka_unit_test(a_value_may_lie_across_any_two_reads),
        cmocka_unit_test(a_text_may_be_longer_than_a_read),
        cmocka_unit_test(every_cut_is_called_a_truncation),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(it_accepts_what_jansson_accepts),
    };

    return cmocka_run_group_tests(tests, NULL, free_pool);
}
