/* What the toy's frame source knows of the toy's interpreter. */
#ifndef TESTS_PROGRAMS_TOY_INTERPRETER_H
#define TESTS_PROGRAMS_TOY_INTERPRETER_H

#include <stdbool.h>

struct toy_function {
    char name[32];
    const struct toy_file *file;
    unsigned first_line;
    /* Changes when the same memory gets another function. */
    unsigned serial;
};

struct toy_frame {
    const struct toy_frame *caller;
    const struct toy_function *function;
    volatile unsigned line;
    /* In the frame that a call of the evaluator began with: a variable of that call. */
    const void *entry;
};

struct toy_file {
    const char *path;
    char lines[128][80];
};

struct toy_interpreter {
    const struct toy_frame *(*innermost_frame)(void);
    /* Its code, and the evaluator's. */
    const char *start, *end, *evaluator_start, *evaluator_end;
    /* Entries are to be placed by their addresses, and not by counting evaluators. */
    bool tells_addresses;
};

extern struct toy_interpreter toy_interpreter __attribute__((weak, visibility("default")));

#endif
