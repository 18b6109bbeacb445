#include "preload/runtimes/wrap/call_rewriting.h"

#include "preload/runtimes/wrap/hoisted_calls.h"
#include "preload/support/system.h"

#include <string.h>
#include <sys/mman.h>

enum {
    /* An opcode, a byte that names the operands, and the slot's distance from the next one. */
    INSTRUCTION_BYTES = 6,
    DISTANCE_OFFSET = 2,
    OPCODE_INDIRECT = 0xff,
    OPERAND_CALL = 0x15,
    OPERAND_JUMP = 0x25,
    OPCODE_LOAD = 0x8b,
    OPERAND_FORM_MASK = 0xc7,
    OPERAND_FORM_RELATIVE = 0x05,

    FIRST_SEARCH_STEP = 1 << 20,
    LAST_SEARCH_STEP = 1 << 30,
};

static bool is_within_reach(const struct loaded_module *module, uintptr_t start, size_t bytes)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        uintptr_t code = module->bias + segment->p_vaddr;
        bool is_too_far = (int64_t)(start + bytes - code) > INT32_MAX ||
                          (int64_t)(code + segment->p_memsz - start) > INT32_MAX;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && is_too_far) {
            return false;
        }
    }
    return true;
}

/* Where the wish cannot be granted, the kernel picks a place, which may do as well. */
static void *map_if_near(const struct loaded_module *module, uintptr_t wish, size_t bytes)
{
    void *memory =
        mmap((void *)wish, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED) {
        return NULL;
    }
    if (!is_within_reach(module, (uintptr_t)memory, bytes)) {
        system_free(memory, bytes);
        return NULL;
    }
    return memory;
}

bool call_rewriting_reserve(struct call_rewriting *rewriting, const struct loaded_module *module,
                            size_t slot_count)
{
    size_t bytes = slot_count * sizeof(uintptr_t);
    uintptr_t start = (uintptr_t)module->segments;
    void *memory = map_if_near(module, 0, bytes);

    /* Below it, since a program's heap grows above. */
    for (uintptr_t step = FIRST_SEARCH_STEP; !memory && step <= LAST_SEARCH_STEP && step < start;
         step *= 2) {
        memory = map_if_near(module, start - step, bytes);
    }
    rewriting->slots = (struct near_slots){memory, memory ? slot_count : 0};
    rewriting->lowest_slot = UINTPTR_MAX;
    return memory != NULL;
}

bool call_rewriting_add(struct call_rewriting *rewriting, const uintptr_t *slot,
                        uintptr_t replacement)
{
    uintptr_t address = (uintptr_t)slot;

    if (rewriting->count == rewriting->slots.capacity ||
        !index_insert(&rewriting->numbers, (struct index_key){address, 0}, rewriting->count + 1)) {
        return false;
    }
    rewriting->slots.words[rewriting->count++] = replacement;
    rewriting->lowest_slot = address < rewriting->lowest_slot ? address : rewriting->lowest_slot;
    rewriting->highest_slot = address > rewriting->highest_slot ? address : rewriting->highest_slot;
    return true;
}

static bool rewrite_instruction(struct call_rewriting *rewriting, struct loaded_module *module,
                                uint8_t *code)
{
    uintptr_t next = (uintptr_t)code + INSTRUCTION_BYTES;
    bool is_call =
        code[0] == OPCODE_INDIRECT && (code[1] == OPERAND_CALL || code[1] == OPERAND_JUMP);
    int32_t distance;

    memcpy(&distance, code + DISTANCE_OFFSET, sizeof distance);
    uintptr_t slot = next + (uintptr_t)(intptr_t)distance;
    if (slot < rewriting->lowest_slot || slot > rewriting->highest_slot) {
        return true;
    }
    uint32_t number = index_find(&rewriting->numbers, (struct index_key){slot, 0});
    if (number != 0 && code[0] == OPCODE_LOAD) {
        is_call = loaded_module_holds(module, (uintptr_t)code - 1) &&
                  hoisted_load_only_feeds_calls(module, code - 1);
        rewriting->read_slot = is_call ? rewriting->read_slot : (const uintptr_t *)slot;
    }
    if (number == 0 || !is_call) {
        return true;
    }
    if (!loaded_module_unlock(module, code)) {
        return false;
    }
    distance = (int32_t)((uintptr_t)&rewriting->slots.words[number - 1] - next);
    memcpy(code + DISTANCE_OFFSET, &distance, sizeof distance);
    return true;
}

/* Every byte is tried as an instruction. All six would have to agree to mislead us. */
static bool rewrite_segment(struct call_rewriting *rewriting, struct loaded_module *module,
                            const Elf64_Phdr *segment)
{
    uint8_t *code = (uint8_t *)(module->bias + segment->p_vaddr);

    for (size_t offset = 0; offset + INSTRUCTION_BYTES <= segment->p_filesz; offset++) {
        if ((code[offset + 1] & OPERAND_FORM_MASK) == OPERAND_FORM_RELATIVE &&
            !rewrite_instruction(rewriting, module, code + offset)) {
            return false;
        }
    }
    return true;
}

bool call_rewriting_apply(struct call_rewriting *rewriting, struct loaded_module *module)
{
    const uint32_t readable_code = PF_R | PF_X;
    bool succeeded = true;

    if (rewriting->count == 0) {
        return true;
    }
    mprotect(rewriting->slots.words, rewriting->slots.capacity * sizeof(uintptr_t), PROT_READ);
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            succeeded &= (segment->p_flags & readable_code) == readable_code &&
                         rewrite_segment(rewriting, module, segment);
        }
    }
    index_clear(&rewriting->numbers);
    return succeeded;
}

void near_slots_free(struct near_slots *slots)
{
    system_free(slots->words, slots->capacity * sizeof(uintptr_t));
    *slots = (struct near_slots){0};
}
