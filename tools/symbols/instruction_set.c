#include "tools/symbols/instruction_set.h"

#include <elf.h>

const struct instruction_set *instruction_set_of(const struct binary *binary)
{
    return binary_machine(binary) == EM_AARCH64 ? &instruction_set_aarch64
                                                : &instruction_set_x86_64;
}

const char *import_of_stub(struct binary *binary, uint64_t address)
{
    uint64_t slot = binary_is_scaffolding(binary, address)
                        ? instruction_set_of(binary)->slot_of_stub(binary, address)
                        : 0;

    return slot != 0 ? binary_import_at(binary, slot) : NULL;
}

const char *import_of_branch(struct binary *binary, struct branch branch)
{
    return branch.through_slot ? binary_import_at(binary, branch.target)
                               : import_of_stub(binary, branch.target);
}
