/* The part that each tensor plays in the GEMM of a convolution. Host and kernels both include this file.
 * A position is a pixel of any image of the batch, and the depth is a filter's channels times its taps.
 *
 *     pass     channels   A         B         C         m           n           k
 *     forward  last       weights   image     output    K           positions   depth
 *     forward  first      image     weights   output    positions   K           depth
 *     data     last       weights   output    image     C           positions   K x taps
 *     data     first      output    weights   image     positions   C           K x taps
 *     weights  either     image     output    weights   depth       K           positions */
#ifndef TB_CL_CONV_ROLES_H
#define TB_CL_CONV_ROLES_H

#include "conv/arguments.h"

/* The tensors, numbered as the call's operands. */
#define TB_TENSOR_IMAGE 0
#define TB_TENSOR_WEIGHTS 1
#define TB_TENSOR_OUTPUT 3

/* Of the two tensors that a pass reads, the one through which the filter slides. */
#define TB_SOURCE_TENSOR(pass) ((pass) == TB_PASS_DATA ? TB_TENSOR_OUTPUT : TB_TENSOR_IMAGE)

#define TB_A_TENSOR(pass, last)                                                                              \
    ((pass) != TB_PASS_WEIGHTS && (last) ? TB_TENSOR_WEIGHTS : TB_SOURCE_TENSOR(pass))
#define TB_B_TENSOR(pass, last)                                                                              \
    ((pass) == TB_PASS_WEIGHTS ? TB_TENSOR_OUTPUT : (last) ? TB_SOURCE_TENSOR(pass) : TB_TENSOR_WEIGHTS)
#define TB_C_TENSOR(pass)                                                                                    \
    ((pass) == TB_PASS_FORWARD ? TB_TENSOR_OUTPUT                                                            \
     : (pass) == TB_PASS_DATA  ? TB_TENSOR_IMAGE                                                             \
                               : TB_TENSOR_WEIGHTS)

/* A transposed A is k-major, and a transposed B is not. */
#define TB_TRANSPOSES_A(pass, last) ((pass) == ((last) ? TB_PASS_FORWARD : TB_PASS_WEIGHTS))
#define TB_TRANSPOSES_B(pass, last) ((pass) == TB_PASS_WEIGHTS && (last))

/* The alignment class of a tensor as an operand of that GEMM, from the classes of the whole tensors and of a
 * group's channels and filters. With channels first, neighbours in the GEMM are seldom neighbours in the
 * image, and in the data pass not in any tensor. */
#define TB_LESSER(a, b) ((a) < (b) ? (a) : (b))
#define TB_OPERAND_ALIGNMENT(tensor, pass, last, element, image, weights, output, c, k)                      \
    (!(last) && ((tensor) == TB_TENSOR_IMAGE || (pass) == TB_PASS_DATA) ? (element)                          \
     : (tensor) == TB_TENSOR_IMAGE                                      ? TB_LESSER(image, c)                \
     : (tensor) == TB_TENSOR_WEIGHTS                                    ? (weights)                          \
     : (last)                                                           ? TB_LESSER(output, k)               \
                                                                        : (output))

#endif
