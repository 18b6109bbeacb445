#include "preload/recorder/function_calls.h"

#include "preload/recorder/hooked_calls.h"

struct function_call {
    /* NULL when the recording had no room for it. */
    struct record_call *record;
    uintptr_t function;
    uintptr_t return_address;
    /* Its stack pointer, and its instruction, when it called the entry hook. */
    uintptr_t position;
    uintptr_t entry;
    uint64_t function_ticks_before;
    /* No other call of the same function was under way. */
    bool is_outermost;
};

struct search {
    struct thread_state *thread;
    uintptr_t function;
    uint64_t epoch;
    record_ref call;
};

static ALWAYS_INLINE struct function_call *call_at(const struct thread_state *thread,
                                                   uint32_t level)
{
    return (struct function_call *)thread->calls.functions.items + level;
}

static ALWAYS_INLINE void charge_innermost(struct thread_state *thread, enum call_edge edge)
{
    struct call_stacks *calls = &thread->calls;
    uint32_t depth = calls->functions.count;
    struct record_call *record =
        depth > 0 && capture_is_on() ? call_at(thread, depth - 1)->record : NULL;
    uint64_t events[RECORDING_MAX_EVENTS];
    uint64_t now = clock_ticks();

    if (record && now > calls->charged_until_ticks) {
        call_tree_tail(record)->self_ticks += now - calls->charged_until_ticks;
        calls->function_ticks += now - calls->charged_until_ticks;
    }
    uint32_t event_slots = recording->event_slots;
    /* A reading by system call takes far longer than a small function, so its time is nobody's. */
    calls->charged_until_ticks = read_events(thread, CALL_FUNCTION, edge, now, events);
    for (uint32_t slot = 0; slot < event_slots; slot++) {
        if (record) {
            record->events[slot] += events[slot] - calls->charged_until_events[slot];
        }
        calls->charged_until_events[slot] = events[slot];
    }
}

static ALWAYS_INLINE void close_down_to(struct thread_state *thread, uint32_t level)
{
    struct call_stacks *calls = &thread->calls;

    while (calls->functions.count > level) {
        const struct function_call *call = call_at(thread, --calls->functions.count);
        if (call->is_outermost) {
            call->record->total_ticks += calls->function_ticks - call->function_ticks_before;
            /* For a process that is killed, this may be its last sign of life. */
            call->record->left_ticks = calls->charged_until_ticks > call->record->entered_ticks
                                           ? calls->charged_until_ticks
                                           : call->record->entered_ticks;
        }
    }
}

void function_calls_close_below(struct thread_state *thread, uintptr_t stack_pointer)
{
    uint32_t level = thread->calls.functions.count;

    while (level > 0 && call_stacks_jump_leaves(thread->stack, call_at(thread, level - 1)->position,
                                                stack_pointer)) {
        level--;
    }
    if (level < thread->calls.functions.count) {
        charge_innermost(thread, CALL_ENDS);
        close_down_to(thread, level);
    }
}

/*
 * Not every jump is seen, and one that lands in a frame says nothing of the functions inlined
 * there. A call is over once its frame is another's, or its own entry is passed again.
 */
static ALWAYS_INLINE void close_abandoned(struct thread_state *thread,
                                          const struct function_call *next)
{
    for (uint32_t level = thread->calls.functions.count; level-- > 0;) {
        const struct function_call *call = call_at(thread, level);
        if (call->position != next->position &&
            !call_was_left(thread, call->position, next->position)) {
            return;
        }
        if (call->return_address != next->return_address || call->entry == next->entry) {
            close_down_to(thread, level);
        }
    }
}

static void search_slowly(void *argument)
{
    /* The id sets it apart from the CALL_MAIN record, which has the same frame as main's. */
    static const struct operation operation = {
        .name = "function", .id = CALL_FUNCTION, .kind = CALL_FUNCTION};
    struct search *search = argument;
    struct thread_state *thread = search->thread;

    if (!hooked_calls_make_room(&thread->calls.functions, sizeof(struct function_call))) {
        return;
    }
    if (thread->calls.function_epoch != search->epoch) {
        index_clear(&thread->calls.function_records);
        thread->calls.function_epoch = search->epoch;
    }
    record_ref frame = call_tree_add_instruction(&thread->records, search->function);
    search->call = frame ? call_tree_add_call(thread, frame, 0, &operation) : 0;
    if (search->call) {
        index_insert(&thread->calls.function_records, (struct index_key){search->function, 0},
                     search->call);
    } else {
        __atomic_fetch_add(&recording->lost_calls, 1, __ATOMIC_RELAXED);
    }
}

static ALWAYS_INLINE struct record_call *find_record(struct thread_state *thread,
                                                     uintptr_t function)
{
    struct call_stacks *calls = &thread->calls;
    uint64_t epoch = modules_epoch();
    record_ref call = index_find(&calls->function_records, (struct index_key){function, 0});

    if (call == 0 || epoch != calls->function_epoch ||
        calls->functions.count == calls->functions.capacity) {
        struct search search = {.thread = thread, .function = function, .epoch = epoch};
        recorder_work_aside(thread, search_slowly, &search);
        call = search.call;
    }
    return call ? recording_at(call) : NULL;
}

static ALWAYS_INLINE void open_level(struct thread_state *thread, struct function_call call)
{
    struct call_stacks *calls = &thread->calls;
    struct record_call *record = call.record;

    call.function_ticks_before = calls->function_ticks;
    call.is_outermost = record && record->entered_ticks <= record->left_ticks;
    *call_at(thread, calls->functions.count) = call;
    /* In this order, for the case that a signal handler jumps out of here. */
    atomic_signal_fence(memory_order_seq_cst);
    calls->functions.count++;
    atomic_signal_fence(memory_order_seq_cst);
    if (call.is_outermost) {
        record->left_ticks = 0;
        record->entered_ticks = calls->charged_until_ticks;
    }
    if (record && capture_is_on()) {
        record->calls++;
    }
}

void function_calls_enter(struct thread_state *thread, uintptr_t function, uintptr_t return_address,
                          const struct machine_frame *frame)
{
    struct function_call call = {
        .function = function,
        .return_address = return_address,
        .position = (uintptr_t)frame->stack_arguments,
        .entry = frame->return_address,
    };

    if (!hooked_call_may_be_recorded(thread, call.position)) {
        return;
    }
    start_being_busy(thread);
    charge_innermost(thread, CALL_BEGINS);
    close_abandoned(thread, &call);
    call.record = find_record(thread, function);
    if (thread->calls.functions.count < thread->calls.functions.capacity) {
        open_level(thread, call);
    }
    stop_being_busy(thread);
}

static bool is_on_own_stack(const struct thread_state *thread, uint32_t level)
{
    uintptr_t position = call_at(thread, level)->position;

    return call_stacks_is_within(thread->stack, position) &&
           !call_stacks_is_within(thread->calls.lent, position);
}

/* A thread has one list of open calls, so a suspended one would get what others do meanwhile. */
void function_calls_note_switch(const struct thread_state *thread)
{
    uint32_t count = thread->calls.functions.count;

    if (count > 0 && !is_on_own_stack(thread, count - 1)) {
        recording_set_flag(RECORDING_FUNCTIONS_SUSPENDED);
    }
}

void function_calls_leave(struct thread_state *thread, uintptr_t function,
                          const struct machine_frame *frame)
{
    if (!hooked_call_may_be_recorded(thread, (uintptr_t)frame)) {
        return;
    }
    start_being_busy(thread);
    uint32_t level = thread->calls.functions.count;
    while (level > 0 && call_at(thread, level - 1)->function != function) {
        level--;
    }
    /* A library may switch stacks by code of its own, which shows only now. */
    if (level > 0 && level < thread->calls.functions.count) {
        function_calls_note_switch(thread);
    }
    /* One that began before a fork is the parent's. */
    if (level > 0) {
        charge_innermost(thread, CALL_ENDS);
        close_down_to(thread, level - 1);
    }
    stop_being_busy(thread);
}
