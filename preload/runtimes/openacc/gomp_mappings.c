#include "preload/runtimes/openacc/gomp_mappings.h"

#include "preload/runtimes/openacc/gomp_directive.h"
#include "preload/session/session.h"

#include <errno.h>
#include <stdlib.h>

enum {
    GOMP_DEVICE_DEFAULT = 1,
    GOMP_DEVICE_NOT_HOST = 4,
};

struct open_data {
    struct directive *directive;
    /* How many data constructs are around it, followed or not. */
    unsigned depth;
    struct open_data *outer;
};

static THREAD_LOCAL struct open_data *innermost_data;
static THREAD_LOCAL unsigned data_depth;
/* The compute construct whose kernel is about to be launched. */
static THREAD_LOCAL struct directive *launching;
static unsigned fork_count;

static const unsigned routine_flags[] = {
    [CREATES] = ITEM_CREATES,
    [COPIES_IN] = ITEM_CREATES | ITEM_COPIES_IN,
    [COPIES_OUT] = ITEM_COPIES_OUT,
    [COPIES_OUT_FINALLY] = ITEM_COPIES_OUT | ITEM_FINALIZES,
    [DELETES] = 0,
    [DELETES_FINALLY] = ITEM_FINALIZES,
    [UPDATES_DEVICE] = ITEM_COPIES_IN | ITEM_REQUIRED,
    [UPDATES_HOST] = ITEM_COPIES_OUT | ITEM_REQUIRED,
    [MAPS] = ITEM_CREATES | ITEM_OWN_MEMORY,
    [UNMAPS] = ITEM_OWN_MEMORY,
};

void gomp_mappings_forget(void)
{
    innermost_data = NULL;
    launching = NULL;
    fork_count++;
}

static void give_up(void)
{
    if (present_table_lock()) {
        present_table_set_flag(PRESENT_LOST);
        present_table_unlock();
    }
}

static bool has_clauses(enum data_effect effect)
{
    return effect >= COMPUTES && effect <= UPDATES;
}

static size_t read_routine(const struct data_call *call, struct item *item)
{
    *item = (struct item){
        .host = argument_word(call->arguments, 0),
        .bytes = call->effect == UNMAPS
                     ? 1
                     : argument_word(call->arguments, call->effect == MAPS ? 2 : 1),
        .flags = routine_flags[call->effect],
    };
    return item->host != 0 && item->bytes != 0;
}

/* NULL if there is nothing to follow; libgomp has then not been asked anything. */
static struct directive *read_directive(const struct data_call *call)
{
    struct gomp_clauses clauses = {.count = 1};
    struct gomp_queries queries;

    if (has_clauses(call->effect)) {
        clauses = gomp_clauses_at(call->arguments, call->effect == COMPUTES ? 2 : 1);
        clauses.count = gomp_stays_on_host(call->arguments) ? 0 : clauses.count;
    }
    if (clauses.count == 0 || !gomp_queries_find(&queries, call->arguments->callee)) {
        return NULL;
    }
    struct directive *directive = malloc(sizeof *directive + clauses.count * sizeof(struct item));
    if (!directive) {
        give_up();
        return NULL;
    }
    *directive = (struct directive){
        .thread = call->thread,
        .wrapper = call->arguments->frame,
        .call = call->call,
        .queries = queries,
        .is_structured = call->effect == COMPUTES || call->effect == OPENS_DATA,
        .is_update = call->effect == UPDATES || call->effect == UPDATES_DEVICE ||
                     call->effect == UPDATES_HOST,
    };
    directive->item_count = has_clauses(call->effect) ? gomp_items_read(clauses, directive->items)
                                                      : read_routine(call, directive->items);
    if (call->effect == DECLARES) {
        directive->item_count = gomp_items_keep_declared(directive->items, directive->item_count);
    }
    if (directive->item_count == 0) {
        free(directive);
        return NULL;
    }
    return directive;
}

static struct directive *pop_data(void)
{
    struct open_data *open = innermost_data;

    data_depth -= data_depth > 0;
    if (!open || open->depth != data_depth) {
        return NULL;
    }
    struct directive *directive = open->directive;
    innermost_data = open->outer;
    free(open);
    return directive;
}

/* Takes over the directive. */
static void push_data(struct directive *directive)
{
    struct open_data *open = directive ? malloc(sizeof *open) : NULL;

    if (open) {
        *open = (struct open_data){directive, data_depth, innermost_data};
        innermost_data = open;
    } else if (directive) {
        give_up();
        free(directive);
    }
    data_depth++;
}

static int type_to_shut_down(const struct data_call *call)
{
    int type = (int)argument_word(call->arguments, 0);
    struct gomp_queries queries;

    /* This query alone initialises no device. */
    if ((type == GOMP_DEVICE_DEFAULT || type == GOMP_DEVICE_NOT_HOST) &&
        gomp_queries_find(&queries, call->arguments->callee)) {
        return queries.device_type();
    }
    return type;
}

/* The question also initialises the device, whose CUDA calls must still be the directive's. */
static bool computes_on_host(const struct data_call *call)
{
    struct gomp_queries queries;

    return gomp_queries_find(&queries, call->arguments->callee) &&
           (gomp_current_device(&queries).number < 0 || gomp_stays_on_host(call->arguments));
}

void gomp_mappings_before(struct data_call *call)
{
    int saved_errno = errno;
    bool has_items = call->effect != NO_EFFECT && call->effect <= UNMAPS;

    call->fork_count = fork_count;
    call->directive = call->thread && has_items ? read_directive(call) : NULL;
    /* Unlike the others, acc_unmap_data would not have initialised the device. */
    if (call->directive && call->effect != UNMAPS) {
        directive_prepare(call->directive);
    }
    if (call->thread && call->effect == SHUTS_DOWN) {
        call->device_type = type_to_shut_down(call);
    }
    if (call->thread && call->effect == COMPUTES) {
        bool is_modelled = call->directive && directive_is_modelled(call->directive);
        call->runs_on_host = call->directive ? is_modelled : computes_on_host(call);
        launching = is_modelled ? NULL : call->directive;
        if (is_modelled) {
            directive_enter(call->directive, false);
            directive_survived(call->directive);
        }
    }
    errno = saved_errno;
}

static bool releases_any(const struct directive *directive)
{
    for (size_t i = 0; i < directive->item_count; i++) {
        if (directive->items[i].flags & ITEM_RELEASES) {
            return true;
        }
    }
    return false;
}

static void apply(struct directive *directive, enum data_effect effect)
{
    if (effect == ENTERS_OR_EXITS || effect == DECLARES) {
        effect = releases_any(directive) ? EXITS : ENTERS;
    }
    switch (effect) {
    case COMPUTES:
        /* Only NVIDIA's plugin stops by while the construct's own mappings exist. */
        if (launching == directive) {
            launching = NULL;
            directive_enter(directive, false);
        }
        directive_exit(directive);
        break;
    case OPENS_DATA:
    case ENTERS:
    case CREATES:
    case COPIES_IN:
    case MAPS:
        directive_enter(directive, true);
        break;
    case UPDATES:
    case UPDATES_DEVICE:
    case UPDATES_HOST:
        directive_update(directive);
        break;
    case UNMAPS:
        directive_prepare(directive);
        directive_exit(directive);
        break;
    default:
        directive_exit(directive);
    }
}

static void apply_without_items(const struct data_call *call)
{
    struct gomp_queries queries;

    if (!gomp_queries_find(&queries, call->arguments->callee) || !present_table_lock()) {
        return;
    }
    if (call->effect == SHUTS_DOWN) {
        present_table_end_all(call->device_type, call->call);
    } else {
        present_table_count_copy(call->call, NULL,
                                 call->effect == WRITES_DEVICE ? DIRECTION_H2D : DIRECTION_D2H,
                                 argument_word(call->arguments, 2));
    }
    present_table_unlock();
}

void gomp_mappings_after(struct data_call *call)
{
    int saved_errno = errno;
    struct directive *directive = call->effect == CLOSES_DATA ? pop_data() : call->directive;

    /* In the child of a fork from a compute construct's body, the call is the parent's. */
    if (call->fork_count != fork_count) {
        call->thread = NULL;
    }
    if (directive && call->thread) {
        directive->call = call->call;
        directive_survived(directive);
        apply(directive, call->effect);
    } else if (call->thread && call->effect > CLOSES_DATA) {
        apply_without_items(call);
    }
    if (call->effect == OPENS_DATA) {
        push_data(directive);
    } else {
        free(directive);
    }
    errno = saved_errno;
}

/*
 * A compute construct's own mappings are gone when it returns. NVIDIA's plugin calls this as it
 * launches the kernel, which is the one moment at which they exist and no lock is held.
 */
static uintptr_t on_plugin_call(const struct arguments *arguments, size_t word_count)
{
    const void *target = arguments->callee->target;
    struct directive *directive = launching;
    int saved_errno = errno;

    if (directive && session_running && !directive->thread->busy &&
        gomp_plugin_was_called_unlocked(directive->thread, arguments->frame, target)) {
        launching = NULL;
        directive_survived(directive);
        directive_enter(directive, true);
    }
    errno = saved_errno;
    return interceptor_forward(arguments, word_count);
}

DEFINE_INTERCEPTOR(&openacc_runtime, GOMP_PLUGIN_acc_thread, NULL, on_plugin_call, 0)
