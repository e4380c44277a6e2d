/* CLBlast's im2col and convolution: channels first, in two dimensions, with equal padding on both sides. */
#include "bench/peers/peers.h"
#include "ops/conv/conv.h"
#include "tuning/race/clblast.h"

enum { CROSS_CORRELATION = 151 };

#define GEOMETRY_TYPES size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t
#define GEOMETRY(conv)                                                                                       \
    (conv)->input[1], (conv)->input[2], (conv)->filter[1], (conv)->filter[2], (conv)->pad_before[1],         \
        (conv)->pad_before[2], (conv)->stride[1], (conv)->stride[2], (conv)->dilation[1],                    \
        (conv)->dilation[2]

typedef int im2col_function(int mode, size_t channels, GEOMETRY_TYPES, cl_mem image, size_t image_offset,
                            cl_mem columns, size_t columns_offset, TB_CLBLAST_QUEUE_TYPES);
typedef int conv_function(int mode, size_t channels, GEOMETRY_TYPES, size_t filters, size_t batch,
                          cl_mem image, size_t image_offset, cl_mem weights, size_t weights_offset,
                          cl_mem output, size_t output_offset, TB_CLBLAST_QUEUE_TYPES);

static bool has_geometry(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    bool is_flat =
        f[TB_IM2COL_INPUT] == 1 && f[TB_IM2COL_FILTER] == 1 && f[TB_IM2COL_OUTPUT] == 1 && !f[TB_IM2COL_PAD];
    return is_flat && !f[TB_IM2COL_CHANNELS_LAST] && f[TB_IM2COL_GROUPS] == 1 &&
           tb_is_derived_geometry(problem, TB_IM2COL_OUTPUT + 1) &&
           tb_is_derived_geometry(problem, TB_IM2COL_OUTPUT + 2);
}

static const char *im2col_name(const tb_problem *problem)
{
    return has_geometry(problem) && !problem->field[TB_IM2COL_GAPPED] ? "CLBlast@im2col" : NULL;
}

/* It has no batch, but a batch's columns are those of one image with all the channels. */
static clblas_status im2col(const tb_contender_call *call)
{
    const clblas_im2col_desc *d = call->test->desc;
    im2col_function *function = (im2col_function *)call->function;
    return tb_check_code(function(CROSS_CORRELATION, d->conv->batch * d->conv->channels, GEOMETRY(d->conv),
                                  d->image, d->image_offset, d->columns, d->columns_offset,
                                  TB_CLBLAST_QUEUE(call)),
                         "CLBlast");
}

static const char *conv_name(const tb_problem *problem)
{
    bool is_plain = problem->field[TB_CONV_PASS] == TB_PASS_FORWARD && !problem->field[TB_CONV_GAPPED];
    return is_plain && has_geometry(problem) && !tb_has_epilogue(problem) ? "CLBlast@convgemm" : NULL;
}

static clblas_status conv(const tb_contender_call *call)
{
    const clblas_conv_desc *d = call->test->desc;
    conv_function *function = (conv_function *)call->function;
    return tb_check_code(function(CROSS_CORRELATION, d->conv->channels, GEOMETRY(d->conv), d->filters,
                                  d->conv->batch, d->image, d->image_offset, d->weights, d->weights_offset,
                                  d->output, d->output_offset, TB_CLBLAST_QUEUE(call)),
                         "CLBlast");
}

static const tb_adaptor adaptors[] = {{&tb_im2col_op, im2col_name, .enqueue = im2col},
                                      {&tb_conv_op, conv_name, .enqueue = conv}};
TB_REGISTER_ADAPTORS(tb_clblast, adaptors)
