#include "tools/catalog/perf/perf_formula.h"

#include "tools/catalog/formula/formula.h"
#include "tools/catalog/perf/perf_codes.h"
#include "tools/catalog/perf/perf_terms.h"
#include "tools/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NANOSECONDS_PER_SECOND 1e9

/* What the names, literals and questions in an expression come to here. */
struct perf_meanings {
    struct perf_events *events;
    /* For the terms. */
    struct pool *pool;
    /* Why a has_event was false. */
    const char *absence;
    /* Whether an event was left to PAPI. */
    bool has_guesses;
};

/* Files for hybrid CPUs write cpu_core@NAME@ for NAME. */
static const char *without_core_pmu(struct pool *pool, const char *identifier)
{
    char *rest = pool_copy(pool, identifier);
    const char *pmu = strsep(&rest, "@");
    const char *name = strsep(&rest, "@");

    return rest && *rest == '\0' && perf_is_core_pmu(pmu) ? name : identifier;
}

/* For a topdown-* event: an expression, in perf's grammar, over ordinary counters. Or NULL. */
static const char *perf_meanings_equivalent(const struct perf_meanings *meanings, const char *name)
{
    static const char *const equivalents[][2] = {
        {"topdown-fe-bound", "IDQ_UOPS_NOT_DELIVERED.CORE"},
        {"topdown-be-bound", "TOPDOWN.BACKEND_BOUND_SLOTS"},
        {"topdown-retiring", "UOPS_RETIRED.SLOTS"},
        /* The remainder, since formulas take the sum of these four for the slots. */
        {"topdown-bad-spec", "TOPDOWN.SLOTS - IDQ_UOPS_NOT_DELIVERED.CORE"
                             " - TOPDOWN.BACKEND_BOUND_SLOTS - UOPS_RETIRED.SLOTS"},
        {"topdown-mem-bound", "TOPDOWN.MEMORY_BOUND_SLOTS"},
        {"topdown-br-mispredict", "TOPDOWN.BR_MISPREDICT_SLOTS"},
        {"topdown-heavy-ops", "UOPS_RETIRED.HEAVY"},
        /* Every core that has this pseudo-event and that counter is six slots wide. */
        {"topdown-fetch-lat", "6 * IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE"},
        {"slots", "TOPDOWN.SLOTS"},
    };
    const struct perf_entries *entries = meanings->events->entries;

    name = without_core_pmu(meanings->pool, name);
    if (perf_entries_metric(entries, name) || perf_entries_event(entries, name)) {
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(equivalents); i++) {
        if (strcasecmp(name, equivalents[i][0]) == 0) {
            return equivalents[i][1];
        }
    }
    return NULL;
}

static struct term divided(struct pool *pool, struct term term, double divisor)
{
    return divisor == 1 ? term : term_infix(pool, '/', term, term_number(pool, divisor));
}

/* A metric, an event or duration_time. */
static struct term perf_meanings_name(struct perf_meanings *meanings, const char *name)
{
    struct pool *pool = meanings->pool;
    const struct perf_metric *metric = perf_entries_metric(meanings->events->entries, name);

    if (metric) {
        /* Ours is scaled, but in perf other metrics get the value before ScaleUnit. */
        return divided(pool, term_name(pool, metric->name), metric->factor);
    }
    if (strcasecmp(name, "duration_time") == 0) {
        return divided(pool, term_name(pool, "duration_time"), NANOSECONDS_PER_SECOND);
    }
    struct perf_event event = perf_events_find(meanings->events, name);
    meanings->has_guesses = meanings->has_guesses || event.is_guess;
    return event.problem ? term_problem(pool, event.problem) : term_name(pool, event.name);
}

/* The name is without its #. */
static struct term perf_meanings_literal(struct perf_meanings *meanings, const char *name)
{
    struct pool *pool = meanings->pool;
    double value = 0;

    if (!perf_machine_literal(meanings->events->machine, name, &value)) {
        return term_problem(pool, pool_format(pool, "#%.40s is not known on this machine", name));
    }
    return term_number(pool, value);
}

static struct term perf_meanings_has_event(struct perf_meanings *meanings, const char *name)
{
    struct perf_event event = perf_events_find(meanings->events, name);

    if (event.is_guess) {
        return term_problem(meanings->pool, "has_event needs the CPU's event files");
    }
    if (event.problem) {
        meanings->absence = event.problem;
    }
    return term_number(meanings->pool, event.problem ? 0 : 1);
}

static struct term perf_meanings_source_count(struct perf_meanings *meanings, const char *name)
{
    struct perf_event event = perf_events_find(meanings->events, name);

    if (event.problem) {
        return term_problem(meanings->pool, event.problem);
    }
    /* What we can count at all comes from one PMU. */
    return term_number(meanings->pool, 1);
}

static struct term perf_meanings_is_model(struct perf_meanings *meanings, const char *model)
{
    const struct perf_machine *machine = meanings->events->machine;
    uint64_t midr = 0;

    if (machine->midr == 0 || !perf_codes_parse_number(model, &midr)) {
        return term_problem(meanings->pool, "strcmp_cpuid_str is known only on Arm's CPUs");
    }
    return term_number(meanings->pool, perf_machine_is_model(machine, midr));
}

/* Loosest first. */
static const char *const operator_levels[] = {"|", "^", "&", "<>", "+-", "*/%"};

struct parser {
    struct perf_meanings meanings;
    struct pool *pool;
    struct lexer lexer;
    unsigned depth;
    /* Unlike a term's problem, this counts even in a branch that is not taken. */
    const char *syntax_error;
};

static struct term parse_choice(struct parser *parser);
static struct term parse_whole(struct parser *parser);

static struct parser start_parser(struct perf_events *events, struct pool *pool, const char *text)
{
    struct perf_meanings meanings = {.events = events, .pool = pool};

    return (struct parser){.meanings = meanings, .pool = pool, .lexer = {text, text}};
}

/* Skips the rest of the text, which ends every loop. */
static struct term fail(struct parser *parser, const char *message)
{
    if (!parser->syntax_error) {
        parser->syntax_error = pool_format(parser->pool, "syntax error at position %zu: %s",
                                           lexer_position(&parser->lexer), message);
    }
    parser->lexer.next += strlen(parser->lexer.next);
    return term_problem(parser->pool, parser->syntax_error);
}

static void expect(struct parser *parser, const char *character)
{
    if (!lexer_take(&parser->lexer, character)) {
        fail(parser, pool_format(parser->pool, "expected '%s'", character));
    }
}

static const char *read_word(struct parser *parser)
{
    lexer_peek(&parser->lexer);
    size_t length = lexer_name_length(parser->lexer.next, LEXER_PERF);
    const char *word = lexer_unescape(parser->pool, parser->lexer.next, length);

    if (length == 0) {
        fail(parser, "expected a number, a name or a parenthesis");
    }
    parser->lexer.next += length;
    return word;
}

static bool take_keyword(struct parser *parser, const char *keyword)
{
    lexer_peek(&parser->lexer);
    if (lexer_name_length(parser->lexer.next, LEXER_PERF) != strlen(keyword) ||
        !text_starts_with(parser->lexer.next, keyword)) {
        return false;
    }
    parser->lexer.next += strlen(keyword);
    return true;
}

static struct term parse_nested(struct parser *parser, struct term (*parse)(struct parser *))
{
    if (parser->depth == FORMULA_MAX_DEPTH) {
        return fail(parser, pool_format(parser->pool, "nested past %d levels", FORMULA_MAX_DEPTH));
    }
    parser->depth++;
    struct term term = parse(parser);
    parser->depth--;
    return term;
}

static struct term translate_name(struct parser *parser, const char *name)
{
    const char *text = perf_meanings_equivalent(&parser->meanings, name);

    if (!text) {
        return perf_meanings_name(&parser->meanings, name);
    }
    struct parser inner = start_parser(parser->meanings.events, parser->pool, text);
    struct term term = parse_whole(&inner);
    if (term.problem || inner.meanings.has_guesses) {
        const char *reason = "has no raw code, and the files define no equivalent";
        return term_problem(parser->pool, pool_format(parser->pool, "%s %s", name, reason));
    }
    return term;
}

static struct term parse_question(struct parser *parser,
                                  struct term (*answer)(struct perf_meanings *, const char *))
{
    expect(parser, "(");
    const char *argument = read_word(parser);
    expect(parser, ")");
    return answer(&parser->meanings, argument);
}

static struct term parse_pair(struct parser *parser, const char *function)
{
    expect(parser, "(");
    struct term left = parse_nested(parser, parse_choice);
    expect(parser, ",");
    struct term right = parse_nested(parser, parse_choice);
    expect(parser, ")");

    if (text_equals(function, "d_ratio")) {
        return term_infix(parser->pool, '/', left, right);
    }
    return term_extreme(parser->pool, text_equals(function, "min"), left, right);
}

static struct term parse_word(struct parser *parser)
{
    const char *start = parser->lexer.next;
    const char *word = read_word(parser);

    if (text_equals(word, "min") || text_equals(word, "max") || text_equals(word, "d_ratio")) {
        return parse_pair(parser, word);
    }
    if (text_equals(word, "has_event")) {
        return parse_question(parser, perf_meanings_has_event);
    }
    if (text_equals(word, "source_count")) {
        return parse_question(parser, perf_meanings_source_count);
    }
    if (text_equals(word, "strcmp_cpuid_str")) {
        return parse_question(parser, perf_meanings_is_model);
    }
    if (text_equals(word, "if") || text_equals(word, "else") || lexer_peek(&parser->lexer) == '(') {
        parser->lexer.next = start;
        return fail(parser, "a misplaced keyword or an unknown function");
    }
    return text_equals(word, "NaN") ? term_number(parser->pool, NAN) : translate_name(parser, word);
}

/* A name may begin with a digit, so the longer reading wins. */
static bool take_number(struct parser *parser, double *number)
{
    size_t length = lexer_number_length(parser->lexer.next, number);

    if (length == 0 || length < lexer_name_length(parser->lexer.next, LEXER_PERF)) {
        return false;
    }
    parser->lexer.next += length;
    return true;
}

static struct term parse_operand(struct parser *parser)
{
    double number = 0;

    if (lexer_take(&parser->lexer, "-")) {
        return term_negate(parser->pool, parse_nested(parser, parse_operand));
    }
    if (lexer_take(&parser->lexer, "(")) {
        struct term term = parse_nested(parser, parse_choice);
        expect(parser, ")");
        return term;
    }
    if (lexer_take(&parser->lexer, "#")) {
        return perf_meanings_literal(&parser->meanings, read_word(parser));
    }
    return take_number(parser, &number) ? term_number(parser->pool, number) : parse_word(parser);
}

static struct term parse_level(struct parser *parser, size_t level)
{
    if (level == COUNT_OF(operator_levels)) {
        return parse_operand(parser);
    }
    struct term term = parse_level(parser, level + 1);
    for (char symbol; (symbol = lexer_take(&parser->lexer, operator_levels[level]));) {
        term = term_infix(parser->pool, symbol, term, parse_level(parser, level + 1));
    }
    return term;
}

static struct term parse_choice(struct parser *parser)
{
    struct term then = parse_level(parser, 0);

    if (!take_keyword(parser, "if")) {
        return then;
    }
    struct term condition = parse_level(parser, 0);
    if (!take_keyword(parser, "else")) {
        return fail(parser, "expected else");
    }
    return term_choice(parser->pool, condition, then, parse_nested(parser, parse_choice));
}

static struct term parse_whole(struct parser *parser)
{
    struct term term = parse_choice(parser);

    return lexer_peek(&parser->lexer) != '\0' || parser->syntax_error
               ? fail(parser, "expected an operator")
               : term;
}

void perf_formula_translate(struct perf_events *events, struct perf_metric *metric)
{
    /* The pieces are many, and only the finished text is kept. */
    struct pool pool = {0};
    const char *text = perf_entry_text(metric->entry, "MetricExpr");
    struct parser parser = start_parser(events, &pool, text);
    struct term term = parse_whole(&parser);

    if (metric->factor != 1) {
        term = term_infix(&pool, '*', term, term_number(&pool, metric->factor));
    }
    /* "x if has_event(x) else 0" would report a zero that nobody counted. */
    const char *problem = term.is_constant ? parser.meanings.absence : term.problem;
    metric->problem = pool_copy(&events->entries->pool, problem);
    metric->formula = term_text(&events->entries->pool, term);
    pool_free(&pool);
}
