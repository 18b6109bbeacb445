/* Takes items out of a process's lists. The schema's references tell what goes with them. */
#ifndef TOOLS_PROFILE_ITEM_CHOICE_H
#define TOOLS_PROFILE_ITEM_CHOICE_H

#include "tools/profile/profile.h"

#include <stddef.h>

/* Names one of a process's lists. */
#define LIST_ID(member) offsetof(struct process, member)

struct item_choice {
    struct process *process;
    /* For each of process_fields, which items stay. NULL is for a list that is left whole. */
    bool **keeps;
    struct pool pool;
};

struct item_choice item_choice_start(struct process *process);
/* The list's flags, to be set. They are all false at first. */
bool *item_choice_of(struct item_choice *choice, size_t list);
/*
 * Chooses in each list that refers to a chosen one: an item stays if the first thing that it refers
 * to there stays, and all that it requires. Lists that are chosen already are left as they are.
 */
void item_choice_follow(struct item_choice *choice);
/* Keeps nothing of the lists that are not chosen yet and refer to the target. */
void item_choice_drop_others(struct item_choice *choice, size_t target);
/* Takes out the rest. A reference to what is gone becomes missing. Frees the choice. */
void item_choice_apply(struct item_choice *choice);

/* Takes out of one list what nothing refers to. */
void process_drop_unused(struct process *process, size_t list);
/* Calls the function for each reference to the list's items, except from the list itself. */
void process_for_each_reference(struct process *process, size_t list,
                                void (*visit)(int64_t *reference, void *context), void *context);

#endif
