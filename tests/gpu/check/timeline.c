/*
 * Which GPU it was, when it was busy or idle, and what the host waited for. The bounds come from
 * the programs' own clocks, so they hold on a busy machine and are tight on a quiet one.
 */
#include "tests/gpu/check/parts.h"
#include "tests/gpu/check/probes.h"
#include "tests/gpu/programs/amounts.h"

#include <stdio.h>
#include <string.h>

#define THE_GPU "gpus", "name=*"

/* A kernel lasts a little longer than it spins, and the GPU's clock is not the host's. */
static double a_little_more(double ns)
{
    return ns * 1.02 + 100e3;
}

static double a_little_less(double ns)
{
    return ns * 0.98;
}

/* Nearly all of a call's time should be explained. Shrunk runs are for machines too busy to tell.
 */
static double most_of(double ns)
{
    return is_shrunk() ? 1 : ns / 2;
}

/* nvidia-smi gives the domain eight digits, and CUDA four. */
static bool is_same_bus_id(const char *one, const char *other)
{
    char *one_rest = NULL;
    char *other_rest = NULL;

    return strtoul(one, &one_rest, 16) == strtoul(other, &other_rest, 16) && *one_rest == ':' &&
           strcasecmp(one_rest, other_rest) == 0;
}

static void check_identity(const struct machine *machine, const struct profile *profile)
{
    const char *uuid = first_text(profile, "gpus", "uuid");
    const char *bus_id = first_text(profile, "gpus", "bus_id");

    if (!has_tool("NVIDIA_SMI") || strstr(fact(&machine->facts, "name"), "MIG")) {
        judge(SKIPPED, "uuid %s and bus_id %s: %s", uuid, bus_id,
              has_tool("NVIDIA_SMI") ? "nvidia-smi lists whole GPUs"
                                     : "nvidia-smi is not installed");
        return;
    }
    struct child listing =
        run_child("nvidia-smi", PROGRAM_LIMIT,
                  FOREIGN "\"$NVIDIA_SMI\" --query-gpu=uuid,pci.bus_id --format=csv,noheader");
    if (listing.failure) {
        judge(SKIPPED, "uuid and bus_id: nvidia-smi %s", listing.failure);
        return;
    }
    const char *listed_bus_id = fact(&listing, text("%s,", uuid));
    judge(*listed_bus_id ? OK : FAILED, "uuid, among nvidia-smi's: %s", uuid);
    judge(is_same_bus_id(bus_id, listed_bus_id) ? OK : FAILED, "bus_id: %s, and nvidia-smi's is %s",
          bus_id, listed_bus_id);
}

static void check_idle_gpu(const struct machine *machine)
{
    double work_ns = (double)(IDLE_ROUNDS * shrunk(SLOW_KERNEL_NS));
    double gaps_ns = (double)((IDLE_ROUNDS - 1) * shrunk(IDLE_GAP_NS));
    struct profile profile = run_profiled("idle", "shapes.cu", PROGRAM("shapes idle"));
    double elapsed_ns = fact_number(&profile.program, "elapsed_ns");
    const struct expectation times[] = {
        {"busy_ns of a GPU that waits for its host", THE_GPU, "busy_ns", a_little_less(work_ns),
         a_little_more(work_ns)},
        {"its idle_ns", THE_GPU, "idle_ns", a_little_less(gaps_ns),
         a_little_more(elapsed_ns - work_ns)},
        {"gpu_idle_ns of the line that it waits for", "lines", "@gap", "gpu_idle_ns",
         most_of(gaps_ns), a_little_more(elapsed_ns - work_ns)},
    };

    EXPECT_ALL(&profile, times);
    if (profile.tables) {
        check_identity(machine, &profile);
    }
}

static void check_overlap(void)
{
    double each_ns = (double)shrunk(LONG_KERNEL_NS);
    double sum_ns = OVERLAPPING_STREAMS * each_ns;
    struct profile profile = run_profiled("overlap", "shapes.cu", PROGRAM("shapes overlap"));
    double elapsed_ns = fact_number(&profile.program, "elapsed_ns");
    const struct expectation times[] = {
        {text("kernel_ns of %d streams side by side", OVERLAPPING_STREAMS), THE_GPU, "kernel_ns",
         a_little_less(sum_ns), a_little_more(sum_ns)},
        {"busy_ns, in which they count once", THE_GPU, "busy_ns", a_little_less(each_ns),
         a_little_more(elapsed_ns)},
    };

    EXPECT_ALL(&profile, times);
}

static void check_start_up(void)
{
    struct profile profile = run_profiled("start-up", "shapes.cu", PROGRAM("shapes start-up"));
    double first_ns = fact_number(&profile.program, "first_call_ns");
    const struct expectation times[] = {
        {"calls of cudaSetDevice at the first line", "sites", "@first-choice|api=cudaSetDevice",
         "calls", EXACTLY(1)},
        {"its startup_ns", "sites", "@first-choice", "startup_ns", most_of(first_ns),
         a_little_more(first_ns)},
    };

    EXPECT_ALL(&profile, times);
    if (profile.tables) {
        double again_ns = total(&profile, "sites", "@second-choice", "startup_ns");
        expect_between("startup_ns of a second call", isnan(again_ns) ? 0 : again_ns, EXACTLY(0));
    }
}

static void check_full_queue(void)
{
    struct child probe = run_probed("queue", PROGRAM("shapes queue"));

    if (expect_success(&probe) && fact_number(&probe, "full_queue_ns") == 0) {
        judge(SKIPPED, "queue_wait_ns: CUPTI told the probe of no full queue in %d launches",
              QUEUED_LAUNCHES);
        return;
    }
    struct profile profile = run_profiled("queue", "shapes.cu", PROGRAM("shapes queue"));
    double launching_ns = total(&profile, "sites", "@behind", "total_ns");
    const struct expectation times[] = {
        {"queue_wait_ns of launches behind a long kernel", "sites", "@behind", "queue_wait_ns",
         most_of(launching_ns), a_little_more(launching_ns)},
    };

    EXPECT_ALL(&profile, times);
}

void check_timeline(const struct machine *machine)
{
    heading("The GPU's identity and timeline");
    check_idle_gpu(machine);
    check_overlap();
    check_start_up();
    check_full_queue();
}
