/* Feeds records to the library's activity path, and reads the result as the tool would. */
#ifndef TESTS_SUPPORT_CUPTI_REPLAY_H
#define TESTS_SUPPORT_CUPTI_REPLAY_H

#include "tests/support/cupti_records.h"
#include "tests/support/testing.h"

#include "preload/runtimes/cuda/activity_records.h"
#include "preload/runtimes/cuda/memory/paging.h"
#include "tools/ownership/own_code.h"
#include "tools/render/export/exports.h"
#include "tools/resolve/resolve.h"
#include "tools/table/formats.h"

#include <jansson.h>

#define DELIVER(record) activity_read_buffer((uint8_t *)&(record), sizeof(record))

/* Every table under its name. Release it. */
static inline json_t *finish_replay(void)
{
    struct file_content content = {(char *)recording, 0};
    struct profile profile = {0};
    struct recording opened;
    char *report = NULL;
    size_t length = 0;

    paging_finish();
    recording_set_flag(RECORDING_GPU_TIMED);
    recording_set_flag(RECORDING_GPU_FLUSHED);
    content.length = recording->used_bytes;
    assert_true(recording_open(&opened, content, "the replay"));
    resolve_recording(&profile, &opened, NULL);
    own_code_reduce_all(&profile);

    FILE *stream = open_memstream(&report, &length);
    export_all_tables(&profile, stream);
    fclose(stream);
    json_t *tables = json_loads(report, 0, NULL);
    free(report);
    profile_free(&profile);
    return tables;
}

#endif
