#include "tools/analyze/own_lines.h"

#include "tools/analyze/site_numbers.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

bool frame_is_api_time(const struct profile_frame *frame)
{
    return text_equals(frame->function, IN_CUDA_CALLS) ||
           text_equals(frame->function, IN_OPENACC_CALLS);
}

bool frame_is_a_place(const struct profile_frame *frame)
{
    return frame && frame->function && frame->function[0] != '[';
}

/* A row such as [libblas.so.3] is the module as a whole. */
static const char *module_of(struct pool *pool, const struct profile_frame *frame)
{
    const char *name = frame->function;

    return frame->module || !text_starts_with(name, "[") || !text_ends_with(name, "]")
               ? frame->module
               : pool_format(pool, "%.*s", (int)strlen(name) - 2, name + 1);
}

/* Without debug information, the user's code is the module in which the thread began. */
static bool is_own(const struct profile_frame *frame, const char *module,
                   const struct profile_frame *caller)
{
    return frame->file || !frame_is_a_place(caller) || frame_is_api_time(frame) ||
           text_equals(frame->function, OWN_TIME) ||
           (!caller->file && text_equals(module, caller->module));
}

struct own_line *own_lines_of(const struct process *process, struct pool *pool)
{
    struct own_line *lines = memory_allocate(process->paths.count, sizeof *lines);
    size_t *sites = site_numbers_of(process);

    for (size_t i = 0; i < process->paths.count; i++) {
        int64_t parent = process->paths.items[i].parent;
        const struct profile_frame *frame = process_frame_of(process, (int64_t)i);
        const char *module = module_of(pool, frame);
        if (parent != MISSING && text_ends_with(frame->function, IN_OPENMP_WORKERS)) {
            lines[i] = lines[parent];
        } else if (parent == MISSING ||
                   is_own(frame, module, process_frame_of(process, lines[parent].path))) {
            lines[i] = (struct own_line){.path = (int64_t)i, .site = sites[i]};
        } else {
            lines[i] = lines[parent];
            if (!lines[i].callee) {
                lines[i].library = module;
                lines[i].callee = frame->function;
            }
        }
    }
    free(sites);
    return lines;
}

static struct own_line with_callee(struct own_line line, const char *library, const char *callee)
{
    return line.callee ? line : (struct own_line){line.path, line.site, library, callee};
}

struct own_line own_line_of_sample(const struct own_line *lines,
                                   const struct profile_sample *sample)
{
    return with_callee(lines[sample->path], sample->library, sample->callee);
}

struct own_line own_line_of_blocking(const struct own_line *lines,
                                     const struct profile_blocking *blocking)
{
    return with_callee(lines[blocking->path], blocking->library, blocking->callee);
}
