#include "tools/render/export/gpu_event_names.h"

#include "tools/support/text.h"
#include "tools/table/units.h"

static const struct {
    const char *key;
    const char *as_copy;
    const char *as_paging;
} names[] = {
    {"h2d", "[CUDA memcpy HtoD]", "[Unified Memory Memcpy HtoD]"},
    {"d2h", "[CUDA memcpy DtoH]", "[Unified Memory Memcpy DtoH]"},
    {"d2d", "[CUDA memcpy DtoD]", "[Unified Memory Memcpy DtoD]"},
    {"peer", "[CUDA memcpy PtoP]", NULL},
    {"h2h", "[CUDA memcpy HtoH]", NULL},
    {"gpu-fault", NULL, "[Unified Memory GPU page faults]"},
    {"cpu-fault", NULL, "[Unified Memory CPU page faults]"},
    {"gpu-thrashing", NULL, "[Unified Memory page thrash]"},
    {"cpu-thrashing", NULL, "[Unified Memory page thrash]"},
    {"gpu-throttling", NULL, "[Unified Memory page throttle]"},
    {"cpu-throttling", NULL, "[Unified Memory page throttle]"},
    {"page-thrashing", NULL, "[Unified Memory page thrash]"},
    {"page-throttling", NULL, "[Unified Memory page throttle]"},
    {"remote-map", NULL, "[Unified Memory remote map]"},
};

const char *gpu_event_name(const struct traced_gpu_event *event)
{
    const struct profile_gpu_work *work = event->work;

    if (work && text_equals(work->kind, "kernel")) {
        return work->kernel ? work->kernel : "[unnamed kernel]";
    }
    if (work && text_equals(work->kind, "set")) {
        return "[CUDA memset]";
    }
    if (work && text_equals(work->kind, "decompress")) {
        return "[CUDA decompress]";
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *name = work ? names[i].as_copy : names[i].as_paging;
        if (name && text_equals(names[i].key, work ? work->direction : event->paging->event)) {
            return name;
        }
    }
    return work ? "[CUDA memcpy]" : "[Unified Memory]";
}

const char *gpu_event_place(struct pool *pool, const struct process *process,
                            const struct traced_gpu_event *event)
{
    const struct profile_frame *site =
        event->work ? process_site_of(process, event->work->call)
                    : process_allocation_site(process, event->paging->allocation);

    return frame_is_known(site) ? units_place(pool, site) : NULL;
}
