#include "preload/unwind/frame_table.h"

#if defined(__aarch64__)

#include "preload/support/machine.h"
#include "preload/unwind/dwarf_codes.h"
#include "preload/unwind/unwind_index.h"

enum {
    /* An instruction whose top two bits are not zero has an operand in the others. */
    PACKED_CODE_MASK = 0xc0,
    /* An encoding's low bits tell an address's size. */
    ENCODING_SIZE_MASK = 0x07,
    ENCODING_TWO_BYTES = 2,
    ENCODING_FOUR_BYTES = 3,
    MAX_REMEMBERED_ROWS = 8,
};

/* One function's entry, and what it shares with others. */
struct program {
    uint64_t code_unit;
    uint64_t data_unit;
    uint64_t return_column;
    unsigned address_bytes;
    bool has_extra_data;
    struct frame_reader shared_instructions;
    struct frame_reader instructions;
};

struct state {
    const struct program *program;
    /* From the function's start. */
    uint64_t position;
    struct frame_row row;
    struct frame_row first_row;
    struct frame_row remembered[MAX_REMEMBERED_ROWS];
    unsigned remembered_count;
};

/* The last pair that starts at or before `pc`, or NULL. */
static const int32_t *search_index(const struct unwind_index *index, uintptr_t pc)
{
    uint32_t low = 0;

    for (uint32_t high = index->entry_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (index->entries[middle][0] <= (intptr_t)(pc - (uintptr_t)index)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 ? index->entries[low - 1] : NULL;
}

static struct frame_reader open_entry(const struct module *module, uintptr_t address)
{
    bool is_outside = address < module->start || address >= module->end;
    struct frame_reader rest = {(const uint8_t *)address, (const uint8_t *)module->end, is_outside};

    return frame_read_block(&rest, frame_read_fixed(&rest, 4));
}

static unsigned read_address_size(struct frame_reader *reader)
{
    uint64_t size = frame_read_fixed(reader, 1) & ENCODING_SIZE_MASK;

    return size == ENCODING_TWO_BYTES ? 2 : size == ENCODING_FOUR_BYTES ? 4 : sizeof(uintptr_t);
}

/* Each letter stands for a field of the extra data, or for a mark that has none. */
static bool read_extra_data(const char *letters, struct frame_reader data, struct program *program)
{
    for (; *letters; letters++) {
        if (*letters == 'R') {
            program->address_bytes = read_address_size(&data);
        } else if (*letters == 'P') {
            frame_read_block(&data, read_address_size(&data));
        } else if (*letters == 'L') {
            frame_read_block(&data, 1);
        } else if (*letters != 'B' && *letters != 'G') {
            return false;
        }
    }
    return !data.has_failed;
}

static bool read_shared_entry(struct frame_reader entry, struct program *program)
{
    uint64_t id = frame_read_fixed(&entry, 4);
    uint64_t version = frame_read_fixed(&entry, 1);
    const char *letters = (const char *)entry.next;

    while (frame_read_fixed(&entry, 1) != 0) {
    }
    program->code_unit = frame_read_unsigned(&entry);
    program->data_unit = frame_read_signed(&entry);
    program->return_column = frame_read_unsigned(&entry);
    program->address_bytes = sizeof(uintptr_t);
    if (entry.has_failed || id != 0 || (version != 1 && version != 3)) {
        return false;
    }
    program->has_extra_data = letters[0] == 'z';
    struct frame_reader data =
        frame_read_block(&entry, program->has_extra_data ? frame_read_unsigned(&entry) : 0);
    program->shared_instructions = entry;
    return read_extra_data(letters + program->has_extra_data, data, program);
}

/* False too if the function ends before that position. */
static bool read_program(const struct module *module, uintptr_t address, uint64_t position,
                         struct program *program)
{
    struct frame_reader entry = open_entry(module, address);
    uintptr_t origin = (uintptr_t)entry.next;

    if (!read_shared_entry(open_entry(module, origin - frame_read_fixed(&entry, 4)), program)) {
        return false;
    }
    /* Its start, which the index has told already. */
    frame_read_block(&entry, program->address_bytes);
    uint64_t function_bytes = frame_read_fixed(&entry, program->address_bytes);
    frame_read_block(&entry, program->has_extra_data ? frame_read_unsigned(&entry) : 0);
    program->instructions = entry;
    return position < function_bytes;
}

static bool is_saved(uint64_t number)
{
    return number >= FRAME_FIRST_SAVED && number < FRAME_FIRST_SAVED + FRAME_SAVED_COUNT;
}

static void set_place(struct state *state, uint64_t number, struct frame_place place)
{
    if (number == state->program->return_column) {
        state->row.return_address = place;
    } else if (is_saved(number)) {
        state->row.saved[number - FRAME_FIRST_SAVED] = place;
    } else if (number == MACHINE_SP) {
        /* The CFA is not the caller's stack pointer, then. */
        state->row.cfa.base = FRAME_UNKNOWN;
    }
}

static struct frame_place stored_at(const struct state *state, uint64_t units)
{
    return (struct frame_place){{FRAME_CFA, units * state->program->data_unit}, true};
}

static struct frame_place held_in(uint64_t number)
{
    return (struct frame_place){frame_term_of_register(number, 0), false};
}

static struct frame_place first_place(const struct state *state, uint64_t number)
{
    return is_saved(number) ? state->first_row.saved[number - FRAME_FIRST_SAVED]
                            : state->first_row.return_address;
}

static struct frame_place read_place(const struct state *state, struct frame_reader *reader,
                                     uint64_t code, uint64_t number)
{
    switch (code) {
    case DW_CFA_offset:
    case DW_CFA_offset_extended:
        return stored_at(state, frame_read_unsigned(reader));
    case DW_CFA_offset_extended_sf:
        return stored_at(state, frame_read_signed(reader));
    case DW_CFA_restore:
    case DW_CFA_restore_extended:
        return first_place(state, number);
    case DW_CFA_same_value:
        return held_in(number);
    case DW_CFA_register:
        return held_in(frame_read_unsigned(reader));
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        return (struct frame_place){frame_read_expression(reader), code == DW_CFA_expression};
    case DW_CFA_undefined:
        return (struct frame_place){{FRAME_ZERO, 0}, false};
    default:
        reader->has_failed = true;
        return (struct frame_place){0};
    }
}

/* False for another kind of instruction. */
static bool change_cfa(struct state *state, struct frame_reader *reader, uint64_t code)
{
    struct frame_term *cfa = &state->row.cfa;

    if (code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_sf || code == DW_CFA_def_cfa_register) {
        cfa->base = frame_term_of_register(frame_read_unsigned(reader), 0).base;
    }
    switch (code) {
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_offset:
        cfa->offset = frame_read_unsigned(reader);
        return true;
    case DW_CFA_def_cfa_sf:
    case DW_CFA_def_cfa_offset_sf:
        cfa->offset = frame_read_signed(reader) * state->program->data_unit;
        return true;
    case DW_CFA_def_cfa_expression:
        *cfa = frame_read_expression(reader);
        return true;
    default:
        return code == DW_CFA_def_cfa_register;
    }
}

static void remember_row(struct state *state, struct frame_reader *reader)
{
    if (state->remembered_count == MAX_REMEMBERED_ROWS) {
        reader->has_failed = true;
    } else {
        state->remembered[state->remembered_count++] = state->row;
    }
}

static void recall_row(struct state *state, struct frame_reader *reader)
{
    if (state->remembered_count == 0) {
        reader->has_failed = true;
    } else {
        state->row = state->remembered[--state->remembered_count];
    }
}

static void execute(struct state *state, struct frame_reader *reader)
{
    uint64_t byte = frame_read_fixed(reader, 1);
    uint64_t packed_code = byte & PACKED_CODE_MASK;
    uint64_t code = packed_code ? packed_code : byte;

    switch (code) {
    /* A walk takes the signature off every return address, so it need not know which have one. */
    case DW_CFA_AARCH64_negate_ra_state:
    case DW_CFA_AARCH64_negate_ra_state_with_pc:
    case DW_CFA_nop:
        break;
    case DW_CFA_GNU_args_size:
        frame_read_unsigned(reader);
        break;
    case DW_CFA_advance_loc:
        state->position += (byte - code) * state->program->code_unit;
        break;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        state->position += frame_read_fixed(reader, 1U << (code - DW_CFA_advance_loc1)) *
                           state->program->code_unit;
        break;
    case DW_CFA_remember_state:
        remember_row(state, reader);
        break;
    case DW_CFA_restore_state:
        recall_row(state, reader);
        break;
    default:
        if (!change_cfa(state, reader, code)) {
            uint64_t number = packed_code ? byte - code : frame_read_unsigned(reader);
            set_place(state, number, read_place(state, reader, code, number));
        }
    }
}

static bool run(struct state *state, struct frame_reader reader, uint64_t position)
{
    while (frame_reader_has_more(&reader) && state->position <= position) {
        execute(state, &reader);
    }
    return !reader.has_failed;
}

struct frame_row frame_row_at_entry(void)
{
    struct frame_row row = {.cfa = held_in(MACHINE_SP).term,
                            .return_address = held_in(MACHINE_LINK)};

    for (unsigned number = FRAME_FIRST_SAVED; is_saved(number); number++) {
        row.saved[number - FRAME_FIRST_SAVED] = held_in(number);
    }
    return row;
}

bool frame_table_find(const struct module *module, uintptr_t pc, struct frame_row *row)
{
    const struct unwind_index *index = (const struct unwind_index *)module->unwind_index;
    const int32_t *pair = unwind_index_is_usual(index) ? search_index(index, pc) : NULL;
    struct program program;
    struct state state = {.program = &program, .row = frame_row_at_entry()};

    if (!pair) {
        return false;
    }
    uint64_t position = pc - (module->unwind_index + (uintptr_t)pair[0]);
    if (!read_program(module, module->unwind_index + (uintptr_t)pair[1], position, &program)) {
        return false;
    }
    state.row.return_address = held_in(program.return_column);
    bool has_begun = run(&state, program.shared_instructions, position);
    state.first_row = state.row;
    bool has_arrived = has_begun && run(&state, program.instructions, position);
    *row = state.row;
    return has_arrived;
}

#endif
