#include "api/entry.h"

clblas_status clblas_gemm_ex(const clblas_gemm_desc *desc, cl_command_queue queue, cl_uint num_wait,
                             const cl_event *wait_list, cl_event *event)
{
    return tb_enqueue(&tb_gemm_op, desc, queue, &(tb_events){num_wait, wait_list, event});
}

clblas_status clblas_gemm(clblas_type type, clblas_layout layout, clblas_transpose trans_a,
                          clblas_transpose trans_b, size_t m, size_t n, size_t k, double alpha, cl_mem a,
                          size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb, double beta,
                          cl_mem c, size_t c_offset, size_t ldc, cl_command_queue queue, cl_uint num_wait,
                          const cl_event *wait_list, cl_event *event)
{
    /* With an 8-bit type, C would have another type than the one that the caller has named. */
    const tb_type *unused;
    clblas_status status = tb_type_check(type, &unused);
    if (status)
        return status;
    const clblas_gemm_desc desc = {
        .struct_size = sizeof desc,
        .type = type,
        .layout = layout,
        .trans_a = trans_a,
        .trans_b = trans_b,
        .m = m,
        .n = n,
        .k = k,
        .alpha = {alpha},
        .beta = {beta},
        .a = {.buffer = a, .offset = a_offset, .ld = lda},
        .b = {.buffer = b, .offset = b_offset, .ld = ldb},
        .c = {.buffer = c, .offset = c_offset, .ld = ldc},
    };
    return tb_enqueue(&tb_gemm_op, &desc, queue, &(tb_events){num_wait, wait_list, event});
}
