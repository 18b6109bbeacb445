#include "preload/core/outputs.h"

#include "preload/core/lineage.h"
#include "preload/core/notes.h"
#include "preload/core/recording.h"
#include "preload/core/settings.h"
#include "preload/support/descriptors.h"
#include "preload/support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_PATTERN "profshim.%e.%h.%p.json"
#define PROFILE_SUFFIX ".json"

enum {
    SIGNIFICANT_CPU_NS = 100 * 1000 * 1000,
    MAX_NAME_ATTEMPTS = 1000,
};

static char wanted_path[PATH_MAX];
static char default_path[PATH_MAX];
static char profile_path[PATH_MAX];
static char recording_path[PATH_MAX];
static char report_path[PATH_MAX];
static uint64_t cpu_before_start_ns;
static atomic_bool has_measured_call;

static bool is_folder(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

/* Returns NULL, or why the setting was passed over. */
static const char *name_profile(const struct pattern_values *values, char wanted[PATH_MAX],
                                char by_default[PATH_MAX])
{
    const char *pattern = settings_text(SETTING_OUTPUT);
    const char *problem = pattern ? path_pattern_expand(pattern, values, wanted) : NULL;

    path_pattern_expand(DEFAULT_PATTERN, values, by_default);
    if (!pattern || problem) {
        memcpy(wanted, by_default, strlen(by_default) + 1);
    } else if (is_folder(wanted)) {
        size_t length = strlen(wanted);
        length -= wanted[length - 1] == '/';
        snprintf(wanted + length, PATH_MAX - length, "%s", strrchr(by_default, '/'));
    }
    return problem;
}

static void choose_profile(const struct pattern_values *values)
{
    const char *problem = name_profile(values, wanted_path, default_path);

    if (problem) {
        note_bad_setting("PROFSHIM_OUTPUT=%s: %s; using the default name",
                         settings_text(SETTING_OUTPUT), problem);
    }
}

static bool is_apart_for_each_rank(const char *pattern)
{
    return pattern &&
           (strstr(pattern, "%r") || strstr(pattern, "%p") || lineage_names_rank(pattern));
}

static void choose_report(const struct pattern_values *values)
{
    const char *setting = settings_text(SETTING_REPORT);

    report_path[0] = '\0';
    if (lineage.rank > 0 && !is_apart_for_each_rank(setting)) {
        setting = "none";
    }
    if (!setting || strcmp(setting, "stderr") == 0) {
        return;
    }
    if (strcmp(setting, "none") == 0) {
        recording_add_text(TEXT_REPORT_DESTINATION, setting);
        return;
    }
    const char *problem = path_pattern_expand(setting, values, report_path);
    if (problem) {
        note_bad_setting("PROFSHIM_REPORT=%s: %s; reporting to stderr", setting, problem);
        recording_add_text(TEXT_REPORT_DESTINATION, lineage.rank > 0 ? "none" : "stderr");
        report_path[0] = '\0';
    } else {
        recording_add_text(TEXT_REPORT_DESTINATION, report_path);
    }
}

void outputs_choose(const struct pattern_values *values)
{
    recording_path[0] = '\0';
    has_measured_call = false;
    cpu_before_start_ns = system_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    choose_profile(values);
    choose_report(values);
}

void outputs_start_report(void)
{
    struct stat file;

    if (lineage.joins_run && !is_apart_for_each_rank(settings_text(SETTING_REPORT))) {
        return;
    }
    /* A report sent to /dev/stdout must not cut the file that the shell opened there. */
    if (lstat(report_path, &file) == 0 && S_ISREG(file.st_mode) && truncate(report_path, 0) != 0) {
        note_bad_setting("cannot write %s: %s; reporting to stderr", report_path,
                         system_error_text(errno));
        recording_add_text(TEXT_REPORT_DESTINATION, "stderr");
    }
}

/* The wanted name first, then with the pid, then with the pid and a number. */
static void name_attempt(const char *wanted, int attempt, char profile[PATH_MAX],
                         char recorded[PATH_MAX])
{
    size_t stem = strlen(wanted);
    char tag[32] = "";

    if (stem > strlen(PROFILE_SUFFIX) &&
        strcmp(wanted + stem - strlen(PROFILE_SUFFIX), PROFILE_SUFFIX) == 0) {
        stem -= strlen(PROFILE_SUFFIX);
    }
    if (attempt == 1) {
        snprintf(tag, sizeof tag, ".%d", recording->pid);
    } else if (attempt > 1) {
        snprintf(tag, sizeof tag, ".%d-%d", recording->pid, attempt);
    }
    snprintf(profile, PATH_MAX, "%.*s%s%s", (int)stem, wanted, tag, wanted + stem);
    snprintf(recorded, PATH_MAX, "%.*s%s%s", (int)stem, wanted, tag, RECORDING_SUFFIX);
}

static bool holds_data(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && file.st_size > 0;
}

bool outputs_find_recording(const struct pattern_values *values, bool (*is_sought)(const char *),
                            char path[PATH_MAX])
{
    char wanted[PATH_MAX];
    char profile[PATH_MAX];

    name_profile(values, wanted, profile);
    for (int attempt = 0; attempt < MAX_NAME_ATTEMPTS; attempt++) {
        name_attempt(wanted, attempt, profile, path);
        if (is_sought(path)) {
            return true;
        }
        /* The wanted name may have been given up since; those with our pid are taken in order. */
        if (attempt > 0 && !holds_data(path) && !holds_data(profile)) {
            break;
        }
    }
    return false;
}

/* Whoever creates the recording owns the profile's name. Returns a descriptor, or -1 with errno. */
static int create_recording(const char *wanted)
{
    for (int attempt = 0; attempt < MAX_NAME_ATTEMPTS; attempt++) {
        name_attempt(wanted, attempt, profile_path, recording_path);
        int descriptor = system_open(recording_path, O_RDWR | O_CREAT | O_EXCL);
        if (descriptor >= 0 && !holds_data(profile_path)) {
            return descriptor;
        }
        if (descriptor >= 0) {
            system_close(descriptor);
            unlink(recording_path);
        } else if (errno != EEXIST) {
            break;
        }
    }
    recording_path[0] = '\0';
    profile_path[0] = '\0';
    return -1;
}

static int create_recording_somewhere(void)
{
    int descriptor = create_recording(wanted_path);

    if (descriptor >= 0) {
        return descriptor;
    }
    const char *cause = system_error_text(errno);
    descriptor = create_recording(default_path);
    if (descriptor >= 0) {
        note_bad_setting("cannot write %s: %s; check PROFSHIM_OUTPUT; saving to %s instead",
                         wanted_path, cause, profile_path);
    } else {
        note_loss("cannot write %s: %s; no profile is saved; set PROFSHIM_OUTPUT to a "
                  "writable path",
                  wanted_path, cause);
    }
    return descriptor;
}

static void move_recording_to_file(void)
{
    int created = create_recording_somewhere();
    int descriptor = descriptor_adopt(created);
    int error = created >= 0 && descriptor < 0 ? EMFILE : 0;

    recording_add_text(TEXT_PROFILE_PATH, profile_path);
    recording_add_text(TEXT_RECORDING_PATH, recording_path);
    error |= recording_settle(descriptor);
    if (error != 0) {
        note_bad_setting("cannot write %s: %s; a killed run would leave no report; set "
                         "PROFSHIM_OUTPUT to another place",
                         recording_path, system_error_text(error));
        unlink(recording_path);
        recording_path[0] = '\0';
        recording_add_text(TEXT_RECORDING_PATH, recording_path);
    }
}

void outputs_tell_run(void)
{
    int list = system_open(lineage.recording_list, O_WRONLY | O_APPEND);

    if (list >= 0) {
        if (system_file_may_grow(list, strlen(recording_path) + 1)) {
            system_write_all(list, recording_path, strlen(recording_path) + 1);
        }
        system_close(list);
    }
}

static bool is_device_or_pipe(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
}

void outputs_claim(void)
{
    bool held = recording_hold();

    if (!recording_is_settled()) {
        if (is_device_or_pipe(wanted_path)) {
            recording_add_text(TEXT_PROFILE_PATH, wanted_path);
            recording_settle(-1);
        } else {
            move_recording_to_file();
        }
        outputs_tell_run();
    }
    recording_let_go(held);
}

static bool has_earned_report(void)
{
    return __atomic_load_n(&recording->flags, __ATOMIC_RELAXED) & RECORDING_SIGNIFICANT;
}

static void earn_report(void)
{
    if (!has_earned_report()) {
        outputs_claim();
        recording_set_flag(RECORDING_SIGNIFICANT);
    }
}

void outputs_earn_report(void)
{
    has_measured_call = true;
    earn_report();
}

void outputs_earn_report_by_cpu(void)
{
    if (!has_earned_report() &&
        system_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_before_start_ns >= SIGNIFICANT_CPU_NS) {
        earn_report();
    }
}

/* A script may read what a busy compiler or interpreter writes to stderr. */
bool outputs_may_print(void)
{
    return has_measured_call || lineage.shares_stderr;
}

const char *outputs_recording_path(void)
{
    return recording_path;
}
