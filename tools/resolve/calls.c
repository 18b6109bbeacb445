/* The recording's calls, by stack and thread. */
#include "tools/resolve/resolver.h"

#include "tools/resolve/stacks.h"
#include "tools/support/text.h"
#include "tools/symbols/names.h"

#include <math.h>
#include <string.h>

/* nvcc gives each kernel a stub of this name and the kernel's symbol, and a host function of the
 * kernel's own name. Neither is a call site. */
#define STUB_PREFIX "__device_stub_"

static const char *kernel_of_stub_frame(const struct stack *stack, size_t first)
{
    for (size_t i = first; i < stack->entries.count; i++) {
        const char *stub = strstr(stack->entries.items[i].scope->frame.function, STUB_PREFIX "_Z");
        if (stub) {
            return stub + strlen(STUB_PREFIX);
        }
    }
    return NULL;
}

/* An optimiser may merge the stub into the kernel's host function; its symbol often remains. */
static bool has_stub_symbol(const struct scope *scope, struct pool *pool)
{
    const struct binary *binary = scope->module ? scope->module->binary : NULL;

    return binary && text_starts_with(scope->symbol, "_Z") &&
           binary_has_symbol_with(binary, pool_format(pool, STUB_PREFIX "%s", scope->symbol));
}

/* Without namespaces, template arguments and parameters, which a name from debug information may
 * lack. */
static const char *bare_name(struct pool *pool, const char *name)
{
    char *bare = pool_copy(pool, name);

    bare[strcspn(bare, "<(")] = '\0';
    const char *colon = strrchr(bare, ':');
    return colon ? colon + 1 : bare;
}

static bool is_host_function_of(const struct scope *scope, const char *kernel, struct pool *pool)
{
    /* A device lambda's type is replaced by a wrapper's on the host, and cannot be demangled. */
    if (text_contains(scope->frame.function, "dl_wrapper_t")) {
        const char *bare = bare_name(pool, scope->frame.function);
        return text_contains(kernel, pool_format(pool, "%zu%sI", strlen(bare), bare));
    }
    /* An overload of the kernel's name, in which the user launches it, has other parameters. */
    if (text_starts_with(scope->symbol, "_Z") && !strchr(scope->symbol, '.')) {
        return text_equals(name_with_parameters(pool, scope->symbol),
                           name_with_parameters(pool, kernel));
    }
    return text_equals(bare_name(pool, scope->frame.function),
                       bare_name(pool, name_of_function(pool, kernel)));
}

/*
 * Takes that function out of the user's part of a launch's stack. `launched_symbol` is the kernel
 * as the GPU named it, or NULL. Returns the kernel's name if the stack tells it, or NULL.
 */
static const char *launch_stubs_strip(struct stack *stack, const char *launched_symbol,
                                      struct pool *pool)
{
    size_t depth = stack_user_depth(stack);

    if (depth == 0) {
        return NULL;
    }
    struct stack_entry *innermost = &stack->entries.items[depth - 1];
    const struct scope *scope = innermost->scope;
    const char *kernel = kernel_of_stub_frame(stack, depth);
    bool is_stub = kernel && is_host_function_of(scope, kernel, pool);

    if (!kernel && !scope->frame.file && scope->symbol &&
        (text_equals(scope->symbol, launched_symbol) || has_stub_symbol(scope, pool))) {
        kernel = scope->symbol;
        is_stub = true;
    }
    if (is_stub) {
        innermost->owner = OWNER_LAUNCH_STUB;
    }
    return kernel ? name_with_parameters(pool, kernel) : NULL;
}

static const char *const kind_names[] = {
    [CALL_MAIN] = "main",     [CALL_CUDA] = "cuda", [CALL_OPENACC] = "openacc",
    [CALL_REGION] = "region", [CALL_WRAP] = "wrap",
};

static const char *const role_names[] = {
    [ROLE_ALLOCATE] = "allocate",
    [ROLE_FREE] = "free",
    [ROLE_COPY] = "copy",
    [ROLE_SET] = "set",
    [ROLE_MANAGED] = "managed",
    [ROLE_LAUNCH] = "launch",
    [ROLE_GRAPH_LAUNCH] = "graph-launch",
    [ROLE_SYNCHRONISE] = "synchronise",
    [ROLE_START_UP] = "start-up",
    [ROLE_QUERY] = "query",
    [ROLE_DECOMPRESS] = "decompress",
};

/* Returns the part of its path that ends in the user's innermost frame, if there is one. */
static int64_t identify(struct resolver *resolver, const struct record_call *record,
                        const char *launched_symbol, struct profile_call *call)
{
    const char *name = recording_text(resolver->recording, record->name);
    struct stack *stack = record->kind == CALL_WRAP
                              ? stack_of_wrapped_call(&resolver->stacks, record->frame, name)
                              : stack_of_path(&resolver->stacks, record->frame);
    struct pool *scratch = &resolver->places.pool;
    struct record_call_tail tail = recording_call_tail(resolver->recording, record);

    call->thread = resolver_thread(resolver, tail.thread);
    call->region = resolver_position(resolver, record->region);
    call->kind = tail.runtime ? resolver_text(resolver, tail.runtime)
                              : NAME_OF(kind_names, record->kind, "other");
    call->api = resolver_text(resolver, record->name);
    call->role = NAME_OF(role_names, record->role, NULL);
    call->direction = resolver_direction(record->direction);
    if (record->route == ROUTE_RUNTIME_CALLBACK) {
        stack_mark_unnamed_cudart(stack);
    }
    bool is_cuda = text_equals(call->kind, "cuda");
    if (is_cuda && record->role == ROLE_LAUNCH) {
        call->kernel =
            text_as_utf8(resolver->pool, launch_stubs_strip(stack, launched_symbol, scratch));
    } else if (is_cuda && record->role == ROLE_START_UP) {
        /* A program's first call may be a launch, which then starts the driver. */
        launch_stubs_strip(stack, NULL, scratch);
    }
    if (resolver->is_pass) {
        stack_drop_outer_libraries(stack);
    }
    call->path = path_of_stack(&resolver->paths, stack,
                               resolver_text(resolver, record->source_file), record->source_line);
    int64_t site = call->path;
    for (size_t depth = stack_user_depth(stack); depth > 0 && depth < stack->entries.count;
         depth++) {
        site = resolver->process->paths.items[site].parent;
    }
    return stack_user_depth(stack) > 0 ? site : MISSING;
}

static void measure(const struct resolver *resolver, const struct record_call *record,
                    struct profile_call *call)
{
    double ns_per_tick = resolver->recording->header->ns_per_tick;
    double sum_squared_ns = record->sum_squared_ticks * ns_per_tick * ns_per_tick;
    uint64_t nested_ticks = recording_call_tail(resolver->recording, record).nested_ticks;
    bool any = record->calls > 0;

    call->calls = resolver_count(record->calls);
    call->errors = resolver_count(record->errors);
    call->unfinished = record->entered_ticks > record->left_ticks;
    call->bytes = record->unsized_calls ? MISSING : amount_of(record->bytes);
    call->h2d_bytes = MISSING;
    call->d2h_bytes = MISSING;
    call->total_ns = resolver_count((uint64_t)resolver_ns(resolver, record->total_ticks));
    call->nested_ns = nested_ticks ? resolver_ns(resolver, nested_ticks) : MISSING;
    call->startup_ns = MISSING;
    call->queue_wait_ns = MISSING;
    call->calls_in_capture = MISSING;
    call->min_ns = any ? resolver_ns(resolver, record->min_ticks) : MISSING;
    call->max_ns = any ? resolver_ns(resolver, record->max_ticks) : MISSING;
    call->sum_squared_ns = isfinite(sum_squared_ns) ? sum_squared_ns : 0;
    call->events = resolver_events(resolver, any ? record->events : NULL);
}

/* main lasts as long as its process, however that ends; only its events are lost. */
static void end_main(const struct resolver *resolver, const struct record_call *record,
                     struct profile_call *call)
{
    int64_t ns = resolver_ns(resolver, resolver->end_ticks - record->entered_ticks);

    if (ns != MISSING) {
        call->calls = 1;
        call->unfinished = 0;
        call->total_ns = ns;
        call->min_ns = ns;
        call->max_ns = ns;
        call->sum_squared_ns = (double)ns * (double)ns;
    }
}

static int64_t sum_of_present(int64_t one, int64_t other)
{
    if (one == MISSING) {
        return other;
    }
    return other == MISSING ? one : amount_sum(one, other);
}

static void merge(const struct resolver *resolver, struct profile_call *sum,
                  const struct profile_call *call)
{
    int64_t unfinished = sum->unfinished + call->unfinished;

    if (sum->calls == 0) {
        *sum = *call;
    } else if (call->calls > 0) {
        sum->calls = amount_sum(sum->calls, call->calls);
        sum->errors = amount_sum(sum->errors, call->errors);
        sum->bytes = amount_sum(sum->bytes, call->bytes);
        sum->total_ns = amount_sum(sum->total_ns, call->total_ns);
        sum->nested_ns = sum_of_present(sum->nested_ns, call->nested_ns);
        sum->min_ns = call->min_ns < sum->min_ns ? call->min_ns : sum->min_ns;
        sum->max_ns = call->max_ns > sum->max_ns ? call->max_ns : sum->max_ns;
        sum->sum_squared_ns += call->sum_squared_ns;
        resolver_add_events(resolver, sum->events, call->events);
    }
    sum->unfinished = unfinished;
}

/* From a call's record to the name of a kernel that it launched. */
static struct index index_launched_kernels(const struct recording *recording)
{
    struct index kernels = {0};

    FOR_EACH_RECORD (ref, recording, RECORD_GPU_WORK) {
        const struct record_gpu_work *work = recording_record(recording, ref);
        if (work->name) {
            index_insert(&kernels, (struct index_key){work->call, 0}, work->name);
        }
    }
    return kernels;
}

static void add_part(int64_t *sum, int64_t amount)
{
    *sum = amount > 0 ? sum_of_present(*sum, amount) : *sum;
}

static void resolve_parts(struct resolver *resolver)
{
    bool lost_cupti = resolver->recording->header->flags & RECORDING_CUPTI_LOST;

    FOR_EACH_RECORD (ref, resolver->recording, RECORD_CALL_PARTS) {
        const struct record_call_parts *parts = recording_record(resolver->recording, ref);
        int64_t position = resolver_position(resolver, parts->call);
        if (position == MISSING || resolver->process->calls.items[position].calls == 0) {
            continue;
        }
        struct profile_call *call = &resolver->process->calls.items[position];
        add_part(&call->startup_ns, resolver_ns(resolver, parts->startup_ticks));
        add_part(&call->queue_wait_ns, lost_cupti ? 0 : amount_of(parts->queue_wait_ns));
        add_part(&call->calls_in_capture, amount_of(parts->calls_in_capture));
    }
}

void resolve_calls(struct resolver *resolver)
{
    const struct recording *recording = resolver->recording;
    struct process *process = resolver->process;
    struct index kernels = index_launched_kernels(recording);
    struct interner interner = {0};

    FOR_EACH_RECORD (ref, recording, RECORD_CALL) {
        const struct record_call *record = recording_record(recording, ref);
        struct index_key key = {ref, 0};
        struct profile_call call = {0};

        if (record->kind == CALL_FUNCTION) {
            continue;
        }
        int64_t site =
            identify(resolver, record, recording_text(recording, index_find(&kernels, key)), &call);
        measure(resolver, record, &call);
        if (record->kind == CALL_MAIN && call.unfinished) {
            end_main(resolver, record, &call);
        }
        size_t number = call_number(&interner, &call);
        if (number == process->calls.count) {
            LIST_PUSH(process->calls)->calls = 0;
            *LIST_PUSH(resolver->sites) = site;
        }
        merge(resolver, &process->calls.items[number], &call);
        resolver_place(resolver, ref, number);
    }
    resolve_parts(resolver);
    interner_free(&interner);
    index_clear(&kernels);
}
