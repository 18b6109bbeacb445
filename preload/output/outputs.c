#include "preload/output/outputs.h"

#include "include/trace_format.h"
#include "preload/state/notes.h"
#include "preload/state/recording.h"
#include "preload/state/run_context.h"
#include "preload/state/settings.h"
#include "preload/support/descriptors.h"
#include "preload/support/state_folder.h"
#include "preload/support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEFAULT_PATTERN "profshim.%e.%h.%p.json"
#define PROFILE_SUFFIX ".json"

enum {
    SIGNIFICANT_CPU_NS = 100 * 1000 * 1000,
    MAX_NAME_ATTEMPTS = 1000,
};

/* Paths are static, in functions too, since a claim may come on a small stack. */
static char wanted_path[PATH_MAX];
static char default_path[PATH_MAX];
static char profile_path[PATH_MAX];
static char recording_path[PATH_MAX];
static char report_path[PATH_MAX];
/* The run's first folder, as it was when the outputs were claimed. */
static struct stat working_folder;
static uint64_t cpu_before_start_ns;
static atomic_bool has_measured_call;

static bool is_folder(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

static bool is_same_file(const char *path, const struct stat *other)
{
    struct stat file;

    return stat(path, &file) == 0 && file.st_dev == other->st_dev && file.st_ino == other->st_ino;
}

/* Both paths are absolute, and need not exist. */
static bool share_folder(const char *one, const char *other)
{
    static char folder[PATH_MAX];
    struct stat found;

    snprintf(folder, sizeof folder, "%.*s", (int)(basename(one) - one), one);
    if (stat(folder, &found) != 0) {
        return false;
    }
    snprintf(folder, sizeof folder, "%.*s", (int)(basename(other) - other), other);
    return is_same_file(folder, &found);
}

static bool is_device_or_pipe(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
}

static size_t stem_length(const char *profile)
{
    size_t length = strlen(profile);
    size_t suffix = strlen(PROFILE_SUFFIX);

    return length > suffix && strcmp(profile + length - suffix, PROFILE_SUFFIX) == 0
               ? length - suffix
               : length;
}

static bool asks_for_folder(const char *pattern)
{
    return pattern && pattern[0] != '\0' && pattern[strlen(pattern) - 1] == '/';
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
    } else if (asks_for_folder(pattern) || is_folder(wanted)) {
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
           (strstr(pattern, "%r") || strstr(pattern, "%p") || run_context_names_rank(pattern));
}

/* Also through a link, and for the recording or the trace beside the profile. */
static bool would_spoil_profile(const char *report)
{
    const char *name = basename(wanted_path);
    const char *suffix = basename(report) + strnlen(basename(report), stem_length(name));
    static char target[PATH_MAX];
    struct stat profile;

    if (is_device_or_pipe(report)) {
        return false;
    }
    if (stat(wanted_path, &profile) == 0 && is_same_file(report, &profile)) {
        return true;
    }
    ssize_t length = readlink(report, target, sizeof target - 1);
    target[length > 0 ? length : 0] = '\0';
    bool is_named_so = strncmp(basename(report), name, stem_length(name)) == 0 &&
                       (strcmp(suffix, name + stem_length(name)) == 0 ||
                        strcmp(suffix, RECORDING_SUFFIX) == 0 || strcmp(suffix, TRACE_SUFFIX) == 0);
    return strcmp(target, wanted_path) == 0 ||
           ((is_named_so || strcmp(target, name) == 0) && share_folder(report, wanted_path));
}

static void choose_report(const struct pattern_values *values)
{
    const char *setting = settings_text(SETTING_REPORT);

    report_path[0] = '\0';
    if (run_context.rank > 0 && !is_apart_for_each_rank(setting)) {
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
    if (!problem && would_spoil_profile(report_path)) {
        problem = "the profile needs that path";
    }
    if (problem) {
        note_bad_setting("PROFSHIM_REPORT=%s: %s; reporting to stderr", setting, problem);
        recording_add_text(TEXT_REPORT_DESTINATION, run_context.rank > 0 ? "none" : "stderr");
        report_path[0] = '\0';
    } else {
        recording_add_text(TEXT_REPORT_DESTINATION, report_path);
    }
}

void outputs_choose(const struct pattern_values *values)
{
    recording_path[0] = '\0';
    profile_path[0] = '\0';
    has_measured_call = false;
    cpu_before_start_ns = system_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    choose_profile(values);
    choose_report(values);
}

/* A report that is sent to /dev/stdout or /dev/fd/3 must not cut the file that a shell opened. */
static bool is_open_stream(const char *path)
{
    struct stat file;

    for (int descriptor = 0; descriptor < SHELL_DESCRIPTORS; descriptor++) {
        if (fstat(descriptor, &file) == 0 && is_same_file(path, &file)) {
            return true;
        }
    }
    return strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
           strncmp(path, "/proc/", strlen("/proc/")) == 0;
}

void outputs_start_report(void)
{
    struct stat file;

    if (run_context.joins_run && !is_apart_for_each_rank(settings_text(SETTING_REPORT))) {
        return;
    }
    if (stat(report_path, &file) == 0 && S_ISREG(file.st_mode) && !is_open_stream(report_path) &&
        truncate(report_path, 0) != 0) {
        note_bad_setting("cannot write %s: %s; reporting to stderr", report_path,
                         system_error_text(errno));
        recording_add_text(TEXT_REPORT_DESTINATION, "stderr");
    }
}

static bool is_inside_working_folder(const char *path)
{
    size_t length = strlen(run_context.folder);

    return strncmp(path, run_context.folder, length) == 0 && path[length] == '/';
}

/*
 * A program may archive, list or empty its working folder, so a recording stays out of that. It
 * goes beside its profile only where the user has named the place: scripts look for it there, and
 * ranks on several nodes share out the name by it. Under `profshim run`, which finishes a killed
 * program's recording, naming a file in the working folder is not enough.
 */
static bool keeps_recording_apart(const char *wanted, const char *by_default)
{
    bool has_default_name = strcmp(basename(wanted), basename(by_default)) == 0;
    bool is_under_run = run_context.recording_list[0] != '\0' && run_context.rank < 0;

    return strcmp(wanted, by_default) == 0 ||
           ((has_default_name || is_under_run) && share_folder(wanted, by_default));
}

/* A program that works in the home folder has our state folder under it too. */
static enum state_folder state_folder_at(int preference)
{
    static char path[PATH_MAX];

    state_folder_find(STATE_IN_HOME, path);
    bool avoids_home = is_inside_working_folder(path) && !run_context.is_batch_job;
    return (preference == 0) == avoids_home ? STATE_IN_VAR_TMP : STATE_IN_HOME;
}

/*
 * The wanted name first, then with the pid, then with the pid and a number. The recording goes in
 * the state folder, or with NULL beside the profile.
 */
static void name_attempt(const char *wanted, const char *state, int attempt, char profile[PATH_MAX],
                         char recorded[PATH_MAX])
{
    int stem = (int)stem_length(wanted);
    int folder = (int)(basename(wanted) - wanted);
    char number[32] = "";
    char tag[STATE_TAG_BYTES];

    if (attempt == 1) {
        snprintf(number, sizeof number, ".%d", recording->pid);
    } else if (attempt > 1) {
        snprintf(number, sizeof number, ".%d-%d", recording->pid, attempt);
    }
    snprintf(profile, PATH_MAX, "%.*s%s%s", stem, wanted, number, wanted + stem);
    if (state) {
        state_folder_tag(run_context.folder, tag);
        snprintf(recorded, PATH_MAX, "%.*s/%s%.*s%s" RECORDING_SUFFIX, PATH_MAX - NAME_MAX, state,
                 tag, stem - folder, wanted + folder, number);
    } else {
        snprintf(recorded, PATH_MAX, "%.*s%s" RECORDING_SUFFIX, stem, wanted, number);
    }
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
    char state[PATH_MAX];

    name_profile(values, wanted, profile);
    bool is_apart =
        keeps_recording_apart(wanted, profile) && (state_folder_find(state_folder_at(0), state) ||
                                                   state_folder_find(state_folder_at(1), state));
    for (int attempt = 0; attempt < MAX_NAME_ATTEMPTS; attempt++) {
        name_attempt(wanted, is_apart ? state : NULL, attempt, profile, path);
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
static int create_recording_in(const char *state, const char *wanted)
{
    for (int attempt = 0; attempt < MAX_NAME_ATTEMPTS; attempt++) {
        name_attempt(wanted, state, attempt, profile_path, recording_path);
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
    return -1;
}

static int create_recording(const char *wanted)
{
    static char state[PATH_MAX];
    bool is_apart = keeps_recording_apart(wanted, default_path);

    for (int preference = 0; is_apart && preference < STATE_FOLDER_COUNT; preference++) {
        int descriptor = state_folder_make(state_folder_at(preference), state)
                             ? create_recording_in(state, wanted)
                             : -1;
        if (descriptor >= 0) {
            return descriptor;
        }
    }
    return create_recording_in(NULL, wanted);
}

/* Many ranks may do this at once, so a failure counts only if the recording then fails too. */
static void make_folders_above(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, ACCESSPERMS);
        *slash = '/';
    }
}

static int create_recording_somewhere(void)
{
    if (asks_for_folder(settings_text(SETTING_OUTPUT))) {
        make_folders_above(wanted_path);
    }
    int descriptor = create_recording(wanted_path);
    int error = errno;

    /* Another folder is no help against a lack of descriptors. */
    if (descriptor >= 0 || error == EMFILE || error == ENFILE ||
        strcmp(wanted_path, default_path) == 0) {
        return descriptor;
    }
    note_bad_setting("cannot write %s: %s; check PROFSHIM_OUTPUT; using the default name",
                     wanted_path, system_error_text(error));
    return create_recording(default_path);
}

/* Without a file, the recording stays in memory, and the tool still saves its profile. */
static void move_recording_to_file(void)
{
    int created = create_recording_somewhere();
    int descriptor = descriptor_adopt(created);
    int error = descriptor < 0 ? errno : 0;

    stat(run_context.folder, &working_folder);
    recording_add_text(TEXT_PROFILE_PATH, profile_path);
    recording_add_text(TEXT_RECORDING_PATH, recording_path);
    error |= recording_settle(descriptor);
    if (error == 0) {
        return;
    }
    note_bad_setting("cannot write %s: %s; a killed run would leave no report; %s", recording_path,
                     system_error_text(error),
                     error == EMFILE ? "raise `ulimit -n`"
                                     : "set PROFSHIM_OUTPUT to another place");
    if (created >= 0) {
        unlink(recording_path);
    }
    recording_path[0] = '\0';
    recording_add_text(TEXT_RECORDING_PATH, recording_path);
}

static void move_path(char path[PATH_MAX], const char *folder, enum text_role role)
{
    char moved[PATH_MAX];

    if (is_inside_working_folder(path) && snprintf(moved, sizeof moved, "%s%s", folder,
                                                   path + strlen(run_context.folder)) < PATH_MAX) {
        memcpy(path, moved, strlen(moved) + 1);
        recording_add_text(role, path);
    }
}

void outputs_follow_working_folder(void)
{
    char folder[PATH_MAX];

    if (is_same_file(".", &working_folder) && !is_same_file(run_context.folder, &working_folder) &&
        syscall(SYS_getcwd, folder, sizeof folder) > 0 && folder[0] == '/') {
        move_path(profile_path, folder, TEXT_PROFILE_PATH);
        move_path(recording_path, folder, TEXT_RECORDING_PATH);
        move_path(report_path, folder, TEXT_REPORT_DESTINATION);
    }
}

void outputs_tell_run(void)
{
    int list = system_open(run_context.recording_list, O_WRONLY | O_APPEND);

    if (list >= 0) {
        if (system_file_may_grow(list, strlen(recording_path) + 1)) {
            system_write_all(list, recording_path, strlen(recording_path) + 1);
        }
        system_close(list);
    }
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

static bool needs_report(void)
{
    return __atomic_load_n(&recording->flags, __ATOMIC_RELAXED) & RECORDING_SIGNIFICANT;
}

static void require_report(void)
{
    if (!needs_report()) {
        outputs_claim();
        recording_set_flag(RECORDING_SIGNIFICANT);
    }
}

void outputs_require_report(void)
{
    has_measured_call = true;
    require_report();
}

void outputs_require_report_by_cpu(void)
{
    if (!needs_report() &&
        system_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_before_start_ns >= SIGNIFICANT_CPU_NS) {
        require_report();
    }
}

bool outputs_may_print(void)
{
    return has_measured_call || run_context.shares_stderr;
}

const char *outputs_recording_path(void)
{
    return recording_path;
}

bool outputs_name_beside_profile(const char *ending, char path[PATH_MAX])
{
    return profile_path[0] != '\0' &&
           snprintf(path, PATH_MAX, "%.*s%s", (int)stem_length(profile_path), profile_path,
                    ending) < PATH_MAX;
}
