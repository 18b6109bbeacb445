/* `profshim annotate`, and what becomes of a source between the build, the run and the reading. */
#include "tests/support/foreign_files.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

/* Line 7 is the hot one, and line 20 sleeps. */
#define SOURCE                                                                                     \
    "#include <math.h>\n"                                                                          \
    "#include <unistd.h>\n"                                                                        \
    "static volatile double sum, power = 1.5;\n"                                                   \
    "__attribute__((noinline)) static void compute(void)\n"                                        \
    "{\n"                                                                                          \
    "\tfor (int i = 1; i < 6000000; i++)\n"                                                        \
    "\t\tsum += pow(i, power); /* <hot> \033[2J */\n"                                              \
    "}\n"                                                                                          \
    "\n\n\n\n/* far from both */\n\n\n\n"                                                          \
    "int main(void)\n"                                                                             \
    "{\n"                                                                                          \
    "\tcompute();\n"                                                                               \
    "\tusleep(40000);\n"                                                                           \
    "}\n"
#define HOT_TEXT "sum += pow(i, power); /* <hot> ?[2J */"

static void build(const char *flags)
{
    shell("mkdir -p src");
    write_foreign("src/app.c", SOURCE);
    assert_int_equal(shell("gcc -O1 %s src/app.c -lm -o app", flags).status, 0);
}

static const char *annotated(const char *arguments)
{
    struct outcome run = shell("$TOOL annotate %s", arguments);

    if (run.status != 0) {
        stop_test("annotate %s failed:\n%s", arguments, run.err);
    }
    return run.out;
}

static const char *line_with(const char *arguments, const char *part)
{
    return shell("$TOOL annotate %s | grep -F -- '%s'", arguments, part).out;
}

TEST(the_hot_lines_have_their_figures_and_callees)
{
    build("-g");
    profile("./app");
    const char *hottest = annotated("p.json");

    assert_contains(line_with("p.json", HOT_TEXT), " ms ");
    assert_contains(line_with("p.json", HOT_TEXT), " 7 | ");
    assert_contains(line_with("p.json", HOT_TEXT), "% in pow");
    assert_contains(line_with("p.json", "usleep(40000);"), "% in usleep");
    assert_contains(hottest, "Blocked");
    assert_lacks(hottest, "GPU");
    assert_lacks(hottest, "far from both");
    assert_lacks(hottest, "Note");
    assert_lacks(shell("cat p.json").out, "<hot>");

    assert_contains(annotated("p.json app.c"), "far from both");
    assert_string_equal(annotated("p.json ./src/app.c"), annotated("p.json 'src/*.c'"));
    assert_contains(annotated("p.json 'comp*'"), "void compute(void)");
    assert_lacks(annotated("p.json compute"), "usleep");
    assert_lacks(annotated("--under compute p.json"), "usleep");
    assert_lacks(annotated("--library app.c p.json"), "sum +=");
    assert_contains(shell("$TOOL export --to folded --own 'libm.*' p.json").out, "main;compute;");
    assert_contains(annotated("p.json p.json"), "2 processes");
    assert_in_range(atoi(shell("$TOOL annotate --width 60 p.json app.c | grep -v ^/ | wc -L").out),
                    50, 60);

    struct outcome unknown = shell("$TOOL annotate p.json other.c");
    assert_int_equal(unknown.status, 1);
    assert_contains(unknown.err,
                    "\"other.c\" matches no measured file or function; there are: app.c");
    assert_int_equal(shell("$TOOL annotate").status, 2);
}

static void assert_places_with_one_note(const char *arguments, const char *place, const char *note)
{
    const char *output = annotated(arguments);

    assert_lacks(output, "sum +=");
    assert_contains(line_with(arguments, place), "compute");
    assert_contains(output, note);
    assert_int_equal(occurrences(output, "Note:"), 1);
}

TEST(a_source_that_has_changed_or_moved_is_not_taken_for_the_measured_one)
{
    build("-g");
    profile("./app");
    shell("cp -r src kept; sed -i 's/1.5/2.5/' src/app.c");
    assert_places_with_one_note("p.json", "app.c:7", "app.c has changed since the run");
    assert_places_with_one_note("p.json app.c", "app.c:7", "app.c has changed since the run");
    shell("rm -r src");
    assert_places_with_one_note("p.json", "app.c:7", "app.c is missing");
    assert_contains(annotated("--source-dir kept p.json"), HOT_TEXT);
    assert_lacks(annotated("--source-dir kept p.json"), "Note");
    assert_int_equal(shell("$TOOL annotate --source-dir nowhere p.json").status, 2);

    shell("echo 'sum += secret' > secret; sed 's,src/app.c,secret,g' p.json > forged.json");
    assert_places_with_one_note("forged.json", "secret:7", "secret has changed");
}

TEST(without_debug_information_there_are_offsets)
{
    build("");
    profile("./app");
    assert_places_with_one_note("p.json", "+0x", "app has no debug information");
}

TEST(an_edit_after_the_build_is_told_from_a_fresh_copy)
{
    build("-g");
    shell("sleep 0.05; echo >> src/app.c");
    profile("./app");
    assert_contains(annotated("p.json"), "app.c is newer than the program");

    if (text_equals(shell("stat -c %%W src").out, "0\n")) {
        return;
    }
    shell("rm p.json; mv src old; cp -r old src");
    profile("./app");
    assert_contains(annotated("p.json"), HOT_TEXT);
    assert_lacks(annotated("p.json"), "Note");
}

TEST(a_build_that_hides_its_folder_is_found_beside_the_program)
{
    build("-g -ffile-prefix-map=\"$PWD\"=.");
    shell("mkdir away; cd away; PROFSHIM_OUTPUT=../p.json LD_PRELOAD=$SHIM ../app");
    assert_contains(shell("cd away; $TOOL annotate ../p.json").out, HOT_TEXT);
}

TEST(a_recording_has_the_sources_of_a_program_that_is_still_there)
{
    build("-g");
    shell("cp $SHIM . && PROFSHIM_OUTPUT=p.json LD_PRELOAD=./libprofshim.so ./app");
    assert_contains(annotated("p.rec"), HOT_TEXT);
}

TEST(functions_that_share_a_line_share_its_figures)
{
    write_foreign("two.cpp", "template <class T> __attribute__((noinline)) void spin(T n) { for "
                             "(volatile T i = 0; i < n;) i = i + 1; }\n"
                             "int main() { spin(50000000); spin(50000000L); }\n");
    assert_int_equal(shell("g++ -O1 -g two.cpp -o app").status, 0);
    profile("./app");
    json_t *lines = table_of("lines", "--function 'spin*' p.json");
    struct pool pool = {0};

    assert_int_equal(json_array_size(lines), 2);
    assert_contains(line_with("p.json", "template"),
                    units_time(&pool, column_sum(lines, "cpu_self_ns")));
    pool_free(&pool);
}

TEST(a_launch_has_its_gpu_time)
{
    on_standin("", "memory", "migrate");
    assert_contains(line_with("p.json memory.cu", "Line |"), "GPU");
    assert_contains(line_with("p.json migrate", "@faulting"), "s  ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(the_hot_lines_have_their_figures_and_callees),
        E2E_TEST(a_source_that_has_changed_or_moved_is_not_taken_for_the_measured_one),
        E2E_TEST(without_debug_information_there_are_offsets),
        E2E_TEST(an_edit_after_the_build_is_told_from_a_fresh_copy),
        E2E_TEST(a_build_that_hides_its_folder_is_found_beside_the_program),
        E2E_TEST(a_recording_has_the_sources_of_a_program_that_is_still_there),
        E2E_TEST(functions_that_share_a_line_share_its_figures),
        E2E_TEST(a_launch_has_its_gpu_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
