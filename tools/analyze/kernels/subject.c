#include "tools/analyze/kernels/subject.h"

#include "tools/support/text.h"
#include "tools/symbols/names.h"

#include <string.h>

#define DIGITS "0123456789"

enum {
    /* Real names nest about ten deep. This bounds the recursion on made-up ones. */
    MAX_DEPTH = 32,
};

/* A part of a text. */
struct span {
    const char *start;
    const char *end;
};

/* "a::f<int>(float) const::{lambda(int)#2}" has three scopes. */
struct scope {
    struct span name;
    /* What is inside the angle brackets, and inside the last parentheses. */
    struct span arguments;
    struct span parameters;
};

static bool is_empty(struct span span)
{
    return span.start >= span.end;
}

static bool starts_with(struct span span, const char *prefix)
{
    return (size_t)(span.end - span.start) >= strlen(prefix) &&
           memcmp(span.start, prefix, strlen(prefix)) == 0;
}

static char *text_of(struct pool *pool, struct span span)
{
    return pool_format(pool, "%.*s", (int)(span.end - span.start), span.start);
}

/* The first place outside all brackets at which `mark` stands, or the span's end. */
static const char *find_outside_brackets(struct span span, const char *mark)
{
    int depth = 0;

    for (; !is_empty(span) && (depth > 0 || !starts_with(span, mark)); span.start++) {
        depth += (strchr("<([{", *span.start) != NULL) - (strchr(">)]}", *span.start) != NULL);
    }
    return span.start;
}

/* Takes the text before the next separator off the list. */
static struct span take_item(struct span *list, const char *separator)
{
    struct span item = {list->start, find_outside_brackets(*list, separator)};

    list->start = item.end < list->end ? item.end + strlen(separator) : list->end;
    while (starts_with(item, " ") || starts_with(item, "&")) {
        item.start++;
    }
    /* Nsight gives a function template's return type, even where it only holds a lambda. */
    item.start += starts_with(item, "void ") ? strlen("void ") : 0;
    return item;
}

static struct span inside(struct span span, const char *opening, const char *closing)
{
    const char *start = find_outside_brackets(span, opening);

    if (start == span.end) {
        return (struct span){start, start};
    }
    return (struct span){start + 1,
                         find_outside_brackets((struct span){start + 1, span.end}, closing)};
}

static struct scope take_scope(struct span *name)
{
    struct span whole = take_item(name, "::");
    struct scope scope = {whole, inside(whole, "<", ">"), inside(whole, "(", ")")};
    const char *angle = find_outside_brackets(whole, "<");
    const char *round = find_outside_brackets(whole, "(");

    scope.name.end = angle < round ? angle : round;
    return scope;
}

/* As GCC's demangler, Nsight and clang write one. */
static bool is_lambda(struct scope scope)
{
    return starts_with(scope.name, "{lambda") || starts_with(scope.name, "[lambda") ||
           starts_with(scope.name, "$_");
}

/* The scopes up to the first lambda. An operator() goes by its class's name. */
static struct kernel_subject subject_named(struct pool *pool, struct span name)
{
    struct kernel_subject subject = {.arguments = "", .position = ""};

    for (int depth = 0; !is_empty(name) && depth < MAX_DEPTH; depth++) {
        struct scope scope = take_scope(&name);
        const char *plain = text_of(pool, scope.name);
        if (is_lambda(scope)) {
            break;
        }
        if (plain[0] != '\0' && !text_equals(plain, "operator") &&
            !text_equals(plain, "operator ")) {
            subject.plain = plain;
            subject.qualified =
                subject.qualified ? pool_format(pool, "%s::%s", subject.qualified, plain) : plain;
        }
    }
    return subject;
}

static const char *lambda_number(struct pool *pool, struct span lambda)
{
    while (!is_empty(lambda) && !strchr(DIGITS, lambda.end[-1])) {
        lambda.end--;
    }
    const char *start = lambda.end;
    while (start > lambda.start && strchr(DIGITS, start[-1])) {
        start--;
    }
    return pool_format(pool, "#%s", text_of(pool, (struct span){start, lambda.end}));
}

/* Empty if the name is no lambda's. */
static const char *lambda_position(struct pool *pool, struct span name)
{
    const char *numbers = "";
    struct span parameters = {name.start, name.start};

    for (int depth = 0; !is_empty(name) && depth < MAX_DEPTH; depth++) {
        struct scope scope = take_scope(&name);
        if (is_lambda(scope)) {
            /* Nested lambdas are how macros dispatch on a type, which says more than a number. */
            if (numbers[0] != '\0') {
                parameters = inside((struct span){scope.name.start + 1, scope.name.end}, "(", ")");
            }
            numbers = pool_format(pool, "%s %s", numbers, lambda_number(pool, scope.name));
        }
    }
    return pool_format(pool, "%s%s", text_of(pool, parameters), numbers);
}

/* A test of one of the names in a kernel's template arguments. If it passes, it sets `found`. */
typedef bool name_test(struct pool *pool, struct span name, struct kernel_subject *found);

struct search {
    struct pool *pool;
    name_test *test;
    /* Whether a name's template arguments are tried before the name itself. */
    bool innermost_first;
    struct kernel_subject found;
};

static bool search_arguments(struct search *search, struct span name, int depth)
{
    while (!is_empty(name) && depth < MAX_DEPTH) {
        struct span arguments = take_scope(&name).arguments;
        while (!is_empty(arguments)) {
            struct span argument = take_item(&arguments, ",");
            if ((search->innermost_first && search_arguments(search, argument, depth + 1)) ||
                search->test(search->pool, argument, &search->found) ||
                (!search->innermost_first && search_arguments(search, argument, depth + 1))) {
                return true;
            }
        }
    }
    return false;
}

/* In host code, nvcc names a device lambda by "__nv_dl_tag<type, &holder, number>". */
static bool is_lambda_tag(struct pool *pool, struct span name, struct kernel_subject *found)
{
    struct span arguments = take_scope(&name).arguments;

    take_item(&arguments, ",");
    struct span holder = take_item(&arguments, ",");
    *found = subject_named(pool, starts_with(holder, "(") ? inside(holder, "(", ")") : holder);
    found->position = lambda_number(pool, arguments);
    return found->plain != NULL;
}

static bool holds_lambda(struct pool *pool, struct span name, struct kernel_subject *found)
{
    if (starts_with(name, "__nv_dl_tag<")) {
        return is_lambda_tag(pool, name, found);
    }
    *found = subject_named(pool, name);
    found->position = lambda_position(pool, name);
    return found->plain && found->position[0] != '\0';
}

static bool is_called_functor(struct pool *pool, struct span name, struct kernel_subject *found)
{
    *found = subject_named(pool, name);
    return text_matches(found->plain, "*[Ff]unctor*") || text_matches(found->plain, "*Ops");
}

static bool is_foreign_class(struct pool *pool, struct span name, struct kernel_subject *found)
{
    *found = subject_named(pool, name);
    return text_matches(found->qualified, "[A-Za-z_]*") &&
           !text_matches(found->qualified,
                         "@(Kokkos::|cutlass::|cute::|std::|flash::enable_|unsigned|long)*") &&
           !text_matches(found->qualified,
                         "@(true|false|void|bool|char|short|int|float|double|__half)?([ *]*)");
}

/* Libraries' kernels that only apply a functor, and how to know that among their arguments. */
static const struct {
    const char *kernels;
    name_test *test;
    bool innermost_first;
} generic_kernels[] = {
    {"Kokkos::Impl::*_launch_*", is_foreign_class, false},
    {"cutlass::@(Kernel|Kernel2|device_kernel)", is_foreign_class, false},
    {"@(at|thrust|cub|Kokkos)::*", is_called_functor, true},
};

/* How compilers name a directive's kernel: a prefix, the function's symbol, a mark, a number. */
static const struct {
    const char *pattern;
    /* The symbol begins after this many underscores. */
    int underscores;
    const char *mark;
    const char *number_is;
} directive_kernels[] = {
    {"?*$_omp_fn$[0-9]*", 0, "$_omp_fn$", "#"},            /* GCC */
    {"?*_$ck_L[0-9]*", 0, "_$ck_L", "line_"},              /* Cray */
    {"__omp_offloading_*_*_?*_l[0-9]*", 6, "_l", "line_"}, /* clang */
    {"nvkernel_?*_F[0-9]*L[0-9]*", 1, "_F", "F"},          /* NVHPC's OpenMP */
    {"?*_[0-9]*_gpu?(__red)", 0, "_", "line_"},            /* NVHPC's OpenACC */
};

/* The last place at which the mark is followed by a digit, or NULL. */
static const char *find_mark(const char *text, const char *mark)
{
    const char *last = NULL;

    for (; (text = strstr(text, mark)) != NULL; text++) {
        last = strspn(text + strlen(mark), DIGITS) > 0 ? text : last;
    }
    return last;
}

static bool is_directive(struct pool *pool, const char *kernel, struct kernel_subject *found)
{
    for (size_t i = 0; i < COUNT_OF(directive_kernels); i++) {
        if (!text_matches(kernel, directive_kernels[i].pattern)) {
            continue;
        }
        const char *symbol = kernel;
        for (int skipped = 0; skipped < directive_kernels[i].underscores; symbol++) {
            skipped += *symbol == '_';
        }
        const char *mark = find_mark(symbol, directive_kernels[i].mark);
        if (!mark) {
            continue;
        }
        /* PTX has a $ for each dot of a symbol such as f.constprop.0. */
        const char *dollar = strchr(symbol, '$');
        const char *function = name_of_function(
            pool, text_of(pool, (struct span){symbol, dollar && dollar < mark ? dollar : mark}));
        const char *number = mark + strlen(directive_kernels[i].mark);
        *found = subject_named(pool, (struct span){function, function + strlen(function)});
        found->position = pool_format(pool, "%s%.*s", directive_kernels[i].number_is,
                                      (int)strcspn(number, "_"), number);
        return found->plain != NULL;
    }
    return false;
}

static const char *own_arguments(struct pool *pool, struct span name)
{
    struct span arguments = {name.end, name.end};

    while (!is_empty(name)) {
        arguments = take_scope(&name).arguments;
    }
    while (!is_empty(arguments) && arguments.end[-1] == ' ') {
        arguments.end--;
    }
    return is_empty(arguments) ? "" : pool_format(pool, "<%s>", text_of(pool, arguments));
}

struct kernel_subject kernel_subject_of(struct pool *pool, const char *kernel)
{
    struct span name = {kernel, kernel + strlen(kernel)};
    struct search search = {.pool = pool, .test = holds_lambda, .innermost_first = true};

    if (is_directive(pool, kernel, &search.found)) {
        return search.found;
    }
    struct kernel_subject own = subject_named(pool, name);
    bool has_lambda = search_arguments(&search, name, 0);
    struct kernel_subject holder = search.found;
    /* PyTorch wraps a functor in a lambda of its own. */
    if (has_lambda && !text_matches(holder.qualified, "at::native::gpu_kernel_impl*")) {
        return holder;
    }
    for (size_t i = 0; i < COUNT_OF(generic_kernels); i++) {
        search.test = generic_kernels[i].test;
        search.innermost_first = generic_kernels[i].innermost_first;
        if (text_matches(own.qualified, generic_kernels[i].kernels) &&
            search_arguments(&search, name, 0)) {
            return search.found;
        }
    }
    if (has_lambda) {
        return holder;
    }
    if (!own.plain) {
        return (struct kernel_subject){kernel, kernel, "", ""};
    }
    own.arguments = own_arguments(pool, name);
    return own;
}
