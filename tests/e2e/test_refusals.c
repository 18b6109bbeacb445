/* Input that profshim does not take is refused at once, with the reason, and nothing is lost. */
#include "tests/support/foreign_files.h"

#define COUNTS "5,,cycles,9,100.00,,\n"

static void assert_refused(const char *command, const char *reason)
{
    struct outcome outcome = shell("%s", command);

    assert_contains(outcome.err, reason);
    assert_int_equal(outcome.status, 1);
}

TEST(other_tools_formats_are_named_with_what_to_do)
{
    static const char *const cases[][3] = {
        {"==PROF== Connected to process 7 (/bin/app)\n", "Nsight Compute", "--gpu-metrics"},
        {"\"ID\",\"Process ID\",\"Process Name\",\"Host Name\",\"Kernel Name\"\n", "Nsight Compute",
         "--gpu-metrics"},
        {"step 1\nAccelerator Kernel Timing data\n", "NV_ACC_TIME", "profshim run"},
        {"upload CUDA data  file=a.c function=f line=3 bytes=8\n", "NV_ACC_NOTIFY", "profshim run"},
        {"{\"schemaVersion\": 1, \"traceEvents\": [{\"format\": 1}]}\n", "PyTorch", "perfetto"},
        {"{\"traceEvents\": []}\n", "Chrome trace", "perfetto"},
        {"PERFILE2h\n", "perf.data", "perf stat"},
        {"#  time  retiring  bad speculation  frontend bound\n 1.000000000  1.0%  2.0%  3.0%\n",
         "--topdown", "-M TopdownL1"},
        {" Performance counter stats for 'a':\n\n  GHz  insn per cycle\n  2.1  1.50\n",
         "perf's format", "--metric-only"},
        {"Start (ns),Duration (ns),CorrId,Name\n1,2,3,k\n", "nsys stats", "nsys export"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_foreign("foreign", cases[i][0]);
        assert_refused("$TOOL report foreign", cases[i][1]);
        assert_refused("$TOOL import foreign -o p.json", cases[i][2]);
    }
    assert_refused("printf 'NVR\\0\\2\\0' > r; $TOOL report r", "Nsight Compute");
    assert_refused(
        "echo '{\"schemaVersion\": 1, \"deviceProperties\": [' | gzip > t; $TOOL report t",
        "PyTorch");
}

TEST(import_overwrites_neither_a_profile_nor_a_trace)
{
    write_foreign("perf", COUNTS);
    write_foreign("trace", "Start,Duration,Device,Name\nms,ms,,\n1.0,2.0,GPU (0),k()\n");
    assert_int_equal(
        shell(": > p.json; $TOOL import trace -o p.json; cp p.json kept; ln -s p.json link").status,
        0);

    assert_refused("$TOOL import perf -o p.json", "p.json exists");
    assert_refused("$TOOL import perf -o link", "link exists");
    assert_int_equal(shell("cmp p.json kept").status, 0);
    shell("rm p.json; sed -i s/2.0/7.0/ trace; $TOOL import trace -o p.json");
    assert_contains(shell("$TOOL export --to gpu-trace kept").out, "1000.000,2000.000");
}

TEST(a_pipe_in_a_folder_is_not_waited_for)
{
    write_foreign("perf", COUNTS);
    shell("mkdir d; $TOOL import perf -o d/p.json; mkfifo d/f.json");

    assert_refused("timeout 60 $TOOL report d", "d/f.json is not a plain file");
    assert_contains(shell("timeout 60 $TOOL report d").out, "cycles");
    assert_contains(shell("timeout 60 $TOOL compare d perf").out, "cycles");
}

TEST(an_endless_device_is_refused)
{
    assert_refused("timeout 60 $TOOL report /dev/urandom", "is a device");
    assert_refused("timeout 60 $TOOL import - -o p.json < /dev/zero", "is a device");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(other_tools_formats_are_named_with_what_to_do),
        E2E_TEST(import_overwrites_neither_a_profile_nor_a_trace),
        E2E_TEST(a_pipe_in_a_folder_is_not_waited_for),
        E2E_TEST(an_endless_device_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
