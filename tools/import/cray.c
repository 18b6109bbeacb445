#include "tools/import/formats.h"

const struct importer cray_importer = {.name = "cray", .description = ""};
