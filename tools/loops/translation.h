/*
 * From Capstone's instructions to ours. An operand's role is told from the mnemonic, since Capstone
 * 4 often has it wrong.
 */
#ifndef TOOLS_LOOPS_TRANSLATION_H
#define TOOLS_LOOPS_TRANSLATION_H

#include "tools/loops/instructions.h"

#include <capstone/capstone.h>

void translate_x86_64(const cs_insn *decoded, struct instruction *instruction);
void translate_aarch64(const cs_insn *decoded, struct instruction *instruction);

/* Whether the mnemonic is among the words, which have a space after each. A final * is a wildcard.
 */
bool mnemonic_is(const char *mnemonic, const char *words);

static inline struct operand register_operand(unsigned number)
{
    return (struct operand){.base = (uint8_t)number};
}

#endif
