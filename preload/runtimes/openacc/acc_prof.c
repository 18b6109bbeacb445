#include "preload/runtimes/openacc/acc_prof.h"

#include "preload/intercept/interceptor.h"
#include "preload/recorder/recorder.h"
#include "preload/runtimes/openacc/present_table.h"
#include "preload/runtimes/openacc/variables.h"
#include "preload/session/session.h"
#include "preload/support/clock.h"
#include "preload/thread/thread_state.h"

#include <errno.h>

enum data_event_kind {
    DATA_CREATED,
    DATA_DELETED,
    DATA_UPLOADED,
    DATA_DOWNLOADED,
};

struct data_event {
    enum data_event_kind kind;
    struct acc_device device;
    /* Any of these may be NULL or 0. */
    const char *variable;
    uintptr_t host;
    uintptr_t device_address;
    size_t bytes;
};

static void create(struct thread_state *thread, const struct data_event *event,
                   const struct present_entry *entry)
{
    /* A runtime may also announce a clause that finds its data present. */
    bool is_present = present_entry_holds(entry, event->host, event->bytes) &&
                      event->device_address - entry->device_address ==
                          (event->device_address ? event->host - entry->range.host : 0);

    if (is_present || event->host == 0 || event->bytes == 0) {
        return;
    }
    struct mapped_range range = {
        .call = recorder_api_call(thread),
        .host = event->host,
        .bytes = event->bytes,
        .flags = variable_is_on_stack(thread, event->host) ? MAPPING_ON_STACK : 0,
    };
    if (event->variable && event->variable[0] != '\0') {
        range.variable = variable_named(thread, event->variable);
    } else {
        variable_place(thread, &range, event->host, NULL);
    }
    present_table_set_flag(PRESENT_OBSERVED);
    present_table_add(event->device, range, event->device_address, clock_ticks());
}

/* Call it inside a recorded call. Keeps errno. */
static void acc_prof_data_apply(struct thread_state *thread, const struct data_event *event)
{
    int saved_errno = errno;

    if (present_table_lock()) {
        struct present_entry *entry = present_table_find(event->device, event->host, 1);
        if (event->kind == DATA_CREATED) {
            create(thread, event, entry);
        } else if (event->kind != DATA_DELETED) {
            present_table_count_copy(recorder_api_call(thread), entry,
                                     event->kind == DATA_UPLOADED ? DIRECTION_H2D : DIRECTION_D2H,
                                     event->bytes);
        } else if (entry) {
            present_table_end(entry, recorder_api_call(thread));
        }
        present_table_unlock();
    }
    errno = saved_errno;
}

struct construct {
    const char *name;
    enum acc_event start;
    enum call_role role;
};

static const struct construct constructs[] = {
    {"acc_device_init", EVENT_DEVICE_INIT_START, ROLE_OTHER},
    {"acc_enter_data", EVENT_ENTER_DATA_START, ROLE_OTHER},
    {"acc_exit_data", EVENT_EXIT_DATA_START, ROLE_OTHER},
    {"acc_update", EVENT_UPDATE_START, ROLE_OTHER},
    {"acc_compute_construct", EVENT_COMPUTE_START, ROLE_LAUNCH},
    {"acc_wait", EVENT_WAIT_START, ROLE_SYNCHRONISE},
};

struct data_action {
    const char *name;
    enum acc_event event;
    enum data_event_kind kind;
};

static const struct data_action data_actions[] = {
    {"acc_ev_create", EVENT_CREATE, DATA_CREATED},
    {"acc_ev_delete", EVENT_DELETE, DATA_DELETED},
    {"acc_ev_upload", EVENT_UPLOAD_START, DATA_UPLOADED},
    {"acc_ev_download", EVENT_DOWNLOAD_START, DATA_DOWNLOADED},
};

enum {
    /* acc_device_host, in GCC's and NVIDIA's runtimes. */
    DEVICE_TYPE_HOST = 2,
    CONSTRUCT_COUNT = sizeof constructs / sizeof constructs[0],
    DATA_ACTION_COUNT = sizeof data_actions / sizeof data_actions[0],
};

/* Constructs nest, as a compute construct's data does; the outermost is the call. */
static THREAD_LOCAL struct {
    const struct construct *construct;
    unsigned depth;
    uint64_t bytes;
} current;

static void add_source_position(struct operation *operation, const struct prof_info *info)
{
    if (info->valid_bytes != USUAL_PROF_INFO_BYTES && info->valid_bytes != CRAY_PROF_INFO_BYTES) {
        return;
    }
    const char *end = (const char *)info + info->valid_bytes;
    const struct source_position *position = (const struct source_position *)end - 1;
    if (position->file && position->line > 0) {
        operation->source_file = position->file;
        operation->source_line = (uint32_t)position->line;
    }
}

/* libgomp, which alone numbers no threads, announces none of the program's transfers. */
static bool is_libgomp(const struct prof_info *info)
{
    return info->valid_bytes == USUAL_PROF_INFO_BYTES && info->thread_id == -1;
}

static struct acc_device device_of(const struct prof_info *info)
{
    const struct cray_prof_info *cray = (const void *)info;

    if (info->valid_bytes == CRAY_PROF_INFO_BYTES) {
        return (struct acc_device){(int)cray->device_type, cray->device_number};
    }
    return (struct acc_device){info->device_type, info->device_number};
}

static void on_start(const struct prof_info *info, const struct data_event_info *event,
                     const void *api)
{
    const struct construct *construct = constructs;
    struct thread_state *thread = session_thread();

    (void)event;
    (void)api;
    while (construct < constructs + CONSTRUCT_COUNT - 1 && (int)construct->start != info->event) {
        construct++;
    }
    struct operation operation = {
        .name = construct->name,
        .id = (uintptr_t)construct,
        .kind = CALL_API,
        .runtime = &openacc_runtime,
        .is_scope = construct->role == ROLE_LAUNCH && device_of(info).type == DEVICE_TYPE_HOST,
        .role = construct->role,
    };
    add_source_position(&operation, info);
    if (thread && recorder_enter(thread, &operation, (struct call_origin){0})) {
        current.construct = construct;
        current.depth = 0;
        current.bytes = 0;
    }
    current.depth += construct == current.construct;
}

static void on_end(const struct prof_info *info, const struct data_event_info *event,
                   const void *api)
{
    (void)event;
    (void)api;
    if (!current.construct || info->event != (int)current.construct->start + 1 ||
        --current.depth > 0) {
        return;
    }
    bool may_move_data = current.construct->start != EVENT_WAIT_START &&
                         current.construct->start != EVENT_DEVICE_INIT_START;
    current.construct = NULL;
    if (current_thread) {
        recorder_leave(current_thread, &openacc_runtime,
                       (struct call_outcome){
                           .bytes = current.bytes,
                           .unsized = may_move_data && is_libgomp(info),
                       });
    }
}

/* A routine such as acc_copyin fires these outside any construct, so each is then a call. */
static void follow_data(const struct prof_info *info, const struct data_event_info *event,
                        const struct data_action *action)
{
    struct thread_state *thread = session_thread();
    bool has_addresses = event->valid_bytes >= (int)sizeof *event;
    struct operation operation = {
        .name = action->name,
        .id = (uintptr_t)action,
        .kind = CALL_API,
        .runtime = &openacc_runtime,
    };

    if (!thread || thread->busy) {
        return;
    }
    add_source_position(&operation, info);
    bool entered = recorder_enter(thread, &operation, (struct call_origin){0});
    acc_prof_data_apply(thread, &(struct data_event){
                                    .kind = action->kind,
                                    .device = device_of(info),
                                    .variable = event->variable,
                                    .host = has_addresses ? event->host : 0,
                                    .device_address = has_addresses ? event->device : 0,
                                    .bytes = event->bytes,
                                });
    if (entered) {
        recorder_leave(thread, &openacc_runtime, (struct call_outcome){.bytes = event->bytes});
    }
}

static void on_data(const struct prof_info *info, const struct data_event_info *event,
                    const void *api)
{
    const struct data_action *action = data_actions;

    (void)api;
    while (action < data_actions + DATA_ACTION_COUNT - 1 && (int)action->event != info->event) {
        action++;
    }
    if (event->valid_bytes < (int)offsetof(struct data_event_info, host) || is_libgomp(info)) {
        return;
    }
    if (action->kind == DATA_UPLOADED || action->kind == DATA_DOWNLOADED) {
        current.bytes += event->bytes;
    }
    follow_data(info, event, action);
}

void acc_prof_register_with(prof_register *add)
{
    static prof_register *_Atomic registered;

    /* The wrappers see more of a shared libgomp, and its callbacks take a global lock. */
    if (interceptor_is_in_library((const void *)(uintptr_t)add, "libgomp") ||
        !session_start_runtime(&openacc_runtime) || atomic_exchange(&registered, add) == add) {
        return;
    }
    for (int i = 0; i < CONSTRUCT_COUNT; i++) {
        add((int)constructs[i].start, on_start, 0);
        add((int)constructs[i].start + 1, on_end, 0);
    }
    for (int i = 0; i < DATA_ACTION_COUNT; i++) {
        add((int)data_actions[i].event, on_data, 0);
    }
}
