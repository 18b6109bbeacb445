#include "preload/runtimes/cuda/cupti/library.h"

#include "include/cupti_search.h"
#include "preload/intercept/interceptor.h"
#include "preload/state/notes.h"
#include "preload/state/settings.h"
#include "preload/support/libc.h"
#include "preload/support/segments.h"
#include "preload/unwind/loader_list.h"

#include <string.h>

#define WITHOUT_CUPTI "GPU time is n/a, and a statically linked cudart is not seen: "

struct cupti_functions cupti;

struct subscription {
    CUpti_CallbackFunc callback;
    CUpti_SubscriberHandle *subscriber;
    bool found_library;
    CUptiResult result;
    /* Who has CUPTI already, if it tells. */
    char holder[HOLDER_NAME_BYTES];
};

/* Where the code of the CUPTI in use lies. */
static _Atomic uintptr_t code_start;
static _Atomic uintptr_t code_bytes;

static int note_code(struct dl_phdr_info *module, size_t size, void *unused)
{
    const Elf64_Phdr *segment = segments_find(module->dlpi_phdr, module->dlpi_phnum, PT_LOAD,
                                              (uintptr_t)cupti.Subscribe - module->dlpi_addr);

    (void)size;
    (void)unused;
    if (segment) {
        code_start = module->dlpi_addr + segment->p_vaddr;
        code_bytes = segment->p_memsz;
    }
    return segment != NULL;
}

bool cupti_library_holds(const void *code)
{
    return (uintptr_t)code - code_start < code_bytes;
}

static bool bind(void *handle)
{
    struct cupti_functions functions = {0};
    bool complete = handle != NULL;

#define LOAD(name) (*(void **)&functions.name = interceptor_find_original(handle, "cupti" #name))
#define RESOLVE(name) complete = complete && LOAD(name);
    CUPTI_FUNCTIONS(RESOLVE)
#undef RESOLVE
    if (complete) {
        LOAD(GetGraphNodeId);
        LOAD(Subscribe_v2);
        cupti = functions;
        loader_list_visit(note_code, NULL);
    }
    return complete;
}

/* CUPTI gives our name to whoever tries after us, so the name says what to do. */
static CUptiResult subscribe(struct subscription *subscription)
{
    struct subscriber_names names = {sizeof names, "profshim (PROFSHIM_CUPTI_LIB=none frees it)",
                                     subscription->holder, sizeof subscription->holder - 1};

    return cupti.Subscribe_v2
               ? cupti.Subscribe_v2(subscription->subscriber, subscription->callback, NULL, &names)
               : cupti.Subscribe(subscription->subscriber, subscription->callback, NULL);
}

/* True when the search is over. A CUPTI too new for the driver fails, and an older one may not. */
static bool try_library(struct subscription *subscription, const char *path, int flags)
{
    if (!bind(dlopen(path, RTLD_NOW | RTLD_LOCAL | flags))) {
        return false;
    }
    subscription->found_library = true;
    subscription->result = subscribe(subscription);
    return subscription->result == CUPTI_SUCCESS ||
           subscription->result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
}

static bool search(struct subscription *subscription, int flags)
{
    char path[PATH_MAX];

    for (unsigned i = 0; cupti_search_candidate(i, libc()->getenv("CUDA_HOME"), path); i++) {
        if (try_library(subscription, path, flags)) {
            return true;
        }
    }
    return false;
}

bool cupti_library_subscribe(CUpti_CallbackFunc callback, CUpti_SubscriberHandle *subscriber)
{
    struct subscription subscription = {callback, subscriber, false, CUPTI_ERROR_UNKNOWN, ""};
    const char *setting = settings_text(SETTING_CUPTI_LIB);

    if (setting && strcmp(setting, "none") == 0) {
        note_add(WITHOUT_CUPTI "PROFSHIM_CUPTI_LIB is none");
        return false;
    }
    if (setting) {
        try_library(&subscription, setting, 0);
    } else if (!search(&subscription, RTLD_NOLOAD)) {
        search(&subscription, 0);
    }
    const char *loader_error = dlerror();

    if (!subscription.found_library && setting) {
        note_warn(WITHOUT_CUPTI "%s; correct PROFSHIM_CUPTI_LIB",
                  loader_error ? loader_error : setting);
    } else if (!subscription.found_library) {
        note_add(WITHOUT_CUPTI "libcupti was not found; set CUDA_HOME or PROFSHIM_CUPTI_LIB");
    } else if (subscription.result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
        note_add(WITHOUT_CUPTI "another tool is using CUPTI; run without %s",
                 subscription.holder[0] ? subscription.holder
                                        : "Nsight, cuda-gdb or the program's own profiler");
    } else if (subscription.result != CUPTI_SUCCESS) {
        note_add(WITHOUT_CUPTI "%s; set PROFSHIM_CUPTI_LIB to a CUPTI no newer than the driver",
                 cupti_library_result_text(subscription.result));
    } else {
        /* Not earlier: without a working driver, CUPTI 13.2 crashes in it. */
        cupti.GetVersion(&cupti.version);
    }
    return subscription.result == CUPTI_SUCCESS;
}

const char *cupti_library_result_text(CUptiResult result)
{
    const char *text = NULL;

    return cupti.GetResultString(result, &text) == CUPTI_SUCCESS && text ? text : "CUPTI failed";
}

uint64_t cupti_library_now_ns(void)
{
    uint64_t now_ns = 0;

    cupti.GetTimestamp(&now_ns);
    return now_ns;
}
