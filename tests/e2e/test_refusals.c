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

#define CATALOG "{\"format\": \"profshim-catalog\", \"version\": 1,\n"

TEST(a_catalogs_faults_are_told_in_plain_words)
{
    static const char *const cases[][2] = {
        {"\"metrics\": [{\"name\": \"m\", \"formla\": \"1\"}]}",
         "metric m: unknown key \"formla\"; it may have name, description, cpus, formula,"},
        {"\"metrics\": [{\"formula\": \"1\"}]}", "metric number 1: it needs the key \"name\""},
        {"\"metrics\": [{\"name\": \"m\", \"formula\": 1}]}", "its \"formula\" must be a text"},
        {"\"groups\": [{\"name\": \"g\", \"metrics\": \"IPC\"}]}",
         "its \"metrics\" must be an array"},
        {"\"events\": [\"cycles\"]}", "event number 1: it must be an object"},
        {"\"models\": [{\"name\": \"z\"}]}", "model 1: it needs the key \"id\""},
        {"\"cpus\": [7]}", "\"cpus\" must be an array of names"},
        {"\"metrics\": [], }", "c.json:2:16: JSON allows no comma after the last item"},
        {"// mine\n}", "c.json:2:1: JSON has no comments"},
        {"'metrics': []}", "c.json:2:1: keys and texts must be in straight double quotes"},
        {"metrics: []}", "keys and texts must be in straight double quotes"},
        {"\"metrics\": [] \"groups\": []}", "look for a missing comma"},
        {"\"metrics\": [", "the file ends before its brackets"},
        {"\"metrics\": []}}", "there is more after"},
        {"\"description\": \"\xe9\"}", "not text in UTF-8"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_foreign("c.json", text(CATALOG "%s\n", cases[i][0]));
        assert_refused("$TOOL list metrics --catalog c.json", cases[i][1]);
    }
}

TEST(input_past_a_limit_is_refused_with_that_limit)
{
    static const char *const cases[][2] = {
        {"$TOOL suite --dry-run -o r --file /dev/zero", "the 1 MiB that a suite file may have"},
        {"seq 1001 | sed 's/.*/[v&]/' > s; $TOOL suite --dry-run -o r --file s",
         "s:1001: a suite may have 1000 variants"},
        {"seq 2001 | sed 's/.*/5,,e&,9,100.00/' > p; $TOOL report p",
         "p:2001: a file may have 2000 different events"},
        {"(echo Device,Kernel,Invocations,Event Name,Avg; seq 2001 | sed 's/.*/G,k,1,e&,1/') > n; "
         "$TOOL report n",
         "n:2002: a file may have 2000 different events"},
        {"printf '%3000s' | tr ' ' '[' > c.json; $TOOL list metrics --catalog c.json",
         "2,048 levels"},
        {"mkdir r; echo '{\"format\": \"profshim-suite\", \"version\": 1, \"repeat\": 1, "
         "\"variants\": [\"a\"], "
         "\"benchmarks\": ['$(seq -s, -f '\"%g\"' 20001)']}' > r/suite.json; $TOOL compare r",
         "may come to 20000"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = shell("%s", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
        assert_in_range(outcome.status, 1, 2);
    }
}

/* Each takes well under a second, and would take many minutes if its time grew as the square. */
TEST(long_input_below_the_limits_is_read)
{
    static const char *const commands[] = {
        "printf '{\"format\": \"profshim-catalog\", \"version\": 1, \"metrics\": [{\"name\": "
        "\"m\", "
        "\"formula\": \"%s1\"}]}' $(repeat 1+ 1500000) > c.json; $PLAIN_TOOL list metrics "
        "--catalog c.json",
        "mkdir -p a/b; echo true > a/b/run; printf '[v]\\ndir = a\\nargs = \"%s\"\\n' \"$(repeat ' "
        ";' 300000)\" > s; "
        "$PLAIN_TOOL suite --dry-run -o r --file s",
        "printf 'Time(%%),Time,Calls,Name\\n1%%,1ms,1,%s()\\n' $(repeat k 1000000) > n; "
        "$PLAIN_TOOL report n",
    };

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_int_equal(
            shell(
                "repeat() { yes \"$1\" | head -n $2 | tr -d '\\n'; }; ulimit -t 20; %s > /dev/null",
                commands[i])
                .status,
            0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(other_tools_formats_are_named_with_what_to_do),
        E2E_TEST(import_overwrites_neither_a_profile_nor_a_trace),
        E2E_TEST(a_pipe_in_a_folder_is_not_waited_for),
        E2E_TEST(an_endless_device_is_refused),
        E2E_TEST(a_catalogs_faults_are_told_in_plain_words),
        E2E_TEST(input_past_a_limit_is_refused_with_that_limit),
        E2E_TEST(long_input_below_the_limits_is_read),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
