/*
 * libdw's own look-ups fall short three ways: they need .debug_aranges, which clang leaves out;
 * they miss the bodies that GCC outlines from directives; and they search a unit afresh each time.
 */
#include "tools/symbols/debug_info.h"

#include "tools/support/text.h"
#include "tools/symbols/debug_entries.h"
#include "tools/symbols/memo.h"
#include "tools/symbols/qualified_names.h"

#include <dwarf.h>
#include <stdlib.h>

struct unit {
    Dwarf_Die die;
    /* The rest is set by unit_at. */
    bool is_read;
    /* The same as `die`, unless -gsplit-dwarf has left only the lines and addresses there. */
    Dwarf_Die contents;
    int language;
    const char *folder;
};

struct unit_range {
    struct range range;
    size_t unit;
};

struct debug_info {
    uint64_t bias;
    LIST(struct unit) units;
    LIST(struct unit_range) ranges;
    struct debug_entries entries;
    /* What is known of functions and of files, found by their unit and their entry or name. */
    struct memo functions;
    struct memo paths;
    bool lacks_split_units;
    struct pool pool;
};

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
        for (struct code_ranges ranges = {.entry = &die}; code_ranges_next(&ranges);) {
            *LIST_PUSH(info->ranges) = (struct unit_range){ranges.range, info->units.count};
        }
        LIST_PUSH(info->units)->die = die;
    }
    if (info->units.count == 0) {
        debug_info_close(info);
        return NULL;
    }
    ranges_sort(info->ranges.items, info->ranges.count, sizeof *info->ranges.items);
    return info;
}

void debug_info_close(struct debug_info *info)
{
    if (!info) {
        return;
    }
    debug_entries_free(&info->entries);
    memo_free(&info->functions);
    memo_free(&info->paths);
    free(info->units.items);
    free(info->ranges.items);
    pool_free(&info->pool);
    free(info);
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

static bool is_skeleton(Dwarf_Die *unit)
{
    uint8_t type = 0;

    dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
    return type == DW_UT_skeleton;
}

static Dwarf_Die contents_of(Dwarf_Die *unit)
{
    Dwarf_Die split = {0};

    if (is_skeleton(unit)) {
        dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    }
    return split.addr ? split : *unit;
}

static struct unit *unit_at(struct debug_info *info, size_t position)
{
    struct unit *unit = &info->units.items[position];

    if (!unit->is_read) {
        unit->is_read = true;
        unit->contents = contents_of(&unit->die);
        unit->language = dwarf_srclang(&unit->contents);
        unit->folder = text_attribute(&unit->die, DW_AT_comp_dir);
    }
    return unit;
}

static const char *full_path(struct debug_info *info, const struct unit *unit, const char *file)
{
    while (text_starts_with(file, "./")) {
        file += 2;
    }
    if (!file || file[0] == '/' || !unit->folder) {
        return file;
    }
    const char *path = memo_find(&info->paths, MEMO_KEY(unit, file));
    return path ? path
                : memo_keep(&info->paths, MEMO_KEY(unit, file),
                            pool_format(&info->pool, "%s/%s", unit->folder, file));
}

static bool is_fortran(int language)
{
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

static bool is_cpp(int language)
{
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

/* Unlike dwarf_decl_file, this takes file 0, which since DWARF 5 is a unit's own source. */
static const char *file_of_definition(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;

    return dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &attribute), &number) ==
                       0 &&
                   dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) &&
                   dwarf_getsrcfiles(&unit, &files, NULL) == 0
               ? dwarf_filesrc(files, number, NULL, NULL)
               : NULL;
}

static struct source_scope describe(struct debug_info *info, struct unit *unit, Dwarf_Die *function)
{
    const char *linkage_name = text_attribute(function, DW_AT_linkage_name);
    struct source_scope scope = {
        .name = text_attribute(function, DW_AT_name),
        .linkage_name =
            linkage_name ? linkage_name : text_attribute(function, DW_AT_MIPS_linkage_name),
        .file = full_path(info, unit, file_of_definition(function)),
        .function_line = number_attribute(function, DW_AT_decl_line),
        .is_fortran = is_fortran(unit->language),
    };

    if (scope.name && is_cpp(unit->language) &&
        (!scope.linkage_name || text_starts_with(scope.linkage_name, "_ZZ"))) {
        scope.name = qualified_name(&info->pool, &info->entries, function);
        scope.is_qualified = true;
        if (scope.function_line == 0) {
            scope.function_line = line_of_enclosing_class(&info->entries, function);
        }
    }
    return scope;
}

static struct source_scope describe_once(struct debug_info *info, struct unit *unit,
                                         Dwarf_Die *function)
{
    const struct source_scope *known = memo_find(&info->functions, MEMO_KEY(unit, function->addr));

    if (known) {
        return *known;
    }
    struct source_scope *scope = pool_allocate(&info->pool, 1, sizeof *scope);
    *scope = describe(info, unit, function);
    memo_keep(&info->functions, MEMO_KEY(unit, function->addr), scope);
    return *scope;
}

/* The entry that all inlined copies of the function share. */
static Dwarf_Die origin_of(Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;

    return dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &origin) ? origin
                                                                                           : *call;
}

/*
 * Clang gives line 0 to code that it merged or moved, and with it the file of whatever came before,
 * which may be a library's header. The scope then keeps the file that its function is defined in.
 */
static void place_at_line(struct source_scope *scope, const char *file, int line)
{
    scope->file = line > 0 || !scope->file ? file : scope->file;
    scope->line = line;
}

static void place_at_call(struct debug_info *info, struct unit *unit, Dwarf_Die *call,
                          struct source_scope *caller)
{
    Dwarf_Files *files = NULL;

    if (dwarf_getsrcfiles(&unit->die, &files, NULL) == 0) {
        size_t number = (size_t)number_attribute(call, DW_AT_call_file);
        place_at_line(caller, full_path(info, unit, dwarf_filesrc(files, number, NULL, NULL)),
                      number_attribute(call, DW_AT_call_line));
    }
}

static void place_at_address(struct debug_info *info, struct unit *unit, Dwarf_Addr address,
                             struct source_scope *scope)
{
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
    int number = 0;

    if (dwarf_lineno(line, &number) == 0) {
        place_at_line(scope, full_path(info, unit, dwarf_linesrc(line, NULL, NULL)), number);
    }
}

/* The last line of the sequence that the row ends at `end`, or 0 if it ends none there. */
static int line_ending_at(Dwarf_Lines *lines, size_t position, Dwarf_Addr end)
{
    Dwarf_Line *line = dwarf_onesrcline(lines, position);
    Dwarf_Addr address = 0;
    bool ends = false;
    int number = 0;

    return dwarf_lineaddr(line, &address) == 0 && address == end &&
                   dwarf_lineendsequence(line, &ends) == 0 && ends &&
                   dwarf_lineno(line, &number) == 0
               ? number
               : 0;
}

/* Where a linker has folded identical functions of one file, the lines of all lie mixed. */
static bool has_others_lines(struct unit *unit, Dwarf_Die *function)
{
    Dwarf_Lines *lines = NULL;
    Dwarf_Addr end = 0;
    size_t low = 0;
    size_t high = 0;

    if (dwarf_highpc(function, &end) != 0 || dwarf_getsrclines(&unit->die, &lines, &high) != 0) {
        return false;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        Dwarf_Addr address = 0;
        dwarf_lineaddr(dwarf_onesrcline(lines, middle), &address);
        if (address < end) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    /*
     * At one address, libdw puts the ends first. It also calls a unit's last row an end, but where
     * that is an ordinary row, the true end before it has the same line.
     */
    int one = line_ending_at(lines, low, end);
    int other = line_ending_at(lines, low + 1, end);
    return one != 0 && other != 0 && one != other;
}

static struct unit *find_unit(struct debug_info *info, Dwarf_Addr address)
{
    const struct unit_range *found =
        ranges_find(info->ranges.items, info->ranges.count, sizeof *found, address);

    return found ? unit_at(info, found->unit) : NULL;
}

bool debug_info_find_function(struct debug_info *info, uint64_t address,
                              struct debug_function *function)
{
    struct unit *unit = find_unit(info, address - info->bias);
    Dwarf_Die owner;

    function->address = address - info->bias;
    return unit && debug_entries_find_function(&info->entries, &unit->contents, function->address,
                                               &function->entry, &owner);
}

size_t debug_info_scopes(struct debug_info *info, uint64_t address,
                         struct source_scope scopes[MAX_INLINE_DEPTH])
{
    address -= info->bias;
    struct unit *unit = find_unit(info, address);
    Dwarf_Die scope;
    Dwarf_Die owner;
    size_t count = 1;

    if (!unit) {
        return 0;
    }
    scopes[0] = (struct source_scope){0};
    if (debug_entries_find_function(&info->entries, &unit->contents, address, &scope, &owner)) {
        scopes[0] = describe_once(info, unit, &owner);
        if (has_others_lines(unit, &scope)) {
            return count;
        }
        while (debug_entries_find_inlined_call(&info->entries, &scope, address, &scope)) {
            Dwarf_Die origin = origin_of(&scope);
            place_at_call(info, unit, &scope, &scopes[count - 1]);
            if (count == MAX_INLINE_DEPTH) {
                return count;
            }
            scopes[count++] = describe_once(info, unit, &origin);
        }
    } else if (is_skeleton(&unit->contents)) {
        /* The line may be that of any function that was inlined here, and nothing says which. */
        info->lacks_split_units = true;
        return 0;
    }
    place_at_address(info, unit, address, &scopes[count - 1]);
    return count;
}

const char *debug_info_compiler(struct debug_info *info, uint64_t address)
{
    struct unit *unit = find_unit(info, address - info->bias);

    return unit ? text_attribute(&unit->contents, DW_AT_producer) : NULL;
}

bool debug_info_lacks_split_units(const struct debug_info *info)
{
    return info->lacks_split_units;
}

static bool find_variable(Dwarf_Die *scope, const char *name, Dwarf_Die *variable)
{
    Dwarf_Die child;

    FOR_EACH_CHILD (&child, scope) {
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
        struct unit *unit = unit_at(info, i);
        Dwarf_Die variable;
        /* What nvcc hands to the host's compiler. */
        if (text_contains(dwarf_diename(&unit->contents), ".cudafe1.") &&
            find_variable(&unit->contents, name, &variable)) {
            place->file = full_path(info, unit, dwarf_decl_file(&variable));
            place->line = number_attribute(&variable, DW_AT_decl_line);
            return place->file && place->line > 0;
        }
    }
    return false;
}
