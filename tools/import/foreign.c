#include "tools/import/foreign.h"

#include "tools/profile/schema.h"
#include "tools/support/text.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define NOT_READ ", which profshim does not read; "
#define NSIGHT_COMPUTE                                                                             \
    "this is from Nsight Compute (ncu)" NOT_READ                                                   \
    "`profshim run --gpu-metrics` collects such counters, and `nsys stats` can be imported"
#define RUN_OPENACC "run the program under `profshim run`, which measures each OpenACC directive"
#define ACC_NOTIFY "this is a log of NV_ACC_NOTIFY (PGI_ACC_NOTIFY)" NOT_READ RUN_OPENACC
#define PERF_METRICS                                                                               \
    "this is perf stat's table of metrics (--topdown or --metric-only)" NOT_READ                   \
    "import the counts that plain `perf stat` or `perf stat -M TopdownL1` gives"
#define GZIP_MARK "\x1f\x8b"

enum {
    START_BYTES = 4096
};

static const char *format_of_json(const char *start)
{
    if (start[strspn(start, BYTE_ORDER_MARK " \t\r\n")] != '{' ||
        text_contains(start, "\"" PROFILE_FORMAT_NAME "\"")) {
        return NULL;
    }
    if (text_contains(start, "\"schemaVersion\"") &&
        (text_contains(start, "\"deviceProperties\"") || text_contains(start, "\"traceEvents\""))) {
        return "this is a trace of PyTorch's profiler (Kineto)" NOT_READ
               "open it in ui.perfetto.dev, or run the script under `profshim run`";
    }
    if (text_contains(start, "\"traceEvents\"")) {
        return "this is a Chrome trace" NOT_READ
               "open it in ui.perfetto.dev, or run the program under `profshim run`";
    }
    return NULL;
}

static const char *format_inside_gzip(int descriptor)
{
    char start[START_BYTES + 1] = "";

    lseek(descriptor, 0, SEEK_SET);
    gzFile file = memory_or_die(gzdopen(dup(descriptor), "rb"));
    gzread(file, start, START_BYTES);
    gzclose(file);
    return format_of_json(start);
}

const char *foreign_format_of_start(int descriptor)
{
    /* Also bzip2, xz, zstd and zip. */
    static const char *const compressed[] = {GZIP_MARK, "BZh9", "\3757zXZ", "\x28\xb5\x2f\xfd",
                                             "PK\3\4"};
    char start[START_BYTES + 1] = "";

    if (pread(descriptor, start, START_BYTES, 0) <= (ssize_t)strlen("NVR")) {
        return NULL;
    }
    const char *inside = text_starts_with(start, GZIP_MARK) ? format_inside_gzip(descriptor) : NULL;
    for (size_t i = 0; i < COUNT_OF(compressed); i++) {
        if (text_starts_with(start, compressed[i])) {
            return inside ? inside : "it is compressed; unpack it, or pipe it in and name it -";
        }
    }
    if (text_equals(start, "NVR")) {
        return NSIGHT_COMPUTE;
    }
    if (text_starts_with(start, "PERFILE2")) {
        return "this is a perf.data file" NOT_READ
               "`profshim run` takes such samples, and the text of `perf stat` can be imported";
    }
    return format_of_json(start);
}

static const char *format_of_line(const char *line)
{
    /* A line must have both parts, in any case. */
    static const char *const signs[][3] = {
        {"==PROF== ", "", NSIGHT_COMPUTE},
        {"Metric Name", "Metric Unit", NSIGHT_COMPUTE},
        {"\"Process Name\",\"Host Name\"", "\"Kernel Name\"", NSIGHT_COMPUTE},
        {"Accelerator Kernel Timing data", "",
         "this is the summary of NV_ACC_TIME (PGI_ACC_TIME)" NOT_READ RUN_OPENACC},
        {"load CUDA data ", "file=", ACC_NOTIFY},
        {"launch CUDA kernel ", "file=", ACC_NOTIFY},
        {"retiring", "frontend", PERF_METRICS},
        {"CorrId", "Duration",
         "this is a trace from `nsys stats`" NOT_READ
         "import its summaries, or what `nsys export --type sqlite` writes"},
        {"\"Total Time (",
         "\":", "this is the JSON of `nsys stats`" NOT_READ "ask it for `--format csv`"},
        {"Self CPU %", "CPU total",
         "this is a table of PyTorch's profiler" NOT_READ "run the script under `profshim run`"},
    };

    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strcasestr(line, signs[i][0]) && strcasestr(line, signs[i][1])) {
            return signs[i][2];
        }
    }
    return NULL;
}

const char *foreign_format_of_lines(struct lines *lines, int64_t *line_number)
{
    const char *format = NULL;

    lines_rewind(lines);
    for (struct line line; !format && lines_next(lines, &line);) {
        format = format_of_line(line.text);
        *line_number = line.number;
    }
    return format;
}
