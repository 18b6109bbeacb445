#include "preload/runtimes/openacc/acc_prof_data.h"

#include "preload/recorder/recorder.h"
#include "preload/runtimes/openacc/variables.h"
#include "preload/support/clock.h"

#include <errno.h>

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

void acc_prof_data_apply(struct thread_state *thread, const struct data_event *event)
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
