#include "preload/recorder/region_ends.h"

enum {
    /* Another thread can end a region until this many later ones have had unique tokens. */
    TICKET_COUNT = 4096,
};

/* How another thread tells the owner of a unique token that its region has ended. */
struct ticket {
    _Atomic uint64_t token;
    struct thread_state *_Atomic owner;
    _Atomic uint64_t end_ticks;
    /* The region's own record, once its thread has gone; a forked child must leave it alone. */
    _Atomic record_ref orphan;
    _Atomic int32_t orphan_pid;
};

static struct ticket tickets[TICKET_COUNT];

static struct ticket *ticket_of(uint64_t token)
{
    return &tickets[token / 2 % TICKET_COUNT];
}

uint64_t region_unique_token(struct thread_state *thread)
{
    static _Atomic uint64_t issued;
    uint64_t token = 2 * ++issued + 1;
    struct ticket *ticket = ticket_of(token);

    ticket->token = token;
    ticket->owner = thread;
    ticket->end_ticks = 0;
    ticket->orphan = 0;
    return token;
}

/* What an open region's later calls are inside, now that its surroundings have changed. */
static record_ref new_surroundings(struct thread_state *thread, const struct open_call *open,
                                   record_ref outer)
{
    if (!open->record) {
        return outer;
    }
    const struct record_text *name = recording_at(open->record->name);
    struct operation region = region_named(name->text);
    record_ref call = call_tree_add_call(thread, open->record->frame, outer, &region);

    return call ? call : outer;
}

COLD void region_ends_bring_to_top(struct thread_state *thread, uint32_t level)
{
    struct open_call ending = thread->open[level];

    for (; level + 1 < thread->open_count; level++) {
        record_ref outer = level > 0 ? thread->open[level - 1].region : 0;
        thread->open[level] = thread->open[level + 1];
        thread->open[level].region = new_surroundings(thread, &thread->open[level], outer);
    }
    thread->open[level] = ending;
}

COLD void region_ends_collect(struct thread_state *thread)
{
    int saved_errno = errno;

    /* Inside an API call, the regions around it have to wait. */
    thread->regions_ended_elsewhere = thread->api_level != 0;
    for (uint32_t level = thread->open_count;
         level-- > 0 && thread->open[level].kind == CALL_REGION;) {
        uint64_t token = thread->open[level].token;
        uint64_t end_ticks = ticket_of(token)->end_ticks;
        if (region_token_is_unique(token) && end_ticks != 0 && ticket_of(token)->token == token) {
            close_region(thread, level, end_ticks);
        }
    }
    errno = saved_errno;
}

static void close_orphan(struct thread_state *thread, struct ticket *ticket)
{
    record_ref orphan = atomic_exchange(&ticket->orphan, 0);

    if (orphan == 0 || ticket->orphan_pid != recording->pid) {
        return;
    }
    struct record_call *record = recording_at(orphan);
    add_time(record, record->entered_ticks, ticket->end_ticks);
    record->calls++;
    if (trace_is_on()) {
        trace_add_call(thread, orphan, record->entered_ticks, ticket->end_ticks, 0);
    }
}

/* A later thread may take over this one's records, so the region gets one that nobody shares. */
static void make_orphan(struct thread_state *thread, struct open_call *open)
{
    struct ticket *ticket = ticket_of(open->token);
    struct record_call *record = recording_append(sizeof *record + recording_event_bytes() +
                                                  sizeof(struct record_call_tail));
    uint64_t events[RECORDING_MAX_EVENTS];

    if (!record) {
        return;
    }
    read_events(thread, CALL_REGION, CALL_ENDS, clock_ticks(), events);
    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        record->events[slot] = events[slot] - open->start_events[slot];
    }
    record->frame = open->record->frame;
    record->region = open->record->region;
    record->name = open->record->name;
    record->kind = CALL_REGION;
    call_tree_tail(record)->thread = call_tree_tail(open->record)->thread;
    record->min_ticks = UINT64_MAX;
    record->entered_ticks = open->start_ticks;
    open->record->left_ticks = open->record->entered_ticks;
    open->record = NULL;
    ticket->orphan_pid = recording->pid;
    ticket->orphan = recording_publish(record, RECORD_CALL);
    if (ticket->end_ticks != 0) {
        close_orphan(thread, ticket);
    }
}

void region_ends_leave_to_others(struct thread_state *thread)
{
    for (uint32_t level = 0; level < thread->open_count; level++) {
        struct open_call *open = &thread->open[level];
        if (open->kind == CALL_REGION && open->record && open->captured &&
            region_token_is_unique(open->token) && ticket_of(open->token)->token == open->token) {
            make_orphan(thread, open);
        }
    }
}

COLD void region_ends_elsewhere(struct thread_state *thread, uint64_t token)
{
    struct ticket *ticket = ticket_of(token);
    struct thread_state *owner = ticket->owner;

    if (owner && ticket->token == token) {
        ticket->end_ticks = clock_ticks();
        owner->regions_ended_elsewhere = true;
        close_orphan(thread, ticket);
    }
}
