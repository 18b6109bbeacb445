#include "tools/render/memory_map/memory_map.h"

#include "tools/profile/mapping_filter.h"
#include "tools/render/memory_map/map_boxes.h"
#include "tools/table/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEFT_MARGIN = 96,
    RIGHT_MARGIN = 24,
    TOP_MARGIN = 72,
    BOTTOM_MARGIN = 108,
    PANEL_WIDTH = LEFT_MARGIN + PLOT_WIDTH + RIGHT_MARGIN,
    PANEL_HEIGHT = TOP_MARGIN + PLOT_HEIGHT + BOTTOM_MARGIN,
    ADDRESS_SPACING = 56,
    MIN_ADDRESS_SPACING = 28,
};

#define INK "#1c2733"
#define FAINT_TEXT "class=\"caption\" fill=\"#5b6b7c\""
#define AXIS_LINE "class=\"axis\" stroke=\"#5b6b7c\" fill=\"none\""

struct drawing {
    const struct map_panel *panel;
    struct map_axes axes;
    struct pool pool;
    FILE *stream;
};

static const char *hex(struct drawing *drawing, int64_t address)
{
    return pool_format(&drawing->pool, "0x%" PRIx64, (uint64_t)address);
}

static void draw_time_axis(struct drawing *drawing)
{
    static const char *const units[] = {"ns", "\u00b5s", "ms", "s"};
    const struct map_axes *axes = &drawing->axes;
    bool are_lines = drawing->panel->process->times_are_lines;
    int unit = are_lines ? 0 : (int)fmin(fmax(log10(axes->last_time) / 3, 0), 3);
    double scale = pow(1000, unit);
    int decimals = (int)fmax(ceil(log10(scale / axes->time_step) - 1e-9), 0);
    int steps = (int)((axes->last_time - axes->first_time) / axes->time_step);
    size_t longest = 0;

    for (int i = 0; i <= steps; i++) {
        double time = axes->first_time + i * axes->time_step;
        double y = map_axes_y(axes, time);
        fprintf(drawing->stream, "<path class=\"grid\" stroke=\"#e6eaee\" d=\"M0 %.1fH%d\"/>\n", y,
                PLOT_WIDTH);
        fprintf(drawing->stream, "<path " AXIS_LINE " d=\"M-4 %.1fH0\"/>\n", y);
        const char *label = pool_format(&drawing->pool, "%.*f", decimals, time / scale);
        svg_text(-8, y + 4, "text-anchor=\"end\"", label, drawing->stream);
        longest = strlen(label);
    }
    svg_turned_text(-fmin(7 * (double)longest + 22, LEFT_MARGIN - 12), PLOT_HEIGHT / 2.0, 90,
                    "text-anchor=\"middle\" font-size=\"12\"",
                    are_lines ? "Line of the log"
                              : pool_format(&drawing->pool, "Time (%s)", units[unit]),
                    drawing->stream);
}

static void draw_address(struct drawing *drawing, int64_t address)
{
    double x = map_axes_x(&drawing->axes, address);

    fprintf(drawing->stream, "<path " AXIS_LINE " d=\"M%.1f %dv4\"/>\n", x, PLOT_HEIGHT);
    svg_turned_text(x + 2, PLOT_HEIGHT + 13, 35,
                    "class=\"address\" text-anchor=\"end\" font-family=\"monospace\" "
                    "font-size=\"10\"",
                    hex(drawing, address), drawing->stream);
}

/* Its start, and the multiples of a power of two that have room. */
static void draw_stretch(struct drawing *drawing, const struct stretch *stretch)
{
    int64_t bytes = stretch->end - stretch->start;
    int64_t step = 1;

    while (step <= bytes / 2 && stretch->width * (double)step / (double)bytes < ADDRESS_SPACING) {
        step *= 2;
    }
    draw_address(drawing, stretch->start);
    for (int64_t address = amount_sum(stretch->start / step * step, step); address < stretch->end;
         address = amount_sum(address, step)) {
        double offset = map_axes_x(&drawing->axes, address) - stretch->x;
        if (offset >= MIN_ADDRESS_SPACING &&
            stretch->width + FOLD_WIDTH - offset >= MIN_ADDRESS_SPACING) {
            draw_address(drawing, address);
        }
    }
    fprintf(drawing->stream, "<path " AXIS_LINE " d=\"M%.1f %dh%.1f\"/>\n", stretch->x, PLOT_HEIGHT,
            stretch->width);
    fprintf(drawing->stream,
            "<path " AXIS_LINE " stroke-width=\"0.6\" d=\"M%.1f -3v-3h%.1fv3\"/>\n", stretch->x,
            stretch->width);
    svg_text(stretch->x + stretch->width / 2, -10,
             FAINT_TEXT " text-anchor=\"middle\" font-size=\"10\"",
             units_bytes(&drawing->pool, bytes), drawing->stream);
}

static void draw_fold(struct drawing *drawing, const struct stretch *before)
{
    double x = before->x + before->width;

    fprintf(drawing->stream,
            "<rect class=\"fold\" x=\"%.1f\" width=\"%d\" height=\"%d\" fill=\"#f0f2f4\">"
            "<title>%s without a box, left out</title></rect>\n",
            x, FOLD_WIDTH, PLOT_HEIGHT, units_bytes(&drawing->pool, before[1].start - before->end));
    fprintf(drawing->stream, "<path " AXIS_LINE " d=\"M%.1f %dl4 -10m1 10l4 -10\"/>\n", x + 1.5,
            PLOT_HEIGHT + 5);
}

static void draw_address_axis(struct drawing *drawing)
{
    const struct map_axes *axes = &drawing->axes;
    const struct map_panel *panel = drawing->panel;
    const char *name = panel->is_on_host ? "Host address" : "Device address";

    for (size_t i = 0; i < axes->stretch_count; i++) {
        draw_stretch(drawing, &axes->stretches[i]);
        if (i > 0) {
            draw_fold(drawing, &axes->stretches[i - 1]);
        }
    }
    fprintf(drawing->stream, "<path " AXIS_LINE " d=\"M0 0V%d\"/>\n", PLOT_HEIGHT);
    svg_text(PLOT_WIDTH / 2.0, PLOT_HEIGHT + 84, "text-anchor=\"middle\" font-size=\"12\"",
             pool_format(&drawing->pool, "%s%s", name,
                         axes->stretch_count > 1
                             ? " (empty gaps are folded; each part has its own scale)"
                             : ""),
             drawing->stream);
}

static void draw_legend(struct drawing *drawing)
{
    const struct map_panel *panel = drawing->panel;
    bool is_used[BOX_SORT_COUNT] = {0};
    double x = PLOT_WIDTH;

    for (size_t i = 0; i < panel->boxes.count; i++) {
        enum box_sort sort = panel->boxes.items[i].sort;
        is_used[sort == BOX_NEVER_FREED ? BOX_NEVER_UNMAPPED : sort] = true;
    }
    for (size_t sort = BOX_SORT_COUNT; sort-- > 0;) {
        const struct box_style *style = &box_styles[sort];
        bool may_end_later = sort == BOX_NEVER_UNMAPPED && !panel->process->finished;
        const char *legend = may_end_later ? "still open" : style->legend;
        if (!is_used[sort]) {
            continue;
        }
        x -= 6.1 * (double)strlen(legend) + 21;
        fprintf(drawing->stream,
                "<path class=\"key %s\" d=\"M%.1f -42h10v10h-10z\" fill=\"%s\" stroke=\"%s\" "
                "stroke-width=\"0.6\"/>\n",
                style->classes, x, style->fill, style->stroke);
        svg_text(x + 15, -33, "", legend, drawing->stream);
        x -= 14;
    }
}

/* An address that is only in mappings' host ranges has no place across; their outlines show it. */
static bool has_place(const struct map_panel *panel, int64_t mark)
{
    for (size_t i = 0; i < panel->boxes.count; i++) {
        const struct map_box *box = &panel->boxes.items[i];
        if (address_is_in(mark, box->address, box->bytes)) {
            return true;
        }
    }
    for (size_t i = 0; i < panel->process->mappings.count; i++) {
        const struct profile_mapping *mapping = &panel->process->mappings.items[i];
        if (address_is_in(mark, mapping->host, mapping->bytes)) {
            return false;
        }
    }
    return true;
}

static bool has_outline(const struct map_panel *panel, int64_t mark)
{
    for (size_t i = 0; i < panel->boxes.count; i++) {
        const struct map_box *box = &panel->boxes.items[i];
        if (box->mapping && address_is_in(mark, box->mapping->host, box->bytes)) {
            return true;
        }
    }
    return false;
}

/* Each label gets a line of its own, as marks may be close; low down, to hide no red box. */
static void draw_mark(struct drawing *drawing, int64_t mark, size_t number)
{
    bool is_placed = has_place(drawing->panel, mark);
    if (!is_placed && !has_outline(drawing->panel, mark)) {
        return;
    }
    double x = is_placed ? map_axes_x(&drawing->axes, mark) : PLOT_WIDTH;
    const char *label =
        pool_format(&drawing->pool, "%s%s", is_placed ? "" : "outlined: host ", hex(drawing, mark));
    double width = 6.1 * (double)strlen(label) + 8;
    double left = x + width <= PLOT_WIDTH ? x : x - width;
    double top = PLOT_HEIGHT - 18 - 17 * (double)(number % 20);

    if (is_placed) {
        fprintf(drawing->stream,
                "<path class=\"mark\" stroke=\"" MARK_COLOUR "\" stroke-width=\"1.3\" "
                "stroke-dasharray=\"5 3\" d=\"M%.1f 0V%d\"/>\n",
                x, PLOT_HEIGHT);
    }
    fprintf(drawing->stream,
            "<path class=\"mark-flag\" fill=\"" MARK_COLOUR "\" d=\"M%.1f %.1fh%.1fv14H%.1fz\"/>\n",
            left, top, width, left);
    svg_text(left + 4, top + 10.5,
             "class=\"mark-label\" fill=\"#ffffff\" font-family=\"monospace\" font-size=\"10\"",
             label, drawing->stream);
}

static void draw_panel(const struct map_panel *panel, const struct map_marks *marks, FILE *stream)
{
    struct drawing drawing = {.panel = panel, .stream = stream};
    struct map_marks placed = {0};

    for (size_t i = 0; i < marks->addresses.count; i++) {
        if (has_place(panel, marks->addresses.items[i])) {
            *LIST_PUSH(placed.addresses) = marks->addresses.items[i];
        }
    }
    drawing.axes = map_axes_of(panel, placed.addresses.items, placed.addresses.count);
    svg_text(0, -51, "class=\"heading\" font-size=\"14\" font-weight=\"bold\"",
             map_panel_title(&drawing.pool, panel), stream);
    svg_text(0, -33, FAINT_TEXT, map_panel_summary(&drawing.pool, panel), stream);
    draw_legend(&drawing);
    draw_time_axis(&drawing);
    draw_address_axis(&drawing);
    if (map_boxes_draw(panel, &drawing.axes, marks, stream)) {
        svg_text(PLOT_WIDTH, -51, FAINT_TEXT " text-anchor=\"end\"",
                 "boxes that nearly coincide are drawn as one", stream);
    }
    for (size_t i = 0; i < marks->addresses.count; i++) {
        draw_mark(&drawing, marks->addresses.items[i], i);
    }
    free(placed.addresses.items);
    pool_free(&drawing.pool);
}

bool memory_map_has_boxes(const struct profile *profile)
{
    struct map_panels all = map_panels_of(profile);
    bool has_boxes = all.panels.count > 0;

    map_panels_free(&all);
    return has_boxes;
}

void memory_map_draw(const struct profile *profile, const struct map_marks *marks, FILE *stream)
{
    struct map_panels all = map_panels_of(profile);
    size_t height = all.panels.count * PANEL_HEIGHT;

    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"memory-map\" width=\"%d\" "
            "height=\"%zu\" viewBox=\"0 0 %d %zu\" role=\"img\" aria-label=\"Memory map\" "
            "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"11\" fill=\"" INK "\">\n"
            "<rect class=\"background\" width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
            PANEL_WIDTH, height, PANEL_WIDTH, height);
    for (size_t i = 0; i < all.panels.count; i++) {
        fprintf(stream, "<g class=\"panel\" transform=\"translate(%d %zu)\">\n", LEFT_MARGIN,
                i * PANEL_HEIGHT + TOP_MARGIN);
        draw_panel(&all.panels.items[i], marks, stream);
        fputs("</g>\n", stream);
    }
    fputs("</svg>\n", stream);
    map_panels_free(&all);
}
