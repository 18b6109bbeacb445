#include "tools/import/nvidia/totals.h"

#include "tools/support/text.h"

#include <ctype.h>
#include <string.h>

/* From "HtoD]", "Host-to-Device]" and the like, where A is an array and P a peer. */
static const char *direction_of(const char *ends)
{
    const char *middle = strstr(ends, "to");

    if (!middle || middle == ends) {
        return NULL;
    }
    char destination = middle[strlen("to") + (middle[strlen("to")] == '-')];
    if (ends[0] == 'H') {
        return destination == 'H' ? "h2h" : "h2d";
    }
    if (ends[0] == 'P') {
        return "peer";
    }
    return destination == 'H' ? "d2h" : "d2d";
}

static const char *paging_event_of(const char *name)
{
    static const char *const events[][2] = {
        {"Memcpy HtoD", "h2d"},          {"Memcpy DtoH", "d2h"},
        {"Memcpy DtoD", "d2d"},          {"GPU page fault", "gpu-fault"},
        {"CPU page fault", "cpu-fault"}, {"thrash", PAGE_THRASHING},
        {"throttl", PAGE_THROTTLING},    {"remote map", "remote-map"},
    };

    for (size_t i = 0; i < COUNT_OF(events); i++) {
        if (strcasestr(name, events[i][0])) {
            return events[i][1];
        }
    }
    return "other";
}

struct nvidia_event nvidia_activity(const char *name)
{
    struct nvidia_event event = nvidia_event_of("kernel");

    if (text_starts_with(name, "[CUDA memcpy") ||
        text_starts_with(name, "[CUDA Unified Memory memcpy")) {
        event.way = direction_of(strrchr(name, ' ') + 1);
        event.kind = event.way && text_contains(name, "Unified") ? "paging" : "copy";
    } else if (text_starts_with(name, "[CUDA memset")) {
        event.kind = "set";
    } else if (text_starts_with(name, "[Unified Memory")) {
        event.kind = "paging";
        event.way = paging_event_of(name);
    } else {
        event.name = name;
    }
    return event;
}

bool nvidia_is_api_name(const char *name)
{
    size_t prefix = text_starts_with(name, "cuda") ? strlen("cuda") : strlen("cu");

    return text_starts_with(name, "cu") && isupper((unsigned char)name[prefix]) &&
           name[strcspn(name, "(<")] == '\0';
}

static void add_calls(struct nvidia_run *run, const struct nvidia_total *total)
{
    struct profile_call *call = nvidia_run_call(run, total->event.way, total->event.name);

    nvidia_widen(&call->min_ns, &call->max_ns, call->calls == 0, total->min, total->max);
    call->calls = amount_sum(call->calls, total->count);
    call->total_ns = amount_sum(call->total_ns, total->event.ns);
    call->errors = MISSING;
    call->sum_squared_ns = call->sum_squared_ns < 0 || total->sum_squared_ns < 0
                               ? MISSING
                               : call->sum_squared_ns + total->sum_squared_ns;
}

static void add_work(struct nvidia_run *run, const struct nvidia_total *total)
{
    struct profile_gpu_work *work = nvidia_run_work(run, &total->event);

    if (total->event.ns == MISSING) {
        work->untimed = amount_sum(work->untimed, total->count);
    } else {
        work->gpu_ns = amount_sum(amount_or_zero(work->gpu_ns), total->event.ns);
    }
    if (total->event.value != MISSING) {
        nvidia_widen(&work->min_bytes, &work->max_bytes, work->count == 0, total->min, total->max);
    }
    work->count = amount_sum(work->count, total->count);
    work->bytes =
        text_equals(work->kind, "kernel") ? 0 : amount_sum(work->bytes, total->event.value);
}

static void add_paging(struct nvidia_run *run, const struct nvidia_total *total)
{
    struct profile_paging *paging = nvidia_run_paging(run, &total->event);

    nvidia_widen(&paging->min_value, &paging->max_value, paging->count == 0, total->min,
                 total->max);
    paging->count = amount_sum(paging->count, total->count);
    paging->value = amount_sum(paging->value, total->event.value);
    if (total->event.ns == MISSING) {
        paging->untimed = amount_sum(paging->untimed, total->count);
    } else {
        paging->ns = amount_sum(paging->ns, total->event.ns);
    }
}

void nvidia_run_add_total(struct nvidia_run *run, const struct nvidia_total *total)
{
    if (text_equals(total->event.kind, "call")) {
        add_calls(run, total);
    } else if (text_equals(total->event.kind, "paging")) {
        add_paging(run, total);
    } else {
        add_work(run, total);
    }
}
