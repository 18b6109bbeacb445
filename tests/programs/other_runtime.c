/*
 * Plays an OpenACC runtime that is not GCC's, from the standard's text. With CRAY_LAYOUT set, its
 * device type is 64 bits wide. It meets a tool through acc_register_library, unless ONLY_PROFLIB is
 * set, and through ACC_PROFLIB.
 */
#include "program.h"

#include <dlfcn.h>

enum {
    CREATE = 6,
    DELETE = 7,
    ENTER_DATA_START = 10,
    EXIT_DATA_START = 12,
    UPDATE_START = 14,
    COMPUTE_START = 16,
    UPLOAD_START = 20,
    DOWNLOAD_START = 22,
    EVENT_COUNT = 26,
    MAX_TOOLS = 3,
};

#define PROF_INFO(device_type_t)                                                                   \
    struct {                                                                                       \
        int event, valid_bytes, version;                                                           \
        device_type_t device_type;                                                                 \
        int device_number, thread_id;                                                              \
        long async, async_queue;                                                                   \
        const char *file, *function;                                                               \
        int line, end_line, function_line, function_end_line;                                      \
    }

struct data_event {
    int event, valid_bytes, parent_construct, implicit;
    void *tool_info;
    const char *variable;
    size_t bytes;
    const void *host, *device;
};

typedef void callback(void *prof_info, void *event_info, void *api_info);
typedef void registrar(int event, callback *function, int action);

static callback *callbacks[EVENT_COUNT][MAX_TOOLS];

static void add_callback(int event, callback *function, int action)
{
    int tool = 0;

    while (callbacks[event][tool]) {
        CHECK(callbacks[event][tool++] != function && tool < MAX_TOOLS);
    }
    CHECK(action == 0);
    callbacks[event][tool] = function;
}

static void meet_tool(const char *library)
{
    void *scope = library ? dlopen(library, RTLD_NOW) : RTLD_DEFAULT;
    void (*introduce)(registrar *, registrar *, void *) =
        (void (*)(registrar *, registrar *, void *))dlsym(scope, "acc_register_library");

    if (introduce) {
        introduce(add_callback, NULL, NULL);
    }
}

static void fire_with(int event, int line, struct data_event data)
{
    PROF_INFO(int) usual = {event, sizeof usual, .file = "/src/model.f90", .line = line};
    PROF_INFO(long) cray = {event, sizeof cray, .file = "/src/model.f90", .line = line};

    usual.device_number = 3;
    cray.device_number = 3;
    data.event = event;
    data.valid_bytes = sizeof data;
    for (int tool = 0; tool < MAX_TOOLS && callbacks[event][tool]; tool++) {
        callbacks[event][tool](getenv("CRAY_LAYOUT") ? (void *)&cray : (void *)&usual, &data, NULL);
    }
}

static void fire(int event, int line, size_t bytes)
{
    fire_with(event, line, (struct data_event){.bytes = bytes});
}

void runtime_start(void)
{
    const char *listed = getenv("ACC_PROFLIB");
    char *list = listed ? strdup(listed) : NULL;

    if (!getenv("ONLY_PROFLIB")) {
        meet_tool(NULL);
    }
    for (char *rest = list; rest;) {
        meet_tool(strsep(&rest, ";"));
    }
    free(list);
}

int acc_get_num_devices(int type)
{
    return type != 0;
}

void acc_memcpy_device(void *to, void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

void runtime_compute(int line, size_t bytes_in)
{
    fire(COMPUTE_START, line, 0);
    fire(ENTER_DATA_START, line, 0);
    fire(UPLOAD_START, line, bytes_in);
    fire(UPLOAD_START + 1, line, bytes_in);
    fire(ENTER_DATA_START + 1, line, 0);
    fire(COMPUTE_START + 1, line, 0);
}

void runtime_update(int line, size_t bytes_out)
{
    fire(UPDATE_START, line, 0);
    fire(DOWNLOAD_START, line, bytes_out);
    fire(UPDATE_START + 1, line, 0);
}

void runtime_create(const char *name, const void *host, size_t device, size_t bytes)
{
    fire_with(CREATE, 0,
              (struct data_event){
                  .variable = name, .bytes = bytes, .host = host, .device = (void *)device});
}

void runtime_enter(const char *name, const void *host, size_t device, size_t bytes)
{
    fire(ENTER_DATA_START, 0, 0);
    runtime_create(name, host, device, bytes);
    fire_with(UPLOAD_START, 0, (struct data_event){.bytes = bytes, .host = host});
    fire(ENTER_DATA_START + 1, 0, 0);
}

void runtime_exit(const void *host, size_t bytes_out)
{
    fire(EXIT_DATA_START, 0, 0);
    fire_with(DOWNLOAD_START, 0, (struct data_event){.bytes = bytes_out, .host = host});
    fire_with(DELETE, 0, (struct data_event){.host = host});
    fire(EXIT_DATA_START + 1, 0, 0);
}
