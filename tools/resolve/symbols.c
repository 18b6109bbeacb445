#include "tools/resolve/symbols.h"

#include "preload/support/index.h"
#include "tools/support/memory.h"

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
};

struct symbols {
    LIST(struct chained_symbol) all;
    /* From a window's number to the start of its chain. */
    struct index windows;
    /* Those that are longer than a window, by address. */
    LIST(struct symbol) long_ones;
    /* How the last text that was searched for began, and the names that contain that. */
    char stem[STEM_LENGTH + 1];
    LIST(const char *) with_stem;
};

static void add(struct symbols *symbols, struct symbol symbol)
{
    struct index_key window = {symbol.start / WINDOW_BYTES, 0};
    uint32_t next = index_find(&symbols->windows, window);

    *LIST_PUSH(symbols->all) = (struct chained_symbol){symbol, next};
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

    for (int i = 0; i < count; i++) {
        GElf_Sym entry;
        GElf_Addr address = 0;
        const char *name = dwfl_module_getsym_info(module, i, &entry, &address, NULL, NULL, NULL);
        if (name && GELF_ST_TYPE(entry.st_info) == type && entry.st_shndx != SHN_UNDEF &&
            entry.st_size > 0 && entry.st_size <= UINT32_MAX && name[0]) {
            add(symbols, (struct symbol){address, address + entry.st_size, name});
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
