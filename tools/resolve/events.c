/* The process's CPU events and metrics. */
#include "tools/resolve/resolver.h"

#include "tools/profile/json_reader.h"

static const char *const role_names[] = {
    [EVENT_INPUT] = EVENT_ROLE_INPUT,
    [EVENT_BASIS] = EVENT_ROLE_BASIS,
};

static void resolve_process_events(struct resolver *resolver)
{
    FOR_EACH_RECORD (ref, resolver->recording, RECORD_PROCESS_EVENT) {
        const struct record_process_event *record = recording_record(resolver->recording, ref);
        int64_t position = resolver_position(resolver, record->event);
        struct profile_event *event = &resolver->process->events.items[position];
        event->scope =
            record->scope == EVENT_SCOPE_NODE ? EVENT_SCOPE_NAME_NODE : EVENT_SCOPE_NAME_PROCESS;
        event->total = amount_of(record->total);
        event->is_in_parent = record->is_in_parent;
        if (!resolver->process->finished) {
            NOTE(resolver, "%s n/a: it is read at exit; PROFSHIM_INTERVAL_MS keeps a series",
                 event->name);
        }
    }
}

void resolve_events(struct resolver *resolver)
{
    const struct recording *recording = resolver->recording;
    const char *metrics = recording_property(recording, TEXT_METRICS);
    struct process *process = resolver->process;

    FOR_EACH_RECORD (ref, recording, RECORD_EVENT) {
        const struct record_event *record = recording_record(recording, ref);
        bool counted = record->slot >= 0 && !(recording->header->broken_slots >> record->slot & 1);
        *LIST_PUSH(resolver->event_slots) = counted ? record->slot : -1;
        resolver_place(resolver, ref, process->events.count);
        *LIST_PUSH(process->events) = (struct profile_event){
            .name = resolver_text(resolver, record->name),
            .source = resolver_text(resolver, record->source),
            .role = NAME_OF(role_names, record->role, NULL),
            .group = record->group,
            .is_whole = record->is_whole,
            .total = MISSING,
        };
    }
    resolve_process_events(resolver);
    /* Groups that take turns have bases. This is one pass, which is yet to be merged. */
    if (process_group_count(process) > 0 && process_find_basis(process, 1) < 0) {
        process->passes = 1;
    }
    if (metrics && !profile_read_metrics(resolver->pool, process, metrics)) {
        NOTE(resolver, "the recording's metrics are damaged; use `profshim report --metrics`");
    }
}
