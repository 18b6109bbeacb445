#include "tools/resolve/variable_names.h"

#include "tools/symbols/debug_entries.h"
#include "tools/symbols/instruction_set.h"

#include <dwarf.h>
#include <stdlib.h>

/* The variable's distance from its function's canonical frame address. */
static bool find_frame_offset(struct binary *binary, uint64_t address,
                              const struct record_variable *record, int64_t *offset)
{
    const struct instruction_set *instructions = instruction_set_of(binary);
    Dwarf_Frame *frame = binary_frame_at(binary, address);
    Dwarf_Op *rule = NULL;
    size_t length = 0;
    bool found = false;

    if (frame && dwarf_frame_cfa(frame, &rule, &length) == 0 && length == 1 &&
        rule->atom == DW_OP_bregx) {
        bool by_stack_pointer = rule->number == instructions->stack_pointer;
        int64_t from_register =
            by_stack_pointer ? record->from_stack_pointer : record->from_frame_pointer;
        *offset = (int64_t)((uint64_t)from_register - rule->number2);
        found =
            by_stack_pointer || (rule->number == instructions->frame_pointer && from_register != 0);
    }
    free(frame);
    return found;
}

/* The operation that is the whole of a location at the address, or NULL. */
static const Dwarf_Op *sole_operation(Dwarf_Die *die, unsigned name, Dwarf_Addr address)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t length = 0;

    return dwarf_attr(die, name, &attribute) &&
                   dwarf_getlocation_addr(&attribute, address, &operations, &length, 1) == 1 &&
                   length == 1
               ? operations
               : NULL;
}

static struct variable_name match_variable(Dwarf_Die *variable, Dwarf_Addr address, int64_t offset)
{
    const Dwarf_Op *location = sole_operation(variable, DW_AT_location, address);
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word bytes = 0;

    if (!location || location->atom != DW_OP_fbreg ||
        dwarf_hasattr_integrate(variable, DW_AT_artificial) ||
        !dwarf_formref_die(dwarf_attr_integrate(variable, DW_AT_type, &attribute), &type)) {
        return (struct variable_name){0};
    }
    uint64_t inside = (uint64_t)offset - location->number;
    /* A Fortran descriptor's type has no fixed size, so only its start can be told. */
    if (inside != 0 && (dwarf_aggregate_size(&type, &bytes) != 0 || inside >= bytes)) {
        return (struct variable_name){0};
    }
    return (struct variable_name){.name = dwarf_diename(variable), .offset = inside};
}

static bool is_based_on_frame_address(Dwarf_Die *function, Dwarf_Addr address)
{
    const Dwarf_Op *base = sole_operation(function, DW_AT_frame_base, address);

    return base && base->atom == DW_OP_call_frame_cfa;
}

/* Inner scopes win, and those that do not hold the address may share its slots. */
static struct variable_name search_scope(Dwarf_Die *scope, Dwarf_Addr address, int64_t offset)
{
    struct variable_name found = {0};
    Dwarf_Die child;

    FOR_EACH_CHILD (&child, scope) {
        int tag = dwarf_tag(&child);
        bool is_variable = tag == DW_TAG_variable || tag == DW_TAG_formal_parameter;
        struct variable_name inner = {0};
        if (is_variable && !found.name) {
            found = match_variable(&child, address, offset);
        } else if (!is_variable && dwarf_haspc(&child, address) > 0) {
            inner = search_scope(&child, address, offset);
        }
        if (inner.name) {
            return inner;
        }
    }
    return found;
}

static struct variable_name name_local(const struct code_module *module, uint64_t address,
                                       const struct record_variable *record, uint64_t further)
{
    struct debug_function function;
    int64_t offset = 0;

    if (!module->debug_info || !debug_info_find_function(module->debug_info, address, &function) ||
        !is_based_on_frame_address(&function.entry, function.address) ||
        !find_frame_offset(module->binary, address, record, &offset)) {
        return (struct variable_name){0};
    }
    return search_scope(&function.entry, function.address, (int64_t)((uint64_t)offset + further));
}

struct variable_name variable_name_of(struct places *places, const struct record_variable *record,
                                      uint64_t further)
{
    struct variable_name found = {0};

    if (record->place == VARIABLE_NAMED) {
        return (struct variable_name){.name = recording_text(places->recording, record->source)};
    }
    const struct record_frame *frame = recording_record(places->recording, record->source);
    const struct code_module *module = places_of_frame(places, frame)->module;
    if (!module || !module->binary) {
        return found;
    }
    if (record->place == VARIABLE_LOCAL) {
        return name_local(module, frame->address, record, further);
    }
    found.name = binary_object_at(module->binary, frame->address + further, &found.offset);
    found.is_symbol = found.name != NULL;
    return found;
}
