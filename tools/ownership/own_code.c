#include "tools/ownership/own_code.h"

#include "tools/ownership/owners.h"
#include "tools/profile/path_tree.h"
#include "tools/profile/schema.h"
#include "tools/support/text.h"
#include "tools/symbols/names.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    const struct profile_frame *frame;
    enum owner owner;
    /* Its position among the reduced frames, once it has one. */
    int64_t number;
    /* Its name as a callee, once it has been one. */
    const char *callee;
};

struct reduction {
    struct pool *pool;
    /* Has the whole stacks. */
    struct process whole;
    struct path_tree tree;
    /* One for each of the whole process's frames. */
    struct entry *entries;
    /* For each whole stack, the path of a call from it, plus 1. */
    int64_t *call_paths;
    /* The stack at hand, outermost first, and how far the user's code reaches in it. */
    LIST(struct entry *) stack;
    size_t depth;
    bool is_cut_short;
};

static bool matches(const char *glob, const struct profile_frame *frame)
{
    return fnmatch(glob, frame->module, 0) == 0 ||
           (frame->file &&
            (fnmatch(glob, frame->file, 0) == 0 || fnmatch(glob, basename(frame->file), 0) == 0));
}

static enum owner judge(struct own_code *own, const struct profile_frame *frame)
{
    enum owner owner = owner_of_module(frame->module);

    if (owner == OWNER_USER) {
        owner = owner_of_function(frame->function, frame->file);
    }
    if (owner == OWNER_SHIM || owner == OWNER_LAUNCH_STUB) {
        return owner;
    }
    enum owner as_library = owner == OWNER_USER ? OWNER_LIBRARY : owner;
    for (size_t i = 0; i < own->patterns.count; i++) {
        struct own_pattern *pattern = &own->patterns.items[i];
        if (matches(pattern->glob, frame)) {
            pattern->has_matched = true;
            owner = pattern->is_own ? OWNER_USER : as_library;
        }
    }
    return owner;
}

static enum owner owner_of_frame(struct own_code *own, const struct profile_frame *frame)
{
    if (frame->owner || !frame->module) {
        return frame->owner ? owner_named(frame->owner) : OWNER_USER;
    }
    interner_add_text(&own->functions, frame->module);
    interner_add_text(&own->functions, frame->function);
    interner_add_text(&own->functions, frame->file);
    size_t number = interner_finish_key(&own->functions);
    if (number == own->owners.count) {
        *LIST_PUSH(own->owners) = (uint8_t)judge(own, frame);
    }
    return own->owners.items[number];
}

static void take_stack(struct reduction *reduction, int64_t path)
{
    const struct profile_path *paths = reduction->whole.paths.items;
    size_t count = 0;

    reduction->is_cut_short = false;
    reduction->stack.count = 0;
    for (; path != MISSING; path = paths[path].parent, count++) {
        struct entry *entry = &reduction->entries[paths[path].frame];
        if (paths[path].parent == MISSING && text_equals(entry->frame->function, UNKNOWN_CALLERS)) {
            reduction->is_cut_short = true;
            break;
        }
        *LIST_PUSH(reduction->stack) = entry;
    }
    struct entry **stack = reduction->stack.items;
    for (size_t i = 0; i < count / 2; i++) {
        struct entry *inner = stack[i];
        stack[i] = stack[count - 1 - i];
        stack[count - 1 - i] = inner;
    }
    while (count > 0 && stack[count - 1]->owner != OWNER_USER) {
        count--;
    }
    reduction->depth = count;
}

/* What comes before a path's first function. MISSING if that is where its thread began. */
static int64_t root_of(struct reduction *reduction)
{
    return reduction->is_cut_short ? path_tree_add_name(&reduction->tree, MISSING, UNKNOWN_CALLERS)
                                   : MISSING;
}

static int64_t number_of(struct reduction *reduction, struct entry *entry)
{
    const struct profile_frame *frame = entry->frame;

    if (entry->number == MISSING) {
        entry->number =
            path_tree_add_frame(&reduction->tree, &(struct profile_frame){
                                                      .function = frame->function,
                                                      .file = frame->file,
                                                      .line = frame->line,
                                                      .function_line = frame->function_line,
                                                      .module = frame->file ? NULL : frame->module,
                                                      .offset = frame->offset,
                                                      .inlined = frame->inlined,
                                                  });
    }
    return entry->number;
}

static int64_t add_module(struct reduction *reduction, int64_t parent, const char *module)
{
    bool has_brackets = module[0] == '[';

    return path_tree_add_name(&reduction->tree, parent,
                              has_brackets ? module : pool_format(reduction->pool, "[%s]", module));
}

/* The runtime's call of a directive's body is no call in the source. */
static bool is_directive_of_next(const struct reduction *reduction, size_t position)
{
    struct entry *const *stack = reduction->stack.items;

    for (size_t next = position + 1; next < reduction->depth; next++) {
        if (stack[next]->owner == OWNER_USER) {
            return stack[next]->frame->outlined &&
                   text_equals(stack[next]->frame->function, stack[position]->frame->function);
        }
    }
    return false;
}

/*
 * The user's functions. Samples fall on every instruction, so where functions cannot be told apart,
 * they go to the module as a whole.
 */
static int64_t users_path(struct reduction *reduction, bool is_sample)
{
    int64_t path = root_of(reduction);

    for (size_t i = 0; i < reduction->depth; i++) {
        struct entry *entry = reduction->stack.items[i];
        if (entry->owner != OWNER_USER || is_directive_of_next(reduction, i)) {
            continue;
        }
        path = is_sample && entry->frame->unbounded && entry->frame->module
                   ? add_module(reduction, path, entry->frame->module)
                   : path_tree_add(&reduction->tree, path, number_of(reduction, entry));
    }
    return path;
}

/* For a stack with none of the user's code, such as that of a runtime's own thread. */
static int64_t path_of_module(struct reduction *reduction)
{
    for (size_t i = reduction->stack.count; i-- > 0;) {
        const struct entry *entry = reduction->stack.items[i];
        if (entry->owner != OWNER_SHIM && entry->frame->module) {
            return add_module(reduction, root_of(reduction), entry->frame->module);
        }
    }
    return path_tree_add_name(&reduction->tree, MISSING, UNKNOWN_PLACE);
}

static int64_t path_of_call(struct reduction *reduction, int64_t stack)
{
    if (reduction->call_paths[stack] == 0) {
        take_stack(reduction, stack);
        reduction->call_paths[stack] =
            1 + (reduction->depth > 0 ? users_path(reduction, false) : path_of_module(reduction));
    }
    return reduction->call_paths[stack] - 1;
}

/* Time inside a measured call is API time already, so it is kept out of the caller's own. */
static const char *row_for_callees(const struct reduction *reduction)
{
    struct entry *const *stack = reduction->stack.items;
    size_t count = reduction->stack.count;

    if (count > 0 && stack[count - 1]->owner == OWNER_SHIM) {
        return OWN_TIME;
    }
    for (size_t i = reduction->depth; i < count; i++) {
        enum owner owner = stack[i]->owner;
        const char *name = stack[i]->frame->function;
        if (owner == OWNER_OPENACC || (owner == OWNER_SHIM && (text_starts_with(name, "GOACC_") ||
                                                               text_starts_with(name, "acc_")))) {
            return IN_OPENACC_CALLS;
        }
        if (owner == OWNER_CUDA || owner == OWNER_CUDA_INTERNAL || owner == OWNER_LAUNCH_STUB) {
            return IN_CUDA_CALLS;
        }
    }
    return NULL;
}

static bool is_instrumented(const struct process *whole, const char *function)
{
    for (size_t i = 0; i < whole->functions.count; i++) {
        if (text_equals(whole->frames.items[whole->functions.items[i].frame].function, function)) {
            return true;
        }
    }
    return false;
}

/*
 * GCC does not instrument a directive's body, so a function's exact counts lack what other threads
 * do there. That gets a sampled row of its own.
 */
static const char *row_for_workers(const struct reduction *reduction)
{
    const struct profile_frame *body = NULL;

    for (size_t i = 0; i < reduction->depth; i++) {
        if (reduction->stack.items[i]->owner == OWNER_USER) {
            body = reduction->stack.items[i]->frame;
            if (!body->outlined) {
                return NULL;
            }
        }
    }
    return body && is_instrumented(&reduction->whole, body->function)
               ? pool_format(reduction->pool, "%s" IN_OPENMP_WORKERS, body->function)
               : NULL;
}

static int64_t path_of_sample(struct reduction *reduction, int64_t stack)
{
    take_stack(reduction, stack);
    const char *row = row_for_callees(reduction);

    row = row ? row : row_for_workers(reduction);
    if (row) {
        return path_tree_add_name(&reduction->tree, users_path(reduction, true), row);
    }
    return reduction->depth > 0 ? users_path(reduction, true) : path_of_module(reduction);
}

/* The library entry between the call site and the API, such as cublasSgemm; or NULL. */
static const char *library_entry(struct reduction *reduction, const struct profile_call *call)
{
    take_stack(reduction, call->path);
    for (size_t i = reduction->depth; i > 0 && i < reduction->stack.count; i++) {
        const struct entry *entry = reduction->stack.items[i];
        if (entry->owner == OWNER_SYSTEM) {
            continue;
        }
        if (entry->frame->unnamed || entry->owner == OWNER_SHIM ||
            entry->owner == OWNER_CUDA_INTERNAL || entry->owner == OWNER_LAUNCH_STUB) {
            return NULL;
        }
        char *name = pool_copy(reduction->pool, entry->frame->function);
        name[strcspn(name, "<")] = '\0';
        if (text_ends_with(name, "_v2")) {
            name[strlen(name) - strlen("_v2")] = '\0';
        }
        /* cudart's entries, and its header's overloads of them, are the API itself. */
        bool is_api = text_contains(name, call->api) || (owner_name_looks_like_cudart(name) &&
                                                         owner_name_looks_like_cudart(call->api));
        return is_api ? NULL : name;
    }
    return NULL;
}

/* As the user wrote it, without what libc's headers add for checked or standard variants. */
static const char *plain_name(struct pool *pool, const char *name)
{
    static const char *const prefixes[] = {"__isoc99_", "__isoc23_"};
    static const char *const suffixes[] = {"_chk", "_finite"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_starts_with(name, prefixes[i])) {
            return name + strlen(prefixes[i]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(suffixes) && text_starts_with(name, "__"); i++) {
        if (text_ends_with(name + 2, suffixes[i])) {
            return pool_format(pool, "%.*s", (int)(strlen(name + 2) - strlen(suffixes[i])),
                               name + 2);
        }
    }
    return strchr(name, '<') ? name_without_template_arguments(pool, name) : name;
}

/* Sets the library function that the user's innermost line was in, if there is one. */
static void find_callee(struct reduction *reduction, int64_t stack, const char **library,
                        const char **callee)
{
    take_stack(reduction, stack);
    if (reduction->depth == 0) {
        return;
    }
    const struct profile_frame *caller = reduction->stack.items[reduction->depth - 1]->frame;
    for (size_t i = reduction->depth; i < reduction->stack.count; i++) {
        struct entry *entry = reduction->stack.items[i];
        const struct profile_frame *frame = entry->frame;
        bool is_built_in = text_equals(frame->module, caller->module);
        /* The linker's stubs have no name. */
        if (entry->owner != OWNER_SHIM && !(is_built_in && frame->unnamed)) {
            *library = is_built_in && frame->file ? basename(frame->file) : frame->module;
            entry->callee =
                entry->callee ? entry->callee : plain_name(reduction->pool, frame->function);
            *callee = entry->callee;
            return;
        }
    }
}

static void find_callees(struct reduction *reduction, struct process *process)
{
    for (size_t i = 0; i < process->samples.count; i++) {
        struct profile_sample *sample = &process->samples.items[i];
        find_callee(reduction, sample->path, &sample->library, &sample->callee);
    }
    for (size_t i = 0; i < process->blocking.count; i++) {
        struct profile_blocking *blocking = &process->blocking.items[i];
        blocking->api = plain_name(reduction->pool, blocking->api);
        blocking->library = "libc.so.6";
        blocking->callee = blocking->api;
        find_callee(reduction, blocking->path, &blocking->library, &blocking->callee);
    }
}

static void reduce_list(struct reduction *reduction, struct process *process,
                        const struct field *list_field)
{
    struct any_list list;

    memcpy(&list, (char *)process + list_field->offset, sizeof list);
    for (const struct field *field = list_field->item_fields; field->type != FIELD_END; field++) {
        bool is_path =
            field->type == FIELD_REFERENCE && field->list_offset == offsetof(struct process, paths);
        for (size_t i = 0; is_path && i < list.count; i++) {
            int64_t *path = (void *)(list.items + i * list_field->item_bytes + field->offset);
            if (*path != MISSING) {
                *path = list_field->offset == offsetof(struct process, samples)
                            ? path_of_sample(reduction, *path)
                            : path_of_call(reduction, *path);
            }
        }
    }
}

void own_code_reduce(struct own_code *own, struct process *process, struct pool *pool)
{
    if (!process->has_whole_stacks) {
        own->has_met_reduced_process = true;
        return;
    }
    struct reduction reduction = {
        .pool = pool,
        .whole = *process,
        .tree = {.process = process},
        .entries = memory_allocate(process->frames.count, sizeof *reduction.entries),
        .call_paths = memory_allocate(process->paths.count, sizeof *reduction.call_paths),
    };
    for (size_t i = 0; i < process->frames.count; i++) {
        const struct profile_frame *frame = &process->frames.items[i];
        reduction.entries[i] = (struct entry){frame, owner_of_frame(own, frame), MISSING, NULL};
    }
    process->has_whole_stacks = false;
    memset(&process->frames, 0, sizeof process->frames);
    memset(&process->paths, 0, sizeof process->paths);
    for (size_t i = 0; i < process->calls.count; i++) {
        struct profile_call *call = &process->calls.items[i];
        call->via = call_has(call, CALL_OF_RUNTIME) ? library_entry(&reduction, call) : NULL;
    }
    find_callees(&reduction, process);
    for (const struct field *field = process_fields; field->type != FIELD_END; field++) {
        if (field->type == FIELD_LIST && field->offset != offsetof(struct process, paths)) {
            reduce_list(&reduction, process, field);
        }
    }
    for (size_t i = 0; i < process->functions.count; i++) {
        int64_t *frame = &process->functions.items[i].frame;
        *frame = number_of(&reduction, &reduction.entries[*frame]);
    }
    path_tree_free(&reduction.tree);
    free(reduction.whole.frames.items);
    free(reduction.whole.paths.items);
    free(reduction.entries);
    free(reduction.call_paths);
    free(reduction.stack.items);
}

void own_code_finish(struct own_code *own)
{
    if (own->patterns.count > 0 && own->has_met_reduced_process) {
        complain("--own and --library need whole stacks, which imported files and profiles before "
                 "format 3 lack");
    }
    for (size_t i = 0; i < own->patterns.count && own->owners.count > 0; i++) {
        const struct own_pattern *pattern = &own->patterns.items[i];
        if (!pattern->has_matched) {
            complain("--%s %s matches no module or source file",
                     pattern->is_own ? "own" : "library", pattern->glob);
        }
    }
    free(own->patterns.items);
    free(own->owners.items);
    interner_free(&own->functions);
}

void own_code_reduce_all(struct profile *profile)
{
    struct own_code own = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        own_code_reduce(&own, &profile->processes.items[i], &profile->pool);
    }
    own_code_finish(&own);
}
