#include "verify/blas_operands.h"

#include "base/sizes.h"

#include <math.h>

tb_complex tb_test_add_scalar(tb_test_case *test, const char *name, const tb_type *type,
                              const double value[2], clblas_scalar *scalar)
{
    *scalar = (clblas_scalar){.value = {value[0], type->is_complex ? value[1] : 0}};
    if (!test->options.has_device_scalars)
        return tb_complex_of(scalar->value);
    tb_complex stored;
    tb_element_put(type, &stored, 0, tb_complex_of(scalar->value));
    tb_test_operand *operand = tb_test_add(test, name, type, TB_READ, type->bytes, &scalar->buffer);
    operand->scale = 0;
    operand->constant = tb_element_get(type, &stored, 0);
    *scalar = (clblas_scalar){{NAN, NAN}, .offset = operand->tensor.offset};
    return operand->constant;
}

tb_test_operand *tb_test_add_vector(tb_test_case *test, const tb_vector_use *use, uint64_t alignment,
                                    uint64_t period, tb_vector *vector)
{
    uint64_t step = vector->inc < 0 ? -(uint64_t)vector->inc : (uint64_t)vector->inc;
    tb_test_operand *operand = tb_test_add(test, use->name, tb_problem_type(&test->problem), use->access,
                                           alignment, &vector->buffer);
    vector->offset = operand->tensor.offset;
    vector->stride = tb_add(tb_mul(use->length, step), test->options.is_padded ? TB_FULL_ALIGNMENT : 0);
    tb_test_add_axis(operand, use->length, step, period, 0);
    tb_test_add_axis(operand, use->batch, vector->stride, TB_PERIOD_BATCH, 0);
    return operand;
}

uint64_t tb_test_add_matrix_axes(tb_test_operand *operand, const tb_test_matrix *m, uint64_t batch)
{
    uint64_t stride =
        m->storage == TB_STORAGE_PACKED ? tb_mul(m->columns, m->columns + 1) / 2 : tb_mul(m->ld, m->columns);
    operand->band = (tb_pattern_band){m->storage, m->lower, m->upper, .is_unit = m->is_unit};
    tb_test_add_axis(operand, m->rows, 1, m->row_period, 0);
    tb_test_add_axis(operand, m->columns, m->ld, m->column_period, 0);
    tb_test_add_axis(operand, batch, stride, TB_PERIOD_BATCH, 0);
    tb_test_add_axis(operand, 2, 0, 0, 0);
    /* The tensor describes the whole of the storage, and has no axis for the diagonal. */
    operand->tensor.rank = TB_AXIS_IS_DIAGONAL;
    if (m->storage == TB_STORAGE_BAND)
        operand->tensor.lengths[TB_AXIS_ROW] = m->lower + m->upper + 1;
    if (m->storage == TB_STORAGE_PACKED) {
        operand->tensor.lengths[TB_AXIS_ROW] = stride;
        operand->tensor.lengths[TB_AXIS_COLUMN] = 1;
    }
    return stride;
}

tb_complex tb_test_matrix_value(const tb_test_operand *operand, uint64_t row, uint64_t column,
                                uint64_t product)
{
    const tb_pattern_band *band = &operand->band;
    if (row > column ? row - column > band->lower : column - row > band->upper)
        return tb_real(0);
    if (row == column && band->is_unit)
        return tb_real(1);
    return tb_test_value(operand, (uint64_t[]){row, column, product, row == column});
}

void tb_test_make_dominant(tb_test_operand *operand)
{
    const tb_pattern_band *band = &operand->band;
    uint64_t others = tb_min(tb_max(band->lower, band->upper), operand->axes[TB_AXIS_ROW].length);
    operand->scale = 1 / (double)tb_power_covering(others * tb_type_parts(operand->tensor.type), 1, 1 << 30);
    operand->is_dominant = true;
}
