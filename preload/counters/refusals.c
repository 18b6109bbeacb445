#include "preload/counters/refusals.h"

#include "preload/counters/papi_library.h"
#include "preload/counters/papi_redirects.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SEE_LIST "; see `profshim list events`"

enum {
    MAX_TEXTS = 16,
    TEXT_BYTES = 320,
};

static int error_of_opening(uint32_t type, uint64_t config)
{
    struct perf_group trial = {0};
    struct perf_event_attr counter = {
        .type = type, .config = config, .exclude_kernel = true, .exclude_hv = true};
    int error = perf_group_add(&trial, &counter);

    perf_group_close(&trial);
    return error;
}

static int pmu_error(void)
{
    return error_of_opening(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
}

static int software_error(void)
{
    return error_of_opening(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
}

/* The kernel rejects unknown flags before it checks any right, so only a filter can say EPERM. */
static bool is_filtered(void)
{
    struct perf_event_attr counter = {.size = sizeof counter};

    return syscall(SYS_perf_event_open, &counter, 0, -1, -1, ~0UL) < 0 && errno == EPERM;
}

/* NULL for an error that is about the event, and not about the use of counters as such. */
static const char *refusal_of_all_counters(int error, enum access access)
{
    static const char *const forbidden[] = {
        [ACCESS_USER] = "not permitted; ask for `sysctl kernel.perf_event_paranoid=2`",
        [ACCESS_KERNEL] = "not permitted; ask for `sysctl kernel.perf_event_paranoid=1`",
        [ACCESS_NODE] = "not permitted; ask for `sysctl kernel.perf_event_paranoid=0`",
    };

    switch (error) {
    case EACCES:
        return forbidden[access];
    case EPERM:
        return is_filtered() ? "a seccomp filter forbids perf_event_open; allow it in the "
                               "container's profile, as with `docker run --cap-add PERFMON`"
                             : forbidden[access];
    case EMFILE:
    case ENFILE:
        return "too many open files; raise `ulimit -n`";
    case ENOSYS:
        return "perf_event_open is blocked here; run outside the sandbox";
    default:
        return NULL;
    }
}

const char *refusal_of_error(int error, enum access access)
{
    const char *refusal = refusal_of_all_counters(error, access);

    if (refusal) {
        return refusal;
    }
    int cycles_error = pmu_error();
    if (cycles_error == 0) {
        return "this CPU cannot count it" SEE_LIST;
    }
    refusal = refusal_of_all_counters(cycles_error, access);
    return refusal ? refusal
                   : "no hardware counters here; use bare metal or a VM with a virtual PMU";
}

static const char *refusal_of_component(const char *component, const char *failure)
{
    static char texts[MAX_TEXTS][TEXT_BYTES];
    char text[TEXT_BYTES];

    snprintf(text, sizeof text, "PAPI's component %s is off: %.*s; see `profshim doctor`",
             component, (int)strcspn(failure, ";\n"), failure);
    for (int i = 0; i < MAX_TEXTS; i++) {
        if (texts[i][0] == '\0' || strcmp(texts[i], text) == 0) {
            return memcpy(texts[i], text, sizeof text);
        }
    }
    return "its component of PAPI is off; see `profshim doctor`";
}

static bool is_off_for_permission(const char *component)
{
    const char *failure = papi_library_component_failure(component);

    return failure && strstr(failure, "paranoid");
}

const char *refusal_of_papi(void)
{
    if (!papi_library_is_loaded() || !is_off_for_permission(PAPI_CPU_COMPONENT)) {
        return NULL;
    }
    const char *refusal = refusal_of_all_counters(software_error(), ACCESS_USER);
    return refusal ? refusal
                   : "not permitted by PAPI, even to root; ask for `sysctl "
                     "kernel.perf_event_paranoid=2`";
}

/* Where counters are forbidden, PAPI turns its components off, and then knows no name at all. */
const char *refusal_of_name(const char *name, bool is_from_catalog)
{
    bool is_for_node = strcasestr(name, ":cpu=") != NULL;
    enum access access = is_for_node ? ACCESS_NODE : ACCESS_USER;

    if (is_from_catalog && strncmp(name, "PAPI_", strlen("PAPI_")) == 0 && pmu_error() != 0) {
        return refusal_of_error(pmu_error(), ACCESS_USER);
    }
    if (!papi_library_is_loaded()) {
        return "not one of perf's names, and PAPI is not in use" SEE_LIST;
    }
    const char *refusal = refusal_of_all_counters(software_error(), access);
    if (refusal) {
        return refusal;
    }
    if (is_for_node && is_off_for_permission(PAPI_UNCORE_COMPONENT)) {
        return refusal_of_all_counters(EACCES, ACCESS_NODE);
    }
    return refusal_of_papi() ? refusal_of_papi() : "no such event on this machine" SEE_LIST;
}

const char *refusal_of_component_event(const char *name)
{
    const struct papi_component *component = papi_components_of(name);
    int code = 0;

    if (!component) {
        return "profshim does not know what that component of PAPI counts" SEE_LIST;
    }
    if (component->refusal) {
        return component->refusal;
    }
    if (!papi_library_is_loaded()) {
        return "it needs PAPI, which is not in use; see `profshim doctor`";
    }
    const char *failure = papi_library_component_failure(component->name);
    if (!failure && component->needed_redirect &&
        !papi_redirects_include(component->needed_redirect)) {
        failure = "this PAPI was built so that profshim cannot check its readings";
    }
    if (failure) {
        return refusal_of_component(component->name, failure);
    }
    if (papi.event_name_to_code(name, &code) != PAPI_OK) {
        return "no such event on this machine" SEE_LIST;
    }
    return papi_components_counts_up(component, name)
               ? NULL
               : "it is a level or a setting, which does not add up over a run" SEE_LIST;
}
