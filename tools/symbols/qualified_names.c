#include "tools/symbols/qualified_names.h"

#include "tools/support/text.h"

#include <dwarf.h>
#include <stdbool.h>

/* Bounds the walk in damaged debug information. */
enum {
    MAX_STEPS = 16
};

/* An inlined or out-of-line copy lies elsewhere than the declaration that it refers to. */
static Dwarf_Die declaration_of(Dwarf_Die function)
{
    Dwarf_Attribute attribute;

    for (int step = 0; step < MAX_STEPS; step++) {
        bool refers = dwarf_attr(&function, DW_AT_abstract_origin, &attribute) ||
                      dwarf_attr(&function, DW_AT_specification, &attribute);
        if (!refers || !dwarf_formref_die(&attribute, &function)) {
            break;
        }
    }
    return function;
}

static bool is_unnamed_class(Dwarf_Die *entry)
{
    int tag = dwarf_tag(entry);

    return (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) && !dwarf_diename(entry);
}

const char *qualified_name(struct pool *pool, struct debug_entries *entries, Dwarf_Die *function)
{
    Dwarf_Die entry = declaration_of(*function);
    Dwarf_Die parent;
    const char *name = NULL;

    for (int step = 0; step < MAX_STEPS; step++) {
        bool has_parent = debug_entries_find_parent(entries, &entry, &parent);
        const char *part = dwarf_diename(&entry);
        if (has_parent && text_starts_with(part, "operator()") && is_unnamed_class(&parent)) {
            int line = 0;
            dwarf_decl_line(&parent, &line);
            part = line > 0 ? pool_format(pool, "lambda@%d", line) : "lambda";
        }
        if (part) {
            name = name ? pool_format(pool, "%s::%s", part, name) : part;
        }
        if (!has_parent) {
            break;
        }
        entry = declaration_of(parent);
    }
    return name ? name : dwarf_diename(function);
}

int line_of_enclosing_class(struct debug_entries *entries, Dwarf_Die *function)
{
    Dwarf_Die entry = declaration_of(*function);
    Dwarf_Die parent;
    int line = 0;

    if (debug_entries_find_parent(entries, &entry, &parent) && is_unnamed_class(&parent)) {
        dwarf_decl_line(&parent, &line);
    }
    return line;
}
