/* Short names for a table's rows, as the one-screen report shows them. Results live in the pool. */
#ifndef TOOLS_RENDER_SCREEN_LABELS_H
#define TOOLS_RENDER_SCREEN_LABELS_H

#include "tools/table/table.h"

const char *function_label(struct pool *pool, struct row row);
const char *kernel_label(struct pool *pool, struct row row);
/* "advect  (4 kernels)" */
const char *kernel_group_label(struct pool *pool, struct row row);
/* "memory 82%", "25% (registers)" and "108 x 256". Each is "-" if it is not known. */
const char *bound_label(struct pool *pool, struct row row);
const char *occupancy_label(struct pool *pool, struct row row);
const char *grid_label(struct pool *pool, struct row row);
/* "saxpy.cu:22", or "saxpy.cu:22 +2" for a row that has two more sites. */
const char *place_label(struct pool *pool, struct row row);
const char *frame_label(struct pool *pool, const struct profile_frame *frame);
/* "main  saxpy.cu:22" */
const char *site_label(struct pool *pool, struct row row);
/* What a row of `lines` was mostly in. */
const char *callee_label(struct pool *pool, struct row row);
const char *api_label(struct pool *pool, struct row row);
const char *direction_label(struct pool *pool, struct row row);
/* Its bus id, where another GPU in the table has the same number. */
const char *gpu_number_label(struct pool *pool, struct row row);
const char *paging_event_label(struct pool *pool, struct row row);

#endif
