#include "tests/support/perf_conversion.h"

#include "tools/catalog/formula/formula.h"

TEST(events_and_metrics_make_one_document)
{
    json_t *entries = parse_entries(
        "[{'MetricName':'starved', 'MetricExpr':'idq.empty / cycles', 'ScaleUnit':'100%',"
        "  'BriefDescription':'No work', 'MetricGroup':'Front;;front'},"
        " {'EventName':'IDQ.EMPTY', 'EventCode':'0x9c', 'UMask':'0x1', 'BriefDescription':'Idle'},"
        " {'EventName':'UNUSED', 'EventCode':'0x1'}, {'Front':'Before issue'}]");
    json_t *expected = parse_entries(
        "{'format':'profshim-catalog', 'version':1,"
        " 'events':[{'name':'IDQ.EMPTY', 'code':'0x19c', 'description':'Idle'}],"
        " 'metrics':[{'name':'starved', 'description':'No work', 'unit':'%',"
        "             'formula':'IDQ.EMPTY / cycles * 100'}],"
        " 'groups':[{'name':'Front', 'description':'Before issue', 'metrics':['starved']}]}");
    json_t *document = perf_json_convert(entries);

    assert_true(json_equal(document, expected));
    json_decref(document);
    json_decref(expected);
    json_decref(entries);
}

TEST(other_metrics_get_the_value_before_scaling)
{
    json_t *document =
        convert("[{'MetricName':'rest', 'MetricExpr':'1 / PART', 'ScaleUnit':'1e3per_k'},"
                " {'MetricName':'part', 'MetricExpr':'cycles + 1', 'ScaleUnit':'100%'},"
                " {'MetricName':'odd', 'MetricExpr':'cycles', 'ScaleUnit':'MB'}]");

    assert_formula(document, "part", "(cycles + 1) * 100");
    assert_formula(document, "rest", "1 / (part / 100) * 1000");
    assert_string_equal(member(document, "metrics", "rest", "unit"), "per_k");
    assert_unsupported(document, "odd", "ScaleUnit");
    json_decref(document);
}

TEST(problems_spread_and_leave_no_events_behind)
{
    json_t *document = convert("[{'EventName':'A', 'EventCode':'1'},"
                               " {'MetricName':'top', 'MetricExpr':'A + middle'},"
                               " {'MetricName':'middle', 'MetricExpr':'bottom'},"
                               " {'MetricName':'bottom', 'MetricExpr':'A:k'},"
                               " {'MetricName':'self', 'MetricExpr':'SELF'},"
                               " {'MetricName':'hen', 'MetricExpr':'egg'},"
                               " {'MetricName':'egg', 'MetricExpr':'hen'}]");

    assert_unsupported(document, "top", "needs bottom: A:k counts kernel mode");
    assert_unsupported(document, "self", "itself");
    assert_unsupported(document, "hen", "itself");
    assert_unsupported(document, "egg", "itself");
    assert_int_equal(count_of(document, "events"), 0);
    json_decref(document);
}

TEST(tags_give_parents_but_no_loop)
{
    json_t *document = convert(
        "[{'MetricName':'tma_a', 'MetricExpr':'1', 'MetricGroup':'tma_L2_group;tma_b_group'},"
        " {'MetricName':'tma_b', 'MetricExpr':'1', 'MetricGroup':'tma_b_group;tma_a_group'}]");

    assert_string_equal(member(document, "metrics", "tma_a", "parent"), "tma_b");
    assert_null(json_object_get(find_item(document, "metrics", "tma_b"), "parent"));
    assert_int_equal(count_of(find_item(document, "groups", "tma_b_group"), "metrics"), 2);
    json_decref(document);
}

TEST(standard_entries_are_inherited_in_any_order)
{
    json_t *document = convert(
        "[{'MetricName':'early', 'MetricExpr':'1', 'ScaleUnit':'2x'},"
        " {'ArchStdEvent':'early', 'MetricExpr':'stall'}, {'ArchStdEvent':'late', "
        "'MetricExpr':'3'},"
        " {'MetricName':'late', 'MetricExpr':'1'}, {'ArchStdEvent':'orphan', 'MetricExpr':'1'},"
        " {'ArchStdEvent':'STALL'}, {'EventName':'STALL', 'EventCode':'0x4005'},"
        " {'ArchStdEvent':'LOST'}, {'MetricName':'user', 'MetricExpr':'LOST'}]");

    assert_formula(document, "early", "STALL * 2");
    assert_formula(document, "late", "3");
    assert_string_equal(member(document, "events", "STALL", "code"), "0x4005");
    assert_unsupported(document, "orphan", "ArchStdEvent");
    assert_unsupported(document, "user", "LOST is an undefined ArchStdEvent");
    assert_int_equal(count_of(document, "metrics"), 4);
    json_decref(document);
}

TEST(the_big_cores_win_and_duplicates_are_listed)
{
    json_t *document =
        convert("[{'EventName':'A', 'EventCode':'1', 'Unit':'cpu_atom'},"
                " {'EventName':'A', 'EventCode':'2', 'Unit':'cpu_core'},"
                " {'MetricName':'m', 'MetricExpr':'cpu_atom@A@', 'Unit':'cpu_atom'},"
                " {'MetricName':'m', 'MetricExpr':'cpu_core@A@', 'Unit':'cpu_core'},"
                " {'MetricName':'n', 'MetricExpr':'1'}, {'MetricName':'n', 'MetricExpr':'1'},"
                " {'MetricName':'n', 'MetricExpr':'2'}]");

    assert_formula(document, "m", "A");
    assert_string_equal(member(document, "events", "A", "code"), "0x2");
    assert_unsupported(document, "m.cpu_atom", "cpu_atom PMU");
    assert_formula(document, "n", "1");
    assert_unsupported(document, "n.duplicate", "same name");
    assert_int_equal(count_of(document, "metrics"), 4);
    json_decref(document);
}

TEST(a_metric_may_have_the_name_of_a_generic_event)
{
    json_t *document = convert("[{'MetricName':'Instructions', 'MetricExpr':'INST_RETIRED.ANY'}]");

    assert_formula(document, "Instructions", "INST_RETIRED.ANY");
    assert_string_equal(member(document, "events", "INST_RETIRED.ANY", "code"), "0xc0");
    json_decref(document);
}

TEST(malformed_entries_are_skipped_or_listed)
{
    json_t *document = convert("[1, null, [], {}, {'MetricName':7}, {'MetricName':''},"
                               " {'MetricName':'a', 'MetricExpr':[], 'MetricGroup':4, 'Unit':{}},"
                               " {'MetricName':'b', 'MetricExpr':'1', 'ScaleUnit':'0%'}]");

    assert_unsupported(document, "a", "no MetricExpr");
    assert_unsupported(document, "b", "ScaleUnit");
    assert_int_equal(count_of(document, "metrics"), 2);
    json_decref(document);

    document = convert("{'not':'an array'}");
    assert_int_equal(count_of(document, "metrics"), 0);
    json_decref(document);
}

TEST(chains_of_metrics_are_not_expanded_and_have_a_limit)
{
    struct pool pool = {0};
    json_t *entries = json_array();

    for (int i = 20000; i > 0; i--) {
        add_metric(entries, pool_format(&pool, "m%d", i),
                   pool_format(&pool, "m%d * m%d", i - 1, i - 1));
    }
    add_metric(entries, "m0", "cycles");
    json_t *document = convert_entries(entries, (struct perf_machine){0});
    assert_formula(document, "m200", "m199 * m199");
    assert_unsupported(document, "m201", "200 levels");
    assert_unsupported(document, "m20000", "needs m201: ");
    json_decref(document);
    pool_free(&pool);
}

static const char *draw_expression(struct pool *pool, unsigned short seed[3])
{
    static const char *const pieces[] = {
        "A",    "A",   " if ", " else ", "(", ")", "min(", ",",          "@",
        "cpu@", "\\,", "\\=",  "cmask",  ":", "#", "1",    "0",          "-",
        " + ",  "|",   "^",    "%",      "/", "<", "\\",   "has_event(",
    };
    const char *text = "A";

    for (long left = nrand48(seed) % 8; left > 0; left--) {
        text = pool_format(pool, "%s%s", text, pieces[(size_t)nrand48(seed) % COUNT_OF(pieces)]);
    }
    return text;
}

TEST(garbage_gives_a_reason_or_a_formula_over_listed_events)
{
    unsigned short seed[3] = {7, 8, 9};

    for (size_t round = 0; round < 10000; round++) {
        struct pool pool = {0};
        struct formula_error error;
        json_t *entries = parse_entries("[{'EventName':'A', 'EventCode':'1'}]");
        add_metric(entries, "m", draw_expression(&pool, seed));
        json_t *document = convert_entries(entries, (struct perf_machine){0});

        if (!json_object_get(find_item(document, "metrics", "m"), "unsupported")) {
            struct formula *formula =
                formula_parse(member(document, "metrics", "m", "formula"), &error);
            assert_non_null(formula);
            assert_int_equal(formula_name_count(formula), count_of(document, "events"));
            formula_free(formula);
        }
        json_decref(document);
        pool_free(&pool);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_and_metrics_make_one_document),
        cmocka_unit_test(other_metrics_get_the_value_before_scaling),
        cmocka_unit_test(problems_spread_and_leave_no_events_behind),
        cmocka_unit_test(tags_give_parents_but_no_loop),
        cmocka_unit_test(standard_entries_are_inherited_in_any_order),
        cmocka_unit_test(the_big_cores_win_and_duplicates_are_listed),
        cmocka_unit_test(a_metric_may_have_the_name_of_a_generic_event),
        cmocka_unit_test(malformed_entries_are_skipped_or_listed),
        cmocka_unit_test(chains_of_metrics_are_not_expanded_and_have_a_limit),
        cmocka_unit_test(garbage_gives_a_reason_or_a_formula_over_listed_events),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
