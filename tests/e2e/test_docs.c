/*
 * The Markdown pages: their links lead somewhere, the reference names exactly what the tool has,
 * and the tutorials work as they are written.
 */
#include "include/recording_format.h"
#include "include/trace_format.h"
#include "tests/support/interface.h"
#include "tools/catalog/cpu_files.h"
#include "tools/profile/schema.h"

#include <unistd.h>

/* Prints the names in backquotes that head a Markdown table's rows. */
#define ROW_HEADS "sed -n 's/\\\\|//g; s/^|\\([^|]*\\)|.*/\\1/p' | grep -o '`[^`]*`' | tr -d '`'"

/*
 * `make` runs in the source folder, but may neither install packages nor rebuild what other tests
 * use. With another home, git would lose its list of trusted folders.
 */
#define SURROUNDINGS                                                                               \
    "unset MAKEFLAGS DESTDIR; export GIT_CONFIG_GLOBAL=\"$HOME/.gitconfig\" HOME=\"$PWD\"\n"       \
    "make() { command make -C \"$SOURCE\" BUILD=\"${TOOL%%/*}\" -o deps -o all -o standin "        \
    "\"$@\"; }\n"                                                                                  \
    "ln -s \"$SOURCE/docs\" docs; ln -s \"${STANDIN%%/*}\" build\n"

#define TOOLS_ON_PATH "PATH=\"${TOOL%/*}:$(dirname '" CUDA_LIBRARIES "')/bin:$PATH\"\n"

/* Takes the next line off a text, or returns NULL at its end. */
static const char *take_line(const char **rest)
{
    int length = (int)strcspn(*rest, "\n");
    const char *line = **rest ? text("%.*s", length, *rest) : NULL;

    *rest += length + ((*rest)[length] == '\n');
    return line;
}

/* The page without its code blocks, through a filter. Paths are from the repository's root. */
static const char *prose(const char *page, const char *filter)
{
    return shell("awk '/^```/ { code = !code } !code' \"$SOURCE/%s\" | %s", page, filter).out;
}

static const char *code_blocks(const char *page, const char *language)
{
    return shell("awk '/^```/ { inside = $0 == \"```%s\"; next } inside' \"$SOURCE/%s\"", language,
                 page)
        .out;
}

/* A shell command that prints what stands under a heading of the second level. */
static const char *section(const char *page, const char *heading)
{
    return text("awk '/^## / { inside = $0 == \"## %s\" } inside' \"$SOURCE/%s\"", heading, page);
}

/* As GitHub makes them of the headings, each between newlines. */
static const char *anchors(const char *page)
{
    return text("\n%s", prose(page, "sed -n 's/^##* /#/p' | tr 'A-Z ' 'a-z-' | "
                                    "tr -cd '#a-z0-9_\\n-'"));
}

static void check_link(const char *page, const char *link)
{
    const char *anchor = strchrnul(link, '#');
    int folder_length = (int)(basename(page) - page);
    const char *target =
        anchor == link ? page : text("%.*s%.*s", folder_length, page, (int)(anchor - link), link);

    if (access(target, F_OK) != 0) {
        stop_test("%s links to %s, which does not exist", page, link);
    }
    if (*anchor && !strstr(anchors(target), text("\n%s\n", anchor))) {
        stop_test("%s links to %s, but there is no such heading", page, link);
    }
}

TEST(links_and_anchors_resolve)
{
    const char *pages = shell("cd \"$SOURCE\"; ls README.md docs/*.md tests/*/README.md").out;
    const char *all_links = "";

    for (const char *page; (page = take_line(&pages));) {
        const char *links = prose(page, "grep -o ']([^):]*)' | tr -d '])('");
        all_links = text("%s%s", all_links, links);
        for (const char *link; (link = take_line(&links));) {
            check_link(page, link);
        }
    }
    assert_contains(all_links, "\ndocs/tables.md\n");
    assert_contains(all_links, "\nusage.md#regions\n");
}

TEST(every_command_has_a_section)
{
    assert_string_equal(prose("docs/commands.md", "sed -n 's/^## //p'" SORTED), real_commands());
}

TEST(every_flag_has_a_row)
{
    const char *command = *state;
    const char *rows = text("%s | " ROW_HEADS, section("docs/commands.md", command));

    if (strcmp(command, "run") == 0) {
        rows = text("%s; grep '^| `PROFSHIM_' \"$SOURCE/docs/settings.md\" | cut -d'|' -f3", rows);
    }
    assert_string_equal(shell("{ %s; echo --help; } | " FLAG_NAMES, rows).out, real_flags(command));
}

TEST(every_setting_has_a_row_with_its_flag)
{
    assert_every_setting(
        prose("docs/settings.md",
              "sed -n 's/^| `\\(PROFSHIM_[A-Z_]*\\)` | `\\([a-z-]*\\)`.*/\\2 \\1/p'"));
}

TEST(every_table_has_a_row)
{
    const char *index = "sed -n '/^| Tables /,/^$/p' | " ROW_HEADS SORTED;
    const char *of_compare = section("docs/compare.md", "Tables");

    assert_string_equal(prose("docs/tables.md", index), real_tables("report"));
    assert_string_equal(shell("%s | " ROW_HEADS SORTED, of_compare).out, real_tables("compare"));
}

/* This also reaches optional columns, and lines that no other test runs. */
TEST(every_column_that_the_source_reads_by_name_exists)
{
    struct outcome unknown =
        shell("cd \"$SOURCE\"\n"
              "names=$(grep -rohE '(cell|text)_in\\([^,\"]+, \"[^\"]+\"' tools | cut -d'\"' -f2 | "
              "sort -u)\n"
              "for name in ${names:-nothing-found}; do\n"
              "grep -rqE \"\\{\\\"${name#base_}\\\", \" tools/analyze tools/compare "
              "tools/render/export preload/counters || echo $name; done");

    assert_string_equal(unknown.out, "");
}

TEST(every_column_is_explained)
{
    const char *pages = shell("cd \"$SOURCE/docs\"; cat tables.md gpu-memory.md mappings.md "
                              "findings.md")
                            .out;

    profile("PROFSHIM_EVENTS=none /bin/true");
    const char *columns = shell("for table in $(echo '%s'); do\n"
                                "$TOOL report --table $table --format csv p.json | head -n 1\n"
                                "done | tr , '\\n' | sort -u",
                                real_tables("report"))
                              .out;

    assert_contains(columns, "saves_ns");
    for (const char *column; (column = take_line(&columns));) {
        if (!strstr(pages, text("`%s`", column))) {
            stop_test("no page explains the column %s", column);
        }
    }
}

TEST(each_files_newest_format_is_listed)
{
    const char *newest = prose("docs/formats.md", "sed -n 's/^| \\([A-Za-z]*\\) |.*[ ,]"
                                                  "\\([0-9][0-9]*\\) |.*/\\1 \\2/p' | xargs");

    assert_string_equal(newest, text("Profile %d Recording %d Trace %d Catalog %d\n",
                                     PROFILE_FORMAT_VERSION, RECORDING_VERSION, TRACE_VERSION,
                                     CATALOG_FORMAT_VERSION));
}

/* Runs the page's `sh` blocks as one script. Returns both streams, as a terminal shows them. */
static const char *follow(const char *page, const char *preparation)
{
    struct outcome run =
        shell("exec >&2; set -e\n" SURROUNDINGS "%s\n%s", preparation, code_blocks(page, "sh"));

    if (run.status != 0) {
        stop_test("a command of %s exited with %d:\n%s", page, run.status, run.err);
    }
    /* A bad setting gets a message, but does not change the status. */
    assert_lacks(run.err, "profshim: PROFSHIM_");
    return run.err;
}

static const char *squeezed(const char *lines)
{
    return shell("tr -s ' ' <<'END'\n%sEND", lines).out;
}

/* The lines of the page's `text` blocks were printed, in that order. Columns may be wider. */
static void assert_shown_lines_are_real(const char *page, const char *output)
{
    const char *shown = squeezed(code_blocks(page, "text"));
    const char *whole = squeezed(output);
    const char *rest = whole;

    assert_string_not_equal(shown, "");
    for (const char *line; (line = take_line(&shown));) {
        rest = *line ? strstr(rest, text("\n%s\n", line)) : rest;
        if (!rest) {
            stop_test("%s shows \"%s\", but the output is:\n%s", page, line, whole);
        }
    }
}

TEST(the_quick_start_works)
{
    const char *srun = "export SLURM_JOB_ID=7\n"
                       "srun() { for rank in 0 1; do SLURM_STEP_ID=0 SLURM_PROCID=$rank \"$@\"; "
                       "done; }";

    require(shell("command -v pkg-config").status == 0, "pkg-config");
    require(access(".git", F_OK) == 0 || access(".dist-files", F_OK) == 0, "a checkout or tarball");
    const char *output = follow("docs/quick-start.md", srun);

    assert_contains(output, "/.local/lib/libprofshim.so\n");
    assert_contains(output, "\nSaved heat.json;");
    assert_contains(output, "\nImbalance ");
    row(table_of("sites", "again.json"), "function=relax|line=23|calls=1000");
    assert_contains(shell("cat heat.html").out, "</html>");
    assert_string_equal(shell("find .local -type f; ls stage/usr/bin").out, "profshim\n");
}

TEST(the_walk_through_prints_what_it_shows)
{
    const char *page = "docs/uvm-walkthrough.md";

    require_cuda("findings");
    assert_shown_lines_are_real(page, follow(page, TOOLS_ON_PATH));
    assert_int_equal(count_rows(table_of("findings", "prefetch.json"), "rule=demand-paging"), 0);
}

TEST(the_commands_for_nvprofs_users_work)
{
    const char *app_and_old_results =
        TOOLS_ON_PATH "export LD_LIBRARY_PATH=$STANDIN STANDIN_THREADS_PER_NS=100\n"
                      "nvcc -O2 -g -cudart shared docs/examples/saxpy.cu -o app\n"
                      "sqlite3 old.nvvp <\"$SOURCE/tests/fixtures/nvidia/nvprof.sql\"\n"
                      "cp \"$SOURCE/tests/fixtures/nvidia/summary.csv\" old.csv\n"
                      "mkdir old-results\n"
                      "cp old.csv old-results/bfs_1_summary_UVM.csv\n"
                      "cp old.csv old-results/bfs_2_summary_non_UVM.csv";

    require_cuda("findings");
    require(shell("command -v sqlite3").status == 0, "sqlite3");
    const char *output = follow("docs/from-nvprof.md", app_and_old_results);

    assert_contains(output, "gld_efficiency, %");
    assert_contains(output, "\napp against old: ");
    assert_contains(output, "\nUVM against non_UVM");
    assert_int_equal(occurrences(shell("cat trace.csv").out, "saxpy(float"), 100);
    row(table_of("kernels", "old.json"), "kernel=step(float*, int)");
}

TEST(nvprofs_flags_are_paired_with_real_ones)
{
    const char *uses = shell("%s | cut -d'|' -f3 | grep -oE '`[a-z]+ --[a-z-]+' | tr -d '`'",
                             section("docs/from-nvprof.md", "Flags"))
                           .out;

    assert_contains(uses, "run --gpu-metrics\n");
    for (const char *use; (use = take_line(&uses));) {
        const char *flag = strchr(use, ' ') + 1;
        const char *real = real_flags(text("%.*s", (int)strcspn(use, " "), use));
        assert_contains(text("%.*s ", (int)strcspn(real, "\n"), real), text("%s ", flag));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(links_and_anchors_resolve),
        E2E_TEST(every_command_has_a_section),
        COMMAND_TEST(every_flag_has_a_row),
        E2E_TEST(every_setting_has_a_row_with_its_flag),
        E2E_TEST(every_table_has_a_row),
        E2E_TEST(every_column_that_the_source_reads_by_name_exists),
        E2E_TEST(every_column_is_explained),
        E2E_TEST(each_files_newest_format_is_listed),
        E2E_TEST(the_quick_start_works),
        E2E_TEST(the_walk_through_prints_what_it_shows),
        E2E_TEST(the_commands_for_nvprofs_users_work),
        E2E_TEST(nvprofs_flags_are_paired_with_real_ones),
    };

    if (!export_source_folder()) {
        return EXIT_FAILURE;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
