#include "preload/session/series.h"

#include "preload/counters/resctrl.h"
#include "preload/events/events.h"
#include "preload/events/process_events.h"
#include "preload/session/threads.h"
#include "preload/state/notes.h"
#include "preload/state/run_context.h"
#include "preload/state/settings.h"
#include "preload/support/clock.h"
#include "preload/support/libc.h"
#include "preload/support/lock.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum {
    NS_PER_MS = 1000 * 1000,
    /* After so many intervals, they become twice as long, so that no run outgrows its recording. */
    INTERVALS_BEFORE_DOUBLING = 10000,
    /* How soon it notices that the program's threads have all ended. */
    LONGEST_SLEEP_NS = 50 * NS_PER_MS,
    ROOMY_ADDRESS_SPACE_BYTES = 1 << 30,
    SMALL_STACK_BYTES = 1 << 20,
};

static struct lock lock = LOCK_INITIALISER;
static bool running;
static char group_folder[PATH_MAX];
static struct resctrl group;
/* What our thread has used, which is not the program's. */
static uint64_t own_usage[USAGE_FIELD_COUNT];

static void read_totals(struct record_interval *record)
{
    uint64_t usage[USAGE_FIELD_COUNT];

    record->ticks = clock_ticks();
    threads_sum_events(record->events);
    usage_source_read_process(usage);
    for (int field = 0; field < USAGE_FIELD_COUNT; field++) {
        usage[field] -= own_usage[field];
    }
    plan_add_usage(events_plan(), usage, record->events);
    record->cpu_ns = usage[USAGE_CPU_NS];
    resctrl_read(&group, record->resctrl);
}

/* False once the series is over. */
static bool note_totals(bool is_last)
{
    /* The threads' lock is taken before the recording's everywhere else, so they are read first. */
    static union {
        struct record_interval record;
        char room[sizeof(struct record_interval) + RECORDING_MAX_EVENTS * sizeof(uint64_t)];
    } totals;

    lock_acquire(&lock);
    if (running) {
        read_totals(&totals.record);
        int count = process_events_read(totals.record.events + recording->event_slots);
        size_t bytes =
            sizeof totals.record + recording_event_bytes() + (size_t)count * sizeof(uint64_t);
        bool held = recording_hold();
        struct record_interval *record = recording_append(bytes);
        if (record) {
            totals.record.head = record->head;
            memcpy(record, &totals, bytes);
            recording_publish(record, RECORD_INTERVAL);
        }
        recording_heartbeat();
        recording_let_go(held);
    }
    running = running && !is_last;
    bool goes_on = running;
    lock_release(&lock);
    return goes_on;
}

/* False if the program's threads have ended: ours must then end too, or the process never would. */
static bool sleep_until(uint64_t deadline_ns)
{
    int lonely_sleeps = 0;

    for (uint64_t now = system_clock_ns(CLOCK_MONOTONIC); now < deadline_ns || lonely_sleeps > 0;
         now = system_clock_ns(CLOCK_MONOTONIC)) {
        bool is_near = lonely_sleeps == 0 && deadline_ns - now < LONGEST_SLEEP_NS;
        struct timespec length = {0, is_near ? (long)(deadline_ns - now) : LONGEST_SLEEP_NS};
        syscall(SYS_nanosleep, &length, NULL);
        process_events_keep_up();
        /* Twice, since a thread that has only just been made is not yet known. */
        lonely_sleeps = threads_any_left() ? 0 : lonely_sleeps + 1;
        if (lonely_sleeps == 2) {
            return false;
        }
    }
    return true;
}

static void *keep_time(void *unused)
{
    struct usage_thread self = usage_source_this_thread();
    uint64_t interval_ns = (uint64_t)settings_interval_ms() * NS_PER_MS;
    uint64_t deadline_ns = system_clock_ns(CLOCK_MONOTONIC) + interval_ns;

    prctl(PR_SET_NAME, "profshim");
    /* Without a series, it only keeps up with the counters that wrap around. */
    if (interval_ns == 0) {
        sleep_until(UINT64_MAX);
        return unused;
    }
    for (unsigned count = 1; sleep_until(deadline_ns); count++) {
        lock_acquire(&lock);
        usage_source_read(self, true, true, own_usage);
        lock_release(&lock);
        if (!note_totals(false)) {
            break;
        }
        if (count % INTERVALS_BEFORE_DOUBLING == 0) {
            NOTE_ONCE("the series' interval doubles after every %d; raise PROFSHIM_INTERVAL_MS",
                      INTERVALS_BEFORE_DOUBLING);
            interval_ns *= 2;
        }
        /* After a stop of the process, the missed intervals make one long one. */
        uint64_t now = system_clock_ns(CLOCK_MONOTONIC);
        deadline_ns += ((now - deadline_ns) / interval_ns + 1) * interval_ns;
    }
    return unused;
}

/* As the last thread it runs the exit handlers, so it has the usual stack unless space is dear. */
static void choose_stack(pthread_attr_t *attributes)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < ROOMY_ADDRESS_SPACE_BYTES) {
        pthread_attr_setstacksize(attributes, SMALL_STACK_BYTES);
    }
}

static void start_thread(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    choose_stack(&attributes);
    int error = libc_start_own_thread(&thread, &attributes, keep_time);

    pthread_attr_destroy(&attributes);
    if (error == 0) {
        pthread_detach(thread);
    } else if (!running) {
        note_warn("counters that wrap around, as energy's do, read too low after some minutes: no "
                  "thread could be made: %s",
                  system_error_text(error));
    } else {
        note_warn("the series has a single interval: no thread could be made: %s",
                  system_error_text(error));
    }
}

static void open_group(void)
{
    int error = group_folder[0] != '\0' ? resctrl_open(&group, group_folder) : 0;

    if (error != 0) {
        note_bad_setting("cache occupancy and memory bandwidth are n/a: %s/mon_data: %s; check "
                         "PROFSHIM_RESCTRL",
                         group_folder, system_error_text(error));
        group.cache_count = 0;
    } else if (group.cache_count > 0) {
        recording_add_text(TEXT_RESCTRL_GROUP, group_folder);
    }
}

static void join_group(void)
{
    int error = resctrl_join(group_folder);

    if (error != 0) {
        note_bad_setting("cannot join the resctrl group %s: %s; its figures are those of the tasks "
                         "that are in it",
                         group_folder, system_error_text(error));
    }
}

void series_start(void)
{
    const char *group_setting = settings_text(SETTING_RESCTRL);

    if (settings_interval_ms() == 0) {
        if (process_events_may_wrap()) {
            start_thread();
        }
        return;
    }
    if (!resctrl_find(group_setting, group_folder)) {
        group_folder[0] = '\0';
    }
    open_group();
    /* Its descendants inherit the group. */
    if (group.cache_count > 0 && group_setting && run_context.is_first) {
        join_group();
    }
    running = true;
    note_totals(false);
    start_thread();
}

void series_restart_in_child(void)
{
    lock_reset(&lock);
    memset(own_usage, 0, sizeof own_usage);
    /* The group's figures are in the parent's series. */
    group.cache_count = 0;
    note_totals(false);
}

void series_resume_in_child(void)
{
    if (running) {
        start_thread();
    }
}

void series_finish(void)
{
    note_totals(true);
}
