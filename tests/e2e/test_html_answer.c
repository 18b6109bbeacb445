/* `--format html`: the answer that the page opens with, and the source lines behind it. */
#include "tests/support/browser.h"

#define MARKUP "</script><img src=x onerror=alert(1)>{{scripts}}"

/* Line 13 sleeps for most of the run. */
#define SOURCE                                                                                     \
    "#include <unistd.h>\n"                                                                        \
    "/* far from what was measured */\n"                                                           \
    "\n\n\n\n\n\n\n\n"                                                                             \
    "int main(void)\n"                                                                             \
    "{\n"                                                                                          \
    "\tusleep(300000); /* " MARKUP " */\n"                                                         \
    "}\n"
#define HOT_TEXT "usleep(300000); /* " MARKUP " */"

static void make_page_of_sleeper(const char *flags)
{
    write_foreign("app.c", SOURCE);
    assert_int_equal(shell("gcc -O1 %s app.c -o app", flags).status, 0);
    profile("./app");
    make_page("report p.json", 0);
}

TEST(the_page_opens_with_the_screens_answer)
{
    make_page_of_sleeper("-g");
    const char *screen = shell("$TOOL report --width 300 p.json").out;
    char *seen = (char *)browse("text nav a:nth-of-type(-n + 3)\n"
                                "text #time .legend span:first-child\n"
                                "text .lead:first-child :is(.place, strong, p, code)\n"
                                "click .lead a\ntext .source :target .number\n");

    assert_string_equal(strsep(&seen, "\n"), "Summary|Where the time went|What to change");
    assert_contains(screen, strsep(&seen, "\n"));
    char *lead = strsep(&seen, "\n");
    assert_contains(lead, "app.c:13|up to ");
    assert_contains(lead, "|" HOT_TEXT "|");
    assert_int_equal(occurrences(lead, "|"), 4);
    while (lead) {
        assert_contains(screen, strsep(&lead, "|"));
    }
    assert_string_equal(seen, "13\n");
}

TEST(the_source_is_text_and_only_what_is_round_the_measured_lines)
{
    make_page_of_sleeper("-g");
    const char *seen = browse("text .source td.number\ntext .source code\ntext .source small\n"
                              "evaluate document.querySelectorAll('img, script').length\n"
                              "window 390x800\nlegible .source code\n"
                              "tap .source tr:nth-last-child(2)\ntext #tooltip div\n");

    assert_contains(seen, "10|11|12|13|14\n|int main(void)|{|");
    assert_int_equal(occurrences(seen, HOT_TEXT), 2);
    assert_contains(seen, "% in usleep\n2\n");
    assert_contains(seen, "\nLine 13|Wall: ");
    assert_contains(seen, "|Blocked: ");
    assert_lacks(shell("cat page.html").out, "far from what was measured");
}

TEST(a_changed_or_missing_source_is_said_to_be_so_and_left_out)
{
    make_page_of_sleeper("-g");
    shell("echo '/* later */' >> app.c");
    make_page("report p.json", 0);
    assert_contains(browse("text #source .warning\n"), "app.c has changed");
    assert_lacks(shell("cat page.html").out, "usleep(300000)");

    shell("rm app.c");
    make_page("report p.json", 0);
    assert_contains(browse("text #source .warning\n"), "app.c is missing");

    make_page_of_sleeper("");
    assert_contains(browse("text #source .warning\n"), "app has no debug information");
}

TEST(lines_library_calls_and_time_are_tables)
{
    make_page_of_sleeper("-g");
    const char *seen = browse("text #table-library-calls th\ntext #table-library-calls td.name\n"
                              "text #table-lines td[data-column=file]\n"
                              "text #table-time td[data-column=category]\n");

    assert_contains(seen, "|~CPU time|~System|Blocked|");
    assert_contains(seen, "main|app.c:13|libc.so.6|usleep");
    assert_contains(seen, "\napp.c:13");
    assert_contains(strstr(seen, "\napp.c:13"), "blocked");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(the_page_opens_with_the_screens_answer),
        E2E_TEST(the_source_is_text_and_only_what_is_round_the_measured_lines),
        E2E_TEST(a_changed_or_missing_source_is_said_to_be_so_and_left_out),
        E2E_TEST(lines_library_calls_and_time_are_tables),
    };

    find_browser_driver();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
