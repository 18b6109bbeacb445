#include "tools/support/text_set.h"

#include "tools/support/memory.h"

#include <jansson.h>

const char *text_set_keep(struct text_set *set, const char *text)
{
    if (!text) {
        return NULL;
    }
    if (!set->texts) {
        set->texts = memory_or_die(json_object());
    }
    void *entry = json_object_iter_at(set->texts, text);
    if (!entry) {
        json_object_set_new_nocheck(set->texts, text, json_null());
        entry = memory_or_die(json_object_iter_at(set->texts, text));
    }
    return json_object_iter_key(entry);
}

void text_set_free(struct text_set *set)
{
    json_decref(set->texts);
    set->texts = NULL;
}
