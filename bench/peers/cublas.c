/* cuBLAS 13, loaded at run time. The declarations and codes are those of its documented C interface. */
#include "bench/peers/cublas.h"

#include "base/array.h"
#include "bench/peers/cuda.h"

enum { R_32F = 0, R_64F = 1, R_16F = 2, C_32F = 4, C_64F = 5, R_16BF = 14 };
enum { R_8I = 3, R_32I = 10, R_8F_E4M3 = 28, R_8F_E5M2 = 29 };
enum { POINTER_MODE_HOST = 0, POINTER_MODE_DEVICE = 1 };
enum { MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16 };

void *tb_cublas_handle;

static struct {
    int (*create)(void **handle);
    int (*set_math_mode)(void *handle, int mode);
    int (*set_pointer_mode)(void *handle, int mode);
} cublas;

int tb_cuda_type(const tb_type *type)
{
    if (tb_type_is_integer(type))
        return type->bytes == 1 ? R_8I : R_32I;
    if (type->bytes == 1)
        return type->code == CLBLAS_E4M3 ? R_8F_E4M3 : R_8F_E5M2;
    if (tb_type_is_widened(type))
        return type->code == CLBLAS_F16 ? R_16F : R_16BF;
    if (type->is_complex)
        return type->is_double ? C_64F : C_32F;
    return type->is_double ? R_64F : R_32F;
}

static const tb_peer_memory memory = {tb_cuda_allocate, tb_cuda_release, tb_cuda_copy, tb_cuda_finish};

static clblas_status load(const tb_target *target, cl_context context)
{
    (void)context;
    const tb_symbol blas[] = {{"cublasCreate_v2", &cublas.create},
                              {"cublasSetMathMode", &cublas.set_math_mode},
                              {"cublasSetPointerMode_v2", &cublas.set_pointer_mode}};
    clblas_status status = tb_cuda_load(target);
    if (!status)
        status = tb_load_library("libcublas.so.13", blas, TB_COUNT(blas), &tb_cublas.library);
    if (!status)
        status = tb_check_code(cublas.create(&tb_cublas_handle), "cublasCreate");
    if (status)
        return status;
    /* By default it may round the partial sums of a split k to a 16-bit output's type. Ours stay in fp32. */
    return tb_check_code(cublas.set_math_mode(tb_cublas_handle, MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
                         "cublasSetMathMode");
}

static clblas_status begin_turn(const tb_contender_call *call)
{
    int mode = call->adaptor->scalars_on_device ? POINTER_MODE_DEVICE : POINTER_MODE_HOST;
    return tb_check_code(cublas.set_pointer_mode(tb_cublas_handle, mode), "cublasSetPointerMode");
}

tb_contender tb_cublas = {"cublas", .memory = &memory, .load = load, .begin_turn = begin_turn};
