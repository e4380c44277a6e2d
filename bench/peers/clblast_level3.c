/* CLBlast's level 3, beside GEMM. */
#include "bench/peers/level3.h"
#include "bench/peers/peers.h"
#include "tuning/race/clblast.h"

#define MATRIX_TYPES cl_mem, size_t, size_t
#define MATRIX(name) d->name.buffer, d->name.offset, d->name.ld

static const char *level3_name(const tb_problem *problem)
{
    static const char *const names[] = TB_LEVEL3_NAMES("CLBlast@", "");
    return tb_level3_name(problem, names);
}

#define RANK_K(scalar, alpha, beta)                                                                          \
    ((int (*)(int, int, int, size_t, size_t, scalar, MATRIX_TYPES, scalar, MATRIX_TYPES,                     \
              TB_CLBLAST_QUEUE_TYPES))call->function)(d->layout, d->uplo, d->trans_a, d->n, d->k, alpha,     \
                                                      MATRIX(a), beta, MATRIX(c), TB_CLBLAST_QUEUE(call))

#define MIXED_RANK_2K(alpha_type, alpha, beta_type, beta)                                                    \
    ((int (*)(int, int, int, size_t, size_t, alpha_type, MATRIX_TYPES, MATRIX_TYPES, beta_type,              \
              MATRIX_TYPES, TB_CLBLAST_QUEUE_TYPES))call->function)(d->layout, d->uplo, d->trans_a, d->n,    \
                                                                    d->k, alpha, MATRIX(a), MATRIX(b), beta, \
                                                                    MATRIX(c), TB_CLBLAST_QUEUE(call))

#define RANK_2K(scalar, alpha, beta) MIXED_RANK_2K(scalar, alpha, scalar, beta)

/* A real scalar is the first part of a complex one. */
static clblas_status update(const tb_contender_call *call)
{
    const tb_syrk_desc *d = call->test->desc;
    tb_contender_call scalars = *call;
    scalars.type = tb_syrk_scalar_type(d, TB_SYRK_BETA);
    if (d->update == TB_RANK_K)
        return TB_CLBLAST_BY_TYPE(&scalars, RANK_K);
    if (!d->is_hermitian)
        return TB_CLBLAST_BY_TYPE(call, RANK_2K);
    return tb_check_code(call->type->is_double
                             ? MIXED_RANK_2K(cl_double2, call->alpha.c64, double, call->beta.fp64)
                             : MIXED_RANK_2K(cl_float2, call->alpha.c32, float, call->beta.fp32),
                         "CLBlast");
}

#define SYMM(scalar, alpha, beta)                                                                            \
    ((int (*)(int, int, int, size_t, size_t, scalar, MATRIX_TYPES, MATRIX_TYPES, scalar, MATRIX_TYPES,       \
              TB_CLBLAST_QUEUE_TYPES))call->function)(d->layout, d->side, d->uplo, d->m, d->n, alpha,        \
                                                      MATRIX(a), MATRIX(b), beta, MATRIX(c),                 \
                                                      TB_CLBLAST_QUEUE(call))

static clblas_status symm(const tb_contender_call *call)
{
    const tb_triangular_desc *d = call->test->desc;
    return TB_CLBLAST_BY_TYPE(call, SYMM);
}

#define TRIANGULAR(scalar, alpha, beta)                                                                      \
    ((int (*)(int, int, int, int, int, size_t, size_t, scalar, MATRIX_TYPES, MATRIX_TYPES,                   \
              TB_CLBLAST_QUEUE_TYPES))call->function)(d->layout, d->side, d->uplo, d->trans, d->diag, d->m,  \
                                                      d->n, alpha, MATRIX(a), MATRIX(b),                     \
                                                      TB_CLBLAST_QUEUE(call))

static clblas_status triangular(const tb_contender_call *call)
{
    const tb_triangular_desc *d = call->test->desc;
    return TB_CLBLAST_BY_TYPE(call, TRIANGULAR);
}

static const tb_adaptor adaptors[] = TB_LEVEL3_ADAPTORS;
TB_REGISTER_ADAPTORS(tb_clblast, adaptors)
