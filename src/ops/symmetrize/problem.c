/* The symmetrize operation's fields, calls and families. */
#include "ops/symmetrize/symmetrize.h"

#include "base/array.h"
#include "core/blas_matrix.h"
#include "core/single_launch.h"
#include "core/spread.h"
#include "ops/gemm/matrix.h"

static const tb_field fields[TB_SYMMETRIZE_FIELD_COUNT] = {
    TB_PRECISION_FIELD,
    {"n", TB_FIELD_SIZE, 1024, 1 << 18, 1, "rows and columns"},
    TB_UPLO_FIELD,
    {"hermitian", TB_FIELD_VARIANT, 0, 1, 0.1F,
     "1: the other triangle is conjugated, and the diagonal is real"},
};

static const tb_family *const families[] = {&tb_symmetrize_tiles};

static clblas_status form(const void *given, tb_call *call)
{
    const tb_symmetrize_desc *d = given;
    const tb_symmetrize_operands operands = {
        d->n, {d->a.offset, d->a.ld, 0}, {d->full.offset, d->full.ld, 0}};
    call->problem =
        (tb_problem){&tb_symmetrize_op, {d->type, d->n, d->uplo == CLBLAS_LOWER, d->is_hermitian}};
    memcpy(call->arguments.operands, &operands, sizeof operands);
    call->arguments.operand_bytes = sizeof operands;
    clblas_status status = tb_bind_gemm_matrix(
        call, TB_SYMMETRIZE_A, &(tb_gemm_matrix_use){"a", &d->a, d->n, d->n, 1, TB_READ, .uplo = d->uplo});
    return status ? status
                  : tb_bind_gemm_matrix(
                        call, TB_SYMMETRIZE_FULL,
                        &(tb_gemm_matrix_use){"full", &d->full, d->n, d->n, 1, .access = TB_WRITTEN});
}

static clblas_status complete(tb_problem *problem)
{
    problem->field[TB_SYMMETRIZE_HERMITIAN] &= tb_problem_type(problem)->is_complex;
    return tb_check_positive(problem, TB_SYMMETRIZE_N, TB_SYMMETRIZE_N);
}

static double bytes(const tb_problem *problem)
{
    double n = (double)problem->field[TB_SYMMETRIZE_N];
    return (n * (n + 1) / 2 + n * n) * tb_problem_type(problem)->bytes;
}

static const tb_shape_class shape_classes[] = {
    {"square", 100, {{TB_SYMMETRIZE_N, 128, 4096}}, .ragged = 0.1},
};

static const tb_spread spread = {shape_classes, TB_COUNT(shape_classes), .weight = 1};

const tb_op tb_symmetrize_op = {
    .name = "symmetrize",
    .kernel_family = "symmetrize",
    .example = "-n 2048",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .families = families,
    .family_count = TB_COUNT(families),
    .operand_count = TB_SYMMETRIZE_OPERAND_COUNT,
    .form = form,
    .complete = complete,
    .flops = tb_no_flops,
    .bytes = bytes,
    .verifier = &tb_symmetrize_verifier,
    .spread = &spread,
};
