#include "bench/gemm/contender.h"
#include "bench/movers/heat.h"
#include "ops/im2col/im2col.h"

enum { CROSS_CORRELATION = 151 };

#define GEOMETRY_TYPES size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t
#define GEOMETRY(conv)                                                                                       \
    (conv)->input[1], (conv)->input[2], (conv)->filter[1], (conv)->filter[2], (conv)->pad_before[1],         \
        (conv)->pad_before[2], (conv)->stride[1], (conv)->stride[2], (conv)->dilation[1],                    \
        (conv)->dilation[2]

static int (*im2col)(int mode, size_t channels, GEOMETRY_TYPES, cl_mem image, size_t image_offset,
                     cl_mem columns, size_t columns_offset, cl_command_queue *queue, cl_event *event);
static int (*convgemm)(int mode, size_t channels, GEOMETRY_TYPES, size_t filters, size_t batch, cl_mem image,
                       size_t image_offset, cl_mem weights, size_t weights_offset, cl_mem output,
                       size_t output_offset, cl_command_queue *queue, cl_event *event);

clblas_status tb_clblast_load(void)
{
    const tb_symbol symbols[] = {{"CLBlastSim2col", &im2col}, {"CLBlastSconvgemm", &convgemm}};
    return tb_load_symbols("libclblast.so.1", symbols, TB_COUNT(symbols));
}

bool tb_clblast_offers(clblas_operation operation, const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    return (operation == CLBLAS_OP_IM2COL || operation == CLBLAS_OP_CONV) && f[TB_PRECISION] == CLBLAS_F32 &&
           !f[TB_IM2COL_CHANNELS_LAST] && !f[TB_IM2COL_VOLUME] && !f[TB_IM2COL_GAPPED] &&
           f[TB_IM2COL_GROUPS] == 1 && tb_im2col_op.is_derived(problem, TB_IM2COL_OUTPUT + 1) &&
           tb_im2col_op.is_derived(problem, TB_IM2COL_OUTPUT + 2);
}

static clblas_status checked(int code)
{
    return code ? tb_fail(CLBLAS_UNSUPPORTED, "CLBlast returned %d", code) : CLBLAS_SUCCESS;
}

/* It has no batch, but a batch's columns are those of one image with all the channels. */
clblas_status tb_clblast_im2col(const clblas_im2col_desc *desc, cl_command_queue queue)
{
    return checked(im2col(CROSS_CORRELATION, desc->conv->batch * desc->conv->channels, GEOMETRY(desc->conv),
                          desc->image, desc->image_offset, desc->columns, desc->columns_offset, &queue,
                          NULL));
}

clblas_status tb_clblast_convolve(const clblas_conv_desc *desc, cl_command_queue queue)
{
    return checked(convgemm(CROSS_CORRELATION, desc->conv->channels, GEOMETRY(desc->conv), desc->filters,
                            desc->conv->batch, desc->image, desc->image_offset, desc->weights,
                            desc->weights_offset, desc->output, desc->output_offset, &queue, NULL));
}
