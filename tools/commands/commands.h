/* Each takes the arguments from its own name on, and returns the tool's exit status. */
#ifndef TOOLS_COMMANDS_COMMANDS_H
#define TOOLS_COMMANDS_COMMANDS_H

enum {
    EXIT_USAGE = 2,
    EXIT_REGRESSION = 3,
};

int command_run(int argc, char **argv);
int command_report(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_suite(int argc, char **argv);
int command_import(int argc, char **argv);
int command_export(int argc, char **argv);
int command_list(int argc, char **argv);
int command_doctor(int argc, char **argv);
/* What the shim runs at a program's exit. */
int command_finish(int argc, char **argv);
/* What the shim runs to learn the formulas of PROFSHIM_GPU_METRICS. */
int command_translate_gpu_metrics(int argc, char **argv);
/* What the shim runs to learn the events of PROFSHIM_METRICS. */
int command_translate_metrics(int argc, char **argv);

#endif
