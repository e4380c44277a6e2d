#include "ops/gemm/operand_types.h"

#include "base/status.h"

#include <inttypes.h>

static bool is_float_up_to_32(const tb_type *type)
{
    return type->accumulator->code == CLBLAS_F32 && !tb_type_is_quantised(type);
}

static bool are_8_bit(const tb_type *a, const tb_type *b)
{
    return a->bytes == 1 && b->bytes == 1 && a->accumulator == b->accumulator;
}

static bool can_multiply(const tb_type *a, const tb_type *b)
{
    if (a == b && !tb_type_is_quantised(a))
        return true;
    if (is_float_up_to_32(a))
        return is_float_up_to_32(b) || tb_type_has_blocks(b);
    return tb_type_has_blocks(a) ? is_float_up_to_32(b) : are_8_bit(a, b);
}

static bool can_give(const tb_type *a, const tb_type *b, const tb_type *c)
{
    if (c == a->accumulator)
        return true;
    return are_8_bit(a, b) ? is_float_up_to_32(c) : (c == a || c == b) && !tb_type_is_quantised(c);
}

static clblas_type precision_of(const tb_type *a, const tb_type *b, const tb_type *c)
{
    if (are_8_bit(a, b))
        return tb_type_is_integer(c) ? CLBLAS_F32 : c->code;
    if (a == b || tb_type_has_blocks(b))
        return a->code;
    if (tb_type_has_blocks(a))
        return b->code;
    return c == a || c == b ? c->code : CLBLAS_F16;
}

static clblas_status set_types(tb_problem *problem, const tb_type *a, const tb_type *b, const tb_type *c)
{
    if (!can_multiply(a, b))
        return tb_fail(
            CLBLAS_INVALID_ARGUMENT,
            "a_type and b_type are %s and %s, which do not go together: int8 needs int8, fp8 needs "
            "fp8, and blocks need fp16, bf16 or fp32, which also mix with each other",
            a->name, b->name);
    if (!can_give(a, b, c))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "c_type is %s, which %s times %s cannot give", c->name,
                       a->name, b->name);
    uint64_t *f = problem->field;
    clblas_type precision = precision_of(a, b, c);
    f[TB_PRECISION] = precision;
    f[TB_GEMM_A_TYPE] = a->code == precision ? 0 : a->code;
    f[TB_GEMM_B_TYPE] = b->code == precision ? 0 : b->code;
    f[TB_GEMM_INT32_OUT] = tb_type_is_integer(c);
    f[TB_GEMM_FP32_OUT] = c->code == CLBLAS_F32 && precision != CLBLAS_F32;
    return CLBLAS_SUCCESS;
}

/* A code of 0 gives `usual`. NULL, with an error, if there is no such type. */
static const tb_type *find_type(const char *name, uint64_t code, const tb_type *usual)
{
    const tb_type *type = code ? tb_operand_type_of(code) : usual;
    if (!type)
        tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is %d, which is not a clblas_type", name, (int)code);
    return type;
}

clblas_status tb_gemm_read_types(const clblas_gemm_desc *desc, tb_problem *problem)
{
    const tb_type *type = find_type("type", desc->type, NULL), *a, *b, *c;
    if (!type || !(a = find_type("a_type", desc->a_type, type)) ||
        !(b = find_type("b_type", desc->b_type, type)) ||
        !(c = find_type("c_type", desc->c_type, tb_type_is_quantised(type) ? type->accumulator : type)))
        return CLBLAS_INVALID_ARGUMENT;
    return set_types(problem, a, b, c);
}

clblas_status tb_gemm_complete_types(tb_problem *problem)
{
    const uint64_t *f = problem->field;
    const tb_type *type = tb_problem_type(problem);
    if (f[TB_GEMM_FP32_OUT] && !tb_type_is_widened(type) && !tb_gemm_is_mixed(problem))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "fp32_out is 1, but the type is %s, not fp16 or bf16",
                       type->name);
    if (f[TB_GEMM_FP32_OUT] && f[TB_GEMM_INT32_OUT])
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "fp32_out and int32_out cannot both be set");
    clblas_gemm_desc desc;
    tb_gemm_describe(problem, &desc);
    return tb_gemm_read_types(&desc, problem);
}

static clblas_status check_blocks(const tb_problem *problem, tb_gemm_operand operand)
{
    const tb_type *type = tb_gemm_type(problem, operand);
    if (problem->field[TB_GEMM_K] % type->block_length)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "k is %" PRIu64 ", but must be a multiple of %u, the length of a %s block",
                       problem->field[TB_GEMM_K], type->block_length, type->name);
    if (tb_type_has_blocks(type) && !tb_gemm_is_k_major(problem, operand))
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "%s blocks must run along k: in column-major order, set trans_a for such an A and not "
                       "trans_b for such a B; in row-major order, the reverse",
                       type->name);
    return CLBLAS_SUCCESS;
}

/* NULL, or the option that these types do not take. */
static const char *find_misfit(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    const tb_type *a = tb_gemm_type(problem, TB_GEMM_A);
    if ((f[TB_GEMM_A_SCALES] || f[TB_GEMM_B_SCALES]) && (a->bytes != 1 || f[TB_GEMM_INT32_OUT]))
        return "a_scales and b_scales need 8-bit inputs and a floating-point C";
    if (f[TB_GEMM_FAST_SUMS] && (a->bytes != 1 || tb_type_is_integer(a)))
        return "the math of fast_sums needs fp8 inputs";
    if (f[TB_GEMM_INT32_OUT] && f[TB_GEMM_ACTIVATION] > CLBLAS_ACTIVATION_RELU)
        return "an activation other than ReLU needs a floating-point C";
    if (tb_gemm_is_mixed(problem) && (f[TB_GEMM_TF32] || f[TB_GEMM_SPLIT_FP32]))
        return "the math of tf32 and split_fp32 needs fp32 inputs";
    if (tb_gemm_is_mixed(problem) && tb_gemm_is_extended(problem))
        return "triangle, block_triangle and device_scalars need one type";
    return NULL;
}

clblas_status tb_gemm_check_against_types(const tb_problem *problem)
{
    const char *misfit = find_misfit(problem);
    if (misfit)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s, but the inputs are %s and %s, and C is %s", misfit,
                       tb_gemm_type(problem, TB_GEMM_A)->name, tb_gemm_type(problem, TB_GEMM_B)->name,
                       tb_gemm_c_type(problem)->name);
    if (!tb_gemm_is_mixed(problem))
        return CLBLAS_SUCCESS;
    clblas_status status = check_blocks(problem, TB_GEMM_A);
    return status ? status : check_blocks(problem, TB_GEMM_B);
}
