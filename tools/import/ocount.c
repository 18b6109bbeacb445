#include "tools/import/formats.h"

const struct importer ocount_importer = {.name = "ocount", .description = ""};
