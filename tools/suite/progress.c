#include "tools/suite/progress.h"

#include "preload/support/system.h"
#include "tools/support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum {
    BAR_CELLS = 20,
    DEFAULT_COLUMNS = 80,
    SECONDS_PER_MINUTE = 60,
    UTF8_TAIL_MASK = 0xc0,
    UTF8_TAIL = 0x80,
};

static struct {
    bool has_bar;
    size_t total;
    size_t done;
    uint64_t start_ns;
    char doing[256];
} progress;

const char *progress_label(struct pool *pool, const struct step *step)
{
    const char *folder = results_run_folder(pool, "", "", "", step->kind, step->number);

    return pool_format(pool, "%s %s %s", step->variant->name, step->benchmark, basename(folder));
}

void progress_start(size_t step_count)
{
    progress.has_bar = isatty(STDERR_FILENO) && !text_equals(getenv("TERM"), "dumb");
    progress.total = step_count;
    progress.done = 0;
    progress.start_ns = system_clock_ns(CLOCK_MONOTONIC);
}

/* A line that wrapped could not be redrawn. */
static int length_that_fits(const char *line)
{
    struct winsize size = {0};

    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    size_t length = strnlen(line, (size.ws_col > 0 ? size.ws_col : DEFAULT_COLUMNS) - 1U);
    while (length > 0 && (line[length] & UTF8_TAIL_MASK) == UTF8_TAIL) {
        length--;
    }
    return (int)length;
}

void progress_redraw(void)
{
    unsigned seconds =
        (unsigned)((system_clock_ns(CLOCK_MONOTONIC) - progress.start_ns) / NS_PER_SECOND);
    char bar[BAR_CELLS + 1] = "";
    char line[2 * sizeof progress.doing];

    if (!progress.has_bar || progress.total == 0) {
        return;
    }
    memset(bar, '-', BAR_CELLS);
    memset(bar, '#', progress.done * BAR_CELLS / progress.total);
    snprintf(line, sizeof line, "[%s] %zu/%zu  %u:%02u  %s", bar, progress.done, progress.total,
             seconds / SECONDS_PER_MINUTE, seconds % SECONDS_PER_MINUTE, progress.doing);
    fprintf(stderr, CLEAR_LINE "%.*s", length_that_fits(line), line);
}

void progress_show(const struct step *step, const char *activity)
{
    struct pool pool = {0};

    snprintf(progress.doing, sizeof progress.doing, "%s %s", activity, progress_label(&pool, step));
    progress_redraw();
    pool_free(&pool);
}

void progress_finish_step(const struct step *step, const struct step_outcome *outcome)
{
    struct pool pool = {0};
    const char *detail =
        outcome->status == RUN_OK
            ? pool_format(&pool, "%.2f s", (double)outcome->wall_ns / NS_PER_SECOND)
            : text_as_utf8(&pool, outcome->message);

    progress.done++;
    if (!progress.has_bar || outcome->status != RUN_OK) {
        fprintf(stderr, "%s[%zu/%zu] %s: %s, %s\n", progress.has_bar ? CLEAR_LINE : "",
                progress.done, progress.total, progress_label(&pool, step),
                run_status_names[outcome->status], detail);
    }
    pool_free(&pool);
}

void progress_stop(void)
{
    if (progress.has_bar) {
        fputs(CLEAR_LINE, stderr);
    }
    progress.has_bar = false;
}
