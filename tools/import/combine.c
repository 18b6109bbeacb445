#include "tools/import/formats.h"

void import_combine(struct profile *profile)
{
    (void)profile;
}
