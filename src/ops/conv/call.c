/* Checks a convolution's descriptor, and forms the call. */
#include "ops/conv/conv.h"

#include "base/sizes.h"
#include "base/status.h"
#include "core/descriptor.h"
#include "ops/gemm/check.h"

TB_ASSERT_ENDS_WITH(clblas_conv_desc, residual_offset);

static clblas_status read_desc(const void *given, clblas_conv_desc *desc, unsigned *pass)
{
    *pass = TB_PASS_FORWARD;
    if (given && *(const size_t *)given == TB_CONV_WITH_PASS) {
        const tb_conv_pass_desc *wrapped = given;
        *pass = wrapped->pass;
        *desc = wrapped->plain;
        if (wrapped->has_own)
            return CLBLAS_SUCCESS;
        given = wrapped->callers;
    }
    return tb_read_struct("desc", given, TB_SIZE_THROUGH(clblas_conv_desc, workspace_bytes), desc,
                          sizeof *desc);
}

static clblas_status check_epilogue(const clblas_conv_desc *desc, unsigned pass)
{
    if (pass == TB_PASS_FORWARD && desc->beta != 0)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "beta is %g, but only the backward passes take one; to add to the output, give it as "
                       "the residual",
                       desc->beta);
    if (pass != TB_PASS_FORWARD && desc->residual)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "residual is given, but only the forward pass takes one");
    if (pass == TB_PASS_WEIGHTS && (desc->bias || desc->activation))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is given, but the weights' gradient takes none",
                       desc->bias ? "bias" : "activation");
    return CLBLAS_SUCCESS;
}

static clblas_status check_options(const clblas_conv_desc *desc, const clblas_conv *conv,
                                   const tb_type **type)
{
    clblas_status status = tb_type_check(desc->type, type);
    if (status)
        return status;
    if ((*type)->is_complex)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "type is %s, but a convolution's must be real",
                       (*type)->name);
    if (conv->columns_ld || conv->columns_batch_stride || conv->columns_group_stride)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "conv has strides for the columns, which a convolution keeps itself");
    return tb_gemm_check_math_and_activation(*type, desc->math, desc->activation);
}

static void form_problem(const clblas_conv_desc *desc, unsigned pass, const tb_type *type,
                         const tb_geometry *g, tb_problem *problem)
{
    tb_geometry_problem(&tb_conv_op, type, g, problem);
    uint64_t *f = problem->field;
    f[TB_CONV_FILTERS] = desc->filters;
    f[TB_CONV_TF32] = desc->math == CLBLAS_MATH_TF32;
    f[TB_CONV_SPLIT_FP32] = desc->math == CLBLAS_MATH_SPLIT;
    f[TB_CONV_BIAS] = desc->bias != NULL;
    f[TB_CONV_ACTIVATION] = desc->activation;
    f[TB_CONV_PASS] = pass;
    f[TB_CONV_RESIDUAL] = desc->residual != NULL;
}

/* An operand without elements has no address, and so does not affect an alignment class. */
static clblas_status bind_operands(const clblas_conv_desc *desc, unsigned pass, tb_call *call)
{
    const cl_mem buffers[] = {desc->image, desc->weights, desc->bias, desc->output, desc->residual};
    const size_t offsets[] = {desc->image_offset, desc->weights_offset, desc->bias_offset,
                              desc->output_offset, desc->residual_offset};
    call->operands[TB_C_TENSOR(pass)].access = desc->beta != 0 ? TB_READ | TB_WRITTEN : TB_WRITTEN;
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < TB_CONV_OPERAND_COUNT && !status; i++) {
        tb_tensor *operand = &call->operands[i];
        operand->buffer = buffers[i];
        operand->offset = tb_tensor_count(operand) ? offsets[i] : 0;
        status = tb_call_bind(call, i);
    }
    return status;
}

clblas_status tb_conv_form(const void *given, tb_call *call)
{
    clblas_conv_desc desc;
    clblas_conv conv;
    tb_geometry g;
    unsigned pass;
    const tb_type *type = NULL;
    clblas_status status = read_desc(given, &desc, &pass);
    if (status || (status = tb_read_conv(desc.conv, &conv)) ||
        (status = check_options(&desc, &conv, &type)) || (status = check_epilogue(&desc, pass)) ||
        (status = tb_geometry_of(&conv, &g)))
        return status;
    form_problem(&desc, pass, type, &g, &call->problem);
    tb_conv_lay_out(&call->problem, &g, call->operands);
    call->is_empty = !tb_tensor_count(&call->operands[TB_C_TENSOR(pass)]);
    if (call->is_empty || (status = bind_operands(&desc, pass, call)))
        return status;
    tb_conv_classify(&g, call->operands, &call->problem);
    tb_conv_set_arguments(&g, desc.residual ? 1 : desc.beta, call);
    return tb_call_set_workspace(call, desc.workspace_mode, desc.workspace, desc.workspace_bytes);
}
