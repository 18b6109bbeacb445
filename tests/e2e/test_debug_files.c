/* Where debug information is looked for, and where it is not. */
#include "tests/support/harness.h"

#include <limits.h>
#include <unistd.h>

static void split_program(void)
{
    struct outcome split = shell("cp $PROGRAMS/regions-O2 app && "
                                 "objcopy --only-keep-debug app app.debug && strip app");

    assert_int_equal(split.status, 0);
}

static void compile_with_split_dwarf(int version)
{
    char root[PATH_MAX];

    assert_non_null(getcwd(root, sizeof root));
    struct outcome compiled = shell("gcc -D_GNU_SOURCE -O2 -gdwarf-%d -gsplit-dwarf -I'%s/include' "
                                    "-c '%s/tests/programs/regions.c' -o app.o && "
                                    "gcc app.o -pthread -o app",
                                    version, root, root);

    assert_int_equal(compiled.status, 0);
}

static void assert_lines_are_known(void)
{
    profile("./app paths");
    row(table("sites"), text("function=leaf|calls=102|line=%d", line_of("regions.c", "leaf")));
}

static void record_without_tool(void)
{
    shell("cp $SHIM . && PROFSHIM_OUTPUT=p.json LD_PRELOAD=./libprofshim.so ./app paths");
}

TEST(a_file_named_after_the_program_needs_no_link)
{
    split_program();
    assert_lines_are_known();
}

TEST(a_linked_file_may_lie_in_a_hidden_folder)
{
    split_program();
    shell("mkdir .debug && mv app.debug .debug/other && "
          "objcopy --add-gnu-debuglink=.debug/other app");
    assert_lines_are_known();
}

TEST(compressed_sections_are_read)
{
    shell("objcopy --compress-debug-sections $PROGRAMS/regions-O2 app");
    assert_lines_are_known();
}

TEST(inlined_functions_are_found_in_split_units)
{
    for (int version = 4; version <= 5; version++) {
        compile_with_split_dwarf(version);
        assert_lines_are_known();
        row(table("paths"), "path=main;run_scenario;paths;inlined|calls=30");
    }
}

TEST(a_function_is_named_when_its_split_unit_is_lost)
{
    compile_with_split_dwarf(5);
    assert_int_equal(shell("rm app.dwo").status, 0);
    assert_contains(profile("./app paths").err, ".dwo files are missing");
    row(table("sites"), "function=leaf|calls=102|line=");
    assert_int_equal(count_rows(table("sites"), text("line=%d", line_of("regions.c", "inlined"))),
                     0);
}

/* With its libraries, it would treble the time that a short program's report takes. */
TEST(a_servers_client_is_not_loaded_for_a_program_without_debug_information)
{
    shell("cp $PROGRAMS/regions-no-g app");
    record_without_tool();
    struct outcome report = shell("LD_DEBUG=files $PLAIN_TOOL report p.rec");

    assert_contains(report.out, "leaf+0x");
    assert_contains(report.err, "file=libdw");
    assert_int_equal(occurrences(report.err, "libdebuginfod"), 0);
}

/* A folder serves as the server. */
TEST(a_server_is_not_asked_even_when_the_local_file_is_stale)
{
    split_program();
    shell("id=$(readelf -n app | sed -n 's/.*Build ID: //p') && mkdir -p server/buildid/$id && "
          "mv app.debug server/buildid/$id/debuginfo && cp $PROGRAMS/regions-O0 app.debug");
    record_without_tool();
    struct outcome report = shell("DEBUGINFOD_URLS=file://$PWD/server "
                                  "DEBUGINFOD_CACHE_PATH=$PWD/cache $PLAIN_TOOL report p.rec");

    assert_contains(report.out, "app has no line numbers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_file_named_after_the_program_needs_no_link),
        E2E_TEST(a_linked_file_may_lie_in_a_hidden_folder),
        E2E_TEST(compressed_sections_are_read),
        E2E_TEST(inlined_functions_are_found_in_split_units),
        E2E_TEST(a_function_is_named_when_its_split_unit_is_lost),
        E2E_TEST(a_servers_client_is_not_loaded_for_a_program_without_debug_information),
        E2E_TEST(a_server_is_not_asked_even_when_the_local_file_is_stale),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
