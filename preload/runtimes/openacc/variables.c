#include "preload/runtimes/openacc/variables.h"

#include "preload/recorder/busy.h"

enum {
    /* A program may map a million parts of one array. Past this many, neighbours share one. */
    MAX_EXACT_VARIABLES = 4096
};

static _Atomic unsigned variable_count;

bool variable_is_on_stack(const struct thread_state *thread, uintptr_t address)
{
    return address >= thread->stack.low && address < thread->stack.high;
}

/* Only those that some call path has passed through are known. */
static uint16_t module_holding(uintptr_t address)
{
    uint64_t epoch = modules_epoch();

    for (int number = MODULE_NONE + 1; number < MODULES_MAX; number++) {
        const struct module *module = modules_get((uint16_t)number);
        if (module->end == 0) {
            break;
        }
        if (address >= module->start && address < module->end &&
            modules_confirm((uint16_t)number, module->placement, epoch)) {
            return (uint16_t)number;
        }
    }
    return MODULE_NONE;
}

bool variable_is_static(uintptr_t address)
{
    return module_holding(address) != MODULE_NONE;
}

static record_ref frame_at(struct thread_state *thread, uintptr_t address)
{
    struct walk_frame frame = {.pc = address, .module = module_holding(address)};

    return frame.module == MODULE_NONE ? 0 : call_tree_add_path(thread, &frame, 1);
}

static record_ref add_variable(struct thread_state *thread, struct index_key key,
                               struct record_variable variable)
{
    struct record_variable *record = variable.source ? recording_append(sizeof *record) : NULL;

    if (!record) {
        return 0;
    }
    variable_count++;
    variable.head = record->head;
    *record = variable;
    index_insert(&thread->records, key, recording_ref_of(record));
    return recording_publish(record, RECORD_VARIABLE);
}

static record_ref variable_at(struct thread_state *thread, uintptr_t address,
                              const struct machine_frame *wrapper)
{
    struct record_variable variable = {.place = VARIABLE_STATIC};

    if (recording_is_half_full()) {
        return 0;
    }
    /* The sampler adds to the thread's records too. */
    start_being_busy(thread);
    if (wrapper && variable_is_on_stack(thread, address)) {
        variable.place = VARIABLE_LOCAL;
        variable.source = frame_at(thread, wrapper->return_address - 1);
        variable.from_stack_pointer = (int64_t)(address - (uintptr_t)wrapper->stack_arguments);
        /* Without a frame pointer, the register holds anything, and would defeat the index. */
        if (variable_is_on_stack(thread, wrapper->caller_frame_pointer)) {
            variable.from_frame_pointer = (int64_t)(address - wrapper->caller_frame_pointer);
        }
    } else {
        variable.source = frame_at(thread, address);
    }
    struct index_key key = {
        (uint64_t)variable.source << 32 | KEY_VARIABLE,
        (uint64_t)variable.from_stack_pointer << 32 | (uint32_t)variable.from_frame_pointer,
    };
    record_ref known = index_find(&thread->records, key);
    record_ref record = known ? known : add_variable(thread, key, variable);
    stop_being_busy(thread);
    return record;
}

void variable_place(struct thread_state *thread, struct mapped_range *range, uintptr_t address,
                    const struct machine_frame *wrapper)
{
    uintptr_t block = address - address % MAPPING_BLOCK_BYTES;
    bool by_block = address == range->host && variable_count >= MAX_EXACT_VARIABLES &&
                    variable_is_on_stack(thread, block) == variable_is_on_stack(thread, address) &&
                    module_holding(block) == module_holding(address);

    range->variable = variable_at(thread, by_block ? block : address, wrapper);
    range->flags |= by_block && range->variable ? MAPPING_NAMED_BY_BLOCK : 0;
}

record_ref variable_named(struct thread_state *thread, const char *name)
{
    struct index_key key = {KEY_VARIABLE, index_hash_text(name)};

    if (recording_is_half_full()) {
        return 0;
    }
    start_being_busy(thread);
    record_ref record = index_find(&thread->records, key);
    if (record == 0) {
        struct record_variable variable = {
            .place = VARIABLE_NAMED,
            .source = recording_add_text(TEXT_NAME, name),
        };
        record = add_variable(thread, key, variable);
    }
    stop_being_busy(thread);
    return record;
}
