#include "tools/import/formats.h"

const struct importer pqos_importer = {.name = "pqos", .description = ""};
