#include "tools/resolve/places.h"

#include "tools/resolve/module_files.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The kernel adds this to the path of a file that was removed while mapped. */
#define DELETED_SUFFIX " (deleted)"

static const struct profile_frame blank_frame = {
    .line = MISSING,
    .function_line = MISSING,
    .offset = MISSING,
};

static struct code_module *new_module(struct places *places, const struct record_module *record)
{
    struct code_module *module = pool_allocate(&places->pool, 1, sizeof *module);
    char *path = pool_copy(&places->pool, recording_text(places->recording, record->path));

    if (text_ends_with(path, DELETED_SUFFIX)) {
        path[strlen(path) - strlen(DELETED_SUFFIX)] = '\0';
    }
    module->record = record;
    module->path = path;
    module->name = text_as_utf8(places->texts, basename(path));
    module->owner = owner_of_module(module->name);
    *LIST_PUSH(places->modules) = module;
    return module;
}

static struct code_module *module_like(struct places *places, const struct record_module *record)
{
    for (size_t i = 0; i < places->modules.count; i++) {
        if (modules_are_one_build(places->recording, places->modules.items[i]->record, record)) {
            return places->modules.items[i];
        }
    }
    return new_module(places, record);
}

static struct code_module *find_module(struct places *places, record_ref ref)
{
    struct index_key key = {ref, 0};
    struct code_module *module = memo_find(&places->modules_by_record, key);

    return module ? module
                  : memo_keep(&places->modules_by_record, key,
                              module_like(places, recording_record(places->recording, ref)));
}

static void open_module(const struct places *places, struct code_module *module)
{
    bool is_users = module->owner == OWNER_USER;

    module->opened = true;
    if (module->path[0] != '/') {
        return;
    }
    module->binary =
        module_open(places->recording, module->record, module->path, is_users, &module->is_partial);
    module->debug_info = module->binary && is_users ? debug_info_open(module->binary) : NULL;
}

static const char *name_without_symbol(struct places *places, const struct place *place)
{
    const struct record_frame *main_frame = places->main_frame;

    if (main_frame && main_frame->module && main_frame->address == place->function_start &&
        find_module(places, main_frame->module) == place->module) {
        return "main";
    }
    return pool_format(&places->pool, "%s+0x%" PRIx64, place->module->name, place->function_start);
}

static const char *choose_name(struct places *places, const struct place *place,
                               const struct source_scope *source, const char *symbol)
{
    /* Outside a module, a Fortran symbol is its name with an underscore, or just MAIN__. */
    if (source->name && (!symbol || source->is_qualified ||
                         (source->is_fortran && !text_contains(symbol, "_MOD_")))) {
        return source->name;
    }
    return symbol ? binary_function_name(place->module->binary, &places->pool, symbol)
                  : name_without_symbol(places, place);
}

static int64_t line_or_missing(int64_t line)
{
    return line > 0 ? line : MISSING;
}

static struct scope new_function(struct places *places, const struct place *place,
                                 const struct source_scope *source, const char *symbol,
                                 bool needs_distinction)
{
    const char *name = choose_name(places, place, source, symbol);
    struct scope scope = {
        .frame = blank_frame,
        .symbol = symbol,
        .owner = place->module->owner,
        .module = place->module,
        .number = MISSING,
    };

    if (scope.owner == OWNER_USER) {
        scope.owner = owner_of_function(name, source->file);
    }
    if (scope.owner == OWNER_USER && needs_distinction) {
        name = binary_distinct_name(place->module->binary, &places->pool, place->address, name);
    }
    scope.frame.function = text_as_utf8(places->texts, name);
    scope.frame.file = text_as_utf8(places->texts, source->file);
    scope.frame.module = place->module->name;
    scope.frame.outlined = text_contains(symbol, "._omp_fn.");
    scope.frame.unnamed = !symbol && !source->file;
    return scope;
}

/* What a function's places in one file have in common, which is slow to work out. */
static struct scope function_in_file(struct places *places, const struct place *place,
                                     const struct source_scope *source, const char *symbol,
                                     bool inlined)
{
    bool needs_distinction = symbol && !inlined && source->function_line == 0;

    interner_add_number(&places->function_keys, (intptr_t)place->module);
    interner_add_text(&places->function_keys, symbol);
    interner_add_text(&places->function_keys, source->name);
    interner_add_text(&places->function_keys, source->file);
    interner_add_number(&places->function_keys, source->is_qualified);
    interner_add_number(&places->function_keys, source->is_fortran);
    interner_add_number(&places->function_keys, (symbol || source->name) && !needs_distinction
                                                    ? 0
                                                    : (int64_t)place->function_start);
    size_t number = interner_finish_key(&places->function_keys);

    if (number == places->functions.count) {
        struct scope function = new_function(places, place, source, symbol, needs_distinction);
        *LIST_PUSH(places->functions) = function;
    }
    return places->functions.items[number];
}

static struct scope make_scope(struct places *places, const struct place *place,
                               const struct source_scope *source, const char *symbol, bool inlined)
{
    const struct code_module *module = place->module;
    struct scope scope = function_in_file(places, place, source, symbol, inlined);

    scope.frame.line = line_or_missing(source->line);
    scope.frame.function_line = line_or_missing(source->function_line);
    scope.frame.inlined = inlined;
    if (!source->file) {
        scope.frame.offset = (int64_t)((place->address - place->function_start) & INT64_MAX);
    }
    if (module->owner == OWNER_USER && module->binary &&
        binary_is_scaffolding(module->binary, place->address)) {
        scope.owner = OWNER_SYSTEM;
        scope.frame.owner = owner_name(scope.owner);
    }
    return scope;
}

/*
 * A linker may fold identical functions into one, which has the lines of only one of them. But an
 * alias such as MPI_Send for PMPI_Send is the better name.
 */
static const char *symbol_for_lines(const struct binary *binary, struct binary_function function,
                                    const struct source_scope *source)
{
    const char *described = source->linkage_name ? source->linkage_name : source->name;

    if (!function.symbol) {
        return source->linkage_name;
    }
    bool is_folded = described && !text_ends_with(described, function.symbol) &&
                     binary_has_function(binary, function.start, described);
    return is_folded ? described : function.symbol;
}

static void describe(struct places *places, struct place *place)
{
    struct code_module *module = place->module;
    struct binary_function function = {.start = place->address};
    struct source_scope sources[MAX_INLINE_DEPTH];

    if (!module->opened) {
        open_module(places, module);
    }
    bool is_bounded =
        module->binary && binary_find_function(module->binary, place->address, &function);
    size_t count =
        module->debug_info ? debug_info_scopes(module->debug_info, place->address, sources) : 0;
    if (count == 0) {
        sources[count++] = (struct source_scope){0};
    }
    place->function_start = function.start;
    place->scope_count = count;
    place->scopes = pool_allocate(&places->pool, count, sizeof *place->scopes);
    for (size_t i = 0; i < count; i++) {
        const char *symbol =
            i == 0 ? symbol_for_lines(module->binary, function, sources) : sources[i].linkage_name;
        place->scopes[i] = make_scope(places, place, &sources[i], symbol, i > 0);
        place->scopes[i].frame.unbounded = !is_bounded && !symbol && !sources[i].name;
    }
}

const char *places_flaw_of_module(const struct code_module *module)
{
    if (module->owner != OWNER_USER || !module->opened) {
        return NULL;
    }
    if (!module->binary) {
        return "is gone or has been rebuilt, so its functions have no names";
    }
    if (module->is_partial && !module->debug_info) {
        return "is gone or has been rebuilt, and there was room to keep its names but not its "
               "lines";
    }
    return module->debug_info && debug_info_lacks_split_units(module->debug_info)
               ? "has no line numbers where its .dwo files are missing; put them back, or beside it"
               : NULL;
}

struct scope *places_named_scope(struct places *places, const char *name, enum owner owner)
{
    struct scope *scope = pool_allocate(&places->pool, 1, sizeof *scope);

    *scope = (struct scope){.frame = blank_frame, .owner = owner, .number = MISSING};
    scope->frame.function = text_as_utf8(places->texts, name);
    scope->frame.owner = owner == OWNER_USER ? NULL : owner_name(owner);
    scope->frame.unnamed = true;
    return scope;
}

struct place *places_at(struct places *places, struct code_module *module, uint64_t address)
{
    struct place *place = memo_find(&places->known, MEMO_KEY(module, address));

    if (place) {
        return place;
    }
    place = pool_allocate(&places->pool, 1, sizeof *place);
    place->module = module;
    place->address = address;
    if (module) {
        describe(places, place);
    } else {
        place->scopes = places_named_scope(
            places, address == RECORDING_GAP_ADDRESS ? "[more frames]" : "[generated code]",
            OWNER_USER);
        place->scope_count = 1;
    }
    return memo_keep(&places->known, MEMO_KEY(module, address), place);
}

static struct place *symbolic_place(struct places *places,
                                    const struct record_symbolic_frame *record)
{
    const struct recording *recording = places->recording;
    struct index_key key = {(uint64_t)record->function << 32 | record->file, record->line};
    struct place *place = memo_find(&places->symbolic, key);

    if (place) {
        return place;
    }
    struct scope *scope = pool_allocate(&places->pool, 1, sizeof *scope);
    struct profile_frame *frame = &scope->frame;
    *scope = (struct scope){.frame = blank_frame, .number = MISSING};
    frame->function = text_as_utf8(places->texts, recording_text(recording, record->function));
    frame->file = text_as_utf8(places->texts, recording_text(recording, record->file));
    frame->module = text_as_utf8(places->texts, recording_text(recording, record->source));
    frame->function_line = line_or_missing(record->function_line);
    frame->line = line_or_missing(record->line);
    scope->owner = owner_of_function(frame->function, frame->file);

    place = pool_allocate(&places->pool, 1, sizeof *place);
    *place = (struct place){.scopes = scope, .scope_count = 1};
    return memo_keep(&places->symbolic, key, place);
}

struct place *places_of_frame(struct places *places, const struct record_frame *frame)
{
    const struct record_symbolic_frame *symbolic = recording_symbolic_frame(frame);

    if (symbolic) {
        return symbolic_place(places, symbolic);
    }
    return places_at(places, frame->module ? find_module(places, frame->module) : NULL,
                     frame->address);
}

void places_free(struct places *places)
{
    for (size_t i = 0; i < places->modules.count; i++) {
        debug_info_close(places->modules.items[i]->debug_info);
        binary_close(places->modules.items[i]->binary);
    }
    free(places->modules.items);
    memo_free(&places->modules_by_record);
    memo_free(&places->known);
    memo_free(&places->symbolic);
    free(places->functions.items);
    interner_free(&places->function_keys);
    pool_free(&places->pool);
}
