/* CLBlast, loaded at run time. Its layout and transpose codes are ours. */
#include "bench/gemm/contender.h"

#define GEMM_POINTER(name, scalar)                                                                           \
    int (*(name))(int layout, int trans_a, int trans_b, size_t m, size_t n, size_t k, scalar alpha,          \
                  cl_mem a, size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb, scalar beta, \
                  cl_mem c, size_t c_offset, size_t ldc, cl_command_queue *queue, cl_event *event)

#define CALL(function, one, zero)                                                                            \
    function(desc->layout, desc->trans_a, desc->trans_b, desc->m, desc->n, desc->k, one, arrays[TB_A], 0,    \
             desc->a.ld, arrays[TB_B], 0, desc->b.ld, zero, arrays[TB_C], 0, desc->c.ld,                     \
             &tb_the_venue.queue, NULL)

static GEMM_POINTER(sgemm, float);
static GEMM_POINTER(dgemm, double);
static GEMM_POINTER(cgemm, cl_float2);
static GEMM_POINTER(zgemm, cl_double2);

static clblas_status load(void)
{
    const tb_symbol symbols[] = {{"CLBlastSgemm", &sgemm},
                                 {"CLBlastDgemm", &dgemm},
                                 {"CLBlastCgemm", &cgemm},
                                 {"CLBlastZgemm", &zgemm}};
    return tb_load_symbols("libclblast.so.1", symbols, TB_COUNT(symbols));
}

static bool offers(const clblas_gemm_desc *desc)
{
    return tb_is_classic_gemm(desc) && !desc->batch_mode;
}

static clblas_status call(const clblas_gemm_desc *desc)
{
    void *const *arrays = tb_opencl_memory.arrays;
    int code = desc->type == CLBLAS_F32   ? CALL(sgemm, 1, 0)
               : desc->type == CLBLAS_F64 ? CALL(dgemm, 1, 0)
               : desc->type == CLBLAS_C32 ? CALL(cgemm, (cl_float2){{1}}, (cl_float2){{0}})
                                          : CALL(zgemm, (cl_double2){{1}}, (cl_double2){{0}});
    return code ? tb_fail(CLBLAS_UNSUPPORTED, "CLBlast returned %d", code) : CLBLAS_SUCCESS;
}

const tb_contender tb_clblast = {"clblast", &tb_opencl_memory, .load = load, .offers = offers, .call = call};
