/* Follows nvprof's output from run to run and from table to table. */
#include "tools/import/formats.h"
#include "tools/import/nvprof_reader.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    MAX_NOTES = 8,
    MAX_SIGNAL = 128,
};

struct message {
    int64_t pid;
    const char *text;
};

struct parser {
    struct nvprof_reader reader;
    /* Warnings that came before their run's results. */
    LIST(struct message) waiting;
    const char *last_complaint;
    bool has_result_heading;
    bool has_gpu_trace_header;
    bool has_rows;
    bool has_lost_header;
};

static const char *after(const char *text, const char *prefix)
{
    return text_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

/* What follows "==PID== ", or "======== ", which has no pid. NULL for another line. */
static const char *message_of(const char *line, int64_t *pid)
{
    const char *number = after(line + (line[0] == '"'), "==");
    size_t digits = number ? strspn(number, DIGITS) : 0;
    const char *rest = number ? after(number + digits, digits > 0 ? "== " : "====== ") : NULL;

    *pid = rest && digits > 0 ? strtoll(number, NULL, 10) : MISSING;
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

static bool finish_run(struct parser *parser)
{
    struct nvprof_reader *reader = &parser->reader;

    if (!reader->run.process) {
        return true;
    }
    nvprof_finish_totals(reader);
    nvprof_finish_metrics(reader);
    if (reader->has_cut_gpu_name) {
        nvidia_run_note(&reader->run, "which GPU did what is n/a: nvprof cut the names short in "
                                      "this trace; its --csv has them whole");
    }
    return nvidia_run_finish(&reader->run);
}

static void take_complaint(struct nvidia_run *run, const char *text)
{
    const char *code = strstr(text, "non-zero code ");
    const char *signal = strstr(text, "received signal ");
    struct process *process = run->process;

    if (code || signal) {
        const char *digits = strpbrk(code ? code : signal, DIGITS);
        int64_t number = digits ? strtoll(digits, NULL, 10) : MISSING;
        process->signal = signal && digits ? number % MAX_SIGNAL : MISSING;
        process->exit = signal ? amount_sum(MAX_SIGNAL, process->signal) : number;
    }
    run->is_partial |= signal || text_contains(text, "invalid timestamps") ||
                       text_contains(text, "dropped") || text_contains(text, "not recorded");
    if (process->notes.count < MAX_NOTES) {
        nvidia_run_note(run, pool_format(&run->import->profile->pool, "nvprof: %s", text));
    }
}

static void start_run(struct parser *parser, const char *command, int64_t pid)
{
    struct nvprof_reader *reader = &parser->reader;
    size_t kept = 0;

    reader->table.failed |= !finish_run(parser);
    nvidia_run_start(&reader->run, reader->import, command, pid);
    reader->type = NULL;
    reader->kernel = NULL;
    reader->device = MISSING;
    reader->is_in_nvtx_section = false;
    reader->has_cut_gpu_name = false;
    parser->has_result_heading = false;
    parser->has_gpu_trace_header = false;
    for (size_t i = 0; i < parser->waiting.count; i++) {
        struct message message = parser->waiting.items[i];
        if (message.pid == pid || message.pid == MISSING) {
            take_complaint(&reader->run, message.text);
        } else {
            parser->waiting.items[kept++] = message;
        }
    }
    parser->waiting.count = kept;
}

static bool is_in_run(const struct parser *parser, int64_t pid)
{
    const struct process *process = parser->reader.run.process;

    return process && (pid == MISSING || process->pid == MISSING || process->pid == pid);
}

static struct nvidia_run *run_of(struct parser *parser, int64_t pid)
{
    if (!is_in_run(parser, pid)) {
        start_run(parser, NULL, pid);
    }
    return &parser->reader.run;
}

static bool take_device(struct parser *parser, const char *text)
{
    const char *name = after(text, "Device \"");

    if (!name || !text_ends_with(name, "\"")) {
        return false;
    }
    char *bare = memory_or_die(strndup(name, strlen(name) - 1));
    run_of(parser, MISSING);
    parser->reader.device = nvprof_device(&parser->reader, bare);
    free(bare);
    return true;
}

static void start_section(struct parser *parser, const char *heading, int64_t pid)
{
    struct nvprof_reader *reader = &parser->reader;
    bool is_first = after(heading, "Profiling result:");

    if (is_first && parser->has_result_heading) {
        start_run(parser, NULL, pid);
    }
    run_of(parser, pid);
    parser->has_result_heading |= is_first;
    reader->table.kind = NVPROF_NO_TABLE;
    reader->device = MISSING;
    reader->is_in_nvtx_section = after(heading, "NVTX");
    reader->type =
        is_first || reader->is_in_nvtx_section ? NULL : import_text(reader->import, heading);
}

static void take_message(struct parser *parser, const char *text, int64_t pid)
{
    const char *command = after(text, "Profiling application: ");

    if (command) {
        start_run(parser, command, pid);
    } else if (after(text, "Warning") || after(text, "Error")) {
        parser->last_complaint = import_text(parser->reader.import, text);
        if (is_in_run(parser, pid)) {
            take_complaint(&parser->reader.run, text);
        } else {
            *LIST_PUSH(parser->waiting) = (struct message){pid, parser->last_complaint};
        }
    } else if (text_ends_with(text, "result:") || after(text, "API calls:") ||
               (after(text, "OpenACC") && text_ends_with(text, ":"))) {
        start_section(parser, text, pid);
    } else {
        take_device(parser, text);
    }
}

/* The lines around the tables that nvprof prints without its prefix. */
static bool take_remark(struct parser *parser, const char *text)
{
    /* The totals among these count what the tables have already. */
    static const char *const idle[] = {
        "No kernels were", "No API activities", "No events/metrics", "Regs: ",
        "SSMem: ",         "DSMem: ",           "SrcMemType: ",      "DstMemType: ",
        "Total CPU thr",   "Total remote",      "Replaying kernel ",
    };
    struct nvprof_reader *reader = &parser->reader;
    const char *faults = after(text, "Total CPU Page faults: ");
    int64_t count = 0;

    if (faults && numbers_parse_whole(faults, &count)) {
        run_of(parser, MISSING);
        nvprof_add_cpu_faults(reader, count);
        parser->has_rows = true;
        return true;
    }
    if (after(text, "Kernel: ") && reader->table.kind == NVPROF_METRICS) {
        reader->kernel = import_text(reader->import, after(text, "Kernel: "));
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        if (after(text, idle[i])) {
            return true;
        }
    }
    return take_device(parser, text);
}

static bool read_row(struct parser *parser)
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
    struct process *process = run_of(parser, pid)->process;

    process->pid = pid != MISSING && pid <= INT32_MAX ? pid : process->pid;
    bool is_used = readers[table->kind](&parser->reader);
    parser->has_rows |= is_used;
    return is_used;
}

static bool take_row_without_header(struct parser *parser, const char *text)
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
    return strlen(last) < strlen(before);
}

static void take_header(struct parser *parser)
{
    struct nvprof_table *table = &parser->reader.table;

    if (table->kind == NVPROF_TRACE && nvprof_column(table, "Device") >= 0) {
        /* Traces that were joined without their other lines. */
        if (parser->has_gpu_trace_header && parser->reader.run.process) {
            start_run(parser, NULL, MISSING);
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

static bool take_other_line(struct parser *parser, const char *line)
{
    char *text = bare_copy(line);
    int64_t pid = MISSING;
    const char *message = message_of(text, &pid);

    if (message) {
        take_message(parser, message, pid);
    }
    bool is_taken = message || *text == '\0' || take_remark(parser, text) ||
                    take_row_without_header(parser, line);
    free(text);
    return is_taken;
}

static bool take_line(struct parser *parser, const struct line *line)
{
    struct nvprof_table *table = &parser->reader.table;

    table->line = line->number;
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
    struct parser *parser = memory_allocate(1, sizeof *parser);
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
    bool is_read = finish_run(parser) && !reader->table.failed;
    if (is_read && !parser->has_rows && !import->lines.failed) {
        is_read =
            import_fail(import, import->lines.count, "nvprof's output ends without results%s%s",
                        parser->last_complaint ? "; it says: " : "",
                        parser->last_complaint ? parser->last_complaint : "");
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
