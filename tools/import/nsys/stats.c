/* Follows the output of `nsys stats`, or of `nsys profile --stats=true`, line by line. */
#include "tools/import/nsys/stats.h"
#include "tools/import/common/importer.h"
#include "tools/import/text/fields.h"
#include "tools/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ELLIPSIS "\u2026"

enum {
    /* Of any of its tables. */
    LEAST_COLUMNS = 4
};

/* What the lines above a table say of it. CSV often has none. Zeroed knows nothing. */
struct title {
    bool is_foreign;
    bool is_cuda;
    bool is_openacc;
    bool is_of_started_ranges;
    /* Before 2021, headings had no units. */
    double factor;
};

struct reader {
    struct nsys_table table;
    struct nsys_run run;
    struct title next_title;
    struct title title;
    /* The lines are a table's that is not read. */
    bool is_in_other_table;
    struct nsys_rows rows[NSYS_SUBJECT_COUNT];
    /* The table's names that were cut short, and how many rows have had each. */
    struct interner cut_names;
    LIST(size_t) cut_name_uses;
};

static bool is_title(const char *text)
{
    return (text_starts_with(text, "** ") && text_contains(text, "):")) ||
           (text_contains(text, " Statistics") && !text_starts_with(text, "Generating") &&
            (text_ends_with(text, ":") || text_ends_with(text, ")")));
}

/* From "Processing [run.sqlite] with [/opt/reports/osrt_sum.py]...". NULL for another line. */
static const char *report_in(const char *text)
{
    const char *script = text_starts_with(text, "Processing [") ? strstr(text, "] with [") : NULL;
    const char *end = script ? strstr(script, ".py") : NULL;

    while (end && end > script && !strchr("/\\[", end[-1])) {
        end--;
    }
    return end;
}

static bool claims_line(const char *line)
{
    const char *text = line + strspn(line, BLANKS);
    struct nsys_header header;

    if (report_in(text) || (is_title(text) && text_contains(text, "CUDA "))) {
        return true;
    }
    return (strcasestr(line, "Time (%)") || strcasestr(line, "Time(%)") ||
            strcasestr(line, "Operation")) &&
           nsys_header_parse(line, &header);
}

static bool is_remark(const char *text)
{
    static const char *const starts[] = {
        "Generating ", "Generated:",    "SKIPPED: ",      "Exporting ",     "Using ",
        "NOTICE: ",    "It is assumed", "Consider using", "Collecting data"};

    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (text_starts_with(text, starts[i])) {
            return true;
        }
    }
    /* Rules, padding, the steps "[3/7] ..." and the files that were made. */
    return text[strspn(text, BLANKS "-+,;")] == '\0' ||
           (text[0] == '[' && text[1 + strspn(text + 1, DECIMAL_DIGITS)] == '/') ||
           text_ends_with(text, ".nsys-rep") || text_ends_with(text, ".sqlite");
}

static void finish_table(struct reader *reader)
{
    const size_t *has = reader->table.header.places;

    for (size_t i = 0; i < NSYS_SUBJECT_COUNT; i++) {
        reader->rows[i].is_another_view = has[NSYS_CATEGORY] || has[NSYS_GRID];
    }
    reader->rows[NSYS_PUSHED_RANGES].is_another_view = !has[NSYS_STYLE];
    reader->rows[NSYS_STARTED_RANGES].is_another_view = !has[NSYS_STYLE];
    nsys_run_add_table(&reader->run, reader->rows);
    reader->run.has_cut_names |= reader->cut_name_uses.count > 0;
    interner_free(&reader->cut_names);
    reader->cut_name_uses.count = 0;
    reader->table.header = (struct nsys_header){0};
}

static void take_title(struct reader *reader, const char *text)
{
    bool is_openacc = strcasestr(text, "openacc");

    finish_table(reader);
    reader->is_in_other_table = true;
    reader->next_title = (struct title){
        .is_foreign = !is_openacc && !strcasestr(text, "cuda") && !strcasestr(text, "nvtx") &&
                      !text_starts_with(text, "gpu") && !text_starts_with(text, "apigpu"),
        .is_cuda = strcasestr(text, "cuda"),
        .is_openacc = is_openacc,
        .is_of_started_ranges = strcasestr(text, "start") || text_starts_with(text, "nvtxsesum"),
        .factor = nsys_unit_in(text),
    };
}

static void take_header(struct reader *reader, struct nsys_header header)
{
    double factor =
        header.factors[header.places[NSYS_TOTAL_TIME] ? NSYS_TOTAL_TIME : NSYS_TOTAL_SIZE];

    finish_table(reader);
    reader->title = reader->next_title;
    reader->next_title = (struct title){0};
    for (size_t i = 0; i <= NSYS_DEVIATION; i++) {
        if (header.factors[i] == 0) {
            header.factors[i] = factor > 0 ? factor : reader->title.factor;
        }
    }
    reader->table.header = header;
    reader->is_in_other_table = false;
}

/* NSYS_SUBJECT_COUNT for a row that is not read, such as a call of the system or of MPI. */
static enum nsys_subject subject_of(const struct reader *reader, const char *name)
{
    const struct nsys_table *table = &reader->table;
    const size_t *has = table->header.places;
    const char *category = nsys_cell(table, NSYS_CATEGORY);

    if (reader->title.is_foreign || has[NSYS_SOURCE]) {
        return NSYS_SUBJECT_COUNT;
    }
    if (has[NSYS_RANGE]) {
        bool is_started = has[NSYS_STYLE] ? text_equals(nsys_cell(table, NSYS_STYLE), "StartEnd")
                                          : reader->title.is_of_started_ranges;
        return is_started ? NSYS_STARTED_RANGES : NSYS_PUSHED_RANGES;
    }
    if (text_starts_with(name, "[CUDA mem") || text_starts_with(name, "[CUDA Unified")) {
        return has[NSYS_TOTAL_TIME] ? NSYS_COPY_TIMES : NSYS_COPY_SIZES;
    }
    if (!has[NSYS_TOTAL_TIME] || has[NSYS_COUNT]) {
        return NSYS_SUBJECT_COUNT;
    }
    if (has[NSYS_INSTANCES]) {
        return text_equals(category, "CUDA_API") ? NSYS_API_CALLS : NSYS_KERNELS;
    }
    if (reader->title.is_openacc || strchr(name, '@')) {
        return NSYS_OPENACC;
    }
    bool is_api = reader->title.is_cuda || reader->rows[NSYS_API_CALLS].list.count > 0 ||
                  nvidia_is_api_name(name);
    return is_api ? NSYS_API_CALLS : NSYS_SUBJECT_COUNT;
}

/* Kernels whose names differ only past the column's end must not add up as one. */
static const char *distinct_name(struct reader *reader, const char *name)
{
    struct import *import = reader->table.import;

    if (!text_ends_with(name, ELLIPSIS) || reader->table.header.places[NSYS_GRID]) {
        return import_text(import, name);
    }
    interner_add_text(&reader->cut_names, name);
    size_t position = interner_finish_key(&reader->cut_names);
    if (position == reader->cut_name_uses.count) {
        *LIST_PUSH(reader->cut_name_uses) = 0;
    }
    size_t use = ++reader->cut_name_uses.items[position];
    return import_text(import,
                       use > 1 ? pool_format(&import->profile->pool, "%s #%zu", name, use) : name);
}

/* In a coarse unit, a printed 0 is only less than the last digit. */
static int64_t whole_amount(struct nsys_table *table, enum nsys_column column)
{
    double amount = nsys_amount(table, column);

    return amount < 0 || (amount == 0 && table->header.factors[column] > 1) ? MISSING
                                                                            : llround(amount);
}

/* nsys's deviation is that of a sample, with one degree of freedom less. */
static double sum_squared_ns(struct nsys_table *table, const struct nvidia_total *total)
{
    double deviation = nsys_amount(table, NSYS_DEVIATION);
    double count = (double)total->count;
    double ns = (double)total->event.ns;

    if (deviation < 0 || total->count <= 0 || ns < 0 || table->header.factors[NSYS_DEVIATION] > 1) {
        return MISSING;
    }
    return (count - 1) * deviation * deviation + ns * ns / count;
}

/* False for a row that belongs in the table, but whose name says nothing. */
static bool add_row(struct reader *reader)
{
    static const char *const call_kinds[NSYS_SUBJECT_COUNT] = {
        [NSYS_API_CALLS] = "cuda",
        [NSYS_PUSHED_RANGES] = "region",
        [NSYS_STARTED_RANGES] = "region",
        [NSYS_OPENACC] = "openacc",
    };
    struct nsys_table *table = &reader->table;
    const char *name = nsys_cell(table, table->header.places[NSYS_RANGE] ? NSYS_RANGE : NSYS_NAME);

    name += strspn(name, BLANKS);
    enum nsys_subject subject = subject_of(reader, name);
    if (subject == NSYS_SUBJECT_COUNT || *name == '\0') {
        return *name != '\0' && !reader->title.is_cuda && !table->header.places[NSYS_TOTAL_SIZE] &&
               reader->rows[NSYS_COPY_TIMES].list.count == 0;
    }
    /* A range is DOMAIN:NAME, and the default domain has no name. */
    name += table->header.places[NSYS_RANGE] && name[0] == ':';
    struct nvidia_total total = {
        .event = call_kinds[subject] ? nvidia_event_of("call") : nvidia_activity(name),
        .count = nsys_count(table),
        .min = MISSING,
        .max = MISSING,
    };
    total.event.name = distinct_name(reader, name);
    total.event.ns = whole_amount(table, NSYS_TOTAL_TIME);
    if (subject == NSYS_COPY_SIZES) {
        total.event.value = whole_amount(table, NSYS_TOTAL_SIZE);
    }
    if (call_kinds[subject] || subject == NSYS_COPY_SIZES) {
        total.min = whole_amount(table, NSYS_MIN);
        total.max = whole_amount(table, NSYS_MAX);
    }
    if (call_kinds[subject]) {
        total.event.way = call_kinds[subject];
        total.sum_squared_ns = sum_squared_ns(table, &total);
    }
    nsys_rows_add(&reader->rows[subject], total);
    return true;
}

/* CSV without titles parts its tables only by their headers, which have no numbers. */
static bool take_other_header(struct reader *reader, const char *text)
{
    struct nsys_table *table = &reader->table;
    char separator = table->header.separator;

    if (separator == ' ' || strpbrk(text, DECIMAL_DIGITS) ||
        !cells_split(&table->row, text, (char)(separator != '\0' ? separator : ',')) ||
        table->row.count < LEAST_COLUMNS) {
        return false;
    }
    if (table->row.count == table->header.width) {
        finish_table(reader);
    }
    reader->is_in_other_table = true;
    return true;
}

/* A copy from a web page has no-break spaces. */
static void respell_spaces(char *text)
{
    static const char no_break[] = "\u00a0";
    char *write = text;

    for (const char *read = text; *read != '\0'; write++) {
        bool is_space = *read == no_break[0] && text_starts_with(read, no_break);
        *write = (char)(is_space ? ' ' : *read);
        read += is_space ? strlen(no_break) : 1;
    }
    *write = '\0';
}

/* False for a line that is not nsys's. */
static bool take_line(struct reader *reader, const struct line *line)
{
    struct nsys_header header;

    respell_spaces(line->text);
    const char *text = line->text + strspn(line->text, BLANKS);
    const char *report = report_in(text);
    reader->table.line = line->number;
    if (nsys_take_row(&reader->table, line->text)) {
        return add_row(reader);
    }
    if (report || is_title(text)) {
        take_title(reader, report ? report : text);
        return true;
    }
    if (nsys_header_parse(line->text, &header)) {
        take_header(reader, header);
        return true;
    }
    return is_remark(text) || take_other_header(reader, text) || reader->is_in_other_table;
}

static bool read_file(struct import *import)
{
    struct reader *reader = memory_allocate(1, sizeof *reader);
    bool is_cut_short = false;

    reader->table.import = import;
    reader->run.import = import;
    for (struct line line; !reader->table.failed && lines_next(&import->lines, &line);) {
        if (!take_line(reader, &line)) {
            import_skip(import, line.number);
            is_cut_short = line.is_unended && reader->table.header.separator != '\0';
        }
    }
    finish_table(reader);
    reader->run.is_cut_short = is_cut_short;
    nsys_run_finish(&reader->run);
    bool is_read = !reader->table.failed && !import->lines.failed;
    free(reader->table.row.buffer);
    free(reader->cut_name_uses.items);
    free(reader);
    return is_read;
}

const struct importer nsys_stats_importer = {
    .name = "nsys",
    .description = "the summaries of Nsight Systems' `nsys stats`, as text or CSV",
    .hint = "only the summaries of CUDA calls, kernels, copies, NVTX and OpenACC are read",
    .claims_line = claims_line,
    .read = read_file,
};
