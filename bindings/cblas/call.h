/* A BLAS call on host pointers, and the tables that generate.py fills to describe each symbol. */
#ifndef TUNEBLAS_CBLAS_CALL_H
#define TUNEBLAS_CBLAS_CALL_H

#include <tuneblas.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* CBLAS's integers are declared with 64 bits and narrowed when read. They thus reach the host BLAS whole even
 * if it takes 64 bits under the plain names. Both widths fill one register or stack slot. */
_Static_assert(sizeof(void *) == sizeof(int64_t), "the offload library needs a 64-bit system");

#define OFFLOAD_COUNT(array) (sizeof(array) / sizeof *(array))

enum { OFFLOAD_MAX_OPERANDS = 5, OFFLOAD_SHORT_SIZE_CLASSES = 8 };

typedef void (*offload_pointer)(void);
typedef struct offload_symbol offload_symbol;

/* Options have the values of tuneblas.h, which are CBLAS's. */
typedef struct {
    offload_symbol *symbol;
    int64_t layout, side, uplo, trans, trans_a, trans_b, diag;
    int64_t m, n, k, kl, ku;
    double alpha[2], beta[2], c[2], s[2]; /* alpha and beta are 1 in a routine that has none */
    struct {
        char *data;
        int64_t step; /* the increment or the leading dimension */
    } operands[OFFLOAD_MAX_OPERANDS];
} offload_call;

typedef struct {
    enum {
        OFFLOAD_VALUES,
        OFFLOAD_VECTOR,
        OFFLOAD_PACKED,
        OFFLOAD_MATRIX,
        OFFLOAD_TRIANGLE,
        OFFLOAD_BAND
    } storage;
    enum { OFFLOAD_READ, OFFLOAD_WRITTEN, OFFLOAD_UPDATED } access;
    enum { OFFLOAD_SAME_TYPE, OFFLOAD_REAL_TYPE, OFFLOAD_INDEX_TYPE } element;
    int64_t rows, columns, diagonals;
} offload_shape;

/* What a routine of libtuneblas needs besides the call. */
typedef struct {
    offload_pointer routine;
    cl_mem buffers[OFFLOAD_MAX_OPERANDS];
    size_t lds[OFFLOAD_MAX_OPERANDS];
    cl_command_queue queue;
    cl_uint num_wait;
    const cl_event *wait_list;
    cl_event *event;
} offload_launch;

typedef struct {
    const char *name, *library_name;
    int level;
    size_t operand_count;
    void (*describe)(const offload_call *call, offload_shape *shapes);
    clblas_status (*enqueue)(const offload_call *call, const offload_launch *launch);
    offload_pointer in_library; /* found at its first use */
} offload_routine;

typedef enum {
    OFFLOAD_LAYOUT,
    OFFLOAD_TRANSPOSE,
    OFFLOAD_UPLO,
    OFFLOAD_DIAG,
    OFFLOAD_SIDE,
    OFFLOAD_SIZE,
    OFFLOAD_INCREMENT,
    OFFLOAD_LEADING_DIMENSION,
    OFFLOAD_REAL,
    OFFLOAD_COMPLEX,
    OFFLOAD_POINTER
} offload_kind;

typedef struct {
    const char *name;
    offload_kind kind;
    size_t offset; /* in an offload_call */
} offload_parameter;

/* A routine in one type, such as dgemm. */
typedef struct {
    const char *name;
    offload_routine *routine;
    clblas_type type;
    bool has_float_vectors; /* dsdot and sdsdot, whose type is CLBLAS_F64 */
    size_t parameter_count;
    const offload_parameter *parameters; /* CBLAS's, and then the result */
} offload_function;

/* Which side computed a call, and why. */
typedef enum {
    OFFLOAD_ON_DEVICE,
    OFFLOAD_FAILED,
    OFFLOAD_SMALL,
    OFFLOAD_HOST_IS_FASTER,
    OFFLOAD_HOST_IS_TIMED,
    OFFLOAD_SETUP_IS_SLOW,
    OFFLOAD_BUSY,
    OFFLOAD_NO_DEVICE,
    OFFLOAD_SWITCHED_OFF,
    OFFLOAD_FORKED,
    OFFLOAD_NESTED,
    OFFLOAD_ROUNDING,
    OFFLOAD_NO_WORK,
    OFFLOAD_SPECIAL_CASE,
    OFFLOAD_BAD_ARGUMENT,
    OFFLOAD_OUTCOME_COUNT
} offload_outcome;

/* One exported name of a function, such as cblas_dgemm64_. */
struct offload_symbol {
    const char *name;
    const offload_function *function;
    bool is_fortran, is_wide;
    /* Level 3 only: the GEMM of the same type and spelling, and a call of the host's function of this name.
     */
    offload_symbol *gemm;
    void (*call_host)(offload_pointer host, const offload_call *call);
    /* How many more short calls go to the host without a comparison of costs. Each size class has twice the
     * products of the one before. */
    atomic_uchar unchecked_calls[OFFLOAD_SHORT_SIZE_CLASSES];
    const struct offload_host *_Atomic hosts;
    struct offload_counts *_Atomic counts;
};

/* Reads a call, given the address of each value, or for an operand the pointer itself. */
void offload_call_read(offload_call *call, offload_symbol *symbol, const void *const *arguments);

/* The position, from 1, of the first argument that BLAS refuses; or 0. */
int offload_call_bad_argument(const offload_call *call);

/* Whether the reference BLAS returns at once. A function's result is then 0. */
bool offload_call_has_no_work(const offload_call *call);

/* Whether it is a level-1 call with an increment that BLAS libraries treat in different ways. */
bool offload_call_has_unusual_increment(const offload_call *call);

bool offload_call_is(const offload_call *call, const char *routine);
bool offload_call_is_hermitian(const offload_call *call);
double offload_call_flops(const offload_call *call);

/* For passing a call's values to Fortran. */
const char *offload_letter(offload_kind kind, int64_t option);
const void *offload_fortran_integer(int64_t *value, const offload_call *call);

clblas_status offload_enqueue_gemm(const offload_call *call, const offload_launch *launch);

static inline bool offload_is_complex(clblas_type type)
{
    return type == CLBLAS_C32 || type == CLBLAS_C64;
}

static inline size_t offload_real_bytes(clblas_type type)
{
    return type == CLBLAS_F32 || type == CLBLAS_C32 ? sizeof(float) : sizeof(double);
}

static inline size_t offload_element_bytes(clblas_type type)
{
    return offload_real_bytes(type) * (offload_is_complex(type) ? 2 : 1);
}

static inline bool offload_equals(const double scalar[2], double value)
{
    return scalar[0] == value && scalar[1] == 0;
}

static inline int64_t offload_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline size_t offload_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

#endif
