#include "tools/analyze/wall_shares.h"

#include "tools/support/text.h"

#include <math.h>
#include <stdlib.h>

enum {
    IDLE_THREAD_DIVISOR = 1000
};

static void add(struct wall_shares *shares, size_t number, int64_t thread, double ns)
{
    if (ns <= 0) {
        return;
    }
    while (shares->shares.count <= number) {
        LIST_PUSH(shares->shares);
    }
    interner_add_number(&shares->pairs, (int64_t)number);
    interner_add_number(&shares->pairs, thread);
    size_t pair = interner_finish_key(&shares->pairs);
    if (pair == shares->pair_ns.count) {
        LIST_PUSH(shares->pair_ns);
    }
    struct wall_share *share = &shares->shares.items[number];
    double before = shares->pair_ns.items[pair];
    double after = shares->pair_ns.items[pair] += ns;
    share->sum_ns += ns;
    share->sum_of_squares += after * after - before * before;
    share->has_main_thread |= thread != MISSING && shares->process->threads.items[thread].is_main;
}

/* The wait for a CPU after a sleep is in the blocked time already. */
static double *find_slowdowns(const struct process *process)
{
    double *slowdowns = memory_allocate(process->threads.count, sizeof *slowdowns);
    int64_t *blocked_ns = process_blocked_ns_of_threads(process);

    for (size_t i = 0; i < process->threads.count; i++) {
        const struct profile_thread *thread = &process->threads.items[i];
        double awake_ns = fmin((double)thread->cpu_ns + (double)thread->runnable_ns,
                               (double)thread->wall_ns - (double)blocked_ns[i]);
        slowdowns[i] = thread->cpu_ns > 0 ? fmax(awake_ns / (double)thread->cpu_ns, 1) : 1;
    }
    free(blocked_ns);
    return slowdowns;
}

void wall_shares_add_cpu(struct wall_shares *shares, size_t number, int64_t thread, int64_t ns)
{
    if (!shares->slowdowns) {
        shares->slowdowns = find_slowdowns(shares->process);
    }
    add(shares, number, thread, (double)ns * (thread == MISSING ? 1 : shares->slowdowns[thread]));
}

void wall_shares_add(struct wall_shares *shares, size_t number, int64_t thread, int64_t ns)
{
    add(shares, number, thread, (double)ns);
}

/* The most that worked at once. One that lives through the run and hardly runs is not among them.
 */
static int64_t peak_working_threads(const struct process *process)
{
    int64_t count = process->peak_threads;

    for (size_t i = 0; i < process->threads.count && count > 1; i++) {
        const struct profile_thread *thread = &process->threads.items[i];
        count -= !thread->is_main && thread->threads == 1 &&
                 thread->wall_ns > process->wall_ns / 2 &&
                 thread->cpu_ns < thread->wall_ns / IDLE_THREAD_DIVISOR;
    }
    return count;
}

int64_t wall_shares_ns(struct wall_shares *shares, size_t number)
{
    const struct process *process = shares->process;

    if (number >= shares->shares.count || shares->shares.items[number].sum_ns == 0) {
        return 0;
    }
    const struct wall_share *share = &shares->shares.items[number];
    /* The number of threads if they share it evenly, and nearer to 1 the more one of them has. */
    double side_by_side = share->sum_ns * share->sum_ns / share->sum_of_squares;
    shares->peak_threads =
        shares->peak_threads ? shares->peak_threads : peak_working_threads(process);
    if (shares->peak_threads > 0) {
        side_by_side = fmin(side_by_side, (double)(shares->peak_threads - !share->has_main_thread));
    }
    double ns = share->sum_ns / fmax(side_by_side, 1);
    int64_t most_ns = process->wall_ns == MISSING ? INT64_MAX : process->wall_ns;
    return ns < (double)most_ns ? (int64_t)ns : most_ns;
}

int64_t wall_shares_saving_ns(struct wall_shares *shares, size_t number)
{
    const struct process *process = shares->process;
    int64_t ns = wall_shares_ns(shares, number);

    for (size_t i = 0;
         i < process->threads.count && ns > 0 && !shares->shares.items[number].has_main_thread;
         i++) {
        const struct profile_thread *thread = &process->threads.items[i];
        int64_t awake_ns = amount_sum(thread->cpu_ns, amount_or_zero(thread->runnable_ns));
        int64_t asleep_ns = amount_remainder(process->wall_ns, awake_ns);
        ns = thread->is_main && asleep_ns != MISSING && asleep_ns < ns ? asleep_ns : ns;
    }
    return ns;
}

void wall_shares_free(struct wall_shares *shares)
{
    free(shares->shares.items);
    free(shares->pair_ns.items);
    free(shares->slowdowns);
    interner_free(&shares->pairs);
}

int64_t wall_time_of_cpu_time(const struct process *process, int64_t ns)
{
    struct wall_shares shares = {.process = process};
    int64_t busiest = MISSING;

    for (size_t i = 0; i < process->threads.count; i++) {
        if (busiest == MISSING ||
            process->threads.items[i].cpu_ns > process->threads.items[busiest].cpu_ns) {
            busiest = (int64_t)i;
        }
    }
    wall_shares_add_cpu(&shares, 0, busiest, ns);
    ns = wall_shares_ns(&shares, 0);
    wall_shares_free(&shares);
    return ns;
}

bool blocking_waits_for_thread(const struct profile_blocking *blocking)
{
    return text_matches(blocking->api, "@(pthread|sem|thrd|cnd)_!(sleep)");
}

int64_t *wall_slack_of_threads(const struct process *process)
{
    int64_t *slack = memory_allocate(process->threads.count, sizeof *slack);
    int64_t peak = peak_working_threads(process);
    int64_t total_ns = 0;
    int64_t most_ns = 0;
    int64_t second_ns = 0;

    for (size_t i = 0; i < process->threads.count; i++) {
        const struct profile_thread *thread = &process->threads.items[i];
        /* On a crowded machine, work also takes the time in which it waits for a CPU. */
        slack[i] = amount_sum(amount_or_zero(thread->cpu_ns), amount_or_zero(thread->runnable_ns));
        total_ns = amount_sum(total_ns, slack[i]);
        int64_t ns = thread->threads == 1 ? slack[i] : 0;
        second_ns = amount_larger(second_ns, ns < most_ns ? ns : most_ns);
        most_ns = amount_larger(most_ns, ns);
    }
    for (size_t i = 0; i < process->threads.count; i++) {
        /* Threads that ran one after another count as one. */
        int64_t in_turn_ns = peak > 1 ? (total_ns - slack[i]) / (peak - 1) : 0;
        int64_t others_ns = amount_larger(slack[i] == most_ns ? second_ns : most_ns, in_turn_ns);
        slack[i] = process->wall_ns == MISSING ? 0 : amount_remainder(process->wall_ns, others_ns);
        slack[i] = process->is_filtered ? process->threads.items[i].slack_ns : slack[i];
    }
    return slack;
}
