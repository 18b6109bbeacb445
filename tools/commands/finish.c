#include "tools/commands/commands.h"
#include "tools/launch/finishing.h"

#include <signal.h>
#include <stdlib.h>

/* Until now they are blocked, so that a signal to the whole job does not cost the profile. */
static void accept_requests_to_end(void)
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static bool finish(const struct recording *recording)
{
    struct profile profile = {0};

    /* The profile may be going to a pipe that nobody reads. */
    if (!recording_property(recording, TEXT_RECORDING_PATH)) {
        accept_requests_to_end();
    }
    resolve_recording(&profile, recording, NULL);
    struct saving saving = finish_save(&profile, recording);
    accept_requests_to_end();
    finish_report(&profile, recording, saving);
    profile_free(&profile);
    return saving.profile_path != NULL;
}

static int command_finish(int argc, char **argv)
{
    struct file_content content;
    struct recording recording;
    sigset_t held;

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
    sigemptyset(&held);
    sigaddset(&held, SIGHUP);
    sigaddset(&held, SIGTERM);
    sigprocmask(SIG_SETMASK, &held, NULL);
    finish_never_wait_for_stderr();

    bool finished = file_read(argv[1], &content) && recording_open(&recording, content, argv[1]) &&
                    finish(&recording);
    free(content.bytes);
    return finished ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command finish_command = {
    .name = "finish",
    .run = command_finish,
};
