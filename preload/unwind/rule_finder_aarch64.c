/*
 * libunwind is of no use here. Version 1.6 cannot read the unwind data of a function that signs its
 * return address, and where it cannot read, it guesses that the link register holds that address.
 */
#include "preload/unwind/rule_finder.h"

#if defined(__aarch64__)

#include "preload/support/system.h"
#include "preload/unwind/frame_table.h"

enum {
    INSTRUCTION_BYTES = 4
};

struct pattern {
    uint32_t mask;
    uint32_t bits;
};

/* mov x8, #SYS_rt_sigreturn; svc #0 */
static const struct pattern signal_return[] = {{~0U, 0xd2801168}, {~0U, 0xd4000001}};
/* adrp x16, page; ldr x17, [x16, slot]; add x16, x16, slot; br x17 */
static const struct pattern import_stub[] = {{0x9f00001f, 0x90000010},
                                             {0xffc003ff, 0xf9400211},
                                             {0xffc003ff, 0x91000210},
                                             {~0U, 0xd61f0220}};
/* stp x16, x30, [sp, #-16]!, which comes before the same in the stub that calls the loader. */
static const struct pattern push_for_loader = {~0U, 0xa9bf7bf0};

static bool is_instruction(uintptr_t address, struct pattern pattern)
{
    return system_is_readable(address - address % sizeof(uintptr_t)) &&
           (*(const uint32_t *)address & pattern.mask) == pattern.bits;
}

/* Where the sequence begins if the address is one of its instructions', or 0. */
static uintptr_t start_of_sequence(uintptr_t address, const struct pattern *sequence, size_t length)
{
    for (size_t position = 0; position < length; position++) {
        uintptr_t start = address - position * INSTRUCTION_BYTES;
        size_t matched = 0;
        while (matched < length &&
               is_instruction(start + matched * INSTRUCTION_BYTES, sequence[matched])) {
            matched++;
        }
        if (matched == length) {
            return start;
        }
    }
    return 0;
}

/* For a handler's caller, `pc` is the byte before it. */
static bool is_signal_return(uintptr_t pc)
{
    uintptr_t next = pc + 1 - (pc + 1) % INSTRUCTION_BYTES;

    return start_of_sequence(next, signal_return, sizeof signal_return / sizeof *signal_return) !=
           0;
}

/* The linker writes no unwind data for these. */
static bool is_import_stub(uintptr_t pc)
{
    uintptr_t start =
        pc % INSTRUCTION_BYTES == 0
            ? start_of_sequence(pc, import_stub, sizeof import_stub / sizeof *import_stub)
            : 0;

    return start != 0 && !is_instruction(start - INSTRUCTION_BYTES, push_for_loader);
}

static struct rule_term add_load(struct frame_rule *rule, struct rule_term address)
{
    rule->load_addresses[rule->load_count] = address;
    return (struct rule_term){.base = (uint16_t)(VALUE_FIRST_LOAD + rule->load_count++)};
}

static bool make_term(struct frame_term from, struct frame_term cfa, struct rule_term *term)
{
    if (from.base == FRAME_CFA) {
        from = (struct frame_term){cfa.base, cfa.offset + from.offset};
    }
    *term = (struct rule_term){(int32_t)from.offset, (uint16_t)(from.base - FRAME_REGISTER), 0};
    return (uint64_t)term->offset == from.offset && from.base >= FRAME_REGISTER;
}

static bool recover(struct frame_rule *rule, struct frame_place place, struct frame_term cfa,
                    struct rule_term *term)
{
    if (!make_term(place.term, cfa, term)) {
        return false;
    }
    if (place.is_address) {
        *term = add_load(rule, *term);
    }
    return true;
}

static void find_saved_registers(struct frame_rule *rule, const struct frame_row *row)
{
    for (unsigned i = 0; i < MACHINE_CALLEE_SAVED_COUNT; i++) {
        struct frame_place place = row->saved[rule_saved_registers[i] - FRAME_FIRST_SAVED];
        struct rule_term term;
        bool is_known = make_term(place.term, row->cfa, &term);
        if (is_known && place.is_address) {
            rule_set_saved(rule, i, term);
        } else {
            bool stays = is_known && term.base == rule_saved_registers[i] && term.offset == 0;
            rule->saved[i] = stays ? SAVED_UNCHANGED : SAVED_LOST;
        }
    }
}

const char *rule_finder_start(void)
{
    return NULL;
}

void rule_finder_find(const struct module *module, uintptr_t pc, struct frame_rule *rule)
{
    struct frame_row row = frame_row_at_entry();

    if (is_signal_return(pc)) {
        rule->kind = RULE_SIGNAL_RETURN;
    } else if (!is_import_stub(pc) && !frame_table_find(module, pc, &row)) {
        return;
    } else if (row.return_address.term.base == FRAME_ZERO) {
        rule->kind = RULE_OUTERMOST;
    } else if (make_term(row.cfa, row.cfa, &rule->sp) &&
               recover(rule, row.return_address, row.cfa, &rule->pc) &&
               recover(rule, row.saved[MACHINE_FP - FRAME_FIRST_SAVED], row.cfa, &rule->fp)) {
        find_saved_registers(rule, &row);
        rule->kind = RULE_CALLER;
    }
}

#endif
