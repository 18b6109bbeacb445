#include "tools/catalog/formula/formula.h"
#include "tools/catalog/formula/steps.h"
#include "tools/support/interner.h"
#include "tools/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(FORMULA_MAX_DEPTH == 200, "parse_nested's message names the limit");

struct parser {
    struct lexer lexer;
    unsigned depth;
    formula_name_test *is_known;
    void *context;
    struct interner names;
    struct formula *formula;
    struct formula_error *error;
};

static bool parse_comparison(struct parser *parser);
static bool parse_operand(struct parser *parser);

static bool fail(struct parser *parser, const char *message)
{
    parser->error->position = lexer_position(&parser->lexer);
    parser->error->message = message;
    return false;
}

static bool emit(struct parser *parser, struct step step)
{
    *LIST_PUSH(parser->formula->steps) = step;
    return true;
}

static bool emit_operator(struct parser *parser, enum step_kind kind)
{
    return emit(parser, (struct step){.kind = kind});
}

/* Also steps over the `length` bytes that spell the name. */
static bool emit_name(struct parser *parser, struct name_use use)
{
    struct formula *formula = parser->formula;

    use.offset = (size_t)(parser->lexer.next - parser->lexer.text);
    parser->lexer.next += use.length;
    if (interner_number(&parser->names, use.name) == formula->first_uses.count) {
        *LIST_PUSH(formula->first_uses) = use;
    }
    return emit(parser, (struct step){.kind = STEP_NAME, .use = use});
}

static bool parse_number(struct parser *parser)
{
    double number = 0;
    size_t length = lexer_number_length(parser->lexer.next, &number);

    if (length == 0 || strspn(parser->lexer.next + length, FORMULA_NAME_CHARACTERS) > 0) {
        return fail(parser, "malformed number");
    }
    if (!isfinite(number)) {
        return fail(parser, "the number is too large");
    }
    parser->lexer.next += length;
    return emit(parser, (struct step){.kind = STEP_NUMBER, .number = number});
}

static bool parse_quoted_name(struct parser *parser)
{
    const char *name = parser->lexer.next + 1;
    size_t length = strcspn(name, "{}");

    if (name[length] != '}') {
        return fail(parser, "this brace is not closed");
    }
    if (length == 0) {
        return fail(parser, "the name is empty");
    }
    name = pool_adopt(&parser->formula->pool, strndup(name, length));
    return emit_name(parser, (struct name_use){.name = name, .length = length + 2});
}

/* Steps over the character that opens a level, and parses what is inside. */
static bool parse_nested(struct parser *parser, bool (*parse)(struct parser *))
{
    if (parser->depth == FORMULA_MAX_DEPTH) {
        return fail(parser, "the formula is nested too deeply: the limit is 200 levels");
    }
    parser->lexer.next++;
    parser->depth++;
    bool parsed = parse(parser);
    parser->depth--;
    return parsed;
}

/* Begins at the opening parenthesis. */
static bool parse_arguments(struct parser *parser, enum step_kind function)
{
    if (!parse_nested(parser, parse_comparison)) {
        return false;
    }
    if (lexer_peek(&parser->lexer) != ',') {
        return fail(parser, "expected a comma and a second argument");
    }
    while (lexer_peek(&parser->lexer) == ',') {
        if (!parse_nested(parser, parse_comparison)) {
            return false;
        }
        emit_operator(parser, function);
    }
    return lexer_take(&parser->lexer, ")") ||
           fail(parser, "expected a comma or a closing parenthesis");
}

/* Begins at the comma before the branch. The jump leads past it, and past `extra_steps` more. */
static bool parse_branch(struct parser *parser, enum step_kind jump, size_t extra_steps)
{
    struct formula *formula = parser->formula;
    size_t jump_step = formula->steps.count;

    if (lexer_peek(&parser->lexer) != ',') {
        return fail(parser, "expected a comma: if takes a condition and two values");
    }
    emit_operator(parser, jump);
    if (!parse_nested(parser, parse_comparison)) {
        return false;
    }
    formula->steps.items[jump_step].jump_target = formula->steps.count + extra_steps;
    return true;
}

/* Begins at the opening parenthesis. */
static bool parse_if(struct parser *parser)
{
    if (!parse_nested(parser, parse_comparison) || !parse_branch(parser, STEP_JUMP_IF_ZERO, 1) ||
        !parse_branch(parser, STEP_JUMP, 0)) {
        return false;
    }
    return lexer_take(&parser->lexer, ")") || fail(parser, "expected a closing parenthesis");
}

static bool parse_call(struct parser *parser, const char *function, const char *parenthesis)
{
    bool is_min = text_equals(function, "min");
    bool is_if = text_equals(function, "if");

    if (!is_min && !is_if && !text_equals(function, "max")) {
        return fail(parser, "the only functions are min, max and if");
    }
    parser->lexer.next = parenthesis;
    return is_if ? parse_if(parser) : parse_arguments(parser, is_min ? STEP_MIN : STEP_MAX);
}

static bool parse_name_or_call(struct parser *parser)
{
    const char *start = parser->lexer.next;
    struct name_use use = {0};

    if (parser->is_known) {
        use.length = lexer_hyphenated_length(start, parser->is_known, parser->context);
        use.is_ambiguous = use.length > 0;
    }
    if (!use.is_ambiguous) {
        use.length = lexer_name_length(start, LEXER_OURS);
    }
    const char *end = start + use.length;
    if (text_equals(end, "\\")) {
        parser->lexer.next = end;
        return fail(parser, "expected a character after the backslash");
    }
    use.name = lexer_unescape(&parser->formula->pool, start, use.length);
    end += strspn(end, FORMULA_SPACES);
    return *end == '(' ? parse_call(parser, use.name, end) : emit_name(parser, use);
}

static bool parse_operand(struct parser *parser)
{
    char first = lexer_peek(&parser->lexer);

    if (first == '-') {
        return parse_nested(parser, parse_operand) && emit_operator(parser, STEP_NEGATE);
    }
    if (first == '(') {
        return parse_nested(parser, parse_comparison) &&
               (lexer_take(&parser->lexer, ")") || fail(parser, "expected a closing parenthesis"));
    }
    if (first == '{') {
        return parse_quoted_name(parser);
    }
    if (first != '\0' && strchr(FORMULA_DIGITS ".", first)) {
        return parse_number(parser);
    }
    if (first != '\0' && strchr(FORMULA_NAME_STARTS "\\", first)) {
        return parse_name_or_call(parser);
    }
    return fail(parser, "expected a number, a name or a parenthesis");
}

static bool parse_level(struct parser *parser, size_t level)
{
    /* Loosest first. */
    static const struct {
        const char *symbols;
        enum step_kind kinds[2];
    } levels[] = {
        {"<>", {STEP_LESS, STEP_GREATER}},
        {"+-", {STEP_ADD, STEP_SUBTRACT}},
        {"*/", {STEP_MULTIPLY, STEP_DIVIDE}},
    };

    if (level == COUNT_OF(levels)) {
        return parse_operand(parser);
    }
    bool parsed = parse_level(parser, level + 1);
    for (char symbol; parsed && (symbol = lexer_take(&parser->lexer, levels[level].symbols));) {
        parsed = parse_level(parser, level + 1) &&
                 emit_operator(parser, levels[level].kinds[symbol == levels[level].symbols[1]]);
    }
    return parsed;
}

static bool parse_comparison(struct parser *parser)
{
    return parse_level(parser, 0);
}

struct formula *formula_parse_among(const char *text, formula_name_test *is_known, void *context,
                                    struct formula_error *error)
{
    struct formula *formula = memory_allocate(1, sizeof *formula);
    struct parser parser = {
        .lexer = {text, text},
        .is_known = is_known,
        .context = context,
        .formula = formula,
        .error = error,
    };
    bool parsed = parse_comparison(&parser);

    if (parsed && lexer_peek(&parser.lexer) != '\0') {
        parsed = fail(&parser, "expected an operator");
    }
    interner_free(&parser.names);
    if (!parsed) {
        formula_free(formula);
        return NULL;
    }
    return formula;
}

struct formula *formula_parse(const char *text, struct formula_error *error)
{
    return formula_parse_among(text, NULL, NULL, error);
}
