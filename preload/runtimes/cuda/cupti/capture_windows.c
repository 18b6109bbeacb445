#include "preload/runtimes/cuda/cupti/capture_windows.h"

#include "preload/runtimes/cuda/cupti/flush_requests.h"
#include "preload/runtimes/cuda/cupti/library.h"
#include "preload/state/capture.h"
#include "preload/state/recording.h"

enum {
    /* Records are fetched long before the marks around them are overwritten. */
    REMEMBERED_MARKS = 1024,
    FLUSH_EVERY_MARKS = REMEMBERED_MARKS / 4,
};

/* The time, doubled, plus 1 if capture went on. */
static _Atomic uint64_t marks[REMEMBERED_MARKS];
static _Atomic uint64_t mark_count;

void capture_windows_mark(bool on)
{
    if (!recording_has_flag(RECORDING_GPU_TIMED)) {
        return;
    }
    uint64_t number = mark_count++;
    if (on && number > 0) {
        recording_set_flag(RECORDING_CAPTURE_RESUMED);
    }
    marks[number % REMEMBERED_MARKS] = 2 * cupti_library_now_ns() + on;
    if ((number + 1) % FLUSH_EVERY_MARKS == 0) {
        flush_request_make();
    }
}

bool capture_windows_cover(uint64_t time_ns)
{
    uint64_t count = mark_count;

    for (uint64_t age = 1; age <= count && age <= REMEMBERED_MARKS; age++) {
        uint64_t mark = marks[(count - age) % REMEMBERED_MARKS];
        if (mark != 0 && mark / 2 <= time_ns) {
            return mark % 2 != 0;
        }
    }
    return !capture_was_asked();
}
