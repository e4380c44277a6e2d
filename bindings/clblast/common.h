/* Converts CLBlast's arguments to the library's. The codes of layouts and other options are the same in both.
 */
#ifndef TB_CLBLAST_COMMON_H
#define TB_CLBLAST_COMMON_H

#include "tuneblas.h"

#include <clblast.h>
#include <clblast_c.h>
#include <clblast_half.h>

#include <complex>
#include <cstdint>
#include <cstring>
#include <memory>

namespace tuneblas
{

using clblast::StatusCode;
using c32 = std::complex<float>;
using c64 = std::complex<double>;

template <typename T> inline constexpr clblas_type type_of = CLBLAS_F16;
template <> inline constexpr clblas_type type_of<float> = CLBLAS_F32;
template <> inline constexpr clblas_type type_of<double> = CLBLAS_F64;
template <> inline constexpr clblas_type type_of<c32> = CLBLAS_C32;
template <> inline constexpr clblas_type type_of<c64> = CLBLAS_C64;

template <typename T>
using real_of = std::conditional_t<type_of<T> == CLBLAS_F16, half, decltype(std::real(std::declval<T>()))>;

/* a * b + c, or SIZE_MAX if that overflows, which no buffer holds. */
inline size_t multiply_add(size_t a, size_t b, size_t c)
{
    return b && a > (SIZE_MAX - c) / b ? SIZE_MAX : a * b + c;
}

/* CLBlast puts a complex vector's real result into the real part of a complex element. */
template <typename T> size_t real_offset(size_t offset)
{
    return multiply_add(offset, std::is_same_v<T, real_of<T>> ? 1 : 2, 0);
}

template <typename T> clblas_scalar library_scalar(T value)
{
    if constexpr (type_of<T> == CLBLAS_F16)
        return clblas_real(HalfToFloat(value));
    else
        return clblas_complex(std::real(value), std::imag(value));
}

/* The real and imaginary part of each value. Null if there is no memory for them. */
template <typename T> auto library_scalars(const T *values, size_t count)
{
    std::unique_ptr<double[], void (*)(void *)> parts(static_cast<double *>(calloc(count, sizeof(double[2]))),
                                                      free);
    for (size_t i = 0; parts && i < count; i++)
        memcpy(&parts[2 * i], library_scalar(values[i]).value, sizeof(double[2]));
    return parts;
}

/* Either kind of transpose becomes `wanted`. */
inline clblas_transpose transpose_as(clblas_transpose wanted, clblast::Transpose given)
{
    bool transposes = given == clblast::Transpose::kYes || given == clblast::Transpose::kConjugate;
    return transposes ? wanted : clblas_transpose(given);
}

inline cl_command_queue queue_of(const cl_command_queue *queue)
{
    return queue ? *queue : nullptr;
}

} // namespace tuneblas

/* Exports a template in all five precisions. */
#define INSTANCE(name, T) template decltype(clblast::name<T>) clblast::name<T>
#define INSTANTIATE(name)                                                                                    \
    INSTANCE(name, half);                                                                                    \
    INSTANCE(name, float);                                                                                   \
    INSTANCE(name, double);                                                                                  \
    INSTANCE(name, tuneblas::c32);                                                                           \
    INSTANCE(name, tuneblas::c64)

#endif
