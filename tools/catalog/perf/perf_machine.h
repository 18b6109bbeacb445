/* What perf's formulas ask about the machine. */
#ifndef TOOLS_CATALOG_PERF_PERF_MACHINE_H
#define TOOLS_CATALOG_PERF_PERF_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

/* A number that is 0 is unknown. */
struct perf_machine {
    uint64_t cpus;
    uint64_t cpus_online;
    uint64_t cores;
    uint64_t dies;
    uint64_t packages;
    /* Arm only: the slots of a cycle, and the register that names the model. */
    uint64_t slots;
    uint64_t midr;
    bool is_x86;
    bool smt_on;
    bool has_pmem;
    /* Linux lets only the privileged count what a core's other thread does. */
    bool may_count_siblings;
};

/* `root` is the folder that holds sys and proc: "" for this machine. */
struct perf_machine perf_machine_read(const char *root);

/* The value of a literal, named without its #. False if it is unknown. */
bool perf_machine_literal(const struct perf_machine *machine, const char *name, double *value);
/* Whether the CPU is the Arm model that `midr` names, in that revision or a later one. */
bool perf_machine_is_model(const struct perf_machine *machine, uint64_t midr);

#endif
