/* GCC lists them in a section of each module, even with -foffload=disable. */
#include "preload/runtimes/openacc/declared.h"

#include "preload/runtimes/openacc/present_table.h"
#include "preload/runtimes/openacc/variables.h"
#include "preload/support/system.h"
#include "preload/unwind/loader_list.h"
#include "preload/unwind/modules.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define SECTION_NAME ".gnu.offload_vars"
#define LINK_BIT (~(SIZE_MAX >> 1))

/* An item of that section. */
struct listed_variable {
    uintptr_t host;
    /* With LINK_BIT for `declare link`. */
    size_t bytes;
};

struct variable {
    uintptr_t host;
    size_t bytes;
    enum declaration declaration;
    bool is_assumed;
};

static struct known {
    /* By address. */
    struct variable *variables;
    size_t count;
    size_t capacity;
    bool is_read;
    uint64_t epoch;
} known;

/* Another thread may have been changing the array, so it is left where it is. */
void declared_forget(void)
{
    known = (struct known){0};
}

static bool read_item(int file, uint64_t start, size_t position, void *item, size_t bytes)
{
    return system_read_at(file, item, bytes, (off_t)(start + position * bytes)) == (ssize_t)bytes;
}

/* Whether the section is readable, and this is still the file that it was loaded from. */
static bool is_loaded(int file, const Elf64_Ehdr *elf, const Elf64_Shdr *section,
                      const struct dl_phdr_info *module)
{
    bool is_inside = false;

    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        Elf64_Phdr segment;
        if (!read_item(file, elf->e_phoff, i, &segment, sizeof segment) ||
            memcmp(&segment, &module->dlpi_phdr[i], sizeof segment) != 0) {
            return false;
        }
        is_inside |= segment.p_type == PT_LOAD && (segment.p_flags & PF_R) &&
                     section->sh_size <= segment.p_memsz &&
                     section->sh_addr - segment.p_vaddr <= segment.p_memsz - section->sh_size;
    }
    return is_inside;
}

/* Section headers are not loaded, so they come from the file. They survive stripping. */
static bool find_section(int file, const struct dl_phdr_info *module, Elf64_Shdr *section)
{
    Elf64_Ehdr elf;
    Elf64_Shdr names;
    char name[sizeof SECTION_NAME];

    if (!read_item(file, 0, 0, &elf, sizeof elf) ||
        !read_item(file, elf.e_shoff, elf.e_shstrndx, &names, sizeof names)) {
        return false;
    }
    for (size_t i = 0; i < elf.e_shnum && read_item(file, elf.e_shoff, i, section, sizeof *section);
         i++) {
        if (section->sh_type == SHT_PROGBITS && (section->sh_flags & SHF_ALLOC) &&
            read_item(file, names.sh_offset + section->sh_name, 0, name, sizeof name) &&
            memcmp(name, SECTION_NAME, sizeof name) == 0) {
            return is_loaded(file, &elf, section, module);
        }
    }
    return false;
}

/* It may not allocate, so past the capacity it only counts. */
static int add_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    const char *path = module->dlpi_name[0] ? module->dlpi_name : "/proc/self/exe";
    int file = strchr(path, '/') ? system_open(path, O_RDONLY | O_NONBLOCK) : -1;
    Elf64_Shdr section;

    (void)size;
    (void)unused;
    if (file < 0) {
        return 0;
    }
    bool has_list = find_section(file, module, &section);
    system_close(file);
    for (size_t i = 0; has_list && i < section.sh_size / sizeof(struct listed_variable); i++) {
        struct listed_variable listed;
        memcpy(&listed, (const char *)(module->dlpi_addr + section.sh_addr) + i * sizeof listed,
               sizeof listed);
        if (listed.bytes != 0 && known.count++ < known.capacity) {
            known.variables[known.count - 1] = (struct variable){
                .host = listed.host,
                .bytes = listed.bytes & ~LINK_BIT,
                .declaration = listed.bytes & LINK_BIT ? DECLARED_LINK : DECLARED_PRESENT,
            };
        }
    }
    return 0;
}

static bool make_room(size_t count)
{
    if (count > known.capacity) {
        struct variable *larger = reallocarray(known.variables, 2 * count, sizeof *larger);
        if (!larger) {
            present_table_set_flag(PRESENT_LOST);
            return false;
        }
        known.variables = larger;
        known.capacity = 2 * count;
    }
    return true;
}

static int compare_addresses(const void *one_item, const void *other_item)
{
    const struct variable *one = one_item;
    const struct variable *other = other_item;

    return (one->host > other->host) - (one->host < other->host);
}

static void read_modules(void)
{
    size_t assumed = 0;
    size_t needed = 0;

    for (size_t i = 0; i < known.count; i++) {
        if (known.variables[i].is_assumed && variable_is_static(known.variables[i].host)) {
            known.variables[assumed++] = known.variables[i];
        }
    }
    do {
        known.count = assumed;
        if (!make_room(needed)) {
            return;
        }
        loader_list_visit(add_module, NULL);
        needed = known.count;
    } while (needed > known.capacity);
    if (known.count > 0) {
        qsort(known.variables, known.count, sizeof *known.variables, compare_addresses);
    }
}

/* How many variables start below the address. */
static size_t count_below(uintptr_t address)
{
    size_t low = 0;

    for (size_t high = known.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (known.variables[middle].host < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

enum declaration declared_at(uintptr_t host, size_t bytes)
{
    uint64_t epoch = modules_epoch();

    if (!known.is_read || known.epoch != epoch) {
        read_modules();
        known.is_read = true;
        known.epoch = epoch;
    }
    size_t below = count_below(host + bytes);
    const struct variable *last = below > 0 ? &known.variables[below - 1] : NULL;
    return last && last->host + last->bytes > host ? last->declaration : NOT_DECLARED;
}

void declared_assume(uintptr_t host, size_t bytes)
{
    if (declared_at(host, bytes) != NOT_DECLARED || !variable_is_static(host) ||
        !make_room(known.count + 1)) {
        return;
    }
    size_t position = count_below(host);
    memmove(&known.variables[position + 1], &known.variables[position],
            (known.count++ - position) * sizeof *known.variables);
    known.variables[position] = (struct variable){host, bytes, DECLARED_PRESENT, true};
}
