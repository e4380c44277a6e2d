/* Fortran's GEMM on top of clblas_gemm_ex(), to be preloaded into Netlib's testers. Whole arrays travel both
 * ways, so the testers also see a write to an input or between the columns of C. */
#include "tuning/cli/target.h"

#include "core/elements.h"
#include "test/support/c_complex.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void xerbla_(const char *routine, const int *argument, size_t routine_length);

static cl_context context;
static cl_command_queue queue;

static void require(clblas_status status)
{
    if (status == CLBLAS_SUCCESS)
        return;
    fprintf(stderr, "%s: %s\n", clblas_status_string(status), clblas_last_error());
    exit(EXIT_FAILURE);
}

static void open_device(void)
{
    tb_target target = {.platform_index = TB_ANY_INDEX, .device_index = TB_ANY_INDEX};
    require(tb_target_find(&target));
    require(tb_target_open(&target, &context, &queue));
}

static clblas_transpose transpose_of(char letter)
{
    const char *letters = "NTC", *found = letter ? strchr(letters, toupper(letter)) : NULL;
    return found ? CLBLAS_NO_TRANS + (found - letters) : 0;
}

/* The place in Fortran's argument list of what the library's message starts with; 0 for anything else. */
static int refused_argument(void)
{
    static const char *const names[] = {
        [1] = "trans_a ", [2] = "trans_b ", [8] = "lda ", [10] = "ldb ", [13] = "ldc "};
    for (size_t i = 0; i < TB_COUNT(names); i++)
        if (names[i] && !strncmp(clblas_last_error(), names[i], strlen(names[i])))
            return (int)i;
    return 0;
}

static clblas_status run_on_copies(clblas_gemm_desc *desc, void *const arrays[3])
{
    clblas_matrix *matrices[] = {&desc->a, &desc->b, &desc->c};
    size_t columns[] = {desc->trans_a == CLBLAS_NO_TRANS ? desc->k : desc->m,
                        desc->trans_b == CLBLAS_NO_TRANS ? desc->n : desc->k, desc->n};
    size_t bytes[3];
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < 3; i++) {
        bytes[i] = matrices[i]->ld * columns[i] * tb_type_of(desc->type)->bytes;
        if (bytes[i])
            matrices[i]->buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes[i], arrays[i], &status);
        require(status);
    }
    status = clblas_gemm_ex(desc, queue, 0, NULL, NULL);
    for (size_t i = 0; i < 3; i++) {
        if (!bytes[i])
            continue;
        if (!status)
            require(clEnqueueReadBuffer(queue, matrices[i]->buffer, CL_TRUE, 0, bytes[i], arrays[i], 0, NULL,
                                        NULL));
        clReleaseMemObject(matrices[i]->buffer);
    }
    return status;
}

#define PARAMETERS                                                                                           \
    const char *trans_a, const char *trans_b, const int *m, const int *n, const int *k, const void *alpha,   \
        void *a, const int *lda, void *b, const int *ldb, const void *beta, void *c, const int *ldc
#define ARGUMENTS trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc

static void gemm(const char *name, clblas_type type, PARAMETERS)
{
    if (!queue)
        open_device();
    double complex scalars[] = {tb_get_c(tb_type_of(type), alpha, 0), tb_get_c(tb_type_of(type), beta, 0)};
    clblas_gemm_desc desc = {
        .struct_size = sizeof desc,
        .type = type,
        .layout = CLBLAS_COL_MAJOR,
        .trans_a = transpose_of(*trans_a),
        .trans_b = transpose_of(*trans_b),
        .m = *m,
        .n = *n,
        .k = *k,
        .alpha = {creal(scalars[0]), cimag(scalars[0])},
        .beta = {creal(scalars[1]), cimag(scalars[1])},
        .a.ld = *lda,
        .b.ld = *ldb,
        .c.ld = *ldc,
    };
    /* Our sizes have no sign, so this is the one fault that the library is not asked about. */
    int argument = *m < 0 ? 3 : *n < 0 ? 4 : *k < 0 ? 5 : 0;
    clblas_status status = argument ? CLBLAS_SUCCESS : run_on_copies(&desc, (void *[]){a, b, c});
    if (status && !(argument = refused_argument()))
        require(status);
    if (argument)
        xerbla_(name, &argument, strlen(name));
}

void sgemm_(PARAMETERS)
{
    gemm("SGEMM ", CLBLAS_F32, ARGUMENTS);
}

void dgemm_(PARAMETERS)
{
    gemm("DGEMM ", CLBLAS_F64, ARGUMENTS);
}

void cgemm_(PARAMETERS)
{
    gemm("CGEMM ", CLBLAS_C32, ARGUMENTS);
}

void zgemm_(PARAMETERS)
{
    gemm("ZGEMM ", CLBLAS_C64, ARGUMENTS);
}
