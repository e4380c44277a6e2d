/* A host BLAS that says who it is: each dot product is IDENTITY, and so is the first element of each matrix
 * product. Such a product takes a quarter of a second on the client's simulated clock. */
#include <stdint.h>

extern _Atomic int64_t client_nanoseconds __attribute__((weak));

double cblas_ddot(void)
{
    return IDENTITY;
}

double scipy_cblas_ddot64_(int64_t n)
{
    return IDENTITY + (double)n;
}

void cblas_dgemm(int layout, int trans_a, int trans_b, int m, int n, int k, double alpha, const double *a,
                 int lda, const double *b, int ldb, double beta, double *c)
{
    (void)layout, (void)trans_a, (void)trans_b, (void)m, (void)n, (void)k, (void)alpha, (void)a, (void)lda;
    (void)b, (void)ldb, (void)beta;
    client_nanoseconds += 250000000;
    *c = IDENTITY;
}
