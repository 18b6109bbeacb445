#include "preload/state/capture.h"

#include "preload/state/recording.h"

atomic_bool capture_paused;

static bool was_asked;

void capture_start(bool asked)
{
    was_asked = asked;
    capture_paused = asked;
}

void capture_describe(void)
{
    if (was_asked) {
        recording_set_flag(RECORDING_CAPTURE_ASKED);
    }
    if (was_asked && capture_is_on()) {
        recording_set_flag(RECORDING_CAPTURE_BEGUN);
    }
}

bool capture_was_asked(void)
{
    return was_asked;
}

bool capture_switch(bool on)
{
    if (!was_asked || atomic_exchange(&capture_paused, !on) != on) {
        return false;
    }
    capture_describe();
    return true;
}
