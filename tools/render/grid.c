#include "tools/render/grid.h"

#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

#define ELLIPSIS ".."

enum {
    /* Below this, shortening a name costs more than a second block does. */
    LEAST_NAME_WIDTH = 22,
    LEAST_HEAD_WIDTH = 4,
};

const char **grid_add_column(struct grid *grid, const char *heading, bool holds_names)
{
    struct grid_column *column = LIST_PUSH(grid->columns);

    column->texts = pool_allocate(&grid->pool, grid->row_count + 1, sizeof *column->texts);
    column->texts[0] = heading;
    column->holds_names = holds_names;
    return column->texts + 1;
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static size_t characters_in(const char *text, size_t bytes)
{
    size_t count = 0;

    for (size_t i = 0; i < bytes; i++) {
        count += !continues_character(text[i]);
    }
    return count;
}

size_t grid_width_of(const char *text)
{
    return characters_in(text, strlen(text));
}

static const char *skip_characters(const char *text, size_t count)
{
    for (; *text && (count > 0 || continues_character(*text)); text++) {
        count -= !continues_character(*text);
    }
    return text;
}

static void print_bytes(const char *text, const char *end, FILE *stream)
{
    fwrite(text, 1, (size_t)(end - text), stream);
}

/* A gap in a name sets off a file and line, which are kept whole if there is room. */
static size_t tail_width(const char *text, size_t room)
{
    const char *place = strstr(text, "  ");

    return place && grid_width_of(place) + LEAST_HEAD_WIDTH <= room ? grid_width_of(place)
                                                                    : (room + 1) / 2;
}

static void print_shortened(const char *text, size_t width, FILE *stream)
{
    size_t full_width = grid_width_of(text);
    const char *end = text + strlen(text);

    if (full_width > width) {
        size_t room = width - strlen(ELLIPSIS);
        size_t tail = tail_width(text, room);
        print_bytes(text, skip_characters(text, room - tail), stream);
        fputs(ELLIPSIS, stream);
        text = skip_characters(text, full_width - tail);
    }
    print_bytes(text, end, stream);
}

static void print_cell(const struct grid_column *column, size_t line, bool is_last, FILE *stream)
{
    size_t width = grid_width_of(column->texts[line]);
    int padding = width < column->width ? (int)(column->width - width) : 0;

    fprintf(stream, "%*s", column->holds_names ? 0 : padding, "");
    print_shortened(column->texts[line], column->width, stream);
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
    struct pool pool = {0};
    size_t used = 0;

    text = text_as_plain(&pool, text);
    while (*text) {
        size_t spaces = strspn(text, " ");
        const char *end = text + spaces + strcspn(text + spaces, " ");
        if (used > 0 && used + characters_in(text, (size_t)(end - text)) > max_width) {
            fprintf(stream, "\n%*s", GRID_GAP, "");
            used = GRID_GAP;
            text += spaces;
        }
        used += characters_in(text, (size_t)(end - text));
        print_bytes(text, end, stream);
        text = end;
    }
    fputc('\n', stream);
    pool_free(&pool);
}
