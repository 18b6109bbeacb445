/* What a row of nvidia_events_query() means. */
#include "tools/import/nvidia/database.h"
#include "tools/import/nvidia/names.h"
#include "tools/support/text.h"

#define NAME_AT(names, number)                                                                     \
    ((number) >= 0 && (size_t)(number) < COUNT_OF(names) ? (names)[number] : NULL)

enum {
    /* Nsight's kinds of copy from here on are migrations. */
    FIRST_MIGRATION_KIND = 11,
    CAUSE_DRIVER_PREFETCH = 3,
    COUNTER_CPU_FAULT = 3,
    COUNTER_THRASHING = 5,
    COUNTER_THROTTLING = 6,
    COUNTER_REMOTE_MAP = 7,
    FLAG_IN_CPU = 1,
    MEMORY_DEVICE_STATIC = 6,
    MEMORY_MANAGED_STATIC = 7,
    /* Larger numbers stand for the CPU. */
    MAX_DEVICE = 65534,
};

int64_t nvidia_row_number(sqlite3_stmt *row, int column)
{
    bool is_whole = sqlite3_column_type(row, column) == SQLITE_INTEGER;
    int64_t number = is_whole ? sqlite3_column_int64(row, column) : MISSING;

    return number < 0 ? MISSING : number;
}

static enum trace_memory memory_of(int64_t kind)
{
    if (kind == MEMORY_DEVICE_STATIC || kind == MEMORY_MANAGED_STATIC) {
        return kind == MEMORY_DEVICE_STATIC ? TRACE_MEMORY_DEVICE : TRACE_MEMORY_MANAGED;
    }
    return kind > 0 && kind <= TRACE_MEMORY_MANAGED ? (enum trace_memory)kind
                                                    : TRACE_MEMORY_UNKNOWN;
}

static void set_cause(struct nvidia_event *event, int64_t flags)
{
    static const char *const causes[] = {NULL, "prefetch", "fault", "fault", "eviction", "other"};

    event->cause = NAME_AT(causes, flags);
    event->speculative = flags == CAUSE_DRIVER_PREFETCH;
}

/* Two contexts of one GPU make such a record too. */
static void read_peers(sqlite3_stmt *row, struct nvidia_event *event)
{
    int64_t source = nvidia_row_number(row, EVENT_SOURCE_DEVICE);
    int64_t destination = nvidia_row_number(row, EVENT_DESTINATION_DEVICE);

    if (source != MISSING && source == destination) {
        event->way = "d2d";
    } else if (source <= MAX_DEVICE && destination <= MAX_DEVICE) {
        event->source_device = source;
        event->destination_device = destination;
    }
}

static void read_copy(sqlite3_stmt *row, struct nvidia_event *event)
{
    static const char *const directions[] = {
        NULL,  "h2d", "d2h", "h2d",  "d2h", "d2d", "d2d",
        "d2d", "d2d", "h2h", "peer", "h2d", "d2h", "d2d",
    };
    int64_t kind = nvidia_row_number(row, EVENT_CODE);

    event->way = NAME_AT(directions, kind);
    event->source = memory_of(nvidia_row_number(row, EVENT_SOURCE));
    event->destination = memory_of(nvidia_row_number(row, EVENT_DESTINATION));
    event->count = nvidia_row_number(row, EVENT_COUNT);
    if (text_equals(event->way, "peer")) {
        read_peers(row, event);
    }
    if (event->way && kind >= FIRST_MIGRATION_KIND) {
        event->kind = "paging";
        set_cause(event, nvidia_row_number(row, EVENT_FLAGS));
    }
}

static void read_counter(sqlite3_stmt *row, struct nvidia_event *event)
{
    static const char *const migrations[] = {[1] = "h2d", [2] = "d2h", [8] = "d2d"};
    static const char *const others[] = {
        [3] = "cpu-fault", "gpu-fault", "gpu-thrashing", "gpu-throttling", "remote-map",
    };
    int64_t counter = nvidia_row_number(row, EVENT_CODE);
    int64_t flags = nvidia_row_number(row, EVENT_FLAGS);
    bool has_side = counter == COUNTER_THRASHING || counter == COUNTER_THROTTLING;

    event->way = NAME_AT(migrations, counter);
    if (event->way) {
        set_cause(event, flags);
        return;
    }
    event->way = NAME_AT(others, counter);
    event->way = event->way ? event->way : "other";
    if (has_side && flags != MISSING && (flags & FLAG_IN_CPU)) {
        event->way = counter == COUNTER_THRASHING ? "cpu-thrashing" : "cpu-throttling";
    }
    /* For thrashing, the field has a set of processors. */
    if (event->way[0] == 'c' || counter == COUNTER_THRASHING) {
        event->device = MISSING;
    }
    if (counter == COUNTER_CPU_FAULT || counter == COUNTER_THRASHING ||
        counter == COUNTER_REMOTE_MAP) {
        event->ns = 0;
    }
}

static void read_launch(sqlite3_stmt *row, struct nvidia_event *event)
{
    for (int axis = 0; axis < (int)COUNT_OF(event->grid); axis++) {
        event->grid[axis] = nvidia_row_number(row, EVENT_GRID + axis);
        event->block[axis] = nvidia_row_number(row, EVENT_BLOCK + axis);
    }
    event->registers = nvidia_row_number(row, EVENT_REGISTERS);
    event->static_shared_bytes = nvidia_row_number(row, EVENT_STATIC_SHARED);
    event->dynamic_shared_bytes = nvidia_row_number(row, EVENT_DYNAMIC_SHARED);
}

/* CUPTI has zeros where it could not take the time. Nsight's times may be negative. */
static void read_times(sqlite3_stmt *row, int64_t origin_ns, struct nvidia_event *event)
{
    bool has_start = sqlite3_column_type(row, EVENT_START) == SQLITE_INTEGER;
    bool has_end = sqlite3_column_type(row, EVENT_END) == SQLITE_INTEGER;
    int64_t start = sqlite3_column_int64(row, EVENT_START);
    int64_t end = sqlite3_column_int64(row, EVENT_END);
    int64_t difference = 0;

    if (!has_start || start < origin_ns || (start == 0 && has_end && end == 0) ||
        __builtin_sub_overflow(start, origin_ns, &difference)) {
        return;
    }
    event->start_ns = difference;
    if (has_end && end >= start && !__builtin_sub_overflow(end, start, &difference)) {
        event->ns = difference;
    }
}

struct nvidia_event nvidia_row_event(sqlite3_stmt *row, int64_t origin_ns, struct pool *pool)
{
    static const char *const kinds[] = {
        [SORT_RUNTIME_CALL] = "call",
        [SORT_DRIVER_CALL] = "call",
        [SORT_KERNEL] = "kernel",
        [SORT_COPY] = "copy",
        [SORT_SET] = "set",
        [SORT_COUNTER] = "paging",
        [SORT_QUEUE_WAIT] = "queue-wait",
    };
    int sort = sqlite3_column_int(row, EVENT_SORT);
    struct nvidia_event event = nvidia_event_of(kinds[sort]);
    int64_t device = nvidia_row_number(row, EVENT_DEVICE);

    read_times(row, origin_ns, &event);
    event.name = (const char *)sqlite3_column_text(row, EVENT_NAME);
    event.value = nvidia_row_number(row, EVENT_VALUE);
    event.address = nvidia_row_number(row, EVENT_ADDRESS);
    event.device = device <= MAX_DEVICE ? device : MISSING;
    event.context = nvidia_row_number(row, EVENT_CONTEXT);
    event.stream = nvidia_row_number(row, EVENT_STREAM);
    event.thread = nvidia_row_number(row, EVENT_THREAD);
    event.correlation = nvidia_row_number(row, EVENT_CORRELATION);
    if (sort == SORT_KERNEL) {
        read_launch(row, &event);
    } else if (sort == SORT_COPY) {
        read_copy(row, &event);
    } else if (sort == SORT_COUNTER) {
        read_counter(row, &event);
    } else if (sort <= SORT_DRIVER_CALL && !event.name) {
        event.name = nvidia_api_name_of_id(pool, sort == SORT_DRIVER_CALL,
                                           nvidia_row_number(row, EVENT_CODE));
    }
    return event;
}
