/* Complex numbers in double precision. MSVC has no arithmetic on C's own complex types. */
#ifndef TB_COMPLEX_NUMBER_H
#define TB_COMPLEX_NUMBER_H

#include <math.h>
#include <stdbool.h>

typedef struct {
    double re, im;
} tb_complex;

static inline tb_complex tb_real(double x)
{
    return (tb_complex){x, 0};
}

static inline tb_complex tb_complex_of(const double parts[2])
{
    return (tb_complex){parts[0], parts[1]};
}

/* Whether z equals the real number x. */
static inline bool tb_is_real_value(tb_complex z, double x)
{
    return z.re == x && z.im == 0;
}

static inline tb_complex tb_conj(tb_complex z)
{
    return (tb_complex){z.re, -z.im};
}

static inline double tb_cabs(tb_complex z)
{
    return hypot(z.re, z.im);
}

/* BLAS's cheaper measure of size. */
static inline double tb_cabs1(tb_complex z)
{
    return fabs(z.re) + fabs(z.im);
}

static inline tb_complex tb_cadd(tb_complex a, tb_complex b)
{
    return (tb_complex){a.re + b.re, a.im + b.im};
}

static inline tb_complex tb_csub(tb_complex a, tb_complex b)
{
    return (tb_complex){a.re - b.re, a.im - b.im};
}

static inline tb_complex tb_cscale(double factor, tb_complex z)
{
    return (tb_complex){factor * z.re, factor * z.im};
}

static inline tb_complex tb_cmul(tb_complex a, tb_complex b)
{
    return (tb_complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* Smith's method, which squares nothing, and divides by a real number with one rounding. */
static inline tb_complex tb_cdiv(tb_complex a, tb_complex b)
{
    if (fabs(b.re) < fabs(b.im)) {
        a = (tb_complex){a.im, -a.re};
        b = (tb_complex){b.im, -b.re};
    }
    double ratio = b.im / b.re, denominator = b.re + b.im * ratio;
    return (tb_complex){(a.re + a.im * ratio) / denominator, (a.im - a.re * ratio) / denominator};
}

#endif
