/* The lines around nvprof's tables. */
#include "tools/import/nvprof/reader.h"
#include "tools/support/text.h"

#include <stdlib.h>

enum {
    MAX_NOTES = 8,
    MAX_SIGNAL = 128,
    /* Each new run searches them. */
    MAX_WAITING = 4096,
};

bool nvprof_finish_run(struct nvprof_parser *parser)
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
        const char *digits = strpbrk(code ? code : signal, "0123456789");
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

void nvprof_start_run(struct nvprof_parser *parser, const char *command, int64_t pid)
{
    struct nvprof_reader *reader = &parser->reader;
    size_t kept = 0;

    reader->table.failed |= !nvprof_finish_run(parser);
    nvidia_run_start(&reader->run, reader->import, command, pid);
    reader->type = NULL;
    reader->kernel = NULL;
    reader->device = MISSING;
    reader->is_in_nvtx_section = false;
    reader->has_cut_gpu_name = false;
    parser->has_result_heading = false;
    parser->has_gpu_trace_header = false;
    for (size_t i = 0; i < parser->waiting.count; i++) {
        struct nvprof_message message = parser->waiting.items[i];
        if (message.pid == pid || message.pid == MISSING) {
            take_complaint(&reader->run, message.text);
        } else {
            parser->waiting.items[kept++] = message;
        }
    }
    parser->waiting.count = kept;
}

static bool is_in_run(const struct nvprof_parser *parser, int64_t pid)
{
    const struct process *process = parser->reader.run.process;

    return process && (pid == MISSING || process->pid == MISSING || process->pid == pid);
}

struct nvidia_run *nvprof_run_of(struct nvprof_parser *parser, int64_t pid)
{
    if (!is_in_run(parser, pid)) {
        nvprof_start_run(parser, NULL, pid);
    }
    return &parser->reader.run;
}

static bool take_device(struct nvprof_parser *parser, const char *text)
{
    const char *name = after(text, "Device \"");

    if (!name || !text_ends_with(name, "\"")) {
        return false;
    }
    char *bare = memory_or_die(strndup(name, strlen(name) - 1));
    nvprof_run_of(parser, MISSING);
    parser->reader.device = nvprof_device(&parser->reader, bare);
    free(bare);
    return true;
}

static void start_section(struct nvprof_parser *parser, const char *heading, int64_t pid)
{
    struct nvprof_reader *reader = &parser->reader;
    bool is_first = after(heading, "Profiling result:");

    if (is_first && parser->has_result_heading) {
        nvprof_start_run(parser, NULL, pid);
    }
    nvprof_run_of(parser, pid);
    parser->has_result_heading |= is_first;
    reader->table.kind = NVPROF_NO_TABLE;
    reader->device = MISSING;
    reader->is_in_nvtx_section = after(heading, "NVTX");
    reader->type =
        is_first || reader->is_in_nvtx_section ? NULL : import_text(reader->import, heading);
}

/* Of two that are as strong, the first stays. */
static void offer_cause(struct nvprof_parser *parser, const char *text,
                        enum cause_strength strength)
{
    if (!parser->cause || strength > parser->cause_strength) {
        parser->cause = import_text(parser->reader.import, text);
        parser->cause_strength = strength;
    }
}

/* nvprof calls it a mere warning when it cannot profile at all. */
static bool tells_of_failure(const char *text)
{
    static const char *const signs[] = {"ERR_",
                                        "permission",
                                        "nvprof is not supported",
                                        "Skipping profiling",
                                        "No profile data",
                                        "No CUDA application",
                                        "cannot be found"};
    bool tells = after(text, "Error");

    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        tells |= text_contains(text, signs[i]);
    }
    return tells;
}

void nvprof_take_message(struct nvprof_parser *parser, const char *text, int64_t pid)
{
    const char *command = after(text, "Profiling application: ");

    if (command) {
        nvprof_start_run(parser, command, pid);
    } else if (after(text, "Warning") || after(text, "Error")) {
        offer_cause(parser, text, tells_of_failure(text) ? CAUSE_FAILURE : CAUSE_ANY_WARNING);
        if (is_in_run(parser, pid)) {
            take_complaint(&parser->reader.run, text);
        } else if (parser->waiting.count < MAX_WAITING) {
            *LIST_PUSH(parser->waiting) =
                (struct nvprof_message){pid, import_text(parser->reader.import, text)};
        }
    } else if (text_ends_with(text, "result:") || after(text, "API calls:") ||
               (after(text, "OpenACC") && text_ends_with(text, ":"))) {
        start_section(parser, text, pid);
    } else {
        take_device(parser, text);
    }
}

/* The lines around the tables that nvprof prints without its prefix. */
bool nvprof_take_remark(struct nvprof_parser *parser, const char *text)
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
        nvprof_run_of(parser, MISSING);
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
            if (after(text, "No ")) {
                offer_cause(parser, text, CAUSE_NOTHING_PROFILED);
            }
            return true;
        }
    }
    return take_device(parser, text);
}
