#include "preload/runtimes/wrap/binding.h"

#include "preload/runtimes/wrap/hooks.h"
#include "preload/runtimes/wrap/selection.h"
#include "preload/runtimes/wrap/trampolines.h"
#include "preload/state/notes.h"
#include "preload/support/machine.h"

struct binding {
    struct loaded_module *module;
    uint16_t number;
    struct call_rewriting rewriting;
};

void binding_explain_failure(const struct loaded_module *module)
{
    NOTE_ONCE("some calls that %s makes are not wrapped: its memory cannot be changed; check "
              "`ulimit -v` and the system's security policy",
              module->name);
}

static void explain_pointer(const struct loaded_module *module, const char *name)
{
    NOTE_ONCE("%s takes the address of %s; calls through pointers are not wrapped", module->name,
              name);
}

/*
 * A slot that is not bound yet leads to the loader, which would overwrite it. So the relocation is
 * made to name the hook's target instead, and the loader still chooses the function as ever: by
 * scope, version and IFUNC.
 */
static bool replace_slot(struct loaded_module *module, const struct import *import,
                         struct hook *hook)
{
    bool may_be_unbound =
        import->type == MACHINE_RELOCATION_CALL && loaded_module_holds(module, hook->target);

    if (!loaded_module_unlock(module, import->slot) ||
        (may_be_unbound && !loaded_module_unlock(module, import->relocation))) {
        return false;
    }
    if (may_be_unbound) {
        import->relocation->r_offset = (uintptr_t)&hook->target - module->bias;
    }
    __atomic_store_n(import->slot, hooks_entry(hook), __ATOMIC_RELEASE);
    return true;
}

static size_t count_address_slots(const struct loaded_module *module)
{
    struct import import;
    size_t count = 0;

    for (size_t position = 0; loaded_module_next_import(module, &position, &import);) {
        count += import.type == MACHINE_RELOCATION_ADDRESS;
    }
    return count;
}

static bool replace_calls(struct binding *binding, const struct import *import,
                          const struct hook *hook)
{
    struct call_rewriting *rewriting = &binding->rewriting;

    if (!rewriting->slots.words &&
        !call_rewriting_reserve(rewriting, binding->module, count_address_slots(binding->module))) {
        return false;
    }
    return call_rewriting_add(rewriting, import->slot, hooks_entry(hook));
}

/*
 * A program at a fixed address makes its own stub the function's address for everyone. Calls that
 * go there reach the program's hook, and must not be counted twice.
 */
static bool leads_to_programs_stub(const struct import *import)
{
    struct loaded_module program;
    struct import own;

    if (import->type != MACHINE_RELOCATION_ADDRESS ||
        !loaded_module_find(*import->slot, &program) || program.bias != 0) {
        return false;
    }
    for (size_t position = 0; loaded_module_next_import(&program, &position, &own);) {
        if (own.type == MACHINE_RELOCATION_CALL && own.symbol->st_value == *import->slot) {
            return true;
        }
    }
    return false;
}

static bool can_be_measured(const struct loaded_module *module, const struct import *import)
{
    if (CALLS_CAN_BE_REWRITTEN || import->type == MACHINE_RELOCATION_CALL) {
        return true;
    }
    NOTE_ONCE("%s takes the address of %s, or was built with -fno-plt; on this processor, such "
              "calls are not wrapped",
              module->name, import->name);
    return false;
}

static bool hook_import(struct binding *binding, const struct import *import)
{
    if (import->type == MACHINE_RELOCATION_POINTER) {
        if (selection_takes(import)) {
            explain_pointer(binding->module, import->name);
        }
        return true;
    }
    /* A weak function that nothing defines. */
    if (*import->slot == 0) {
        return true;
    }
    struct hook wanted = {
        .target = *import->slot,
        .name = import->name,
        .owner = binding->number,
        .is_measured = selection_takes(import) && can_be_measured(binding->module, import),
        .watch = special_functions_watch(import->name),
    };
    bool needs_hook = wanted.is_measured || wanted.watch != WATCH_NONE;
    struct hook *hook = needs_hook && !leads_to_programs_stub(import) ? hooks_add(wanted) : NULL;
    if (!hook) {
        return true;
    }
    /* Watching may begin while the module's code runs, which must not be rewritten then. */
    if (import->type == MACHINE_RELOCATION_ADDRESS && hook->is_measured) {
        return replace_calls(binding, import, hook);
    }
    return replace_slot(binding->module, import, hook);
}

static void explain_read_slot(const struct loaded_module *module, const uintptr_t *slot)
{
    struct import import;

    for (size_t position = 0; loaded_module_next_import(module, &position, &import);) {
        if (import.slot == slot) {
            explain_pointer(module, import.name);
        }
    }
}

struct near_slots binding_hook_imports(struct loaded_module *module, uint16_t number)
{
    struct binding binding = {.module = module, .number = number};
    struct import import;
    bool succeeded = true;

    for (size_t position = 0; loaded_module_next_import(module, &position, &import);) {
        succeeded &= hook_import(&binding, &import);
    }
    succeeded &= call_rewriting_apply(&binding.rewriting, module);
    if (!succeeded) {
        binding_explain_failure(module);
    }
    if (binding.rewriting.read_slot) {
        explain_read_slot(module, binding.rewriting.read_slot);
    }
    return binding.rewriting.slots;
}
