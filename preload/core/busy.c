#include "preload/core/busy.h"

#include "preload/core/notes.h"
#include "preload/core/sampler.h"

COLD void busy_catch_up(struct thread_state *thread)
{
    int saved_errno = errno;

    sampler_catch_up(thread);
    errno = saved_errno;
}

COLD void busy_explain_missed_call(void)
{
    NOTE_ONCE("some calls are not counted: a signal handler made them while profshim was "
              "recording another");
}
