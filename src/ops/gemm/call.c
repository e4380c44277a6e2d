/* Descriptor -> call. A row-major C = A B is the column-major C' = B' A' on the same memory, so A and B swap
 * places here, once. Messages keep the caller's names. */
#include "base/options.h"
#include "base/sizes.h"
#include "base/status.h"
#include "core/blas_arguments.h"
#include "core/descriptor.h"
#include "ops/gemm/blocks.h"
#include "ops/gemm/check.h"
#include "ops/gemm/extended.h"
#include "ops/gemm/matrix.h"
#include "ops/gemm/operand_types.h"

#include <stdlib.h>
#include <string.h>

TB_ASSERT_ENDS_WITH(clblas_gemm_desc, block_offset);

_Static_assert(sizeof(tb_gemm_operands) <= sizeof(uint64_t[TB_OPERAND_WORDS]), "the operands must fit");

typedef struct {
    const char *name;
    const clblas_matrix *matrix;
} named_matrix;

typedef struct {
    const clblas_gemm_desc *desc;
    const tb_gemm_extended_desc *extended; /* only its own members count */
    named_matrix given[3];                 /* by canonical operand */
    tb_gemm_operands operands;
    tb_call *call;
} builder;

static bool is_split_by_option(const clblas_gemm_desc *desc, const tb_problem *problem)
{
    return desc->math == CLBLAS_MATH_DEFAULT && tb_problem_type(problem)->real->code == CLBLAS_F32 &&
           !tb_gemm_is_mixed(problem) && tb_option_is_set(TB_OPTION_MATH);
}

static clblas_status form_problem(builder *b)
{
    const clblas_gemm_desc *desc = b->desc;
    tb_problem *problem = &b->call->problem;
    bool swap = desc->layout == CLBLAS_ROW_MAJOR;
    b->given[swap ? TB_GEMM_B : TB_GEMM_A] = (named_matrix){"a", &desc->a};
    b->given[swap ? TB_GEMM_A : TB_GEMM_B] = (named_matrix){"b", &desc->b};
    b->given[TB_GEMM_C] = (named_matrix){"c", &desc->c};
    *problem = (tb_problem){
        &tb_gemm_op,
        {
            [TB_GEMM_M] = desc->m,
            [TB_GEMM_N] = desc->n,
            [TB_GEMM_K] = desc->k,
            [TB_GEMM_BATCH] = desc->batch_mode == CLBLAS_BATCH_NONE ? 1 : desc->batch,
            [TB_GEMM_ALIGN_A] = TB_FULL_ALIGNMENT,
            [TB_GEMM_ALIGN_B] = TB_FULL_ALIGNMENT,
            [TB_GEMM_TF32] = desc->math == CLBLAS_MATH_TF32,
            [TB_GEMM_BIAS] = desc->bias_mode,
            [TB_GEMM_ACTIVATION] = desc->activation,
            [TB_GEMM_LISTED] = desc->batch_mode == CLBLAS_BATCH_LISTED,
            [TB_GEMM_TRIANGLE] = b->extended->triangle,
            [TB_GEMM_HERMITIAN] = b->extended->is_hermitian,
            [TB_GEMM_BLOCK_TRIANGLE] = b->extended->block_triangle,
            [TB_GEMM_SPLIT_FP32] = desc->math == CLBLAS_MATH_SPLIT,
            [TB_GEMM_A_SCALES] = desc->a_scales.mode,
            [TB_GEMM_B_SCALES] = desc->b_scales.mode,
            [TB_GEMM_FAST_SUMS] = desc->math == CLBLAS_MATH_FAST_SUMS,
        },
    };
    clblas_status status = tb_gemm_read_types(desc, problem);
    if (status || (status = tb_gemm_check_options(desc, problem)))
        return status;
    problem->field[TB_GEMM_TRANS_A] = tb_transpose_field(desc->trans_a, tb_problem_type(problem));
    problem->field[TB_GEMM_TRANS_B] = tb_transpose_field(desc->trans_b, tb_problem_type(problem));
    problem->field[TB_GEMM_SPLIT_FP32] |= is_split_by_option(desc, problem);
    if (swap)
        tb_gemm_swap_layout(problem);
    return tb_gemm_check_against_types(problem);
}

static clblas_status check_leading_dimensions(const builder *b)
{
    clblas_status status = CLBLAS_SUCCESS;
    for (tb_gemm_operand operand = TB_GEMM_A; operand <= TB_GEMM_C && !status; operand++) {
        const tb_problem *problem = &b->call->problem;
        bool has_blocks = tb_type_has_blocks(tb_gemm_type(problem, operand));
        status = tb_check_ld(b->given[operand].name, b->given[operand].matrix->ld,
                             has_blocks ? problem->field[TB_GEMM_K] : tb_gemm_stored(problem, operand).rows);
    }
    return status;
}

/* Whether every product's scalar is `value`. */
static bool all_equal(const double one[2], const double *each, size_t count, double value)
{
    if (!each)
        return one[0] == value && one[1] == 0;
    for (size_t i = 0; i < count; i++)
        if (each[2 * i] != value || each[2 * i + 1] != 0)
            return false;
    return true;
}

static bool is_alpha(const builder *b, double value)
{
    return !b->extended->alpha_buffer && all_equal(b->desc->alpha, b->desc->alphas, b->desc->batch, value);
}

static bool is_beta(const builder *b, double value)
{
    return !b->extended->beta_buffer && all_equal(b->desc->beta, b->desc->betas, b->desc->batch, value);
}

static clblas_status bind_matrix(builder *b, tb_gemm_operand operand, tb_gemm_matrix *bound)
{
    const clblas_gemm_desc *desc = b->desc;
    const clblas_matrix *matrix = b->given[operand].matrix;
    tb_problem *problem = &b->call->problem;
    bool is_listed = desc->batch_mode == CLBLAS_BATCH_LISTED;
    if (is_listed && !matrix->offsets)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s.offsets is NULL in a listed batch",
                       b->given[operand].name);
    if (tb_type_has_blocks(tb_gemm_type(problem, operand)))
        return tb_gemm_bind_blocks(b->call, desc, operand, b->given[operand].name, matrix, bound);
    tb_gemm_storage stored = tb_gemm_stored(problem, operand);
    *bound = (tb_gemm_matrix){matrix->offset, stored.columns == 1 ? stored.rows : matrix->ld,
                              desc->batch_mode == CLBLAS_BATCH_STRIDED ? matrix->stride : 0};
    unsigned c_access = is_beta(b, 0) ? TB_WRITTEN : TB_READ | TB_WRITTEN;
    tb_tensor *tensor = &b->call->operands[operand];
    tb_tensor_init(tensor, b->given[operand].name, matrix->buffer, matrix->offset,
                   tb_gemm_type(problem, operand), operand == TB_GEMM_C ? c_access : TB_READ);
    tb_tensor_add_axis(tensor, stored.rows, 1);
    tb_tensor_add_axis(tensor, stored.columns, bound->ld);
    if (is_listed) {
        tensor->offsets = matrix->offsets;
        tensor->offset_count = desc->batch;
    } else if (problem->field[TB_GEMM_BATCH] > 1) {
        tb_tensor_add_axis(tensor, problem->field[TB_GEMM_BATCH], bound->stride);
    }
    clblas_status status = tb_call_bind(b->call, operand);
    problem->field[TB_GEMM_ALIGN_A + operand] = tb_tensor_alignment(tensor, 0);
    problem->field[TB_GEMM_WIDE] |= b->call->needs_wide_indices;
    return status;
}

static clblas_status bind_bias(builder *b)
{
    const clblas_gemm_desc *desc = b->desc;
    const tb_problem *problem = &b->call->problem;
    b->operands.bias_offset = desc->bias_offset;
    b->operands.bias_stride = desc->bias_stride;
    b->call->operands[TB_GEMM_BIAS_VECTOR] = (tb_tensor){
        .name = "bias",
        .buffer = desc->bias,
        .offset = desc->bias_offset,
        .rank = 2,
        .lengths = {desc->bias_mode == CLBLAS_BIAS_PER_ROW ? desc->m : desc->n,
                    problem->field[TB_GEMM_BATCH]},
        .strides = {1, desc->bias_stride},
        .type = tb_gemm_c_type(problem),
        .access = TB_READ,
    };
    return tb_call_bind(b->call, TB_GEMM_BIAS_VECTOR);
}

/* Only the kernels for scalars on the device have their two buffers. Without a product, alpha is not read. */
static clblas_status bind_device_scalars(builder *b)
{
    const tb_gemm_extended_desc *x = b->extended;
    const clblas_scalar alpha = clblas_on_device(b->operands.k ? x->alpha_buffer : NULL, x->alpha_offset);
    const clblas_scalar beta = clblas_on_device(x->beta_buffer, x->beta_offset);
    if (!alpha.buffer && !beta.buffer) {
        b->call->arguments.buffer_count = TB_GEMM_ALPHA;
        return CLBLAS_SUCCESS;
    }
    const tb_type *type = tb_problem_type(&b->call->problem);
    b->call->problem.field[TB_GEMM_DEVICE_SCALARS] = 1;
    b->operands.alpha_offset = alpha.offset;
    b->operands.beta_offset = beta.offset;
    b->operands.alpha_form = x->alpha_form;
    tb_scalar_argument unused;
    clblas_status status = tb_call_bind_scalar(
        b->call, TB_GEMM_ALPHA, "alpha", x->alpha_form == TB_ALPHA_REAL ? type->real : type, &alpha, &unused);
    return status ? status
                  : tb_call_bind_scalar(b->call, TB_GEMM_BETA, "beta", x->is_hermitian ? type->real : type,
                                        &beta, &unused);
}

static clblas_status bind_scales(builder *b, tb_gemm_operand operand, tb_gemm_scales *bound)
{
    const uint64_t *f = b->call->problem.field;
    bool is_a = b->given[operand].matrix == &b->desc->a;
    const clblas_scales *scales = is_a ? &b->desc->a_scales : &b->desc->b_scales;
    if (!scales->mode || !f[TB_GEMM_K])
        return CLBLAS_SUCCESS;
    *bound = (tb_gemm_scales){scales->offset, scales->stride};
    tb_tensor *tensor = &b->call->operands[TB_GEMM_A_SCALE_VECTOR + operand];
    tb_tensor_init(tensor, is_a ? "a_scales" : "b_scales", scales->buffer, scales->offset,
                   tb_type_of(CLBLAS_F32), TB_READ);
    tb_tensor_add_axis(tensor, scales->mode == CLBLAS_SCALES_VECTOR ? f[TB_GEMM_M + operand] : 1, 1);
    tb_tensor_add_axis(tensor, f[TB_GEMM_BATCH], scales->stride);
    return tb_call_bind(b->call, TB_GEMM_A_SCALE_VECTOR + operand);
}

static clblas_status bind_factors(builder *b)
{
    if (!b->desc->a_scales.mode && !b->desc->b_scales.mode)
        return bind_device_scalars(b);
    clblas_status status = bind_scales(b, TB_GEMM_A, &b->operands.a_scales);
    return status ? status : bind_scales(b, TB_GEMM_B, &b->operands.b_scales);
}

static clblas_status bind_buffers(builder *b)
{
    clblas_status status = bind_factors(b);
    if (!status && b->call->problem.field[TB_GEMM_K]) {
        status = bind_matrix(b, TB_GEMM_A, &b->operands.a);
        if (!status)
            status = bind_matrix(b, TB_GEMM_B, &b->operands.b);
    }
    if (!status)
        status = bind_matrix(b, TB_GEMM_C, &b->operands.c);
    return !status && b->desc->bias_mode ? bind_bias(b) : status;
}

/* With k = 0 there is no product for alpha to scale, even if alpha is infinite. */
static tb_scalar encode_alpha(const builder *b, const double value[2])
{
    return b->operands.k ? tb_call_scalar(b->call, value) : (tb_scalar){{0}};
}

static uint64_t listed_offset(const builder *b, tb_gemm_operand operand, size_t product)
{
    const tb_type *type = tb_gemm_type(&b->call->problem, operand);
    return b->operands.k ? tb_stored_length(type, b->given[operand].matrix->offsets[product]) : 0;
}

static clblas_status list_products(const builder *b)
{
    const clblas_gemm_desc *desc = b->desc;
    tb_gemm_listing *table = calloc(desc->batch, sizeof *table);
    if (!table)
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "out of memory for a batch of %zu", desc->batch);
    for (size_t i = 0; i < desc->batch; i++)
        table[i] = (tb_gemm_listing){
            .a_offset = listed_offset(b, TB_GEMM_A, i),
            .b_offset = listed_offset(b, TB_GEMM_B, i),
            .c_offset = desc->c.offsets[i],
            .alpha = encode_alpha(b, desc->alphas ? desc->alphas + 2 * i : desc->alpha),
            .beta = tb_call_scalar(b->call, desc->betas ? desc->betas + 2 * i : desc->beta),
        };
    b->call->arguments.table = table;
    b->call->arguments.table_bytes = desc->batch * sizeof *table;
    return CLBLAS_SUCCESS;
}

static clblas_status form_arguments(builder *b)
{
    const clblas_gemm_desc *desc = b->desc;
    const uint64_t *field = b->call->problem.field;
    b->operands.m = field[TB_GEMM_M];
    b->operands.n = field[TB_GEMM_N];
    b->operands.k = field[TB_GEMM_K];
    b->operands.batch = field[TB_GEMM_BATCH];
    b->operands.alpha = encode_alpha(b, desc->alpha);
    b->operands.beta = tb_call_scalar(b->call, desc->beta);
    clblas_status status = bind_buffers(b);
    if (!status)
        status = tb_call_set_workspace(b->call, desc->workspace_mode, desc->workspace, desc->workspace_bytes);

    if (!status && b->call->context && field[TB_GEMM_LISTED])
        status = list_products(b);
    memcpy(b->call->arguments.operands, &b->operands, sizeof b->operands);
    return status;
}

static clblas_status form_call(const clblas_gemm_desc *desc, const tb_gemm_extended_desc *extended,
                               tb_call *call)
{
    call->arguments.operand_bytes = sizeof(tb_gemm_operands);
    builder b = {.desc = desc, .extended = extended, .call = call};
    clblas_status status = form_problem(&b);
    if (status || (status = check_leading_dimensions(&b)))
        return status;

    uint64_t *field = call->problem.field;
    if (is_alpha(&b, 0))
        field[TB_GEMM_K] = 0;
    bool keeps_c = !field[TB_GEMM_K] && !desc->bias_mode && !desc->activation && is_beta(&b, 1);
    call->is_empty = !desc->m || !desc->n || !field[TB_GEMM_BATCH] || keeps_c;
    return call->is_empty ? CLBLAS_SUCCESS : form_arguments(&b);
}

clblas_status tb_gemm_form(const void *given, tb_call *call)
{
    static const tb_gemm_extended_desc no_extensions;
    if (given && *(const size_t *)given == TB_GEMM_EXTENDED)
        return form_call(given, given, call);
    clblas_gemm_desc desc;
    clblas_status status =
        tb_read_struct("desc", given, TB_SIZE_THROUGH(clblas_gemm_desc, workspace_bytes), &desc, sizeof desc);
    return status ? status : form_call(&desc, &no_extensions, call);
}
