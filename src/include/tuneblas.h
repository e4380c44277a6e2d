/* TuneBLAS: tuned BLAS-style routines for OpenCL.
 *
 * Every routine enqueues its work and returns. The work starts after the wait list, and *event, when
 * asked for, completes after all of it, on in-order and out-of-order queues alike. Offsets, leading
 * dimensions and strides count elements. A refused call enqueues nothing. Host arrays and descriptors
 * are not read after the call returns. An operand that BLAS would not touch may be NULL.
 *
 * There is no init call, and every call is thread-safe. Descriptors start with struct_size and only
 * grow at the end: zero one, set struct_size, then set the fields that you need. */
#ifndef TUNEBLAS_H
#define TUNEBLAS_H

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include <stddef.h>

#define TUNEBLAS_VERSION_MAJOR 0
#define TUNEBLAS_VERSION_MINOR 1
#define TUNEBLAS_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

/* 0 is success. OpenCL's own errors pass through; the library's are -3000 and below. */
typedef cl_int clblas_status;

enum {
    CLBLAS_SUCCESS = 0,
    CLBLAS_INVALID_ARGUMENT = -3000,
    CLBLAS_INVALID_LEADING_DIMENSION = -3001,
    CLBLAS_BUFFER_TOO_SMALL = -3002,
    CLBLAS_SIZE_OVERFLOW = -3003,
    CLBLAS_OUTPUT_OVERLAPS = -3004,
    CLBLAS_UNSUPPORTED = -3005, /* the device lacks the type */
    CLBLAS_NO_KERNEL = -3006,   /* no config is left that builds and runs */
    CLBLAS_BAD_FILE = -3007
};

/* Where CLBlast has a type, its value is CLBlast's precision code. */
typedef enum {
    CLBLAS_F16 = 16,
    CLBLAS_BF16 = 168,
    CLBLAS_F32 = 32,
    CLBLAS_F64 = 64,
    CLBLAS_C32 = 3232,
    CLBLAS_C64 = 6464,
    /* Only clblas_gemm_ex() takes the rest. */
    CLBLAS_I8 = 8,
    CLBLAS_I32 = 320,
    CLBLAS_E4M3 = 843, /* the OCP's 8-bit floating-point formats; E4M3 has no infinities */
    CLBLAS_E5M2 = 852,
    CLBLAS_Q8_0 = 800, /* GGUF's blocks of 32 weights, in 34 and 18 bytes */
    CLBLAS_Q4_0 = 400
} clblas_type;

typedef enum { CLBLAS_ROW_MAJOR = 101, CLBLAS_COL_MAJOR = 102 } clblas_layout;
typedef enum { CLBLAS_NO_TRANS = 111, CLBLAS_TRANS = 112, CLBLAS_CONJ_TRANS = 113 } clblas_transpose;

typedef enum { CLBLAS_UPPER = 121, CLBLAS_LOWER = 122 } clblas_uplo;
typedef enum { CLBLAS_NON_UNIT = 131, CLBLAS_UNIT = 132 } clblas_diag;
typedef enum { CLBLAS_LEFT = 141, CLBLAS_RIGHT = 142 } clblas_side;

/* A scalar of a BLAS routine. It is `value`, unless `buffer` is set. Then it is that buffer's element at
 * `offset`, which is read when the routine runs, so an earlier routine may compute it. That element has the
 * routine's type, or its real type where the scalar must be real. */
typedef struct {
    double value[2]; /* real and imaginary part */
    cl_mem buffer;
    size_t offset;
} clblas_scalar;

static inline clblas_scalar clblas_real(double value)
{
    clblas_scalar scalar = {{value, 0}, NULL, 0};
    return scalar;
}

static inline clblas_scalar clblas_complex(double real, double imaginary)
{
    clblas_scalar scalar = {{real, imaginary}, NULL, 0};
    return scalar;
}

static inline clblas_scalar clblas_on_device(cl_mem buffer, size_t offset)
{
    clblas_scalar scalar = {{0, 0}, buffer, offset};
    return scalar;
}

/* C = alpha op(A) op(B) + beta C, by the reference BLAS's rules. F16 and BF16 accumulate in float.
 * C may lie in A's or B's buffer, but is refused if it shares an element with them.
 * Complex scalars, batches and the other options go through clblas_gemm_ex(). */
clblas_status clblas_gemm(clblas_type type, clblas_layout layout, clblas_transpose trans_a,
                          clblas_transpose trans_b, size_t m, size_t n, size_t k, double alpha, cl_mem a,
                          size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb, double beta,
                          cl_mem c, size_t c_offset, size_t ldc, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);

typedef enum {
    CLBLAS_MATH_DEFAULT = 0,
    CLBLAS_MATH_TF32 = 1,     /* F32 inputs may be rounded to 11 significant bits, where that is faster */
    CLBLAS_MATH_SPLIT = 2,    /* F32 and C32 inputs may be split into two F16 values, where that is faster */
    CLBLAS_MATH_FAST_SUMS = 3 /* sums of E4M3 and E5M2 may stay in a tensor core, which keeps fewer bits */
} clblas_math;

typedef enum {
    CLBLAS_BATCH_NONE = 0,
    CLBLAS_BATCH_STRIDED = 1, /* product i's matrices start at offset + i * stride */
    CLBLAS_BATCH_LISTED = 2   /* product i's matrices start at offset + offsets[i] */
} clblas_batch_mode;

typedef enum {
    CLBLAS_BIAS_NONE = 0,
    CLBLAS_BIAS_PER_ROW = 1,   /* m values: bias[i] is added to row i of C */
    CLBLAS_BIAS_PER_COLUMN = 2 /* n values: bias[j] is added to column j of C */
} clblas_bias_mode;

typedef enum {
    CLBLAS_ACTIVATION_NONE = 0,
    CLBLAS_ACTIVATION_RELU = 1,
    CLBLAS_ACTIVATION_GELU = 2,      /* x (1 + erf(x / sqrt 2)) / 2 */
    CLBLAS_ACTIVATION_GELU_TANH = 3, /* x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2 */
    CLBLAS_ACTIVATION_SILU = 4       /* x / (1 + exp(-x)) */
} clblas_activation;

typedef enum {
    CLBLAS_WORKSPACE_DEFAULT = 0, /* the library's scratch, up to TUNEBLAS_SCRATCH_LIMIT */
    CLBLAS_WORKSPACE_LIMITED = 1, /* the library's scratch, up to workspace_bytes as well; 0 means none */
    CLBLAS_WORKSPACE_SUPPLIED = 2 /* the first workspace_bytes of `workspace`, which is no operand */
} clblas_workspace_mode;

typedef struct {
    cl_mem buffer;
    size_t offset, ld;
    size_t stride;         /* CLBLAS_BATCH_STRIDED; 0 shares one A or B between all products */
    const size_t *offsets; /* CLBLAS_BATCH_LISTED: one for each product */
} clblas_matrix;

typedef enum {
    CLBLAS_SCALES_NONE = 0,
    CLBLAS_SCALES_TENSOR = 1, /* one for the whole matrix */
    CLBLAS_SCALES_VECTOR = 2  /* one for each row of op(A), or for each column of op(B) */
} clblas_scales_mode;

/* The F32 factors by which the elements of an 8-bit matrix are multiplied. */
typedef struct {
    clblas_scales_mode mode;
    cl_mem buffer;
    size_t offset, stride; /* product i's scales start at offset + i * stride */
} clblas_scales;

/* C = activation(alpha op(A) op(B) + beta C + bias), for each product of a batch.
 *
 *   A and B                                  C and the bias
 *   one type, from F16 to C64                that type, or F32 for F16 and BF16
 *   two of F16, BF16 and F32                 either of the two, or F32
 *   Q8_0 or Q4_0, and F16, BF16 or F32       the type of the latter, or F32
 *   E4M3 or E5M2, each                       F16, BF16 or F32
 *   I8                                       the same, or I32, which takes only whole scalars and ReLU
 *
 * Blocks run along k. Their matrix's k, offsets, ld and stride count elements, and are multiples of 32. */
typedef struct {
    size_t struct_size; /* sizeof(clblas_gemm_desc) as the caller compiled it */
    clblas_type type;   /* of A and B, unless a_type or b_type is set */
    clblas_type c_type; /* of C and the bias: 0 for `type`, or if C cannot have that, for its sums' type */
    clblas_layout layout;
    clblas_transpose trans_a, trans_b;
    clblas_math math;
    clblas_batch_mode batch_mode;
    clblas_bias_mode bias_mode;
    clblas_activation activation; /* real types only */
    clblas_workspace_mode workspace_mode;
    size_t m, n, k;
    size_t batch;             /* the number of products, unless batch_mode is CLBLAS_BATCH_NONE */
    double alpha[2], beta[2]; /* real and imaginary part */
    clblas_matrix a, b, c;
    const double *alphas, *betas; /* CLBLAS_BATCH_LISTED: NULL, or two parts for each product */
    cl_mem bias;
    size_t bias_offset, bias_stride; /* product i's bias starts at bias_offset + i * bias_stride */
    cl_mem workspace;
    size_t workspace_bytes;
    clblas_type a_type, b_type; /* 0 for `type` */
    clblas_scales a_scales, b_scales;
    size_t block_offset; /* an even number of bytes that come before the blocks, as in a GGUF file */
} clblas_gemm_desc;

clblas_status clblas_gemm_ex(const clblas_gemm_desc *desc, cl_command_queue queue, cl_uint num_wait,
                             const cl_event *wait_list, cl_event *event);

/* Level 1: vectors. Increments are signed, as in the reference BLAS: a vector's offset is that of its lowest
 * address, and with a negative increment its first element lies at the highest. An input's may be 0. */

/* Exchanges x and y, bit for bit. */
clblas_status clblas_swap(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y,
                          size_t y_offset, ptrdiff_t incy, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);

/* x = alpha x. With alpha 0, NaN and infinity give NaN. A real alpha scales each part of a complex x by
 * itself. */
clblas_status clblas_scal(clblas_type type, size_t n, clblas_scalar alpha, cl_mem x, size_t x_offset,
                          ptrdiff_t incx, cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);

/* y = x, bit for bit. */
clblas_status clblas_copy(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y,
                          size_t y_offset, ptrdiff_t incy, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);

/* y = alpha x + y. With alpha 0, x is not read. */
clblas_status clblas_axpy(clblas_type type, size_t n, clblas_scalar alpha, cl_mem x, size_t x_offset,
                          ptrdiff_t incx, cl_mem y, size_t y_offset, ptrdiff_t incy, cl_command_queue queue,
                          cl_uint num_wait, const cl_event *wait_list, cl_event *event);

/* An axpy at each of `batch` pairs of offsets. `alphas` has a real and an imaginary part for each. */
clblas_status clblas_axpy_batched(clblas_type type, size_t n, const double *alphas, cl_mem x,
                                  const size_t *x_offsets, ptrdiff_t incx, cl_mem y, const size_t *y_offsets,
                                  ptrdiff_t incy, size_t batch, cl_command_queue queue, cl_uint num_wait,
                                  const cl_event *wait_list, cl_event *event);

/* z = alpha x y + beta z, element by element. With alpha 0, x and y are not read; with beta 0, z is not. */
clblas_status clblas_had(clblas_type type, size_t n, clblas_scalar alpha, cl_mem x, size_t x_offset,
                         ptrdiff_t incx, cl_mem y, size_t y_offset, ptrdiff_t incy, clblas_scalar beta,
                         cl_mem z, size_t z_offset, ptrdiff_t incz, cl_command_queue queue, cl_uint num_wait,
                         const cl_event *wait_list, cl_event *event);

/* (x, y) = (c x + s y, c y - conj(s) x). c has the real type of `type`. */
clblas_status clblas_rot(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y,
                         size_t y_offset, ptrdiff_t incy, clblas_scalar c, clblas_scalar s,
                         cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                         cl_event *event);

/* (x, y) = (h11 x + h12 y, h21 x + h22 y), for real types. `param` has BLAS's flag, h11, h21, h12 and h22. */
clblas_status clblas_rotm(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y,
                          size_t y_offset, ptrdiff_t incy, cl_mem param, size_t param_offset,
                          cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);

/* Sets c and s so that rot turns (a, b) into (r, 0), and a to r. With a real type, b becomes BLAS's z. c has
 * the real type of `type`. */
clblas_status clblas_rotg(clblas_type type, cl_mem a, size_t a_offset, cl_mem b, size_t b_offset, cl_mem c,
                          size_t c_offset, cl_mem s, size_t s_offset, cl_command_queue queue,
                          cl_uint num_wait, const cl_event *wait_list, cl_event *event);

/* Sets `param` so that rotm zeroes the y1 of (x1, y1), under the weights d1 and d2. Updates d1, d2 and x1. */
clblas_status clblas_rotmg(clblas_type type, cl_mem d1, size_t d1_offset, cl_mem d2, size_t d2_offset,
                           cl_mem x1, size_t x1_offset, cl_mem y1, size_t y1_offset, cl_mem param,
                           size_t param_offset, cl_command_queue queue, cl_uint num_wait,
                           const cl_event *wait_list, cl_event *event);

/* The reductions write one element of `result`, which is 0 if n is 0. dot and dotu give the sum of x y, and
 * dotc the sum of conj(x) y. */
clblas_status clblas_dot(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y,
                         size_t y_offset, ptrdiff_t incy, cl_mem result, size_t result_offset,
                         cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                         cl_event *event);
clblas_status clblas_dotu(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y,
                          size_t y_offset, ptrdiff_t incy, cl_mem result, size_t result_offset,
                          cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);
clblas_status clblas_dotc(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y,
                          size_t y_offset, ptrdiff_t incy, cl_mem result, size_t result_offset,
                          cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);

/* The Euclidean norm, with no overflow or underflow on the way. The result has the real type of `type`. */
clblas_status clblas_nrm2(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx,
                          cl_mem result, size_t result_offset, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);

/* The sum of |Re x| + |Im x|. The result has the real type of `type`. */
clblas_status clblas_asum(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx,
                          cl_mem result, size_t result_offset, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);

/* The sum of x. The result has the type `type`. */
clblas_status clblas_sum(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem result,
                         size_t result_offset, cl_command_queue queue, cl_uint num_wait,
                         const cl_event *wait_list, cl_event *event);

/* The index of the first element of greatest or least |x|, or of greatest or least x, as a cl_uint that
 * counts from 0. A NaN always wins. All four compare complex elements by |Re x| + |Im x|. n is at most 2^32.
 */
clblas_status clblas_iamax(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx,
                           cl_mem result, size_t result_offset, cl_command_queue queue, cl_uint num_wait,
                           const cl_event *wait_list, cl_event *event);
clblas_status clblas_iamin(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx,
                           cl_mem result, size_t result_offset, cl_command_queue queue, cl_uint num_wait,
                           const cl_event *wait_list, cl_event *event);
clblas_status clblas_imax(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx,
                          cl_mem result, size_t result_offset, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);
clblas_status clblas_imin(clblas_type type, size_t n, cl_mem x, size_t x_offset, ptrdiff_t incx,
                          cl_mem result, size_t result_offset, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);

/* Level 2: a matrix and vectors. Matrices are stored as in CBLAS: in full (ge, sy, he, tr), as a band (gb,
 * sb, hb, tb) or packed (sp, hp, tp). What BLAS does not reference is neither read nor written, and need not
 * be in the buffer. With a real type, a Hermitian routine is its symmetric twin. */

/* y = alpha op(A) x + beta y. With alpha 0, A and x are not read, and with beta 0, y is not. If m or n is 0,
 * y is left alone. */
clblas_status clblas_gemv(clblas_type type, clblas_layout layout, clblas_transpose trans, size_t m, size_t n,
                          clblas_scalar alpha, cl_mem a, size_t a_offset, size_t lda, cl_mem x,
                          size_t x_offset, ptrdiff_t incx, clblas_scalar beta, cl_mem y, size_t y_offset,
                          ptrdiff_t incy, cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);

/* The same for `batch` products. A stride of 0 shares one A or x between them. */
clblas_status clblas_gemv_strided_batched(clblas_type type, clblas_layout layout, clblas_transpose trans,
                                          size_t m, size_t n, clblas_scalar alpha, cl_mem a, size_t a_offset,
                                          size_t lda, size_t a_stride, cl_mem x, size_t x_offset,
                                          ptrdiff_t incx, size_t x_stride, clblas_scalar beta, cl_mem y,
                                          size_t y_offset, ptrdiff_t incy, size_t y_stride, size_t batch,
                                          cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                                          cl_event *event);

/* The same for a band matrix with kl diagonals below the main one, and ku above. */
clblas_status clblas_gbmv(clblas_type type, clblas_layout layout, clblas_transpose trans, size_t m, size_t n,
                          size_t kl, size_t ku, clblas_scalar alpha, cl_mem a, size_t a_offset, size_t lda,
                          cl_mem x, size_t x_offset, ptrdiff_t incx, clblas_scalar beta, cl_mem y,
                          size_t y_offset, ptrdiff_t incy, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);

/* y = alpha A x + beta y for a symmetric or Hermitian A. A band has k diagonals beside the main one. */
clblas_status clblas_symv(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n,
                          clblas_scalar alpha, cl_mem a, size_t a_offset, size_t lda, cl_mem x,
                          size_t x_offset, ptrdiff_t incx, clblas_scalar beta, cl_mem y, size_t y_offset,
                          ptrdiff_t incy, cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);
clblas_status clblas_hemv(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n,
                          clblas_scalar alpha, cl_mem a, size_t a_offset, size_t lda, cl_mem x,
                          size_t x_offset, ptrdiff_t incx, clblas_scalar beta, cl_mem y, size_t y_offset,
                          ptrdiff_t incy, cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);
clblas_status clblas_sbmv(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n, size_t k,
                          clblas_scalar alpha, cl_mem a, size_t a_offset, size_t lda, cl_mem x,
                          size_t x_offset, ptrdiff_t incx, clblas_scalar beta, cl_mem y, size_t y_offset,
                          ptrdiff_t incy, cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);
clblas_status clblas_hbmv(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n, size_t k,
                          clblas_scalar alpha, cl_mem a, size_t a_offset, size_t lda, cl_mem x,
                          size_t x_offset, ptrdiff_t incx, clblas_scalar beta, cl_mem y, size_t y_offset,
                          ptrdiff_t incy, cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);
clblas_status clblas_spmv(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n,
                          clblas_scalar alpha, cl_mem ap, size_t ap_offset, cl_mem x, size_t x_offset,
                          ptrdiff_t incx, clblas_scalar beta, cl_mem y, size_t y_offset, ptrdiff_t incy,
                          cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);
clblas_status clblas_hpmv(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n,
                          clblas_scalar alpha, cl_mem ap, size_t ap_offset, cl_mem x, size_t x_offset,
                          ptrdiff_t incx, clblas_scalar beta, cl_mem y, size_t y_offset, ptrdiff_t incy,
                          cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);

/* x = op(A) x for a triangular A. */
clblas_status clblas_trmv(clblas_type type, clblas_layout layout, clblas_uplo uplo, clblas_transpose trans,
                          clblas_diag diag, size_t n, cl_mem a, size_t a_offset, size_t lda, cl_mem x,
                          size_t x_offset, ptrdiff_t incx, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);
clblas_status clblas_tbmv(clblas_type type, clblas_layout layout, clblas_uplo uplo, clblas_transpose trans,
                          clblas_diag diag, size_t n, size_t k, cl_mem a, size_t a_offset, size_t lda,
                          cl_mem x, size_t x_offset, ptrdiff_t incx, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);
clblas_status clblas_tpmv(clblas_type type, clblas_layout layout, clblas_uplo uplo, clblas_transpose trans,
                          clblas_diag diag, size_t n, cl_mem ap, size_t ap_offset, cl_mem x, size_t x_offset,
                          ptrdiff_t incx, cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);

/* Solves op(A) x = b for a triangular A, by substitution. x holds b at first. A is not checked for
 * singularity. */
clblas_status clblas_trsv(clblas_type type, clblas_layout layout, clblas_uplo uplo, clblas_transpose trans,
                          clblas_diag diag, size_t n, cl_mem a, size_t a_offset, size_t lda, cl_mem x,
                          size_t x_offset, ptrdiff_t incx, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);
clblas_status clblas_tbsv(clblas_type type, clblas_layout layout, clblas_uplo uplo, clblas_transpose trans,
                          clblas_diag diag, size_t n, size_t k, cl_mem a, size_t a_offset, size_t lda,
                          cl_mem x, size_t x_offset, ptrdiff_t incx, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);
clblas_status clblas_tpsv(clblas_type type, clblas_layout layout, clblas_uplo uplo, clblas_transpose trans,
                          clblas_diag diag, size_t n, cl_mem ap, size_t ap_offset, cl_mem x, size_t x_offset,
                          ptrdiff_t incx, cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);

/* A += alpha x y^T. geru is the same, and gerc is A += alpha x y^H. */
clblas_status clblas_ger(clblas_type type, clblas_layout layout, size_t m, size_t n, clblas_scalar alpha,
                         cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y, size_t y_offset, ptrdiff_t incy,
                         cl_mem a, size_t a_offset, size_t lda, cl_command_queue queue, cl_uint num_wait,
                         const cl_event *wait_list, cl_event *event);
clblas_status clblas_geru(clblas_type type, clblas_layout layout, size_t m, size_t n, clblas_scalar alpha,
                          cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y, size_t y_offset,
                          ptrdiff_t incy, cl_mem a, size_t a_offset, size_t lda, cl_command_queue queue,
                          cl_uint num_wait, const cl_event *wait_list, cl_event *event);
clblas_status clblas_gerc(clblas_type type, clblas_layout layout, size_t m, size_t n, clblas_scalar alpha,
                          cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y, size_t y_offset,
                          ptrdiff_t incy, cl_mem a, size_t a_offset, size_t lda, cl_command_queue queue,
                          cl_uint num_wait, const cl_event *wait_list, cl_event *event);

/* A += alpha x x^T, or A += alpha x x^H with a real alpha. A Hermitian diagonal becomes real. */
clblas_status clblas_syr(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n,
                         clblas_scalar alpha, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem a,
                         size_t a_offset, size_t lda, cl_command_queue queue, cl_uint num_wait,
                         const cl_event *wait_list, cl_event *event);
clblas_status clblas_her(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n,
                         clblas_scalar alpha, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem a,
                         size_t a_offset, size_t lda, cl_command_queue queue, cl_uint num_wait,
                         const cl_event *wait_list, cl_event *event);
clblas_status clblas_spr(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n,
                         clblas_scalar alpha, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem ap,
                         size_t ap_offset, cl_command_queue queue, cl_uint num_wait,
                         const cl_event *wait_list, cl_event *event);
clblas_status clblas_hpr(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n,
                         clblas_scalar alpha, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem ap,
                         size_t ap_offset, cl_command_queue queue, cl_uint num_wait,
                         const cl_event *wait_list, cl_event *event);

/* A += alpha x y^T + alpha y x^T, or A += alpha x y^H + conj(alpha) y x^H. */
clblas_status clblas_syr2(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n,
                          clblas_scalar alpha, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y,
                          size_t y_offset, ptrdiff_t incy, cl_mem a, size_t a_offset, size_t lda,
                          cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);
clblas_status clblas_her2(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n,
                          clblas_scalar alpha, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y,
                          size_t y_offset, ptrdiff_t incy, cl_mem a, size_t a_offset, size_t lda,
                          cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);
clblas_status clblas_spr2(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n,
                          clblas_scalar alpha, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y,
                          size_t y_offset, ptrdiff_t incy, cl_mem ap, size_t ap_offset,
                          cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);
clblas_status clblas_hpr2(clblas_type type, clblas_layout layout, clblas_uplo uplo, size_t n,
                          clblas_scalar alpha, cl_mem x, size_t x_offset, ptrdiff_t incx, cl_mem y,
                          size_t y_offset, ptrdiff_t incy, cl_mem ap, size_t ap_offset,
                          cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);

/* Level 3: matrices, beside GEMM. Only the triangle that `uplo` names is referenced, and neither a unit
 * diagonal nor the imaginary parts of a Hermitian one. With a real type, each Hermitian routine is its
 * symmetric twin. With alpha 0, nothing of A or B reaches the result, and with beta 0, C is not read. */

/* One triangle of C = alpha op(A) op(B) + beta C, where C is n x n. */
clblas_status clblas_gemmt(clblas_type type, clblas_layout layout, clblas_uplo uplo, clblas_transpose trans_a,
                           clblas_transpose trans_b, size_t n, size_t k, clblas_scalar alpha, cl_mem a,
                           size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb,
                           clblas_scalar beta, cl_mem c, size_t c_offset, size_t ldc, cl_command_queue queue,
                           cl_uint num_wait, const cl_event *wait_list, cl_event *event);

/* C = alpha A B + beta C, or on the right alpha B A + beta C. C is m x n, and A is symmetric or Hermitian. */
clblas_status clblas_symm(clblas_type type, clblas_layout layout, clblas_side side, clblas_uplo uplo,
                          size_t m, size_t n, clblas_scalar alpha, cl_mem a, size_t a_offset, size_t lda,
                          cl_mem b, size_t b_offset, size_t ldb, clblas_scalar beta, cl_mem c,
                          size_t c_offset, size_t ldc, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);
clblas_status clblas_hemm(clblas_type type, clblas_layout layout, clblas_side side, clblas_uplo uplo,
                          size_t m, size_t n, clblas_scalar alpha, cl_mem a, size_t a_offset, size_t lda,
                          cl_mem b, size_t b_offset, size_t ldb, clblas_scalar beta, cl_mem c,
                          size_t c_offset, size_t ldc, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event);

/* One triangle of C = alpha op(A) op(A)' + beta C, where op(A) is n x k. In herk the prime conjugates, and
 * alpha and beta are real. A complex syrk refuses CLBLAS_CONJ_TRANS, and a complex herk CLBLAS_TRANS. */
clblas_status clblas_syrk(clblas_type type, clblas_layout layout, clblas_uplo uplo, clblas_transpose trans,
                          size_t n, size_t k, clblas_scalar alpha, cl_mem a, size_t a_offset, size_t lda,
                          clblas_scalar beta, cl_mem c, size_t c_offset, size_t ldc, cl_command_queue queue,
                          cl_uint num_wait, const cl_event *wait_list, cl_event *event);
clblas_status clblas_herk(clblas_type type, clblas_layout layout, clblas_uplo uplo, clblas_transpose trans,
                          size_t n, size_t k, clblas_scalar alpha, cl_mem a, size_t a_offset, size_t lda,
                          clblas_scalar beta, cl_mem c, size_t c_offset, size_t ldc, cl_command_queue queue,
                          cl_uint num_wait, const cl_event *wait_list, cl_event *event);

/* syrk for `batch` pairs of matrices, each its stride after the one before. A stride of 0 shares one A. */
clblas_status clblas_syrk_strided_batched(clblas_type type, clblas_layout layout, clblas_uplo uplo,
                                          clblas_transpose trans, size_t n, size_t k, clblas_scalar alpha,
                                          cl_mem a, size_t a_offset, size_t lda, size_t a_stride,
                                          clblas_scalar beta, cl_mem c, size_t c_offset, size_t ldc,
                                          size_t c_stride, size_t batch, cl_command_queue queue,
                                          cl_uint num_wait, const cl_event *wait_list, cl_event *event);

/* One triangle of C = alpha op(A) op(B)' + alpha op(B) op(A)' + beta C. In her2k the prime conjugates, the
 * second alpha is conjugated too, and beta is real. `trans` is limited as in syrk and herk. */
clblas_status clblas_syr2k(clblas_type type, clblas_layout layout, clblas_uplo uplo, clblas_transpose trans,
                           size_t n, size_t k, clblas_scalar alpha, cl_mem a, size_t a_offset, size_t lda,
                           cl_mem b, size_t b_offset, size_t ldb, clblas_scalar beta, cl_mem c,
                           size_t c_offset, size_t ldc, cl_command_queue queue, cl_uint num_wait,
                           const cl_event *wait_list, cl_event *event);
clblas_status clblas_her2k(clblas_type type, clblas_layout layout, clblas_uplo uplo, clblas_transpose trans,
                           size_t n, size_t k, clblas_scalar alpha, cl_mem a, size_t a_offset, size_t lda,
                           cl_mem b, size_t b_offset, size_t ldb, clblas_scalar beta, cl_mem c,
                           size_t c_offset, size_t ldc, cl_command_queue queue, cl_uint num_wait,
                           const cl_event *wait_list, cl_event *event);

/* B = alpha op(A) B, or on the right alpha B op(A). B is m x n, and A is triangular. */
clblas_status clblas_trmm(clblas_type type, clblas_layout layout, clblas_side side, clblas_uplo uplo,
                          clblas_transpose trans, clblas_diag diag, size_t m, size_t n, clblas_scalar alpha,
                          cl_mem a, size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb,
                          cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);

/* Solves op(A) X = alpha B, or on the right X op(A) = alpha B, by substitution. X overwrites B. A is not
 * checked for singularity. */
clblas_status clblas_trsm(clblas_type type, clblas_layout layout, clblas_side side, clblas_uplo uplo,
                          clblas_transpose trans, clblas_diag diag, size_t m, size_t n, clblas_scalar alpha,
                          cl_mem a, size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb,
                          cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list,
                          cl_event *event);

/* The same for `batch` systems. A stride of 0 shares one A between them. */
clblas_status clblas_trsm_strided_batched(clblas_type type, clblas_layout layout, clblas_side side,
                                          clblas_uplo uplo, clblas_transpose trans, clblas_diag diag,
                                          size_t m, size_t n, clblas_scalar alpha, cl_mem a, size_t a_offset,
                                          size_t lda, size_t a_stride, cl_mem b, size_t b_offset, size_t ldb,
                                          size_t b_stride, size_t batch, cl_command_queue queue,
                                          cl_uint num_wait, const cl_event *wait_list, cl_event *event);

/* Tensors: im2col, convolution and permute. */

typedef enum {
    CLBLAS_CHANNELS_FIRST = 1, /* image [N][G][C][input...], columns [N][G][C][filter...][output...] */
    CLBLAS_CHANNELS_LAST = 2   /* image [N][input...][G][C], columns [G][N][output...][filter...][C] */
} clblas_image_layout;

/* A convolution's geometry. Spatial arrays use their first `rank` entries, slowest axis first.
 * Fields added later go at the end, and zero keeps the earlier behaviour. */
typedef struct {
    size_t struct_size; /* sizeof(clblas_conv) as the caller compiled it */
    clblas_image_layout layout;
    size_t rank;                    /* 1 to 3 */
    size_t batch, groups, channels; /* channels in each group */
    size_t input[3], filter[3], stride[3], dilation[3], pad_before[3], pad_after[3];
    size_t flip; /* 1: the filter's taps run backwards on every axis, as in a true convolution */
    /* A stride of 0 is packed: that of the layout's next faster axis, times that axis's length. */
    size_t image_batch_stride, image_channel_stride, image_strides[3];
    /* Each image and group has a matrix of columns. Its contiguous lines start columns_ld elements apart. A
     * line is [output...] with channels first, and [filter...][C] with channels last. */
    size_t columns_batch_stride, columns_group_stride, columns_ld;
} clblas_conv;

typedef struct {
    size_t struct_size; /* in: sizeof(clblas_conv_sizes) as the caller compiled it */
    size_t output[3];   /* the extents on the first `rank` axes; 1 on the others */
    /* What each buffer must hold after its offset. */
    size_t image_elements, columns_elements;
} clblas_conv_sizes;

/* Checks a geometry and gives its sizes. Needs no device. */
clblas_status clblas_conv_measure(const clblas_conv *conv, clblas_conv_sizes *sizes);

/* For each output position and each tap (element) of the filter, copies the image's element at position *
 * stride + tap * dilation - pad_before, or zero in the padding. */
clblas_status clblas_im2col(clblas_type type, const clblas_conv *conv, cl_mem image, size_t image_offset,
                            cl_mem columns, size_t columns_offset, cl_command_queue queue, cl_uint num_wait,
                            const cl_event *wait_list, cl_event *event);

/* The adjoint: image = beta image + the sum of the columns' elements that clblas_im2col() would copy from
 * each place. With beta 0 the image is not read. F16 and BF16 accumulate in float. */
clblas_status clblas_col2im(clblas_type type, const clblas_conv *conv, cl_mem columns, size_t columns_offset,
                            double beta, cl_mem image, size_t image_offset, cl_command_queue queue,
                            cl_uint num_wait, const cl_event *wait_list, cl_event *event);

/* The arguments of clblas_im2col() or clblas_col2im(), for clblas_explain() and clblas_prepare(). */
typedef struct {
    size_t struct_size; /* sizeof(clblas_im2col_desc) as the caller compiled it */
    clblas_type type;
    const clblas_conv *conv;
    cl_mem image, columns;
    size_t image_offset, columns_offset;
    double beta; /* col2im only */
} clblas_im2col_desc;

/* A convolution layer, with K filters in each group. Each of its three passes reads two of the image, the
 * weights and the output, and writes the third.
 *
 *     channels first:  weights [G][K][C][filter...],  output [N][G][K][output...]
 *     channels last:   weights [G][K][filter...][C],  output [N][output...][G][K] */
typedef struct {
    size_t struct_size; /* sizeof(clblas_conv_desc) as the caller compiled it */
    clblas_type type;   /* of every operand; not complex */
    clblas_math math;
    clblas_activation activation;
    clblas_workspace_mode workspace_mode;
    const clblas_conv *conv; /* its columns' strides are 0 */
    size_t filters;          /* K */
    cl_mem image, weights, output;
    cl_mem bias; /* NULL, or one for each channel that is written: [G][K], or [G][C] for the image */
    size_t image_offset, weights_offset, output_offset, bias_offset;
    cl_mem workspace;
    size_t workspace_bytes;
    double beta;     /* backward passes only; with 0, the tensor that is written is not read */
    cl_mem residual; /* forward only: NULL, or laid out as the output, which it may be */
    size_t residual_offset;
} clblas_conv_desc;

/* output = activation(the image correlated with the weights + bias + residual) */
clblas_status clblas_conv_forward(const clblas_conv_desc *desc, cl_command_queue queue, cl_uint num_wait,
                                  const cl_event *wait_list, cl_event *event);

/* image = activation(the output spread back through the weights + bias + beta image). Given the output's
 * gradient, this is the image's. It is also the transposed convolution. */
clblas_status clblas_conv_backward_data(const clblas_conv_desc *desc, cl_command_queue queue,
                                        cl_uint num_wait, const cl_event *wait_list, cl_event *event);

/* weights = the image correlated with the output, summed over the batch, + beta weights. Given the output's
 * gradient, this is the weights'. The order of the sums is fixed. It takes no bias and no activation. */
clblas_status clblas_conv_backward_weights(const clblas_conv_desc *desc, cl_command_queue queue,
                                           cl_uint num_wait, const cl_event *wait_list, cl_event *event);

/* y[i . y_strides] = alpha x[i . x_strides] for every index vector i below `lengths`; rank 1 to 8.
 * Alpha 1 moves bits exactly, and with alpha 0 x is not read. y may be x itself, element for element, and
 * otherwise shares no element with x or with itself. */
clblas_status clblas_permute_scale(clblas_type type, size_t rank, const size_t *lengths, double alpha,
                                   cl_mem x, size_t x_offset, const size_t *x_strides, cl_mem y,
                                   size_t y_offset, const size_t *y_strides, cl_command_queue queue,
                                   cl_uint num_wait, const cl_event *wait_list, cl_event *event);

/* The same with a complex alpha, which may multiply the conjugate of x. */
typedef struct {
    size_t struct_size; /* sizeof(clblas_permute_desc) as the caller compiled it */
    clblas_type type;
    cl_bool conjugate; /* changes nothing for a real type */
    size_t rank;
    size_t lengths[8], x_strides[8], y_strides[8];
    double alpha[2]; /* real and imaginary part */
    cl_mem x, y;
    size_t x_offset, y_offset;
} clblas_permute_desc;

clblas_status clblas_permute_ex(const clblas_permute_desc *desc, cl_command_queue queue, cl_uint num_wait,
                                const cl_event *wait_list, cl_event *event);

/* Names the descriptor that clblas_explain() and clblas_prepare() are given. */
typedef enum {
    CLBLAS_OP_GEMM = 1,    /* clblas_gemm_desc */
    CLBLAS_OP_IM2COL = 2,  /* clblas_im2col_desc */
    CLBLAS_OP_COL2IM = 3,  /* clblas_im2col_desc */
    CLBLAS_OP_PERMUTE = 4, /* clblas_permute_desc */
    /* clblas_conv_desc. Where a pass calls GEMM, clblas_explain() describes the largest of those calls. */
    CLBLAS_OP_CONV = 5,
    CLBLAS_OP_CONV_BACKWARD_DATA = 6,
    CLBLAS_OP_CONV_BACKWARD_WEIGHTS = 7
} clblas_operation;

typedef enum {
    CLBLAS_SOURCE_NONE = 0,         /* the call has nothing to compute */
    CLBLAS_SOURCE_USER = 1,         /* the user's own measurements */
    CLBLAS_SOURCE_BUILTIN = 2,      /* the built-in database, for this device */
    CLBLAS_SOURCE_IMPORTED = 3,     /* a CLBlast result file */
    CLBLAS_SOURCE_ARCHITECTURE = 4, /* the built-in database, for a device of the same architecture */
    CLBLAS_SOURCE_DEFAULT = 5       /* derived from the device's properties */
} clblas_source;

typedef struct {
    size_t struct_size;     /* in: sizeof(clblas_choice) as the caller compiled it */
    size_t workspace_bytes; /* the scratch that the call will use */
    clblas_source source;
    char family[28];
    char parameters[320]; /* "TILE_M=128 TILE_N=64 ..." */
    char reason[256];     /* for people; its wording may change */
} clblas_choice;

/* Tells which config (kernel and parameters) a call with this descriptor gets on the queue's device, and
 * builds nothing. This is also the workspace size query, for the whole call: ask with
 * CLBLAS_WORKSPACE_DEFAULT, since the other modes bound the answer. The descriptor's buffers may be NULL. */
clblas_status clblas_explain(clblas_operation operation, const void *desc, cl_command_queue queue,
                             clblas_choice *choice);

/* Builds the kernels that a call with this descriptor needs. The descriptor's buffers may be NULL. */
clblas_status clblas_prepare(clblas_operation operation, const void *desc, cl_command_queue queue);

/* Uses a result file, or a folder of them, from now on. A bad file loads nothing. */
clblas_status clblas_load_results(const char *path);
clblas_status clblas_load_results_from_memory(const void *json, size_t bytes);

/* Sets what the environment variable `name` sets, such as "TUNEBLAS_LOG". NULL unsets it. */
clblas_status clblas_set_option(const char *name, const char *value);

/* Drops the programs, scratch and references held for a context and its queues, or with NULL for all.
 * Work in flight completes, and later calls start afresh. */
clblas_status clblas_release_context(cl_context context);

const char *clblas_version(void);
const char *clblas_status_string(clblas_status status);

/* The message of this thread's last failed call, valid until its next call. */
const char *clblas_last_error(void);

#ifdef __cplusplus
}
#endif
#endif
