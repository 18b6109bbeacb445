/*
 * toy-interpreter count|address FUNCTION SCRIPT SCRIPT
 * Like CPython, it keeps frames of its own, and one call of its evaluator runs a script's nested
 * calls until native code comes between.
 */
#include "interpreter.h"
#include "../program.h"

#include <pthread.h>
#include <signal.h>

#define INTERPRETER __attribute__((noinline, section("toy_code")))
#define EVALUATOR __attribute__((noinline, section("toy_evaluator")))

enum {
    MAX_DEPTH = 2000
};

struct statement {
    char verb[16];
    long number;
    char name[32];
};

extern const char __start_toy_code[], __stop_toy_code[];
extern const char __start_toy_evaluator[], __stop_toy_evaluator[];
void toy_run(void (*body)(void));

static struct toy_function functions[32];
static int function_count;
static _Thread_local const struct toy_frame *volatile innermost;

static void evaluate(const struct toy_function *function);

static const struct toy_frame *innermost_frame(void)
{
    return innermost;
}

struct toy_interpreter toy_interpreter = {innermost_frame,      __start_toy_code,
                                          __stop_toy_code,      __start_toy_evaluator,
                                          __stop_toy_evaluator, false};

static INTERPRETER void load(struct toy_file *file, const char *path)
{
    FILE *stream = fopen(path, "r");

    CHECK(stream);
    file->path = path;
    for (unsigned line = 1; fgets(file->lines[line], sizeof file->lines[0], stream); line++) {
        struct toy_function *function = &functions[function_count];
        *function = (struct toy_function){.file = file, .first_line = line};
        function_count += sscanf(file->lines[line], "def %31s", function->name);
    }
    fclose(stream);
}

static INTERPRETER const struct toy_function *find(const char *name)
{
    int number = 0;

    while (strcmp(functions[number].name, name) != 0) {
        CHECK(++number < function_count);
    }
    return &functions[number];
}

/* VERB NUMBER [FUNCTION] */
static INTERPRETER struct statement parse(const char *line)
{
    struct statement statement = {0};
    char number[16] = "";

    sscanf(line, "%15s %15s %31s", statement.verb, number, statement.name);
    statement.number = strtol(number, NULL, 10);
    return statement;
}

/* The user's own native code, as in an extension module. */
static NOINLINE void extension(const struct toy_function *callback)
{
    evaluate(callback);
    __asm__ __volatile__("");
}

static void do_nothing(void)
{
}

static INTERPRETER void *run_thread(void *function)
{
    evaluate(function);
    return NULL;
}

static INTERPRETER void fill_pages(size_t count)
{
    volatile char *pages =
        mmap(NULL, count * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(pages != MAP_FAILED);
    madvise((void *)pages, count * PAGE_BYTES, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < count; page++) {
        pages[page * PAGE_BYTES] = 1;
    }
}

/* Copies of a function, one after another in the same memory, with that many different names. */
static INTERPRETER void run_copies(const struct toy_function *original, long count, long names)
{
    static struct toy_function copy;

    for (long i = 0; i < count; i++) {
        copy = *original;
        copy.serial = (unsigned)i;
        snprintf(copy.name, sizeof copy.name, "copy_%ld", i % names);
        evaluate(&copy);
    }
}

static INTERPRETER void run_built_in(const struct statement *statement)
{
    const char *verb = statement->verb;
    pthread_t thread;

    if (strcmp(verb, "burn") == 0) {
        BURN(statement->number);
    } else if (strcmp(verb, "fill") == 0) {
        fill_pages((size_t)statement->number);
    } else if (strcmp(verb, "sleep") == 0) {
        usleep((useconds_t)statement->number * 1000);
    } else if (strcmp(verb, "api") == 0) {
        for (volatile long i = 0; i < statement->number; i = i + 1) {
            toy_run(do_nothing);
        }
    } else if (strcmp(verb, "kill") == 0) {
        raise(SIGKILL);
    } else if (strcmp(verb, "extension") == 0) {
        extension(find(statement->name));
    } else if (strcmp(verb, "thread") == 0) {
        CHECK(pthread_create(&thread, NULL, run_thread, (void *)find(statement->name)) == 0);
        pthread_join(thread, NULL);
    } else {
        long names = strcmp(verb, "recompile") == 0 ? 2 : statement->number;
        run_copies(find(statement->name), statement->number, names);
    }
    __asm__ __volatile__("");
}

/* "call N FUNCTION" calls it unless this evaluator has N frames already, or always with 0. */
static EVALUATOR void evaluate(const struct toy_function *function)
{
    struct toy_frame *frames = malloc(MAX_DEPTH * sizeof *frames);
    struct statement statement;

    frames[0] = (struct toy_frame){innermost, function, function->first_line, &statement};
    for (long depth = 1; depth > 0;) {
        struct toy_frame *frame = &frames[depth - 1];
        __asm__ __volatile__("" ::: "memory");
        innermost = frame;
        frame->line = frame->line + 1;
        statement = parse(frame->function->file->lines[frame->line]);
        if (strcmp(statement.verb, "end") == 0) {
            depth--;
        } else if (strcmp(statement.verb, "call") != 0) {
            run_built_in(&statement);
        } else if (depth != statement.number) {
            function = find(statement.name);
            frames[depth++] = (struct toy_frame){frame, function, function->first_line, NULL};
        }
    }
    innermost = frames[0].caller;
    free(frames);
}

int main(int argc, char **argv)
{
    static struct toy_file files[2];

    CHECK(argc == 5);
    toy_interpreter.tells_addresses = strcmp(argv[1], "address") == 0;
    load(&files[0], argv[3]);
    load(&files[1], argv[4]);
    evaluate(find(argv[2]));
    return 0;
}
