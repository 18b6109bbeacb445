#include "tools/resolve/user_paths.h"

#include "tools/resolve/names.h"
#include "tools/resolve/tail_calls.h"
#include "tools/support/text.h"

#include <string.h>

static int64_t number_frame(struct user_paths *paths, const struct profile_frame *frame)
{
    interner_add_text(&paths->frames, frame->function);
    interner_add_text(&paths->frames, frame->file);
    interner_add_text(&paths->frames, frame->module);
    interner_add_number(&paths->frames, frame->line);
    interner_add_number(&paths->frames, frame->function_line);
    interner_add_number(&paths->frames, frame->offset);
    interner_add_number(&paths->frames, frame->inlined);
    size_t number = interner_finish_key(&paths->frames);
    if (number == paths->process->frames.count) {
        *LIST_PUSH(paths->process->frames) = *frame;
    }
    return (int64_t)number;
}

static int64_t extend(struct user_paths *paths, int64_t parent, int64_t frame)
{
    interner_add_number(&paths->paths, parent);
    interner_add_number(&paths->paths, frame);
    size_t number = interner_finish_key(&paths->paths);
    if (number == paths->process->paths.count) {
        *LIST_PUSH(paths->process->paths) = (struct profile_path){parent, frame};
    }
    return (int64_t)number;
}

static int64_t extend_by_name(struct user_paths *paths, int64_t parent, const char *name)
{
    struct profile_frame frame = {
        .function = name,
        .line = MISSING,
        .function_line = MISSING,
        .offset = MISSING,
    };

    return extend(paths, parent, number_frame(paths, &frame));
}

/* The runtime's call of a directive's body is no call in the source. */
static bool is_directive_of_next(const struct stack *stack, size_t position)
{
    const struct scope *scope = stack->entries.items[position].scope;

    for (size_t next = position + 1; next < stack->entries.count; next++) {
        const struct stack_entry *entry = &stack->entries.items[next];
        if (entry->owner == OWNER_USER) {
            return entry->scope->outlined &&
                   text_equals(entry->scope->frame.function, scope->frame.function);
        }
    }
    return false;
}

/* What comes before a path's first function. MISSING if that is where its thread began. */
static int64_t root_of(struct user_paths *paths, const struct stack *stack)
{
    return stack->is_cut_short ? extend_by_name(paths, MISSING, "[unknown callers]") : MISSING;
}

static int64_t extend_by_module(struct user_paths *paths, int64_t parent, const struct scope *scope)
{
    const char *name = memo_find(&paths->module_names, MEMO_KEY(scope->module, 0));

    if (!name) {
        name = memo_keep(&paths->module_names, MEMO_KEY(scope->module, 0),
                         pool_format(paths->places->texts, "[%s]", scope->module->name));
    }
    return extend_by_name(paths, parent, name);
}

/*
 * The user's functions among the first `depth` entries. Samples fall on every instruction, so where
 * functions cannot be told apart, they go to the module as a whole.
 */
static int64_t path_to(struct user_paths *paths, const struct stack *stack, size_t depth,
                       bool is_sample)
{
    int64_t path = root_of(paths, stack);

    for (size_t i = 0; i < depth; i++) {
        struct scope *scope = stack->entries.items[i].scope;
        if (stack->entries.items[i].owner != OWNER_USER || is_directive_of_next(stack, i)) {
            continue;
        }
        if (is_sample && scope->is_unbounded) {
            path = extend_by_module(paths, path, scope);
            continue;
        }
        if (scope->number == MISSING) {
            scope->number = number_frame(paths, &scope->frame);
        }
        path = extend(paths, path, scope->number);
    }
    return path;
}

/* For a stack with none of the user's code, such as that of a runtime's own thread. */
static int64_t path_of_module(struct user_paths *paths, const struct stack *stack)
{
    for (size_t i = stack->entries.count; i-- > 0;) {
        const struct stack_entry *entry = &stack->entries.items[i];
        if (entry->owner != OWNER_SHIM && entry->scope->module) {
            return extend_by_module(paths, root_of(paths, stack), entry->scope);
        }
    }
    return extend_by_name(paths, MISSING, "[unknown]");
}

int64_t user_paths_of_call(struct user_paths *paths, const struct stack *stack, const char *file,
                           int64_t line)
{
    size_t depth = stack_user_depth(stack);

    if (depth == 0) {
        return path_of_module(paths, stack);
    }
    struct profile_frame site = stack->entries.items[depth - 1].scope->frame;
    if (file && site.line == MISSING) {
        site.file = text_as_utf8(paths->places->texts, file);
        site.line = line;
        site.module = NULL;
        site.offset = MISSING;
    }
    return extend(paths, path_to(paths, stack, depth - 1, false), number_frame(paths, &site));
}

/* Time inside a measured call is API time already, so it is kept out of the caller's own. */
static const char *row_for_callees(const struct stack *stack, size_t first)
{
    if (stack->entries.items[stack->entries.count - 1].owner == OWNER_SHIM) {
        return "[profshim]";
    }
    for (size_t i = first; i < stack->entries.count; i++) {
        const struct stack_entry *entry = &stack->entries.items[i];
        const char *name = entry->scope->frame.function;
        bool is_shim = entry->owner == OWNER_SHIM;
        if (entry->owner == OWNER_OPENACC ||
            (is_shim && (text_starts_with(name, "GOACC_") || text_starts_with(name, "acc_")))) {
            return "[OpenACC calls]";
        }
        if (entry->owner != OWNER_SYSTEM && entry->owner != OWNER_CUDA_TEMPLATE && !is_shim) {
            return "[CUDA calls]";
        }
    }
    return NULL;
}

static bool is_instrumented(const struct process *process, const struct profile_frame *frame)
{
    for (size_t i = 0; i < process->functions.count; i++) {
        const struct profile_frame *own = &process->frames.items[process->functions.items[i].frame];
        if (text_equals(own->function, frame->function)) {
            return true;
        }
    }
    return false;
}

/*
 * GCC does not instrument a directive's body, so a function's exact counts lack what other threads
 * do there. That gets a sampled row of its own.
 */
static const char *row_for_workers(struct user_paths *paths, const struct stack *stack)
{
    const struct scope *body = NULL;

    for (size_t i = 0; i < stack->entries.count; i++) {
        if (stack->entries.items[i].owner == OWNER_USER) {
            body = stack->entries.items[i].scope;
            if (!body->outlined) {
                return NULL;
            }
        }
    }
    return body && is_instrumented(paths->process, &body->frame)
               ? pool_format(paths->places->texts, "%s (OpenMP workers)", body->frame.function)
               : NULL;
}

int64_t user_paths_of_sample(struct user_paths *paths, const struct stack *stack)
{
    size_t depth = stack_user_depth(stack);

    if (stack->entries.count == 0) {
        return extend_by_name(paths, MISSING, stack->is_cut_short ? "[unknown]" : "[profshim]");
    }
    int64_t path = path_to(paths, stack, depth, true);
    const char *row = row_for_callees(stack, depth);
    if (!row) {
        row = row_for_workers(paths, stack);
    }
    if (row) {
        return extend_by_name(paths, path, row);
    }
    return depth > 0 ? path : path_of_module(paths, stack);
}

int64_t user_paths_of_variable(struct user_paths *paths, const char *name)
{
    const char *last_colon = strrchr(name, ':');

    for (size_t i = 0; i < paths->places->modules.count; i++) {
        struct debug_info *info = paths->places->modules.items[i]->debug_info;
        struct source_scope place = {0};
        if (info && debug_info_find_variable(info, last_colon ? last_colon + 1 : name, &place)) {
            struct profile_frame frame = {
                .function = name,
                .file = text_as_utf8(paths->places->texts, place.file),
                .line = place.line,
                .function_line = MISSING,
                .offset = MISSING,
            };
            return extend(paths, MISSING, number_frame(paths, &frame));
        }
    }
    return extend_by_name(paths, MISSING, name);
}

int64_t user_paths_frame_of_function(struct user_paths *paths, const struct place *start)
{
    struct profile_frame frame = start->scopes[0].frame;
    /* An inline function may have its address in a library, as std::string's members do. */
    const char *import = tail_calls_target_of_stub(start);
    const char *symbol = import ? import : places_system_symbol(paths->places, start);

    if (symbol) {
        frame.function =
            text_as_utf8(paths->places->texts, name_of_function(&paths->places->pool, symbol));
    }
    /* What `delete` calls has the destructor's name and line, and calls the destructor. */
    if (text_contains(frame.function, "::~") && text_ends_with(start->scopes[0].symbol, "D0Ev")) {
        frame.function = pool_format(paths->places->texts, "%s (deleting)", frame.function);
    }
    return number_frame(paths, &frame);
}

void user_paths_free(struct user_paths *paths)
{
    interner_free(&paths->frames);
    interner_free(&paths->paths);
    memo_free(&paths->module_names);
}

const char *user_paths_library_entry(const struct stack *stack, const char *api, struct pool *pool)
{
    for (size_t i = stack_user_depth(stack); i > 0 && i < stack->entries.count; i++) {
        const struct stack_entry *entry = &stack->entries.items[i];
        char *name = pool_copy(pool, entry->scope->frame.function);
        if (entry->owner == OWNER_SYSTEM) {
            continue;
        }
        name[strcspn(name, "<")] = '\0';
        if (text_ends_with(name, "_v2")) {
            name[strlen(name) - strlen("_v2")] = '\0';
        }
        /* cudart's entries, and its header's overloads of them, are the API itself. */
        bool is_api = text_contains(name, api) ||
                      (owner_name_looks_like_cudart(name) && owner_name_looks_like_cudart(api));
        bool is_library = entry->owner == OWNER_CUDA || entry->owner == OWNER_CUDA_TEMPLATE ||
                          entry->owner == OWNER_OPENACC;
        bool is_named = entry->scope->symbol || entry->scope->frame.file;
        return is_library && is_named && !is_api ? name : NULL;
    }
    return NULL;
}
