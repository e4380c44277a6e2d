/* Like a Python module, this brings its own BLAS. It adds to each result so that the call is no tail call. */
#include <stdint.h>

double cblas_ddot(int n, const double *x, int incx, const double *y, int incy);
double scipy_cblas_ddot64_(int64_t n, const double *x, int64_t incx, const double *y, int64_t incy);

double module_dots(int64_t n)
{
    double x = 1;
    return cblas_ddot(1, &x, 1, &x, 1) + scipy_cblas_ddot64_(n, &x, 0, &x, 0);
}
