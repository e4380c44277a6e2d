/* Keeps the measured times between runs, in a file beside the cached kernels. A file that is missing, damaged
 * or cannot be written costs only time. */
#ifndef TUNEBLAS_CBLAS_PROFILE_H
#define TUNEBLAS_CBLAS_PROFILE_H

#include "bindings/cblas/costs.h"

void offload_profile_load(offload_profile *profile);
void offload_profile_save(const offload_profile *profile);

#endif
