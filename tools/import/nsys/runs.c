/* Makes processes of the tables of `nsys stats`. */
#include "tools/import/nsys/stats.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

#define CUT_NAMES_NOTE                                                                             \
    "nsys cut long names short, and those that then look alike are numbered; `nsys stats "         \
    "--format "                                                                                    \
    "csv` has them whole"

void nsys_rows_add(struct nsys_rows *rows, struct nvidia_total total)
{
    *LIST_PUSH(rows->list) = total;
    rows->count = amount_sum(rows->count, total.count);
    rows->ns = amount_sum(rows->ns, amount_or_zero(total.event.ns));
}

/* Such as the kernels by their base names, or in a table together with the copies. */
static bool is_view_of(const struct nsys_rows *earlier, const struct nsys_rows *later)
{
    if (earlier->count != later->count) {
        return false;
    }
    /* Rows that are split otherwise are also rounded otherwise, so their times may differ. */
    if (earlier->is_another_view != later->is_another_view) {
        return true;
    }
    return earlier->ns == later->ns && earlier->ns > 0 &&
           (later->is_another_view ||
            !text_equals(earlier->list.items[0].event.name, later->list.items[0].event.name));
}

void nsys_run_add_table(struct nsys_run *run, struct nsys_rows table[NSYS_SUBJECT_COUNT])
{
    for (size_t i = 0; i < NSYS_SUBJECT_COUNT; i++) {
        if (table[i].list.count > 0 && run->subjects[i].list.count > 0 &&
            !is_view_of(&run->subjects[i], &table[i])) {
            nsys_run_finish(run);
        }
    }
    for (size_t i = 0; i < NSYS_SUBJECT_COUNT; i++) {
        if (run->subjects[i].list.count == 0) {
            run->subjects[i] = table[i];
        } else {
            free(table[i].list.items);
        }
        table[i] = (struct nsys_rows){0};
    }
}

static size_t number_operation(struct interner *operations, const struct nvidia_event *event)
{
    interner_add_text(operations, event->name);
    return interner_finish_key(operations);
}

/* One table has the copies' times and another their sizes. Their rows keep the operation's name. */
static void add_copies(struct nvidia_run *nvidia, const struct nsys_run *run)
{
    struct interner operations = {0};
    LIST(struct nvidia_total) copies = {0};

    for (enum nsys_subject subject = NSYS_COPY_SIZES; subject >= NSYS_COPY_TIMES; subject--) {
        for (size_t i = 0; i < run->subjects[subject].list.count; i++) {
            const struct nvidia_total *row = &run->subjects[subject].list.items[i];
            size_t position = number_operation(&operations, &row->event);
            if (position >= copies.count) {
                *LIST_PUSH(copies) = *row;
            } else if (subject == NSYS_COPY_TIMES) {
                copies.items[position].event.ns = row->event.ns;
            }
        }
    }
    for (size_t i = 0; i < copies.count; i++) {
        copies.items[i].event.name = NULL;
        nvidia_run_add_total(nvidia, &copies.items[i]);
    }
    free(copies.items);
    interner_free(&operations);
}

static bool has_rows(const struct nsys_run *run)
{
    for (size_t i = 0; i < NSYS_SUBJECT_COUNT; i++) {
        if (run->subjects[i].list.count > 0) {
            return true;
        }
    }
    return false;
}

void nsys_run_finish(struct nsys_run *run)
{
    struct nvidia_run nvidia;

    if (!has_rows(run)) {
        return;
    }
    nvidia_run_start(&nvidia, run->import, NULL, MISSING);
    nvidia.is_partial = run->is_cut_short;
    add_copies(&nvidia, run);
    for (enum nsys_subject subject = 0; subject < NSYS_SUBJECT_COUNT; subject++) {
        const struct nsys_rows *rows = &run->subjects[subject];
        bool is_of_copies = subject == NSYS_COPY_TIMES || subject == NSYS_COPY_SIZES;
        for (size_t i = 0; i < rows->list.count && !is_of_copies; i++) {
            nvidia_run_add_total(&nvidia, &rows->list.items[i]);
        }
        free(rows->list.items);
    }
    if (run->has_cut_names) {
        nvidia_run_note(&nvidia, CUT_NAMES_NOTE);
    }
    /* It can fail only over a trace, which a summary lacks. */
    nvidia_run_finish(&nvidia);
    *run = (struct nsys_run){.import = run->import};
}
