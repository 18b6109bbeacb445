#include "tools/import/formats.h"

const struct importer nvprof_importer = {.name = "nvprof", .description = ""};
