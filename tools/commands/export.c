#include "tools/commands/commands.h"
#include "tools/commands/inputs.h"
#include "tools/commands/output.h"
#include "tools/profile/mapping_filter.h"
#include "tools/render/export/exports.h"
#include "tools/render/memory_map/memory_map.h"
#include "tools/support/text.h"

#include <stdlib.h>

enum target {
    TO_PERFETTO,
    TO_FOLDED,
    TO_GPU_TRACE,
    TO_SVG,
};

static const struct {
    struct choice choice;
    /* For a file in a folder that -o names. */
    const char *extension;
} targets[] = {
    [TO_PERFETTO] =
        {{"perfetto",
          "a timeline for ui.perfetto.dev, with an arrow from each launch to its kernel"},
         "perfetto.json"},
    [TO_FOLDED] = {{"folded", "stacks for a flame graph, weighted by CPU, API or GPU time in ns"},
                   "folded"},
    [TO_GPU_TRACE] = {{"gpu-trace",
                       "CSV of every kernel, copy, migration and fault, with nvprof's columns"},
                      "gpu-trace.csv"},
    [TO_SVG] = {{"svg", "the memory map: mappings and CUDA allocations by address and time"},
                "svg"},
};

static const char *const weight_names[] = {
    [WEIGHT_CPU] = "cpu",
    [WEIGHT_API] = "api",
    [WEIGHT_GPU] = "gpu",
};

/* A choice that was not made is -1. */
struct request {
    int target;
    int weight;
    const char *output;
    struct map_marks marks;
    struct mapping_filter filter;
    struct own_code own;
};

static struct choice target_choice(size_t position)
{
    return position < COUNT_OF(targets) ? targets[position].choice : (struct choice){0};
}

static struct choice weight_choice(size_t position)
{
    return (struct choice){position < COUNT_OF(weight_names) ? weight_names[position] : NULL, NULL};
}

static int read_mark(struct flag_use use)
{
    struct map_marks *marks = use.member;

    use.member = LIST_PUSH(marks->addresses);
    return flag_read_address(use);
}

#define INTO(member, reader) FLAG_INTO(struct request, member, reader)

static const struct flag flags[] = {
    {"to", "FORMAT", "one of those below", INTO(target, flag_read_choice), .choice = target_choice,
     .noun = "format"},
    {"output", "FILE", "a file or a folder/, instead of standard output",
     INTO(output, flag_read_text)},
    {"weight", "TIME", "the time by which folded stacks are weighted",
     INTO(weight, flag_read_choice), .choice = weight_choice},
    {"mark", "ADDRESS", "points out an address on the memory map; may be repeated",
     INTO(marks, read_mark)},
    {"host-max", "ADDRESS", "leaves mappings of higher host addresses off that map",
     INTO(filter.host_max, flag_read_address)},
    OWNER_FLAGS(struct request),
    {0},
};

/* A run too short for a single sample may still have calls to show. */
static enum folded_weight default_weight(const struct profile *profile)
{
    if (!process_has_whole_run(&profile->processes.items[0]) &&
        folded_has_weight(profile, WEIGHT_GPU)) {
        return WEIGHT_GPU;
    }
    if (folded_has_weight(profile, WEIGHT_CPU) || !folded_has_weight(profile, WEIGHT_API)) {
        return WEIGHT_CPU;
    }
    complain("there are no CPU samples, so the stacks are weighted by API time");
    return WEIGHT_API;
}

static bool write_stacks(const struct profile *profile, const struct request *request)
{
    enum folded_weight weight =
        request->weight < 0 ? default_weight(profile) : (enum folded_weight)request->weight;

    if (!folded_has_weight(profile, weight)) {
        return complain("no stack has any %s time; try another --weight", weight_names[weight]);
    }
    FILE *stream = output_open(request->output);
    if (stream) {
        export_folded(profile, weight, stream);
    }
    return stream && output_close(stream, request->output);
}

static bool write_traces(const struct profile *profile, const struct request *request)
{
    struct trace *traces = memory_allocate(profile->processes.count, sizeof *traces);
    size_t count = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (request->target == TO_PERFETTO && !process->trace && process->points.count > 0) {
            traces[count++] = (struct trace){.process = process};
        } else if (trace_open(&traces[count], process)) {
            count++;
        } else {
            trace_close(&traces[count]);
        }
    }
    FILE *stream = count > 0 ? output_open(request->output) : NULL;
    if (stream && request->target == TO_PERFETTO) {
        export_perfetto(traces, count, stream);
    } else if (stream) {
        export_gpu_trace(traces, count, stream);
    }
    for (size_t i = 0; i < count; i++) {
        trace_close(&traces[i]);
    }
    free(traces);
    return stream && output_close(stream, request->output) && count == profile->processes.count;
}

static bool write_map(struct profile *profile, const struct request *request)
{
    if (!memory_map_has_boxes(profile)) {
        return complain(
            "there is no mapping or CUDA allocation with an address to draw; a Cray log "
            "has addresses only with CRAY_ACC_DEBUG=3");
    }
    mapping_filter_apply(request->filter, profile);
    if (!memory_map_has_boxes(profile)) {
        return complain("--host-max leaves nothing to draw");
    }
    FILE *stream = output_open(request->output);
    if (stream) {
        memory_map_draw(profile, &request->marks, stream);
    }
    return stream && output_close(stream, request->output);
}

static bool write_target(struct profile *profile, const struct request *request)
{
    switch (request->target) {
    case TO_FOLDED:
        return write_stacks(profile, request);
    case TO_SVG:
        return write_map(profile, request);
    default:
        return write_traces(profile, request);
    }
}

static int export(struct request *request, char **inputs)
{
    struct profile profile = {0};
    int status = inputs_load_as(
        &profile, inputs, "export", request->output,
        (struct input_options){.own = &request->own, .may_spill = request->target == TO_FOLDED});

    if (status != EXIT_USAGE && profile.processes.count > 0) {
        status = write_target(&profile, request) ? status : EXIT_FAILURE;
    }
    profile_free(&profile);
    return status;
}

static int check_and_export(struct request *request, char **inputs)
{
    bool is_for_map = request->marks.addresses.count > 0 || mapping_filter_is_set(request->filter);

    if (request->target < 0) {
        return usage_error("export", "choose a format with --to");
    }
    if (request->weight >= 0 && request->target != TO_FOLDED) {
        return usage_error("export", "--weight goes with --to folded");
    }
    if (is_for_map && request->target != TO_SVG) {
        return usage_error("export", "--mark and --host-max go with --to svg");
    }
    if (!output_choose(&request->output, inputs[0],
                       request->weight >= 0 ? weight_names[request->weight] : NULL,
                       targets[request->target].extension)) {
        return EXIT_FAILURE;
    }
    return export(request, inputs);
}

static int command_export(int argc, char **argv)
{
    struct request request = {.target = -1, .weight = -1, .filter = MAPPING_FILTER_NONE};
    int status = EXIT_SUCCESS;
    char **inputs = flags_parse(&export_command, argc, argv, &request, &status);

    if (inputs) {
        status = check_and_export(&request, inputs);
    }
    own_code_finish(&request.own);
    free(request.marks.addresses.items);
    return status;
}

const struct command export_command = {
    .name = "export",
    .summary = "write a timeline, folded stacks, a GPU trace or the memory map",
    .run = command_export,
    .usage = "profshim export --to FORMAT [FLAGS] INPUT...\n\n"
             "perfetto and gpu-trace need a run with PROFSHIM_TRACE=1, and its .trace file beside\n"
             "the profile. A series, live or imported, needs none: perfetto shows it as counters.",
    .operands = "FILE",
    .flags = flags,
};
