#include "include/cupti_search.h"
#include "include/settings_table.h"
#include "preload/counters/papi_components.h"
#include "preload/counters/papi_library.h"
#include "preload/counters/papi_source.h"
#include "preload/support/libc.h"
#include "preload/support/machine.h"
#include "preload/support/state_folder.h"
#include "tools/commands/commands.h"
#include "tools/commands/event_trial.h"
#include "tools/commands/inputs.h"
#include "tools/launch/launcher.h"
#include "tools/support/files.h"
#include "tools/support/text.h"
#include "tools/symbols/binary.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>

/* Enough work for a shell to be sampled. */
#define BUSY_SCRIPT "i=0; while [ $i -lt 40000 ]; do i=$((i + 1)); done"

/* `remedy` is NULL for what works. */
static bool show(const char *subject, const char *finding, const char *remedy)
{
    printf("%-4s%-19s%s\n", remedy ? "no" : "ok", subject, finding);
    if (remedy) {
        printf("%-23sto mend: %s\n", "", remedy);
    }
    return remedy == NULL;
}

static bool can_load(const char *library)
{
    return dlopen(library, RTLD_LAZY | RTLD_LOCAL) != NULL;
}

static bool check_trial_run(const char *library)
{
    static char shell[] = "/bin/sh";
    static char flag[] = "-c";
    static char script[] = BUSY_SCRIPT;
    char *command[] = {shell, flag, script, NULL};
    char output[PATH_MAX];
    struct profile profile = {0};
    int descriptor = file_create_temporary(output);

    if (descriptor < 0) {
        return show("trial run", "no temporary file can be made", "export TMPDIR=WRITABLE_FOLDER");
    }
    close(descriptor);
    setenv(SETTING_PREFIX "OUTPUT", output, true);
    setenv(SETTING_PREFIX "REPORT", "none", true);
    unsetenv(SETTING_PREFIX "SAMPLE_HZ");
    fflush(stdout);
    bool profiled = launcher_preload(library) && launcher_run(command).wait_status == 0 &&
                    inputs_load(&profile, (char *[]){output, NULL}, "doctor", NULL) == EXIT_SUCCESS;
    bool sampled = profiled && profile.processes.items[0].samples.count > 0;
    unlink(output);
    profile_free(&profile);

    if (!profiled) {
        return show("trial run", "a shell left no profile", "make clean all");
    }
    show("trial run", "a shell was profiled", NULL);
    show("CPU sampling", sampled ? "samples arrive" : "no sample arrived",
         sampled ? NULL : "ulimit -i 4096, or run outside the sandbox");
    return true;
}

static void check_state_folder(void)
{
    char path[PATH_MAX];
    struct pool pool = {0};
    glob_t kept = {0};

    state_folder_read_environment();
    bool is_in_home = state_folder_make(STATE_IN_HOME, path);
    if (is_in_home || state_folder_make(STATE_IN_VAR_TMP, path)) {
        glob(pool_format(&pool, "%s/*", path), GLOB_NOSORT, NULL, &kept);
        show("state folder", pool_format(&pool, "%s (files: %zu)", path, kept.gl_pathc),
             is_in_home ? NULL : "export " STATE_VARIABLE "=FOLDER_THAT_OUTLASTS_A_JOB");
    } else {
        show("state folder", "none can be made, so recordings go in the working folder",
             "export " STATE_VARIABLE "=WRITABLE_FOLDER");
    }
    globfree(&kept);
    pool_free(&pool);
}

static void check_event(const char *subject, const char *name)
{
    struct event_trial trial = event_trial_run(name);
    struct pool pool = {0};

    if (trial.source) {
        show(subject, pool_format(&pool, "%s counted by %s", name, trial.source), NULL);
    } else {
        /* A refusal is a cause, a semicolon and a remedy. */
        int cause_length = (int)strcspn(trial.refusal, ";");
        show(subject, pool_format(&pool, "%.*s", cause_length, trial.refusal),
             trial.refusal + cause_length + strlen("; "));
    }
    pool_free(&pool);
}

static void check_papi(const char *no_papi)
{
    const char *failure = no_papi ? NULL : papi_library_component_failure(PAPI_CPU_COMPONENT);

    if (no_papi) {
        show("PAPI", no_papi, "apt-get install libpapi-dev, or set PROFSHIM_PAPI_LIB");
    } else if (text_equals(event_trial_run("page-faults").source, "getrusage")) {
        show("PAPI", "loads, but may not open counters", "see the hardware events below");
    } else if (text_contains(failure, "paranoid")) {
        show("PAPI", "loads, but may not open counters", "sysctl kernel.perf_event_paranoid=2");
    } else if (failure) {
        show("PAPI", "loads, but does not know this CPU, so only perf's event names work",
             "conda install -c conda-forge papi, and set PROFSHIM_PAPI_LIB");
    } else {
        show("PAPI", papi_library_name(), NULL);
    }
}

struct component_trial {
    struct pool pool;
    /* What an event's name needs after it. */
    const char *suffix;
    const char *counted;
    const char *first;
};

static void try_component_event(const char *name, const char *description, void *context)
{
    struct component_trial *trial = context;
    const char *whole =
        trial->counted ? NULL : pool_format(&trial->pool, "%s%s", name, trial->suffix);

    (void)description;
    trial->first = trial->first ? trial->first : whole;
    if (whole && event_trial_run(whole).source) {
        trial->counted = whole;
    }
}

static void check_component(const char *subject, const char *component, const char *suffix)
{
    struct component_trial trial = {.suffix = suffix};
    const char *failure = papi_library_component_failure(component);

    papi_source_list(component, try_component_event, &trial);
    if (trial.first) {
        check_event(subject, trial.counted ? trial.counted : trial.first);
    } else {
        show(subject, failure ? failure : "it has no events",
             "use a machine that has these counters, with the right to read them");
    }
    pool_free(&trial.pool);
}

static void check_components(void)
{
    struct pool pool = {0};
    bool has_any = false;

    check_component("uncore events", PAPI_UNCORE_COMPONENT, ":cpu=0");
    for (size_t i = 0; i < papi_component_count; i++) {
        const char *name = papi_components[i].name;
        if (papi_components_is_usable(name) && papi_library_has_component(name)) {
            check_component(pool_format(&pool, "PAPI's %s", name), name, "");
            has_any = true;
        }
    }
    if (!has_any) {
        show("PAPI's components", "this PAPI has none for energy, network or I/O",
             "build PAPI --with-components='powercap net io', and set PROFSHIM_PAPI_LIB");
    }
    pool_free(&pool);
}

static void check_counters(void)
{
    const char *no_papi = event_trial_load_papi();

    check_papi(no_papi);
    check_event("software events", "page-faults");
    check_event("hardware events", "cycles");
    if (!no_papi) {
        check_components();
    }
}

static bool defines_symbol(const char *library, const char *symbol)
{
    struct binary *binary =
        binary_open(open(library, O_RDONLY | O_CLOEXEC), library, NULL, 0, false);
    bool found = binary && binary_has_symbol_with(binary, symbol);

    binary_close(binary);
    return found;
}

static void check_gpu(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    int (*initialise)(unsigned flags) = NULL;
    int (*get_name)(char *name, int bytes, int device) = NULL;
    char name[256] = "";

    if (!driver || !LOAD_FUNCTION(initialise, driver, "cuInit") ||
        !LOAD_FUNCTION(get_name, driver, "cuDeviceGetName")) {
        show("GPU", "no NVIDIA driver (libcuda.so.1)",
             "run on a GPU node, or apt-get install nvidia-driver");
    } else if (initialise(0) != 0 || get_name(name, sizeof name - 1, 0) != 0) {
        show("GPU", "the driver finds no GPU", "check nvidia-smi and CUDA_VISIBLE_DEVICES");
    } else {
        show("GPU", name, NULL);
    }
}

static void check_cupti(void)
{
    const char *setting = getenv(SETTING_PREFIX "CUPTI_LIB");
    char path[PATH_MAX];

    if (setting && setting[0]) {
        show("CUPTI", setting, can_load(setting) ? NULL : "unset PROFSHIM_CUPTI_LIB");
        return;
    }
    for (unsigned i = 0; cupti_search_candidate(i, getenv("CUDA_HOME"), path); i++) {
        if (can_load(path)) {
            show("CUPTI", path, NULL);
            return;
        }
    }
    show("CUPTI", "not found, so no GPU times and no statically linked CUDA calls",
         "export CUDA_HOME=/path/to/cuda, or set PROFSHIM_CUPTI_LIB");
}

static void check_cuda(const char *library)
{
    const char *injected = getenv("CUDA_INJECTION64_PATH");

    if (defines_symbol(library, "InitializeInjection")) {
        show("CUDA calls", "built in", NULL);
    } else {
        show("CUDA calls", "left out: the build found no toolkit", "make CUDA_HOME=/path/to/cuda");
    }
    if (injected && !text_equals(injected, library)) {
        show("CUDA injection", "taken by another tool", "unset CUDA_INJECTION64_PATH");
    }
    unsetenv("CUDA_INJECTION64_PATH");
    check_cupti();
    check_gpu();
}

static bool check_library(const char *subject, const char *library, const char *remedy)
{
    bool found = can_load(library);

    return show(subject, found ? library : "not installed", found ? NULL : remedy);
}

static int command_doctor(int argc, char **argv)
{
    char library[PATH_MAX];
    int status = EXIT_SUCCESS;
    char **operands = flags_parse(&doctor_command, argc, argv, NULL, &status);

    if (!operands) {
        return status;
    }
    if (*operands) {
        return usage_error(argv[0], "doctor takes no arguments");
    }
    if (!launcher_find_library(library)) {
        show("library", "libprofshim.so is neither beside the tool nor in ../lib", "make");
        return EXIT_FAILURE;
    }
    show("library", library, NULL);
    if (access("/proc/self", F_OK) != 0) {
        show("/proc", "not mounted, so functions have no names", "mount -t proc proc /proc");
    }
    bool works = check_trial_run(library);
    const char *unwinder = MACHINE_UNWIND_LIBRARY;
    works &= !unwinder || check_library("call sites", unwinder, "apt-get install libunwind8");
    bool writable = access(".", W_OK) == 0;
    show("this folder", writable ? "profiles can be saved here" : "not writable",
         writable ? NULL : "export PROFSHIM_OUTPUT=WRITABLE_FOLDER");
    check_state_folder();
    check_counters();
    check_cuda(library);
    check_library("GCC OpenACC", "libgomp.so.1", "apt-get install libgomp1");
    check_library("GCC offloading", "libgomp-plugin-nvptx.so.1",
                  "apt-get install gcc-offload-nvptx");
    return works ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "show what works on this machine, and how to mend the rest",
    .run = command_doctor,
    .usage = "profshim doctor\n\n"
             "Shows what works on this machine, what does not, and how to mend it.\n"
             "Exits with 1 only if nothing could be profiled.",
    .flags = (const struct flag[]){{0}},
};
