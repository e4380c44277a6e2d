/* For cuBLAS's adaptors. They declare its functions themselves, so that a build needs no CUDA. */
#ifndef TB_PEERS_CUBLAS_H
#define TB_PEERS_CUBLAS_H

#include "bench/peers/peers.h"

/* The cublasHandle_t. */
extern void *tb_cublas_handle;

/* The cudaDataType of a type. */
int tb_cuda_type(const tb_type *type);

/* The cublasOperation_t of a transpose. */
static inline int tb_cublas_operation(clblas_transpose transpose)
{
    return (int)transpose - CLBLAS_NO_TRANS;
}

#endif
