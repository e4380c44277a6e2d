/* symm by GEMM. A leaf is a diagonal block that is copied to scratch in full, and then multiplied. A larger
 * block is halved, and GEMM reads its stored off-diagonal part twice, once transposed:
 *
 *     | A11 A21' |      C1 = alpha A11 B1 + beta C1;   C1 += alpha A21' B2
 *     | A21 A22  |      C2 = alpha A22 B2 + beta C2;   C2 += alpha A21 B1
 *
 * Where the scratch cannot hold the least leaf, the leaves are calls of symm itself. Where C is
 * write-only, all of A is one leaf. */
#include "base/array.h"
#include "core/single_launch.h"
#include "ops/symmetrize/symmetrize.h"
#include "ops/triangular/blocks.h"

#include <math.h>

enum { LEAF };

static const tb_param params[] = {
    {"LEAF", TB_VALUES(TB_LEAST_LEAF, 128, 256, 512, 1024, 2048, 4096, 8192, 16384), true,
     "the largest order of a diagonal block that is copied to scratch"},
};

typedef struct {
    tb_sequence *calls;
    tb_triangular_desc desc;
    uint64_t leaf;
    clblas_matrix full; /* its ld is 0 if there is no scratch */
} recursion;

static clblas_status multiply_leaf(const recursion *r, tb_range range)
{
    tb_triangular_desc leaf = tb_diagonal_block(&r->desc, range);
    if (!r->full.ld)
        return tb_sequence_call(r->calls, &tb_symm_op, &leaf);
    const tb_symmetrize_desc copy = {leaf.type, leaf.uplo, leaf.is_hermitian, range.length, leaf.a, r->full};
    const tb_range all = {0, range.length};
    leaf.a = r->full;
    tb_gemm_extended_desc gemm = tb_block_product(&leaf, all, all, leaf.c);
    tb_gemm_set_scalars(&gemm, leaf.alpha, leaf.beta);
    clblas_status status = tb_sequence_call(r->calls, &tb_symmetrize_op, &copy);
    return status ? status : tb_sequence_call(r->calls, &tb_gemm_op, &gemm);
}

static clblas_status add_block(const recursion *r, tb_range rows, tb_range columns)
{
    tb_triangular_desc desc = r->desc;
    if (tb_triangular_is_lower(&desc) != (rows.first > columns.first))
        desc.trans = desc.is_hermitian ? CLBLAS_CONJ_TRANS : CLBLAS_TRANS;
    tb_gemm_extended_desc gemm = tb_block_product(&desc, rows, columns, desc.c);
    tb_gemm_set_scalars(&gemm, desc.alpha, clblas_real(1));
    return tb_sequence_call(r->calls, &tb_gemm_op, &gemm);
}

static clblas_status multiply(const recursion *r, tb_range range)
{
    if (range.length <= r->leaf)
        return multiply_leaf(r, range);
    tb_range halves[2];
    tb_halve(range, r->leaf, halves);
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < 2 && !status; i++)
        if (!(status = multiply(r, halves[i])))
            status = add_block(r, halves[i], halves[1 - i]);
    return status;
}

static uint64_t leaf_bytes(uint64_t order, const tb_type *type)
{
    return tb_mul(tb_mul(tb_scratch_ld(order, type), order), type->bytes);
}

static clblas_status sequence(tb_sequence *calls, const tb_plan *plan)
{
    const tb_type *type = tb_problem_type(&calls->call->problem);
    uint64_t order = tb_triangular_order(&calls->call->problem), room = tb_usable_room(calls);
    recursion r = {calls, tb_triangular_desc_of(calls->call), .leaf = tb_min(plan->schedule[0], order)};
    if (tb_scalar_is(&r.desc.alpha, 0))
        return tb_scale_only(calls, &r.desc, r.desc.c, r.desc.beta);
    if (calls->call->has_write_only_output) {
        r.leaf = order;
    } else if (order > TB_LEAST_LEAF && leaf_bytes(r.leaf, type) > room) {
        uint64_t most = (uint64_t)sqrt((double)room / type->bytes) / TB_LEAST_LEAF * TB_LEAST_LEAF;
        r.leaf = tb_even_leaf(order, tb_max(most, TB_LEAST_LEAF));
        if (!most)
            return multiply(&r, (tb_range){0, order});
    }
    r.full.ld = tb_scratch_ld(r.leaf, type);
    clblas_status status =
        tb_sequence_reserve(calls, type, r.full.ld * r.leaf, &r.full.buffer, &r.full.offset);
    return status ? status : multiply(&r, (tb_range){0, order});
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *values)
{
    (void)device;
    uint64_t order = tb_triangular_order(problem), leaf = (uint64_t)values[LEAF];
    return (leaf < 2 * order || leaf == TB_LEAST_LEAF) && 16 * leaf >= tb_min(order, 4096);
}

/* Copying a leaf costs about as much as multiplying it by a hundred vectors on a GPU, and halving costs
 * launches. A 16-bit C is rounded after each GEMM, so it gets as few as the scratch allows. */
static bool suggest(const tb_device *device, const tb_problem *problem, int *values)
{
    uint64_t order = tb_triangular_order(problem), count = tb_triangular_count(problem);
    uint64_t best = tb_device_is_cpu(device) ? 512 : tb_max(2048, tb_mul(4, count));
    values[LEAF] = tb_power_covering(
        tb_type_is_widened(tb_problem_type(problem)) ? order : tb_min(order, best), TB_LEAST_LEAF, 16384);
    bool is_tiny =
        order <= TB_LEAST_LEAF && problem->op->flops(problem) < (tb_device_is_cpu(device) ? 2e4 : 1e7);
    return !is_tiny;
}

/* The least leaf has nothing smaller to call, and so needs its scratch. */
static void plan(const tb_device *device, const tb_problem *problem, const int *values, tb_plan *plan)
{
    (void)device;
    uint64_t order = tb_triangular_order(problem);
    plan->schedule[0] = tb_even_leaf(order, (uint64_t)values[LEAF]);
    plan->schedule_bytes = sizeof plan->schedule[0];
    plan->write_only_scratch_bytes = tb_min(leaf_bytes(order, tb_problem_type(problem)), SIZE_MAX);
    plan->scratch_bytes = order <= TB_LEAST_LEAF ? plan->write_only_scratch_bytes : 0;
}

const tb_family tb_symm_recursive = {
    .name = "recursive",
    .revision = 1,
    .source = "",
    .params = params,
    .param_count = TB_COUNT(params),
    .why_invalid = tb_always_valid,
    .is_promising = is_promising,
    .suggest = suggest,
    .plan = plan,
    .sequence = sequence,
};
