#include "test/support/gemm_draw.h"

#include "api/dispatch.h"
#include "base/options.h"
#include "ops/gemm/operand_types.h"
#include "test/support/draw.h"

#include <math.h>

enum { MOST_CALL_TRIES = 200, MOST_CONFIG_TRIES = 50000, MOST_PLAN_TRIES = 200 };

static uint64_t draw_alignment(tb_random *random, const tb_type *type, bool full)
{
    uint64_t bytes = type->bytes << tb_random_below(random, 4);
    return full || bytes > TB_FULL_ALIGNMENT ? TB_FULL_ALIGNMENT : bytes;
}

void tb_draw_variant(tb_random *random, tb_problem *variant)
{
    const tb_type *type = &tb_types[tb_random_below(random, TB_TYPE_COUNT)];
    uint64_t *field = variant->field;
    tb_problem_init(variant, &tb_gemm_op);
    field[TB_PRECISION] = type->code;
    field[TB_GEMM_TRANS_A] = tb_random_below(random, type->is_complex ? 3 : 2);
    field[TB_GEMM_TRANS_B] = tb_random_below(random, type->is_complex ? 3 : 2);
    field[TB_GEMM_TF32] = type->code == CLBLAS_F32 && one_in(random, 2);
    field[TB_GEMM_FP32_OUT] = tb_type_is_widened(type) && one_in(random, 4);
    field[TB_GEMM_BIAS] = one_in(random, 3) ? between(random, 1, 2) : 0;
    field[TB_GEMM_ACTIVATION] =
        !type->is_complex && one_in(random, 4) ? between(random, 1, CLBLAS_ACTIVATION_SILU) : 0;
    field[TB_GEMM_LISTED] = one_in(random, 5);
    field[TB_GEMM_WIDE] = one_in(random, 10);
    bool full = one_in(random, 2);
    field[TB_GEMM_ALIGN_A] = draw_alignment(random, type, full);
    field[TB_GEMM_ALIGN_B] = draw_alignment(random, type, full);
    field[TB_GEMM_ALIGN_C] = draw_alignment(random, tb_gemm_c_type(variant), full);
    field[TB_GEMM_SPLIT_FP32] = type->real->code == CLBLAS_F32 && !field[TB_GEMM_TF32] && one_in(random, 2);
}

static clblas_type draw_float(tb_random *random)
{
    return (clblas_type[]){CLBLAS_F16, CLBLAS_BF16, CLBLAS_F32}[tb_random_below(random, 3)];
}

/* The types may be the same, or may not go together. */
static clblas_gemm_desc draw_types(tb_random *random)
{
    static const clblas_type pairs[][2] = {{CLBLAS_I8, CLBLAS_I8},
                                           {CLBLAS_I8, CLBLAS_I8},
                                           {CLBLAS_E4M3, CLBLAS_E4M3},
                                           {CLBLAS_E4M3, CLBLAS_E5M2},
                                           {CLBLAS_E5M2, CLBLAS_E5M2},
                                           {CLBLAS_Q8_0},
                                           {CLBLAS_Q8_0},
                                           {CLBLAS_Q4_0},
                                           {CLBLAS_Q4_0},
                                           {CLBLAS_Q4_0},
                                           {CLBLAS_F16},
                                           {CLBLAS_BF16}};
    const clblas_type *pair = pairs[tb_random_below(random, TB_COUNT(pairs))];
    size_t swap = tb_random_below(random, 2);
    clblas_gemm_desc desc = {.type = draw_float(random), .a_type = pair[swap], .b_type = pair[!swap]};
    if (one_in(random, 3))
        desc.c_type = tb_operand_type_of(pair[0])->accumulator->code;
    return desc;
}

void tb_draw_mixed_variant(tb_random *random, tb_problem *variant)
{
    uint64_t *field = variant->field;
    clblas_gemm_desc desc;
    do {
        tb_problem_init(variant, &tb_gemm_op);
        desc = draw_types(random);
        assert_success(tb_gemm_read_types(&desc, variant));
    } while (!tb_gemm_is_mixed(variant));
    bool full = one_in(random, 2), is_int32 = field[TB_GEMM_INT32_OUT];
    for (tb_gemm_operand operand = TB_GEMM_A; operand <= TB_GEMM_B; operand++) {
        const tb_type *type = tb_gemm_type(variant, operand);
        bool is_k_major = tb_type_has_blocks(type) || !one_in(random, 3);
        field[TB_GEMM_TRANS_A + operand] = is_k_major == (operand == TB_GEMM_A);
        field[TB_GEMM_ALIGN_A + operand] = draw_alignment(random, tb_type_stored_as(type), full);
        field[TB_GEMM_A_SCALES + operand] = type->bytes == 1 && !is_int32 ? tb_random_below(random, 3) : 0;
        field[TB_GEMM_FAST_SUMS] = type->bytes == 1 && !tb_type_is_integer(type) && one_in(random, 3);
    }
    field[TB_GEMM_ALIGN_C] = draw_alignment(random, tb_gemm_c_type(variant), full);
    field[TB_GEMM_BIAS] = tb_random_below(random, 3);
    field[TB_GEMM_ACTIVATION] =
        one_in(random, 3) ? between(random, 1, is_int32 ? CLBLAS_ACTIVATION_RELU : CLBLAS_ACTIVATION_SILU)
                          : 0;
    field[TB_GEMM_LISTED] = one_in(random, 5);
    field[TB_GEMM_WIDE] = one_in(random, 10);
}

/* One size in three lies on a tile's edge or beside it. */
static size_t draw_size(tb_random *random, size_t low, size_t high)
{
    size_t size = between(random, low, high), tile = (size_t)16 << tb_random_below(random, 5);
    if (size > tile && one_in(random, 3))
        return size / tile * tile + (size_t[]){0, 0, 1, -1}[tb_random_below(random, 4)];
    return size;
}

static void draw_sizes(tb_random *random, tb_shape_kind kind, size_t largest, clblas_gemm_desc *desc)
{
    static const struct {
        size_t range[3][2], most_products;
    } kinds[TB_SHAPE_COUNT] = {
        [TB_SHAPE_TILES] = {{{17, 600}, {17, 600}, {1, 400}}, 3},
        [TB_SHAPE_TINY] = {{{1, 20}, {1, 20}, {1, 20}}, TB_MOST_LISTED},
        [TB_SHAPE_DEEP] = {{{1, 140}, {1, 40}, {1000, 9000}}, 2},
        [TB_SHAPE_SKINNY] = {{{1, 1200}, {1, 16}, {1, 1500}}, 3},
        [TB_SHAPE_CROWDED] = {{{2100, 2700}, {2100, 2700}, {40, 330}}, 1},
    };
    size_t sizes[3], swap = tb_random_below(random, 2);
    for (size_t i = 0; i < 3; i++) {
        size_t low = kinds[kind].range[i][0], high = kinds[kind].range[i][1];
        sizes[i] = high > largest ? draw_size(random, 1, largest) : draw_size(random, low, high);
    }
    desc->m = sizes[swap];
    desc->n = sizes[!swap];
    desc->k = sizes[2];
    desc->batch = desc->batch_mode ? between(random, 1, kinds[kind].most_products) : 1;
}

static void round_up(size_t *size, size_t grain)
{
    *size = (*size + grain - 1) / grain * grain;
}

static size_t draw_gap(tb_random *random, size_t grain)
{
    return one_in(random, 2) ? 0 : grain * between(random, 1, 9);
}

/* Listed products lie in a rotated order. Inputs are sometimes shared between products. */
static void place(tb_random *random, const clblas_gemm_desc *desc, size_t length, size_t lines, size_t grain,
                  size_t *offsets, clblas_matrix *matrix)
{
    matrix->offset = draw_gap(random, grain);
    matrix->ld = length + draw_gap(random, grain);
    bool is_shared = matrix != &desc->c && one_in(random, 4);
    size_t stride = is_shared ? 0 : matrix->ld * lines + draw_gap(random, grain);
    size_t rotation = tb_random_below(random, desc->batch);
    if (desc->batch_mode == CLBLAS_BATCH_STRIDED)
        matrix->stride = stride;
    if (desc->batch_mode == CLBLAS_BATCH_LISTED) {
        for (size_t i = 0; i < desc->batch; i++)
            offsets[i] = (i + rotation) % desc->batch * stride;
        matrix->offsets = offsets;
    }
}

/* The elements that keep an operand's alignment class. */
static size_t grain_of(const tb_problem *variant, tb_gemm_operand operand)
{
    const tb_type *type = tb_gemm_type(variant, operand);
    return variant->field[TB_GEMM_ALIGN_A + operand] / tb_type_stored_as(type)->bytes * type->block_length;
}

static void place_scales(tb_random *random, size_t count, clblas_scales *scales)
{
    if (!scales->mode)
        return;
    scales->offset = draw_gap(random, 1);
    scales->stride = one_in(random, 3) ? 0 : count + draw_gap(random, 1);
}

static void place_operands(tb_random *random, const tb_problem *variant, tb_drawn_gemm *drawn)
{
    clblas_gemm_desc *desc = &drawn->desc;
    size_t grain_a = grain_of(variant, TB_GEMM_A), grain_b = grain_of(variant, TB_GEMM_B);
    size_t grain_c = grain_of(variant, TB_GEMM_C);
    bool plain_a = desc->trans_a == CLBLAS_NO_TRANS, plain_b = desc->trans_b == CLBLAS_NO_TRANS;
    round_up(plain_a ? &desc->m : &desc->k, grain_a);
    round_up(plain_b ? &desc->k : &desc->n, grain_b);
    round_up(&desc->m, grain_c);
    size_t m = desc->m, n = desc->n, k = desc->k;
    place(random, desc, plain_a ? m : k, plain_a ? k : m, grain_a, drawn->offsets[0], &desc->a);
    place(random, desc, plain_b ? k : n, plain_b ? n : k, grain_b, drawn->offsets[1], &desc->b);
    place(random, desc, m, n, grain_c, drawn->offsets[2], &desc->c);
    place_scales(random, m, &desc->a_scales);
    place_scales(random, n, &desc->b_scales);
    if (tb_gemm_block_length(variant) > 1)
        desc->block_offset =
            draw_gap(random, variant->field[desc->a_type ? TB_GEMM_ALIGN_A : TB_GEMM_ALIGN_B]);
    if (desc->bias_mode) {
        desc->bias_offset = draw_gap(random, 1);
        if (desc->batch_mode && one_in(random, 2))
            desc->bias_stride = (m > n ? m : n) + draw_gap(random, 1);
    }
}

/* Gives only values that a float holds exactly, so that no scalar is rounded on its way to the kernel. */
static void draw_scalar(tb_random *random, const tb_drawn_gemm *drawn, double usual, double parts[2])
{
    parts[0] = usual;
    parts[1] = 0;
    if (one_in(random, 3))
        return;
    for (int i = 0; i <= tb_type_of(drawn->desc.type)->is_complex; i++) {
        float value = (float)(4 * tb_random_unit(random) - 2);
        parts[i] = drawn->data == TB_DATA_INTEGERS || drawn->desc.c_type == CLBLAS_I32
                       ? copysignf(ceilf(fabsf(value)), value)
                       : value;
    }
}

static void draw_scalars(tb_random *random, tb_drawn_gemm *drawn)
{
    clblas_gemm_desc *desc = &drawn->desc;
    draw_scalar(random, drawn, 1, desc->alpha);
    if (one_in(random, 3))
        return;
    draw_scalar(random, drawn, (double)tb_random_below(random, 2), desc->beta);
    if (desc->batch_mode != CLBLAS_BATCH_LISTED)
        return;
    for (size_t i = 0; i < desc->batch; i++) {
        draw_scalar(random, drawn, !one_in(random, 3), &drawn->alphas[2 * i]);
        draw_scalar(random, drawn, 0, &drawn->betas[2 * i]);
    }
    desc->alphas = one_in(random, 3) ? NULL : drawn->alphas;
    desc->betas = one_in(random, 3) ? NULL : drawn->betas;
}

/* Sums of int8 over its whole range would overflow an fp16 C. */
static void shrink_alphas(tb_drawn_gemm *drawn)
{
    drawn->desc.alpha[0] *= 0x1p-14;
    for (size_t i = 0; drawn->desc.alphas && i < drawn->desc.batch; i++)
        drawn->alphas[2 * i] *= 0x1p-14;
}

/* The same memory, described as the row-major product of the transposes. */
static void make_row_major(clblas_gemm_desc *desc)
{
    clblas_gemm_desc old = *desc;
    desc->layout = CLBLAS_ROW_MAJOR;
    desc->m = old.n;
    desc->n = old.m;
    desc->a = old.b;
    desc->b = old.a;
    desc->a_type = old.b_type;
    desc->b_type = old.a_type;
    desc->a_scales = old.b_scales;
    desc->b_scales = old.a_scales;
    desc->trans_a = old.trans_b;
    desc->trans_b = old.trans_a;
    if (old.bias_mode)
        desc->bias_mode = old.bias_mode == CLBLAS_BIAS_PER_ROW ? CLBLAS_BIAS_PER_COLUMN : CLBLAS_BIAS_PER_ROW;
}

static void draw_call(tb_random *random, const tb_problem *variant, tb_shape_kind kind, size_t largest,
                      tb_drawn_gemm *drawn)
{
    const uint64_t *field = variant->field;
    clblas_gemm_desc *desc = &drawn->desc;
    tb_gemm_describe(variant, desc);
    desc->batch_mode = field[TB_GEMM_LISTED] ? CLBLAS_BATCH_LISTED
                       : one_in(random, 3)   ? CLBLAS_BATCH_STRIDED
                                             : CLBLAS_BATCH_NONE;
    drawn->data = one_in(random, 2) ? TB_DATA_INTEGERS : TB_DATA_DECIMALS;
    draw_sizes(random, kind, largest, desc);
    place_operands(random, variant, drawn);
    draw_scalars(random, drawn);
    if (desc->a_type == CLBLAS_I8 && !field[TB_GEMM_INT32_OUT] && drawn->data == TB_DATA_DECIMALS)
        shrink_alphas(drawn);
    if (one_in(random, 2))
        make_row_major(desc);
}

static bool has_variant(const tb_problem *problem, const tb_problem *variant)
{
    for (size_t i = 0; i < tb_gemm_op.field_count; i++)
        if (tb_gemm_op.fields[i].role != TB_FIELD_SIZE && problem->field[i] != variant->field[i])
            return false;
    return true;
}

bool tb_draw_gemm(tb_random *random, const tb_problem *variant, tb_shape_kind kind, size_t largest,
                  tb_drawn_gemm *drawn, tb_problem *problem)
{
    for (int i = 0; i < MOST_CALL_TRIES; i++) {
        tb_call call;
        draw_call(random, variant, kind, largest, drawn);
        if (tb_call_form(&call, &tb_gemm_op, &drawn->desc, NULL)) {
            tb_gemm_desc_print(&drawn->desc);
            fail_msg("a valid call is refused: %s", clblas_last_error());
        }
        *problem = call.problem;
        problem->field[TB_GEMM_WIDE] = variant->field[TB_GEMM_WIDE];
        bool is_empty = call.is_empty;
        tb_call_close(&call);
        if (!is_empty && has_variant(problem, variant))
            return true;
    }
    return false;
}

bool tb_draw_config(tb_random *random, const tb_device *device, const tb_problem *problem, bool plan_only,
                    tb_config *config)
{
    const tb_family *family = config->family;
    if (!tb_family_serves(family, device, problem))
        return false;
    for (int i = 0; i < (plan_only ? MOST_PLAN_TRIES : MOST_CONFIG_TRIES); i++) {
        for (size_t p = 0; p < family->param_count; p++) {
            const tb_param *param = &family->params[p];
            if (!plan_only || param->in_plan)
                config->values[p] = param->values[tb_random_below(random, param->value_count)];
        }
        if (tb_config_why_invalid(config, device, problem))
            continue;
        tb_plan plan;
        tb_config_plan(config, device, problem, &plan);
        if (plan.scratch_bytes <= tb_option_scratch_limit())
            return true;
    }
    return false;
}

static clblas_status run_call(tb_queue_state *queue_state, const tb_call *call, const tb_config *config)
{
    tb_context_state *context_state = queue_state->context_state;
    tb_prepared prepared;
    clblas_status status = tb_prepare_config(&context_state->programs, &context_state->device, config,
                                             &call->problem, &prepared);
    return status ? status : tb_enqueue_prepared(queue_state, &prepared, call);
}

clblas_status tb_run_config(const tb_gemm_case *test, const tb_config *config)
{
    tb_queue_state *queue_state;
    tb_call call;
    clblas_status status = tb_queue_state_open(test->device->queue, &queue_state);
    if (status)
        return status;
    status = tb_call_form(&call, &tb_gemm_op, &test->desc, queue_state->context_state->context);
    if (!status) {
        call.problem.field[TB_GEMM_WIDE] |= test->wide;
        status = run_call(queue_state, &call, config);
        tb_call_close(&call);
    }
    tb_queue_state_close(queue_state);
    return status;
}

tb_problem tb_problem_of(const clblas_gemm_desc *desc)
{
    tb_call call;
    assert_success(tb_call_form(&call, &tb_gemm_op, desc, NULL));
    assert_false(call.is_empty);
    tb_problem problem = call.problem;
    tb_call_close(&call);
    return problem;
}

void tb_assert_every_family(tb_gemm_case *test)
{
    tb_problem problem = tb_problem_of(&test->desc);
    for (size_t i = 0; i < tb_gemm_op.family_count; i++) {
        tb_config config;
        tb_family_default(tb_gemm_op.families[i], &test->device->target.device, &problem, &config);
        if (!config.family)
            continue;
        tb_gemm_case_reset(test);
        assert_success(tb_run_config(test, &config));
        if (tb_gemm_case_check(test))
            fail_msg("the family %s is wrong", config.family->name);
    }
}
