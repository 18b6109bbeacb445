/* `--format html`: what each GPU did and when, and its kernels' names. */
#include "tests/support/browser.h"

#define TRACE_HEADINGS "Start,Duration,Size,Device,Name\nms,ms,MB,,\n"

/* For each tenth of each strip, the class of what is drawn at half its height; "-" for nothing. */
#define TENTHS                                                                                     \
    "evaluate [...document.querySelectorAll('.strip')].map(strip => { strip.scrollIntoView(); "    \
    "const box = strip.getBoundingClientRect(); return [...Array(10).keys()].map(i => "            \
    "document.elementFromPoint(box.left + box.width * (i + 0.5) / 10, box.top + box.height / 2))"  \
    ".map(at => at === strip ? '-' : at.classList[0].slice(7, 8)).join(''); })\n"

#define LAMBDA_KERNEL(number)                                                                      \
    "\"for_all<advect(Grid&, Field<double>&, Field<double>&)::{lambda(int)#" number                \
    "}>(Range, Field<double> const&, Field<double> const&)\""

TEST(a_timeline_shows_when_each_gpu_was_busy)
{
    write_foreign("trace.csv", TRACE_HEADINGS "100,30,,A (0),a()\n110,10,,A (0),b()\n"
                                              "120,30,1,A (0),[CUDA memcpy HtoD]\n"
                                              "130,20,,A (1),a()\n170,20,,A (0),ncclAllReduce()\n"
                                              "180,20,,A (0),a()\n");
    make_page("report trace.csv", 0);

    /* Kernels have colour 2, copies 4, communication 5, and idle time the neutral one. */
    assert_string_equal(browse(TENTHS "text #gpu-activity figcaption\ntext #gpu-activity .tick\n"
                                      "hover .strip\ntext #tooltip div\n"),
                        "22244nn522,---22-----\nGPU 0A, 100 ms|GPU 1A, 20.0 ms\n"
                        "0|20 ms|40 ms|60 ms|80 ms\n200 µs at 50.0 ms|idle 100.0%\n");
}

TEST(a_strip_has_the_same_size_however_many_kernels_ran)
{
    shell("(printf '" TRACE_HEADINGS "'; seq 0 4 39996 | sed 's/$/,3,,A (0),k()/') > trace.csv");
    make_page("report trace.csv", 0);

    assert_true(atoi(shell("wc -c < page.html").out) < 250 * 1000);
    assert_contains(browse("hover .strip\ntext #tooltip div\n"), " 75.0%|idle 25.0%\n");
}

TEST(without_a_trace_each_gpu_still_has_its_shares)
{
    for (int rank = 0; rank < 18; rank++) {
        write_process(text("job/%d.json", rank), 0, 1000,
                      text("'rank': %d, 'gpu_tracing': 'complete', 'gpus': [{'span_ns': 1000, "
                           "'busy_ns': 600, 'kernel_busy_ns': 500, 'compute_busy_ns': 400}]",
                           rank));
    }
    make_page("report job/0.json", 0);
    assert_contains(browse("text #gpu-activity\nspans #time .shares div\ntext #time .caption\n"),
                    "\n0-40|40-50|50-60|60-100\nWith PROFSHIM_TRACE=1");

    make_page("report job", 0);
    const char *seen = browse("text #time figcaption\ntext #gpu-activity figcaption\n"
                              "spans #gpu-activity figure:last-of-type .shares div\n"
                              "text #gpu-activity .caption:last-child\n");
    assert_contains(seen, "All 18 GPUs18.0 µs\nGPU 0, rank 01.00 µs|GPU 0, rank 1");
    assert_contains(seen,
                    "rank 151.00 µs\n0-40|40-50|50-60|60-100\nThe table Time has 2 more GPUs.\n");
}

TEST(a_lost_trace_is_said_to_be_so)
{
    on_standin("PROFSHIM_TRACE=1", "findings", "rounds");
    make_page("report p.json", 0);
    assert_string_equal(browse("spans .strip\n"), "0-100\n");

    assert_int_equal(shell("rm *.trace").status, 0);
    make_page("report p.json", 0);
    assert_string_equal(browse("spans .strip\ntext #time .caption\n"),
                        "\nThe trace could not be read.\n");
}

TEST(a_templates_kernels_have_short_names_everywhere)
{
    write_foreign("trace.csv", TRACE_HEADINGS
                  "0,20,,A (0)," LAMBDA_KERNEL("1") "\n"
                                                    "20,10,,A (0)," LAMBDA_KERNEL("2") "\n");
    make_page("report trace.csv", 0);
    const char *seen = browse("text #table-kernels td[data-column=kernel]\ntext .frame:last-child\n"
                              "tap #table-kernels td.name .abridged\ntext #tooltip\n");

    assert_contains(seen, "advect #1|advect #2\nadvect #210.0 ms\nfor_all<advect(Grid&, ");
    assert_contains(seen, "#1}>(Range, Field<double> const&, Field<double> const&)\n");
    make_page("compare trace.csv trace.csv", 0);
    assert_string_equal(browse("text #table-kernels td[data-column=kernel]\n"),
                        "advect #1|advect #2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_timeline_shows_when_each_gpu_was_busy),
        E2E_TEST(a_strip_has_the_same_size_however_many_kernels_ran),
        E2E_TEST(without_a_trace_each_gpu_still_has_its_shares),
        E2E_TEST(a_lost_trace_is_said_to_be_so),
        E2E_TEST(a_templates_kernels_have_short_names_everywhere),
    };

    find_browser_driver();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
