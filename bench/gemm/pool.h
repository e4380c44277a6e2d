/* The operands of all shapes of one type, and the check of a result against them. */
#ifndef TB_POOL_H
#define TB_POOL_H

#include "bench/gemm/contender.h"

/* Every shape's operands start where the arrays start. arrays[TB_C] receives results. */
typedef struct {
    size_t bytes[TB_ARRAY_COUNT];
    void *arrays[TB_ARRAY_COUNT];
} tb_pool;

/* Makes a zeroed pool large enough for the call. */
void tb_pool_reserve(tb_pool *pool, const clblas_gemm_desc *desc);

/* Fills the inputs with random decimals in (-1, 1), of the call's types. */
clblas_status tb_pool_fill(tb_pool *pool, const clblas_gemm_desc *desc);
void tb_pool_close(tb_pool *pool);

/* Does nothing if the memory has its copy already. */
clblas_status tb_pool_upload(const tb_pool *pool, tb_memory *memory);
void tb_memory_clear(tb_memory *memory);

enum { TB_SAMPLE_LINES = 12, TB_SAMPLE_PRODUCTS = 3 };

typedef struct {
    size_t product, row, column;
    tb_terms terms; /* without the bias */
} tb_sample;

/* The elements of C where some rows and columns cross, the first and last among them, in double precision. */
typedef struct {
    size_t count;
    tb_sample items[TB_SAMPLE_PRODUCTS * TB_SAMPLE_LINES * TB_SAMPLE_LINES];
} tb_samples;

void tb_samples_compute(const tb_pool *pool, const clblas_gemm_desc *desc, tb_samples *samples);

/* Runs the contender once over a C of NaNs. None may be left, and the samples must be within the bound. */
clblas_status tb_pool_verify(const tb_pool *pool, const tb_contender *contender, const clblas_gemm_desc *desc,
                             const tb_samples *samples);

#endif
