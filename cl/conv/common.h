/* What all convolution kernels share: their parameters. Each pass reads two of the tensors and writes the
 * third:
 *
 *     forward:   output = activation(sum + bias + residual)
 *     data:       image = activation(sum + bias + beta image)
 *     weights:  weights = sum + beta weights
 *
 * The problem's fields (src/ops/conv/problem.c) and the config's parameters arrive as macros. */
#ifndef TB_CL_CONV_COMMON_H
#define TB_CL_CONV_COMMON_H

#include "common/arithmetic.h"
#include "common/index.h"
#include "conv/arguments.h"

#define IS_FORWARD (PASS == TB_PASS_FORWARD)
#define IS_DATA_PASS (PASS == TB_PASS_DATA)
#define IS_WEIGHTS_PASS (PASS == TB_PASS_WEIGHTS)

/* Without VOLUME the depth axis has one position and one tap, and loops over the axes leave it out. */
#define FIRST_AXIS (VOLUME ? 0 : 1)

/* The residual may be the output, so neither of those is `restrict`. */
#define TENSOR_READ(name) global const TYPE_STORAGE(PRECISION) *restrict name
#define TENSOR_WRITTEN(name) global TYPE_STORAGE(PRECISION) * name

/* Each buffer argument costs a launch some time. A kernel that defines OMITS_BUFFERS has no table, and no
 * bias or residual unless the problem has. The names of the missing ones are then null pointer constants. */
#if OMITS_BUFFERS
enum { table, bias = 0, residual = 0 };
#define TABLE_PARAMETER
#else
#define TABLE_PARAMETER global const tb_gemm_listing *restrict table,
#endif

#if BIAS || !OMITS_BUFFERS
#define BIAS_PARAMETER TENSOR_READ(bias),
#else
#define BIAS_PARAMETER
#endif

#if RESIDUAL || !OMITS_BUFFERS
#define RESIDUAL_PARAMETER global const TYPE_STORAGE(PRECISION) * residual,
#else
#define RESIDUAL_PARAMETER
#endif

#if IS_FORWARD
#define TENSOR_PARAMETERS(image, weights, output)                                                            \
    TENSOR_READ(image), TENSOR_READ(weights), BIAS_PARAMETER TENSOR_WRITTEN(output)
#elif IS_DATA_PASS
#define TENSOR_PARAMETERS(image, weights, output)                                                            \
    TENSOR_WRITTEN(image), TENSOR_READ(weights), BIAS_PARAMETER TENSOR_READ(output)
#else
#define TENSOR_PARAMETERS(image, weights, output)                                                            \
    TENSOR_READ(image), TENSOR_WRITTEN(weights), BIAS_PARAMETER TENSOR_READ(output)
#endif

#define NAMED_CONV_PARAMETERS(image, weights, output, schedule_type)                                         \
    TENSOR_PARAMETERS(image, weights, output), RESIDUAL_PARAMETER TABLE_PARAMETER global uchar *scratch,     \
        global uint *control, const tb_conv_operands conv, const schedule_type schedule

/* The parameters of every convolution kernel (src/runtime/plan.h). */
#define CONV_PARAMETERS(schedule_type) NAMED_CONV_PARAMETERS(image, weights, output, schedule_type)

#endif
