/* cuBLAS's GEMM, with sums as wide as ours. */
#include "bench/peers/cublas.h"
#include "ops/gemm/gemm.h"

enum { COMPUTE_32F = 68, COMPUTE_64F = 70, COMPUTE_32F_FAST_TF32 = 77, DEFAULT_ALGORITHM = -1 };

typedef int gemm_function(void *handle, int trans_a, int trans_b, int m, int n, int k, const void *alpha,
                          const void *a, int a_type, int lda, const void *b, int b_type, int ldb,
                          const void *beta, void *c, int c_type, int ldc, int compute_type, int algorithm);
typedef int batched_function(void *handle, int trans_a, int trans_b, int m, int n, int k, const void *alpha,
                             const void *a, int a_type, int lda, long long a_stride, const void *b,
                             int b_type, int ldb, long long b_stride, const void *beta, void *c, int c_type,
                             int ldc, long long c_stride, int batch, int compute_type, int algorithm);

static const char *gemm_name(const tb_problem *problem)
{
    if (tb_has_epilogue(problem) || tb_gemm_is_extended(problem) || tb_gemm_is_mixed(problem))
        return NULL;
    return problem->field[TB_GEMM_BATCH] == 1 ? "cublasGemmEx" : "cublasGemmStridedBatchedEx";
}

static clblas_status gemm(const tb_contender_call *call)
{
    const clblas_gemm_desc *d = call->test->desc;
    int in = tb_cuda_type(call->type), out = tb_cuda_type(tb_gemm_c_type(&call->test->problem));
    int compute = call->type->is_double         ? COMPUTE_64F
                  : d->math == CLBLAS_MATH_TF32 ? COMPUTE_32F_FAST_TF32
                                                : COMPUTE_32F;
    int trans_a = tb_cublas_operation(d->trans_a), trans_b = tb_cublas_operation(d->trans_b);
    void *a = call->operands[TB_GEMM_A], *b = call->operands[TB_GEMM_B], *c = call->operands[TB_GEMM_C];
    if (d->batch == 1)
        return tb_check_code(((gemm_function *)call->function)(tb_cublas_handle, trans_a, trans_b, d->m, d->n,
                                                               d->k, &call->alpha, a, in, d->a.ld, b, in,
                                                               d->b.ld, &call->beta, c, out, d->c.ld, compute,
                                                               DEFAULT_ALGORITHM),
                             "cublasGemmEx");
    return tb_check_code(((batched_function *)call->function)(
                             tb_cublas_handle, trans_a, trans_b, d->m, d->n, d->k, &call->alpha, a, in,
                             d->a.ld, d->a.stride, b, in, d->b.ld, d->b.stride, &call->beta, c, out, d->c.ld,
                             d->c.stride, d->batch, compute, DEFAULT_ALGORITHM),
                         "cublasGemmStridedBatchedEx");
}

static const tb_adaptor adaptors[] = {{&tb_gemm_op, gemm_name, .enqueue = gemm}};
TB_REGISTER_ADAPTORS(tb_cublas, adaptors)
