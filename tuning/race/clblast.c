/* CLBlast, loaded at run time, and its GEMM. The benchmarks add its other routines. */
#include "tuning/race/clblast.h"

#include "ops/gemm/gemm.h"

static const char *gemm_name(const tb_problem *problem)
{
    return tb_has_epilogue(problem) || tb_gemm_is_extended(problem) || tb_gemm_is_mixed(problem) ||
                   problem->field[TB_GEMM_BATCH] > 1
               ? NULL
               : "CLBlast@gemm";
}

#define GEMM(scalar, alpha, beta)                                                                            \
    ((int (*)(int, int, int, size_t, size_t, size_t, scalar, cl_mem, size_t, size_t, cl_mem, size_t, size_t, \
              scalar, cl_mem, size_t, size_t, TB_CLBLAST_QUEUE_TYPES))call->function)(                       \
        d->layout, d->trans_a, d->trans_b, d->m, d->n, d->k, alpha, d->a.buffer, d->a.offset, d->a.ld,       \
        d->b.buffer, d->b.offset, d->b.ld, beta, d->c.buffer, d->c.offset, d->c.ld, TB_CLBLAST_QUEUE(call))

static clblas_status gemm(const tb_contender_call *call)
{
    const clblas_gemm_desc *d = call->test->desc;
    return TB_CLBLAST_BY_TYPE(call, GEMM);
}

static clblas_status load(const tb_target *target, cl_context context)
{
    (void)target;
    (void)context;
    /* Looking for a symbol gives the reason why the library is missing. */
    void (*any_function)(void) = NULL;
    return tb_load_library(TB_LIBRARY_FILE("clblast", "1"), &(tb_symbol){"CLBlastSgemm", &any_function}, 1,
                           &tb_clblast.library);
}

tb_contender tb_clblast = {"clblast", .load = load,
                           .first_adaptor = {&tb_gemm_op, gemm_name, .enqueue = gemm}};
