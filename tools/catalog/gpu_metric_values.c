#include "tools/catalog/gpu_metric_values.h"

#include "tools/catalog/formula/formula.h"
#include "tools/support/text.h"

/* Those of the parts that have one formula. */
struct group {
    const struct gpu_metric_part *parts;
    size_t count;
    const char *formula;
    bool needs_every_launch;
};

/* Sums of the same input merge by this, whatever its kind. */
static void gpu_input_sum_add(struct gpu_input_sum *sum, struct gpu_input_sum more)
{
    sum->sum += more.sum;
    sum->weight += more.weight;
}

static struct gpu_input_sum sum_in(const struct gpu_metric_part *part, const char *name)
{
    for (size_t i = 0; i < part->input_count; i++) {
        if (text_equals(part->input_names[i], name)) {
            return part->input_sums[i];
        }
    }
    return (struct gpu_input_sum){0};
}

static bool look_up(const char *name, void *context, double *value)
{
    const struct group *group = context;
    struct gpu_input_sum merged = {0};
    double launches = 0;
    double measured_launches = 0;

    for (size_t i = 0; i < group->count; i++) {
        const struct gpu_metric_part *part = &group->parts[i];
        if (text_equals(part->formula, group->formula)) {
            gpu_input_sum_add(&merged, sum_in(part, name));
            launches += (double)part->launches;
            measured_launches += sum_in(part, GPU_DURATION_INPUT).weight;
        }
    }
    if (merged.weight <= 0) {
        return false;
    }
    if (!gpu_input_is_total(name)) {
        *value = merged.sum / merged.weight;
        return true;
    }
    /* A ratio of two counts holds only if both cover the same launches. */
    *value = merged.sum;
    return merged.weight == (group->needs_every_launch ? launches : measured_launches);
}

static bool evaluate(struct group *group, double *value)
{
    struct formula_error error;
    struct formula *formula = group->formula ? formula_parse(group->formula, &error) : NULL;
    bool known = formula && formula_evaluate(formula, look_up, group, value);

    formula_free(formula);
    return known;
}

/* The position of the next part whose formula no earlier one has. */
static size_t next_formula(const struct gpu_metric_part *parts, size_t count, size_t position)
{
    while (++position < count) {
        size_t first = 0;
        while (!text_equals(parts[first].formula, parts[position].formula)) {
            first++;
        }
        if (first == position) {
            break;
        }
    }
    return position;
}

bool gpu_metric_value(const struct gpu_metric_part *parts, size_t count, bool is_total,
                      double *value)
{
    double result = 0;
    double covered_ns = 0;

    for (size_t i = 0; i < count; i = next_formula(parts, count, i)) {
        struct group group = {parts, count, parts[i].formula, is_total};
        double own = 0;
        double own_ns = 0;
        bool known = evaluate(&group, &own);

        if (is_total && !known) {
            return false;
        }
        if (is_total) {
            result += own;
        } else if (known && look_up(GPU_DURATION_INPUT, &group, &own_ns) && own_ns > 0) {
            covered_ns += own_ns;
            result += (own - result) * (own_ns / covered_ns);
        }
    }
    *value = result;
    return is_total ? count > 0 : covered_ns > 0;
}
