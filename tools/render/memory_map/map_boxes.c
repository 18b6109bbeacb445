#include "tools/render/memory_map/map_boxes.h"

#include "tools/profile/mapping_filter.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Browsers slow down beyond this, and no eye tells more apart. */
    MAX_RECTANGLES = 10000,
    MIN_SIDE = 2,
    LABEL_HEIGHT = 13,
};

#define LABEL_CHARACTER_WIDTH 6.2

const struct box_style box_styles[BOX_SORT_COUNT] = {
    [BOX_DEVICE] = {"device", "device memory", "#d3dae2", "#5b6b7c"},
    [BOX_MANAGED] = {"managed", "managed memory", "#b5e0d3", "#2a7f68"},
    [BOX_PINNED] = {"pinned", "pinned host memory", "#d9cdec", "#6f54a0"},
    [BOX_NEVER_FREED] = {"never-released", "never released", "#d62728", "#8f1415"},
    [BOX_MAPPING] = {"mapping", "mapping", "#b3d1ee", "#2f6ba8"},
    [BOX_NEVER_UNMAPPED] = {"never-released", "never released", "#d62728", "#8f1415"},
};

struct rectangle {
    /* The earliest of those that it stands for. */
    const struct map_box *box;
    int64_t count;
    bool is_marked;
    double left;
    double right;
    double top;
    double bottom;
    /* Equal for those that may be joined, and rising in the order of drawing. */
    uint64_t key;
};

static void escape_line(const char *text, FILE *stream)
{
    for (; *text; text++) {
        if (*text == '&') {
            fputs("&amp;", stream);
        } else if (*text == '<') {
            fputs("&lt;", stream);
        } else if (*text == '>') {
            fputs("&gt;", stream);
        } else if (text_starts_with(text, "\uFFFE") || text_starts_with(text, "\uFFFF")) {
            /* XML has no way to write these. */
            fputc('?', stream);
            text += 2;
        } else {
            fputc(*text, stream);
        }
    }
}

void svg_escape(const char *text, FILE *stream)
{
    struct pool pool = {0};

    for (char *rest = pool_copy(&pool, text); rest;) {
        escape_line(text_as_plain(&pool, strsep(&rest, "\n")), stream);
        fputs(rest ? "\n" : "", stream);
    }
    pool_free(&pool);
}

static void finish_text(const char *attributes, const char *text, FILE *stream)
{
    fprintf(stream, "%s%s>", *attributes ? " " : "", attributes);
    svg_escape(text, stream);
    fputs("</text>\n", stream);
}

void svg_text(double x, double y, const char *attributes, const char *text, FILE *stream)
{
    fprintf(stream, "<text x=\"%.1f\" y=\"%.1f\"", x, y);
    finish_text(attributes, text, stream);
}

void svg_turned_text(double x, double y, int degrees, const char *attributes, const char *text,
                     FILE *stream)
{
    fprintf(stream, "<text transform=\"translate(%.1f %.1f) rotate(%d)\"", x, y, -degrees);
    finish_text(attributes, text, stream);
}

static bool is_marked(const struct map_box *box, const struct map_marks *marks)
{
    bool found = false;

    for (size_t i = 0; i < marks->addresses.count; i++) {
        int64_t mark = marks->addresses.items[i];
        found |= address_is_in(mark, box->address, box->bytes) ||
                 (box->mapping && address_is_in(mark, box->mapping->host, box->bytes));
    }
    return found;
}

static struct rectangle rectangle_of(const struct map_box *box, const struct map_axes *axes)
{
    double left = fmin(map_axes_x(axes, box->address), PLOT_WIDTH - MIN_SIDE);
    double bottom = map_axes_y(axes, (double)box->start);
    double top = box->end == MISSING ? 0 : map_axes_y(axes, (double)box->end);

    return (struct rectangle){
        .box = box,
        .count = 1,
        .left = left,
        .right = fmax(map_axes_x(axes, box->address + box->bytes), left + MIN_SIDE),
        .top = fmax(fmin(top, bottom - MIN_SIDE), 0),
        .bottom = bottom,
    };
}

static int by_key(const void *one, const void *other)
{
    const struct rectangle *first = one;
    const struct rectangle *second = other;

    if (first->key != second->key) {
        return first->key < second->key ? -1 : 1;
    }
    return (first->box > second->box) - (first->box < second->box);
}

static void sort_on_grid(struct rectangle *rectangles, size_t count, double grid)
{
    for (size_t i = 0; i < count; i++) {
        struct rectangle *rectangle = &rectangles[i];
        double edges[] = {rectangle->left, rectangle->right, rectangle->top, rectangle->bottom};
        rectangle->key = 2U * rectangle->box->sort + rectangle->is_marked;
        for (size_t edge = 0; edge < COUNT_OF(edges); edge++) {
            rectangle->key = rectangle->key << 12 | (uint64_t)(edges[edge] / grid);
        }
    }
    qsort(rectangles, count, sizeof *rectangles, by_key);
}

/* Returns how many are left. */
static size_t join_alike(struct rectangle *rectangles, size_t count)
{
    struct rectangle *last = rectangles;

    for (const struct rectangle *next = rectangles + 1; next < rectangles + count; next++) {
        if (next->key != last->key) {
            *++last = *next;
            continue;
        }
        last->count += next->count;
        last->left = fmin(last->left, next->left);
        last->right = fmax(last->right, next->right);
        last->top = fmin(last->top, next->top);
        last->bottom = fmax(last->bottom, next->bottom);
    }
    return (size_t)(last + 1 - rectangles);
}

static void draw_rectangle(const struct map_panel *panel, const struct rectangle *rectangle,
                           FILE *stream)
{
    const struct box_style *style = &box_styles[rectangle->box->sort];
    struct pool pool = {0};

    fprintf(stream,
            "<rect class=\"box %s%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
            "fill=\"%s\" stroke=\"%s\"%s><title>",
            style->classes, rectangle->is_marked ? " marked" : "", rectangle->left, rectangle->top,
            rectangle->right - rectangle->left, rectangle->bottom - rectangle->top, style->fill,
            rectangle->is_marked ? MARK_COLOUR : style->stroke,
            rectangle->is_marked ? " stroke-width=\"1.6\"" : "");
    if (rectangle->count > 1) {
        fprintf(stream, "%s boxes, among them\n", units_count(&pool, rectangle->count));
    }
    svg_escape(map_box_description(&pool, panel, rectangle->box), stream);
    fputs("</title></rect>\n", stream);
    pool_free(&pool);
}

/* Along whichever side it fits, if any. */
static void draw_label(const struct map_panel *panel, const struct rectangle *rectangle,
                       FILE *stream)
{
    struct pool pool = {0};
    const char *name = map_box_name(&pool, panel, rectangle->box);
    const char *attributes = rectangle->box->end == MISSING
                                 ? "class=\"box-label on-never-released\" fill=\"#ffffff\""
                                 : "class=\"box-label\" fill=\"#1c2733\"";
    double length = LABEL_CHARACTER_WIDTH * (double)strlen(name) + 4;
    double width = rectangle->right - rectangle->left;
    double height = rectangle->bottom - rectangle->top;
    double x = rectangle->left + width / 2;
    double y = rectangle->top + height / 2;

    if (width >= length && height >= LABEL_HEIGHT) {
        svg_text(x, y + 3.5, attributes, name, stream);
    } else if (height >= length && width >= LABEL_HEIGHT) {
        svg_turned_text(x + 3.5, y, 90, attributes, name, stream);
    }
    pool_free(&pool);
}

static void draw_labels(const struct map_panel *panel, const struct rectangle *rectangles,
                        size_t count, FILE *stream)
{
    /* Mappings lie in the runtime's own allocations, whose names would show through. */
    bool has_mappings = rectangles[count - 1].box->mapping != NULL;

    fputs("<g font-family=\"monospace\" font-size=\"10\" text-anchor=\"middle\" "
          "pointer-events=\"none\">\n",
          stream);
    for (size_t i = 0; i < count; i++) {
        if (rectangles[i].count == 1 && (rectangles[i].box->mapping || !has_mappings)) {
            draw_label(panel, &rectangles[i], stream);
        }
    }
    fputs("</g>\n", stream);
}

bool map_boxes_draw(const struct map_panel *panel, const struct map_axes *axes,
                    const struct map_marks *marks, FILE *stream)
{
    size_t count = panel->boxes.count;
    struct rectangle *rectangles = memory_allocate(count, sizeof *rectangles);

    for (size_t i = 0; i < count; i++) {
        rectangles[i] = rectangle_of(&panel->boxes.items[i], axes);
        rectangles[i].is_marked = is_marked(&panel->boxes.items[i], marks);
    }
    sort_on_grid(rectangles, count, 1);
    for (int grid = 1; count > MAX_RECTANGLES; grid *= 2) {
        sort_on_grid(rectangles, count, grid);
        count = join_alike(rectangles, count);
    }
    fputs("<g stroke-width=\"0.6\">\n", stream);
    for (size_t i = 0; i < count; i++) {
        draw_rectangle(panel, &rectangles[i], stream);
    }
    fputs("</g>\n", stream);
    draw_labels(panel, rectangles, count, stream);
    free(rectangles);
    return count < panel->boxes.count;
}
