/* `--format html`: where the page goes, its tables and flame graph, and what names may do to it. */
#include "tests/support/browser.h"

#define FUNCTIONS "#table-functions "
#define FUNCTION_NAMES "text " FUNCTIONS "td[data-column=function]\n"
#define SORT_BY(column) "click " FUNCTIONS "th[data-column=" column "] button\n"
#define INK "evaluate getComputedStyle(document.body).color\n"
#define FRAME(name) ".frame[data-name=" name "]"

/* In milliseconds, main 100 calls solve 0, which calls step9 600 and step10 200; and load 100. */
#define CALL_TREE                                                                                  \
    "'sample_hz': 200, 'events': [{'name': 'cycles'}], 'gpu_tracing': 'complete', "                \
    "'frames': [{'function': 'main'}, {'function': 'solve'}, {'function': 'step9'}, "              \
    "{'function': 'step10'}, {'function': 'load'}], "                                              \
    "'paths': [{'frame': 0}, {'parent': 0, 'frame': 1}, {'parent': 1, 'frame': 2}, "               \
    "{'parent': 1, 'frame': 3}, {'parent': 0, 'frame': 4}], "                                      \
    "'samples': [{'path': 0, 'samples': 1, 'cpu_ns': 100000000, 'events': [null]}, "               \
    "{'path': 2, 'samples': 6, 'cpu_ns': 600000000, 'events': [null]}, "                           \
    "{'path': 3, 'samples': 2, 'cpu_ns': 200000000, 'events': [null]}, "                           \
    "{'path': 4, 'samples': 1, 'cpu_ns': 100000000, 'events': [null]}], "                          \
    "'calls': [{'path': 4, 'kind': 'cuda', 'api': 'cudaLaunchKernel', 'calls': 1, "                \
    "'total_ns': 5000, 'events': [null]}], "                                                       \
    "'gpu_work': [{'call': 0, 'kind': 'kernel', 'kernel': 'axpy', 'count': 1, 'untimed': 0, "      \
    "'gpu_ns': 7000000}]"

/* As JSON, and as the page must show it. */
#define HOSTILE                                                                                    \
    "</script><!--<script></title></svg></template><img src=x onerror=alert(1)>{{data}}&lt,"
#define HOSTILE_JSON HOSTILE "\\\"\\u001b[2J\\u202e"
#define HOSTILE_SHOWN HOSTILE "\"?[2J?"

static void make_call_tree_page(void)
{
    write_process("p.json", 0, 1000, CALL_TREE);
    make_page("report p.json", 0);
}

/* `script` gives the command a terminal. */
static const char *on_terminal(const char *command)
{
    require(shell("command -v script").status == 0, "script, from util-linux");
    return shell("script -qec \"$TOOL %s --format html\" /dev/null < /dev/null", command).out;
}

TEST(a_terminal_gets_a_file_beside_the_input)
{
    write_process("runs/a.json", 0, 100, "");
    write_process("runs/b.json", 0, 100, "");

    assert_contains(shell("$TOOL report --format html runs").out, "<!DOCTYPE html>");
    assert_string_equal(files(), "runs\n");
    assert_contains(on_terminal("report runs/a.json"), "writing runs/a.html");
    assert_lacks(on_terminal("report runs/a.json"), "a-2.html");
    assert_contains(on_terminal("compare runs/a.json runs/b.json"), "writing runs/a.compare.html");
    assert_contains(shell("cat runs/a.compare.html").out, "\"kind\":\"comparison\"");

    write_foreign("runs.html", "the user's own\n");
    assert_contains(on_terminal("report runs/"), "writing runs-2.html");
    assert_string_equal(shell("cat runs.html").out, "the user's own\n");
    assert_string_equal(on_terminal("report runs -o chosen.html"), "");
    assert_contains(shell("cat chosen.html").out, "</html>");
}

TEST(html_is_refused_where_it_has_no_meaning)
{
    static const char *const commands[] = {"list events", "list gpu-metrics",
                                           "report --table sites p.json",
                                           "compare --table means p.json p.json"};

    write_process("p.json", 0, 100, "");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct outcome refusal = shell("$TOOL %s --format html", commands[i]);
        assert_int_equal(refusal.status, 2);
        assert_string_equal(refusal.out, "");
        assert_non_null(strcasestr(refusal.err, "html"));
    }
}

TEST(a_run_suggests_its_page_which_has_only_the_sections_with_data)
{
    assert_contains(profile("$PROGRAMS/compute-O2 burn").err, "`profshim report --format html`");
    make_page("report p.json", 0);
    const char *seen = browse("text h1\ntext nav a\n");

    /* Findings and library calls, which would come in between, depend on where the samples fell. */
    assert_contains(seen, "compute-O2\nSummary|Where the time went|What ");
    assert_contains(seen, "|Notes|Source|Flame graph|Functions|Lines|");
    assert_contains(seen, "|Call sites|Call paths|Time|Threads|Processes\n");
    assert_lacks(seen, "GPU");
}

TEST(the_page_of_a_part_of_the_run_says_which)
{
    write_process("p.json", 0, 1000, CALL_TREE);
    make_page("report --under solve p.json", 0);
    assert_contains(browse("text .facts div:last-child\n"), "solve");
}

TEST(tables_sort_and_search)
{
    make_call_tree_page();
    assert_string_equal(
        browse(SORT_BY("function") FUNCTION_NAMES SORT_BY("function") FUNCTION_NAMES SORT_BY(
            "cpu_total_ns") "text " FUNCTIONS "td[data-column=cpu_total_ns]\n"
                            "click " FUNCTIONS "input\ntype STEP\n" FUNCTION_NAMES
                            "type 1\n" FUNCTION_NAMES "text " FUNCTIONS ".row-count\n"),
        "load|main|solve|step9|step10\n"
        "step10|step9|solve|main|load\n"
        "1.00 s|800 ms|600 ms|200 ms|100 ms\n"
        "step9|step10\n"
        "step10\n1 matching row\n");
    assert_string_equal(browse("click #table-paths input\ntype solve;step9\n"
                               "text #table-paths td[data-column=path]\n"),
                        "main › solve › step9\n");
}

TEST(estimates_are_marked_and_unknown_is_not_zero)
{
    make_call_tree_page();
    const char *seen = browse("text " FUNCTIONS "th\nclick " FUNCTIONS "input\ntype step9\n"
                              "text " FUNCTIONS "td[data-column=cycles]\n"
                              "text " FUNCTIONS "td[data-column=api_calls]\n");

    assert_contains(seen, "|~CPU self|~CPU total|API calls|API time|");
    assert_contains(seen, "\nn/a\n0\n");
}

TEST(the_flame_graph_zooms_and_changes_its_weight)
{
    make_call_tree_page();
    assert_string_equal(
        browse("spans " FRAME(
            "step10") "\n"
                      "hover " FRAME(
                          "main") "\ntext #tooltip div\n"
                                  "click " FRAME("solve") "\nspans " FRAME(
                                      "step10") "\n"
                                                "text " FRAME(
                                                    "load") "\n"
                                                            "click #flame-graph header > "
                                                            "button\nspans " FRAME(
                                                                "load") "\n"
                                                                        "click #flame-graph "
                                                                        "input\ntype s\ntext "
                                                                        "#flame-graph .row-count\n"
                                                                        "click .choice "
                                                                        "button:nth-child(2)\ntext "
                                                                        ".frame:last-child\n"
                                                                        "click .choice "
                                                                        "button:nth-child(3)\ntext "
                                                                        ".frame:last-child\n"),
        "60-80\n"
        "main|Total ~1.00 s (100.0%)|Self ~100 ms (10.0%)\n"
        "75-100\n\n80-90\n"
        "~800 ms (80.0%) matched\n"
        "cudaLaunchKernel5.00 µs\naxpy7.00 ms\n");
}

TEST(many_narrow_frames_become_one_and_long_tables_grow_on_demand)
{
    enum {
        COUNT = 500
    };
    const char *frames = "{'function': 'f0'}";
    const char *paths = "{'frame': 0}";
    const char *samples = "{'path': 0, 'samples': 1, 'cpu_ns': 499000, 'events': []}";

    for (int i = 1; i < COUNT; i++) {
        frames = text("%s, {'function': 'f%d'}", frames, i);
        paths = text("%s, {'parent': 0, 'frame': %d}", paths, i);
        samples = text("%s, {'path': %d, 'samples': 1, 'cpu_ns': 1000, 'events': []}", samples, i);
    }
    write_process("p.json", 0, 1,
                  text("'frames': [%s], 'paths': [%s], 'samples': [%s]", frames, paths, samples));
    make_page("report p.json", 0);
    assert_string_equal(browse("text .frame:last-child\nspans .frame:last-child\n"
                               "text " FUNCTIONS ".row-count\nclick " FUNCTIONS "> button\n"
                               "text " FUNCTIONS ".row-count\n"
                               "click " FUNCTIONS "input\ntype f499\n" FUNCTION_NAMES),
                        "[499 narrow]~499 µs\n0-50\n12 of 500 rows\n212 of 500 rows\nf499\n");
}

TEST(hostile_names_stay_text)
{
    write_process("p.json", 0, 100,
                  "'program': '" HOSTILE_JSON "', 'gpus': [{'name': '" HOSTILE_JSON "'}], "
                  "'notes': [{'text': '" HOSTILE_JSON "'}], 'sample_hz': 200, "
                  "'frames': [{'function': '" HOSTILE_JSON "'}, {'function': '__proto__'}], "
                  "'paths': [{'frame': 0}, {'parent': 0, 'frame': 1}], "
                  "'samples': [{'path': 1, 'samples': 1, 'cpu_ns': 1000, 'events': []}], "
                  "'mapping_basis': 'observed', 'mappings': [{'name': '" HOSTILE_JSON "', "
                  "'device': 4096, 'bytes': 4096, 'start_ns': 1, 'end_ns': 90000000}]");
    make_page("report p.json", 0);
    const char *seen = browse("text h1\ntext .facts dd\ntext .notes li\n"
                              "hover " FUNCTIONS "td.name .abridged\ntext #tooltip\n"
                              "text .frame\nhover .box\ntext #tooltip\n"
                              "evaluate document.querySelectorAll('img, script').length\n");

    for (int line = 0; line < 6; line++, seen += strcspn(seen, "\n") + 1) {
        assert_contains(text("%.*s", (int)strcspn(seen, "\n"), seen), HOSTILE_SHOWN);
    }
    assert_string_equal(seen, "2\n");
}

TEST(invalid_utf8_and_markup_in_a_comparisons_names_stay_text)
{
    write_process("old.json", 0, 100, CALL_TREE);
    assert_int_equal(shell("cp old.json \"$(printf 'x<b>\\377.json')\"").status, 0);
    make_page("compare old.json x*.json", 0);
    assert_string_equal(browse("text h1\nevaluate document.querySelectorAll('b').length\n"),
                        "x<b>? against old\n0\n");
}

TEST(the_page_may_fetch_nothing)
{
    make_call_tree_page();
    struct outcome attempt =
        try_browsing("evaluate fetch('data:,text').then(() => 'fetched', () => 'refused')\n");

    assert_string_equal(attempt.out, "refused\n");
    assert_contains(attempt.err, "default-src 'none'");
    assert_int_equal(attempt.status, 1);
}

TEST(the_colours_follow_the_theme_except_on_paper)
{
    make_call_tree_page();
    assert_string_equal(browse("theme light\n" INK "theme dark\n" INK "paper\n" INK "text nav\n"),
                        "rgb(28, 39, 51)\nrgb(227, 232, 238)\nrgb(28, 39, 51)\n\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_terminal_gets_a_file_beside_the_input),
        E2E_TEST(html_is_refused_where_it_has_no_meaning),
        E2E_TEST(a_run_suggests_its_page_which_has_only_the_sections_with_data),
        E2E_TEST(the_page_of_a_part_of_the_run_says_which),
        E2E_TEST(tables_sort_and_search),
        E2E_TEST(estimates_are_marked_and_unknown_is_not_zero),
        E2E_TEST(the_flame_graph_zooms_and_changes_its_weight),
        E2E_TEST(many_narrow_frames_become_one_and_long_tables_grow_on_demand),
        E2E_TEST(hostile_names_stay_text),
        E2E_TEST(invalid_utf8_and_markup_in_a_comparisons_names_stay_text),
        E2E_TEST(the_page_may_fetch_nothing),
        E2E_TEST(the_colours_follow_the_theme_except_on_paper),
    };

    find_browser_driver();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
