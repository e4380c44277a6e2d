#include "test/offload/level3_call.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* The types of the scalars differ between the routines. */
#define CBLAS(alpha_type, alpha, beta_type, beta)                                                            \
    do {                                                                                                     \
        typedef void gemm(int, int, int, int, int, int, alpha_type, void *, int, void *, int, beta_type,     \
                          void *, int);                                                                      \
        typedef void symm(int, int, int, int, int, alpha_type, void *, int, void *, int, beta_type, void *,  \
                          int);                                                                              \
        typedef void syrk(int, int, int, int, int, alpha_type, void *, int, beta_type, void *, int);         \
        typedef void trmm(int, int, int, int, int, int, int, alpha_type, void *, int, void *, int);          \
        if (c->trans_b)                                                                                      \
            ((gemm *)f)(c->layout, c->trans, c->trans_b, c->m, c->n, c->k, alpha, c->a, c->lda, c->b,        \
                        c->ldb, beta, c->c, c->ldc);                                                         \
        else if (c->diag)                                                                                    \
            ((trmm *)f)(c->layout, c->side, c->uplo, c->trans, c->diag, c->m, c->n, alpha, c->a, c->lda,     \
                        c->c, c->ldc);                                                                       \
        else if (c->side)                                                                                    \
            ((symm *)f)(c->layout, c->side, c->uplo, c->m, c->n, alpha, c->a, c->lda, c->b, c->ldb, beta,    \
                        c->c, c->ldc);                                                                       \
        else if (c->ldb)                                                                                     \
            ((symm *)f)(c->layout, c->uplo, c->trans, c->n, c->k, alpha, c->a, c->lda, c->b, c->ldb, beta,   \
                        c->c, c->ldc);                                                                       \
        else                                                                                                 \
            ((syrk *)f)(c->layout, c->uplo, c->trans, c->n, c->k, alpha, c->a, c->lda, beta, c->c, c->ldc);  \
    } while (0)

static void call_cblas(const level3_call *c, void *f, const void *alpha, const void *beta)
{
    bool is_herk = strcmp(c->routine, "herk") == 0, is_her2k = strcmp(c->routine, "her2k") == 0;
    if (c->type == CLBLAS_F32 || (c->type == CLBLAS_C32 && is_herk))
        CBLAS(float, c->alpha[0], float, c->beta[0]);
    else if (c->type == CLBLAS_F64 || is_herk)
        CBLAS(double, c->alpha[0], double, c->beta[0]);
    else if (c->type == CLBLAS_C32 && is_her2k)
        CBLAS(const void *, alpha, float, c->beta[0]);
    else if (is_her2k)
        CBLAS(const void *, alpha, double, c->beta[0]);
    else
        CBLAS(const void *, alpha, const void *, beta);
}

/* As C programs do, this omits the lengths of the strings. Letters may have either case. */
static void call_fortran(const level3_call *c, void *f, const void *alpha, const void *beta)
{
    typedef const void *p;
    typedef void with_10(p, p, p, p, p, p, p, p, p, p);
    typedef void with_11(p, p, p, p, p, p, p, p, p, p, p);
    typedef void with_12(p, p, p, p, p, p, p, p, p, p, p, p);
    typedef void with_13(p, p, p, p, p, p, p, p, p, p, p, p, p);
    const char *side = c->side == CLBLAS_LEFT ? "L" : "right",
               *uplo = c->uplo == CLBLAS_UPPER ? "u" : "Lower";
    const char *trans = &"NtC"[c->trans ? c->trans - CLBLAS_NO_TRANS : 0];
    if (c->trans_b)
        ((with_13 *)f)(trans, &"nTc"[c->trans_b - CLBLAS_NO_TRANS], &c -> m, &c -> n, &c -> k, alpha, c -> a,
                       &c -> lda, c -> b, &c -> ldb, beta, c -> c, &c -> ldc);
    else if (c->diag)
        ((with_11 *)f)(side, uplo, trans, c->diag == CLBLAS_UNIT ? "U" : "n", &c->m, &c->n, alpha, c->a,
                       &c->lda, c->c, &c->ldc);
    else if (c->side)
        ((with_12 *)f)(side, uplo, &c->m, &c->n, alpha, c->a, &c->lda, c->b, &c->ldb, beta, c->c, &c->ldc);
    else if (c->ldb)
        ((with_12 *)f)(uplo, trans, &c->n, &c->k, alpha, c->a, &c->lda, c->b, &c->ldb, beta, c->c, &c->ldc);
    else
        ((with_10 *)f)(uplo, trans, &c->n, &c->k, alpha, c->a, &c->lda, beta, c->c, &c->ldc);
}

void level3_call_run(const level3_call *call, void *library)
{
    bool is_single = call->type == CLBLAS_F32 || call->type == CLBLAS_C32;
    bool is_complex = call->type == CLBLAS_C32 || call->type == CLBLAS_C64;
    char name[32];
    snprintf(name, sizeof name, call->is_fortran ? "%c%s_" : "cblas_%c%s", "dszc"[2 * is_complex + is_single],
             call -> routine);
    float singles[] = {(float)call->alpha[0], (float)call->alpha[1], (float)call->beta[0],
                       (float)call->beta[1]};
    const void *alpha = is_single ? (void *)singles : call->alpha,
               *beta = is_single ? (void *)&singles[2] : call->beta;
    if (call->is_fortran)
        call_fortran(call, dlsym(library, name), alpha, beta);
    else
        call_cblas(call, dlsym(library, name), alpha, beta);
}
