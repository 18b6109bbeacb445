#include "tools/analyze/gpu_totals.h"

#include "tools/analyze/paging_cells.h"
#include "tools/support/text.h"

bool call_is_for_gpu(const struct process *process, const struct profile_call *call)
{
    return call_has(call, CALL_MAY_USE_GPU) &&
           !(call_has(call, CALL_MAPS_DATA) &&
             text_equals(process->mapping_basis, MAPPINGS_MODELLED));
}

bool gpu_work_is_transfer(const struct profile_gpu_work *work)
{
    return text_equals(work->kind, "copy") && !text_equals(work->direction, "h2h");
}

bool gpu_work_follows_calls(const struct profile_call *call)
{
    return call->calls_in_capture <= 0 && !call_has(call, CALL_LAUNCHES_GRAPH);
}

static bool has_untimed_work(const struct process *process, int64_t device)
{
    for (size_t i = 0; i < process->gpu_work.count; i++) {
        if (process->gpu_work.items[i].device == device && process->gpu_work.items[i].untimed > 0) {
            return true;
        }
    }
    for (size_t i = 0; i < process->paging.count; i++) {
        const struct profile_paging *paging = &process->paging.items[i];
        if (paging->device == device && paging->untimed > 0 && paging_is_migration(paging)) {
            return true;
        }
    }
    return false;
}

int64_t gpu_idle_ns(const struct process *process, int64_t device)
{
    const struct profile_gpu *gpu = process_gpu(process, device);
    bool has_hidden_work = gpu_records_may_be_missing(process) || process->has_unseen_gpu_work ||
                           process->capture_resumed || has_untimed_work(process, device);

    return has_hidden_work ? MISSING : amount_remainder(gpu->span_ns, gpu->busy_ns);
}

bool gpu_idle_is_charged(const struct process *process)
{
    int64_t idle_ns = 0;
    int64_t charged_ns = 0;
    bool has_span = false;

    if (process->is_filtered) {
        return process->had_charged_idle;
    }
    for (int64_t device = 0; device < (int64_t)process->gpus.count; device++) {
        if (process_gpu(process, device)->span_ns != MISSING) {
            has_span = true;
            idle_ns = amount_sum(idle_ns, gpu_idle_ns(process, device));
        }
    }
    for (size_t i = 0; i < process->gpu_idle.count; i++) {
        charged_ns = amount_sum(charged_ns, process->gpu_idle.items[i].ns);
    }
    return has_span && idle_ns != MISSING && charged_ns == idle_ns;
}

int64_t time_outside_gpu_ns(const struct process *process)
{
    if (process->is_filtered) {
        return process->whole_outside_gpu_ns;
    }
    bool is_charged = gpu_idle_is_charged(process);
    int64_t taken_ns = 0;

    for (size_t i = 0; i < process->gpus.count; i++) {
        const struct profile_gpu *gpu = &process->gpus.items[i];
        int64_t own_ns = is_charged ? gpu->span_ns : gpu->busy_ns;
        taken_ns = own_ns > taken_ns ? own_ns : taken_ns;
    }
    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        taken_ns = amount_sum(taken_ns, amount_or_zero(call->startup_ns));
    }
    return amount_remainder(process->wall_ns, taken_ns);
}

struct cell gpu_idle_blank(const struct process *process)
{
    if (process->gpu_work.count + process->gpu_idle.count == 0) {
        return (struct cell){0};
    }
    return cell_measured(gpu_idle_is_charged(process) ? 0 : MISSING);
}

/* Stored profiles without the GPUs' times have the busiest stream's, which gives an upper bound. */
static int64_t idle_beside_busiest_stream_ns(const struct process *process, int64_t device)
{
    int64_t start_ns = INT64_MAX;
    int64_t end_ns = 0;
    int64_t busy_ns = 0;

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        if (work->device == device) {
            start_ns = work->first_start_ns < start_ns ? work->first_start_ns : start_ns;
            end_ns = amount_larger(end_ns, work->last_end_ns);
            busy_ns = amount_larger(busy_ns, work->untimed > 0 ? MISSING : work->busy_ns);
        }
    }
    return amount_remainder(amount_remainder(end_ns, start_ns), busy_ns);
}

int64_t gpu_longest_idle_ns(const struct process *process)
{
    bool is_known = process->gpu_work.count > 0 && process->gpus.count > 0 &&
                    !gpu_records_may_be_missing(process);
    int64_t idle_ns = is_known ? 0 : MISSING;

    for (int64_t device = 0; device < (int64_t)process->gpus.count && is_known; device++) {
        idle_ns = amount_larger(idle_ns, process_gpu(process, device)->span_ns != MISSING
                                             ? gpu_idle_ns(process, device)
                                             : idle_beside_busiest_stream_ns(process, device));
    }
    return idle_ns;
}

struct gpu_period gpu_period_of(const struct process *process)
{
    struct gpu_period period = {MISSING, MISSING};
    int64_t end_ns = MISSING;

    for (size_t i = 0; i < process->gpus.count; i++) {
        const struct profile_gpu *gpu = &process->gpus.items[i];
        int64_t own_end_ns = amount_sum(gpu->startup_ns, gpu->span_ns);
        if (own_end_ns != MISSING && (end_ns == MISSING || gpu->startup_ns < period.startup_ns)) {
            period.startup_ns = gpu->startup_ns;
        }
        end_ns = own_end_ns > end_ns ? own_end_ns : end_ns;
        period.span_ns = gpu->span_ns > period.span_ns ? gpu->span_ns : period.span_ns;
    }
    period.span_ns = end_ns == MISSING ? period.span_ns : end_ns - period.startup_ns;
    return period;
}

static bool gives_gpu_work(const struct process *process, const struct profile_call *call)
{
    if (call->calls == call->errors) {
        return false;
    }
    /* With no GPU in sight, OpenACC ran on the host. */
    if (call_has(call, CALL_MAPS_DATA)) {
        bool has_gpu = process->gpus.count > 0 || !text_equals(process->gpu_tracing, "off");
        return has_gpu && (call_has(call, CALL_LAUNCHES) || (!call->role && call->bytes != 0));
    }
    return call_has(call, CALL_GIVES_GPU_WORK);
}

static void add_work(struct gpu_total *total, const struct profile_gpu_work *work)
{
    total->has_records = true;
    cell_add(&total->gpu_ns, cell_measured(work->gpu_ns));
    if (gpu_work_is_transfer(work)) {
        cell_add(&total->moved, cell_measured(work->bytes));
    }
    if (work->kernel) {
        bool agrees = !total->kernel || text_equals(total->kernel, work->kernel);
        total->kernel = agrees ? work->kernel : TABLE_SEVERAL;
    }
}

static void fill_without_records(const struct process *process, const struct profile_call *call,
                                 struct gpu_total *total)
{
    total->kernel = call->kernel;
    if (!gives_gpu_work(process, call) || !gpu_records_may_be_missing(process)) {
        return;
    }
    total->gpu_ns = cell_measured(MISSING);
    if (call_has(call, CALL_COPIES) && !text_equals(call->direction, "h2h")) {
        total->moved = cell_measured(gpu_work_follows_calls(call) ? call->bytes : MISSING);
    } else if (call_has(call, CALL_MAPS_DATA | CALL_LAUNCHES_GRAPH)) {
        total->moved = cell_measured(MISSING);
    }
}

static struct gpu_total *total_of(const struct process *process, struct gpu_total *totals,
                                  int64_t call)
{
    return &totals[call == MISSING ? process->calls.count : (size_t)call];
}

static void add_migrations(const struct process *process, struct gpu_total *totals)
{
    bool are_unknown = paging_is_unknown(process);

    for (size_t i = 0; i < process->kernel_paging.count; i++) {
        const struct profile_kernel_paging *part = &process->kernel_paging.items[i];
        int64_t call = process->gpu_work.items[part->work].call;
        if (paging_is_migration(&process->paging.items[part->paging])) {
            cell_add(&total_of(process, totals, call)->moved, cell_measured(part->value));
        }
    }
    for (size_t i = 0; i < process->calls.count && are_unknown; i++) {
        const struct profile_call *call = &process->calls.items[i];
        if (call_has(call, CALL_LAUNCHES | CALL_LAUNCHES_GRAPH) && gives_gpu_work(process, call)) {
            totals[i].moved = cell_measured(MISSING);
        }
    }
}

static void add_idle_time(const struct process *process, struct gpu_total *totals)
{
    struct cell blank = gpu_idle_blank(process);

    for (size_t i = 0; i < process->calls.count; i++) {
        if (call_has(&process->calls.items[i], CALL_IS_API)) {
            totals[i].idle_ns = blank;
        }
    }
    for (size_t i = 0; i < process->gpu_idle.count && blank.state == CELL_VALUE; i++) {
        const struct profile_gpu_idle *idle = &process->gpu_idle.items[i];
        if (process_idle_call(process, idle)) {
            cell_add(&totals[idle->call].idle_ns, cell_measured(idle->ns));
        }
    }
}

struct gpu_total *gpu_totals_of(const struct process *process)
{
    size_t count = process->calls.count;
    struct gpu_total *totals = memory_allocate(count + 1, sizeof *totals);

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        add_work(total_of(process, totals, work->call), work);
    }
    add_migrations(process, totals);
    add_idle_time(process, totals);
    /* A region comes before the calls inside it, so this has each complete before passing it on. */
    for (size_t i = count; i-- > 0;) {
        const struct profile_call *call = &process->calls.items[i];
        if (call_has(call, CALL_IS_API) && !totals[i].has_records) {
            fill_without_records(process, call, &totals[i]);
        }
        if (call->region != MISSING) {
            cell_add(&totals[call->region].gpu_ns, totals[i].gpu_ns);
        }
    }
    return totals;
}
