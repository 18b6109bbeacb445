/* How rows merge, and how they are shown. */
#include "tests/support/testing.h"

#include "tools/support/text.h"
#include "tools/table/formats.h"
#include "tools/table/grid.h"
#include "tools/table/units.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct column columns[] = {
    {"name", COLUMN_TEXT, MERGE_KEY, false},
    {"line", COLUMN_LABEL, MERGE_KEY, false},
    {"total", COLUMN_NS, MERGE_SUM, false},
    {"least", COLUMN_NS, MERGE_MIN, false},
};

static size_t add(struct table *table, const char *name, int64_t line, struct cell amount)
{
    return table_add_row(table, (struct cell[]){cell_text(name), cell_label(line), amount, amount});
}

TEST(rows_merge_by_key_and_sort_largest_first)
{
    struct table table = {0};

    table_add_columns(&table, columns, COUNT_OF(columns));
    assert_int_equal(add(&table, "a", 1, cell_measured(5)), 0);
    assert_int_equal(add(&table, "a", MISSING, cell_measured(1)), 1);
    assert_int_equal(add(&table, "", 1, cell_measured(50)), 2);
    assert_int_equal(add(&table, NULL, 1, cell_measured(2)), 3);
    assert_int_equal(add(&table, "a", 1, cell_measured(3)), 0);
    table_sort(&table, (const char *[]){"total"}, 1);

    assert_int_equal(table.rows.items[0][2].number, 50);
    assert_int_equal(table.rows.items[1][2].number, 8);
    assert_int_equal(table.rows.items[1][3].number, 3);
    table_free(&table);
}

TEST(an_unknown_part_makes_a_sum_unknown_and_an_empty_one_does_not)
{
    struct cell sum = {0};

    cell_add(&sum, cell_measured(INT64_MAX - 1));
    cell_add(&sum, (struct cell){0});
    cell_add(&sum, cell_measured(5));
    assert_int_equal(sum.state, CELL_VALUE);
    assert_int_equal(sum.number, INT64_MAX);

    cell_add(&sum, cell_measured(MISSING));
    cell_add(&sum, cell_measured(7));
    assert_int_equal(sum.state, CELL_UNKNOWN);
}

TEST(a_misspelt_column_ends_the_tool)
{
    struct table table = {0};
    int status = 0;

    table_add_columns(&table, columns, COUNT_OF(columns));
    add(&table, "a", 1, cell_measured(5));
    struct row row = {&table, table.rows.items[0]};
    assert_int_equal(cell_number(cell_in(row, "total")), 5);
    assert_int_equal(optional_cell_in(row, "totl").state, CELL_EMPTY);
    if (fork() == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        close(STDERR_FILENO);
        cell_in(row, "totl");
        _exit(EXIT_SUCCESS);
    }
    wait(&status);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    table_free(&table);
}

TEST(amounts_get_human_units)
{
    struct pool pool = {0};

    assert_string_equal(units_time(&pool, 999), "999 ns");
    assert_string_equal(units_time(&pool, 29000), "29.0 us");
    assert_string_equal(units_time(&pool, 999999), "1.00 ms");
    assert_string_equal(units_time(&pool, 1920000000), "1.92 s");
    assert_string_equal(units_time(&pool, 7200000000000), "7200 s");
    assert_string_equal(units_bytes(&pool, 1023), "1023 B");
    assert_string_equal(units_bytes(&pool, 512 << 20), "512 MiB");
    assert_string_equal(units_count(&pool, 1000090), "1,000,090");
    assert_string_equal(units_cell(&pool, COLUMN_NS, cell_measured(MISSING)), "n/a");
    pool_free(&pool);
}

static void assert_grid(size_t width, size_t optional_columns, const char *expected)
{
    struct grid grid = {.row_count = 1, .optional_columns = optional_columns};
    char *printed = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&printed, &length);

    grid_add_column(&grid, "Name", true)[0] = "ünïcode_name_of_thirty_letters";
    grid_add_column(&grid, "One", false)[0] = "1";
    grid_add_column(&grid, "Two", false)[0] = "22,222";
    grid_print(&grid, width, stream);
    fclose(stream);
    assert_string_equal(printed, expected);
    free(printed);
}

TEST(a_grid_drops_then_shortens_then_splits)
{
    assert_grid(43, 1,
                "Name                            One     Two\n"
                "ünïcode_name_of_thirty_letters    1  22,222\n");
    assert_grid(42, 1,
                "Name                            One\n"
                "ünïcode_name_of_thirty_letters    1\n");
    assert_grid(37, 0,
                "Name                      One     Two\n"
                "ünïcode_nam..rty_letters    1  22,222\n");
    assert_grid(30, 0,
                "Name                    One\n"
                "ünïcode_na..ty_letters    1\n\n"
                "Name                       Two\n"
                "ünïcode_na..ty_letters  22,222\n");
}

#define ACUTE "\xcc\x81"

TEST(wide_and_combining_characters_line_up_in_a_grid)
{
    struct grid grid = {.row_count = 3};
    char *printed = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&printed, &length);
    const char **names = grid_add_column(&grid, "Name", true);
    const char **counts = grid_add_column(&grid, "N", false);

    names[0] = "計算😀";
    names[1] = "cafe" ACUTE;
    names[2] = "a一二三四五六七八九十一二三四五六七八九十b";
    counts[0] = counts[1] = counts[2] = "1";
    grid_print(&grid, 25, stream);
    fclose(stream);
    assert_string_equal(printed, "Name                    N\n"
                                 "計算😀                  1\n"
                                 "cafe" ACUTE "                    1\n"
                                 "a一二三四..七八九十b    1\n");
    free(printed);
}

TEST(an_accent_stays_with_its_letter_when_a_name_is_abridged)
{
    struct pool pool = {0};

    assert_string_equal(grid_abridge(&pool, "ae" ACUTE "bcde" ACUTE "fe" ACUTE, 2, 2),
                        "ae" ACUTE "..fe" ACUTE);
    assert_string_equal(grid_abridge(&pool, "一二三", 2, 2), "一二三");
    pool_free(&pool);
}

TEST(wide_and_combining_characters_line_up_in_a_whole_table)
{
    struct table table = {0};
    char *printed = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&printed, &length);

    table_add_columns(&table, columns, 2);
    add(&table, "計算中", 1, (struct cell){0});
    add(&table, "cafe" ACUTE, 2, (struct cell){0});
    format_table(&table, FORMAT_TEXT, stream);
    fclose(stream);
    assert_string_equal(printed, "name    line\n計算中     1\ncafe" ACUTE "       2\n");
    free(printed);
    table_free(&table);
}

TEST(what_is_not_utf8_is_replaced)
{
    struct pool pool = {0};

    assert_string_equal(text_as_utf8(&pool, "é€😀"), "é€😀");
    assert_string_equal(text_as_utf8(&pool, "\xc0\xaf \xed\xa0\x80 \xf8 \xe2\x82"), "?? ??? ? ??");
    pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_merge_by_key_and_sort_largest_first),
        cmocka_unit_test(an_unknown_part_makes_a_sum_unknown_and_an_empty_one_does_not),
        cmocka_unit_test(a_misspelt_column_ends_the_tool),
        cmocka_unit_test(amounts_get_human_units),
        cmocka_unit_test(a_grid_drops_then_shortens_then_splits),
        cmocka_unit_test(wide_and_combining_characters_line_up_in_a_grid),
        cmocka_unit_test(an_accent_stays_with_its_letter_when_a_name_is_abridged),
        cmocka_unit_test(wide_and_combining_characters_line_up_in_a_whole_table),
        cmocka_unit_test(what_is_not_utf8_is_replaced),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
