#include "core/blas_matrix.h"

#include "base/sizes.h"
#include "base/status.h"
#include "core/descriptor.h"

#include <inttypes.h>

tb_band tb_shape_band(const tb_matrix_shape *shape, bool has_diagonal)
{
    bool is_general = shape->structure == TB_GENERAL;
    uint64_t lower = shape->m - 1, upper = shape->n - 1;
    if (shape->storage == TB_STORAGE_BAND) {
        lower = tb_min(lower, is_general ? shape->kl : shape->k);
        upper = tb_min(upper, is_general ? shape->ku : shape->k);
    }
    tb_band band = {(int64_t)shape->m, (int64_t)shape->n, (int64_t)lower, (int64_t)upper};
    if (!is_general)
        *(shape->is_lower ? &band.upper : &band.lower) = has_diagonal ? 0 : -1;
    return band;
}

uint64_t tb_band_width(tb_band band)
{
    return tb_min((uint64_t)(band.lower + band.upper + 1),
                  tb_max((uint64_t)band.rows, (uint64_t)band.columns));
}

/* The elements (i, j) with i - j > lower. */
static double elements_below(tb_band band)
{
    double height = (double)(band.rows - band.lower - 1), cut = height - (double)band.columns;
    return (height * (height + 1) - (cut > 0 ? cut * (cut + 1) : 0)) / 2;
}

double tb_band_elements(tb_band band)
{
    return (double)band.rows * (double)band.columns - elements_below(band) -
           elements_below(tb_band_transposed(band));
}

/* A row-major matrix is the transpose of a column-major one. A symmetric matrix is its own transpose, and a
 * Hermitian one's is its conjugate. */
void tb_shape_swap_layout(tb_matrix_shape *shape)
{
    const tb_matrix_shape old = *shape;
    shape->m = old.n;
    shape->n = old.m;
    shape->kl = old.ku;
    shape->ku = old.kl;
    shape->is_lower = old.structure != TB_GENERAL && !old.is_lower;
    if (old.structure == TB_HERMITIAN)
        shape->op = old.op == TB_PLAIN ? TB_CONJUGATED : TB_PLAIN;
    else if (old.structure != TB_SYMMETRIC)
        shape->op = old.op ^ 1;
}

static void simplify_for_type(tb_matrix_shape *shape, const tb_type *type)
{
    if (type->is_complex)
        return;
    shape->op = tb_is_transposed(shape->op) ? TB_TRANSPOSED : TB_PLAIN;
    if (shape->structure == TB_HERMITIAN)
        shape->structure = TB_SYMMETRIC;
}

/* Diagonals beyond a matrix's corners change where it lies, but not what is computed. */
static void drop_outer_diagonals(tb_matrix_shape *shape)
{
    shape->kl = tb_min(shape->kl, shape->m - 1);
    shape->ku = tb_min(shape->ku, shape->n - 1);
    shape->k = tb_min(shape->k, shape->n - 1);
}

static const char *why_impossible(const tb_matrix_shape *s)
{
    bool is_general = s->structure == TB_GENERAL, is_band = s->storage == TB_STORAGE_BAND;
    if (s->n == 0)
        return "n is 0, but must be at least 1";
    if (!is_general && s->m != s->n)
        return "m differs from n, but only a general matrix need not be square";
    if (is_general && s->storage == TB_STORAGE_PACKED)
        return "storage is packed, but a general matrix cannot be";
    if (is_general && s->is_lower)
        return "uplo is set, but a general matrix has no stored triangle";
    if ((s->kl || s->ku) && !(is_general && is_band))
        return "kl or ku is set, but only a general band matrix has them";
    if (s->k && (is_general || !is_band))
        return "k is set, but only a symmetric, Hermitian or triangular band matrix has it";
    if (s->is_unit && s->structure != TB_TRIANGULAR)
        return "diag is set, but only a triangular matrix has it";
    if ((s->structure == TB_SYMMETRIC && s->op) || (s->structure == TB_HERMITIAN && tb_is_transposed(s->op)))
        return "trans is set, but a symmetric or Hermitian matrix is never transposed";
    return NULL;
}

clblas_status tb_shape_complete(tb_matrix_shape *shape, const tb_type *type)
{
    shape->m = shape->m ? shape->m : shape->n;
    shape->n = shape->n ? shape->n : shape->m;
    simplify_for_type(shape, type);
    const char *why = why_impossible(shape);
    drop_outer_diagonals(shape);
    return why ? tb_fail(CLBLAS_INVALID_ARGUMENT, "%s", why) : CLBLAS_SUCCESS;
}

static clblas_status check_enums(const tb_blas_matrix *a)
{
    bool has_trans = a->structure == TB_GENERAL || a->structure == TB_TRIANGULAR;
    const tb_enum_argument enums[] = {
        {"layout", "clblas_layout", a->layout, CLBLAS_ROW_MAJOR, CLBLAS_COL_MAJOR},
        {"uplo", "clblas_uplo", a->structure != TB_GENERAL ? a->uplo : CLBLAS_UPPER, CLBLAS_UPPER,
         CLBLAS_LOWER},
        {"trans", "clblas_transpose", has_trans ? a->trans : CLBLAS_TRANS, CLBLAS_NO_TRANS,
         CLBLAS_CONJ_TRANS},
        {"diag", "clblas_diag", a->structure == TB_TRIANGULAR ? a->diag : CLBLAS_UNIT, CLBLAS_NON_UNIT,
         CLBLAS_UNIT},
    };
    return tb_check_enums(enums, TB_COUNT(enums));
}

static clblas_status check_sizes(const tb_blas_matrix *a)
{
    bool is_general = a->structure == TB_GENERAL;
    const uint64_t n = a->n, m = a->m;
    if (n > TB_MAX_MATRIX_SIZE || m > TB_MAX_MATRIX_SIZE)
        return tb_fail(CLBLAS_SIZE_OVERFLOW, "%s is %zu, but must be at most 2^48",
                       n > TB_MAX_MATRIX_SIZE ? "n" : "m", n > TB_MAX_MATRIX_SIZE ? a->n : a->m);
    if (a->storage == TB_STORAGE_PACKED)
        return CLBLAS_SUCCESS;
    uint64_t least = tb_max(1, a->layout == CLBLAS_COL_MAJOR ? a->m : a->n);
    if (a->storage == TB_STORAGE_BAND)
        least = tb_add(is_general ? tb_add(a->kl, a->ku) : a->k, 1);
    if (a->ld < least || least == UINT64_MAX)
        return tb_fail(CLBLAS_INVALID_LEADING_DIMENSION, "lda is %zu, but must be at least %" PRIu64, a->ld,
                       least);
    return CLBLAS_SUCCESS;
}

clblas_status tb_read_matrix(const tb_blas_matrix *a, const tb_type *type, tb_matrix_shape *shape)
{
    if (a->block) {
        *shape = a->block->shape;
        return CLBLAS_SUCCESS;
    }
    clblas_status status = check_enums(a);
    if (status || (status = check_sizes(a)))
        return status;
    *shape = (tb_matrix_shape){a->structure,
                               a->storage,
                               a->trans ? (tb_matrix_op)(a->trans - CLBLAS_NO_TRANS) : TB_PLAIN,
                               a->uplo == CLBLAS_LOWER,
                               a->diag == CLBLAS_UNIT,
                               a->m,
                               a->n,
                               a->kl,
                               a->ku,
                               a->k};
    drop_outer_diagonals(shape);
    if (a->layout == CLBLAS_ROW_MAJOR)
        tb_shape_swap_layout(shape);
    simplify_for_type(shape, type);
    return CLBLAS_SUCCESS;
}

/* Counted from the matrix's offset. */
static tb_matrix_argument place_of(const tb_blas_matrix *a, const tb_matrix_shape *shape)
{
    if (a->block)
        return a->block->place;
    if (a->storage == TB_STORAGE_PACKED)
        return (tb_matrix_argument){0, shape->is_lower ? shape->n - 1 : 1, shape->is_lower ? -1 : 1, 0};
    if (a->storage == TB_STORAGE_FULL)
        return (tb_matrix_argument){0, a->ld, 0, a->stride};
    uint64_t above = a->structure == TB_GENERAL ? (a->layout == CLBLAS_COL_MAJOR ? a->ku : a->kl)
                     : shape->is_lower          ? 0
                                                : a->k;
    return (tb_matrix_argument){above, a->ld - 1, 0, 0};
}

clblas_status tb_call_bind_matrix(tb_call *call, size_t index, const tb_matrix_use *use,
                                  tb_matrix_argument *argument)
{
    const tb_blas_matrix *a = use->matrix;
    const tb_matrix_shape *shape = use->shape;
    tb_tensor *operand = &call->operands[index];
    *argument = place_of(a, shape);
    *operand = (tb_tensor){shape->storage == TB_STORAGE_PACKED ? "ap" : "a", a->buffer, a->offset,
                           .type = tb_problem_type(&call->problem), .access = use->access};
    if (shape->structure == TB_GENERAL && shape->storage == TB_STORAGE_FULL && !argument->growth) {
        const uint64_t lengths[] = {shape->m, shape->n, use->batch},
                       strides[] = {1, argument->step, argument->stride};
        for (; operand->rank < TB_COUNT(lengths); operand->rank++) {
            operand->lengths[operand->rank] = lengths[operand->rank];
            operand->strides[operand->rank] = strides[operand->rank];
        }
    } else {
        operand->band = tb_shape_band(shape, !shape->is_unit);
        operand->columns = *argument;
    }
    argument->first += a->offset;
    return tb_call_bind(call, index);
}

tb_matrix_argument tb_block_place(tb_matrix_argument matrix, uint64_t row, uint64_t column)
{
    return (tb_matrix_argument){tb_column_start(matrix, column) + row,
                                matrix.step + (uint64_t)matrix.growth * column, matrix.growth, 0};
}
