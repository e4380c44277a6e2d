/* The structs that the host passes to GEMM kernels. Host and kernels both include this file. Every member is
 * 64 bits wide, so that both lay it out alike. */
#ifndef TB_GEMM_ARGUMENTS_H
#define TB_GEMM_ARGUMENTS_H

#include "words.h"

/* In elements. A listed batch has a stride of 0, and its offsets are in the table. */
typedef struct {
    tb_word offset, ld, stride;
} tb_gemm_matrix;

typedef struct {
    tb_word m, n, k, batch;
    tb_gemm_matrix a, b, c;
    tb_word bias_offset, bias_stride;
    tb_scalar alpha, beta;
} tb_gemm_operands;

/* The table of a listed batch has one of these for each product. */
typedef struct {
    tb_word a_offset, b_offset, c_offset;
    tb_scalar alpha, beta;
} tb_gemm_listing;

/* How the GPU families divide their work; tiling.h has the picture. */
typedef struct {
    tb_word tiles_m, tiles_n, band;
    tb_word whole_tiles, split_tiles, pieces;
    tb_word steps, slices, steps_per_slice;
    tb_word fused;                     /* the last slice to finish adds up its tile */
    tb_word sum_ways, sum_groups;      /* else sum_slices does: work-items for a run, groups for a tile */
    tb_gemm_matrix packed_a, packed_b; /* where in the scratch the repacked operands lie */
    tb_word a_vectors, b_vectors;      /* their sizes, in 16-byte vectors */
} tb_gemm_schedule;

#endif
