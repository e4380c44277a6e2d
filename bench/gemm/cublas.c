/* cuBLAS 13, loaded at run time. The declarations and codes are those of its documented C interface. */
#include "bench/gemm/contender.h"

enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2 };
enum { R_32F = 0, R_64F = 1, R_16F = 2, C_32F = 4, C_64F = 5, R_16BF = 14 };
enum { COMPUTE_32F = 68, COMPUTE_64F = 70, COMPUTE_32F_FAST_TF32 = 77, DEFAULT_ALGORITHM = -1 };

static struct {
    int (*set_device)(int index);
    int (*allocate)(void **array, size_t bytes);
    int (*release)(void *array);
    int (*copy)(void *to, const void *from, size_t bytes, int direction);
    int (*fill)(void *array, int byte, size_t bytes);
    int (*synchronize)(void);
    int (*create)(void **handle);
    int (*gemm)(void *handle, int trans_a, int trans_b, int m, int n, int k, const void *alpha, const void *a,
                int a_type, int lda, const void *b, int b_type, int ldb, const void *beta, void *c,
                int c_type, int ldc, int compute_type, int algorithm);
    int (*batched_gemm)(void *handle, int trans_a, int trans_b, int m, int n, int k, const void *alpha,
                        const void *a, int a_type, int lda, long long a_stride, const void *b, int b_type,
                        int ldb, long long b_stride, const void *beta, void *c, int c_type, int ldc,
                        long long c_stride, int batch, int compute_type, int algorithm);
    void *handle;
} cuda;

static clblas_status check(int code, const char *function)
{
    return code ? tb_fail(CLBLAS_UNSUPPORTED, "%s returned %d", function, code) : CLBLAS_SUCCESS;
}

static clblas_status create(size_t bytes, void *contents, void **array)
{
    clblas_status status = check(cuda.allocate(array, bytes), "cudaMalloc");
    return status || !contents ? status
                               : check(cuda.copy(*array, contents, bytes, HOST_TO_DEVICE), "cudaMemcpy");
}

static void release(void *array)
{
    cuda.release(array);
}

static clblas_status fill(void *array, int byte, size_t bytes)
{
    return check(cuda.fill(array, byte, bytes), "cudaMemset");
}

static clblas_status read_back(void *array, size_t bytes, void *copy)
{
    return check(cuda.copy(copy, array, bytes, DEVICE_TO_HOST), "cudaMemcpy");
}

static clblas_status finish(void)
{
    return check(cuda.synchronize(), "cudaDeviceSynchronize");
}

static tb_memory memory = {create, release, fill, read_back, finish, {0}};

static clblas_status load(void)
{
    const tb_symbol runtime[] = {
        {"cudaSetDevice", &cuda.set_device}, {"cudaMalloc", &cuda.allocate},
        {"cudaFree", &cuda.release},         {"cudaMemcpy", &cuda.copy},
        {"cudaMemset", &cuda.fill},          {"cudaDeviceSynchronize", &cuda.synchronize}};
    const tb_symbol blas[] = {{"cublasCreate_v2", &cuda.create},
                              {"cublasGemmEx", &cuda.gemm},
                              {"cublasGemmStridedBatchedEx", &cuda.batched_gemm}};
    if (!tb_the_venue.target.device.ptx_arch)
        return tb_fail(CLBLAS_UNSUPPORTED, "the device is not on NVIDIA's driver");
    clblas_status status = tb_load_symbols("libcudart.so.13", runtime, TB_COUNT(runtime));
    if (!status)
        status = tb_load_symbols("libcublas.so.13", blas, TB_COUNT(blas));
    if (!status) /* NVIDIA's driver numbers its devices alike in both APIs */
        status = check(cuda.set_device((int)tb_the_venue.target.device_index), "cudaSetDevice");
    return status ? status : check(cuda.create(&cuda.handle), "cublasCreate");
}

static bool offers(const clblas_gemm_desc *desc)
{
    return !tb_has_epilogue(desc);
}

static int data_type(const tb_type *type)
{
    if (type->bytes == 2)
        return type->code == CLBLAS_F16 ? R_16F : R_16BF;
    if (type->is_complex)
        return type->is_double ? C_64F : C_32F;
    return type->is_double ? R_64F : R_32F;
}

static clblas_status call(const clblas_gemm_desc *desc)
{
    static const float float_one[2] = {1};
    static const double double_one[2] = {1}, zero[2];
    const tb_type *type = tb_type_of(desc->type);
    const void *one = type->is_double ? (const void *)double_one : float_one;
    int in = data_type(type), out = data_type(tb_desc_c_type(desc));
    int compute = type->is_double ? COMPUTE_64F : desc->math ? COMPUTE_32F_FAST_TF32 : COMPUTE_32F;
    int trans_a = desc->trans_a - CLBLAS_NO_TRANS, trans_b = desc->trans_b - CLBLAS_NO_TRANS;
    void *a = memory.arrays[TB_A], *b = memory.arrays[TB_B], *c = memory.arrays[TB_C];
    if (!desc->batch_mode)
        return check(cuda.gemm(cuda.handle, trans_a, trans_b, desc->m, desc->n, desc->k, one, a, in,
                               desc->a.ld, b, in, desc->b.ld, zero, c, out, desc->c.ld, compute,
                               DEFAULT_ALGORITHM),
                     "cublasGemmEx");
    return check(cuda.batched_gemm(cuda.handle, trans_a, trans_b, desc->m, desc->n, desc->k, one, a, in,
                                   desc->a.ld, desc->a.stride, b, in, desc->b.ld, desc->b.stride, zero, c,
                                   out, desc->c.ld, desc->c.stride, desc->batch, compute, DEFAULT_ALGORITHM),
                 "cublasGemmStridedBatchedEx");
}

const tb_contender tb_cublas = {"cublas", &memory, .load = load, .offers = offers, .call = call};
