#include "preload/counters/sources.h"

#include "preload/counters/papi_components.h"
#include "preload/counters/papi_library.h"
#include "preload/counters/papi_redirects.h"
#include "preload/counters/papi_source.h"
#include "preload/counters/process_counters.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What an event needs to see. Each takes a lower kernel.perf_event_paranoid than the one before. */
enum access {
    ACCESS_USER,
    ACCESS_KERNEL,
    ACCESS_NODE,
};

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

/* For the errno with which its counter failed to open. */
static const char *refusal_of_error(int error, enum access access)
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

/* NULL unless PAPI has turned its CPU events off for want of permission. */
static const char *refusal_of_papi(void)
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
/* For a name that neither we nor PAPI know. A catalog's name is right on the CPUs that it is for.
 */
static const char *refusal_of_name(const char *name, bool is_from_catalog)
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

/* For an event of one of PAPI's other components. NULL if it is worth trying. */
static const char *refusal_of_component_event(const char *name)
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

struct request {
    /* Without its modes. */
    char name[EVENT_NAME_BYTES];
    struct event_modes modes;
    bool is_generic;
    bool uses_event_sets;
};

static bool is_user_only(struct event_modes modes)
{
    return modes.user && !modes.kernel;
}

/* Returns 0 or an errno value. */
static int try_in_modes(struct encoding *encoding, struct event_modes modes)
{
    struct perf_group trial = {0};
    int error = 0;

    for (int i = 0; error == 0 && i < encoding->term_count; i++) {
        encoding->counters[i].exclude_user = !modes.user;
        encoding->counters[i].exclude_kernel = !modes.kernel;
        error = perf_group_add(&trial, &encoding->counters[i]);
    }
    perf_group_close(&trial);
    return error;
}

static int encode_generic(const struct generic_event *event, struct event_modes modes,
                          struct encoding *encoding)
{
    *encoding = (struct encoding){.term_count = 1, .factors = {1}};
    encoding->counters[0] = (struct perf_event_attr){
        .type = event->perf_type, .config = event->perf_config, .exclude_hv = true};
    return try_in_modes(encoding, modes);
}

/* PAPI ignores a mode that has no value, and its presets take none. So we set them where we can. */
static int encode_by_papi(struct planned_event *event, const struct request *request, bool as_given,
                          struct encoding *encoding)
{
    struct event_modes modes = request->modes;
    const char *suffix = modes.user ? ":u=1:k=1" : ":u=0:k=1";

    if (!papi_library_is_loaded()) {
        return PAPI_SOURCE_UNKNOWN_NAME;
    }
    snprintf(event->papi_name, sizeof event->papi_name, "%s%s%s",
             as_given ? "" : "perf::", as_given ? request->name : event->generic.name,
             request->uses_event_sets && !is_user_only(modes) ? suffix : "");
    int error = papi_source_encode(event->papi_name, encoding);
    bool needs_modes = !is_user_only(modes) && !encoding->is_uncore;
    return error == 0 && needs_modes ? try_in_modes(encoding, modes) : error;
}

static bool has_two_kinds_of_core(void)
{
    char cpus[8];

    return system_read_file("/sys/bus/event_source/devices/cpu_atom/cpus", cpus, sizeof cpus) > 0;
}

/* The kernel accepts all of these, and then gives another count than the name promises. */
static const char *refusal_of_modes(const struct generic_event *generic, struct event_modes modes)
{
    if (modes.hypervisor || (!modes.user && !modes.kernel)) {
        return "only user and kernel mode can be counted; write :u, :k or :uk";
    }
    if (generic->in_kernel && !modes.kernel) {
        return "it happens only in the kernel; leave the mode out";
    }
    if (generic->usage == USAGE_CPU_NS && !modes.user) {
        return "this clock runs in both modes; leave the mode out";
    }
    return NULL;
}

static const char *refusal_of(const struct planned_event *event, const struct request *request,
                              const struct encoding *encoding, int error)
{
    switch (error) {
    case 0:
        return "PAPI's event sets cannot count it; leave PROFSHIM_COUNTERS out";
    case PAPI_SOURCE_UNKNOWN_NAME:
        return refusal_of_name(request->name, event->role == EVENT_INPUT);
    case PAPI_SOURCE_UNWANTED_CPU:
        return "a thread's events are counted on every CPU; leave :cpu= out, and use `taskset`";
    case PAPI_SOURCE_MISSING_CPU:
        return "an uncore event needs a CPU of its socket; add :cpu=0";
    default:
        if (!request->is_generic && refusal_of_papi()) {
            return refusal_of_papi();
        }
        if (encoding->is_uncore) {
            return refusal_of_error(error, ACCESS_NODE);
        }
        return refusal_of_error(error, request->modes.kernel ? ACCESS_KERNEL : ACCESS_USER);
    }
}

static enum counter_source choose_cpu_source(struct planned_event *event,
                                             const struct request *request,
                                             struct encoding *encoding)
{
    const struct generic_event *generic = &event->generic;

    /* getrusage is exact, and needs no permission to see into the kernel. */
    if (generic->in_kernel && generic->usage != USAGE_NONE) {
        return SOURCE_USAGE;
    }
    /* It cannot leave user mode out. */
    bool usage_serves = generic->usage != USAGE_NONE && request->modes.user;
    /* In a group with hardware counters, they would stand still with those. */
    if (usage_serves && usage_is_faults(generic->usage) && has_two_kinds_of_core()) {
        return SOURCE_USAGE;
    }
    bool is_preset = strncmp(request->name, "PAPI_", strlen("PAPI_")) == 0;
    int error = encode_by_papi(event, request, is_preset || !generic->name, encoding);
    /* PAPI may have no presets for this CPU, and still know the event by perf's name. */
    if (error != 0 && is_preset && generic->name && request->uses_event_sets) {
        error = encode_by_papi(event, request, false, encoding);
    }
    if (error == 0) {
        return SOURCE_PAPI;
    }
    error = request->is_generic ? encode_generic(generic, request->modes, encoding) : error;
    if (error == 0 && !request->uses_event_sets) {
        return SOURCE_PERF;
    }
    if (usage_serves) {
        return SOURCE_USAGE;
    }
    event->refusal = refusal_of(event, request, encoding, error);
    return SOURCE_NONE;
}

static void choose_for_cpu(struct planned_event *event, struct request *request,
                           struct encoding *encoding)
{
    request->modes = event_names_take_modes(request->name);
    request->is_generic = event_names_find(request->name, &event->generic);
    event->names_modes = request->modes.are_given;
    request->modes.kernel |= event->generic.in_kernel && !request->modes.are_given;
    event->refusal = refusal_of_modes(&event->generic, request->modes);
    event->source = event->refusal ? SOURCE_NONE : choose_cpu_source(event, request, encoding);
    /* Kernel mode's instructions must not be taken for the generic event of that name. */
    if (request->modes.are_given && !is_user_only(request->modes)) {
        event->generic.name = NULL;
    }
    if (event->source == SOURCE_PAPI && encoding->is_uncore) {
        event->scope = EVENT_SCOPE_NODE;
        event->uncore = *encoding;
    }
}

static void choose_for_component(struct planned_event *event, const char *name)
{
    snprintf(event->papi_name, sizeof event->papi_name, "%s", name);
    event->component = papi_components_of(name);
    event->refusal = refusal_of_component_event(name);
    if (!event->refusal) {
        event->refusal = process_counters_try(event);
    }
    event->source = event->refusal ? SOURCE_NONE : SOURCE_PAPI;
    event->scope = event->refusal ? EVENT_SCOPE_THREAD : event->component->scope;
}

struct planned_event *sources_add_event(struct counter_plan *plan, const char *name,
                                        const char *spelling, enum event_role role)
{
    struct planned_event *event = &plan->events[plan->event_count++];
    struct request request = {.uses_event_sets = plan->uses_event_sets};
    struct encoding encoding = {0};

    *event = (struct planned_event){.role = role, .slot = -1};
    snprintf(event->name, sizeof event->name, "%s", name);
    snprintf(request.name, sizeof request.name, "%s", spelling);
    if (papi_components_has_prefix(request.name)) {
        choose_for_component(event, request.name);
    } else {
        choose_for_cpu(event, &request, &encoding);
    }
    bool has_counters = event->source == SOURCE_PAPI || event->source == SOURCE_PERF;
    if (has_counters && !plan_is_process_wide(event)) {
        plan_add_terms(plan, event, &encoding);
    }
    return event;
}
