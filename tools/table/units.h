/* Numbers and places for people. Results live in the pool. */
#ifndef TOOLS_TABLE_UNITS_H
#define TOOLS_TABLE_UNITS_H

#include "tools/table/table.h"

/* Three significant digits: "1.92 s", "412 ms", "29.0 us". */
const char *units_time(struct pool *pool, int64_t ns);
/* Powers of 1024: "512 MiB". */
const char *units_bytes(struct pool *pool, int64_t bytes);
/* "131,090" */
const char *units_count(struct pool *pool, int64_t count);
/* From ten million on, "3.67 G". */
const char *units_short_count(struct pool *pool, int64_t count);
/* In whole percent: "54%", or "<1%" for a little. The whole must be above 0. */
const char *units_share(struct pool *pool, int64_t part, int64_t whole);
/* "saxpy.cu:22", or without a line "main+0x1f". */
const char *units_place(struct pool *pool, const struct profile_frame *frame);

/* A CPU metric: "61.2%", "1.87", "12,040". A negative one is flagged: "-2.5%!". */
const char *units_metric(struct pool *pool, struct cell cell, const char *unit);

/* "-" when empty, "n/a" when unknown; a file without its folder. */
const char *units_cell(struct pool *pool, enum column_type type, struct cell cell);
/* The same, with a metric's unit. */
const char *units_in_column(struct pool *pool, const struct table *table, size_t column,
                            struct cell cell);

#endif
