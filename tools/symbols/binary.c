#include "tools/symbols/binary.h"

#include "preload/support/index.h"
#include "tools/support/text.h"
#include "tools/symbols/debug_files.h"
#include "tools/symbols/names.h"
#include "tools/symbols/symbols.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* .eh_frame_hdr: three 4-byte fields, then for each function its start and its unwind entry. */
enum {
    UNWIND_INDEX_HEADER_BYTES = 12,
    UNWIND_ENTRY_BYTES = 8,
    UNWIND_INDEX_VERSION = 1,
};

struct section {
    uint64_t start;
    uint64_t size;
    const uint8_t *bytes;
    const char *name;
};

struct binary {
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
    uint64_t entry;
    bool is_program;
    bool is_go;
    LIST(struct section) sections;
    struct symbols *functions;
    /* NULL until one is asked for. */
    struct symbols *variables;
    bool imports_read;
    LIST(const char *) imports;
    /* From a slot's address to its place in `imports`, plus 1. */
    struct index import_slots;
};

static void read_sections(struct binary *binary)
{
    size_t names = 0;
    GElf_Ehdr file_header;
    GElf_Shdr header;

    elf_getshdrstrndx(binary->elf, &names);
    binary->entry = gelf_getehdr(binary->elf, &file_header) ? file_header.e_entry : 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section)) != NULL;) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(binary->elf, names, header.sh_name) : NULL;
        binary->is_program |= text_equals(name, ".interp");
        binary->is_go |= text_equals(name, ".go.buildinfo");
        bool wanted =
            name && ((header.sh_flags & SHF_EXECINSTR) || text_equals(name, ".eh_frame_hdr"));
        const Elf_Data *data = wanted ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf) {
            *LIST_PUSH(binary->sections) =
                (struct section){header.sh_addr, data->d_size, data->d_buf, name};
        }
    }
}

static bool has_build_id(const struct binary *binary, const uint8_t *wanted, size_t wanted_bytes)
{
    const unsigned char *found = NULL;
    GElf_Addr address = 0;

    return wanted_bytes == 0 ||
           (dwfl_module_build_id(binary->module, &found, &address) == (int)wanted_bytes &&
            memcmp(found, wanted, wanted_bytes) == 0);
}

struct binary *binary_open(int descriptor, const char *path, const uint8_t *build_id,
                           size_t build_id_bytes, bool wants_debug_info)
{
    if (descriptor < 0) {
        return NULL;
    }
    struct binary *binary = memory_allocate(1, sizeof *binary);
    Dwarf_Addr bias = 0;

    binary->session =
        memory_or_die(dwfl_begin(wants_debug_info ? &with_debug_files : &without_debug_files));
    binary->module = dwfl_report_elf(binary->session, path, path, descriptor, 0, true);
    if (!binary->module) {
        close(descriptor);
    }
    dwfl_report_end(binary->session, NULL, NULL);
    binary->elf = binary->module ? dwfl_module_getelf(binary->module, &bias) : NULL;
    if (!binary->elf || !has_build_id(binary, build_id, build_id_bytes)) {
        binary_close(binary);
        return NULL;
    }
    read_sections(binary);
    binary->functions = symbols_read(binary->module, STT_FUNC);
    return binary;
}

void binary_close(struct binary *binary)
{
    if (binary) {
        dwfl_end(binary->session);
        free(binary->sections.items);
        symbols_free(binary->functions);
        symbols_free(binary->variables);
        free(binary->imports.items);
        index_clear(&binary->import_slots);
        free(binary);
    }
}

unsigned binary_machine(const struct binary *binary)
{
    GElf_Ehdr header;

    return gelf_getehdr(binary->elf, &header) ? header.e_machine : EM_NONE;
}

Dwarf *binary_dwarf(struct binary *binary, uint64_t *bias)
{
    return dwfl_module_getdwarf(binary->module, bias);
}

const char *binary_object_at(struct binary *binary, uint64_t address, uint64_t *offset)
{
    if (!binary->variables) {
        binary->variables = symbols_read(binary->module, STT_OBJECT);
    }
    const struct symbol *symbol = symbols_find(binary->variables, address);
    *offset = symbol ? address - symbol->start : 0;
    return symbol ? symbol->name : NULL;
}

Dwarf_Frame *binary_frame_at(struct binary *binary, uint64_t address)
{
    Dwarf_Addr bias = 0;
    Dwarf_CFI *rules = dwfl_module_eh_cfi(binary->module, &bias);
    Dwarf_Frame *frame = NULL;

    return rules && dwarf_cfi_addrframe(rules, address - bias, &frame) == 0 ? frame : NULL;
}

static const struct section *section_at(const struct binary *binary, uint64_t address)
{
    for (size_t i = 0; i < binary->sections.count; i++) {
        if (address - binary->sections.items[i].start < binary->sections.items[i].size) {
            return &binary->sections.items[i];
        }
    }
    return NULL;
}

static uint64_t unwind_entry_start(const struct section *index, size_t number)
{
    int32_t distance;

    memcpy(&distance, index->bytes + UNWIND_INDEX_HEADER_BYTES + number * UNWIND_ENTRY_BYTES,
           sizeof distance);
    return index->start + (uint64_t)(int64_t)distance;
}

/* A stripped file still lists where its functions start, in order, for the unwinder. */
static bool find_in_unwind_index(const struct binary *binary, uint64_t address,
                                 struct binary_function *function)
{
    const struct section *code = section_at(binary, address);
    const struct section *index = NULL;

    for (size_t i = 0; i < binary->sections.count; i++) {
        if (text_equals(binary->sections.items[i].name, ".eh_frame_hdr")) {
            index = &binary->sections.items[i];
        }
    }
    if (!code || !index || index->size < UNWIND_INDEX_HEADER_BYTES ||
        index->bytes[0] != UNWIND_INDEX_VERSION) {
        return false;
    }
    size_t count = (index->size - UNWIND_INDEX_HEADER_BYTES) / UNWIND_ENTRY_BYTES;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (unwind_entry_start(index, middle) <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == 0 || unwind_entry_start(index, low - 1) < code->start) {
        return false;
    }
    *function = (struct binary_function){
        .start = unwind_entry_start(index, low - 1),
        .end = low < count ? unwind_entry_start(index, low) : code->start + code->size,
    };
    return true;
}

bool binary_find_function(const struct binary *binary, uint64_t address,
                          struct binary_function *function)
{
    const struct symbol *symbol = symbols_find(binary->functions, address);

    if (symbol) {
        *function = (struct binary_function){symbol->start, symbol->end, symbol->name};
    }
    return symbol || find_in_unwind_index(binary, address, function);
}

bool binary_has_function(const struct binary *binary, uint64_t start, const char *symbol)
{
    return symbols_has(binary->functions, start, symbol);
}

const char *binary_function_name(const struct binary *binary, struct pool *pool, const char *symbol)
{
    return binary->is_go ? name_in_go(pool, symbol) : name_of_function(pool, symbol);
}

const char *binary_distinct_name(const struct binary *binary, struct pool *pool, uint64_t address,
                                 const char *name)
{
    const struct symbol *symbol = symbols_find(binary->functions, address);

    if (!symbol) {
        return name;
    }
    const char *other = symbols_likeliest_overload(binary->functions, symbol->name);
    if (other && text_equals(name_of_function(pool, other), name)) {
        const char *signature = name_of_overload(pool, symbol->name);
        /* A constructor or a destructor has several symbols. */
        name = text_equals(name_of_overload(pool, other), signature) ? name : signature;
    }
    return symbols_has_twin(binary->functions, symbol)
               ? pool_format(pool, "%s (%s)", name, basename(symbol->file))
               : name;
}

bool binary_has_symbol_with(const struct binary *binary, const char *text)
{
    return symbols_any_contains(binary->functions, text);
}

bool binary_section_holds(const struct binary *binary, const char *name, const char *text)
{
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(binary->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section)) != NULL;) {
        if (gelf_getshdr(section, &header) &&
            text_equals(elf_strptr(binary->elf, names, header.sh_name), name)) {
            const Elf_Data *data = elf_rawdata(section, NULL);
            return data && data->d_buf && memmem(data->d_buf, data->d_size, text, strlen(text));
        }
    }
    return false;
}

bool binary_is_scaffolding(const struct binary *binary, uint64_t address)
{
    const struct section *section = section_at(binary, address);
    struct binary_function function;

    /* A library's entry point is just whatever comes first in it. */
    return (section && text_starts_with(section->name, ".plt")) ||
           (binary->is_program && binary_find_function(binary, address, &function) &&
            function.start == binary->entry);
}

const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, uint64_t count)
{
    const struct section *section = section_at(binary, address);

    if (!section || count > section->size - (address - section->start)) {
        return NULL;
    }
    return section->bytes + (address - section->start);
}

static void read_relocations(struct binary *binary, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Scn *symbol_section = elf_getscn(binary->elf, header->sh_link);
    Elf_Data *symbols = elf_getdata(symbol_section, NULL);
    Elf_Data *relocations = elf_getdata(section, NULL);
    GElf_Shdr symbol_header;
    GElf_Rela relocation;
    GElf_Sym symbol;

    if (!gelf_getshdr(symbol_section, &symbol_header)) {
        return;
    }
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        int number = (int)GELF_R_SYM(relocation.r_info);
        if (number != 0 && gelf_getsym(symbols, number, &symbol)) {
            *LIST_PUSH(binary->imports) =
                elf_strptr(binary->elf, symbol_header.sh_link, symbol.st_name);
            index_insert(&binary->import_slots, (struct index_key){relocation.r_offset, 0},
                         (uint32_t)binary->imports.count);
        }
    }
}

const char *binary_import_at(struct binary *binary, uint64_t slot)
{
    GElf_Shdr header;

    if (!binary->imports_read) {
        binary->imports_read = true;
        for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section)) != NULL;) {
            if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
                (header.sh_flags & SHF_ALLOC)) {
                read_relocations(binary, section, &header);
            }
        }
    }
    uint32_t found = index_find(&binary->import_slots, (struct index_key){slot, 0});
    return found ? binary->imports.items[found - 1] : NULL;
}
