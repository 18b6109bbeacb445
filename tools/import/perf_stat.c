#include "tools/import/formats.h"

const struct importer perf_stat_importer = {.name = "perf", .description = ""};
