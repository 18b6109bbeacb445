/* The OpenACC profiling interface as the standard gives it. Each compiler's header has its own. */
#ifndef PRELOAD_RUNTIMES_OPENACC_ACC_PROF_INTERFACE_H
#define PRELOAD_RUNTIMES_OPENACC_ACC_PROF_INTERFACE_H

#include <stddef.h>
#include <stdint.h>

/* Each start event is followed in number by its end event. */
enum acc_event {
    EVENT_DEVICE_INIT_START = 1,
    EVENT_CREATE = 6,
    EVENT_DELETE = 7,
    EVENT_ENTER_DATA_START = 10,
    EVENT_EXIT_DATA_START = 12,
    EVENT_UPDATE_START = 14,
    EVENT_COMPUTE_START = 16,
    EVENT_UPLOAD_START = 20,
    EVENT_DOWNLOAD_START = 22,
    EVENT_WAIT_START = 24,
};

/* The head of acc_prof_info. Its last three members lie elsewhere under Cray's runtime. */
struct prof_info {
    int event;
    int valid_bytes;
    int version;
    int device_type;
    int device_number;
    int thread_id;
};

struct cray_prof_info {
    int event;
    int valid_bytes;
    int version;
    int64_t device_type;
    int device_number;
};

/* The tail of acc_prof_info. Cray's device type is 64 bits wide, which moves it back by 8 bytes. */
struct source_position {
    const char *file;
    const char *function;
    int line;
    int end_line;
    int function_line;
    int function_end_line;
};

enum {
    USUAL_PROF_INFO_BYTES = 72,
    CRAY_PROF_INFO_BYTES = 80,
};

struct data_event_info {
    int event;
    int valid_bytes;
    int parent_construct;
    int implicit;
    void *tool_info;
    const char *variable;
    size_t bytes;
    uintptr_t host;
    uintptr_t device;
};

typedef void prof_callback(const struct prof_info *, const struct data_event_info *, const void *);
typedef void prof_register(int event, prof_callback *callback, int action);

#endif
