#include "preload/support/dynamic_section.h"

#include <stdbool.h>
#include <string.h>

struct gnu_hash_table {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
    uint64_t filter[];
};

struct dynamic_section dynamic_section_of(const struct dl_phdr_info *module)
{
    struct dynamic_section section = {.bias = module->dlpi_addr};

    for (int i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC) {
            section.entries = (Elf64_Dyn *)(section.bias + module->dlpi_phdr[i].p_vaddr);
        }
    }
    return section;
}

uint64_t dynamic_section_number(struct dynamic_section section, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = section.entries; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag) {
            return entry->d_un.d_val;
        }
    }
    return 0;
}

/* glibc has added the bias, unless the dynamic section is read-only. */
void *dynamic_section_address(struct dynamic_section section, Elf64_Sxword tag)
{
    uintptr_t address = dynamic_section_number(section, tag);

    return (void *)(address != 0 && address < section.bias ? address + section.bias : address);
}

const Elf64_Sym *dynamic_section_find(struct dynamic_section section, const char *name,
                                      const Elf64_Sym *previous)
{
    const struct gnu_hash_table *table = dynamic_section_address(section, DT_GNU_HASH);
    const Elf64_Sym *symbols = dynamic_section_address(section, DT_SYMTAB);
    const char *names = dynamic_section_address(section, DT_STRTAB);
    uint32_t hash = 5381;

    if (!table || !symbols || !names || table->bucket_count == 0) {
        return NULL;
    }
    for (const char *letter = name; *letter; letter++) {
        hash = hash * 33 + (unsigned char)*letter;
    }
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *chains = buckets + table->bucket_count;
    for (uint32_t number = buckets[hash % table->bucket_count]; number != 0; number++) {
        const Elf64_Sym *symbol = &symbols[number];
        if ((!previous || symbol > previous) && symbol->st_shndx != SHN_UNDEF &&
            strcmp(names + symbol->st_name, name) == 0) {
            return symbol;
        }
        bool ends_chain = chains[number - table->first_symbol] & 1;
        if (ends_chain) {
            break;
        }
    }
    return NULL;
}
