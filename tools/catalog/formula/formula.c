#include "tools/catalog/formula/formula.h"

#include "tools/catalog/formula/steps.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SMALL_FORMULA_STEPS = 64
};

void formula_free(struct formula *formula)
{
    if (formula) {
        free(formula->steps.items);
        free(formula->first_uses.items);
        pool_free(&formula->pool);
        free(formula);
    }
}

size_t formula_name_count(const struct formula *formula)
{
    return formula->first_uses.count;
}

const char *formula_name(const struct formula *formula, size_t position)
{
    return formula->first_uses.items[position].name;
}

size_t formula_name_position(const struct formula *formula, size_t position)
{
    return formula->first_uses.items[position].offset + 1;
}

char *formula_with_braces(const struct formula *formula, const char *text, struct pool *pool)
{
    char *braced = NULL;
    size_t length = 0;
    FILE *stream = memory_or_die(open_memstream(&braced, &length));
    size_t copied = 0;

    for (size_t i = 0; i < formula->steps.count; i++) {
        const struct step *step = &formula->steps.items[i];
        if (step->kind == STEP_NAME && step->use.is_ambiguous) {
            fwrite(text + copied, 1, step->use.offset - copied, stream);
            fputs(lexer_spell_name(pool, step->use.name), stream);
            copied = step->use.offset + step->use.length;
        }
    }
    fputs(text + copied, stream);
    fclose(stream);
    return pool_adopt(pool, braced);
}

static double combine(enum step_kind kind, double left, double right)
{
    switch (kind) {
    case STEP_ADD:
        return left + right;
    case STEP_SUBTRACT:
        return left - right;
    case STEP_MULTIPLY:
        return left * right;
    case STEP_DIVIDE:
        return right == 0 ? NAN : left / right;
    case STEP_LESS:
        return left < right ? 1 : 0;
    case STEP_GREATER:
        return left > right ? 1 : 0;
    case STEP_MIN:
        return fmin(left, right);
    default:
        return fmax(left, right);
    }
}

/* Leaves the value at the bottom of the stack. */
static bool run_steps(const struct formula *formula, formula_lookup *lookup, void *context,
                      double *stack)
{
    size_t height = 0;
    size_t next = 0;

    while (next < formula->steps.count) {
        const struct step *step = &formula->steps.items[next++];
        switch (step->kind) {
        case STEP_JUMP:
            next = step->jump_target;
            continue;
        case STEP_JUMP_IF_ZERO:
            height--;
            next = stack[height] == 0 ? step->jump_target : next;
            continue;
        case STEP_NUMBER:
            stack[height++] = step->number;
            break;
        case STEP_NAME:
            if (!lookup(step->use.name, context, &stack[height++])) {
                return false;
            }
            break;
        case STEP_NEGATE:
            /* Unlike a change of sign, this never gives -0. */
            stack[height - 1] = 0 - stack[height - 1];
            break;
        default:
            height--;
            stack[height - 1] = combine(step->kind, stack[height - 1], stack[height]);
        }
        if (!isfinite(stack[height - 1])) {
            return false;
        }
    }
    return true;
}

bool formula_evaluate(const struct formula *formula, formula_lookup *lookup, void *context,
                      double *value)
{
    double small_stack[SMALL_FORMULA_STEPS] = {0};
    bool is_small = formula->steps.count <= SMALL_FORMULA_STEPS;
    double *stack = is_small ? small_stack : memory_allocate(formula->steps.count, sizeof *stack);
    bool known = run_steps(formula, lookup, context, stack);

    if (known) {
        *value = stack[0];
    }
    if (!is_small) {
        free(stack);
    }
    return known;
}
