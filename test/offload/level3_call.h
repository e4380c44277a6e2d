/* Calls any level-3 routine of a BLAS library. */
#ifndef TB_TEST_LEVEL3_CALL_H
#define TB_TEST_LEVEL3_CALL_H

#include <tuneblas.h>

#include <stdbool.h>

typedef struct {
    const char *routine; /* without the letter of its type */
    clblas_type type;
    bool is_fortran;
    int layout, side, uplo, trans, trans_b, diag, m, n, k, lda, ldb, ldc;
    double alpha[2], beta[2];
    void *a, *b, *c; /* c is the output, in trmm and trsm too */
} level3_call;

/* `library` is a handle for dlsym(). */
void level3_call_run(const level3_call *call, void *library);

#endif
