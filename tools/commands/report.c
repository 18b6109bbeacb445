#include "tools/analyze/tables/definitions.h"
#include "tools/analyze/tables/tables.h"
#include "tools/commands/commands.h"
#include "tools/commands/inputs.h"
#include "tools/commands/later_metrics.h"
#include "tools/commands/output.h"
#include "tools/profile/mapping_filter.h"
#include "tools/render/export/exports.h"
#include "tools/render/html/html.h"
#include "tools/render/screen/summary.h"
#include "tools/support/text.h"
#include "tools/table/formats.h"
#include "tools/table/grid.h"
#include "tools/table/selection.h"
#include "tools/table/units.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_ALLOCATIONS_SHOWN = 5
};

struct history {
    bool followed;
    int64_t kept;
    int64_t left_out;
};

struct request {
    const struct table_definition *table;
    enum format format;
    const char *output;
    /* NULL keeps the profiles' own. */
    const char *metrics;
    struct catalog_choice catalog;
    struct mapping_filter filter;
    struct profile_filter part;
    struct table_selection selection;
    int64_t width;
    struct own_code own;
    struct profile profile;
};

static struct history history_of(const struct profile *profile)
{
    struct history history = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        int64_t kept = (int64_t)process->mappings.count;
        history.followed |= process->mapping_basis || kept > 0;
        history.kept += kept;
        if (process->mapping_basis && process->mappings_made > kept) {
            history.left_out = amount_sum(history.left_out, process->mappings_made - kept);
        }
    }
    return history;
}

static const char *why_none(struct pool *pool, struct mapping_filter filter, struct history history)
{
    const char *at =
        filter.address == MISSING
            ? ""
            : pool_format(pool, " at 0x%" PRIx64 ", on the host or on a device", filter.address);
    const char *bound =
        filter.host_max == MISSING
            ? ""
            : pool_format(pool, " from host addresses up to 0x%" PRIx64, filter.host_max);

    if (!history.followed) {
        return pool_format(pool, "No mapping is known%s: the input has no OpenACC present table.",
                           at);
    }
    return pool_format(pool, "Nothing was mapped%s%s (mappings searched: %s).", bound, at,
                       units_count(pool, history.kept));
}

static const char *describe_allocation(struct pool *pool, const struct process *process,
                                       const struct profile_lifetime *lifetime, int64_t address)
{
    const char *end = lifetime->end_ns == MISSING
                          ? "and never freed"
                          : pool_format(pool, "until %s", units_time(pool, lifetime->end_ns));

    return pool_format(
        pool, "0x%" PRIx64 " is byte %s of a CUDA allocation (%s, %s) made at %s, live from %s %s.",
        address, units_count(pool, address - lifetime->address),
        process->allocations.items[lifetime->allocation].kind,
        units_cell(pool, COLUMN_BYTES, cell_measured(lifetime->bytes)),
        units_place(pool, process_allocation_site(process, lifetime->allocation)),
        units_time(pool, lifetime->start_ns), end);
}

static void mention_allocations(struct pool *pool, const struct profile *profile, int64_t address,
                                FILE *remarks)
{
    size_t count = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (size_t j = 0; j < process->lifetimes.count; j++) {
            const struct profile_lifetime *lifetime = &process->lifetimes.items[j];
            if (address_is_in(address, lifetime->address, lifetime->bytes) &&
                count++ < MAX_ALLOCATIONS_SHOWN) {
                print_wrapped(describe_allocation(pool, process, lifetime, address), screen_width(),
                              remarks);
            }
        }
    }
    if (count > MAX_ALLOCATIONS_SHOWN) {
        fprintf(remarks, "and %zu more: profshim report --table lifetimes\n",
                count - MAX_ALLOCATIONS_SHOWN);
    }
}

/*
 * Filters the profile's mappings. Tells `remarks` why there are none,
 * which CUDA allocations held the address, and whether the history is incomplete.
 */
static void query_address(struct mapping_filter filter, struct profile *profile, FILE *remarks)
{
    struct pool pool = {0};
    struct history history = history_of(profile);
    size_t count = mapping_filter_apply(filter, profile);

    if (count == 0 && mapping_filter_is_set(filter)) {
        print_wrapped(why_none(&pool, filter, history), screen_width(), remarks);
    }
    if (history.left_out > 0) {
        fprintf(remarks, "The history was cut: %s more mappings were made, but not kept.\n",
                units_count(&pool, history.left_out));
    }
    if (filter.address != MISSING) {
        mention_allocations(&pool, profile, filter.address, remarks);
    }
    pool_free(&pool);
}

static struct choice table_choice(size_t position)
{
    const struct table_definition *table = table_definitions[position];

    return (struct choice){table ? table->name : NULL, NULL};
}

static int read_table(struct flag_use use)
{
    int position = 0;
    int status = flag_read_choice((struct flag_use){use.command, use.flag, use.text, &position});

    *(const struct table_definition **)use.member = table_definitions[position];
    return status;
}

#define INTO(member, reader) FLAG_INTO(struct request, member, reader)

static const struct flag flags[] = {
    {"table", "NAME", "one table, whole", INTO(table, read_table), .choice = table_choice},
    {"format", FORMAT_CHOICES, "text by default", INTO(format, flag_read_choice)},
    {"output", "FILE", "a file or a folder/, instead of standard output",
     INTO(output, flag_read_text)},
    {"metrics", "LIST", "works out other CPU metrics from the events that were counted",
     INTO(metrics, flag_read_text)},
    {"catalog", "PATH", "folder or file with more CPU metrics",
     INTO(catalog.paths, flag_read_text)},
    {"cpu", "MODEL", "takes the catalog's events for this CPU model",
     INTO(catalog.cpu, flag_read_text)},
    {"address", "HEX", "shows the `mappings` that held a host or device address",
     INTO(filter.address, flag_read_address)},
    {"host-max", "HEX", "leaves out those above a host address, such as the stack's",
     INTO(filter.host_max, flag_read_address)},
    {"under", "GLOB", "keeps only what ran in or below the functions that match",
     INTO(part.under.pattern, flag_read_text)},
    {"callers", "GLOB", "the same, charged to the lines that called them",
     INTO(part.callers.pattern, flag_read_text)},
    {"thread", "ID", "keeps only a thread: its id, its name, or main",
     INTO(part.thread.pattern, flag_read_text)},
    {"function", "GLOB", "keeps a table's rows whose function matches",
     INTO(selection.function, flag_read_text)},
    {"sort", "COLUMN", "orders a table's rows", INTO(selection.sort, flag_read_text)},
    {"top", "N", "keeps a table's first rows", INTO(selection.top, flag_read_count), .least = 1,
     .most = INT_MAX},
    {"columns", "LIST", "keeps these columns, in this order",
     INTO(selection.columns, flag_read_text)},
    WIDTH_FLAG(struct request),
    SOURCE_DIR_FLAG(struct request),
    OWNER_FLAGS(struct request),
    {0},
};

static bool is_one_table(const struct request *request)
{
    bool has_whole_form = request->format == FORMAT_TEXT || request->format == FORMAT_JSON ||
                          request->format == FORMAT_HTML;

    return request->table || !has_whole_form || request->part.callers.pattern ||
           table_selection_is_set(&request->selection);
}

/* A table that is asked for by name is the place to read whole names. */
static bool is_fitted(const struct request *request)
{
    return request->format == FORMAT_TEXT && (request->width > 0 || !request->table);
}

static struct table open_table(const struct request *request)
{
    const struct table_definition *definition =
        request->table ? request->table
                       : tables_find(request->part.callers.pattern ? "lines" : "functions");

    return is_fitted(request) || table_selection_is_set(&request->selection)
               ? tables_build(definition, &request->profile)
               : tables_open(definition, &request->profile);
}

static void render_all(const struct request *request, FILE *stream)
{
    if (request->format == FORMAT_HTML) {
        struct pool pool = {0};
        html_write_report(&request->profile, profile_filter_describe(&request->part, &pool),
                          stream);
        pool_free(&pool);
    } else if (request->format == FORMAT_JSON) {
        export_all_tables(&request->profile, stream);
    } else {
        summary_print(&request->profile, false, stream);
    }
}

static void render_table(const struct request *request, const struct table *table, FILE *stream)
{
    if (is_fitted(request)) {
        format_fitted_table(table, screen_width(), stream);
    } else {
        format_table(table, request->format, stream);
    }
}

/* Without a table, writes the whole report. The remarks go above text, and otherwise to stderr. */
static int write_report(const struct request *request, const struct table *table,
                        const char *remarks, const char *input)
{
    const char *output = html_output(request->format, request->output, input, ".html");
    FILE *stream = output_open(output);
    bool is_text = request->format == FORMAT_TEXT;

    if (!stream) {
        return EXIT_FAILURE;
    }
    fputs(remarks, is_text ? stream : stderr);
    if (!table) {
        render_all(request, stream);
    } else if (!(is_text && mapping_filter_is_set(request->filter) &&
                 history_of(&request->profile).kept == 0)) {
        render_table(request, table, stream);
    }
    return output_close(stream, output) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* What is said above the report. Free it. */
static char *remarks_on(struct request *request)
{
    char *remarks = NULL;
    size_t length = 0;
    FILE *stream = memory_or_die(open_memstream(&remarks, &length));

    if (request->format == FORMAT_TEXT && profile_filter_is_set(&request->part)) {
        print_wrapped(profile_filter_describe(&request->part, &request->profile.pool),
                      screen_width(), stream);
    }
    if (request->table == &mappings_table) {
        query_address(request->filter, &request->profile, stream);
    }
    fclose(stream);
    return memory_or_die(remarks);
}

/* The output is opened last, so that a misspelt column does not empty a file. */
static int select_and_write(struct request *request, const char *input)
{
    char *remarks = remarks_on(request);
    struct table table = is_one_table(request) ? open_table(request) : (struct table){0};
    enum selection_outcome outcome = table_select(&table, &request->selection);
    int status = outcome == SELECTION_HAS_BAD_COLUMN ? EXIT_USAGE : EXIT_FAILURE;

    if (outcome == SELECTION_MADE) {
        status = write_report(request, is_one_table(request) ? &table : NULL, remarks, input);
    }
    table_free(&table);
    free(remarks);
    return status;
}

static int report(struct request *request, char **inputs)
{
    struct profile *profile = &request->profile;
    /* The address query edits the processes' lists. */
    struct input_options options = {.own = &request->own,
                                    .filter = &request->part,
                                    .may_spill = request->table != &mappings_table};
    int load_status = inputs_load_as(profile, inputs, "report", request->output, options);
    int status = EXIT_SUCCESS;

    if (load_status != EXIT_USAGE && profile->processes.count > 0 && request->metrics) {
        status = later_metrics_apply(profile, request->metrics, request->catalog);
    }
    if (status == EXIT_SUCCESS && load_status != EXIT_USAGE && profile->processes.count > 0) {
        status = select_and_write(request, inputs[0]);
    }
    return status == EXIT_SUCCESS ? load_status : status;
}

static int check_and_report(struct request *request, char **inputs)
{
    if (mapping_filter_is_set(request->filter)) {
        if (request->table && request->table != &mappings_table) {
            return usage_error("report", "--address and --host-max go with the table \"mappings\"");
        }
        request->table = &mappings_table;
    }
    if (is_one_table(request) && request->format == FORMAT_HTML) {
        return usage_error("report", HTML_HAS_EVERY_TABLE);
    }
    if (request->table == &findings_table && request->part.callers.pattern) {
        return usage_error("report",
                           "--callers would put findings on the wrong lines; use --under");
    }
    if (!output_choose(&request->output, inputs[0],
                       request->table ? request->table->name : "report",
                       format_extensions[request->format])) {
        return EXIT_FAILURE;
    }
    screen_force_width((size_t)request->width);
    return report(request, inputs);
}

static int command_report(int argc, char **argv)
{
    struct request request = {
        .format = FORMAT_TEXT,
        .catalog = catalog_choice_from_settings(),
        .filter = MAPPING_FILTER_NONE,
    };
    int status = EXIT_SUCCESS;
    char **inputs = flags_parse(&report_command, argc, argv, &request, &status);

    if (inputs) {
        status = check_and_report(&request, inputs);
    }
    own_code_finish(&request.own);
    profile_free(&request.profile);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "show profiles or recordings as text, CSV, JSON, HTML, Markdown or LaTeX",
    .run = command_report,
    .usage =
        "profshim report [FLAGS] INPUT...\n\n"
        "An INPUT is a profile, a recording, or a folder of them. Several are merged.\n"
        "Without --table, text is the one-screen report, and JSON every table. The other\n"
        "formats, and the flags for a table's rows, take `functions`; --callers takes `lines`.",
    .operands = "FILE",
    .flags = flags,
};
