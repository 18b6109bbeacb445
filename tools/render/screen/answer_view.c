#include "tools/render/screen/answer_view.h"

#include "tools/render/screen/labels.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"
#include "tools/table/units.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* That of "1. ". */
    LEAD_INDENT = 3,
    /* A GPU's name may be longer, and is then not lined up with. */
    MOST_SUBJECT_WIDTH = 36,
};

/* A line of pieces, which is broken between two of them. */
struct line {
    size_t indent;
    size_t used;
    FILE *stream;
};

static void print_piece(struct line *line, const char *piece)
{
    size_t width = GRID_GAP + grid_width_of(piece);

    if (line->used + width > screen_width()) {
        line->used = line->indent + width > screen_width() ? 0 : line->indent;
        fprintf(line->stream, "\n%*s", (int)line->used, "");
    }
    fprintf(line->stream, "%*s%s", GRID_GAP, "", piece);
    line->used += width;
}

static void print_split(struct pool *pool, const struct answer_split *split, size_t width,
                        FILE *stream)
{
    const char *subject =
        grid_abridge(pool, text_as_plain(pool, split->subject), screen_width() - 2, 0);
    size_t own_width = grid_width_of(subject);
    struct line line = {width, own_width > width ? own_width : width, stream};

    fprintf(stream, "%s%*s", subject, (int)(line.used - own_width), "");
    for (size_t i = 0; i < split->parts.count; i++) {
        const struct answer_part *part = &split->parts.items[i];
        /* Less would read 0%. */
        if (part->ns > split->total_ns / 200) {
            print_piece(&line, pool_format(pool, "%s %s", part->label,
                                           units_share(pool, part->ns, split->total_ns)));
        }
    }
    if (split->is_gpu) {
        const char *before =
            split->startup_ns > 0
                ? pool_format(pool, ", after %s of start-up", units_time(pool, split->startup_ns))
                : "";
        print_piece(&line, pool_format(pool, "of %s%s", units_time(pool, split->total_ns), before));
    }
    fputc('\n', stream);
}

void answer_view_print_splits(const struct answer *answer, FILE *stream)
{
    struct pool pool = {0};
    size_t width = 0;

    for (size_t i = 0; i < answer->splits.count; i++) {
        size_t own_width = grid_width_of(answer->splits.items[i].subject);
        width = own_width > width && own_width <= MOST_SUBJECT_WIDTH ? own_width : width;
    }
    for (size_t i = 0; i < answer->splits.count; i++) {
        print_split(&pool, &answer->splits.items[i], width, stream);
    }
    pool_free(&pool);
}

static const char *describe_time(struct pool *pool, const struct answer_lead *lead, int64_t wall_ns)
{
    if (lead->ns == MISSING) {
        return "";
    }
    return pool_format(pool, "%s%s%s  ",
                       lead->rule          ? "up to "
                       : lead->is_estimate ? "~"
                                           : "",
                       units_time(pool, lead->ns),
                       wall_ns > 0 && lead->ns <= wall_ns
                           ? pool_format(pool, " (%s)", units_share(pool, lead->ns, wall_ns))
                           : "");
}

static void print_source(struct pool *pool, const struct profile_frame *site,
                         struct source_files *sources, FILE *stream)
{
    const char *text = site->function ? source_files_line(sources, site->file, site->line) : NULL;

    if (text) {
        const char *line = pool_format(pool, "%*s%4" PRId64 " | %s", LEAD_INDENT, "", site->line,
                                       text + strspn(text, " "));
        fprintf(stream, "%s\n",
                grid_width_of(line) > screen_width()
                    ? grid_abridge(pool, line, screen_width() - 2, 0)
                    : line);
    }
}

void answer_view_print_leads(const struct answer *answer, struct source_files *sources,
                             FILE *stream)
{
    struct pool pool = {0};

    fputs(answer->verdict || answer->leads.count > 0 ? "\n" : "", stream);
    if (answer->verdict) {
        print_wrapped(answer->verdict, screen_width(), stream);
    }
    for (size_t i = 0; i < answer->leads.count; i++) {
        const struct answer_lead *lead = &answer->leads.items[i];
        const char *place =
            lead->site.function ? pool_format(&pool, "%s  ", frame_label(&pool, &lead->site)) : "";
        print_indented(pool_format(&pool, "%zu. %s%s%s", i + 1, place,
                                   describe_time(&pool, lead, answer->wall_ns), lead->problem),
                       LEAD_INDENT, screen_width(), stream);
        print_source(&pool, &lead->site, sources, stream);
        if (lead->remedy) {
            print_indented(pool_format(&pool, "%*s%s", LEAD_INDENT, "", lead->remedy), LEAD_INDENT,
                           screen_width(), stream);
        }
    }
    pool_free(&pool);
}
