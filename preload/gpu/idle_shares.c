#include "preload/gpu/idle_shares.h"

/* Goes through the gap backwards, from the work that ended it. */
struct sharing {
    struct idle_gap gap;
    void (*charge)(void *context, const struct idle_share *share);
    void *context;
    /* How much of the gap's end has been shared out. */
    uint64_t done_ns;
    /* The first call after that part's start. */
    uint32_t next_call;
    uint32_t wait;
};

/* How long before the gap's end that was, but at most the gap's length. */
static uint64_t ns_before_end(const struct idle_gap *gap, uint64_t ticks)
{
    double ns = ticks < gap->end_ticks ? (double)(gap->end_ticks - ticks) * gap->ns_per_tick : 0;

    return ns < (double)gap->ns ? (uint64_t)ns : gap->ns;
}

static void charge_share(const struct sharing *sharing, enum idle_place place, uint32_t call,
                         uint32_t subject, uint64_t ns)
{
    struct idle_share share = {sharing->gap.device, place, call, subject, sharing->wait, ns};

    sharing->charge(sharing->context, &share);
}

static void charge_back_to(struct sharing *sharing, uint64_t before_end_ns, enum idle_place place,
                           uint32_t call, uint32_t subject)
{
    if (before_end_ns > sharing->done_ns) {
        charge_share(sharing, place, call, subject, before_end_ns - sharing->done_ns);
        sharing->done_ns = before_end_ns;
    }
}

static void charge_activity(struct sharing *sharing, struct host_activity activity)
{
    uint64_t start_ns = ns_before_end(&sharing->gap, activity.start_ticks);

    if (activity.kind == HOST_SAMPLE) {
        /* A sample inside a blocking call was added before that call was. */
        if (start_ns > sharing->done_ns && start_ns < sharing->gap.ns) {
            charge_share(sharing, IDLE_SAMPLED, sharing->next_call, activity.subject,
                         activity.weight_ns);
        }
        return;
    }
    charge_back_to(sharing, ns_before_end(&sharing->gap, activity.end_ticks), IDLE_BEFORE_CALL,
                   sharing->next_call, 0);
    if (activity.kind == HOST_BLOCKED) {
        charge_back_to(sharing, start_ns, IDLE_BLOCKED, 0, activity.subject);
    } else {
        charge_back_to(sharing, start_ns, IDLE_IN_CALL, activity.subject, 0);
        sharing->next_call = activity.subject;
    }
}

/* Charges the activities from `oldest` up to `end`, as far as they reach into the gap. */
static void charge_history(struct sharing *sharing, uint64_t oldest, uint64_t end,
                           uint64_t submitted_ns)
{
    const struct idle_gap *gap = &sharing->gap;
    uint64_t first = end;

    while (first > oldest && submitted_ns < gap->ns) {
        struct host_activity activity = host_history_at(gap->history, --first);
        if (ns_before_end(gap, activity.start_ticks) == gap->ns) {
            bool was_waiting =
                activity.kind == HOST_WAIT && ns_before_end(gap, activity.end_ticks) < gap->ns;
            sharing->wait = was_waiting ? activity.subject : 0;
            break;
        }
    }
    /* Once the call had begun, the GPU was not waiting for anything that its thread did later. */
    charge_back_to(sharing, submitted_ns, IDLE_IN_CALL, gap->call, 0);
    while (end > first) {
        charge_activity(sharing, host_history_at(gap->history, --end));
    }
    /* Nothing is known of what has left the history, so the call that ended the gap gets that. */
    sharing->next_call = first == oldest && oldest > 0 ? gap->call : sharing->next_call;
}

/* The position of the first activity to begin after the gap. */
static uint64_t position_after(const struct idle_gap *gap, uint64_t low, uint64_t high)
{
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (host_history_at(gap->history, middle).start_ticks < gap->end_ticks) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void charge_thread(struct sharing *sharing)
{
    struct idle_gap *gap = &sharing->gap;
    uint64_t count = host_history_count(gap->history);
    uint64_t oldest = host_history_oldest(gap->history, count);

    if (gap->call == 0) {
        charge_history(sharing, oldest, position_after(gap, oldest, count), 0);
        return;
    }
    if (gap->position < oldest || gap->position >= count) {
        return;
    }
    struct host_activity call = host_history_at(gap->history, gap->position);
    if (call.subject == gap->call) {
        /* Work cannot start before its call does. Where it seems to, the two clocks disagree. */
        gap->end_ticks = call.start_ticks > gap->end_ticks ? call.start_ticks : gap->end_ticks;
        charge_history(sharing, oldest, gap->position, ns_before_end(gap, call.start_ticks));
    }
}

void idle_gap_share_out(const struct idle_gap *gap,
                        void (*charge)(void *context, const struct idle_share *share),
                        void *context)
{
    struct sharing sharing = {
        .gap = *gap, .charge = charge, .context = context, .next_call = gap->call};

    if (gap->history) {
        charge_thread(&sharing);
    }
    charge_back_to(&sharing, gap->ns, IDLE_BEFORE_CALL, sharing.next_call, 0);
}
