/* Nothing is lost from many threads, many launches, a graph's replays or a polling loop. */
#include "tests/gpu/check/parts.h"
#include "tests/gpu/programs/amounts.h"

enum {
    /* The records of two million kernels take over 400 MiB, so keeping them would show. */
    MAX_GROWTH_KIB = 64 << 10
};

static void check_threads(void)
{
    double launches = (double)(THREADS * shrunk(THREAD_LAUNCHES));
    struct profile profile = run_profiled("threads", "shapes.cu", PROGRAM("shapes threads"));
    const struct expectation counts[] = {
        {text("launches from %d threads", THREADS), "sites", "@threaded", "calls",
         EXACTLY(launches)},
        {"their kernels", "kernels", "@threaded", "calls", EXACTLY(launches)},
    };

    EXPECT_ALL(&profile, counts);
}

static void check_graph(void)
{
    static const struct expectation counts[] = {
        {"kernels at the line that replays a graph", "kernels", "@replay|kernel=add_one*", "calls",
         EXACTLY(REPLAYS * GRAPH_KERNELS)},
        {"their GPU ns at the line that was captured", "lines", "@captured", "gpu_ns", AT_LEAST(1)},
        {"their occupancy, in percent", "kernels", "@replay|kernel=add_one*", "occupancy_pct",
         AT_LEAST(50)},
        {"bytes that its copy moved", "transfers", "direction=h2d", "bytes",
         EXACTLY(REPLAYS * REPLAYED_BYTES)},
    };
    struct profile profile = run_profiled("graph", "shapes.cu", PROGRAM("shapes graph"));

    EXPECT_ALL(&profile, counts);
}

static void check_polling(void)
{
    struct profile profile = run_profiled("polling", "shapes.cu", PROGRAM("shapes polling"));
    const struct expectation counts[] = {
        {"calls of cudaStreamQuery", "sites", "@stream-query|api=cudaStreamQuery", "calls",
         EXACTLY(fact_number(&profile.program, "stream_queries"))},
        {"calls of cudaEventQuery", "sites", "@event-query|api=cudaEventQuery", "calls",
         EXACTLY(fact_number(&profile.program, "event_queries"))},
        {"errors among them, \"not ready\" being none", "sites", "api=cuda*Query", "errors",
         EXACTLY(0)},
    };

    EXPECT_ALL(&profile, counts);
}

static void check_many_launches(void)
{
    struct profile profile = profile_of(
        run_preloaded("many", SLOW_PROGRAM_LIMIT, PROGRAM("shapes many")), "shapes.cu", 0);
    const struct expectation counts[] = {
        {"kernels of a long run that never waits", "kernels", "@many", "calls",
         EXACTLY((double)shrunk(MANY_LAUNCHES))},
    };

    EXPECT_ALL(&profile, counts);
    if (profile.tables) {
        expect_between("KiB that it grew by after its first tenth",
                       fact_number(&profile.program, "growth_kib"), 0, MAX_GROWTH_KIB);
    }
}

void check_shapes(const struct machine *machine)
{
    (void)machine;
    heading("Threads, graphs, polling and a long run");
    check_threads();
    check_graph();
    check_polling();
    check_many_launches();
}
