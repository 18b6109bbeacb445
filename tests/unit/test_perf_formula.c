/* One of perf's expressions at a time: its grammar, and the events that it names. */
#include "tests/support/perf_conversion.h"

static const char cpu_events[] =
    "[{'EventName':'A', 'EventCode':'0x10', 'UMask':'0x2'}, {'EventName':'B', 'EventCode':17},"
    " {'EventName':'4K.ALIAS', 'EventCode':'0xB7, 0xBB', 'UMask':'1', 'MSRValue':'0x00'},"
    " {'EventName':'FULL', 'EventCode':'0xa3', 'UMask':'0x14', 'CounterMask':'20',"
    "  'EdgeDetect':'1', 'Invert':'1'},"
    " {'EventName':'amd_wide', 'EventCode':'0x1a0', 'UMask':'0x1e'},"
    " {'EventName':'PM_STALL', 'EventCode':'0x1E054'},"
    " {'EventName':'INST_RETIRED.ANY', 'UMask':'0x1'},"
    " {'EventName':'CPU_CLK_UNHALTED.THREAD_ANY', 'UMask':'0x2', 'AnyThread':'1'},"
    " {'EventName':'OFFCORE', 'EventCode':'0xb7', 'MSRValue':'0x10001'},"
    " {'EventName':'UNCORE', 'EventCode':'0x4', 'Unit':'iMC'},"
    " {'EventName':'BROKEN', 'EventCode':'0xzz'}, {'EventName':'EMPTY'},"
    " {'EventName':'UOPS_RETIRED.SLOTS', 'EventCode':'0xc2', 'UMask':'0x2'}]";

static json_t *translate(const char *events, const char *expression, struct perf_machine machine)
{
    json_t *entries = parse_entries(events);

    add_metric(entries, "m", expression);
    return convert_entries(entries, machine);
}

static void assert_becomes_on(struct perf_machine machine, const char *expression,
                              const char *formula)
{
    json_t *document = translate(cpu_events, expression, machine);

    assert_formula(document, "m", formula);
    json_decref(document);
}

static void assert_becomes(const char *expression, const char *formula)
{
    assert_becomes_on((struct perf_machine){0}, expression, formula);
}

static void assert_refused_among(const char *events, const char *expression, const char *reason)
{
    json_t *document = translate(events, expression, (struct perf_machine){0});

    assert_unsupported(document, "m", reason);
    json_decref(document);
}

static void assert_refused(const char *expression, const char *reason)
{
    assert_refused_among(cpu_events, expression, reason);
}

static void assert_code(const char *expression, const char *name, const char *code)
{
    json_t *document =
        translate(cpu_events, expression, (struct perf_machine){.may_count_siblings = true});

    assert_string_equal(member(document, "events", name, "code"), code);
    assert_int_equal(count_of(document, "events"), 1);
    json_decref(document);
}

static void assert_spelling(const char *expression, const char *name, const char *spelling)
{
    json_t *document = translate("[]", expression, (struct perf_machine){0});

    assert_string_equal(member(document, "events", name, "spelling"), spelling);
    json_decref(document);
}

TEST(operators_keep_their_meaning)
{
    assert_becomes("((a)) - (B - 1) * -(A + B)", "A - (B - 1) * -(A + B)");
    assert_becomes("A / d_ratio(A + 1, B)", "A / ((A + 1) / B)");
    assert_becomes("max(A, min(2, 1e-3)) + 4K.ALIAS", "max(A, 0.001) + {4K.ALIAS}");
    assert_becomes("1 if A > B + 1 else 2 if B else NaN", "if(A > B + 1, 1, if(B, 2, (0 / 0)))");
    assert_becomes("A | B & A < 2", "if(A, 1, if(if(B, if(A < 2, 1, 0), 0), 1, 0))");
    assert_becomes("A ^ B", "if(if(A, 1, 0) - if(B, 1, 0), 1, 0)");
    assert_becomes("A * (7.9 % 4) + 1 / 0", "A * 3 + (0 / 0)");
    assert_becomes("faults / duration_time", "{page-faults} / (duration_time / 1000000000)");
    assert_refused("A % 2", "remainder");
}

TEST(the_branch_that_the_machine_rules_out_is_dropped)
{
    struct perf_machine server = {.smt_on = true, .cores = 8, .packages = 2};

    assert_becomes("UNCORE if #SMT_on else B", "B");
    assert_becomes_on(server, "A / 2 if #smt_on else UNCORE", "A / 2");
    assert_becomes_on(server, "A * (#num_cores / #num_packages)", "A * 4");
    assert_becomes("A if #core_wide < 1 else #unheard_of", "A");
    assert_becomes("A if UNCORE & #has_pmem else B", "B");
    assert_becomes("A if has_event(A) ^ has_event(OFFCORE) else B", "A");
    assert_becomes("A / source_count(A)", "A / 1");
    assert_refused("A / #slots", "#slots is not known");
    assert_refused("A if B else UNCORE", "another PMU");
    assert_refused("tx\\-start if has_event(tx\\-start) else 0", "tx-start is built into");
}

TEST(an_arm_model_matches_from_its_revision_on)
{
    const char *expression = "A if strcmp_cpuid_str(0x410fd493) else B";

    assert_becomes_on((struct perf_machine){.midr = 0x410fd493}, expression, "A");
    assert_becomes_on((struct perf_machine){.midr = 0x411fd490}, expression, "A");
    assert_becomes_on((struct perf_machine){.midr = 0x410fd492}, expression, "B");
    assert_becomes_on((struct perf_machine){.midr = 0x410fd4f3}, expression, "B");
    assert_refused(expression, "only on Arm");
}

TEST(syntax_errors_give_their_position)
{
    assert_refused("A +", "position 4: expected a number");
    assert_refused("A B", "position 3: expected an operator");
    assert_refused("A if B", "position 7: expected else");
    assert_refused("min(A B)", "position 7: expected ','");
    assert_refused("1 + sqrt(A)", "position 5");
    assert_refused("A if 1 else (B", "position 15: expected ')'");
}

static const char *repeated(struct pool *pool, const char *before, size_t times)
{
    char *text = pool_allocate(pool, times * strlen(before) + 2, 1);
    char *end = text;

    for (size_t i = 0; i < times; i++) {
        end = stpcpy(end, before);
    }
    *end = 'A';
    return text;
}

TEST(depth_is_limited_and_length_is_not)
{
    struct pool pool = {0};

    assert_becomes(repeated(&pool, "-", 200), repeated(&pool, "-", 200));
    assert_refused(repeated(&pool, "(", 100000), "past 200 levels");
    assert_refused(repeated(&pool, "A if B else ", 201), "past 200 levels");
    assert_refused(repeated(&pool, "A ^ ", 300), "limit is 200");
    assert_becomes(repeated(&pool, "B + ", 50000), repeated(&pool, "B + ", 50000));
    pool_free(&pool);
}

TEST(fields_pack_into_a_raw_code)
{
    assert_code("a + A:u + cpu@A@pp", "A", "0x210");
    assert_code("B", "B", "0x11");
    assert_code("4k.alias", "4K.ALIAS", "0x1b7");
    assert_code("FULL", "FULL", "0x148414a3");
    assert_code("amd_wide", "amd_wide", "0x100001ea0");
    assert_code("PM_STALL", "PM_STALL", "0x1e054");
    assert_code("r01c2", "r1c2", "0x1c2");
}

TEST(terms_replace_fields)
{
    assert_code("cpu@A\\,cmask\\=1\\,edge@", "A:cmask=1:edge=1", "0x1040210");
    assert_code("A@umask\\=0x80@", "A:umask=128", "0x8010");
    assert_code("cpu@FULL\\,inv\\=0\\,cmask\\=0x1@", "FULL:cmask=1:inv=0", "0x10414a3");
    assert_code("cpu@event\\=0x3c\\,umask\\=1@", "r13c", "0x13c");
    assert_refused("cpu@A\\,cmask\\=256@", "term");
    assert_refused("cpu@A\\,offcore_rsp\\=1@", "term");
    assert_refused("cpu@A", "closing @");
}

TEST(fixed_counters_and_top_down_events_have_equivalents)
{
    assert_becomes("INST_RETIRED.ANY / CPU_CLK_UNHALTED.REF_TSC", "instructions / {ref-cycles}");
    assert_code("cpu@INST_RETIRED.ANY\\,cmask\\=1@", "INST_RETIRED.ANY:cmask=1", "0x10000c0");
    assert_code("CPU_CLK_UNHALTED.THREAD_ANY", "CPU_CLK_UNHALTED.THREAD_ANY", "0x20003c");
    assert_code("topdown\\-retiring + cpu_core@topdown\\-retiring@", "UOPS_RETIRED.SLOTS", "0x2c2");
    assert_refused("topdown\\-mem\\-bound", "no equivalent");
}

TEST(what_a_raw_code_cannot_count_is_refused)
{
    assert_refused("OFFCORE", "MSRValue");
    assert_refused("UNCORE", "another PMU");
    assert_refused("msr@tsc@", "another PMU");
    assert_refused("cpu@A@k", "kernel mode");
    assert_refused("A:uk", "modifier");
    assert_refused("CPU_CLK_UNHALTED.THREAD_ANY", "privileges");
    assert_refused("BROKEN", "malformed code");
    assert_refused("EMPTY", "no code");
    assert_refused("TYPO", "TYPO is not defined");
    assert_refused_among("[{'MetricName':'cycles', 'MetricExpr':'1'}]", "cpu\\-cycles", "hidden");
}

TEST(a_metrics_file_alone_leaves_its_events_to_papi)
{
    assert_spelling("IDQ.CYCLES_0.CORE", "IDQ.CYCLES_0.CORE", "IDQ:CYCLES_0_CORE");
    assert_spelling("cpu@IDQ.MITE\\,cmask\\=4\\,inv@", "IDQ.MITE:cmask=4:inv=1",
                    "IDQ:MITE:c=4:i=1");
    assert_refused_among("[]", "cpu@IDQ.MITE\\,umask\\=4@", "event files");
    assert_refused_among("[]", "1 if has_event(IDQ.MITE) else 0", "event files");
    assert_refused_among("[]", "UNC_M_CAS_COUNT.RD", "another PMU");
    assert_refused_among("[]", "topdown\\-retiring", "no equivalent");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_keep_their_meaning),
        cmocka_unit_test(the_branch_that_the_machine_rules_out_is_dropped),
        cmocka_unit_test(an_arm_model_matches_from_its_revision_on),
        cmocka_unit_test(syntax_errors_give_their_position),
        cmocka_unit_test(depth_is_limited_and_length_is_not),
        cmocka_unit_test(fields_pack_into_a_raw_code),
        cmocka_unit_test(terms_replace_fields),
        cmocka_unit_test(fixed_counters_and_top_down_events_have_equivalents),
        cmocka_unit_test(what_a_raw_code_cannot_count_is_refused),
        cmocka_unit_test(a_metrics_file_alone_leaves_its_events_to_papi),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
