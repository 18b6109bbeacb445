/* `nsys stats -o run` writes a file for each table. This makes one process of them. */
#include "tools/import/combine.h"
#include "tools/import/formats.h"
#include "tools/import/nvidia/run.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

enum part {
    PART_CALLS = 1,
    PART_RANGES = 2,
    PART_OPENACC = 4,
    PART_KERNELS = 8,
    PART_COPY_TIMES = 16,
    PART_COPY_SIZES = 32,
    PART_COPIES = PART_COPY_TIMES | PART_COPY_SIZES,
};

static bool is_nsys(const struct process *process)
{
    return text_equals(process->imported_from, nsys_stats_importer.name);
}

/* nsys adds a report's options to its file's name. */
static const char *after_options(const char *text)
{
    static const char *const options[] = {"_nvtx-name", "_base", "_mangled"};

    for (size_t i = 0; i < COUNT_OF(options); i++) {
        text += text_starts_with(text, options[i]) ? strlen(options[i]) : 0;
    }
    return text;
}

const char *nsys_run_name(struct pool *pool, const struct process *process)
{
    /* As they are named since 2023, and before. */
    static const char *const reports[] = {
        "cuda_api_sum",
        "cuda_api_gpu_sum",
        "cuda_gpu_kern_sum",
        "cuda_gpu_kern_gb_sum",
        "cuda_gpu_mem_time_sum",
        "cuda_gpu_mem_size_sum",
        "cuda_gpu_sum",
        "nvtx_sum",
        "nvtx_pushpop_sum",
        "openacc_sum",
        "cudaapisum",
        "apigpusum",
        "gpukernsum",
        "gpumemtimesum",
        "gpumemsizesum",
        "gpusum",
        "nvtxsum",
        "nvtxppsum",
        "openaccsum",
    };

    for (size_t i = 0; is_nsys(process) && process->input && i < COUNT_OF(reports); i++) {
        const char *report = strstr(basename(process->input), reports[i]);
        if (report) {
            return pool_format(pool, "%.*s*%s", (int)(report - process->input), process->input,
                               after_options(report + strlen(reports[i])));
        }
    }
    return NULL;
}

static unsigned part_of_call(const struct profile_call *call)
{
    if (text_equals(call->kind, "region")) {
        return PART_RANGES;
    }
    return text_equals(call->kind, "cuda") ? PART_CALLS : PART_OPENACC;
}

static unsigned parts_of_copy(bool has_time, int64_t bytes)
{
    return (has_time ? PART_COPY_TIMES : 0) | (bytes != MISSING ? PART_COPY_SIZES : 0);
}

static unsigned parts_of(const struct process *process)
{
    unsigned parts = 0;

    for (size_t i = 0; i < process->calls.count; i++) {
        parts |= part_of_call(&process->calls.items[i]);
    }
    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        parts |= work->kernel ? PART_KERNELS : parts_of_copy(work->untimed == 0, work->bytes);
    }
    for (size_t i = 0; i < process->paging.count; i++) {
        const struct profile_paging *paging = &process->paging.items[i];
        parts |= parts_of_copy(paging->untimed == 0, paging->value);
    }
    return parts;
}

/* Where the calls are known, they tell whether there was such work. */
static bool lacks(const struct process *process, unsigned part, const char *giving_call)
{
    unsigned parts = is_nsys(process) ? parts_of(process) : part;
    bool may_have_had = !(parts & PART_CALLS);

    for (size_t i = 0; i < process->calls.count && !(parts & part); i++) {
        may_have_had |= text_contains(process->calls.items[i].api, giving_call);
    }
    return !(parts & part) && may_have_had;
}

bool nsys_lacks_kernels(const struct process *process)
{
    return lacks(process, PART_KERNELS, "Launch");
}

bool nsys_lacks_copies(const struct process *process)
{
    return lacks(process, PART_COPIES, "Memcpy");
}

bool nsys_lacks_faults(const struct process *process)
{
    return is_nsys(process) && (process->paging_seen || nsys_lacks_copies(process));
}

static void join_calls(struct process *whole, const struct process *part, unsigned wanted)
{
    if (whole->paths.count == 0 && part->paths.count > 0) {
        *LIST_PUSH(whole->frames) = part->frames.items[0];
        *LIST_PUSH(whole->paths) = part->paths.items[0];
    }
    for (size_t i = 0; i < part->calls.count; i++) {
        const struct profile_call *call = &part->calls.items[i];
        if (part_of_call(call) & wanted) {
            *LIST_PUSH(whole->calls) = *call;
        }
    }
}

static void join_work(struct process *whole, const struct profile_gpu_work *work)
{
    for (size_t i = 0; i < whole->gpu_work.count && !work->kernel; i++) {
        struct profile_gpu_work *own = &whole->gpu_work.items[i];
        if (text_equals(own->kind, work->kind) && text_equals(own->direction, work->direction)) {
            struct profile_gpu_work timed = own->untimed == 0 ? *own : *work;
            *own = own->bytes != MISSING ? *own : *work;
            own->gpu_ns = timed.gpu_ns;
            own->untimed = timed.untimed;
            return;
        }
    }
    *LIST_PUSH(whole->gpu_work) = *work;
}

static void join_paging(struct process *whole, const struct profile_paging *paging)
{
    whole->paging_seen = true;
    for (size_t i = 0; i < whole->paging.count; i++) {
        struct profile_paging *own = &whole->paging.items[i];
        if (text_equals(own->event, paging->event)) {
            struct profile_paging timed = own->untimed == 0 ? *own : *paging;
            *own = own->value != MISSING ? *own : *paging;
            own->ns = timed.ns;
            own->untimed = timed.untimed;
            return;
        }
    }
    *LIST_PUSH(whole->paging) = *paging;
}

/* The file of the calls has said that there are no kernels. */
static void join_notes(struct process *whole, const struct process *part)
{
    bool has_kernels = parts_of(whole) & PART_KERNELS;
    size_t kept = 0;

    for (size_t i = 0; i < part->notes.count; i++) {
        *LIST_PUSH(whole->notes) = part->notes.items[i];
    }
    for (size_t i = 0; i < whole->notes.count; i++) {
        if (!has_kernels || !text_equals(whole->notes.items[i].text, NVIDIA_NO_KERNELS)) {
            whole->notes.items[kept++] = whole->notes.items[i];
        }
    }
    whole->notes.count = kept;
}

/* Only what is new, since cuda_gpu_sum has the kernels of cuda_gpu_kern_sum again, for instance. */
static void join(struct process *whole, const struct process *part)
{
    unsigned wanted = ~parts_of(whole);

    join_calls(whole, part, wanted);
    for (size_t i = 0; i < part->gpu_work.count; i++) {
        if (!part->gpu_work.items[i].kernel || (wanted & PART_KERNELS)) {
            join_work(whole, &part->gpu_work.items[i]);
        }
    }
    for (size_t i = 0; i < part->paging.count; i++) {
        join_paging(whole, &part->paging.items[i]);
    }
    join_notes(whole, part);
    if (text_equals(whole->gpu_tracing, "off") || text_equals(part->gpu_tracing, "partial")) {
        whole->gpu_tracing = part->gpu_tracing;
    }
}

static void note_gaps(struct process *process)
{
    static const char note[] = "copies are n/a, and not in the GPU's time: there is no table of "
                               "them; `nsys stats` calls it cuda_gpu_mem_time_sum";
    bool is_noted = false;

    for (size_t i = 0; i < process->notes.count; i++) {
        is_noted |= text_equals(process->notes.items[i].text, note);
    }
    if (!is_noted && nsys_lacks_copies(process) && !nsys_lacks_kernels(process)) {
        LIST_PUSH(process->notes)->text = note;
    }
}

/* Runs that were appended to one file could not be matched with those of the others. */
static bool is_alone_in_its_file(const struct profile *profile, size_t position)
{
    const struct process *process = &profile->processes.items[position];

    return (position == 0 || process[-1].input != process->input) &&
           (position + 1 == profile->processes.count || process[1].input != process->input);
}

void combine_nsys_files(struct profile *profile)
{
    struct interner names = {0};
    LIST(size_t) firsts = {0};
    bool *is_joined = memory_allocate(profile->processes.count, sizeof *is_joined);

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *part = &profile->processes.items[i];
        const char *name = nsys_run_name(&profile->pool, part);
        if (!name || !is_alone_in_its_file(profile, i)) {
            continue;
        }
        interner_add_text(&names, name);
        size_t run = interner_finish_key(&names);
        if (run >= firsts.count) {
            *LIST_PUSH(firsts) = i;
            continue;
        }
        struct process *whole = &profile->processes.items[firsts.items[run]];
        join(whole, part);
        whole->program = text_as_utf8(&profile->pool, basename(name));
        is_joined[i] = true;
    }
    combine_remove(profile, is_joined);
    for (size_t i = 0; i < profile->processes.count; i++) {
        note_gaps(&profile->processes.items[i]);
    }
    free(is_joined);
    free(firsts.items);
    interner_free(&names);
}
