#include "tools/import/formats.h"

const struct importer nvidia_database_importer = {.name = "sqlite", .description = ""};
