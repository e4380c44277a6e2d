/* Convolution as an implicit GEMM in plain OpenCL C 1.2, for any device and all three passes. It is GEMM's
 * portable kernel, whose panels here gather their elements from the tensors. */
#include "conv/implicit.h"

/* Finding the point of a k costs more than loading an element. So a work-item takes few k of each step, and
 * several rows or columns, whose points stay the same from step to step. */
#define MOST_THREADS_ALONG MIN(LOWEST_BIT(THREADS), MAX(16, LOWEST_BIT(THREADS) / TILE_K))

#include "gemm/portable.cl"
