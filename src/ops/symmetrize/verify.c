/* The test operands and reference of symmetrize. */
#include "ops/symmetrize/symmetrize.h"

#include "base/array.h"
#include "base/sizes.h"
#include "verify/blas_operands.h"

enum { PERIOD = 31 };

/* The copy's rows do not repeat, since the diagonal cuts each at another place. */
static clblas_status set_up(tb_test_case *test)
{
    tb_symmetrize_desc *d = tb_test_allocate_desc(test, sizeof *d);
    if (!d)
        return tb_out_of_memory();
    const uint64_t *f = test->problem.field, n = f[TB_SYMMETRIZE_N];
    const tb_type *type = tb_problem_type(&test->problem);
    bool is_upper = !f[TB_SYMMETRIZE_UPLO], is_padded = test->options.is_padded;
    *d = (tb_symmetrize_desc){type->code, is_upper ? CLBLAS_UPPER : CLBLAS_LOWER, f[TB_SYMMETRIZE_HERMITIAN],
                              n,          .a.ld = n + (is_padded ? 3 : 0),        .full.ld = n + is_padded};
    tb_test_operand *a =
        tb_test_add(test, "a", type, TB_READ, is_padded ? type->bytes : TB_FULL_ALIGNMENT, &d->a.buffer);
    tb_test_add_matrix_axes(a,
                            &(tb_test_matrix){TB_STORAGE_FULL, n, n, is_upper ? 0 : n, is_upper ? n : 0,
                                              false, d->a.ld, PERIOD, PERIOD},
                            1);
    d->a.offset = a->tensor.offset;
    tb_test_operand *full = tb_test_add(test, "full", type, TB_WRITTEN, TB_FULL_ALIGNMENT, &d->full.buffer);
    tb_test_add_axis(full, n, 1, 0, 0);
    tb_test_add_axis(full, n, d->full.ld, 0, 0);
    d->full.offset = full->tensor.offset;
    return CLBLAS_SUCCESS;
}

static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    (void)output;
    const uint64_t *f = test->problem.field;
    bool is_mirrored = (index[0] > index[1]) != f[TB_SYMMETRIZE_UPLO];
    tb_complex x =
        tb_test_matrix_value(&test->operands[TB_SYMMETRIZE_A], index[is_mirrored], index[!is_mirrored], 0);
    if (f[TB_SYMMETRIZE_HERMITIAN])
        x = index[0] == index[1] ? tb_real(x.re) : is_mirrored ? tb_conj(x) : x;
    return (tb_expected){x, 0};
}

static void shrink(tb_problem *problem, tb_shrink how)
{
    problem->field[TB_SYMMETRIZE_N] = how == TB_SHRINK_TINY ? 7 : 139;
}

const tb_verifier tb_symmetrize_verifier = {.set_up = set_up, .reference = reference, .shrink = shrink};
