/*
 * Redirects calls that go through a slot which also gives the function's address, as under
 * -fno-plt. Changing the slot would make pointers to one function unequal, so the calls are
 * changed instead, to go through a slot of ours.
 */
#ifndef PRELOAD_RUNTIMES_WRAP_CALL_REWRITING_H
#define PRELOAD_RUNTIMES_WRAP_CALL_REWRITING_H

#include "preload/intercept/loaded_module.h"
#include "preload/support/index.h"

/* They lie within an instruction's reach of the module, and must last as long as it does. */
struct near_slots {
    uintptr_t *words;
    size_t capacity;
};

/* Zeroed is empty. */
struct call_rewriting {
    struct near_slots slots;
    uint32_t count;
    /* From the address of a module's slot to the number of ours, plus 1. */
    struct index numbers;
    uintptr_t lowest_slot;
    uintptr_t highest_slot;
    /* After the rewriting: one of the module's slots that its code also reads as an address. */
    const uintptr_t *read_slot;
};

bool call_rewriting_reserve(struct call_rewriting *rewriting, const struct loaded_module *module,
                            size_t slot_count);
bool call_rewriting_add(struct call_rewriting *rewriting, const uintptr_t *slot,
                        uintptr_t replacement);
/* The module's code should not be running yet. Frees all but the slots. */
bool call_rewriting_apply(struct call_rewriting *rewriting, struct loaded_module *module);

void near_slots_free(struct near_slots *slots);

#endif
