/* What `profshim report` keeps of a run and of a table, and the forms that it gives them. */
#include "tests/support/compared_runs.h"

static void assert_refused(const char *flags, int status, const char *message)
{
    struct outcome run = shell("$TOOL report %s p.json", flags);

    assert_int_equal(run.status, status);
    assert_string_equal(run.out, "");
    assert_contains(run.err, message);
}

static int64_t regions_in(const char *flags)
{
    json_t *sites = table_of("sites", text("%s p.json", flags));

    return number(row(sites, "api=shared"), "calls");
}

TEST(under_keeps_what_ran_below_a_function)
{
    profile("$PROGRAMS/parts");
    int64_t solve_ns = number(row(table("functions"), "function=solve"), "cpu_total_ns");
    json_t *functions = table_of("functions", "--under 'sol*' p.json");

    assert_int_equal(regions_in(""), 5);
    assert_int_equal(regions_in("--under solve"), 3);
    assert_int_equal(column_sum(functions, "cpu_self_ns"), solve_ns);
    assert_int_equal(count_rows(functions, "function=prepare"), 0);
    assert_int_equal(count_rows(functions, "function=[not sampled]"), 0);
    assert_int_equal(column_sum(table_of("processes", "--under solve p.json"), "cpu_ns"), solve_ns);
    assert_int_equal(column_sum(table_of("threads", "--under solve p.json"), "cpu_ns"), solve_ns);

    const char *screen = shell("$TOOL report --under solve p.json").out;
    assert_contains(screen, "Only what ran under solve.");
    assert_lacks(screen, "prepare");
    assert_refused("--under nothing", 1, "--under \"nothing\" matches no function; there are: ");
    assert_refused("--under solve --thread assistant", 1, "assist");
}

TEST(a_thread_is_chosen_by_id_or_name)
{
    profile("$PROGRAMS/parts");
    json_t *assistant = row(table("threads"), "name=assistant");
    const char *by_id = text("--thread %d", (int)number(assistant, "tid"));

    assert_int_equal(regions_in(by_id), 1);
    assert_int_equal(regions_in("--thread 'assist*'"), 1);
    assert_int_equal(regions_in("--thread main"), 4);
    json_t *functions = table_of("functions", text("%s p.json", by_id));
    assert_int_equal(count_rows(functions, "function=solve"), 0);
    assert_int_equal(column_sum(table_of("processes", text("%s p.json", by_id)), "cpu_ns"),
                     number(assistant, "cpu_ns"));
    /* Waiting for another thread's work costs no more when that thread is left out. */
    assert_int_equal(number(row_at(table_of("lines", "--thread main p.json"), "parts.c", "join",
                                   "function=main"),
                            "wall_ns"),
                     number(row_at(table("lines"), "parts.c", "join", "function=main"), "wall_ns"));
    assert_refused("--thread 0", 1, "assistant");

    /* Enough copies for some to be spilled, and a process without the thread. */
    shell("mv p.json one.json; { cat one.json; head -c 1500000 /dev/zero | tr '\\0' ' '; } > "
          "big.json");
    profile("$PROGRAMS/named-regions shared");
    const char *many = "--thread assistant big.json big.json p.json big.json one.json";
    assert_int_equal(json_array_size(table_of("processes", many)), 4);
    assert_int_equal(column_sum(table_of("sites", many), "calls"), 4);
}

TEST(callers_get_what_ran_in_a_function)
{
    profile("$PROGRAMS/parts");
    json_t *functions = table("functions");
    json_t *sites = table_of("sites", "--callers shared p.json");
    json_t *callers = table_of("functions", "--callers shared p.json");

    assert_int_equal(number(row_at(sites, "parts.c", "solve", "api=shared"), "calls"), 3);
    assert_int_equal(number(row_at(sites, "parts.c", "assist", "api=shared"), "calls"), 1);
    assert_int_equal(count_rows(callers, "function=shared"), 0);
    assert_int_equal(column_sum(callers, "cpu_self_ns"),
                     number(row(functions, "function=shared"), "cpu_total_ns"));
    assert_contains(
        shell("$TOOL report --callers shared --columns function,line --format csv p.json").out,
        text("solve,%d\n", line_of("parts.c", "solve")));
    row(table_of("functions", "--callers main p.json"), "function=[no caller]");
    assert_refused("--callers shared --table findings", 2, "--under");
}

TEST(a_part_has_its_own_gpu_work_and_no_total_of_the_whole)
{
    on_standin("", "memory", "migrate");
    json_t *kernels = table("kernels");
    const char *part = "--under cudaLaunchKernel p.json";
    json_t *transfers = table_of("transfers", part);
    json_t *gpu = row(table_of("gpus", part), "device=0");

    assert_int_equal(number(gpu, "kernel_ns"), column_sum(kernels, "gpu_ns"));
    assert_true(is_null(gpu, "idle_ns") && is_null(gpu, "span_ns"));
    assert_int_equal(column_sum(table_of("kernels", part), "h2d_bytes"), 1 << 20);
    assert_int_equal(column_sum(transfers, "bytes"), 1 << 20);
    row_at(table_of("allocations", part), "memory.cu", "input", "kind=managed");
    assert_int_equal(json_array_size(table_of("allocations", part)), 1);
    assert_int_equal(json_array_size(table_of("kernels", "--under cudaFree p.json")), 0);
    assert_int_equal(shell("$TOOL report %s", part).status, 0);
    assert_int_equal(shell("$TOOL report --format html %s", part).status, 0);
}

TEST(a_part_keeps_the_idle_time_of_its_lines)
{
    write_process(
        "p.json", 0, 10,
        "'gpu_tracing': 'complete', 'sample_hz': 200, 'cpu_ns': 900, "
        "'gpus': [{'span_ns': 1000, 'busy_ns': 300}], "
        "'threads': [{'tid': 7, 'events': []}], "
        "'frames': [{'function': 'load'}, {'function': 'launch'}], "
        "'paths': [{'frame': 0}, {'frame': 1}], "
        "'calls': [{'path': 1, 'thread': 0, 'kind': 'cuda', 'api': 'cudaLaunchKernel', 'calls': 2, "
        "'events': []}], "
        "'samples': [{'path': 0, 'thread': 0, 'samples': 1, 'cpu_ns': 600, 'events': []}], "
        "'gpu_work': [{'call': 0, 'kind': 'kernel', 'count': 2, 'untimed': 0, 'device': 0, "
        "'gpu_ns': 300}], "
        "'gpu_idle': [{'device': 0, 'call': 0, 'ns': 200}, {'device': 0, 'sample': 0, 'ns': 500}], "
        "'mappings': [{'path': 0, 'bytes': 8, 'start_ns': 0}]");

    assert_int_equal(
        number(row(table_of("lines", "--under load p.json"), "function=load"), "gpu_idle_ns"), 500);
    assert_int_equal(
        number(row(table_of("lines", "--under launch p.json"), "function=launch"), "gpu_idle_ns"),
        200);
    assert_int_equal(count_rows(table_of("time", "--under launch p.json"), "category=idle"), 0);
    assert_int_equal(json_array_size(table_of("mappings", "--under load p.json")), 1);
    assert_int_equal(json_array_size(table_of("mappings", "--thread 7 p.json")), 0);
}

TEST(rows_and_columns_are_chosen)
{
    profile("$PROGRAMS/named-regions b a b c b a");
    const char *sites = "$TOOL report --table sites --format csv p.json";

    assert_string_equal(shell("%s --sort calls --top 2 --columns calls,api,calls", sites).out,
                        "calls,api\n6,inner\n3,b\n");
    assert_string_equal(shell("%s --sort api --top 3 --columns api", sites).out, "api\na\nb\nc\n");
    assert_string_equal(shell("$TOOL report --function 'ma*' --columns function,gpu p.json").out,
                        "function  gpu\nmain        -\n");
    shell("echo kept > out");
    assert_refused("--sort speed -o out", 2,
                   "no column \"speed\"; it has function, file, cpu_self_ns");
    assert_string_equal(shell("cat out").out, "kept\n");
    assert_refused("--columns function,,file", 2, "no column \"\"");
    assert_refused("--table threads --function main", 2, "no column \"function\"");
    assert_refused("--function nothing", 1, "main");
    assert_refused("--top 1 --format html", 2, "HTML has every table");
}

TEST(names_stay_text_in_markdown_and_latex)
{
    profile("$PROGRAMS/named-regions '[a](http://b)|<i>*c*_d_e' '\\input{f}$&%%#~^--\344\270\255'");
    const char *sites = "$TOOL report --table sites --columns api,calls --sort api --top 2 p.json";
    const char *markdown = shell("%s --format markdown | tr -s ' '", sites).out;
    const char *latex = shell("%s --format latex | tr -s ' '", sites).out;

    assert_contains(markdown, "| api | calls |\n|:---|---:|\n"
                              "| \\[a\\](http\\://b)\\|&lt;i&gt;\\*c\\*\\_d_e | 1 |\n");
    assert_contains(latex, "\\begin{tabular}{lr}\n\\hline\napi & calls \\\\\n\\hline\n{[}a]");
    assert_contains(latex, "\\textbackslash{}input\\{f\\}\\$\\&\\%\\#\\textasciitilde{}"
                           "\\textasciicircum{}-{}-{[}U+4E2D] & 1 \\\\\n\\hline\n\\end{tabular}\n");
}

static size_t widest_line(const char *command)
{
    return strtoul(shell("%s | grep -v '^Saved\\|^More' | tr -d '\\r' | wc -L", command).out, NULL,
                   10);
}

static size_t widest_in_terminal(int columns, const char *command)
{
    return widest_line(
        text("script -qec \"stty cols %d; %s\" /dev/null < /dev/null", columns, command));
}

TEST(the_screen_has_the_width_of_the_terminal)
{
    const char *program = text("$PROGRAMS/named-regions %0150d", 0);

    profile("%s", program);
    assert_in_range(widest_line("$TOOL report --top 1 --table sites --width 80 p.json"), 61, 80);
    assert_in_range(widest_line("$TOOL report --table sites p.json"), 150, 400);
    assert_int_equal(widest_line("$TOOL report p.json"), 100);
    assert_int_equal(widest_line("$TOOL report --width 80 p.json"), 80);
    assert_int_equal(widest_in_terminal(130, "$TOOL report p.json"), 130);
    assert_int_equal(widest_in_terminal(130, "$TOOL report -o out p.json; cat out"), 100);
    assert_int_equal(widest_in_terminal(80, text("LD_PRELOAD=$SHIM %s > /dev/null", program)), 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(under_keeps_what_ran_below_a_function),
        E2E_TEST(a_thread_is_chosen_by_id_or_name),
        E2E_TEST(callers_get_what_ran_in_a_function),
        E2E_TEST(a_part_has_its_own_gpu_work_and_no_total_of_the_whole),
        E2E_TEST(a_part_keeps_the_idle_time_of_its_lines),
        E2E_TEST(rows_and_columns_are_chosen),
        E2E_TEST(names_stay_text_in_markdown_and_latex),
        E2E_TEST(the_screen_has_the_width_of_the_terminal),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
