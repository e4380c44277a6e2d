/* The CUDA 13 runtime, loaded at run time, for the peers that are built on it. */
#ifndef TB_PEERS_CUDA_H
#define TB_PEERS_CUDA_H

#include "bench/peers/peers.h"

/* Loads the runtime and selects the target's device. More than one peer may call it. */
clblas_status tb_cuda_load(const tb_target *target);

/* The members of a tb_peer_memory. */
clblas_status tb_cuda_allocate(size_t bytes, void **address);
void tb_cuda_release(void *address);
clblas_status tb_cuda_copy(void *to, const void *from, size_t bytes, int direction);
clblas_status tb_cuda_finish(void);

/* The cudaStream_t on which graphs are captured and launched. */
extern void *tb_cuda_stream;

/* Makes an executable graph of the work that `count` calls of `enqueue` put on that stream. */
clblas_status tb_cuda_capture(clblas_status (*enqueue)(void *context), void *context, size_t count,
                              void **graph);
clblas_status tb_cuda_launch(void *graph);
/* Takes NULL too, and leaves NULL. */
void tb_cuda_release_graph(void **graph);

#endif
