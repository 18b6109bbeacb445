/* `profshim export --to svg` */
#include "tests/support/cray_logs.h"

#define BOX "class=\"box "
#define RELEASED BOX "mapping"
#define NEVER_RELEASED BOX "never-released"

static const char *draw(const char *flags)
{
    struct outcome run = shell("$TOOL export --to svg %s p.json", flags);

    assert_string_equal(run.err, "");
    assert_int_equal(run.status, 0);
    assert_lacks(run.out, "nan");
    return run.out;
}

/* Of the first element with that beginning. */
static double attribute(const char *svg, const char *element, const char *name)
{
    const char *key = text(" %s=\"", name);

    assert_contains(svg, element);
    return strtod(strstr(strstr(svg, element), key) + strlen(key), NULL);
}

TEST(address_runs_across_and_time_up_and_gaps_are_folded)
{
    import_filtered("cat");
    const char *svg = draw("");

    assert_int_equal(occurrences(svg, BOX), 2);
    assert_int_equal(occurrences(svg, "class=\"fold\""), 1);
    assert_true(attribute(svg, NEVER_RELEASED, "x") >
                attribute(svg, RELEASED, "x") + attribute(svg, RELEASED, "width"));
    /* It is 256 bytes of 4 GiB. */
    assert_true(attribute(svg, NEVER_RELEASED, "width") > 50);
    assert_true(attribute(svg, NEVER_RELEASED, "y") == 0);
    assert_true(attribute(svg, NEVER_RELEASED, "height") <
                attribute(svg, RELEASED, "y") + attribute(svg, RELEASED, "height"));
    assert_contains(strstr(svg, NEVER_RELEASED), "fill=\"#d62728\"");
    assert_contains(svg, ">0x14ab00000000</text>");
    assert_contains(svg, "Line of the log");
    assert_contains(svg, "<title>grid%u(:,:), 4.00 KiB\ndevice 0x14aa00000000, host 0x601000\n"
                         "made at log line 6 by my wave.f90:12\n"
                         "released at log line 21 by my wave.f90:20</title>");
}

TEST(marks_point_out_device_and_host_addresses)
{
    import_filtered("cat");
    const char *svg = draw("--mark 0x14aa00000800 --mark 99");

    assert_int_equal(occurrences(svg, "class=\"mark\""), 2);
    assert_int_equal(occurrences(svg, " marked\""), 1);
    double middle = attribute(svg, RELEASED, "x") + attribute(svg, RELEASED, "width") / 2;
    assert_float_equal(strtod(strstr(strstr(svg, "class=\"mark\""), "d=\"M") + 4, NULL), middle,
                       0.2);

    svg = draw("--mark 7ffd000000ff");
    assert_contains(svg, NEVER_RELEASED " marked");
    assert_lacks(svg, "class=\"mark\"");
}

TEST(host_max_drops_the_stack)
{
    import_filtered("cat");
    const char *svg = draw("--host-max 0x7f0000000000");

    assert_int_equal(occurrences(svg, BOX), 1);
    assert_lacks(svg, "dope vector");
}

TEST(each_rank_has_a_panel)
{
    import_filtered("awk '{ print \"0: \" $0; print \"1: \" $0 }'");
    const char *svg = draw("");

    assert_int_equal(occurrences(svg, "class=\"panel\""), 2);
    assert_contains(svg, "log, rank 1");
}

/* The lines of a panel's grid, which place its times. */
static const char *grid_of(int panel)
{
    return shell("awk '/class=\"panel\"/ { n++ } n == %d && /class=\"grid\"/' map.svg", panel).out;
}

TEST(each_device_has_a_panel_on_the_same_time_axis)
{
    require_program("mappings-offload", "gcc-offload-nvptx and the CUDA 13 toolkit");
    profile("STANDIN_DEVICES=2 LD_LIBRARY_PATH=$STANDIN $PROGRAMS/mappings-offload threads");
    const char *svg = draw("");

    assert_int_equal(occurrences(svg, ", device 0</text>"), 1);
    assert_int_equal(occurrences(svg, ", device 1</text>"), 1);
    assert_int_equal(occurrences(svg, "801 mappings, 1 never released"), 2);
    draw("-o map.svg");
    assert_contains(grid_of(1), "grid");
    assert_string_equal(grid_of(1), grid_of(2));

    /* The panel of CUDA's allocations has no place for a host address either. */
    json_t *shared = row(table("mappings"), "name=input|device_number=0");
    svg = draw(text("--mark %llx", (long long)number(shared, "host")));
    assert_lacks(svg, "class=\"mark\"");
    assert_int_equal(occurrences(svg, "outlined: host"), 2);
}

TEST(modelled_mappings_are_drawn_at_their_host_addresses)
{
    require_program("mappings-O2", "GCC");
    profile("ACC_DEVICE_TYPE=host $PROGRAMS/mappings-O2 faulty");
    const char *svg = draw("");
    long long host = number(row(table("mappings"), "name=output"), "host");

    assert_contains(svg, "42 mappings, 2 never released; modelled from the clauses");
    assert_contains(svg, "Host address");
    assert_contains(svg, text("<title>output, 7.81 KiB\nhost 0x%llx\n", host));
    assert_int_equal(occurrences(svg, NEVER_RELEASED), 2);
}

TEST(names_stay_plain_text)
{
    import_filtered("sed 's|grid%u|<b>\\&\"</b>\\x01\\xff\\xef\\xbf\\xbf|; s/my wave/<i>/'");
    const char *svg = draw("");

    assert_contains(svg, "&lt;b&gt;&amp;\"&lt;/b&gt;???");
    assert_lacks(svg, "<b>");
    assert_lacks(svg, "<i>");
}

TEST(a_hundred_thousand_boxes_share_rectangles_and_none_is_lost)
{
    import_filtered(
        "awk 'BEGIN { for (i = 0; i < 100000; i++) { at = 4096 * (i * 7919 % 5003 + 1);"
        "printf \"ACC:  add to present table index %d: host 0 to 800, acc %x\\n\", i, at;"
        "if (i != 777) printf \"ACC:  remove acc %x from present table index %d\\n\","
        " at, i } }'");
    assert_int_equal(shell("$TOOL export --to svg p.json -o map.svg").status, 0);

    assert_in_range(strtol(shell("grep -c '" BOX "' map.svg").out, NULL, 10), 1000, 10000);
    assert_string_equal(shell("grep -c '" NEVER_RELEASED "' map.svg").out, "1\n");
    assert_string_equal(shell("sed -n '/" BOX "/s/.*<title>//p' map.svg | tr -d , |"
                              "awk '{ n += $2 == \"boxes\" ? $1 : 1 } END { print n }'")
                            .out,
                        "100000\n");
}

TEST(cuda_allocations_are_boxes)
{
    on_standin("", "memory", "kinds");
    const char *svg = draw("");
    json_t *lifetimes = table("lifetimes");

    assert_int_equal(occurrences(svg, BOX), json_array_size(lifetimes));
    assert_int_equal(occurrences(svg, NEVER_RELEASED), count_rows(lifetimes, "end_ns="));
    assert_contains(svg, BOX "pinned");
    assert_contains(svg, " by memory.cu:");
}

TEST(nothing_to_draw_and_bad_flags_are_errors)
{
    import_filtered("grep kernel");
    struct outcome run = shell("$TOOL export --to svg p.json -o map.svg");

    assert_int_equal(run.status, 1);
    assert_contains(run.err, "CRAY_ACC_DEBUG=3");
    assert_lacks(files(), "map.svg");
    assert_contains(shell("$TOOL export --to svg --host-max 1 whole").err, "leaves nothing");
    assert_int_equal(shell("$TOOL export --to svg --mark 0xZ whole").status, 2);
    assert_int_equal(shell("$TOOL export --to folded --mark 0x1 whole").status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(address_runs_across_and_time_up_and_gaps_are_folded),
        E2E_TEST(marks_point_out_device_and_host_addresses),
        E2E_TEST(host_max_drops_the_stack),
        E2E_TEST(each_rank_has_a_panel),
        E2E_TEST(each_device_has_a_panel_on_the_same_time_axis),
        E2E_TEST(modelled_mappings_are_drawn_at_their_host_addresses),
        E2E_TEST(names_stay_plain_text),
        E2E_TEST(a_hundred_thousand_boxes_share_rectangles_and_none_is_lost),
        E2E_TEST(cuda_allocations_are_boxes),
        E2E_TEST(nothing_to_draw_and_bad_flags_are_errors),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
