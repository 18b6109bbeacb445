#include "tools/symbols/instruction_set.h"

#include <elf.h>

const struct instruction_set *instruction_set_of(const struct binary *binary)
{
    return binary_machine(binary) == EM_AARCH64 ? &instruction_set_aarch64
                                                : &instruction_set_x86_64;
}
