#include "preload/unwind/libunwind_probe.h"

THREAD_LOCAL bool libunwind_probe_is_running;

#if defined(__x86_64__)

#include "preload/support/libc.h"
#include "preload/support/machine.h"
#include "preload/unwind/rule_finder.h"
#include "preload/unwind/unwind_index.h"

#include <libunwind.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define STRINGIFY(name) #name
#define SYMBOL_NAME(name) STRINGIFY(name)

/* A made-up value is this tag, the number of the rule's value, and a biased 32-bit offset. */
#define MADE_UP_TAG ((unw_word_t)0x5a5a << 48)
#define MADE_UP_BIAS ((int64_t)1 << 31)

struct probe {
    const struct module *module;
    uintptr_t pc;
    struct frame_rule *rule;
};

static struct {
    unw_addr_space_t address_space;
    __typeof__(unw_create_addr_space) *create_addr_space;
    __typeof__(unw_init_remote) *init_remote;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_reg;
    __typeof__(unw_get_save_loc) *get_save_loc;
    __typeof__(unw_is_signal_frame) *is_signal_frame;
    /* Exported for remote unwinders, but missing from the public header. */
    int (*search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *,
                               int, void *);
} library;

static unw_word_t make_up(unsigned value)
{
    return MADE_UP_TAG | (unw_word_t)value << 32 | (unw_word_t)MADE_UP_BIAS;
}

static bool decode_indexed(unw_word_t word, struct rule_term *term)
{
    for (unsigned index = 1; index < MACHINE_PC; index++) {
        int64_t offset = (int64_t)(word - make_up(MACHINE_SP) - sizeof word * make_up(index));
        if (offset == (int32_t)offset) {
            *term = (struct rule_term){(int32_t)offset, MACHINE_SP, (uint16_t)index};
            return true;
        }
    }
    return false;
}

static bool decode(unw_word_t word, struct rule_term *term)
{
    uint64_t value = (word ^ MADE_UP_TAG) >> 32;

    if (value >= VALUE_COUNT) {
        return decode_indexed(word, term);
    }
    int64_t offset = (int64_t)(word & UINT32_MAX) - MADE_UP_BIAS;
    *term = (struct rule_term){(int32_t)offset, (uint16_t)value, 0};
    return true;
}

static int note_load(struct frame_rule *rule, struct rule_term address, unw_word_t *value)
{
    unsigned load = 0;

    while (load < rule->load_count &&
           memcmp(&rule->load_addresses[load], &address, sizeof address) != 0) {
        load++;
    }
    if (load == RULE_MAX_LOADS) {
        return -UNW_EINVAL;
    }
    if (load == rule->load_count) {
        rule->load_addresses[rule->load_count++] = address;
    }
    *value = make_up(VALUE_FIRST_LOAD + load);
    return 0;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *argument)
{
    struct probe *probe = argument;
    struct rule_term term;

    (void)space;
    if (write) {
        return -UNW_EINVAL;
    }
    if (address >= probe->module->start && address < probe->module->end) {
        memcpy(value, (const void *)address, sizeof *value);
        return 0;
    }
    return decode(address, &term) ? note_load(probe->rule, term, value) : -UNW_EINVAL;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int write, void *argument)
{
    const struct probe *probe = argument;

    (void)space;
    if (write) {
        return -UNW_EREADONLYREG;
    }
    /* libunwind numbers the registers as DWARF does. */
    if (number < 0 || number >= MACHINE_REGISTER_COUNT) {
        return -UNW_EBADREG;
    }
    *value = number == MACHINE_PC ? probe->pc : make_up((unsigned)number);
    return 0;
}

static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *procedure,
                          int need_unwind_info, void *argument)
{
    const struct module *module = ((const struct probe *)argument)->module;
    const struct unwind_index *index = (const struct unwind_index *)module->unwind_index;
    unw_dyn_info_t table = {
        .start_ip = module->start,
        .end_ip = module->end,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti.segbase = module->unwind_index,
        .u.rti.table_data = (unw_word_t)index->entries,
        .u.rti.table_len = index->entry_count * sizeof index->entries[0] / sizeof(unw_word_t),
    };
    int status =
        library.search_unwind_table(space, pc, &table, procedure, need_unwind_info, argument);

    /* Told that there is no information, libunwind would guess, and a guess is a false path. */
    return status < 0 ? -UNW_EINVAL : status;
}

static int no_dynamic_procedures(unw_addr_space_t space, unw_word_t *list, void *argument)
{
    (void)space;
    (void)argument;
    *list = 0;
    return -UNW_ENOINFO;
}

static bool is_only_thread(void)
{
    struct stat tasks;

    /* A folder has two links, and one for each folder inside it. */
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

/*
 * On first use, libunwind 1.6 opens a pipe on the lowest free descriptors, for checks that our
 * accessors replace. It does without if the pipe cannot be made.
 */
static void initialise_without_pipe(void)
{
    struct frame_rule rule = {0};
    struct probe probe = {.rule = &rule};
    struct rlimit limit;
    unw_cursor_t cursor;
    bool restricted = is_only_thread() && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
                      setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}) == 0;

    library.init_remote(&cursor, library.address_space, &probe);
    if (restricted) {
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

const char *rule_finder_start(void)
{
    unw_accessors_t accessors = {
        .find_proc_info = find_procedure,
        .get_dyn_info_list_addr = no_dynamic_procedures,
        .access_mem = access_memory,
        .access_reg = access_register,
    };
    /* Local, or its _Unwind_* functions would displace the C++ runtime's. */
    void *handle = dlopen(MACHINE_UNWIND_LIBRARY, RTLD_NOW | RTLD_LOCAL);

    if (!handle ||
        !LOAD_FUNCTION(library.create_addr_space, handle, SYMBOL_NAME(unw_create_addr_space)) ||
        !LOAD_FUNCTION(library.init_remote, handle, SYMBOL_NAME(unw_init_remote)) ||
        !LOAD_FUNCTION(library.step, handle, SYMBOL_NAME(unw_step)) ||
        !LOAD_FUNCTION(library.get_reg, handle, SYMBOL_NAME(unw_get_reg)) ||
        !LOAD_FUNCTION(library.get_save_loc, handle, SYMBOL_NAME(unw_get_save_loc)) ||
        !LOAD_FUNCTION(library.is_signal_frame, handle, SYMBOL_NAME(unw_is_signal_frame)) ||
        !LOAD_FUNCTION(library.search_unwind_table, handle,
                       SYMBOL_NAME(UNW_OBJ(dwarf_search_unwind_table)))) {
        return dlerror();
    }
    library.address_space = library.create_addr_space(&accessors, 0);
    if (!library.address_space) {
        return "out of memory";
    }
    initialise_without_pipe();
    return NULL;
}

static bool read_result(unw_cursor_t *cursor, unw_regnum_t number, struct rule_term *term)
{
    unw_word_t word = 0;

    return library.get_reg(cursor, number, &word) == 0 && decode(word, term);
}

static void read_saved_registers(unw_cursor_t *cursor, struct frame_rule *rule)
{
    for (unsigned i = 0; i < MACHINE_CALLEE_SAVED_COUNT; i++) {
        unw_save_loc_t place = {.type = UNW_SLT_NONE};
        struct rule_term address;
        library.get_save_loc(cursor, rule_saved_registers[i], &place);
        if (place.type == UNW_SLT_MEMORY && decode(place.u.addr, &address)) {
            rule_set_saved(rule, i, address);
        } else {
            bool stays = place.type == UNW_SLT_REG && place.u.regnum == rule_saved_registers[i];
            rule->saved[i] = stays ? SAVED_UNCHANGED : SAVED_LOST;
        }
    }
}

/* Code that switches stacks may call its frame a signal's too, but lays it out in its own way. */
static bool is_signal_return(unw_cursor_t *cursor, const struct frame_rule *rule)
{
    if (library.is_signal_frame(cursor) <= 0 || rule->pc.base < VALUE_FIRST_LOAD) {
        return false;
    }
    struct rule_term address = rule->load_addresses[rule->pc.base - VALUE_FIRST_LOAD];
    return address.base == MACHINE_SP &&
           address.offset == offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP]);
}

static enum rule_kind step_and_read(unw_cursor_t *cursor, struct frame_rule *rule)
{
    int status = library.step(cursor);

    if (status <= 0) {
        return status == 0 ? RULE_OUTERMOST : RULE_UNKNOWN;
    }
    if (!read_result(cursor, MACHINE_PC, &rule->pc) ||
        !read_result(cursor, MACHINE_SP, &rule->sp) ||
        !read_result(cursor, MACHINE_FP, &rule->fp)) {
        return RULE_UNKNOWN;
    }
    read_saved_registers(cursor, rule);
    return is_signal_return(cursor, rule) ? RULE_SIGNAL_RETURN : RULE_CALLER;
}

void rule_finder_find(const struct module *module, uintptr_t pc, struct frame_rule *rule)
{
    struct probe probe = {module, pc, rule};
    unw_cursor_t cursor;

    if (!library.address_space || !unwind_index_is_usual((const void *)module->unwind_index)) {
        return;
    }
    libunwind_probe_is_running = true;
    if (library.init_remote(&cursor, library.address_space, &probe) == 0) {
        rule->kind = (uint8_t)step_and_read(&cursor, rule);
    }
    libunwind_probe_is_running = false;
}

#endif
