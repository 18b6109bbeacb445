#include "tools/symbols/symbols.h"

#include "preload/support/index.h"
#include "tools/support/memory.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WINDOW_BYTES = 1024,
    STEM_LENGTH = 12,
};

struct chained_symbol {
    struct symbol symbol;
    /* The position, plus 1, of another that starts in the same window of addresses. */
    uint32_t next;
    /* The same for another in its family of names. */
    uint32_t next_in_family;
};

struct symbols {
    LIST(struct chained_symbol) all;
    /* From a window's number to the start of its chain. */
    struct index windows;
    /* Those that are longer than a window, by address. */
    LIST(struct symbol) long_ones;
    /* From family_of to the start of a chain. Empty until it is needed. */
    struct index families;
    /* How the last text that was searched for began, and the names that contain that. */
    char stem[STEM_LENGTH + 1];
    LIST(const char *) with_stem;
};

static void add(struct symbols *symbols, struct symbol symbol)
{
    struct index_key window = {symbol.start / WINDOW_BYTES, 0};
    uint32_t next = index_find(&symbols->windows, window);

    *LIST_PUSH(symbols->all) = (struct chained_symbol){symbol, next, 0};
    index_insert(&symbols->windows, window, (uint32_t)symbols->all.count);
    if (symbol.end - symbol.start > WINDOW_BYTES) {
        *LIST_PUSH(symbols->long_ones) = symbol;
    }
}

static int compare_starts(const void *one_item, const void *other_item)
{
    const struct symbol *one = one_item;
    const struct symbol *other = other_item;

    return (one->start > other->start) - (one->start < other->start);
}

struct symbols *symbols_read(Dwfl_Module *module, int type)
{
    struct symbols *symbols = memory_allocate(1, sizeof *symbols);
    int count = dwfl_module_getsymtab(module);
    const char *file = NULL;

    for (int i = 0; i < count; i++) {
        GElf_Sym entry;
        GElf_Addr address = 0;
        const char *name = dwfl_module_getsym_info(module, i, &entry, &address, NULL, NULL, NULL);
        if (name && GELF_ST_TYPE(entry.st_info) == STT_FILE) {
            file = name[0] ? name : NULL;
        }
        if (name && GELF_ST_TYPE(entry.st_info) == type && entry.st_shndx != SHN_UNDEF &&
            entry.st_size > 0 && entry.st_size <= UINT32_MAX && name[0]) {
            bool is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL;
            add(symbols,
                (struct symbol){address, address + entry.st_size, name, is_local ? file : NULL});
        }
    }
    LIST_SORT(symbols->long_ones, compare_starts);
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    if (symbols) {
        free(symbols->all.items);
        free(symbols->long_ones.items);
        free(symbols->with_stem.items);
        index_clear(&symbols->windows);
        index_clear(&symbols->families);
        free(symbols);
    }
}

/* Of several names for one address, that with the fewest leading underscores is the best. */
static bool is_better(const struct symbol *one, const struct symbol *other)
{
    if (one->start != other->start) {
        return one->start > other->start;
    }
    size_t one_count = strspn(one->name, "_");
    size_t other_count = strspn(other->name, "_");
    return one_count != other_count ? one_count < other_count : strcmp(one->name, other->name) < 0;
}

static const struct symbol *best_in_window(const struct symbols *symbols, uint64_t window,
                                           uint64_t address)
{
    const struct symbol *best = NULL;

    for (uint32_t position = index_find(&symbols->windows, (struct index_key){window, 0});
         position != 0; position = symbols->all.items[position - 1].next) {
        const struct symbol *symbol = &symbols->all.items[position - 1].symbol;
        if (symbol->start <= address && (!best || is_better(symbol, best))) {
            best = symbol;
        }
    }
    return best;
}

/* The start of the last long symbol that does not start after the address; or 0. */
static uint64_t last_long_start(const struct symbols *symbols, uint64_t address)
{
    size_t low = 0;

    for (size_t high = symbols->long_ones.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (symbols->long_ones.items[middle].start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 ? symbols->long_ones.items[low - 1].start : 0;
}

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *best = best_in_window(symbols, address / WINDOW_BYTES, address);

    if (!best) {
        best = best_in_window(symbols, address / WINDOW_BYTES - 1, address);
    }
    if (!best) {
        uint64_t start = last_long_start(symbols, address);
        best = best_in_window(symbols, start / WINDOW_BYTES, start);
    }
    return best && address < best->end ? best : NULL;
}

bool symbols_has(const struct symbols *symbols, uint64_t start, const char *name)
{
    for (uint32_t position =
             index_find(&symbols->windows, (struct index_key){start / WINDOW_BYTES, 0});
         position != 0; position = symbols->all.items[position - 1].next) {
        const struct symbol *symbol = &symbols->all.items[position - 1].symbol;
        if (symbol->start == start && text_equals(symbol->name, name)) {
            return true;
        }
    }
    return false;
}

static void choose_stem(struct symbols *symbols, const char *text)
{
    snprintf(symbols->stem, sizeof symbols->stem, "%.*s", STEM_LENGTH, text);
    symbols->with_stem.count = 0;
    for (size_t i = 0; i < symbols->all.count; i++) {
        if (strstr(symbols->all.items[i].symbol.name, symbols->stem)) {
            *LIST_PUSH(symbols->with_stem) = symbols->all.items[i].symbol.name;
        }
    }
}

/* Each launch site asks for its kernel's stub, and all those names begin alike. */
bool symbols_any_contains(struct symbols *symbols, const char *text)
{
    if (strncmp(symbols->stem, text, STEM_LENGTH) != 0) {
        choose_stem(symbols, text);
    }
    for (size_t i = 0; i < symbols->with_stem.count; i++) {
        if (strstr(symbols->with_stem.items[i], text)) {
            return true;
        }
    }
    return false;
}

/* Past the marks for nesting, linkage and const, in which overloads may differ. */
static const char *past_qualifiers(const char *name)
{
    return text_starts_with(name, "_Z") ? name + 2 + strspn(name + 2, "NLrVKRO") : name;
}

/* The same for all overloads of a C++ function: a hash of the identifiers that it begins with. */
static struct index_key family_of(const char *name)
{
    const char *next = past_qualifiers(name);
    uint64_t hash = 0;

    if (next == name) {
        return (struct index_key){index_hash_text(name), 0};
    }
    /* Outside a namespace, a second identifier would be a parameter's type. */
    for (bool has_more = true; has_more && isdigit((unsigned char)*next);
         has_more = name[2] == 'N') {
        char *start = NULL;
        size_t length = strtoul(next, &start, 10);
        for (next = start; length > 0 && *next; length--) {
            hash = hash * 131 + (unsigned char)*next++;
        }
    }
    bool is_template = *next == 'I';
    return (struct index_key){hash, is_template ? 2 : 1};
}

static uint32_t first_in_family(struct symbols *symbols, const char *name)
{
    if (symbols->families.count == 0) {
        for (uint32_t i = 0; i < symbols->all.count; i++) {
            struct index_key family = family_of(symbols->all.items[i].symbol.name);
            symbols->all.items[i].next_in_family = index_find(&symbols->families, family);
            index_insert(&symbols->families, family, i + 1);
        }
    }
    return index_find(&symbols->families, family_of(name));
}

bool symbols_has_twin(struct symbols *symbols, const struct symbol *symbol)
{
    for (uint32_t position = symbol->file ? first_in_family(symbols, symbol->name) : 0;
         position != 0; position = symbols->all.items[position - 1].next_in_family) {
        const struct symbol *other = &symbols->all.items[position - 1].symbol;
        if (text_equals(other->name, symbol->name) && !text_equals(other->file, symbol->file)) {
            return true;
        }
    }
    return false;
}

/* Parameters come last in a symbol, so an overload has the longest beginning in common. */
const char *symbols_likeliest_overload(struct symbols *symbols, const char *name)
{
    const char *rest = past_qualifiers(name);
    size_t own_length = strcspn(name, ".@");
    const char *best = NULL;
    size_t best_length = 0;

    for (uint32_t position = rest != name ? first_in_family(symbols, name) : 0; position != 0;
         position = symbols->all.items[position - 1].next_in_family) {
        const char *other = symbols->all.items[position - 1].symbol.name;
        const char *other_rest = past_qualifiers(other);
        size_t length = 0;
        while (rest[length] && rest[length] == other_rest[length]) {
            length++;
        }
        if (length > best_length &&
            (strcspn(other, ".@") != own_length || strncmp(other, name, own_length) != 0)) {
            best = other;
            best_length = length;
        }
    }
    return best;
}
