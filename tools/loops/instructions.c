#include "tools/loops/translation.h"

#include <elf.h>
#include <string.h>

bool mnemonic_is(const char *mnemonic, const char *words)
{
    for (const char *word = words; *word; word = strchr(word, ' ') + 1) {
        size_t length = 0;
        while (mnemonic[length] && mnemonic[length] == word[length]) {
            length++;
        }
        if (word[length] == '*' || (word[length] == ' ' && !mnemonic[length])) {
            return true;
        }
    }
    return false;
}

struct instructions instructions_decode(unsigned machine, const uint8_t *code, struct range range)
{
    struct instructions instructions = {0};
    bool is_arm = machine == EM_AARCH64;
    size_t bytes_left = range.end - range.start;
    csh capstone = 0;

    if (cs_open(is_arm ? CS_ARCH_ARM64 : CS_ARCH_X86, is_arm ? CS_MODE_ARM : CS_MODE_64,
                &capstone) != CS_ERR_OK) {
        return instructions;
    }
    cs_option(capstone, CS_OPT_DETAIL, CS_OPT_ON);
    cs_insn *decoded = memory_or_die(cs_malloc(capstone));
    while (cs_disasm_iter(capstone, &code, &bytes_left, &range.start, decoded)) {
        struct instruction *instruction = LIST_PUSH(instructions.all);
        instruction->range = (struct range){decoded->address, decoded->address + decoded->size};
        (is_arm ? translate_aarch64 : translate_x86_64)(decoded, instruction);
    }
    if (bytes_left > 0) {
        instructions.all.count = 0;
    }
    cs_free(decoded, 1);
    cs_close(&capstone);
    return instructions;
}
