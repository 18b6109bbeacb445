#include "tools/table/units.h"

#include "tools/support/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *scaled(struct pool *pool, int64_t amount, double step, const char *const *units,
                          size_t unit_count)
{
    double value = (double)amount;
    size_t unit = 0;

    while (fabs(value) >= step - 0.5 && unit + 1 < unit_count) {
        value /= step;
        unit++;
    }
    int decimals = unit == 0 ? 0 : (fabs(value) < 99.95) + (fabs(value) < 9.995);
    return pool_format(pool, "%.*f %s", decimals, value, units[unit]);
}

const char *units_time(struct pool *pool, int64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};

    return scaled(pool, ns, 1000, units, COUNT_OF(units));
}

const char *units_bytes(struct pool *pool, int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};

    return scaled(pool, bytes, 1024, units, COUNT_OF(units));
}

const char *units_count(struct pool *pool, int64_t count)
{
    if (count < 1000) {
        return pool_format(pool, "%" PRId64, count);
    }
    return pool_format(pool, "%s,%03" PRId64, units_count(pool, count / 1000), count % 1000);
}

const char *units_short_count(struct pool *pool, int64_t count)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};

    return count < 10 * 1000 * 1000 ? units_count(pool, count)
                                    : scaled(pool, count, 1000, units, COUNT_OF(units));
}

const char *units_share(struct pool *pool, int64_t part, int64_t whole)
{
    double percent = 100 * (double)part / (double)whole;

    return percent > 0 && percent <= 0.5 ? "<1%" : pool_format(pool, "%.0f%%", percent);
}

const char *units_place(struct pool *pool, const struct profile_frame *frame)
{
    if (frame->file && frame->line != MISSING) {
        return pool_format(pool, "%s:%" PRId64, basename(frame->file), frame->line);
    }
    if (frame->offset > 0) {
        return pool_format(pool, "%s+0x%" PRIx64, frame->function, (uint64_t)frame->offset);
    }
    return frame->function;
}

static const char *metric_text(struct pool *pool, double value)
{
    bool is_count = value >= 1000 || value == floor(value);

    if (is_count && value >= 0 && value < (double)INT64_MAX) {
        return units_count(pool, llround(value));
    }
    return pool_format(pool, "%.3g", value);
}

static const char *plain_metric(struct pool *pool, double size)
{
    if (size >= 1000 || size == floor(size)) {
        return metric_text(pool, size);
    }
    return pool_format(pool, size >= 0.1 ? "%.2f" : "%.2g", size);
}

const char *units_metric(struct pool *pool, struct cell cell, const char *unit)
{
    if (cell.state != CELL_VALUE) {
        return units_cell(pool, COLUMN_METRIC, cell);
    }
    bool would_be_minus_zero = cell.real < 0 && cell.real > -0.05;
    const char *size =
        text_equals(unit, "%")
            ? pool_format(pool, would_be_minus_zero ? "%.1g%%" : "%.1f%%", fabs(cell.real))
            : plain_metric(pool, fabs(cell.real));
    return cell.real < 0 ? pool_format(pool, "-%s!", size) : size;
}

const char *units_cell(struct pool *pool, enum column_type type, struct cell cell)
{
    if (cell.state != CELL_VALUE) {
        return cell.state == CELL_UNKNOWN ? "n/a" : "-";
    }
    switch (type) {
    case COLUMN_TEXT:
        return cell.text;
    case COLUMN_FILE:
        return basename(cell.text);
    case COLUMN_LABEL:
        return pool_format(pool, "%" PRId64, cell.number);
    case COLUMN_ADDRESS:
        return pool_format(pool, "0x%" PRIx64, (uint64_t)cell.number);
    case COLUMN_RATE:
        return pool_format(pool, "%s/s", units_bytes(pool, cell.number));
    case COLUMN_GPU_METRIC:
        return metric_text(pool, cell.real);
    case COLUMN_METRIC:
    case COLUMN_AMOUNT:
        return units_metric(pool, cell, NULL);
    case COLUMN_COUNT:
        return units_count(pool, cell.number);
    case COLUMN_NS:
        return units_time(pool, cell.number);
    case COLUMN_BYTES:
        return units_bytes(pool, cell.number);
    case COLUMN_PERCENT:
        return pool_format(pool, "%.0f%%", cell.real);
    default:
        return pool_format(pool, "%.2f", cell.real);
    }
}

const char *units_in_column(struct pool *pool, const struct table *table, size_t column,
                            struct cell cell)
{
    enum column_type type = table->columns.items[column].type;

    return type == COLUMN_METRIC ? units_metric(pool, cell, table->traits.items[column].unit)
                                 : units_cell(pool, type, cell);
}
