#include "tools/table/grid.h"

#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <utf8proc.h>

#define ELLIPSIS ".."

enum {
    /* Below this, shortening a name costs more than a second block does. */
    LEAST_NAME_WIDTH = 22,
    LEAST_HEAD_WIDTH = 4,
    FILE_WIDTH = 100,
};

static size_t fitted_width = FILE_WIDTH;
static size_t forced_width;

size_t screen_width(void)
{
    return forced_width > 0 ? forced_width : fitted_width;
}

void screen_fit_to(int descriptor)
{
    struct winsize terminal;

    /* A serial line, or a terminal that a script has made, says 0. */
    if (ioctl(descriptor, TIOCGWINSZ, &terminal) != 0 || terminal.ws_col == 0) {
        fitted_width = FILE_WIDTH;
    } else {
        fitted_width = terminal.ws_col > SCREEN_LEAST_WIDTH ? terminal.ws_col : SCREEN_LEAST_WIDTH;
    }
}

void screen_force_width(size_t width)
{
    forced_width = width;
}

const char **grid_add_column(struct grid *grid, const char *heading, bool holds_names)
{
    struct grid_column *column = LIST_PUSH(grid->columns);

    column->texts = pool_allocate(&grid->pool, grid->row_count + 1, sizeof *column->texts);
    column->texts[0] = heading;
    column->holds_names = holds_names;
    return column->texts + 1;
}

/*
 * Steps over one character, and returns how many cells of a terminal it fills: two for most of
 * Chinese and emoji, and none for a combining accent.
 */
static size_t take_character(const char **text)
{
    utf8proc_int32_t code = 0;
    utf8proc_ssize_t length = (unsigned char)**text < 0x80
                                  ? 0
                                  : utf8proc_iterate((const utf8proc_uint8_t *)*text, -1, &code);

    *text += length > 0 ? length : 1;
    return length > 0 ? (size_t)utf8proc_charwidth(code) : 1;
}

static size_t width_up_to(const char *text, const char *end)
{
    size_t width = 0;

    while (text < end) {
        width += take_character(&text);
    }
    return width;
}

size_t grid_width_of(const char *text)
{
    return width_up_to(text, text + strlen(text));
}

/* The end of the longest start of the text that fits. Accents stay with their letter. */
static const char *end_of_head(const char *text, size_t width)
{
    size_t used = 0;

    for (const char *next = text; *next && (used += take_character(&next)) <= width;) {
        text = next;
    }
    return text;
}

const char *grid_abridge(struct pool *pool, const char *text, size_t head_width, size_t tail_width)
{
    size_t full_width = grid_width_of(text);

    if (full_width <= head_width + strlen(ELLIPSIS) + tail_width) {
        return text;
    }
    const char *tail = end_of_head(text, full_width - tail_width);
    /* The cut may fall in the middle of a wide character. */
    if (grid_width_of(tail) > tail_width) {
        tail = end_of_head(tail, 2);
    }
    return pool_format(pool, "%.*s" ELLIPSIS "%s", (int)(end_of_head(text, head_width) - text),
                       text, tail);
}

/*
 * A gap in a name sets off a file and line, which are kept whole if there is room. What is cut is
 * the middle, since names such as flux_x and flux_z differ at their ends.
 */
static const char *abridge_name(struct pool *pool, const char *text, size_t width)
{
    const char *place = strstr(text, "  ");
    size_t room = width - strlen(ELLIPSIS);

    if (!place || grid_width_of(place) + LEAST_HEAD_WIDTH > room) {
        return grid_abridge(pool, text, room / 2, room - room / 2);
    }
    room -= grid_width_of(place);
    return grid_abridge(pool, text, room - room / 2, room / 2 + grid_width_of(place));
}

static void print_cell(const struct grid_column *column, size_t line, bool is_last, FILE *stream)
{
    const char *text = column->texts[line];
    struct pool pool = {0};

    if (grid_width_of(text) > column->width) {
        text = abridge_name(&pool, text, column->width);
    }
    int padding = (int)(column->width - grid_width_of(text));
    fprintf(stream, "%*s%s", column->holds_names ? 0 : padding, "", text);
    pool_free(&pool);
    if (is_last) {
        fputc('\n', stream);
    } else {
        fprintf(stream, "%*s", GRID_GAP + (column->holds_names ? padding : 0), "");
    }
}

static size_t span(const struct grid *grid, size_t first, size_t end)
{
    size_t width = 0;

    for (size_t i = first; i < end; i++) {
        width += grid->columns.items[i].width + GRID_GAP;
    }
    return width;
}

static void measure_columns(struct grid *grid)
{
    for (size_t i = 0; i < grid->columns.count; i++) {
        struct grid_column *column = &grid->columns.items[i];
        for (size_t line = 0; line <= grid->row_count; line++) {
            column->texts[line] = text_as_plain(&grid->pool, column->texts[line]);
            size_t width = grid_width_of(column->texts[line]);
            column->width = width > column->width ? width : column->width;
        }
    }
}

static void drop_optional_columns(struct grid *grid, size_t max_width)
{
    while (grid->optional_columns > 0 &&
           span(grid, 0, grid->columns.count) - GRID_GAP > max_width) {
        grid->optional_columns--;
        grid->columns.count--;
    }
}

static void narrow_names(struct grid *grid, size_t max_width)
{
    for (size_t width = span(grid, 0, grid->columns.count) - GRID_GAP; width > max_width; width--) {
        struct grid_column *widest = NULL;
        for (size_t i = 0; i < grid->columns.count; i++) {
            struct grid_column *column = &grid->columns.items[i];
            if (column->holds_names &&
                column->width > (widest ? widest->width : LEAST_NAME_WIDTH)) {
                widest = column;
            }
        }
        if (!widest) {
            return;
        }
        widest->width--;
    }
}

static void print_block(const struct grid *grid, size_t names, size_t first, size_t end,
                        FILE *stream)
{
    for (size_t line = 0; line <= grid->row_count; line++) {
        for (size_t i = 0; i < end; i++) {
            if (i < names || i >= first) {
                print_cell(&grid->columns.items[i], line, i + 1 == end, stream);
            }
        }
    }
}

void grid_print(struct grid *grid, size_t max_width, FILE *stream)
{
    size_t names = 0;

    measure_columns(grid);
    drop_optional_columns(grid, max_width);
    size_t count = grid->columns.count;
    narrow_names(grid, max_width);
    while (names + 1 < count && grid->columns.items[names].holds_names) {
        names++;
    }
    for (size_t first = names, end = 0; first < count; first = end) {
        end = first + 1;
        while (end < count &&
               span(grid, 0, names) + span(grid, first, end + 1) - GRID_GAP <= max_width) {
            end++;
        }
        fputs(first > names ? "\n" : "", stream);
        print_block(grid, names, first, end, stream);
    }
    grid_free(grid);
}

void grid_free(struct grid *grid)
{
    free(grid->columns.items);
    pool_free(&grid->pool);
}

void print_wrapped(const char *text, size_t max_width, FILE *stream)
{
    print_indented(text, GRID_GAP, max_width, stream);
}

void print_indented(const char *text, size_t indent, size_t max_width, FILE *stream)
{
    struct pool pool = {0};
    size_t used = 0;

    text = text_as_plain(&pool, text);
    while (*text) {
        size_t spaces = strspn(text, " ");
        const char *end = text + spaces + strcspn(text + spaces, " ");
        if (used > 0 && used + width_up_to(text, end) > max_width) {
            fprintf(stream, "\n%*s", (int)indent, "");
            used = indent;
            text += spaces;
        }
        used += width_up_to(text, end);
        fwrite(text, 1, (size_t)(end - text), stream);
        text = end;
    }
    fputc('\n', stream);
    pool_free(&pool);
}
