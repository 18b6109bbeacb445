#include "tests/support/testing.h"

#include "tools/catalog/perf/perf_machine.h"
#include "tools/support/memory.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

static void put(struct pool *pool, const char *root, const char *name, const char *line)
{
    char *path = pool_format(pool, "%s/%s", root, name);

    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "%s\n", line);
    fclose(file);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

TEST(the_facts_come_from_sysfs)
{
    static const char *const siblings[] = {"0,2", "1,3", "0,2", "1,3"};
    struct pool pool = {0};
    char root[] = "/tmp/profshim-test-XXXXXX";

    assert_non_null(mkdtemp(root));
    const char *cpus = pool_format(&pool, "%s/sys/devices/system/cpu", root);
    for (size_t i = 0; i < COUNT_OF(siblings); i++) {
        const char *topology = pool_format(&pool, "%s/cpu%zu/topology", cpus, i);
        put(&pool, topology, "thread_siblings_list", siblings[i]);
        put(&pool, topology, "die_cpus_list", siblings[i]);
        put(&pool, topology, "core_siblings_list", "0-3");
    }
    put(&pool, cpus, "cpu4/online", "0");
    put(&pool, cpus, "cpu0/regs/identification/midr_el1", "0x00000000410fd4f0");
    put(&pool, root, "sys/bus/event_source/devices/armv8_pmuv3_0/caps/slots", "0x00000008");
    put(&pool, root, "sys/firmware/acpi/tables/NFIT", "");
    put(&pool, root, "proc/sys/kernel/perf_event_paranoid", "-1");
    struct perf_machine machine = perf_machine_read(root);
    nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    pool_free(&pool);

    assert_int_equal(machine.cpus, 5);
    assert_int_equal(machine.cpus_online, 4);
    assert_int_equal(machine.cores, 2);
    assert_int_equal(machine.dies, 2);
    assert_int_equal(machine.packages, 1);
    assert_int_equal(machine.slots, 8);
    assert_int_equal(machine.midr, 0x410fd4f0);
    assert_true(machine.smt_on && machine.has_pmem && machine.may_count_siblings);
}

TEST(without_sysfs_the_numbers_are_unknown)
{
    struct perf_machine machine = perf_machine_read("/nonexistent");
    double value = 1;

    assert_false(perf_machine_literal(&machine, "num_cores", &value));
    assert_true(perf_machine_literal(&machine, "SMT_on", &value));
    assert_true(value == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_facts_come_from_sysfs),
        cmocka_unit_test(without_sysfs_the_numbers_are_unknown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
