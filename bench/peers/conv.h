/* A convolution's test case, in the terms that cuDNN and oneDNN share. */
#ifndef TB_PEERS_CONV_H
#define TB_PEERS_CONV_H

#include "bench/peers/peers.h"

/* In a backward pass, two of these are gradients. */
enum { TB_PEER_IMAGE, TB_PEER_WEIGHTS, TB_PEER_OUTPUT, TB_PEER_CONV_TENSORS };

/* The axes are N, C and the spatial ones. The weights have the filters of all groups in place of N. */
typedef struct {
    int64_t lengths[5], strides[5];
    void *address;
    size_t bytes;
} tb_peer_tensor;

typedef struct {
    const tb_type *type;
    bool allows_tf32;
    int written; /* the tensor that the call computes, which tells the pass */
    double beta;
    int64_t groups, rank; /* the rank is 2 or 3 */
    int64_t stride[3], dilation[3], pad_before[3], pad_after[3];
    tb_peer_tensor tensors[TB_PEER_CONV_TENSORS];
} tb_peer_conv;

/* Whether its tensors are packed, aligned and not empty, as tb_peer_conv_of() assumes. */
bool tb_peer_takes_conv(const tb_problem *problem);

tb_peer_conv tb_peer_conv_of(const tb_contender_call *call);

#endif
