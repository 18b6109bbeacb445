#include "tools/launch/finishing.h"

#include "preload/support/descriptors.h"
#include "preload/support/state_folder.h"
#include "tools/ownership/own_code.h"
#include "tools/profile/json_writer.h"
#include "tools/render/screen/summary.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#define PROFILE_SUFFIX ".json"

enum {
    INTERRUPTION_PERIOD_US = 100 * 1000
};

static const char *relative_to_here(const char *path)
{
    char folder[PATH_MAX];

    if (getcwd(folder, sizeof folder) && text_starts_with(path, folder) &&
        path[strlen(folder)] == '/') {
        return path + strlen(folder) + 1;
    }
    return path;
}

/* In quotes if a shell would not take it as it is. */
static const char *as_shell_word(struct pool *pool, const char *text)
{
    const char *quoted = "";

    if (!strpbrk(text, " \t\n!\"#$&'()*;<>?[\\]^`{|}~")) {
        return text;
    }
    for (; *text; text++) {
        quoted = *text == '\'' ? pool_format(pool, "%s'\\''", quoted)
                               : pool_format(pool, "%s%c", quoted, *text);
    }
    return pool_format(pool, "'%s'", quoted);
}

static const char *how_to_see_all_ranks(struct pool *pool, const char *path)
{
    const char *folder = dirname(pool_copy(pool, relative_to_here(path)));

    /* A folder stands only for the profiles that are named as such. */
    return pool_format(pool, "This is one rank. See all ranks with `profshim report %s%s%s`",
                       folder[0] == '-' ? "./" : "", as_shell_word(pool, folder),
                       text_ends_with(path, PROFILE_SUFFIX) ? "" : "/*");
}

static bool is_taken(const char *path)
{
    struct stat file;

    return lstat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0;
}

/* The library has claimed the name, unless it could create no file, or the program took it. */
static const char *save_as(struct profile *profile, const char *wanted, int pid)
{
    int stem = (int)(strlen(wanted) -
                     (text_ends_with(wanted, PROFILE_SUFFIX) ? strlen(PROFILE_SUFFIX) : 0));
    const char *path = wanted;

    for (int attempt = 1; is_taken(path); attempt++) {
        const char *number = attempt > 1 ? pool_format(&profile->pool, "-%d", attempt) : "";
        path = pool_format(&profile->pool, "%.*s.%d%s%s", stem, wanted, pid, number, wanted + stem);
    }
    return profile_save(profile, path) ? path : NULL;
}

static const char *save_in_state_folder(struct profile *profile, const char *wanted, int pid)
{
    const char *name = basename(pool_copy(&profile->pool, wanted));
    char folder[PATH_MAX];

    state_folder_read_environment();
    if (!state_folder_make(STATE_IN_HOME, folder) && !state_folder_make(STATE_IN_VAR_TMP, folder)) {
        return NULL;
    }
    const char *path =
        save_as(profile,
                pool_format(&profile->pool, "%s/%s%s", folder, name,
                            text_ends_with(wanted, PROFILE_SUFFIX) ? "" : PROFILE_SUFFIX),
                pid);
    if (path) {
        complain("the profile is in %s instead", path);
    }
    return path;
}

static bool is_beside(const char *path, const char *other)
{
    const char *slash = strrchr(path, '/');

    return slash && strncmp(path, other, (size_t)(slash - path) + 1) == 0 &&
           !strchr(other + (slash - path) + 1, '/');
}

struct saving finish_save(struct profile *profile, const struct recording *recording)
{
    const struct recording_header *header = recording->header;
    const char *wanted = recording_property(recording, TEXT_PROFILE_PATH);
    const char *recorded = recording_property(recording, TEXT_RECORDING_PATH);
    struct saving saving = {.is_partial = header->file_bytes < header->used_bytes};

    saving.profile_path = wanted ? save_as(profile, wanted, header->pid) : NULL;
    /* After the program has given up root, the recording may be there but out of reach. */
    if (recorded && (access(recorded, F_OK) == 0 || errno == EACCES)) {
        saving.kept_recording = recorded;
    }
    /* One in the place that the user named stays there, since that is where they will look. */
    bool stays = !saving.profile_path && saving.kept_recording && wanted &&
                 is_beside(saving.kept_recording, wanted);
    if (!saving.profile_path && wanted && (!stays || saving.is_partial)) {
        saving.profile_path = save_in_state_folder(profile, wanted, header->pid);
    }
    if (saving.profile_path && saving.kept_recording && !stays) {
        unlink(saving.kept_recording);
        saving.kept_recording = NULL;
    }
    return saving;
}

static void print_saving(struct pool *pool, struct saving saving, FILE *stream)
{
    static const char how[] = "more: `profshim annotate`, `profshim report --format html`";
    const char *kept = saving.kept_recording ? relative_to_here(saving.kept_recording) : NULL;

    if (saving.profile_path) {
        print_wrapped(pool_format(pool, "Saved %s; %s", relative_to_here(saving.profile_path), how),
                      GRID_ANY_WIDTH, stream);
    }
    if (kept) {
        print_wrapped(saving.is_partial
                          ? pool_format(pool, "Kept %s, which is partial: it could not grow", kept)
                          : pool_format(pool, "Kept %s; %s", kept, how),
                      GRID_ANY_WIDTH, stream);
    }
    if (!saving.profile_path && !kept) {
        fputs("Nothing was kept but this report\n", stream);
    }
}

static bool is_stderr(const char *destination)
{
    return !destination || text_equals(destination, "stderr");
}

/* In one write, so that the reports of several processes do not interleave. */
static void deliver(const char *text, size_t length, const char *destination)
{
    if (!is_stderr(destination)) {
        FILE *file = fopen(destination, "ae");
        bool written =
            file && setvbuf(file, NULL, _IONBF, 0) == 0 && fwrite(text, 1, length, file) == length;
        if (file && fclose(file) == 0 && written) {
            return;
        }
        complain("cannot write %s: %s; check PROFSHIM_REPORT; reporting here instead", destination,
                 strerror(errno));
    }
    fwrite(text, 1, length, stderr);
}

void finish_report(struct profile *profile, const struct recording *recording, struct saving saving)
{
    const char *destination = recording_property(recording, TEXT_REPORT_DESTINATION);
    char *text = NULL;
    size_t length = 0;

    if (text_equals(destination, "none")) {
        return;
    }
    own_code_reduce_all(profile);
    screen_fit_to(is_stderr(destination) ? STDERR_FILENO : -1);
    FILE *stream = memory_or_die(open_memstream(&text, &length));
    fputc('\n', stream);
    summary_print(profile, true, stream);
    print_saving(&profile->pool, saving, stream);
    if (recording->header->rank >= 0 && recording_property(recording, TEXT_RECORDING_PATH)) {
        const char *path = saving.profile_path ? saving.profile_path
                                               : recording_property(recording, TEXT_PROFILE_PATH);
        print_wrapped(how_to_see_all_ranks(&profile->pool, path ? path : "."), GRID_ANY_WIDTH,
                      stream);
    }
    fclose(stream);
    deliver(text, length, destination);
    free(text);
}

void finish_profile(struct profile *profile, const struct recording *recording)
{
    finish_report(profile, recording, finish_save(profile, recording));
}

void finish_recording(const struct recording *recording, const struct observed_end *end)
{
    struct profile profile = {0};

    resolve_recording(&profile, recording, end);
    finish_profile(&profile, recording);
    profile_free(&profile);
}

static void interrupt(int number)
{
    (void)number;
}

/* A timer interrupts the write. O_NONBLOCK would also change stderr for all who share it. */
static ssize_t write_to_stderr(void *unused, const char *text, size_t bytes)
{
    struct timeval period = {0, INTERRUPTION_PERIOD_US};
    struct sigaction action;
    struct itimerval timer;
    sigset_t alarm;
    sigset_t mask;

    (void)unused;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, &action);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, &timer);
    sigprocmask(SIG_UNBLOCK, &alarm, &mask);
    descriptor_write_unless_stuck(STDERR_FILENO, text, bytes);
    setitimer(ITIMER_REAL, &timer, NULL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    sigaction(SIGALRM, &action, NULL);
    return (ssize_t)bytes;
}

void finish_never_wait_for_stderr(void)
{
    stderr =
        memory_or_die(fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_to_stderr}));
    setvbuf(stderr, NULL, _IONBF, 0);
}
