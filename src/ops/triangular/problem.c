/* The fields and families of symm, trmm and trsm. */
#include "ops/triangular/triangular.h"

#include "base/array.h"
#include "core/blas_matrix.h"
#include "core/single_launch.h"
#include "core/spread.h"
#include "ops/gemm/matrix.h"

#define MAX_SIZE (UINT64_C(1) << 62)

// clang-format off
#define SHARED_FIELDS \
    TB_PRECISION_FIELD, \
    {"m", TB_FIELD_SIZE, 1024, MAX_SIZE, 1, "rows of B"}, \
    {"n", TB_FIELD_SIZE, 1024, MAX_SIZE, 1, "columns of B"}, \
    {"side", TB_FIELD_KIND, 0, 1, 0, "A is 0: on the left of B, 1: on the right"}, \
    TB_UPLO_FIELD

#define TRIANGULAR_FIELDS \
    SHARED_FIELDS, \
    {"trans", TB_FIELD_VARIANT, 0, 2, 0.7F, "0: A as stored, 1: transposed, 2: conjugated too"}, \
    TB_DIAG_FIELD
// clang-format on

static const tb_field symm_fields[] = {SHARED_FIELDS,
                                       {"hermitian", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: A is Hermitian"}};

static const tb_field trmm_fields[] = {
    TRIANGULAR_FIELDS,
    {"diagonal_blocks", TB_FIELD_KIND, 0, 1, 0, "1: only the last step of the family one_gemm"},
};

static const tb_field trsm_fields[] = {TRIANGULAR_FIELDS,
                                       {"batch", TB_FIELD_SIZE, 1, MAX_SIZE, 1, "systems in one call"}};

static const tb_routine symm_routines[] = {{"hemm", {{TB_SYMM_HERMITIAN, 1}}}};

extern const tb_family tb_symm_recursive, tb_symm_direct, tb_trmm_one_gemm, tb_triangular_recursive,
    tb_trmm_rows, tb_trmm_cpu, tb_trmm_direct, tb_trsm_rows, tb_trsm_cpu, tb_trsm_direct;

static const tb_family *const symm_families[] = {&tb_symm_recursive, &tb_symm_direct};
static const tb_family *const trmm_families[] = {&tb_trmm_one_gemm, &tb_triangular_recursive, &tb_trmm_cpu,
                                                 &tb_trmm_rows, &tb_trmm_direct};
static const tb_family *const trsm_families[] = {&tb_triangular_recursive, &tb_trsm_cpu, &tb_trsm_rows,
                                                 &tb_trsm_direct};

uint64_t tb_triangle_count(const tb_problem *problem)
{
    if (tb_triangular_is_in_blocks(problem))
        return tb_ceil_div(tb_triangular_order(problem), TB_TRIANGLE_BLOCK);
    return problem->op == &tb_trsm_op ? problem->field[TB_TRSM_BATCH] : 1;
}

uint64_t tb_triangle_order(const tb_problem *problem)
{
    return tb_min(tb_triangular_order(problem),
                  tb_triangular_is_in_blocks(problem) ? TB_TRIANGLE_BLOCK : UINT64_MAX);
}

const char *tb_triangular_why_invalid(const tb_problem *problem, uint64_t vectors)
{
    uint64_t groups = tb_mul(tb_ceil_div(tb_triangular_count(problem), vectors), tb_triangle_count(problem));
    return groups > INT32_MAX ? "the problem needs more work-groups than a launch can have" : NULL;
}

void tb_triangular_plan(const tb_problem *problem, uint64_t vectors, int group_size, tb_plan *plan)
{
    tb_triangular_schedule schedule = {tb_ceil_div(tb_triangular_count(problem), vectors), vectors};
    TB_PLAN_SINGLE_LAUNCH(plan, schedule, schedule.groups * tb_triangle_count(problem), group_size);
}

static clblas_status form_symm(const void *desc, tb_call *call)
{
    return tb_triangular_form(&tb_symm_op, desc, call);
}

static clblas_status form_trmm(const void *desc, tb_call *call)
{
    return tb_triangular_form(&tb_trmm_op, desc, call);
}

static clblas_status form_trsm(const void *desc, tb_call *call)
{
    return tb_triangular_form(&tb_trsm_op, desc, call);
}

static clblas_status complete(tb_problem *problem)
{
    const tb_triangular_desc desc = tb_triangular_describe(problem);
    *problem = tb_triangular_problem(problem->op, &desc);
    clblas_status status = tb_check_positive(problem, TB_TRIANGULAR_M, TB_TRIANGULAR_N);
    if (!status && problem->op == &tb_trsm_op)
        status = tb_check_positive(problem, TB_TRSM_BATCH, TB_TRSM_BATCH);
    return status ? status
                  : tb_check_matrix_size(problem, tb_triangular_order(problem), tb_max(desc.m, desc.n),
                                         desc.batch);
}

static void swap_layout(tb_problem *problem)
{
    tb_triangular_desc desc = tb_triangular_describe(problem);
    tb_triangular_swap_layout(&desc);
    *problem = tb_triangular_problem(problem->op, &desc);
}

static double b_elements(const tb_problem *problem)
{
    const tb_triangular_desc desc = tb_triangular_describe(problem);
    return (double)desc.m * (double)desc.n * (double)desc.batch;
}

static double flops(const tb_problem *problem)
{
    double terms = (double)tb_triangle_order(problem) / (problem->op == &tb_symm_op ? 1 : 2);
    return (tb_problem_type(problem)->is_complex ? 8 : 2) * terms * b_elements(problem);
}

static double bytes(const tb_problem *problem)
{
    double order = (double)tb_triangle_order(problem),
           a = order * (order + 1) / 2 * (double)tb_triangle_count(problem);
    return (a + (tb_triangular_is_in_blocks(problem) ? 3 : 2) * b_elements(problem)) *
           tb_problem_type(problem)->bytes;
}

enum { M = TB_TRIANGULAR_M, N = TB_TRIANGULAR_N, SIDE = TB_TRIANGULAR_SIDE };

static const tb_shape_class shape_classes[] = {
    {"left", 45, {{M, 256, 4096}, {N, 256, 4096}}, .ragged = 0.1},
    {"right", 20, {{M, 256, 4096}, {N, 256, 4096}, {SIDE, 1, 1}}, .ragged = 0.1},
    {"panel", 35, {{M, 64, 256}, {N, 256, 4096}}, .ragged = 0.1},
};

static const tb_spread spread = {shape_classes, TB_COUNT(shape_classes), .weight = 2};

#define MEMBERS(op)                                                                                          \
    .name = #op, .kernel_family = "x" #op, .example = "-m 4096 -n 1024", .fields = op##_fields,              \
    .field_count = TB_COUNT(op##_fields), .families = op##_families,                                         \
    .family_count = TB_COUNT(op##_families), .operand_count = TB_TRIANGULAR_OPERAND_COUNT,                   \
    .form = form_##op, .complete = complete, .swap_layout = swap_layout, .flops = flops, .bytes = bytes,     \
    .cpu_default_fields = 1U << TB_TRIANGULAR_TRANS, .has_adaptive_gpu_defaults = true, .spread = &spread

const tb_op tb_symm_op = {MEMBERS(symm), .routines = symm_routines, .routine_count = TB_COUNT(symm_routines),
                          .verifier = &tb_symm_verifier};
const tb_op tb_trmm_op = {MEMBERS(trmm), .verifier = &tb_triangular_verifier};
const tb_op tb_trsm_op = {MEMBERS(trsm), .verifier = &tb_triangular_verifier};
