/*
 * The first process passes its recording's path on in the environment. A descendant cannot: it gets
 * its path late, perhaps in a signal handler, and a shell has copied the environment by then.
 */
#include "preload/output/predecessor.h"

#include "preload/output/outputs.h"
#include "preload/output/reporter.h"
#include "preload/state/recording.h"
#include "preload/state/run_context.h"
#include "preload/support/system.h"

#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>

static struct utsname machine;

/* An earlier run, or another node, may have had the same pid. */
static bool is_of_this_process(const char *path)
{
    struct {
        struct recording_header header;
        char program_and_host[2 * NAME_MAX];
    } start;
    int descriptor = system_open(path, O_RDONLY | O_NONBLOCK);

    if (descriptor < 0) {
        return false;
    }
    bool is_read = system_read(descriptor, &start, sizeof start) == sizeof start;
    system_close(descriptor);
    return is_read && start.header.pid == recording->pid &&
           start.header.start_unix_ns >= run_context.start_unix_ns &&
           memmem(start.program_and_host, sizeof start.program_and_host, machine.nodename,
                  strlen(machine.nodename) + 1);
}

void predecessor_report(void)
{
    char path[PATH_MAX];
    struct pattern_values values = {
        .program = run_context.earlier_program,
        .host = machine.nodename,
        .folder = run_context.folder,
        .pid = recording->pid,
        .rank = run_context.rank,
    };

    /* `profshim run` and `profshim suite` finish it themselves, knowing how the process ended. */
    if (run_context.is_first || run_context.recording_list[0] != '\0' || recording_is_settled()) {
        return;
    }
    uname(&machine);
    if (outputs_find_recording(&values, is_of_this_process, path)) {
        reporter_report_earlier(path, false);
    }
}
