/* The contenders that only the benchmarks have. */
#ifndef TB_PEERS_H
#define TB_PEERS_H

#include "tuning/race/contender.h"

extern tb_contender tb_cublas, tb_cublaslt, tb_cudnn, tb_openblas, tb_onednn, tb_own_fp16, tb_empty_kernel;

/* For the libraries that run on the host. */
extern const tb_peer_memory tb_host_memory;

/* Gives a library a file's array of adaptors when the program starts, so that no list of files is needed. */
#define TB_REGISTER_ADAPTORS(contender, array)                                                               \
    __attribute__((constructor)) static void register_adaptors(void)                                         \
    {                                                                                                        \
        tb_add_adaptors(&(contender), array, sizeof(array) / sizeof *(array));                               \
    }

#endif
