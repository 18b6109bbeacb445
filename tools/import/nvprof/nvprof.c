/* Follows nvprof's output line by line. */
#include "tools/import/common/importer.h"
#include "tools/import/nvprof/reader.h"
#include "tools/import/text/fields.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What follows "==PID== ", or "======== ", which has no pid. NULL for another line. */
static const char *message_of(const char *line, int64_t *pid)
{
    const char *rest = after(line + (line[0] == '"'), "======== ");

    *pid = MISSING;
    /* The program's output may lack its newline, and so come first. */
    for (const char *mark = strstr(line, "=="); mark && !rest; mark = strstr(mark + 1, "==")) {
        size_t digits = strspn(mark + 2, DECIMAL_DIGITS);
        rest = digits > 0 ? after(mark + 2 + digits, "== ") : NULL;
        *pid = rest ? strtoll(mark + 2, NULL, 10) : MISSING;
    }
    return rest ? rest + strspn(rest, " ") : NULL;
}

static bool claims_line(const char *line)
{
    int64_t pid = MISSING;
    const char *message = message_of(line, &pid);

    if (message) {
        return after(message, "NVPROF is") || after(message, "Profiling result:") ||
               after(message, "Profiling application:") || text_contains(message, " nvprof ");
    }
    return nvprof_is_header(line) || nvprof_lost_header(line) || after(line, "\"API calls\",");
}

static bool read_row(struct nvprof_parser *parser)
{
    static bool (*const readers[])(struct nvprof_reader *) = {
        [NVPROF_SUMMARY] = nvprof_read_summary,
        [NVPROF_UNIFIED_MEMORY] = nvprof_read_unified_memory,
        [NVPROF_TRACE] = nvprof_read_trace,
        [NVPROF_METRICS] = nvprof_read_metric,
        [NVPROF_METRIC_TRACE] = nvprof_read_metric_trace,
    };
    struct nvprof_table *table = &parser->reader.table;
    /* Our own export has all its processes in one table. */
    int64_t pid = nvprof_whole(table, "Pid");
    struct process *process = nvprof_run_of(parser, pid)->process;

    process->pid = pid != MISSING && pid <= INT32_MAX ? pid : process->pid;
    bool is_used = readers[table->kind](&parser->reader);
    parser->has_rows |= is_used;
    return is_used;
}

static bool take_row_without_header(struct nvprof_parser *parser, const char *text)
{
    struct nvprof_table *table = &parser->reader.table;
    const char *header = table->kind == NVPROF_NO_TABLE ? nvprof_lost_header(text) : NULL;

    if (table->kind == NVPROF_NO_TABLE &&
        (after(text, "\"GPU activities\",") || after(text, "\"API calls\","))) {
        table->failed = true;
        return import_fail(table->import, table->line,
                           "this row's times cannot be read without the header and the units");
    }
    if (!header) {
        return false;
    }
    bool is_used =
        nvprof_take_header(table, header) && nvprof_take_row(table, text) && read_row(parser);
    table->kind = NVPROF_NO_TABLE;
    if (is_used && !parser->has_lost_header) {
        import_warn(table->import,
                    "line %" PRId64 " has no header above it, so earlier rows may be lost too",
                    table->line);
    }
    parser->has_lost_header |= is_used;
    parser->reader.run.is_partial |= is_used;
    return is_used;
}

/* The mean is rounded, but a total that has lost a digit is only a tenth of what it implies. */
static bool has_short_total(const struct nvprof_table *table)
{
    static const char *const headings[] = {"Invocations", "Avg", "Total"};
    int64_t values[COUNT_OF(headings)];

    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        const char *cell = nvprof_cell(table, headings[i]);
        if (!cell || !numbers_parse_whole(cell, &values[i])) {
            return false;
        }
    }
    return (double)values[2] < (double)values[0] * (double)values[1] / 2;
}

/* A table's last number may have lost digits; the others in its row show whether it has. */
static bool is_cut_short(const struct nvprof_table *table)
{
    const char *last = table->row.texts[table->row.count - 1];
    const char *before = table->row.texts[table->row.count - 2];
    const char *decimals = strpbrk(before, ".,");

    if (table->kind != NVPROF_METRICS) {
        return table->separator == ' ' && strpbrk(last, "([") &&
               !strpbrk(strchr(last, '\0') - 1, ")]");
    }
    if (decimals) {
        return !strpbrk(last, ".,") || strlen(strpbrk(last, ".,")) < strlen(decimals);
    }
    return strlen(last) < strlen(before) || has_short_total(table);
}

static void take_header(struct nvprof_parser *parser)
{
    struct nvprof_table *table = &parser->reader.table;

    if (table->kind == NVPROF_TRACE && nvprof_column(table, "Device") >= 0) {
        /* Traces that were joined without their other lines. */
        if (parser->has_gpu_trace_header && parser->reader.run.process) {
            nvprof_start_run(parser, NULL, MISSING);
        }
        parser->has_gpu_trace_header = true;
    }
}

/* A spreadsheet quotes and pads the lines that are not rows, too. Free it. */
static char *bare_copy(const char *line)
{
    const char *start = line + strspn(line, " \t");
    size_t length = strlen(start);

    while (length > 0 && strchr(" \t,;", start[length - 1])) {
        length--;
    }
    bool is_quoted = length > 1 && start[0] == '"' && start[length - 1] == '"';
    return memory_or_die(is_quoted ? strndup(start + 1, length - 2) : strndup(start, length));
}

static bool take_other_line(struct nvprof_parser *parser, const char *line)
{
    char *text = bare_copy(line);
    int64_t pid = MISSING;
    const char *message = message_of(text, &pid);

    if (message) {
        nvprof_take_message(parser, message, pid);
    }
    bool is_taken = message || *text == '\0' || nvprof_take_remark(parser, text) ||
                    take_row_without_header(parser, line);
    free(text);
    return is_taken;
}

/* Such a name is "ipc (3 instances)" in a summary, and "ipc(0)", "ipc(1)" in a trace's header. */
static bool is_by_instance(const struct nvprof_table *table, const char *line)
{
    if (table->kind == NVPROF_METRIC_TRACE) {
        return text_ends_with(table->headings.texts[table->headings.count - 1], ")");
    }
    return table->kind == NVPROF_METRICS && text_contains(line, " instances)");
}

static bool take_line(struct nvprof_parser *parser, const struct line *line)
{
    struct nvprof_table *table = &parser->reader.table;

    table->line = line->number;
    if (is_by_instance(table, line->text)) {
        table->failed = true;
        return import_fail(
            table->import, line->number,
            "this has a value for each of the GPU's units, as `--aggregate-mode off` "
            "gives; run nvprof without that flag");
    }
    if (nvprof_take_row(table, line->text)) {
        return !(line->is_unended && is_cut_short(table)) && read_row(parser);
    }
    if (nvprof_take_header(table, line->text)) {
        take_header(parser);
        return true;
    }
    return nvprof_take_units(table, line->text) || take_other_line(parser, line->text);
}

static bool read_nvprof(struct import *import)
{
    struct nvprof_parser *parser = memory_allocate(1, sizeof *parser);
    struct nvprof_reader *reader = &parser->reader;

    reader->import = import;
    reader->table.import = import;
    for (struct line line; !reader->table.failed && lines_next(&import->lines, &line);) {
        bool is_taken = take_line(parser, &line);
        if (!is_taken) {
            import_skip(import, line.number);
        }
        if (line.is_unended && reader->run.process && !reader->table.failed) {
            reader->run.is_partial |= !is_taken;
            import_warn(import, "line %" PRId64 " has no end, so the file may be cut short",
                        line.number);
        }
    }
    bool is_read = nvprof_finish_run(parser) && !reader->table.failed;
    if (is_read && !parser->has_rows && !import->lines.failed) {
        is_read =
            import_fail(import, import->lines.count, "nvprof's output ends without results%s%s",
                        parser->cause ? "; it says: " : "", parser->cause ? parser->cause : "");
    }
    nvprof_table_free(&reader->table);
    nvprof_free_catalog(reader);
    free(parser->waiting.items);
    free(parser);
    return is_read;
}

const struct importer nvprof_importer = {
    .name = "nvprof",
    .description = "nvprof's text or CSV: summaries, unified memory, traces, metrics and events",
    .claims_line = claims_line,
    .read = read_nvprof,
};
