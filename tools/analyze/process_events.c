#include "tools/analyze/process_events.h"

#include "tools/support/interner.h"
#include "tools/support/text.h"

#include <stdlib.h>

const struct profile_event *process_events_find(const struct profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        int event = process_find_event(process, name);
        if (event >= 0 && process->events.items[event].scope) {
            return &process->events.items[event];
        }
    }
    return NULL;
}

static bool is_in_parent(const struct process *process, const char *name)
{
    int event = process_find_event(process, name);

    return event >= 0 && process->events.items[event].is_in_parent;
}

struct node_count {
    int64_t largest;
    /* A first process has no count. Its children's cover only a part of its run. */
    bool is_incomplete;
};

static int64_t total_of_nodes(const struct profile *profile, const char *name)
{
    struct interner hosts = {0};
    LIST(struct node_count) nodes = {0};
    int64_t total = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        int64_t count = process_named_total(process, name);
        interner_add_text(&hosts, process->host);
        size_t host = interner_finish_key(&hosts);
        if (host >= nodes.count) {
            LIST_PUSH(nodes)->largest = MISSING;
        }
        struct node_count *node = &nodes.items[host];
        node->largest = count > node->largest ? count : node->largest;
        node->is_incomplete |= count == MISSING && !is_in_parent(process, name);
    }
    for (size_t host = 0; host < nodes.count; host++) {
        const struct node_count *node = &nodes.items[host];
        total = amount_sum(total, node->is_incomplete ? MISSING : node->largest);
    }
    free(nodes.items);
    interner_free(&hosts);
    return total;
}

static size_t number_family(struct interner *families, const char *host, int64_t rank)
{
    interner_add_text(families, host);
    interner_add_number(families, rank);
    return interner_finish_key(families);
}

/* A first process has the counts of the others of its rank on its host, or with no rank of all. */
static int64_t total_of_processes(const struct profile *profile, const char *name)
{
    struct interner families = {0};
    size_t with_first = 0;
    int64_t total = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (!is_in_parent(process, name)) {
            with_first += number_family(&families, process->host, process->rank) == with_first;
            total = amount_sum(total, process_named_total(process, name));
        }
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (is_in_parent(process, name) &&
            number_family(&families, process->host, process->rank) >= with_first &&
            number_family(&families, process->host, MISSING) >= with_first) {
            total = amount_sum(total, process_named_total(process, name));
        }
    }
    interner_free(&families);
    return total;
}

int64_t process_events_total(const struct profile *profile, const struct profile_event *event)
{
    return text_equals(event->scope, EVENT_SCOPE_NAME_NODE)
               ? total_of_nodes(profile, event->name)
               : total_of_processes(profile, event->name);
}
