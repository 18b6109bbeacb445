/* The rules on what a line's thread was doing: sleeping, calling a library, or taking faults. */
#include "tools/analyze/findings/rules.h"
#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/own_lines.h"
#include "tools/analyze/wall_shares.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <stdlib.h>

enum {
    /* Less than either is chance, or not worth anyone's time. */
    LEAST_NS = 50 * 1000 * 1000,
    LEAST_SAMPLES = 10,
    /* Memory that was faulted in this many times over has been given back in between. */
    REFAULT_FACTOR = 2,
};

#define FREEING "@(free|cfree|munmap|realloc|madvise|operator delete*|*::~*|*deallocate*)"
#define ALLOCATING "@(malloc|calloc|posix_memalign|aligned_alloc|operator new*)"

/* Functions that are known well enough to give advice on. */
struct family {
    const char *pattern;
    const char *remedy;
    /* Optional: the remedy if most of the time is the kernel's. */
    const char *system_remedy;
    /* Inside another library, such as MPI, the remedy would not be the user's to apply. */
    bool must_be_called_directly;
    bool is_for_main_thread;
    bool is_for_files;
    /* If set, it needs this share of the run instead of the rule's. */
    int64_t threshold;
};

/* Waits for a thread, a child, a pipe or the network are left out: the cause is at the other end.
 */
static const struct family sleeps[] = {
    {.pattern = "?(u|nano|clock_nano|thrd_)sleep",
     .remedy = "Sleep less, or wait for the event itself",
     .must_be_called_directly = true,
     .is_for_main_thread = true},
    {.pattern = "@(fsync|fdatasync|msync|sync|syncfs)",
     .remedy = "Sync once, after the last write"},
    {.pattern = "?(p)write?(v)?(64)",
     .remedy = "Write less, or let another thread write while this one works",
     .is_for_files = true},
    {.pattern = "?(p)read?(v)?(64)",
     .remedy = "Read less, or read ahead in another thread",
     .is_for_files = true},
    {.pattern = "@(open?(at)?(64)|close)", .remedy = "Open each file once, and keep it open"},
    {.pattern = "pthread_mutex_lock",
     .remedy = "Hold the lock for less time, or give each thread its own data",
     .must_be_called_directly = true},
    {0},
};

static const struct family costly_functions[] = {
    {.pattern = "?(std::)pow?(f|l|<*)",
     .remedy =
         "Multiply if the exponent is a small whole number; otherwise compute it once, or use "
         "a short series if its argument varies little"},
    {.pattern = "?(std::)@(exp?(2|m1)|log?(2|10|1p)|?(a)@(sin|cos|tan)?(h)|atan2|sincos|cbrt|hypot|"
                "erf?(c))?(f|l|<*)",
     .remedy = "Compute it once if its argument repeats, or approximate it for the range at hand. "
               "-ffast-math helps only if the loop then vectorises"},
    {.pattern = "@(" ALLOCATING "|free|realloc|operator delete*)",
     .remedy = "Allocate once, before the loop, and reuse the memory"},
    {.pattern =
         "@(?(v)?(f|s|sn)printf|?(v)?(f|s)scanf|ato[fil]|strto@(d|f|l|ul|ll|ull)|std::sto[dfil]|"
         "std::*stream*::@(operator<<|operator>>|_M_insert|_M_extract)*|_gfortran_transfer_*)",
     .remedy = "Convert fewer numbers to or from text: use a binary format, or convert by hand",
     .system_remedy =
         "Most of that is the kernel's: flush less often, and write '\\n' for std::endl"},
    {.pattern = "std::@(endl|flush)*", .remedy = "Write '\\n' instead, which does not flush"},
    {.pattern = "@(rand|random)",
     .remedy = "It takes a lock for each number; use a generator of the thread's own"},
    {.pattern = "@(strlen|strcat)", .remedy = "Keep the length, instead of finding it again"},
    /* A sound loop also spends a little there, waiting for its last thread. */
    {.pattern = "@(GOMP_@(parallel|barrier|loop_end)*|__kmpc_@(fork_call|barrier))",
     .remedy = "Threads are started or wait for each other here. Give each region more work, share "
               "it evenly, or use fewer threads",
     .threshold = 25},
    {0},
};

/* One line's time in one function. */
struct call_time {
    size_t site;
    const char *callee;
    const struct family *family;
    int64_t count;
    int64_t ns;
    int64_t system_ns;
    /* Its part of the wall time. */
    int64_t wall_ns;
};

struct call_times {
    LIST(struct call_time) list;
    struct interner keys;
    struct wall_shares wall;
};

struct churn {
    int64_t wall_ns;
    /* The line that faults most, and the one that spends most on giving memory back. */
    const struct profile_frame *faulting;
    const struct profile_frame *freeing;
};

static const struct family *family_of(const struct family *families, const char *name)
{
    while (families->pattern && !text_matches(name, families->pattern)) {
        families++;
    }
    return families->pattern ? families : NULL;
}

/* `name` tells its family, which is looked up only once. */
static struct call_time *find_call(struct call_times *times, struct own_line own,
                                   const struct family *families, const char *name)
{
    interner_add_number(&times->keys, (int64_t)own.site);
    interner_add_text(&times->keys, own.callee);
    interner_add_text(&times->keys, name);
    size_t number = interner_finish_key(&times->keys);
    if (number == times->list.count) {
        *LIST_PUSH(times->list) = (struct call_time){
            .site = own.site, .callee = own.callee, .family = family_of(families, name)};
    }
    return &times->list.items[number];
}

/* Returns the call's number among the wall shares. */
static size_t count_call(struct call_times *times, struct call_time *call, int64_t count,
                         int64_t ns)
{
    call->count = amount_sum(call->count, count);
    call->ns = amount_sum(call->ns, ns);
    return (size_t)(call - times->list.items);
}

static bool is_notable(const struct review *review, int64_t ns, int64_t percent)
{
    return ns >= LEAST_NS && ns / percent >= review->process->wall_ns / 100;
}

static void check_blocked(const struct review *review, void *facts, int64_t threshold,
                          struct finding *finding)
{
    const struct call_time *call = facts;

    /* That rule says more about the same wait. */
    for (size_t i = 0; i < review->findings.count; i++) {
        const struct finding *other = &review->findings.items[i];
        if (other->site == finding->site && text_equals(other->rule, "gpu-starved")) {
            return;
        }
    }
    if (is_notable(review, call->wall_ns, threshold)) {
        finding->problem =
            pool_format(review->pool, "This line waited in %s%s", call->callee,
                        call->count > 1 ? pool_format(review->pool, ", %s times",
                                                      units_count(review->pool, call->count))
                                        : "");
        finding->remedy = call->family->remedy;
        finding->saves_ns = cell_measured(call->wall_ns);
    }
}

static void check_library_call(const struct review *review, void *facts, int64_t threshold,
                               struct finding *finding)
{
    const struct call_time *call = facts;

    threshold = call->family->threshold ? call->family->threshold : threshold;
    if (is_notable(review, call->wall_ns, threshold) && call->count >= LEAST_SAMPLES) {
        finding->problem = pool_format(review->pool, "This line spent %s of CPU time in %s",
                                       units_time(review->pool, call->ns), call->callee);
        finding->remedy = call->family->system_remedy && call->system_ns > call->ns / 2
                              ? call->family->system_remedy
                              : call->family->remedy;
        finding->saves_ns = cell_measured(call->wall_ns);
    }
}

static void check_churn(const struct review *review, void *facts, int64_t threshold,
                        struct finding *finding)
{
    const struct churn *churn = facts;
    const struct process *process = review->process;
    struct pool *pool = review->pool;

    if (process->peak_resident_bytes <= 0 ||
        process->faulted_bytes / REFAULT_FACTOR < process->peak_resident_bytes) {
        return;
    }
    /* Each page has to be faulted in once. */
    int64_t ns = amount_scaled(churn->wall_ns, process->faulted_bytes,
                               process->faulted_bytes - process->peak_resident_bytes);
    if (is_notable(review, ns, threshold)) {
        finding->saves_ns = cell_measured(ns);
        finding->problem = pool_format(
            pool,
            "Memory freed here goes back to the kernel, and is faulted in again, most at %s: "
            "%s in all, though never more than %s was in use",
            units_place(pool, churn->faulting), units_bytes(pool, process->faulted_bytes),
            units_bytes(pool, process->peak_resident_bytes));
    }
}

static const struct rule blocked_rules[] = {{"blocked", 5, NULL, check_blocked}, {0}};
static const struct rule library_rules[] = {{"hot-library-call", 5, NULL, check_library_call}, {0}};
static const struct rule churn_rules[] = {
    {"page-fault-churn", 5,
     "Allocate once and reuse it, or run with MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=4000000000",
     check_churn},
    {0},
};

/*
 * For each site, and last for all together: the host's time that can matter. It costs nothing while
 * the GPU has work, so that is the time outside the GPU's span, and the site's part of its gaps.
 */
static int64_t *time_without_gpu_work(const struct review *review, const struct own_line *lines)
{
    const struct process *process = review->process;
    size_t count = process->frames.count;
    int64_t *ns = pool_allocate(review->pool, count + 1, sizeof *ns);
    bool is_charged = gpu_idle_is_charged(process);
    int64_t outside_ns = time_outside_gpu_ns(process);

    for (size_t site = 0; site <= count; site++) {
        ns[site] = outside_ns;
    }
    for (size_t i = 0; i < process->gpu_idle.count && is_charged; i++) {
        const struct profile_gpu_idle *idle = &process->gpu_idle.items[i];
        int64_t path = process_idle_path(process, idle);
        if (path != MISSING && idle->call == MISSING) {
            ns[lines[path].site] = amount_sum(ns[lines[path].site], idle->ns);
            ns[count] = amount_sum(ns[count], idle->ns);
        }
    }
    return ns;
}

static void review_calls(struct review *review, struct call_times *times, const struct rule *rules,
                         const int64_t *most_ns)
{
    for (size_t i = 0; i < times->list.count; i++) {
        struct call_time *call = &times->list.items[i];
        const struct profile_frame *site = &review->process->frames.items[call->site];
        if (call->family && frame_is_a_place(site)) {
            call->wall_ns =
                amount_smaller(wall_shares_saving_ns(&times->wall, i), most_ns[call->site]);
            review_site(review, rules, site, call);
        }
    }
    free(times->list.items);
    interner_free(&times->keys);
    wall_shares_free(&times->wall);
}

/* A line's blocked time also has the wait for a CPU after waking, and this has not. */
static int64_t sleep_of(const struct profile_thread *thread)
{
    int64_t ns = amount_remainder(thread->wall_ns, amount_sum(thread->cpu_ns, thread->runnable_ns));

    return ns == MISSING ? INT64_MAX : ns;
}

/*
 * Another thread's sleep holds the run up only while the main thread waits for it. So it counts no
 * more than that, and than the time in which no thread was working.
 */
static void review_sleep(struct review *review, const struct own_line *lines,
                         const int64_t *exposed_ns)
{
    const struct process *process = review->process;
    struct call_times times = {.wall = {.process = process}};
    int64_t *slack = wall_slack_of_threads(process);
    int64_t *asleep = process_blocked_ns_of_threads(process);
    int64_t main_waits_ns = 0;

    for (size_t i = 0; i < process->blocking.count; i++) {
        const struct profile_blocking *blocking = &process->blocking.items[i];
        if (blocking->thread != MISSING && process->threads.items[blocking->thread].is_main &&
            blocking_waits_for_thread(blocking)) {
            main_waits_ns = amount_sum(main_waits_ns, blocking->ns);
        }
    }
    for (size_t i = 0; i < process->blocking.count; i++) {
        const struct profile_blocking *blocking = &process->blocking.items[i];
        struct call_time *call =
            find_call(&times, own_line_of_blocking(lines, blocking), sleeps, blocking->api);
        int64_t thread = blocking->thread;
        if (thread == MISSING || !call->family ||
            (call->family->is_for_files && !blocking->is_on_file) ||
            (call->family->must_be_called_directly && lines[blocking->path].callee) ||
            (call->family->is_for_main_thread && !process->threads.items[thread].is_main)) {
            continue;
        }
        int64_t most_ns = amount_smaller(amount_smaller(slack[thread], asleep[thread]),
                                         sleep_of(&process->threads.items[thread]));
        most_ns = process->threads.items[thread].is_main ? most_ns
                                                         : amount_smaller(most_ns, main_waits_ns);
        wall_shares_add(&times.wall, count_call(&times, call, blocking->count, blocking->ns),
                        thread, amount_scaled(blocking->ns, asleep[thread], most_ns));
    }
    review_calls(review, &times, blocked_rules, exposed_ns);
    free(asleep);
    free(slack);
}

static void review_library_calls(struct review *review, const struct own_line *lines,
                                 const int64_t *exposed_ns)
{
    const struct process *process = review->process;
    struct call_times times = {.wall = {.process = process}};

    for (size_t i = 0; i < process->samples.count; i++) {
        const struct profile_sample *sample = &process->samples.items[i];
        struct own_line own = own_line_of_sample(lines, sample);
        /* The kernel's part of giving memory back is page-fault-churn's. */
        int64_t ns =
            sample->system_ns > 0 && text_matches(own.callee, "@(" FREEING "|" ALLOCATING ")")
                ? amount_remainder(sample->cpu_ns, sample->system_ns)
                : sample->cpu_ns;
        if (own.callee && ns > 0) {
            struct call_time *call = find_call(&times, own, costly_functions, own.callee);
            call->system_ns = amount_sum(call->system_ns, sample->system_ns);
            wall_shares_add_cpu(&times.wall, count_call(&times, call, sample->samples, ns),
                                sample->thread, ns);
        }
    }
    review_calls(review, &times, library_rules, exposed_ns);
}

static const struct profile_frame *costliest(const struct process *process, const int64_t *ns)
{
    const struct profile_frame *found = NULL;
    int64_t most_ns = 0;

    for (size_t i = 0; i < process->frames.count; i++) {
        if (ns[i] > most_ns && frame_is_a_place(&process->frames.items[i])) {
            most_ns = ns[i];
            found = &process->frames.items[i];
        }
    }
    return found;
}

/* Time in the kernel is a page fault's unless the line was in a function that makes system calls.
 */
static void review_faults(struct review *review, const struct own_line *lines,
                          const int64_t *exposed_ns)
{
    const struct process *process = review->process;
    int64_t *faulting_ns = memory_allocate(process->frames.count, sizeof *faulting_ns);
    int64_t *freeing_ns = memory_allocate(process->frames.count, sizeof *freeing_ns);
    struct wall_shares wall = {.process = process};

    for (size_t i = 0; i < process->samples.count; i++) {
        const struct profile_sample *sample = &process->samples.items[i];
        struct own_line own = own_line_of_sample(lines, sample);
        if (sample->system_ns <= 0 || !frame_is_a_place(&process->frames.items[own.site])) {
            continue;
        }
        bool frees = text_matches(own.callee, FREEING);
        if (frees || !sample->callee ||
            text_matches(sample->callee,
                         "@(mem@(set|cpy|move)|std::@(vector|fill|copy)*|" ALLOCATING ")")) {
            int64_t *sum = frees ? &freeing_ns[own.site] : &faulting_ns[own.site];
            *sum = amount_sum(*sum, sample->system_ns);
            wall_shares_add_cpu(&wall, 0, sample->thread, sample->system_ns);
        }
    }
    struct churn churn = {
        amount_smaller(wall_shares_saving_ns(&wall, 0), exposed_ns[process->frames.count]),
        costliest(process, faulting_ns), costliest(process, freeing_ns)};
    if (churn.faulting && churn.freeing) {
        review_site(review, churn_rules, churn.freeing, &churn);
    }
    wall_shares_free(&wall);
    free(faulting_ns);
    free(freeing_ns);
}

void findings_in_host_time(struct review *review)
{
    if (review->process->wall_ns == MISSING) {
        return;
    }
    struct own_line *lines = own_lines_of(review->process, review->pool);
    const int64_t *exposed_ns = time_without_gpu_work(review, lines);
    review_sleep(review, lines, exposed_ns);
    review_library_calls(review, lines, exposed_ns);
    review_faults(review, lines, exposed_ns);
    free(lines);
}
