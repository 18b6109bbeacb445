#include "tools/resolve/launch_stubs.h"

#include "tools/resolve/names.h"
#include "tools/support/text.h"

#include <string.h>

/* The kernel's symbol follows. */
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

const char *launch_stubs_strip(struct stack *stack, const char *launched_symbol, struct pool *pool)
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
