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
#include "tools/table/units.h"

#include <inttypes.h>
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
    struct own_code own;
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
 * Filters the profile's mappings and returns how many stay. Tells `remarks` why there are none,
 * which CUDA allocations held the address, and whether the history is incomplete.
 */
static size_t query_address(struct mapping_filter filter, struct profile *profile, FILE *remarks)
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
    return count;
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

static int read_pattern(struct flag_use use)
{
    struct own_code *own = use.member;

    *LIST_PUSH(own->patterns) =
        (struct own_pattern){.glob = use.text, .is_own = text_equals(use.flag->name, "own")};
    return EXIT_SUCCESS;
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
    {"own", "GLOB", "takes the modules or source files that match for your own code",
     INTO(own, read_pattern)},
    {"library", "GLOB", "takes them for a library, whose time and calls go to its caller",
     INTO(own, read_pattern)},
    {0},
};

static void render(struct profile *profile, const struct request *request, FILE *stream)
{
    if (request->table == &mappings_table) {
        bool is_text = request->format == FORMAT_TEXT;
        size_t count = query_address(request->filter, profile, is_text ? stream : stderr);
        if (count == 0 && is_text && mapping_filter_is_set(request->filter)) {
            return;
        }
    }
    if (request->format == FORMAT_HTML) {
        html_write_report(profile, stream);
    } else if (!request->table && request->format == FORMAT_TEXT) {
        summary_print(profile, false, stream);
    } else if (!request->table && request->format == FORMAT_JSON) {
        export_all_tables(profile, stream);
    } else {
        struct table table =
            tables_open(request->table ? request->table : tables_find("functions"), profile);
        format_table(&table, request->format, stream);
        table_free(&table);
    }
}

static bool write_report(struct profile *profile, const struct request *request, const char *input)
{
    const char *output = html_output(request->format, request->output, input, ".html");
    FILE *stream = output_open(output);

    if (stream) {
        render(profile, request, stream);
    }
    return stream && output_close(stream, output);
}

static int report(struct request *request, char **inputs)
{
    struct profile profile = {0};
    /* The address query edits the processes' lists. */
    struct input_options options = {.own = &request->own,
                                    .may_spill = request->table != &mappings_table};
    int status = inputs_load_as(&profile, inputs, "report", request->output, options);
    int metrics_status = EXIT_SUCCESS;

    if (status != EXIT_USAGE && request->metrics) {
        metrics_status = later_metrics_apply(&profile, request->metrics, request->catalog);
    }
    if (metrics_status != EXIT_SUCCESS) {
        status = metrics_status;
    } else if (status != EXIT_USAGE && profile.processes.count > 0 &&
               !write_report(&profile, request, inputs[0])) {
        status = EXIT_FAILURE;
    }
    profile_free(&profile);
    return status;
}

static int check_and_report(struct request *request, char **inputs)
{
    if (mapping_filter_is_set(request->filter)) {
        if (request->table && request->table != &mappings_table) {
            return usage_error("report", "--address and --host-max go with the table \"mappings\"");
        }
        request->table = &mappings_table;
    }
    if (request->table && request->format == FORMAT_HTML) {
        return usage_error("report", HTML_HAS_EVERY_TABLE);
    }
    if (!output_choose(&request->output, inputs[0],
                       request->table ? request->table->name : "report",
                       format_extensions[request->format])) {
        return EXIT_FAILURE;
    }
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
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "show profiles or recordings as text, CSV, JSON or HTML",
    .run = command_report,
    .usage =
        "profshim report [FLAGS] INPUT...\n\n"
        "An INPUT is a profile, a recording, or a folder of them. Several are merged.\n"
        "Without --table, text is the one-screen report, JSON every table, and CSV `functions`.",
    .operands = "FILE",
    .flags = flags,
};
