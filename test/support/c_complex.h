/* The tests compute with C's own complex numbers, and so do not rely on the library's arithmetic. */
#ifndef TB_C_COMPLEX_H
#define TB_C_COMPLEX_H

#include "core/elements.h"

#include <complex.h>
#include <string.h>

/* Adding `imaginary * I` would turn an infinity into NaN. */
static inline double complex tb_c_of(const double parts[2])
{
    double complex value;
    memcpy(&value, parts, sizeof value);
    return value;
}

#ifndef CMPLX
#define CMPLX(real, imaginary) tb_c_of((const double[]){real, imaginary})
#endif

static inline double complex tb_get_c(const tb_type *type, const void *array, size_t index)
{
    tb_complex value = tb_element_get(type, array, index);
    return tb_c_of((const double[]){value.re, value.im});
}

static inline void tb_put_c(const tb_type *type, void *array, size_t index, double complex value)
{
    tb_element_put(type, array, index, (tb_complex){creal(value), cimag(value)});
}

#endif
