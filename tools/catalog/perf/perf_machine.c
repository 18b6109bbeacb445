#include "tools/catalog/perf/perf_machine.h"

#include "tools/support/interner.h"
#include "tools/support/memory.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define CPU_FOLDER "/sys/devices/system/cpu/"
#define EVERY_CPU CPU_FOLDER "cpu[0-9]*"

enum {
    LINE_BYTES = 256,
    MIDR_REVISION_BITS = 0xf0000f,
};

struct matches {
    size_t count;
    size_t distinct_lines;
    /* What the first readable file begins with. */
    long long number;
    bool has_number;
};

static bool read_line(const char *path, char line[LINE_BYTES])
{
    FILE *file = fopen(path, "re");

    if (!file) {
        return false;
    }
    bool has_line = fgets(line, LINE_BYTES, file) != NULL;
    fclose(file);
    return has_line;
}

static struct matches read_matches(const char *root, const char *pattern)
{
    struct pool pool = {0};
    struct interner lines = {0};
    struct matches matches = {0};
    glob_t paths = {0};
    char line[LINE_BYTES];

    if (glob(pool_format(&pool, "%s%s", root, pattern), 0, NULL, &paths) == 0) {
        matches.count = paths.gl_pathc;
    }
    for (size_t i = 0; i < matches.count; i++) {
        if (!read_line(paths.gl_pathv[i], line)) {
            continue;
        }
        if (!matches.has_number) {
            matches.number = strtoll(line, NULL, 0);
            matches.has_number = true;
        }
        interner_add_text(&lines, line);
        if (interner_finish_key(&lines) == matches.distinct_lines) {
            matches.distinct_lines++;
        }
    }
    globfree(&paths);
    interner_free(&lines);
    pool_free(&pool);
    return matches;
}

struct perf_machine perf_machine_read(const char *root)
{
    /* Only a CPU that is online has a topology. */
    struct matches cores = read_matches(root, EVERY_CPU "/topology/thread_siblings_list");
    struct matches paranoia = read_matches(root, "/proc/sys/kernel/perf_event_paranoid");
    struct matches slots = read_matches(root, "/sys/bus/event_source/devices/*/caps/slots");
    struct matches midr = read_matches(root, CPU_FOLDER "cpu0/regs/identification/midr_el1");
    struct perf_machine machine = {
        .cpus = read_matches(root, EVERY_CPU).count,
        .cpus_online = cores.count,
        .cores = cores.distinct_lines,
        .dies = read_matches(root, EVERY_CPU "/topology/die_cpus_list").distinct_lines,
        .packages = read_matches(root, EVERY_CPU "/topology/core_siblings_list").distinct_lines,
        .slots = (uint64_t)slots.number,
        .midr = (uint64_t)midr.number,
        .smt_on = cores.count > cores.distinct_lines,
        .has_pmem = read_matches(root, "/sys/firmware/acpi/tables/NFIT").count > 0,
        .may_count_siblings = geteuid() == 0 || (paranoia.has_number && paranoia.number <= 0),
    };

#ifdef __x86_64__
    machine.is_x86 = true;
#endif
    return machine;
}

bool perf_machine_literal(const struct perf_machine *machine, const char *name, double *value)
{
    const struct {
        const char *name;
        uint64_t value;
        bool may_be_zero;
    } literals[] = {
        {"smt_on", machine->smt_on, true},
        {"has_pmem", machine->has_pmem, true},
        /* We count threads, never whole cores. */
        {"core_wide", 0, true},
        {"num_cpus", machine->cpus, false},
        {"num_cpus_online", machine->cpus_online, false},
        {"num_cores", machine->cores, false},
        {"num_dies", machine->dies, false},
        {"num_packages", machine->packages, false},
        {"slots", machine->slots, false},
    };

    for (size_t i = 0; i < COUNT_OF(literals); i++) {
        if (strcasecmp(name, literals[i].name) == 0) {
            *value = (double)literals[i].value;
            return literals[i].value != 0 || literals[i].may_be_zero;
        }
    }
    return false;
}

bool perf_machine_is_model(const struct perf_machine *machine, uint64_t midr)
{
    uint64_t revision = MIDR_REVISION_BITS;

    return (machine->midr & ~revision) == (midr & ~revision) &&
           (machine->midr & revision) >= (midr & revision);
}
