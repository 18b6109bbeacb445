#include "preload/recorder/busy.h"

#include "preload/state/notes.h"

COLD void busy_explain_missed_call(void)
{
    NOTE_ONCE("some calls are not counted: a signal handler made them while profshim was "
              "recording another");
}
