#include "preload/support/dynamic_section.h"

#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>

struct gnu_hash_table {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
    uint64_t filter[];
};

struct sysv_hash_table {
    uint32_t bucket_count;
    uint32_t symbol_count;
    /* The chains follow. */
    uint32_t buckets[];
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

struct symbol_table dynamic_section_symbols(struct dynamic_section section)
{
    return (struct symbol_table){
        .symbols = dynamic_section_address(section, DT_SYMTAB),
        .names = dynamic_section_address(section, DT_STRTAB),
        .gnu = dynamic_section_address(section, DT_GNU_HASH),
        .sysv = dynamic_section_address(section, DT_HASH),
    };
}

uint32_t symbol_hash(const char *name)
{
    uint32_t hash = 5381;

    for (; *name; name++) {
        hash = hash * 33 + (unsigned char)*name;
    }
    return hash;
}

static bool defines(const struct symbol_table *table, uint32_t number, const char *name)
{
    const Elf64_Sym *symbol = &table->symbols[number];

    return symbol->st_shndx != SHN_UNDEF && strcmp(table->names + symbol->st_name, name) == 0;
}

/* The table's Bloom filter, whose size is a power of two, rules out most names with one load. */
static bool may_hold(const struct gnu_hash_table *table, uint32_t hash)
{
    uint64_t word = table->filter[hash / 64 & (table->filter_words - 1)];

    return word >> hash % 64 & word >> (hash >> table->filter_shift) % 64 & 1;
}

static const Elf64_Sym *find_by_gnu_hash(const struct symbol_table *table, const char *name,
                                         uint32_t hash, const Elf64_Sym *previous)
{
    const struct gnu_hash_table *gnu = table->gnu;

    if (gnu->bucket_count == 0 || !may_hold(gnu, hash)) {
        return NULL;
    }
    const uint32_t *buckets = (const uint32_t *)(gnu->filter + gnu->filter_words);
    const uint32_t *chains = buckets + gnu->bucket_count;
    for (uint32_t number = buckets[hash % gnu->bucket_count]; number != 0; number++) {
        /* The symbol's hash, but for the lowest bit, which ends the chain. */
        uint32_t link = chains[number - gnu->first_symbol];
        if ((link | 1) == (hash | 1) && (!previous || &table->symbols[number] > previous) &&
            defines(table, number, name)) {
            return &table->symbols[number];
        }
        if (link & 1) {
            break;
        }
    }
    return NULL;
}

static const Elf64_Sym *find_by_sysv_hash(const struct symbol_table *table, const char *name,
                                          const Elf64_Sym *previous)
{
    const struct sysv_hash_table *sysv = table->sysv;
    const uint32_t *chains = sysv->buckets + sysv->bucket_count;
    uint32_t hash = 0;

    if (sysv->bucket_count == 0) {
        return NULL;
    }
    for (const char *letter = name; *letter; letter++) {
        hash = (hash << 4) + (unsigned char)*letter;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t number =
        previous ? chains[previous - table->symbols] : sysv->buckets[hash % sysv->bucket_count];
    while (number != 0 && !defines(table, number, name)) {
        number = chains[number];
    }
    return number != 0 ? &table->symbols[number] : NULL;
}

const Elf64_Sym *symbol_table_find(const struct symbol_table *table, const char *name,
                                   uint32_t hash, const Elf64_Sym *previous)
{
    if (!table->symbols || !table->names) {
        return NULL;
    }
    if (table->gnu) {
        return find_by_gnu_hash(table, name, hash, previous);
    }
    return table->sysv ? find_by_sysv_hash(table, name, previous) : NULL;
}

const Elf64_Sym *dynamic_section_find(struct dynamic_section section, const char *name,
                                      const Elf64_Sym *previous)
{
    struct symbol_table table = dynamic_section_symbols(section);

    return symbol_table_find(&table, name, symbol_hash(name), previous);
}

uintptr_t dynamic_section_function(struct dynamic_section section, const Elf64_Sym *symbol)
{
    uintptr_t address = section.bias + symbol->st_value;

    /* On aarch64 a resolver expects the processor's features; on x86-64 it ignores them. */
    return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC
               ? ((uintptr_t(*)(uint64_t))address)(getauxval(AT_HWCAP))
               : address;
}
