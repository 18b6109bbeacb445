/* Names the addresses of one recording. Each is looked up once. */
#ifndef TOOLS_RESOLVE_PLACES_H
#define TOOLS_RESOLVE_PLACES_H

#include "tools/ownership/owners.h"
#include "tools/profile/profile.h"
#include "tools/resolve/recording_reader.h"
#include "tools/support/interner.h"
#include "tools/symbols/debug_info.h"
#include "tools/symbols/memo.h"

struct code_module {
    const struct record_module *record;
    const char *path;
    const char *name;
    enum owner owner;
    bool opened;
    /* Its file is gone, and the recording has only its symbols. */
    bool is_partial;
    /* Either may be NULL. */
    struct binary *binary;
    struct debug_info *debug_info;
};

/* One function's part in a place. */
struct scope {
    struct profile_frame frame;
    /* As the linker knows it; NULL if it does not. */
    const char *symbol;
    enum owner owner;
    const struct code_module *module;
    /* Its position among the profile's frames, once it has one. */
    int64_t number;
};

struct place {
    /* NULL for code outside any file, and for a symbolic frame. */
    struct code_module *module;
    uint64_t address;
    uint64_t function_start;
    /* The real function, then those inlined into it. At least one. */
    struct scope *scopes;
    size_t scope_count;
};

/* Set the first two members, and zero the rest. */
struct places {
    const struct recording *recording;
    /* Outlives the places, and gets their texts. */
    struct pool *texts;
    /* Lets a stripped program's main be named. */
    const struct record_frame *main_frame;
    LIST(struct code_module *) modules;
    struct memo modules_by_record;
    struct memo known;
    struct memo symbolic;
    LIST(struct scope) functions;
    struct interner function_keys;
    struct pool pool;
};

struct place *places_of_frame(struct places *places, const struct record_frame *frame);
struct place *places_at(struct places *places, struct code_module *module, uint64_t address);
/* Why a module of the user's lacks names or lines, to follow its path in a note; or NULL. */
const char *places_flaw_of_module(const struct code_module *module);
/* A scope that has only a name. */
struct scope *places_named_scope(struct places *places, const char *name, enum owner owner);
void places_free(struct places *places);

#endif
