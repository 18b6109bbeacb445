/* OpenACC's present table, against what the programs themselves are told by the real libgomp. */
#include "tests/support/harness.h"

#define ON_HOST "ACC_DEVICE_TYPE=host"
#define ON_DEVICE "LD_LIBRARY_PATH=$STANDIN"
#define OFFLOADING "gcc-offload-nvptx and the CUDA 13 toolkit"
#define C_FILE "mappings.c"
#define FORTRAN_FILE "mappings.f90"

/* The builds that offload run on the device. */
static const char *command_for(const char *program, const char *scenario)
{
    require_program(program, OFFLOADING);
    return text("%s $PROGRAMS/%s %s", strstr(program, "offload") ? ON_DEVICE : ON_HOST, program,
                scenario);
}

static struct outcome on_device(const char *scenario)
{
    return profile("%s", command_for("mappings-offload", scenario));
}

/* Each printed line is a set of conditions, which as many rows must meet as there are such lines.
 */
static void assert_table_has(const char *printed)
{
    json_t *mappings = table("mappings");
    char *lines = (char *)text("%s", printed);

    assert_true(occurrences(printed, "\n") > 0);
    for (char *line = strtok(lines, "\n"); line; line = strtok(NULL, "\n")) {
        assert_int_equal(count_rows(mappings, line), occurrences(printed, text("%s\n", line)));
    }
}

static json_t *at(json_t *rows, const char *marker, const char *conditions)
{
    return row_at(rows, C_FILE, marker, conditions);
}

static const char *ended_at(const char *file, const char *marker, const char *conditions)
{
    return text("end_line=%d|%s", line_of(file, marker), conditions);
}

TEST(lines_names_and_copies_are_right)
{
    struct outcome run = profile("%s", command_for(*state, "tour"));
    bool observed = strstr(*state, "offload") != NULL;
    json_t *mappings = table("mappings");
    json_t *sites = table("sites");

    assert_int_equal(json_array_size(mappings), 5);
    assert_int_equal(count_rows(mappings, observed ? "basis=observed|device_number=0"
                                                   : "basis=modelled|device="),
                     5);
    assert_int_equal(occurrences(run.err, "modelled from the clauses"), !observed);
    assert_contains(run.err, "Mappings: 5 made, 0 left; at most 2 and 15.6 KiB at once.");
    at(mappings, "data",
       ended_at(C_FILE, "last_release", "name=input|h2d_bytes=8400|d2h_bytes=4000"));
    at(mappings, "data", ended_at(C_FILE, "data", "name=output|h2d_bytes=0|d2h_bytes=8800"));
    at(mappings, "temporary", "name=output|function=temporary|h2d_bytes=8000|d2h_bytes=8000");
    at(mappings, "temporary", "name=seen|bytes=16|h2d_bytes=0|d2h_bytes=16");
    at(mappings, "copyin", ended_at(C_FILE, "finalize", "name=|h2d_bytes=8000|d2h_bytes=8000"));

    at(sites, "data", "api=GOACC_data_start|bytes=16000|h2d_bytes=8000|d2h_bytes=0");
    at(sites, "data", "api=GOACC_data_end|h2d_bytes=0|d2h_bytes=8000");
    at(sites, "inside", "bytes=16000|h2d_bytes=0|d2h_bytes=0");
    at(sites, "update_self", "h2d_bytes=0|d2h_bytes=800");
    at(sites, "update_device", "h2d_bytes=400|d2h_bytes=0");
    at(sites, "outlive", "h2d_bytes=0");
    at(sites, "again", "h2d_bytes=0");
    at(sites, "early", "d2h_bytes=0");
    assert_int_equal(json_array_size(table("findings")), 0);
    if (observed) {
        assert_table_has(run.out);
        assert_int_equal(column_sum(sites, "d2h_bytes"),
                         number(row(table("transfers"), "direction=d2h"), "bytes"));
    }
}

/* The host device's model has to come to the same as the device. */
static void assert_model_agrees(const char *scenario, json_t *observed)
{
    shell("rm p.json");
    profile(ON_HOST " $PROGRAMS/mappings-offload %s", scenario);
    json_t *modelled = table("mappings");

    assert_int_equal(count_rows(modelled, "basis=modelled"), json_array_size(observed));
    for (size_t i = 0; i < json_array_size(observed); i++) {
        static const char *const columns[] = {"host", "line", "end_line", "h2d_bytes", "d2h_bytes"};
        for (size_t j = 0; j < sizeof columns / sizeof columns[0]; j++) {
            assert_true(json_equal(json_object_get(json_array_get(observed, i), columns[j]),
                                   json_object_get(json_array_get(modelled, i), columns[j])));
        }
    }
}

TEST(random_directives_give_the_programs_own_history)
{
    struct outcome run = on_device("shuffle");
    json_t *observed = table("mappings");

    assert_table_has(run.out);
    assert_int_equal(json_array_size(observed), occurrences(run.out, "\n"));
    assert_int_equal(count_rows(observed, "end_ns="), occurrences(run.err, "left\n"));
    assert_int_equal(column_sum(observed, "h2d_bytes"),
                     number(row(table("transfers"), "direction=h2d"), "bytes"));
    assert_int_equal(column_sum(observed, "d2h_bytes"),
                     number(row(table("transfers"), "direction=d2h"), "bytes"));
    assert_model_agrees("shuffle", observed);
}

/* The driver's own count of bytes is the judge. */
TEST(of_two_names_for_one_range_the_last_to_let_go_decides_the_copy)
{
    on_device("aliases");
    json_t *observed = table("mappings");

    assert_int_equal(json_array_size(observed), 8);
    assert_int_equal(count_rows(observed, "d2h_bytes=0"), 3);
    assert_int_equal(column_sum(observed, "d2h_bytes"),
                     number(row(table("transfers"), "direction=d2h"), "bytes"));
    assert_model_agrees("aliases", observed);
}

TEST(threads_and_devices_have_their_own_entries)
{
    struct outcome run =
        profile("STANDIN_DEVICES=2 %s", command_for("mappings-offload", "threads"));
    json_t *mappings = table("mappings");

    assert_table_has(run.out);
    assert_int_equal(count_rows(mappings, "name=slots"), 800);
    at(mappings, "shared", "name=input|device_number=0|end_ns=|h2d_bytes=8000");
    at(mappings, "shared", "name=input|device_number=1|end_ns=|h2d_bytes=8000");
    at(table("sites"), "work", "calls=800|h2d_bytes=6400000|d2h_bytes=6406400");
}

TEST(the_programs_own_memory_is_followed)
{
    assert_table_has(on_device("own-memory").out);

    assert_int_equal(json_array_size(table("mappings")), 1);
    at(table("mappings"), "map", ended_at(C_FILE, "unmap", "name=input|h2d_bytes=0"));
    at(table("sites"), "memcpy", "h2d_bytes=64");
}

TEST(only_acc_unmap_data_ends_what_acc_map_data_made)
{
    profile("%s", command_for(*state, "own-memory-finalized"));

    at(table("mappings"), "own_map", ended_at(C_FILE, "own_unmap", "d2h_bytes=0"));
}

TEST(a_declared_global_is_updated_but_never_mapped)
{
    struct outcome run = profile("%s", command_for(*state, "declared"));
    json_t *sites = table("sites");

    assert_int_equal(json_array_size(table("mappings")), 0);
    assert_int_equal(json_array_size(table("findings")), 0);
    at(sites, "absent", "d2h_bytes=0");
    at(sites, "declared_part", "h2d_bytes=80");
    at(sites, "declared", "d2h_bytes=8000");
    assert_lacks(run.err, "history was cut");
}

TEST(data_regions_may_nest_to_any_depth)
{
    profile("%s", command_for("mappings-O2", "nested"));

    at(table("sites"), "nested", "api=GOACC_data_end|calls=40|bytes=320|d2h_bytes=320");
    assert_int_equal(count_rows(table("mappings"), ended_at(C_FILE, "nested", "bytes=8")), 40);
}

TEST(ending_inside_a_data_region_is_no_leak)
{
    profile("%s", command_for(*state, "exit-inside"));
    json_t *findings = table("findings");

    assert_int_equal(count_rows(table("mappings"), "end_ns="), 3);
    assert_int_equal(json_array_size(findings), 1);
    at(findings, "outlived", "rule=never-unmapped");
}

TEST(a_shutdown_ends_every_mapping)
{
    profile("%s", command_for(*state, "shut-down"));
    json_t *mappings = table("mappings");

    row(mappings, ended_at(C_FILE, "shutdown", "h2d_bytes=8000"));
    assert_false(is_null(at(mappings, "after_shutdown", ""), "end_ns"));
}

TEST(a_forked_child_has_a_history_of_its_own)
{
    shell("LD_PRELOAD=$SHIM %s", command_for("mappings-O2", "forked"));
    json_t *mappings = table_of("mappings", ".");

    assert_int_equal(json_array_size(mappings), 2);
    at(mappings, "parent", ended_at(C_FILE, "parent", "name=input|d2h_bytes=8000"));
    at(mappings, "child", "name=output|end_ns=");
}

TEST(a_killed_run_keeps_its_mappings)
{
    assert_int_equal(preload("%s", command_for("mappings-O2", "killed")).status, 137);

    at(table_of("mappings", "."), "killed", "name=input|end_ns=|h2d_bytes=8000");
    assert_int_equal(json_array_size(table_of("findings", ".")), 0);
}

TEST(the_device_is_not_initialised_early)
{
    profile_like_bare("%s", command_for("mappings-offload", "late-start"));
    assert_int_equal(json_array_size(table("mappings")), 0);
}

TEST(fortran_arrays_have_names_and_descriptors)
{
    struct outcome run = profile("%s", command_for(*state, ""));
    json_t *mappings = table("mappings");

    row_at(mappings, FORTRAN_FILE, "enter",
           ended_at(FORTRAN_FILE, "exit",
                    "name=fields::pressure|bytes=4000|h2d_bytes=4000|d2h_bytes=4080"));
    row_at(mappings, FORTRAN_FILE, "enter",
           ended_at(FORTRAN_FILE, "exit", "name=fields::pressure (descriptor)|bytes=64"));
    row_at(mappings, FORTRAN_FILE, "copyin",
           ended_at(FORTRAN_FILE, "delete", "name=fields::fixed|bytes=800"));
    assert_int_equal(count_rows(mappings, text("line=%d", line_of(FORTRAN_FILE, "absent"))), 0);
    assert_int_equal(count_rows(mappings, "end_ns="), 0);
    if (strstr(*state, "offload")) {
        assert_table_has(run.out);
    }
}

TEST(a_partly_present_range_names_the_older_line)
{
    bool aborts = strstr(*state, "offload") != NULL;
    struct outcome run = preload("%s", command_for(*state, "partly-present"));
    const char *message = string(at(table("findings"), "partly", "rule=partly-present"), "message");

    assert_int_equal(run.status, aborts);
    assert_contains(message, aborts ? "The runtime aborted" : "would abort");
    assert_contains(message, text(C_FILE ":%d mapped 800 B", line_of(C_FILE, "older")));
    assert_contains(run.err, "Map the whole range");
    assert_int_equal(json_array_size(table("findings")), 1);
}

TEST(each_finding_trips_and_its_remedy_silences_it)
{
    profile("%s", command_for(*state, "faulty"));
    json_t *findings = table("findings");
    json_t *loop = at(findings, "loop", "rule=remapped-in-loop");

    assert_int_equal(json_array_size(findings), 3);
    assert_contains(string(loop, "message"), "'input' (7.81 KiB) was mapped and copied 20 times:");
    assert_int_equal(is_null(loop, "saves_ns"), !strstr(*state, "offload"));
    assert_contains(string(at(findings, "left", "rule=never-unmapped"), "message"), "'output'");
    assert_contains(string(at(findings, "stack", "rule=stack-left-mapped"), "message"),
                    "'scratch'");

    shell("rm p.json");
    profile("%s", command_for(*state, "mended"));
    assert_int_equal(json_array_size(table("findings")), 0);
}

TEST(past_the_cap_totals_stay_exact)
{
    struct outcome run =
        profile("PROFSHIM_MAX_MAPPINGS=7 %s", command_for("mappings-O2", "faulty"));

    assert_int_equal(json_array_size(table("mappings")), 7);
    assert_contains(run.err, "Mappings: 42 made, 2 left; at most 4 and");
    assert_contains(run.err, "history was cut to 7 of 42");
    at(table("sites"), "loop", "h2d_bytes=160160|d2h_bytes=160160");
    assert_contains(shell("$TOOL report --address 0x1 p.json").out, "35 more mappings");

    shell("rm p.json");
    profile("PROFSHIM_MAX_MAPPINGS=0 %s", command_for("mappings-O2", "faulty"));
    assert_int_equal(json_array_size(table("mappings")), 2);
    at(table("mappings"), "stack", "name=scratch|end_ns=|h2d_bytes=8000");
    at(table("findings"), "left", "rule=never-unmapped");
}

static json_t *rows_for(const char *flags)
{
    return table_of("mappings", text("%s p.json", flags));
}

TEST(addresses_are_looked_up_on_either_side)
{
    on_device("faulty");
    json_t *left = row(table("mappings"), "name=output");
    unsigned long long host = (unsigned long long)number(left, "host");
    unsigned long long device = (unsigned long long)number(left, "device");

    row(rows_for(text("--address 0x%llx", host + 7999)), "name=output");
    row(rows_for(text("--address %llX", device)), "name=output");
    assert_int_equal(count_rows(rows_for(text("--address 0x%llx", host + 8000)), "name=output"), 0);
    assert_contains(shell("$TOOL report --address 0x%llx p.json", host).out, "commit_faults");

    json_t *below_stack = rows_for("--host-max 0x7f0000000000");
    assert_int_equal(json_array_size(below_stack), 21);
    assert_int_equal(count_rows(below_stack, "name=scratch"), 0);
}

TEST(an_address_that_was_never_mapped_gets_an_answer)
{
    profile("%s", command_for("mappings-O2", "tour"));
    struct outcome none = shell("$TOOL report --address 0x10 p.json");
    struct outcome csv = shell("$TOOL report --address 0x10 --format csv p.json");

    assert_int_equal(none.status, 0);
    assert_contains(none.out, "Nothing was mapped at 0x10");
    assert_int_equal(occurrences(csv.out, "\n"), 1);
    assert_contains(csv.out, "name,file,line,rank,host,device,bytes,start_ns,end_ns,");
    assert_contains(csv.err, "Nothing was mapped");
    assert_int_equal(shell("$TOOL report --address 0x12g p.json").status, 2);
    assert_int_equal(shell("$TOOL report --address -1 p.json").status, 2);
    assert_int_equal(shell("$TOOL report --host-max 0x10 --table sites p.json").status, 2);
}

TEST(a_cuda_allocation_at_the_address_is_mentioned)
{
    require_cuda("memory");
    on_standin("", "memory", "migrate");
    long long address = number(json_array_get(table("lifetimes"), 0), "address");

    assert_contains(shell("$TOOL report --address %llx p.json", address).out,
                    "is byte 0 of a CUDA allocation (managed");
}

TEST(another_runtimes_events_give_the_table)
{
    profile("%s $PROGRAMS/other-runtime-data", (char *)*state);
    json_t *mappings = table("mappings");

    assert_int_equal(json_array_size(mappings), 2);
    row_at(mappings, "other_runtime_data.c", "enter",
           ended_at("other_runtime_data.c", "exit",
                    "name=u(:)|device=53248|device_number=3|bytes=800|h2d_bytes=800|"
                    "d2h_bytes=80|basis=observed"));
    row_at(mappings, "other_runtime_data.c", "routine", "name=unnamed|device=57344|end_ns=");
    row(table("sites"), "api=acc_enter_data|h2d_bytes=800|d2h_bytes=0");
    row(table("findings"), "rule=never-unmapped");
}

TEST(a_static_libgomp_gives_no_false_zeros)
{
    profile(ON_HOST " $PROGRAMS/directives-static-gomp");

    row_at(table("sites"), "directives.c", "update", "api=acc_update|h2d_bytes=|d2h_bytes=");
    assert_int_equal(json_array_size(table("mappings")), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(lines_names_and_copies_are_right, "mappings-O0"),
        E2E_TEST_OF(lines_names_and_copies_are_right, "mappings-O2"),
        E2E_TEST_OF(lines_names_and_copies_are_right, "mappings-offload"),
        E2E_TEST(random_directives_give_the_programs_own_history),
        E2E_TEST(of_two_names_for_one_range_the_last_to_let_go_decides_the_copy),
        E2E_TEST(threads_and_devices_have_their_own_entries),
        E2E_TEST(the_programs_own_memory_is_followed),
        E2E_TEST_OF(only_acc_unmap_data_ends_what_acc_map_data_made, "mappings-O2"),
        E2E_TEST_OF(only_acc_unmap_data_ends_what_acc_map_data_made, "mappings-offload"),
        E2E_TEST_OF(a_declared_global_is_updated_but_never_mapped, "mappings-O2"),
        E2E_TEST_OF(a_declared_global_is_updated_but_never_mapped, "mappings-offload"),
        E2E_TEST(data_regions_may_nest_to_any_depth),
        E2E_TEST_OF(ending_inside_a_data_region_is_no_leak, "mappings-O2"),
        E2E_TEST_OF(ending_inside_a_data_region_is_no_leak, "mappings-offload"),
        E2E_TEST_OF(a_shutdown_ends_every_mapping, "mappings-O0"),
        E2E_TEST_OF(a_shutdown_ends_every_mapping, "mappings-offload"),
        E2E_TEST(a_forked_child_has_a_history_of_its_own),
        E2E_TEST(a_killed_run_keeps_its_mappings),
        E2E_TEST(the_device_is_not_initialised_early),
        E2E_TEST_OF(fortran_arrays_have_names_and_descriptors, "fortran-mappings"),
        E2E_TEST_OF(fortran_arrays_have_names_and_descriptors, "fortran-mappings-offload"),
        E2E_TEST_OF(a_partly_present_range_names_the_older_line, "mappings-O2"),
        E2E_TEST_OF(a_partly_present_range_names_the_older_line, "mappings-offload"),
        E2E_TEST_OF(each_finding_trips_and_its_remedy_silences_it, "mappings-O0"),
        E2E_TEST_OF(each_finding_trips_and_its_remedy_silences_it, "mappings-offload"),
        E2E_TEST(past_the_cap_totals_stay_exact),
        E2E_TEST(addresses_are_looked_up_on_either_side),
        E2E_TEST(an_address_that_was_never_mapped_gets_an_answer),
        E2E_TEST(a_cuda_allocation_at_the_address_is_mentioned),
        E2E_TEST_OF(another_runtimes_events_give_the_table, "USUAL_LAYOUT=1"),
        E2E_TEST_OF(another_runtimes_events_give_the_table, "CRAY_LAYOUT=1"),
        E2E_TEST(a_static_libgomp_gives_no_false_zeros),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
