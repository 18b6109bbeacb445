/*
 * libdw's own look-ups fall short three ways: they need .debug_aranges, which clang leaves out;
 * they miss the bodies that GCC outlines from directives; and they search a unit afresh each time.
 */
#include "tools/resolve/debug_info.h"

#include "tools/resolve/qualified_names.h"
#include "tools/support/ranges.h"
#include "tools/support/text.h"

#include <dwarf.h>
#include <stdlib.h>

struct function_range {
    struct range range;
    Dwarf_Die function;
    /* For a directive's outlined body, the function that it was written in; else the same. */
    Dwarf_Die owner;
};

struct unit {
    Dwarf_Die die;
    bool indexed;
    LIST(struct function_range) functions;
};

struct unit_range {
    struct range range;
    size_t unit;
};

struct debug_info {
    uint64_t bias;
    LIST(struct unit) units;
    LIST(struct unit_range) ranges;
    struct pool pool;
};

/* Start `position` at 0. Skips the ranges of code that the linker discarded, which begin at 0. */
static bool next_range(Dwarf_Die *die, ptrdiff_t *position, Dwarf_Addr *base, struct range *range)
{
    do {
        *position = dwarf_ranges(die, *position, base, &range->start, &range->end);
    } while (*position > 0 && (range->start <= 1 || range->start >= range->end));
    return *position > 0;
}

struct debug_info *debug_info_open(struct binary *binary)
{
    uint64_t bias = 0;
    Dwarf *dwarf = binary_dwarf(binary, &bias);
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;

    if (!dwarf) {
        return NULL;
    }
    struct debug_info *info = memory_allocate(1, sizeof *info);
    info->bias = bias;
    while (dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
        ptrdiff_t position = 0;
        Dwarf_Addr base = 0;
        struct range range;
        while (next_range(&die, &position, &base, &range)) {
            *LIST_PUSH(info->ranges) = (struct unit_range){range, info->units.count};
        }
        LIST_PUSH(info->units)->die = die;
    }
    ranges_sort(info->ranges.items, info->ranges.count, sizeof *info->ranges.items);
    return info;
}

void debug_info_close(struct debug_info *info)
{
    if (!info) {
        return;
    }
    for (size_t i = 0; i < info->units.count; i++) {
        free(info->units.items[i].functions.items);
    }
    free(info->units.items);
    free(info->ranges.items);
    pool_free(&info->pool);
    free(info);
}

static void index_function(struct unit *unit, Dwarf_Die *function, Dwarf_Die *owner)
{
    ptrdiff_t position = 0;
    Dwarf_Addr base = 0;
    struct range range;

    while (next_range(function, &position, &base, &range)) {
        *LIST_PUSH(unit->functions) = (struct function_range){range, *function, *owner};
    }
}

static void index_children(struct unit *unit, Dwarf_Die *parent, Dwarf_Die *enclosing)
{
    Dwarf_Die child;

    for (int status = dwarf_child(parent, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_declaration)) {
            bool outlined = enclosing && text_contains(dwarf_diename(&child), "._omp_fn.");
            index_function(unit, &child, outlined ? enclosing : &child);
            index_children(unit, &child, outlined ? enclosing : &child);
        } else if (tag != DW_TAG_inlined_subroutine && dwarf_haschildren(&child) > 0) {
            index_children(unit, &child, enclosing);
        }
    }
}

static bool find_inlined_call(Dwarf_Die *scope, Dwarf_Addr address, Dwarf_Die *call)
{
    Dwarf_Die child;

    for (int status = dwarf_child(scope, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) > 0) {
            *call = child;
            return true;
        }
        if (tag == DW_TAG_lexical_block && find_inlined_call(&child, address, call)) {
            return true;
        }
    }
    return false;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static int number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0 ? (int)number
                                                                                      : 0;
}

static const char *full_path(struct debug_info *info, struct unit *unit, const char *file)
{
    const char *folder = text_attribute(&unit->die, DW_AT_comp_dir);

    while (text_starts_with(file, "./")) {
        file += 2;
    }
    return file && file[0] != '/' && folder ? pool_format(&info->pool, "%s/%s", folder, file)
                                            : file;
}

static bool is_fortran(struct unit *unit)
{
    int language = dwarf_srclang(&unit->die);

    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

static bool is_cpp(struct unit *unit)
{
    int language = dwarf_srclang(&unit->die);

    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static struct source_scope describe(struct debug_info *info, struct unit *unit, Dwarf_Die *function)
{
    const char *linkage_name = text_attribute(function, DW_AT_linkage_name);
    struct source_scope scope = {
        .name = text_attribute(function, DW_AT_name),
        .linkage_name =
            linkage_name ? linkage_name : text_attribute(function, DW_AT_MIPS_linkage_name),
        .function_line = number_attribute(function, DW_AT_decl_line),
        .is_fortran = is_fortran(unit),
    };

    if (scope.name && is_cpp(unit) &&
        (!scope.linkage_name || text_starts_with(scope.linkage_name, "_ZZ"))) {
        scope.name = qualified_name(&info->pool, function);
        scope.is_qualified = true;
        if (scope.function_line == 0) {
            scope.function_line = line_of_enclosing_class(function);
        }
    }
    return scope;
}

static void place_at_call(struct debug_info *info, struct unit *unit, Dwarf_Die *call,
                          struct source_scope *caller)
{
    Dwarf_Files *files = NULL;

    if (dwarf_getsrcfiles(&unit->die, &files, NULL) == 0) {
        size_t number = (size_t)number_attribute(call, DW_AT_call_file);
        caller->file = full_path(info, unit, dwarf_filesrc(files, number, NULL, NULL));
        caller->line = number_attribute(call, DW_AT_call_line);
    }
}

static void place_at_address(struct debug_info *info, struct unit *unit, Dwarf_Addr address,
                             struct source_scope *scope)
{
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);

    if (line) {
        scope->file = full_path(info, unit, dwarf_linesrc(line, NULL, NULL));
        dwarf_lineno(line, &scope->line);
    }
}

size_t debug_info_scopes(struct debug_info *info, uint64_t address,
                         struct source_scope scopes[MAX_INLINE_DEPTH])
{
    address -= info->bias;
    const struct unit_range *in_unit =
        ranges_find(info->ranges.items, info->ranges.count, sizeof *in_unit, address);
    if (!in_unit) {
        return 0;
    }
    struct unit *unit = &info->units.items[in_unit->unit];
    if (!unit->indexed) {
        unit->indexed = true;
        index_children(unit, &unit->die, NULL);
        ranges_sort(unit->functions.items, unit->functions.count, sizeof *unit->functions.items);
    }

    const struct function_range *found =
        ranges_find(unit->functions.items, unit->functions.count, sizeof *found, address);
    size_t count = 1;
    scopes[0] = (struct source_scope){0};
    if (found) {
        Dwarf_Die scope = found->function;
        Dwarf_Die owner = found->owner;
        scopes[0] = describe(info, unit, &owner);
        for (Dwarf_Die call; count < MAX_INLINE_DEPTH && find_inlined_call(&scope, address, &call);
             scope = call) {
            place_at_call(info, unit, &call, &scopes[count - 1]);
            scopes[count++] = describe(info, unit, &call);
        }
    }
    place_at_address(info, unit, address, &scopes[count - 1]);
    return count;
}

static bool find_variable(Dwarf_Die *scope, const char *name, Dwarf_Die *variable)
{
    Dwarf_Die child;

    for (int status = dwarf_child(scope, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable && text_equals(dwarf_diename(&child), name)) {
            *variable = child;
            return true;
        }
        if (tag == DW_TAG_namespace && find_variable(&child, name, variable)) {
            return true;
        }
    }
    return false;
}

bool debug_info_find_variable(struct debug_info *info, const char *name, struct source_scope *place)
{
    for (size_t i = 0; i < info->units.count; i++) {
        struct unit *unit = &info->units.items[i];
        Dwarf_Die variable;
        /* What nvcc hands to the host's compiler. */
        if (text_contains(dwarf_diename(&unit->die), ".cudafe1.") &&
            find_variable(&unit->die, name, &variable)) {
            place->file = full_path(info, unit, dwarf_decl_file(&variable));
            place->line = number_attribute(&variable, DW_AT_decl_line);
            return place->file && place->line > 0;
        }
    }
    return false;
}
