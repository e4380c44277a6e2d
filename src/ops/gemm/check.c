#include "ops/gemm/check.h"

#include "base/status.h"
#include "core/descriptor.h"

static clblas_status check_enumerations(const clblas_gemm_desc *desc)
{
    const tb_enum_argument arguments[] = {
        {"layout", "clblas_layout", (int)desc->layout, CLBLAS_ROW_MAJOR, CLBLAS_COL_MAJOR},
        {"trans_a", "clblas_transpose", (int)desc->trans_a, CLBLAS_NO_TRANS, CLBLAS_CONJ_TRANS},
        {"trans_b", "clblas_transpose", (int)desc->trans_b, CLBLAS_NO_TRANS, CLBLAS_CONJ_TRANS},
        {"batch_mode", "clblas_batch_mode", (int)desc->batch_mode, 0, CLBLAS_BATCH_LISTED},
        {"bias_mode", "clblas_bias_mode", (int)desc->bias_mode, 0, CLBLAS_BIAS_PER_COLUMN},
    };
    return tb_check_enums(arguments, TB_COUNT(arguments));
}

static clblas_status check_scalars(const clblas_gemm_desc *desc, const tb_type *type)
{
    clblas_status status = tb_check_scalars("alpha", desc->alpha, 1, type);
    if (!status)
        status = tb_check_scalars("beta", desc->beta, 1, type);
    if (!status)
        status = tb_check_scalars("alphas", desc->alphas, desc->batch, type);
    return status ? status : tb_check_scalars("betas", desc->betas, desc->batch, type);
}

/* An option that would be ignored is more likely a mistake than meant. */
static clblas_status check_modes(const clblas_gemm_desc *desc)
{
    bool has_lists = desc->alphas || desc->betas || desc->a.offsets || desc->b.offsets || desc->c.offsets;
    if (desc->batch_mode == CLBLAS_BATCH_NONE && desc->batch > 1)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "batch is %zu, but batch_mode is CLBLAS_BATCH_NONE",
                       desc->batch);
    if (desc->batch_mode != CLBLAS_BATCH_LISTED && has_lists)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "offsets, alphas or betas are given, but batch_mode is not CLBLAS_BATCH_LISTED");
    if (desc->bias_mode == CLBLAS_BIAS_NONE && desc->bias)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "bias is given, but bias_mode is CLBLAS_BIAS_NONE");
    return CLBLAS_SUCCESS;
}

clblas_status tb_gemm_check_math_and_activation(const tb_type *type, clblas_math math,
                                                clblas_activation activation)
{
    const tb_enum_argument arguments[] = {
        {"math", "clblas_math", (int)math, 0, CLBLAS_MATH_SPLIT},
        {"activation", "clblas_activation", (int)activation, 0, CLBLAS_ACTIVATION_SILU},
    };
    clblas_status status = tb_check_enums(arguments, TB_COUNT(arguments));
    if (status)
        return status;
    if (math == CLBLAS_MATH_TF32 && type->code != CLBLAS_F32)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "math is CLBLAS_MATH_TF32, but the type is %s, not fp32",
                       type->name);
    if (math == CLBLAS_MATH_SPLIT && type->real->code != CLBLAS_F32)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "math is CLBLAS_MATH_SPLIT, but the type is %s, not fp32 or complex fp32", type->name);
    if (type->is_complex && activation)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "activation is %d, but the type %s is not real",
                       (int)activation, type->name);
    return CLBLAS_SUCCESS;
}

clblas_status tb_gemm_check_options(const clblas_gemm_desc *desc)
{
    const tb_type *type = NULL;
    clblas_status status = tb_type_check(desc->type, &type);
    if (status)
        return status;
    if (desc->c_type && desc->c_type != desc->type && desc->c_type != type->accumulator->code)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "c_type is %d, which %s inputs cannot give",
                       (int)desc->c_type, type->name);
    status = check_enumerations(desc);
    if (!status)
        status = check_modes(desc);
    if (!status)
        status = tb_gemm_check_math_and_activation(type, desc->math, desc->activation);
    return status ? status : check_scalars(desc, type);
}
