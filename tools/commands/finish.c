#include "tools/commands/commands.h"
#include "tools/commands/usage.h"
#include "tools/launch/finishing.h"

#include <signal.h>
#include <stdlib.h>

int command_finish(int argc, char **argv)
{
    struct file_content content;
    struct recording recording;
    sigset_t none;

    if (argc != 2) {
        return usage_error("", "finish is for the library's own use");
    }
    /* The shim starts us with every signal blocked. A failed write must not end us halfway. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* The program cannot stop meanwhile, so its shell would never let us continue. */
    signal(SIGTSTP, SIG_IGN);
    signal(SIGTTIN, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    bool finished = file_read(argv[1], &content) && recording_open(&recording, content, argv[1]) &&
                    finish_recording(&recording, NULL);
    free(content.bytes);
    return finished ? EXIT_SUCCESS : EXIT_FAILURE;
}
