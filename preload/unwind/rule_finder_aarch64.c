/*
 * libunwind is of no use here. Version 1.6 cannot read the unwind data of a function that signs its
 * return address, and where it cannot read, it guesses that the link register holds that address.
 */
#include "preload/unwind/rule_finder.h"

#if defined(__aarch64__)

#include "preload/support/system.h"
#include "preload/unwind/frame_table.h"

#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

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

/* What the kernel leaves at a handler's stack pointer. */
struct signal_frame {
    siginfo_t information;
    ucontext_t context;
};

#define INTERRUPTED(member)                                                                        \
    ((struct rule_term){offsetof(struct signal_frame, context.uc_mcontext.member), VALUE_SP})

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
    return (struct rule_term){0, (uint32_t)VALUE_FIRST_LOAD + rule->load_count++};
}

static bool make_term(struct frame_term from, struct frame_term cfa, struct rule_term *term)
{
    if (from.base == FRAME_CFA) {
        from = (struct frame_term){cfa.base, cfa.offset + from.offset};
    }
    term->offset = (int32_t)from.offset;
    term->base = from.base == FRAME_SP ? VALUE_SP : from.base == FRAME_FP ? VALUE_FP : VALUE_LINK;
    return (uint64_t)term->offset == from.offset &&
           (from.base == FRAME_SP || from.base == FRAME_FP || from.base == FRAME_LINK);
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

const char *rule_finder_start(void)
{
    return NULL;
}

void rule_finder_find(const struct module *module, uintptr_t pc, struct frame_rule *rule)
{
    struct frame_row row = FRAME_ROW_AT_ENTRY;

    if (is_signal_return(pc)) {
        rule->pc = add_load(rule, INTERRUPTED(pc));
        rule->sp = add_load(rule, INTERRUPTED(sp));
        rule->fp = add_load(rule, INTERRUPTED(regs[29]));
        add_load(rule, INTERRUPTED(regs[30]));
        rule->kind = RULE_INTERRUPTED;
    } else if ((is_import_stub(pc) || frame_table_find(module, pc, &row)) &&
               make_term(row.cfa, row.cfa, &rule->sp) &&
               recover(rule, row.return_address, row.cfa, &rule->pc) &&
               recover(rule, row.frame_pointer, row.cfa, &rule->fp)) {
        rule->kind = RULE_CALLER;
    }
}

#endif
