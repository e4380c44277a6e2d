#include "ops/gemm/check.h"

#include "base/status.h"
#include "core/descriptor.h"

#include <math.h>

static clblas_status check_enumerations(const clblas_gemm_desc *desc)
{
    const tb_enum_argument arguments[] = {
        {"layout", "clblas_layout", (int)desc->layout, CLBLAS_ROW_MAJOR, CLBLAS_COL_MAJOR},
        {"trans_a", "clblas_transpose", (int)desc->trans_a, CLBLAS_NO_TRANS, CLBLAS_CONJ_TRANS},
        {"trans_b", "clblas_transpose", (int)desc->trans_b, CLBLAS_NO_TRANS, CLBLAS_CONJ_TRANS},
        {"batch_mode", "clblas_batch_mode", (int)desc->batch_mode, 0, CLBLAS_BATCH_LISTED},
        {"bias_mode", "clblas_bias_mode", (int)desc->bias_mode, 0, CLBLAS_BIAS_PER_COLUMN},
        {"a_scales.mode", "clblas_scales_mode", (int)desc->a_scales.mode, 0, CLBLAS_SCALES_VECTOR},
        {"b_scales.mode", "clblas_scales_mode", (int)desc->b_scales.mode, 0, CLBLAS_SCALES_VECTOR},
    };
    return tb_check_enums(arguments, TB_COUNT(arguments));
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
    if ((!desc->a_scales.mode && desc->a_scales.buffer) || (!desc->b_scales.mode && desc->b_scales.buffer))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s.buffer is given, but its mode is CLBLAS_SCALES_NONE",
                       !desc->a_scales.mode && desc->a_scales.buffer ? "a_scales" : "b_scales");
    return CLBLAS_SUCCESS;
}

clblas_status tb_gemm_check_math_and_activation(const tb_type *type, clblas_math math,
                                                clblas_activation activation)
{
    const tb_enum_argument arguments[] = {
        {"math", "clblas_math", (int)math, 0, CLBLAS_MATH_FAST_SUMS},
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
    if (math == CLBLAS_MATH_FAST_SUMS)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "math is CLBLAS_MATH_FAST_SUMS, but the type is %s, not fp8",
                       type->name);
    if (type->is_complex && activation)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "activation is %d, but the type %s is not real",
                       (int)activation, type->name);
    return CLBLAS_SUCCESS;
}

/* Kernels get their scalars as floats, which hold whole numbers up to 2^24. */
static clblas_status check_whole(const char *name, const double *scalars, size_t count)
{
    for (size_t i = 0; scalars && i < 2 * count; i += 2)
        if (scalars[i] != floor(scalars[i]) || fabs(scalars[i]) > 0x1p24)
            return tb_fail(CLBLAS_INVALID_ARGUMENT,
                           "%s[%zu] is %g, but an int32 C needs a whole number up to 2^24", name, i,
                           scalars[i]);
    return CLBLAS_SUCCESS;
}

static clblas_status check_scalars(const clblas_gemm_desc *desc, const tb_type *c_type)
{
    const struct {
        const char *name;
        const double *values;
        size_t count;
    } lists[] = {{"alpha", desc->alpha, 1},
                 {"beta", desc->beta, 1},
                 {"alphas", desc->alphas, desc->batch},
                 {"betas", desc->betas, desc->batch}};
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < (desc->alphas || desc->betas ? TB_COUNT(lists) : 2) && !status; i++) {
        status = tb_check_scalars(lists[i].name, lists[i].values, lists[i].count, c_type);
        if (!status && tb_type_is_integer(c_type))
            status = check_whole(lists[i].name, lists[i].values, lists[i].count);
    }
    return status;
}

clblas_status tb_gemm_check_options(const clblas_gemm_desc *desc, const tb_problem *typed)
{
    clblas_status status = check_enumerations(desc);
    if (!status)
        status = check_modes(desc);
    if (!status && desc->block_offset && tb_gemm_block_length(typed) == 1)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "block_offset is %zu, but neither A nor B has blocks",
                       desc->block_offset);
    /* Only GEMM takes fast sums, and tb_gemm_check_against_types() tells with which types. */
    if (!status)
        status = tb_gemm_check_math_and_activation(
            tb_problem_type(typed), desc->math == CLBLAS_MATH_FAST_SUMS ? CLBLAS_MATH_DEFAULT : desc->math,
            desc->activation);
    return status ? status : check_scalars(desc, tb_gemm_c_type(typed));
}
