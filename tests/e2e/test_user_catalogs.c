/* PROFSHIM_CATALOG: the user's files, and what is said of bad ones. */
#include "tests/support/counters.h"

#define LIST "$TOOL list metrics --catalog mine --cpu skylake"

static void write_catalog(const char *members)
{
    shell("mkdir -p mine; echo '{\"format\": \"profshim-catalog\", \"version\": 1, %s}' > "
          "mine/a.json",
          members);
}

static void assert_refused(const char *members, const char *message)
{
    write_catalog(members);
    struct outcome list = shell(LIST);

    assert_int_equal(list.status, 1);
    assert_contains(list.err, "mine/a.json");
    assert_contains(list.err, message);
    assert_string_equal(list.out, "");
}

TEST(a_folder_adds_metrics_and_groups_also_for_a_child_elsewhere)
{
    write_catalog("\"metrics\": [{\"name\": \"touched\", \"unit\": \"KiB\", \"formula\": \"4 * "
                  "page-faults\"},"
                  "{\"name\": \"half\", \"parent\": \"touched\", \"formula\": \"touched / 2\"}],"
                  "\"groups\": [{\"name\": \"paging\", \"metrics\": [\"touched\", \"half\"], "
                  "\"events\": [\"major-faults\"]}]");
    struct outcome run =
        profile("PROFSHIM_CATALOG=mine PROFSHIM_METRICS=paging PROFSHIM_SAMPLE_HZ=0 "
                "sh -c 'cd /; $PROGRAMS/compute-O2 pages; :'");
    shell("rm -r mine");
    json_t *first = row(table_of("sites", "p.*.json"), "api=first");

    assert_int_equal(number(first, "half"), 2000);
    assert_int_equal(number(first, "major-faults"), 0);
    assert_contains(run.err, "\n  half ");
}

TEST(a_users_metric_replaces_ours_and_may_be_for_a_new_model)
{
    write_catalog("\"models\": [{\"name\": \"any\", \"id\": \".*\"}], \"cpus\": [\"any\"],"
                  "\"metrics\": [{\"name\": \"IPC\", \"formula\": \"7\"}]");
    profile("PROFSHIM_CATALOG=mine/a.json PROFSHIM_METRICS=IPC /bin/true");

    assert_int_equal(number(row(table("processes"), ""), "IPC"), 7);
}

TEST(perfs_files_load_and_what_they_cannot_give_is_named)
{
    shell("mkdir mine; echo '{\"Paging\": \"Of pages\"}' > mine/metricgroups.json; printf "
          "'\\357\\273\\277' > mine/a.json;"
          "printf '%%s\\r\\n' '[{\"MetricName\": \"touched\", \"MetricGroup\": \"Paging\", "
          "\"ScaleUnit\": \"4KiB\",' "
          "'\"MetricExpr\": \"page\\\\-faults if 1 > 0 else cycles\"},' "
          "'{\"MetricName\": \"dram\", \"MetricGroup\": \"Paging\", \"MetricExpr\": "
          "\"imc@cas_count_read@\"}]' >> mine/a.json");
    struct outcome run = profile("PROFSHIM_CATALOG=mine PROFSHIM_METRICS=Paging " PAGES);

    assert_int_equal(number(row(table("sites"), "api=first"), "touched"), 4000);
    assert_true(is_null(row(table("sites"), "api=first"), "dram"));
    assert_contains(run.err, "dram n/a: ");
    assert_contains(shell(LIST).out, "\n  Paging dram\n");
    assert_contains(shell(LIST " --format csv").out, "Of pages");
}

TEST(faults_are_found_on_loading_with_their_place)
{
    assert_refused("\"metrics\": [{\"name\": \"a\", \"formula\": \"cycles + cycels\"}]",
                   "metric a: position 10 of its formula: undefined name \"cycels\"");
    assert_refused("\"metrics\": [{\"name\": \"a\", \"formula\": \"2 * (3\"}]", "position 7");
    assert_refused("\"metrics\": [{\"name\": \"a\", \"formula\": \"b\"}, {\"name\": \"b\", "
                   "\"formula\": \"a\"}]",
                   "a cycle");
    assert_refused("\"metrics\": [{\"name\": \"a\", \"formula\": \"1\", \"parent\": \"a\"}]",
                   "parents form a cycle");
    assert_refused("\"metrics\": [{\"name\": \"a\", \"formula\": \"1\", \"parent\": \"b\"}]",
                   "its parent: undefined");
    assert_refused("\"metrics\": [{\"name\": \"a\", \"fromula\": \"1\"}]", "fromula");
    assert_refused("\"metrics\": [{\"name\": \"a\", \"formula\": \"1\"}, {\"name\": \"a\", "
                   "\"formula\": \"2\"}]",
                   "already");
    assert_refused("\"cpus\": [\"zen4\"], \"metrics\": [{\"name\": \"a\", \"formula\": \"b\"}]",
                   "undefined name");
    assert_refused("\"cpus\": [\"z80\"], \"metrics\": [{\"name\": \"a\", \"formula\": \"1\"}]",
                   "no CPU model");
    assert_refused("\"events\": [{\"name\": \"E\", \"code\": \"19c\"}]", "its code");
    assert_refused("\"groups\": [{\"name\": \"g\", \"metrics\": [\"nothing\"]}]",
                   "group g: undefined");
    assert_refused("\"metrics\": [", "a.json:1:");
}

TEST(a_stored_catalog_opens_whole)
{
    char *path = realpath("tests/fixtures/format-1.catalog", NULL);
    const char *list =
        shell("$TOOL list metrics --cpu skylake --format csv --catalog '%s'", path).out;

    assert_contains(list, "1000 * MEM_LOAD_RETIRED:L3_MISS / instructions");
    assert_contains(list, "l3_mpki, IPC, cache-misses");
    free(path);
}

TEST(depth_and_size_have_limits)
{
    const char *chain = "{\"name\": \"m0\", \"formula\": \"1\"}";
    const char *nest = "1";

    for (int level = 1; level <= 201; level++) {
        chain = text("%s, {\"name\": \"m%d\", \"formula\": \"m%d + m%d\"}", chain, level, level - 1,
                     level - 1);
        nest = text("(%s)", nest);
    }
    assert_refused(text("\"metrics\": [%s]", chain), "more than 200");
    assert_refused(text("\"metrics\": [{\"name\": \"a\", \"formula\": \"%s\"}]", nest), "200");
    assert_contains(shell("truncate -s 16777217 mine/a.json; " LIST).err, "16 MiB");
    assert_contains(shell("rm mine/a.json; mkfifo mine/a.json; " LIST).err, "not a plain file");
}

TEST(models_that_would_take_for_ever_are_refused)
{
    const char *models = "{\"name\": \"m\", \"id\": \"x\"}";

    for (int doubling = 0; doubling < 8; doubling++) {
        models = text("%s, %s", models, models);
    }
    assert_refused(text("\"models\": [%s]", models), "256 models");
    assert_refused("\"models\": [{\"name\": \"m\", \"id\": \"(((a{255}){255}){255}){255}\"}]",
                   "repeats too much");
}

TEST(a_huge_group_is_listed_in_little_memory_but_not_measured)
{
    write_catalog(
        "\"metrics\": ['$(seq -s, -f '{\"name\":\"m%g\",\"formula\":\"1\"}' 30000)'], "
        "\"groups\": [{\"name\": \"all\", \"metrics\": ['$(seq -s, -f '\"m%g\"' 30000)']}]");
    struct outcome list = shell("ulimit -v 1000000; $PLAIN_TOOL list metrics --catalog mine");
    struct outcome run = profile("PROFSHIM_CATALOG=mine PROFSHIM_METRICS=all /bin/true");

    assert_contains(list.out, "\nm30000 ");
    assert_contains(run.err, "with all, the list leads to more than 1000 metrics");
}

TEST(a_bad_catalog_leaves_the_program_and_our_metrics_working)
{
    write_catalog("\"metrics\": [{\"name\": \"a\", \"formula\": \"b\"}]");
    struct outcome run =
        profile("PROFSHIM_CATALOG=mine PROFSHIM_METRICS=faults-per-second /bin/echo ran");

    assert_string_equal(run.out, "ran\n");
    assert_contains(run.err, "PROFSHIM_CATALOG: mine/a.json: metric a");
    assert_true(real(row(table("processes"), ""), "faults-per-second") > 0);
}

TEST(the_built_in_catalog_loads_for_every_model)
{
    json_t *document = json_load_file("catalog/cpu/models.json", 0, NULL);
    json_t *model = NULL;
    size_t i = 0;

    assert_non_null(document);
    json_array_foreach(json_object_get(document, "models"), i, model)
    {
        assert_int_equal(shell("$TOOL list metrics --cpu %s", string(model, "name")).status, 0);
    }
    json_decref(document);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_folder_adds_metrics_and_groups_also_for_a_child_elsewhere),
        E2E_TEST(a_users_metric_replaces_ours_and_may_be_for_a_new_model),
        E2E_TEST(perfs_files_load_and_what_they_cannot_give_is_named),
        E2E_TEST(faults_are_found_on_loading_with_their_place),
        E2E_TEST(a_stored_catalog_opens_whole),
        E2E_TEST(depth_and_size_have_limits),
        E2E_TEST(models_that_would_take_for_ever_are_refused),
        E2E_TEST(a_huge_group_is_listed_in_little_memory_but_not_measured),
        E2E_TEST(a_bad_catalog_leaves_the_program_and_our_metrics_working),
        E2E_TEST(the_built_in_catalog_loads_for_every_model),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
