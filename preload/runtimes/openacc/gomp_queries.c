#include "preload/runtimes/openacc/gomp_queries.h"

#include "preload/recorder/busy.h"

/* The latest address that passed a slow check, and the latest that failed it. */
struct verdicts {
    _Atomic uintptr_t passed;
    _Atomic uintptr_t failed;
};

static bool is_decided(const struct verdicts *verdicts, uintptr_t address)
{
    return address == verdicts->passed || address == verdicts->failed;
}

static void decide(struct verdicts *verdicts, uintptr_t address, bool passes)
{
    *(passes ? &verdicts->passed : &verdicts->failed) = address;
}

#define FIND(function, name)                                                                       \
    (known.function = (__typeof__(known.function))(uintptr_t)interceptor_find_beside(callee, name))

bool gomp_queries_find(struct gomp_queries *queries, const struct intercepted *callee)
{
    static THREAD_LOCAL struct gomp_queries known;
    static THREAD_LOCAL uint64_t known_load;
    static THREAD_LOCAL bool is_gomp;

    if (known_load != callee->load_number) {
        is_gomp = interceptor_find_beside(callee, "GOMP_PLUGIN_acc_thread") &&
                  FIND(is_present, "acc_is_present") && FIND(device_address, "acc_deviceptr") &&
                  FIND(device_type, "acc_get_device_type") &&
                  FIND(device_number, "acc_get_device_num");
        known_load = callee->load_number;
    }
    *queries = known;
    return is_gomp;
}

struct acc_device gomp_current_device(const struct gomp_queries *queries)
{
    static const char never_mapped;
    bool shares_memory = queries->is_present((uintptr_t)&never_mapped, 1);
    int type = queries->device_type();

    return (struct acc_device){type, shares_memory ? -1 : queries->device_number(type)};
}

static COLD bool has_one_frame_in(struct thread_state *thread, const struct machine_frame *wrapper,
                                  uintptr_t library_address)
{
    unsigned count = 0;

    start_being_busy(thread);
    walk_from_frame(&thread->walk, wrapper, thread->stack, modules_epoch());
    for (uint32_t i = 0; i < thread->walk.frame_count; i++) {
        const struct module *module = modules_get(thread->walk.frames[i].module);
        bool is_inside = library_address >= module->start && library_address < module->end;
        if (count > 0 && !is_inside) {
            stop_being_busy(thread);
            return count == 1;
        }
        count += is_inside;
    }
    stop_being_busy(thread);
    return false;
}

bool gomp_plugin_was_called_unlocked(struct thread_state *thread,
                                     const struct machine_frame *wrapper, const void *gomp_function)
{
    static struct verdicts verdicts;
    uintptr_t caller = wrapper->return_address;

    if (!is_decided(&verdicts, caller)) {
        decide(&verdicts, caller, has_one_frame_in(thread, wrapper, (uintptr_t)gomp_function));
    }
    return caller == verdicts.passed;
}
