/* The environment variables, which the shim reads and `profshim run` sets. */
#ifndef PROFSHIM_SETTINGS_TABLE_H
#define PROFSHIM_SETTINGS_TABLE_H

#define PROFSHIM_VERSION "0.1.0"

#define SETTING_PREFIX "PROFSHIM_"

/* X(variable without its prefix, flag of `profshim run`, placeholder, help) */
#define SETTINGS_TABLE(X)                                                                          \
    X(OUTPUT, "output", "PATH", "profile: %e program, %h host, %p pid, %r rank, %q{VAR}")          \
    X(REPORT, "report", "WHERE", "stderr, none or a path")                                         \
    X(EVENTS, "events", "LIST", "CPU events, comma-separated, or none")                            \
    X(COUNTERS, "counters", "direct|papi", "papi counts calls through PAPI's event sets")          \
    X(METRICS, "metrics", "LIST", "CPU metrics, groups such as topdown, or name=formula")          \
    X(CATALOG, "catalog", "PATH", "folder or file with more CPU metrics")                          \
    X(CPU, "cpu", "MODEL", "take the catalog's events for this CPU model")                         \
    X(WRAP, "wrap", "LIST", "shared-library functions to measure; * and ? match")                  \
    X(RUNTIMES, "runtimes", "LIST", "runtimes to follow; -NAME leaves one out")                    \
    X(INTERVAL_MS, "interval-ms", "N", "period of the time series of events and metrics")          \
    X(RESCTRL, "resctrl", "GROUP", "resctrl monitoring group for that series")                     \
    X(SAMPLE_HZ, "sample-hz", "N", "CPU stack samples a second per thread; 0 is off")              \
    X(GPU_METRICS, "gpu-metrics", "LIST", "GPU metrics by nvprof or Perfworks name, or default")   \
    X(TRACE, "trace", "[0|1]", "keep every call and GPU event, for `profshim export`")             \
    X(CAPTURE, "capture", "all|cuda-profiler", "the latter: from cudaProfilerStart to Stop")       \
    X(MAX_MAPPINGS, "max-mappings", "N", "OpenACC mappings to keep the history of")                \
    X(PAPI_LIB, "papi-lib", "PATH", "PAPI library to load, or none")                               \
    X(CUPTI_LIB, "cupti-lib", "PATH", "CUPTI library to load, or none")

/* What the processes of one run tell each other. These are not settings. */
#define INTERNAL_PREFIX SETTING_PREFIX "INTERNAL_"
#define INTERNAL_FIRST_PID INTERNAL_PREFIX "FIRST_PID"
#define INTERNAL_FIRST_FOLDER INTERNAL_PREFIX "FIRST_FOLDER"
#define INTERNAL_FIRST_RECORDING INTERNAL_PREFIX "FIRST_RECORDING"
/* The rank of the process that FIRST_PID names. */
#define INTERNAL_FIRST_RANK INTERNAL_PREFIX "FIRST_RANK"
/* A hash of the settings about which the user has already been warned. */
#define INTERNAL_CHECKED_SETTINGS INTERNAL_PREFIX "CHECKED_SETTINGS"
/* A file to which each process appends its recording's path, ended by a NUL. */
#define INTERNAL_RECORDING_LIST INTERNAL_PREFIX "RECORDING_LIST"
/* Under `profshim suite`, the file that include/process_log_format.h describes. */
#define INTERNAL_PROCESS_LOG INTERNAL_PREFIX "PROCESS_LOG"
/* Under `profshim run --passes`, the group of events to count. The recordings are left to `run`. */
#define INTERNAL_PASS INTERNAL_PREFIX "PASS"

#endif
