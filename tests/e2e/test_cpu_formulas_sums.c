/* The trees add up for any counts, even ones that no CPU would give, as rotated events can. */
#include "tests/support/cpu_metric_reports.h"

#include <math.h>

#define RELATIVE_TOLERANCE 1e-6

enum {
    SEED = 20,
    PROCESSES = 40,
    LARGEST_COUNT = 1000000000,
    MODELS_WITH_TOPDOWN = 11,
    MODELS_WITH_CPI_STACK = 13,
};

/* One group on one model. */
struct tree {
    const char *model;
    json_t *members;
    json_t *metrics;
};

struct sum {
    double total;
    /* Large parts of either sign can cancel, so the tolerance goes by their size. */
    double magnitude;
    int parts;
};

static void write_random_profile(const char *model)
{
    json_t *events = cpu_items(model, "events");
    json_t *processes = json_array();
    unsigned short random_state[3] = {SEED};

    for (int pid = 1; pid <= PROCESSES; pid++) {
        json_t *counts = json_object();
        const char *name = NULL;
        json_t *event = NULL;

        json_object_foreach(events, name, event)
        {
            long count = 1 + nrand48(random_state) % LARGEST_COUNT;
            json_object_set_new(counts, name, json_integer(count));
        }
        json_array_append_new(processes, process_with(counts, pid));
        json_decref(counts);
    }
    write_profile(processes);
    json_decref(events);
}

static const char *member_at(const struct tree *tree, size_t position)
{
    return json_string_value(json_array_get(tree->members, position));
}

/* "" for a member at the top. */
static const char *parent_of(const struct tree *tree, const char *member)
{
    const char *parent = string_at(json_object_get(tree->metrics, member), "parent");

    return parent ? parent : "";
}

static struct sum sum_children(const struct tree *tree, json_t *row, const char *parent)
{
    struct sum sum = {0};

    for (size_t i = 0; i < json_array_size(tree->members); i++) {
        const char *member = member_at(tree, i);

        if (strcmp(parent_of(tree, member), parent) == 0) {
            double value = metric_value(row, tree->model, member);
            sum.total += value;
            sum.magnitude += fabs(value);
            sum.parts++;
        }
    }
    return sum;
}

static void assert_sum(const struct tree *tree, const char *name, struct sum sum, double whole)
{
    if (sum.parts < 2 || fabs(sum.total - whole) > RELATIVE_TOLERANCE * sum.magnitude) {
        stop_test("on %s, the %d parts of %s add up to %.10g, not %.10g", tree->model, sum.parts,
                  name, sum.total, whole);
    }
}

static void check_lower_levels(const struct tree *tree, json_t *row)
{
    for (size_t i = 0; i < json_array_size(tree->members); i++) {
        const char *member = member_at(tree, i);
        const char *parent = parent_of(tree, member);
        struct sum children = sum_children(tree, row, member);

        assert_true(*parent == '\0' || lists(tree->members, parent));
        if (children.parts > 0) {
            assert_sum(tree, member, children, metric_value(row, tree->model, member));
        }
    }
}

static void check_all_slots(const struct tree *tree, json_t *row)
{
    assert_sum(tree, "all slots", sum_children(tree, row, ""), 100);
}

static void check_cpi(const struct tree *tree, json_t *row)
{
    assert_int_equal(sum_children(tree, row, "").parts, 1);
    assert_sum(tree, "CPI", sum_children(tree, row, "CPI"), metric_value(row, tree->model, "CPI"));
}

typedef void top_check(const struct tree *tree, json_t *row);

static void check_tree(const struct tree *tree, const char *group, top_check *check_top)
{
    write_random_profile(tree->model);
    json_t *rows = metric_rows(tree->model, group);

    assert_int_equal(json_array_size(rows), PROCESSES);
    for (size_t i = 0; i < PROCESSES; i++) {
        check_top(tree, json_array_get(rows, i));
        check_lower_levels(tree, json_array_get(rows, i));
    }
}

/* Returns how many models have the group. */
static int check_group(const char *group, top_check *check_top)
{
    json_t *models = cpu_models();
    int checked = 0;

    for (size_t i = 0; i < json_array_size(models); i++) {
        const char *model = string_at(json_array_get(models, i), "name");
        json_t *groups = cpu_items(model, "groups");
        struct tree tree = {
            .model = model,
            .members = json_object_get(json_object_get(groups, group), "metrics"),
            .metrics = cpu_items(model, "metrics"),
        };

        if (tree.members) {
            check_tree(&tree, group, check_top);
            checked++;
        }
        json_decref(tree.metrics);
        json_decref(groups);
    }
    json_decref(models);
    return checked;
}

TEST(top_down_levels_add_up_to_all_slots)
{
    assert_int_equal(check_group("topdown-1", check_all_slots), MODELS_WITH_TOPDOWN);
    assert_int_equal(check_group("topdown", check_all_slots), MODELS_WITH_TOPDOWN);
}

TEST(cpi_stacks_add_up_to_the_cpi)
{
    assert_int_equal(check_group("cpi-stack", check_cpi), MODELS_WITH_CPI_STACK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(top_down_levels_add_up_to_all_slots),
        E2E_TEST(cpi_stacks_add_up_to_the_cpi),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
