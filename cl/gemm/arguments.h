/* The structs that the host passes to GEMM kernels. Host and kernels both include this file. Every member is
 * 64 bits wide, so that both lay it out alike. */
#ifndef TB_CL_GEMM_ARGUMENTS_H
#define TB_CL_GEMM_ARGUMENTS_H

#include "common/arguments.h"

/* In elements, or in the 16-bit words of blocks. A listed batch has a stride of 0, and its offsets are in the
 * table. */
typedef struct {
    tb_u64 offset, ld, stride;
} tb_gemm_matrix;

typedef struct {
    tb_u64 offset, stride;
} tb_gemm_scales;

/* The values of the field `triangle`: the part of C that is computed. */
typedef enum { TB_WHOLE_C, TB_LOWER_C, TB_UPPER_C } tb_gemm_triangle;

/* The values of the field `block_triangle`. The operand that it names is cut into square blocks of the order
 * TB_TRIANGLE_BLOCK, and those beyond its diagonal blocks count as 0. */
typedef enum { TB_FULL_INPUTS, TB_LOWER_A, TB_UPPER_A, TB_LOWER_B, TB_UPPER_B } tb_gemm_block_triangle;
#define TB_TRIANGLE_BLOCK 128

/* How an alpha that lies on the device is read. */
typedef enum { TB_ALPHA_AS_STORED, TB_ALPHA_REAL, TB_ALPHA_CONJUGATED } tb_gemm_alpha_form;

typedef struct {
    tb_u64 m, n, k, batch;
    tb_gemm_matrix a, b, c;
    tb_u64 bias_offset, bias_stride;
    tb_scalar alpha, beta;
    tb_u64 alpha_offset, beta_offset, alpha_form; /* of scalars that lie on the device */
    tb_gemm_scales a_scales, b_scales;
} tb_gemm_operands;

/* The table of a listed batch has one of these for each product. */
typedef struct {
    tb_u64 a_offset, b_offset, c_offset;
    tb_scalar alpha, beta;
} tb_gemm_listing;

/* How the GPU families divide their work. tiling.h has a diagram. */
typedef struct {
    tb_u64 tiles_m, tiles_n;
    tb_divisor band, last_band;           /* the lines of tiles in a band; the last may have fewer */
    tb_divisor band_tiles, product_tiles; /* in a whole band, and in each product of the batch */
    tb_u64 whole_tiles, split_tiles, work_units;
    tb_u64 steps, slices, steps_per_slice;
    tb_u64 fused;                      /* 1: a tile's last work-group adds its slices; 0: sum_slices does */
    tb_u64 sum_threads, sum_groups;    /* sum_slices: work-items for each vector, groups for each tile */
    tb_gemm_matrix packed_a, packed_b; /* where in the scratch the repacked operands lie */
    tb_u64 a_vectors, b_vectors;       /* their sizes, in 16-byte vectors */
} tb_gemm_schedule;

#endif
