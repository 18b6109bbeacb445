#include "preload/runtimes/cuda/cupti/idle_records.h"

#include "preload/gpu/idle_shares.h"
#include "preload/runtimes/cuda/cupti/paired_clocks.h"
#include "preload/state/notes.h"
#include "preload/state/recording.h"
#include "preload/support/index.h"
#include "preload/support/system.h"

enum {
    MAX_HISTORIES = 1 << (32 - IDLE_POSITION_BITS),
    POSITION_MASK = (1 << IDLE_POSITION_BITS) - 1,
};

struct owned_history {
    struct host_history history;
    struct host_history_entry entries[IDLE_HISTORY_CAPACITY];
};

/* By their numbers. Like the threads' states that hold them, they are reused and never freed. */
static const struct host_history *_Atomic histories[MAX_HISTORIES];
static _Atomic uint32_t last_number;
static uint64_t counts_when_last_moved_on[MAX_HISTORIES];
static uint32_t latest_submitter = 1;
static struct index records;

struct host_history *idle_records_add_history(void)
{
    struct owned_history *owned = NULL;
    uint32_t number = last_number + 1 < MAX_HISTORIES ? ++last_number : MAX_HISTORIES;

    if (number >= MAX_HISTORIES || !(owned = system_allocate(sizeof *owned))) {
        NOTE_ONCE("some GPU idle time is charged to launches, not to the code before them: too "
                  "many threads use CUDA, or memory is short");
        return NULL;
    }
    owned->history.entries = owned->entries;
    owned->history.capacity = IDLE_HISTORY_CAPACITY;
    owned->history.number = number;
    histories[number] = &owned->history;
    return &owned->history;
}

/* What finds no room in the recording is missed by the tool, and goes to no line. */
static void add_share(void *unused, const struct idle_share *share)
{
    struct index_key key = {(uint64_t)share->call << 32 | share->subject,
                            (uint64_t)share->wait << 32 | (uint64_t)share->device << 8 |
                                share->place};
    record_ref known = index_find(&records, key);
    struct record_gpu_idle *record = known ? recording_at(known) : recording_append(sizeof *record);

    (void)unused;
    if (record && !known) {
        record->call = share->call;
        record->subject = share->subject;
        record->wait = share->wait;
        record->device = share->device;
        record->place = (uint8_t)share->place;
        index_insert(&records, key, recording_publish(record, RECORD_GPU_IDLE));
    }
    if (record) {
        record->count++;
        record->ns += share->ns;
    }
}

void idle_records_charge_gap(void *unused, const struct timeline_gap *gap)
{
    struct clock_pair end = paired_clocks_at(gap->time.end_ns);
    struct idle_gap placed = {
        .device = gap->device,
        .ns = interval_ns(gap->time),
        .end_ticks = end.ticks,
        .ns_per_tick = end.ns_per_tick,
    };
    uint32_t bookmark = (uint32_t)gap->submission;

    if (gap->submission == TIMELINE_MIGRATION) {
        placed.history = histories[latest_submitter];
    } else {
        placed.call = (record_ref)(gap->submission >> 32);
        placed.history = histories[bookmark >> IDLE_POSITION_BITS];
    }
    if (placed.history && placed.call) {
        uint64_t count = host_history_count(placed.history);
        placed.position = count - ((count - bookmark) & POSITION_MASK);
        latest_submitter = bookmark >> IDLE_POSITION_BITS;
    }
    idle_gap_share_out(&placed, add_share, unused);
}

static uint64_t count_of(uint32_t number)
{
    const struct host_history *history = histories[number];

    return history ? host_history_count(history) : 0;
}

bool idle_records_histories_have_moved_on(void)
{
    uint32_t last = last_number < MAX_HISTORIES ? last_number : MAX_HISTORIES - 1;
    bool have_moved_on = false;

    for (uint32_t number = 1; number <= last; number++) {
        have_moved_on |=
            count_of(number) - counts_when_last_moved_on[number] >= IDLE_HISTORY_CAPACITY / 4;
    }
    for (uint32_t number = 1; number <= last && have_moved_on; number++) {
        counts_when_last_moved_on[number] = count_of(number);
    }
    return have_moved_on;
}
