/* cuDNN 9's backend interface, loaded at run time: from a convolution to the engines that can compute it. */
#ifndef TB_PEERS_CUDNN_BACKEND_H
#define TB_PEERS_CUDNN_BACKEND_H

#include "bench/peers/conv.h"

/* As many as PyTorch's search tries. */
enum { TB_CUDNN_MOST_PLANS = 10 };

/* An engine with its settings, ready to run. */
typedef struct {
    void *descriptor;
    int64_t engine, workspace_bytes;
    double ms; /* for the caller's search */
} tb_cudnn_plan;

/* Loads the library, and has it work on tb_cuda_stream. */
clblas_status tb_cudnn_load(void **library);

/* Gives the plans that cuDNN's heuristics rank first, less those that are less precise than the call asks
 * for. It is an error if there is none. */
clblas_status tb_cudnn_list_plans(const tb_peer_conv *conv, tb_cudnn_plan plans[TB_CUDNN_MOST_PLANS],
                                  size_t *count);

/* Makes the arguments of tb_cudnn_execute(). */
clblas_status tb_cudnn_bind(void *const tensors[TB_PEER_CONV_TENSORS], void *workspace, void **arguments);
clblas_status tb_cudnn_execute(const tb_cudnn_plan *plan, void *arguments);

/* Ends the life of all plans and arguments. */
void tb_cudnn_release_all(void);

#endif
