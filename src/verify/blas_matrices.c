#include "verify/blas_matrices.h"

#include "base/sizes.h"

#include <math.h>

static tb_blas_matrix describe(tb_matrix_shape s)
{
    bool is_row_major = s.op == TB_CONJUGATED;
    if (is_row_major)
        tb_shape_swap_layout(&s);
    bool is_triangular = s.structure == TB_TRIANGULAR, is_general = s.structure == TB_GENERAL;
    return (tb_blas_matrix){s.structure,
                            s.storage,
                            is_row_major ? CLBLAS_ROW_MAJOR : CLBLAS_COL_MAJOR,
                            is_general   ? 0
                            : s.is_lower ? CLBLAS_LOWER
                                         : CLBLAS_UPPER,
                            is_general || is_triangular ? CLBLAS_NO_TRANS + s.op : 0,
                            !is_triangular ? 0
                            : s.is_unit    ? CLBLAS_UNIT
                                           : CLBLAS_NON_UNIT,
                            s.m,
                            s.n,
                            s.kl,
                            s.ku,
                            .k = s.k};
}

tb_test_operand *tb_test_add_matrix(tb_test_case *test, const tb_matrix_shape *shape, uint64_t batch,
                                    unsigned access, tb_blas_matrix *desc)
{
    const tb_type *type = tb_problem_type(&test->problem);
    bool is_padded = test->options.is_padded, is_packed = shape->storage == TB_STORAGE_PACKED;
    tb_band band = tb_shape_band(shape, true);
    uint64_t height = shape->storage == TB_STORAGE_BAND ? (uint64_t)(band.lower + band.upper + 1) : shape->m;
    const tb_test_matrix matrix = {shape->storage,
                                   shape->m,
                                   shape->n,
                                   (uint64_t)band.lower,
                                   (uint64_t)band.upper,
                                   shape->is_unit,
                                   is_padded ? (height + 2) | 1 : height,
                                   TB_PERIOD_MATRIX,
                                   TB_PERIOD_MATRIX};
    *desc = describe(*shape);
    tb_test_operand *a = tb_test_add(test, is_packed ? "ap" : "a", type, access,
                                     is_padded ? type->bytes : TB_FULL_ALIGNMENT, &desc->buffer);
    desc->offset = a->tensor.offset;
    desc->ld = is_packed ? 0 : matrix.ld;
    if (shape->structure != TB_GENERAL || shape->storage != TB_STORAGE_FULL) {
        desc->stride = tb_test_add_matrix_axes(a, &matrix, batch);
        return a;
    }
    /* Without a diagonal of its own, every row of a general matrix repeats. */
    desc->stride = tb_mul(matrix.ld, shape->n);
    tb_test_add_axis(a, shape->m, 1, TB_PERIOD_MATRIX, 0);
    tb_test_add_axis(a, shape->n, matrix.ld, TB_PERIOD_MATRIX, 0);
    tb_test_add_axis(a, batch, desc->stride, TB_PERIOD_BATCH, 0);
    return a;
}

tb_test_operand *tb_test_add_strided(tb_test_case *test, const tb_vector_use *use, ptrdiff_t padded_inc,
                                     uint64_t period, tb_vector *vector)
{
    bool is_padded = test->options.is_padded;
    vector->inc = is_padded ? padded_inc : 1;
    return tb_test_add_vector(
        test, use, is_padded ? tb_problem_type(&test->problem)->bytes : TB_FULL_ALIGNMENT, period, vector);
}

tb_complex tb_test_vector_value(const tb_test_operand *operand, const tb_vector *vector, uint64_t i,
                                uint64_t product)
{
    return tb_test_value(operand, (uint64_t[]){tb_test_reorder(operand, vector, i), product});
}

/* Adds the terms of the band along a row, or down a column. It steps through the operand's table by itself,
 * since a large triangle has many terms. */
static void add_line(tb_sum *sum, const tb_test_operand *a, tb_band band, const uint64_t index[3],
                     bool is_row, bool is_conjugated, const tb_complex *x)
{
    band = is_row ? tb_band_transposed(band) : band;
    int64_t line = (int64_t)index[!is_row], first = tb_band_first_row(band, line),
            end = tb_band_end_row(band, line);
    uint64_t period = a->axes[is_row].period, parts = a->pattern.parts;
    uint64_t stride = parts * (is_row ? a->axes[TB_AXIS_ROW].period : 1), folded = (uint64_t)first % period;
    const double *values = tb_test_parts(a, (uint64_t[]){index[0], index[1], index[2], 0});
    double real = 0, imaginary = 0, size = 0, sign = is_conjugated ? -1 : 1;
    for (int64_t j = first; j < end; j++, folded = folded + 1 == period ? 0 : folded + 1) {
        const double *element = values + folded * stride;
        if (j == line)
            element = tb_test_parts(a, (uint64_t[]){(uint64_t)j, (uint64_t)j, index[2], 1});
        double re = element[0], im = parts == 2 ? sign * element[1] : 0;
        real += re * x[j].re - im * x[j].im;
        imaginary += re * x[j].im + im * x[j].re;
        size += (fabs(re) + fabs(im)) * tb_cabs1(x[j]);
    }
    sum->value = tb_cadd(sum->value, (tb_complex){real, imaginary});
    sum->magnitude += size;
    sum->terms += first < end ? (uint64_t)(end - first) : 0;
}

tb_sum tb_test_row_sum(const tb_test_operand *a, const tb_matrix_shape *shape, uint64_t i, uint64_t product,
                       const tb_complex *x)
{
    tb_band band = tb_shape_band(shape, false);
    bool is_conjugated = tb_is_conjugated(shape->op);
    tb_sum sum = {0};
    if (tb_sums_rows(shape))
        add_line(&sum, a, band, (uint64_t[]){i, 0, product}, true, is_conjugated, x);
    if (tb_sums_columns(shape))
        add_line(&sum, a, band, (uint64_t[]){0, i, product}, false,
                 is_conjugated != (shape->structure == TB_HERMITIAN), x);
    return sum;
}

tb_complex tb_test_diagonal(const tb_test_operand *a, const tb_matrix_shape *shape, uint64_t i)
{
    tb_complex value = tb_test_matrix_value(a, i, i, 0);
    return shape->structure == TB_HERMITIAN ? tb_real(value.re)
           : tb_is_conjugated(shape->op)    ? tb_conj(value)
                                            : value;
}

size_t tb_samples_of(const tb_self_check *check, const tb_problem *problems, size_t count, tb_sample *samples)
{
    const tb_test_options padded = {.alpha = {-2, 0.5}, .beta = {2, -1}, .is_padded = true};
    const tb_test_options plain = {.alpha = {1, 0}, .has_device_scalars = true};
    size_t found = 0;
    for (size_t i = 0; i < count && found < TB_MOST_SAMPLES; i++) {
        if (!tb_self_check_fits(check, check->config, &problems[i]))
            continue;
        tb_sample *sample = &samples[found++];
        *sample = (tb_sample){i % 2 ? "aligned operands" : "gaps and scalars", problems[i],
                              .options = i % 2 ? plain : padded};
        tb_config_plan(check->config, check->device, &sample->problem, &sample->plan);
    }
    return found;
}
