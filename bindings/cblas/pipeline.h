/* Runs tiles on the device. A tile is a BLAS call of its own, on blocks of the program's operands.
 *
 *     host       gather 1   gather 2   gather 3    scatter 1   gather 4    scatter 2
 *     upload       tile 1     tile 2     tile 3                  tile 4
 *     compute                 tile 1     tile 2     tile 3                   tile 4
 *     download                           tile 1     tile 2       tile 3
 *
 * A tile's whole result arrives in staging memory before any of it is copied to the program, and tiles finish
 * in order. So after a failure each tile is either finished or untouched, and the host can do the rest. */
#ifndef TUNEBLAS_CBLAS_PIPELINE_H
#define TUNEBLAS_CBLAS_PIPELINE_H

#include "bindings/cblas/device.h"

enum { OFFLOAD_MAX_UNFINISHED = OFFLOAD_DOWNLOAD_SLOTS };

/* Whether the operands leave room on the device for the next tile's. */
bool offload_fits_device(const offload_call *call);

/* Whether the result fits a slot of pinned memory. A larger one works, but more slowly. */
bool offload_fits_slot(const offload_call *call);

/* Starts a tile, which must not depend on an unfinished one. A call's only tile stays on one queue, which has
 * the lowest latency. After a failure, the tile counts as not started. */
clblas_status offload_pipeline_start(const offload_call *call, bool is_only_tile);

clblas_status offload_pipeline_finish_all(void);

/* Ends a call with this status. After a failure, returns the tiles that were started but not finished. */
size_t offload_pipeline_end_call(clblas_status status, offload_call unfinished[OFFLOAD_MAX_UNFINISHED]);

#endif
