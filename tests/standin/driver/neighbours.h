/* The device memory of other processes. In STANDIN_SHARED_FOLDER, each has a sparse file for each
 * device, as long as what it has allocated there. */
#ifndef STANDIN_DRIVER_NEIGHBOURS_H
#define STANDIN_DRIVER_NEIGHBOURS_H

#include <stddef.h>

void neighbours_tell(int device, size_t allocated_bytes);
size_t neighbours_bytes(int device);

#endif
