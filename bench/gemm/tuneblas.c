/* TuneBLAS, through its public calls only. */
#include "bench/gemm/contender.h"

static clblas_status create(size_t bytes, void *contents, void **array)
{
    cl_int status;
    *array = clCreateBuffer(tb_the_venue.context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    if (status || !contents)
        return tb_check_cl(status, "clCreateBuffer");
    return tb_check_cl(
        clEnqueueWriteBuffer(tb_the_venue.queue, *array, CL_TRUE, 0, bytes, contents, 0, NULL, NULL),
        "clEnqueueWriteBuffer");
}

static void release(void *array)
{
    clReleaseMemObject(array);
}

static clblas_status fill(void *array, int byte, size_t bytes)
{
    cl_ushort pattern = byte * 0x101;
    return tb_check_cl(
        clEnqueueFillBuffer(tb_the_venue.queue, array, &pattern, sizeof pattern, 0, bytes, 0, NULL, NULL),
        "clEnqueueFillBuffer");
}

static clblas_status read_back(void *array, size_t bytes, void *copy)
{
    return tb_check_cl(clEnqueueReadBuffer(tb_the_venue.queue, array, CL_TRUE, 0, bytes, copy, 0, NULL, NULL),
                       "clEnqueueReadBuffer");
}

static clblas_status finish(void)
{
    return tb_check_cl(clFinish(tb_the_venue.queue), "clFinish");
}

tb_memory tb_opencl_memory = {create, release, fill, read_back, finish, {0}};

static clblas_status call(const clblas_gemm_desc *desc)
{
    void *const *arrays = tb_opencl_memory.arrays;
    if (!desc->batch_mode && !desc->math && !desc->c_type && !tb_has_epilogue(desc))
        return clblas_gemm(desc->type, desc->layout, desc->trans_a, desc->trans_b, desc->m, desc->n, desc->k,
                           1, arrays[TB_A], 0, desc->a.ld, arrays[TB_B], 0, desc->b.ld, 0, arrays[TB_C], 0,
                           desc->c.ld, tb_the_venue.queue, 0, NULL, NULL);
    clblas_gemm_desc full = *desc;
    full.a.buffer = arrays[TB_A];
    full.b.buffer = arrays[TB_B];
    full.c.buffer = arrays[TB_C];
    full.bias = desc->bias_mode ? arrays[TB_BIAS] : NULL;
    return clblas_gemm_ex(&full, tb_the_venue.queue, 0, NULL, NULL);
}

const tb_contender tb_tuneblas = {"tuneblas", &tb_opencl_memory, .is_ours = true,
                                  .take_turn = tb_use_all_entries, .call = call};

const tb_contender tb_tuneblas_inexact = {"tuneblas without exact entries", &tb_opencl_memory,
                                          .is_ours = true, .take_turn = tb_leave_out_exact_entries,
                                          .call = call};

const tb_contender tb_tuneblas_plain = {
    "plain",
    &tb_opencl_memory,
    .is_ours = true,
    .drops_epilogue = true,
    .offers = tb_has_epilogue,
    .take_turn = tb_use_all_entries,
    .call = call,
};
