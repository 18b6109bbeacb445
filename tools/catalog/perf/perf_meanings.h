/* What the names, literals and questions in one of perf's expressions come to here. */
#ifndef TOOLS_CATALOG_PERF_PERF_MEANINGS_H
#define TOOLS_CATALOG_PERF_PERF_MEANINGS_H

#include "tools/catalog/perf/perf_events.h"
#include "tools/catalog/perf/perf_terms.h"

struct perf_meanings {
    struct perf_events *events;
    /* For the terms. */
    struct pool *pool;
    /* Why a has_event was false. */
    const char *absence;
    /* Whether an event was left to PAPI. */
    bool has_guesses;
};

/* For a topdown-* event: an expression, in perf's grammar, over ordinary counters. Or NULL. */
const char *perf_meanings_equivalent(const struct perf_meanings *meanings, const char *name);
/* A metric, an event or duration_time. */
struct term perf_meanings_name(struct perf_meanings *meanings, const char *name);
/* The name is without its #. */
struct term perf_meanings_literal(struct perf_meanings *meanings, const char *name);

struct term perf_meanings_has_event(struct perf_meanings *meanings, const char *name);
struct term perf_meanings_source_count(struct perf_meanings *meanings, const char *name);
struct term perf_meanings_is_model(struct perf_meanings *meanings, const char *model);

#endif
