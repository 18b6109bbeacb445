#include "tools/compare/study.h"

#include "tools/support/text.h"

#include <math.h>
#include <stdlib.h>

void study_start(struct study *study, struct comparison *comparison, struct profile_loader loader)
{
    *study = (struct study){.comparison = comparison, .pool = &comparison->pool, .loader = loader};
    study_subject(study, (struct subject){.section = SECTION_TOTALS});
}

struct side *study_side(struct study *study, const char *benchmark, const char *variant)
{
    interner_add_text(&study->side_keys, benchmark);
    interner_add_text(&study->side_keys, variant);
    size_t position = interner_finish_key(&study->side_keys);

    if (position == study->sides.count) {
        struct side *side = pool_allocate(study->pool, 1, sizeof *side);
        side->benchmark = text_as_utf8(study->pool, benchmark);
        side->variant = text_as_utf8(study->pool, variant);
        *LIST_PUSH(study->sides) = side;
    }
    return study->sides.items[position];
}

size_t study_subject(struct study *study, struct subject subject)
{
    interner_add_number(&study->subject_keys, subject.section);
    interner_add_text(&study->subject_keys, subject.name);
    interner_add_text(&study->subject_keys, subject.kind);
    interner_add_text(&study->subject_keys, subject.api);
    size_t position = interner_finish_key(&study->subject_keys);

    if (position == study->subjects.count) {
        subject.name = pool_copy(study->pool, subject.name);
        subject.kind = pool_copy(study->pool, subject.kind);
        subject.api = pool_copy(study->pool, subject.api);
        *LIST_PUSH(study->subjects) = subject;
    }
    return position;
}

size_t study_quantity(struct study *study, struct quantity quantity)
{
    interner_add_number(&study->quantity_keys, quantity.section);
    interner_add_text(&study->quantity_keys, quantity.name);
    size_t position = interner_finish_key(&study->quantity_keys);

    if (position == study->quantities.count) {
        quantity.name = pool_copy(study->pool, quantity.name);
        quantity.traits.unit = pool_copy(study->pool, quantity.traits.unit);
        quantity.traits.parent = pool_copy(study->pool, quantity.traits.parent);
        *LIST_PUSH(study->quantities) = quantity;
    }
    study->quantities.items[position].traits.estimated |= quantity.traits.estimated;
    return position;
}

static int compare_readings(const void *one_item, const void *other_item)
{
    const struct reading *one = one_item;
    const struct reading *other = other_item;

    if (one->subject != other->subject) {
        return one->subject < other->subject ? -1 : 1;
    }
    return (one->quantity > other->quantity) - (one->quantity < other->quantity);
}

void study_finish(struct study *study)
{
    for (size_t i = 0; i < study->sides.count; i++) {
        LIST_SORT(study->sides.items[i]->timing.readings, compare_readings);
        LIST_SORT(study->sides.items[i]->metrics.readings, compare_readings);
    }
}

void study_free(struct study *study)
{
    for (size_t i = 0; i < study->sides.count; i++) {
        free(study->sides.items[i]->timing.readings.items);
        free(study->sides.items[i]->metrics.readings.items);
    }
    free(study->sides.items);
    free(study->subjects.items);
    free(study->quantities.items);
    interner_free(&study->side_keys);
    interner_free(&study->subject_keys);
    interner_free(&study->quantity_keys);
}

size_t side_lost_runs(const struct side *side)
{
    size_t lost = side->unreadable;

    for (size_t i = 0; i < RUN_STATUS_COUNT; i++) {
        lost += side->lost[i];
    }
    return lost;
}

const struct run_set *side_times(const struct side *side)
{
    bool was_timed = side->timing.runs + side_lost_runs(side) > 0;

    return side->times_from_metrics && !was_timed ? &side->metrics : &side->timing;
}

enum run_status side_status(const struct side *side)
{
    for (enum run_status status = RUN_FAILED; status < RUN_STATUS_COUNT; status++) {
        if (side->lost[status] > 0) {
            return status;
        }
    }
    if (side_times(side)->runs > 0) {
        return RUN_OK;
    }
    return side->unreadable > 0 ? RUN_FAILED : RUN_MISSING;
}

static size_t first_reading(const struct run_set *set, struct reading wanted)
{
    size_t low = 0;

    for (size_t count = set->readings.count; count > 0;) {
        size_t half = count / 2;
        bool is_before = compare_readings(&set->readings.items[low + half], &wanted) < 0;
        low += is_before ? half + 1 : 0;
        count = is_before ? count - half - 1 : half;
    }
    return low;
}

struct observed side_observe(const struct study *study, const struct side *side, size_t subject,
                             size_t quantity)
{
    bool is_gpu_metric = study->quantities.items[quantity].type == COLUMN_GPU_METRIC;
    const struct run_set *set = is_gpu_metric ? &side->metrics : side_times(side);
    struct reading wanted = {subject, quantity, 0};
    size_t first = first_reading(set, wanted);
    size_t end = first_reading(set, (struct reading){subject, quantity + 1, 0});
    struct sample sample = {memory_allocate(end - first + set->runs, sizeof(double)), 0};

    for (size_t i = first; i < end; i++) {
        if (!isnan(set->readings.items[i].value)) {
            sample.values[sample.count++] = set->readings.items[i].value;
        }
    }
    sample_sort(sample);
    size_t covering = set->covering_runs[study->subjects.items[subject].section];
    if (end == first) {
        return (struct observed){CELL_EMPTY, sample, covering};
    }
    size_t absent = end - first < covering ? covering - (end - first) : 0;
    return (struct observed){sample.count > 0 ? CELL_VALUE : CELL_UNKNOWN, sample, absent};
}

static struct cell cell_finite(double real)
{
    return isfinite(real) ? cell_real(real) : cell_measured(MISSING);
}

struct cell observed_cell(struct observed observed, enum column_type type)
{
    if (observed.state != CELL_VALUE) {
        return (struct cell){.state = observed.state};
    }
    double median = sample_median(observed.sample);
    if (column_holds_reals(&(struct column){.type = type})) {
        return cell_finite(median);
    }
    return cell_measured(median < (double)INT64_MAX ? llround(median) : INT64_MAX);
}
