#include "preload/runtimes/cuda/cupti/kernel_names.h"

#include "preload/state/recording.h"

record_ref kernel_names_intern(struct index *known, const char *name)
{
    struct index_key key = {index_hash_text(name), 0};
    record_ref text = index_find(known, key);

    if (text == 0 && (text = recording_add_text(TEXT_NAME, name)) != 0) {
        index_insert(known, key, text);
    }
    return text;
}
