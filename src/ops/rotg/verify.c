/* The test operands and reference of rotg and rotmg. */
#include "ops/rotg/rotg.h"

#include "base/array.h"
#include "verify/bound.h"

#include <math.h>

/* In unit roundoffs. OpenCL allows a square root 3 units in the last place, and a division 2.5. */
enum { MOST_ERROR = 48 };

/* rotmg's weights are near 2, so it needs no rescaling. The two coordinates lie near 1 and near 4, in an
 * order that the seed picks, so that rounding cannot change which of the routine's branches is taken. */
static clblas_status set_up(tb_test_case *test)
{
    tb_rotg_desc *desc = tb_test_allocate_desc(test, sizeof *desc);
    if (!desc)
        return tb_out_of_memory();
    *desc = (tb_rotg_desc){test->problem.field[TB_PRECISION],
                           .is_modified = test->problem.field[TB_ROTG_MODIFIED]};
    size_t first_coordinate = desc->is_modified ? TB_ROTMG_X1 : TB_ROTG_A;
    for (size_t i = 0; i < TB_ROTG_OPERANDS; i++) {
        tb_tensor tensor = tb_rotg_operand(&test->problem, i);
        if (!tensor.access)
            continue;
        /* rotmg keeps some of param, which must therefore start with numbers. */
        unsigned access = i == TB_ROTMG_PARAM ? TB_READ | TB_WRITTEN : tensor.access;
        tb_test_operand *operand =
            tb_test_add(test, tensor.name, tensor.type, access, tensor.type->bytes, &desc->buffers[i]);
        tb_test_add_axis(operand, tensor.lengths[0], 1, 0, 0);
        operand->scale = 0.125;
        operand->constant = tb_real(i < first_coordinate ? 2 : (i + test->options.seed) % 2 ? 1 : -4);
        desc->offsets[i] = operand->tensor.offset;
    }
    return CLBLAS_SUCCESS;
}

static tb_complex input(const tb_test_case *test, size_t operand, uint64_t index)
{
    return tb_test_value(&test->operands[operand], &index);
}

static tb_complex rotg_output(const tb_test_case *test, size_t output)
{
    tb_complex a = input(test, TB_ROTG_A, 0), b = input(test, TB_ROTG_B, 0);
    tb_complex lead = tb_problem_type(&test->problem)->is_complex || tb_cabs(a) > tb_cabs(b) ? a : b;
    tb_complex r = tb_cscale(hypot(tb_cabs(a), tb_cabs(b)), tb_cdiv(lead, tb_real(tb_cabs(lead))));
    tb_complex c = tb_real(tb_cdiv(a, r).re), s = tb_conj(tb_cdiv(b, r));
    const tb_complex outputs[] = {r, tb_cabs(a) > tb_cabs(b) ? s : tb_real(1 / c.re), c, s};
    return outputs[output];
}

static double rotmg_output(const tb_test_case *test, size_t output, uint64_t index)
{
    double d1 = input(test, TB_ROTMG_D1, 0).re, d2 = input(test, TB_ROTMG_D2, 0).re;
    double x = input(test, TB_ROTMG_X1, 0).re, y = input(test, TB_ROTMG_Y1, 0).re;
    double kept = input(test, TB_ROTMG_PARAM, index).re, q1 = d1 * x * x, q2 = d2 * y * y;
    double u = 1 + fmin(q1, q2) / fmax(q1, q2);
    /* Every operand in order, with y1's place unused. */
    const double x_leads[] = {d1 / u, d2 / u, x * u, 0, 0, kept, -y / x, d2 * y / (d1 * x), kept};
    const double y_leads[] = {d2 / u, d1 / u, y * u, 0, 1, d1 * x / (d2 * y), kept, kept, x / y};
    return (q1 > q2 ? x_leads : y_leads)[output + index];
}

static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    tb_complex value = test->problem.field[TB_ROTG_MODIFIED] ? tb_real(rotmg_output(test, output, *index))
                                                             : rotg_output(test, output);
    return (tb_expected){value, MOST_ERROR * tb_unit_roundoff(tb_problem_type(&test->problem)->accumulator) *
                                    tb_cabs(value)};
}

static void shrink(tb_problem *problem, tb_shrink how)
{
    (void)problem, (void)how;
}

static size_t samples(const tb_self_check *check, tb_sample *list)
{
    list[0] = tb_vector_sample(check, "the larger coordinate first", *check->problem, TB_SHRINK_TINY,
                               (tb_test_options){.seed = 0});
    list[1] = tb_vector_sample(check, "the larger coordinate second", *check->problem, TB_SHRINK_TINY,
                               (tb_test_options){.seed = 1});
    return 2;
}

const tb_verifier tb_rotg_verifier = {
    .set_up = set_up, .reference = reference, .shrink = shrink, .samples = samples};
