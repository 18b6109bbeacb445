#include "preload/thread/call_tree.h"

#include "preload/state/module_records.h"
#include "preload/state/notes.h"
#include "preload/unwind/modules.h"
#include "preload/unwind/rules.h"

#include <string.h>

#define MORE_NAMES "(more names)"

enum {
    MAX_NAMES_AT_A_SITE = 20000,
    /* A script may make up new functions for ever. */
    MAX_SYMBOLIC_TEXTS = 20000,
    /* Irregular recursion makes new paths for ever. From so many records, a thread folds it. */
    RECORDS_BEFORE_FOLDING = 16000,
    /* Past either of these, paths that may be shortened keep only their two ends. */
    RECORDS_BEFORE_SHORTENING = 56000,
    RECORDING_BYTES_BEFORE_SHORTENING = 64 << 20,
    INNERMOST_FRAMES = 4,
    /* About four of them are libc's and ours. */
    OUTERMOST_FRAMES = 8,
};

static const struct operation more_names = {.name = MORE_NAMES, .id = 1, .kind = CALL_REGION};

static record_ref publish(struct index *known, struct index_key key, void *record,
                          enum record_type type)
{
    record_ref ref = recording_publish(record, type);

    return index_insert(known, key, ref) ? ref : 0;
}

static record_ref add_frame(struct index *records, record_ref parent, struct walk_frame frame)
{
    record_ref module = module_records_add(frame.module);
    /* Generated code has no lasting addresses, so all of it counts as one place. */
    uint64_t address = module ? frame.pc - modules_get(frame.module)->bias : 0;
    address = frame.is_gap ? RECORDING_GAP_ADDRESS : address;
    struct index_key key = {(uint64_t)parent << 32 | module | KEY_FRAME, address};
    record_ref known = index_find(records, key);
    struct record_frame *record = known ? NULL : recording_append(sizeof *record);

    if (!record) {
        return known;
    }
    record->parent = parent;
    record->module = module;
    record->address = address;
    return publish(records, key, record, RECORD_FRAME);
}

/* 0 if the thread has too many already, or the recording is full. */
static record_ref intern_text(struct thread_state *thread, const char *text)
{
    struct index_key key = {index_hash_text(text), 0};
    record_ref known = index_find(&thread->texts, key);

    if (known) {
        return known;
    }
    if (thread->texts.count >= MAX_SYMBOLIC_TEXTS) {
        NOTE_ONCE("past a thread's first %d names, a script's functions count as [generated code]",
                  MAX_SYMBOLIC_TEXTS);
        return 0;
    }
    record_ref added = recording_add_text(TEXT_NAME, text);
    return added && index_insert(&thread->texts, key, added) ? added : 0;
}

/* It goes by its description, so code that is compiled again and again adds no records. */
static record_ref add_symbolic_frame(struct thread_state *thread, record_ref parent,
                                     const struct symbolic_frame *frame)
{
    struct symbolic_description description = {0};

    frame_source->describe(frame, &description);
    description.function[SYMBOLIC_NAME_BYTES - 1] = '\0';
    description.file[SYMBOLIC_FILE_BYTES - 1] = '\0';
    record_ref source = intern_text(thread, frame_source->name);
    record_ref function = description.function[0] ? intern_text(thread, description.function) : 0;
    record_ref file = description.file[0] ? intern_text(thread, description.file) : 0;
    if (!source || !function || (description.file[0] && !file)) {
        return add_frame(&thread->records, parent, (struct walk_frame){0});
    }
    struct index_key key = {(uint64_t)parent << 32 | function | KEY_FRAME,
                            (uint64_t)file << 32 | description.line};
    record_ref known = index_find(&thread->records, key);
    struct record_symbolic_frame *record = known ? NULL : recording_append(sizeof *record);
    if (!record) {
        return known;
    }
    record->frame.parent = parent;
    record->source = source;
    record->function = function;
    record->file = file;
    record->function_line = description.function_line;
    record->line = description.line;
    return publish(&thread->records, key, record, RECORD_FRAME);
}

record_ref call_tree_add_path(struct thread_state *thread, const struct walk_frame *frames,
                              uint32_t frame_count)
{
    record_ref path = 0;

    while (frame_count > 0) {
        struct walk_frame frame = frames[--frame_count];
        path = frame.symbolic ? add_symbolic_frame(
                                    thread, path, &thread->walk.symbolic_frames[frame.symbolic - 1])
                              : add_frame(&thread->records, path, frame);
        if (path == 0) {
            break;
        }
    }
    return path;
}

/*
 * Keeps the innermost frame at each instruction, so every function is still on the path. The path's
 * last instruction may stay twice, by which the tool knows a recursive call.
 */
static void fold_recursion(struct walk *walk)
{
    uint32_t kept = 0;

    for (uint32_t next = 0; next < walk->frame_count; next++) {
        uint32_t earlier = next > 0;
        while (earlier < kept && walk->frames[earlier].pc != walk->frames[next].pc) {
            earlier++;
        }
        if (earlier == kept) {
            walk->frames[kept++] = walk->frames[next];
        }
    }
    walk->frame_count = kept;
}

static void shorten(struct walk *walk)
{
    if (walk->frame_count > INNERMOST_FRAMES + 2 + OUTERMOST_FRAMES) {
        uint32_t outer = walk->frame_count - OUTERMOST_FRAMES;
        uint32_t kept = INNERMOST_FRAMES + 1;
        NOTE_ONCE("too many distinct call paths: later samples and wrapped calls keep only the "
                  "ends of theirs, so the functions in between have too little total time");
        for (uint32_t next = INNERMOST_FRAMES; next < outer; next++) {
            if (walk->frames[next].pc == walk->frames[0].pc && kept == INNERMOST_FRAMES + 1) {
                walk->frames[kept++] = walk->frames[0];
            }
        }
        walk->frames[INNERMOST_FRAMES] = (struct walk_frame){.is_gap = true};
        memmove(&walk->frames[kept], &walk->frames[outer],
                OUTERMOST_FRAMES * sizeof walk->frames[0]);
        walk->frame_count = kept + OUTERMOST_FRAMES;
    }
}

record_ref call_tree_add_walk(struct thread_state *thread, bool may_shorten)
{
    struct walk *walk = &thread->walk;

    if (thread->records.count >= RECORDS_BEFORE_FOLDING) {
        fold_recursion(walk);
    }
    if (may_shorten && (thread->records.count >= RECORDS_BEFORE_SHORTENING ||
                        recording_bytes_besides_history() > RECORDING_BYTES_BEFORE_SHORTENING)) {
        shorten(walk);
    }
    return call_tree_add_path(thread, walk->frames, walk->frame_count);
}

record_ref call_tree_add_instruction(struct index *known, uintptr_t pc)
{
    struct frame_rule rule;

    if (!rules_find(pc, modules_epoch(), false, &rule)) {
        return 0;
    }
    return add_frame(known, 0, (struct walk_frame){.pc = pc, .module = rule.module});
}

/* Names such as "step 17" would make the recording grow with the number of calls. */
static bool may_add_name(struct thread_state *thread, record_ref path, record_ref region)
{
    struct index_key key = {(uint64_t)path << 32 | region | KEY_NAME_COUNT, 0};
    uint32_t count = index_find(&thread->records, key);

    if (count >= MAX_NAMES_AT_A_SITE) {
        NOTE_ONCE("regions past the first %d names at one line are counted as " MORE_NAMES,
                  MAX_NAMES_AT_A_SITE);
        return false;
    }
    index_insert(&thread->records, key, count + 1);
    return true;
}

/* Of the region and those around it, the outermost of that name and site; or else the region. */
static record_ref outermost_like(record_ref region, record_ref path, const char *name)
{
    const struct record_frame *site = recording_at(path);
    record_ref found = region;

    while (region) {
        const struct record_call *call = recording_at(region);
        const struct record_frame *its_site = recording_at(call->frame);
        const struct record_text *text = recording_at(call->name);
        if (its_site->address == site->address && strcmp(text->text, name) == 0) {
            found = region;
        }
        region = call->region;
    }
    return found;
}

record_ref call_tree_add_call(struct thread_state *thread, record_ref path, record_ref region,
                              const struct operation *operation)
{
    record_ref known = call_tree_find_call(thread, path, region, operation);

    if (known) {
        return known;
    }
    bool folds = operation->kind == CALL_REGION && thread->records.count >= RECORDS_BEFORE_FOLDING;
    record_ref outer = folds ? outermost_like(region, path, operation->name) : region;
    if (outer != region) {
        known = call_tree_add_call(thread, path, outer, operation);
        if (known) {
            index_insert(&thread->records, call_tree_call_key(path, region, operation->id), known);
        }
        return known;
    }
    if (operation->kind == CALL_REGION && operation != &more_names &&
        !may_add_name(thread, path, region)) {
        return call_tree_add_call(thread, path, region, &more_names);
    }
    record_ref name = recording_add_text(TEXT_NAME, operation->name);
    record_ref source_file =
        operation->source_file ? recording_add_text(TEXT_NAME, operation->source_file) : 0;
    record_ref runtime =
        operation->runtime ? recording_add_text(TEXT_NAME, operation->runtime->name) : 0;
    size_t trailing_bytes = recording_event_bytes() + sizeof(struct record_call_tail);
    struct record_call *record =
        name ? recording_append_apart(sizeof *record + trailing_bytes) : NULL;
    if (!record) {
        return 0;
    }
    /* Also touches its pages now, while the faults are still put down to us. */
    memset(record->events, 0, trailing_bytes);
    record->frame = path;
    record->region = region;
    record->name = name;
    record->source_file = source_file;
    record->source_line = operation->source_line;
    record->kind = (uint8_t)operation->kind;
    record->role = (uint8_t)operation->role;
    record->direction = (uint8_t)operation->direction;
    record->route = (uint8_t)operation->route;
    record->min_ticks = UINT64_MAX;
    call_tree_tail(record)->thread = recording_ref_of(thread->record);
    call_tree_tail(record)->runtime = runtime;
    if (thread->is_rehearsing) {
        thread->rehearsed_call = record;
    }
    return publish(&thread->records, call_tree_call_key(path, region, operation->id), record,
                   thread->is_rehearsing ? RECORD_UNUSED : RECORD_CALL);
}

record_ref call_tree_add_sample(struct thread_state *thread, record_ref path)
{
    struct index_key key = {(uint64_t)path << 32 | KEY_SAMPLE, 0};
    record_ref known = index_find(&thread->records, key);
    size_t trailing_bytes = recording_event_bytes() + sizeof(struct record_sample_tail);
    struct record_sample *record = known ? NULL : recording_append(sizeof *record + trailing_bytes);

    if (!record) {
        return known;
    }
    record->frame = path;
    record->thread = recording_ref_of(thread->record);
    return publish(&thread->records, key, record, RECORD_SAMPLE);
}

record_ref call_tree_add_blocking(struct thread_state *thread, record_ref path, const char *name)
{
    struct index_key key = call_tree_blocking_key(path, name);
    record_ref known = index_find(&thread->records, key);
    record_ref text = known ? 0 : recording_add_text(TEXT_NAME, name);
    struct record_blocking *record = text ? recording_append(sizeof *record) : NULL;

    if (!record) {
        return known;
    }
    record->frame = path;
    record->thread = recording_ref_of(thread->record);
    record->name = text;
    return publish(&thread->records, key, record, RECORD_BLOCKING);
}
