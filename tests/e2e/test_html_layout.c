/* `--format html` without a mouse, on a phone and on paper. */
#include "tests/support/browser.h"

#define PHONE "window 390x800\n"
#define FITS "evaluate document.documentElement.scrollWidth\n"
#define TOOLTIP "text #tooltip\n"

/* They differ only in the middle. */
#define LONG_NAME(middle)                                                                          \
    "solver::Multigrid<grid::Uniform<double, 3>, " middle                                          \
    ", boundary::Periodic<grid::Uniform<double, 3> > >::smooth"

static const char *two_long_functions(int rank)
{
    return text(
        "'rank': %d, 'cpu_ns': %d00000000, 'sample_hz': 200, 'frames': "
        "[{'function': '" LONG_NAME("Jacobi") "'}, {'function': '" LONG_NAME(
            "Seidel") "'}], "
                      "'paths': [{'frame': 0}, {'frame': 1}], "
                      "'samples': [{'path': 0, 'samples': 1, 'cpu_ns': %d00000000, 'events': []}, "
                      "{'path': 1, 'samples': 1, 'cpu_ns': 100000000, 'events': []}]",
        rank, 3 + rank, 2 + rank);
}

static void make_page_of_long_names(void)
{
    write_process("job/0.json", 0, 600, two_long_functions(0));
    write_process("job/1.json", 0, 600, two_long_functions(1));
    make_page("report job", 0);
}

/* The text of each sheet, with a form feed after it. */
static const char *printed(const char *steps)
{
    require(shell("command -v pdftotext").status == 0, "pdftotext, from poppler-utils");
    browse(text("%sprint page.pdf\n", steps));
    return shell("pdftotext -layout page.pdf -").out;
}

TEST(long_names_differ_and_are_whole_on_focus_and_on_a_tap)
{
    make_page_of_long_names();
    assert_string_equal(
        browse("text #table-functions td[data-column=function]\n"
               "focus #table-functions th:last-child button\npress Tab\n" TOOLTIP
               "press Tab\n" TOOLTIP "press Escape\n" TOOLTIP PHONE
               "tap #table-functions .row-title .abridged\ntext #tooltip\n"
               "tap h1\n" TOOLTIP "tap .frame:last-child\n"
               "text #tooltip :first-child\n"),
        "solver::Multigrid<grid::…double, 3>, Jacobi, boundary…|"
        "solver::Multigrid<grid::…double, 3>, Seidel, boundary…\n" LONG_NAME("Jacobi") "\n" LONG_NAME(
            "Seidel") "\n\n" LONG_NAME("Jacobi") "\n\n" LONG_NAME("Seidel") "\n");
}

TEST(a_phone_shows_each_name_with_its_value)
{
    make_page_of_long_names();
    const char *seen =
        browse(PHONE FITS "legible #table-functions .row-title div > :first-child\n"
                          "legible #table-functions td[data-column=cpu_self_ns]\n"
                          "click #ranks .choice button:last-of-type\n"
                          "legible #ranks .bar-row > div:not(.track)\n"
                          "evaluate document.querySelector('#ranks .track').clientWidth\n" FITS);

    assert_contains(seen, "390\nsolver::Multigrid<grid::…double, 3>, Jacobi, boundary…|solver");
    assert_contains(seen, "\n500 ms|200 ms\nsolver::");
    assert_contains(seen, "::smooth|~250 ms|rank 1: ~300 ms\n358\n390\n");
}

TEST(paper_has_every_chart_and_headings_on_every_sheet)
{
    const char *rows = "";
    int sheets = 0;

    for (int i = 0; i < 13 * 10; i++) {
        rows = text("%s%d.0,%d,,event%c,1,100.00\n", rows, 1 + i / 13, i, 'A' + i % 13);
    }
    write_foreign("perf.csv", rows);
    make_page("report perf.csv", 0);
    char *rest = (char *)printed("click #table-series > button\n");
    const char *charts = strstr(rest, "Over time");

    assert_non_null(charts);
    charts = text("%.*s", (int)(strstr(charts, "Each point is") - charts), charts);
    for (int i = 0; i < 13; i++) {
        assert_contains(charts, text("event%c", 'A' + i));
    }
    for (const char *sheet; (sheet = strsep(&rest, "\f")) != NULL;) {
        if (strstr(sheet, " all ")) {
            assert_contains(sheet, "Scope");
            sheets++;
        }
    }
    assert_true(sheets >= 3);
}

TEST(paper_names_the_charts_that_are_behind_a_button)
{
    make_page_of_long_names();
    assert_contains(printed(""), "On screen also: Wall time, Functions");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(long_names_differ_and_are_whole_on_focus_and_on_a_tap),
        E2E_TEST(a_phone_shows_each_name_with_its_value),
        E2E_TEST(paper_has_every_chart_and_headings_on_every_sheet),
        E2E_TEST(paper_names_the_charts_that_are_behind_a_button),
    };

    find_browser_driver();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
