#include "bindings/cblas/tiles.h"

/* A triangular solve with fewer right-hand sides than this leaves most of a GPU idle. */
enum { FEWEST_RIGHT_HAND_SIDES = 256 };

typedef struct {
    int64_t start, size;
} range;

/* A matrix of a call, as op() presents it. */
typedef struct {
    char *data;
    int64_t ld, trans;
} view;

/* Long sides are cut at a multiple of the kernels' tiles. */
static void halve(int64_t size, range halves[2])
{
    int64_t multiple = size >= 512 ? 128 : 1, first = (size / 2 + multiple - 1) / multiple * multiple;
    halves[0] = (range){0, first};
    halves[1] = (range){first, size - first};
}

/* The view of an operand that starts at this row and column of op(operand). */
static view view_at(const offload_call *call, size_t operand, int64_t trans, int64_t row, int64_t column)
{
    view matrix = {call->operands[operand].data, call->operands[operand].step, trans};
    bool is_by_columns = (call->layout == CLBLAS_COL_MAJOR) == (trans == CLBLAS_NO_TRANS);
    int64_t offset = is_by_columns ? row + column * matrix.ld : row * matrix.ld + column;
    matrix.data += offset * (int64_t)offload_element_bytes(call->symbol->function->type);
    return matrix;
}

static void move(offload_call *call, size_t operand, int64_t trans, int64_t row, int64_t column)
{
    call->operands[operand].data = view_at(call, operand, trans, row, column).data;
}

static void set_scalar(double scalar[2], double real, double imaginary)
{
    scalar[0] = real;
    scalar[1] = imaginary;
}

/* Makes the part add to what earlier ones have written. */
static void accumulate(offload_part *part)
{
    set_scalar(part->call.beta, 1, 0);
    part->is_dependent = true;
}

/* C = alpha A B + beta C, with the scalars of `call`. */
static offload_part product(const offload_call *call, int64_t m, int64_t n, int64_t k, view a, view b, view c)
{
    return (offload_part){.call = {
                              .symbol = call->symbol->gemm,
                              .layout = call->layout,
                              .trans_a = a.trans,
                              .trans_b = b.trans,
                              .m = m,
                              .n = n,
                              .k = k,
                              .alpha = {call->alpha[0], call->alpha[1]},
                              .beta = {call->beta[0], call->beta[1]},
                              .operands = {{a.data, a.ld}, {b.data, b.ld}, {c.data, c.ld}},
                          }};
}

static int64_t transpose_of(const offload_call *call)
{
    return offload_call_is_hermitian(call) ? CLBLAS_CONJ_TRANS : CLBLAS_TRANS;
}

static size_t split_gemm(const offload_call *call, bool only_output, offload_part *parts)
{
    int64_t longest = offload_max(offload_max(call->m, call->n), only_output ? 0 : call->k);
    range halves[2];
    halve(longest, halves);
    for (size_t i = 0; i < 2; i++) {
        range m = {0, call->m}, n = {0, call->n}, k = {0, call->k};
        *(longest == call->n ? &n : longest == call->m ? &m : &k) = halves[i];
        parts[i] = product(call, m.size, n.size, k.size, view_at(call, 0, call->trans_a, m.start, k.start),
                           view_at(call, 1, call->trans_b, k.start, n.start),
                           view_at(call, 2, CLBLAS_NO_TRANS, m.start, n.start));
        if (k.start)
            accumulate(&parts[i]);
    }
    return longest > 1 ? 2 : 0;
}

/* syrk, herk, syr2k and her2k. */

static offload_part rank_k_on_diagonal(const offload_call *call, range n, range k)
{
    offload_part part = {.call = *call};
    size_t c = call->symbol->function->routine->operand_count - 1;
    part.call.n = n.size;
    part.call.k = k.size;
    for (size_t i = 0; i < c; i++)
        move(&part.call, i, call->trans, n.start, k.start);
    move(&part.call, c, CLBLAS_NO_TRANS, n.start, n.start);
    return part;
}

/* The block of C at these rows and columns, from two of the call's inputs. */
static offload_part rank_k_off_diagonal(const offload_call *call, range rows, range columns, size_t left,
                                        size_t right)
{
    view transposed = view_at(call, right, call->trans, columns.start, 0);
    transposed.trans = call->trans == CLBLAS_NO_TRANS ? transpose_of(call) : CLBLAS_NO_TRANS;
    size_t c = call->symbol->function->routine->operand_count - 1;
    return product(call, rows.size, columns.size, call->k, view_at(call, left, call->trans, rows.start, 0),
                   transposed, view_at(call, c, CLBLAS_NO_TRANS, rows.start, columns.start));
}

static size_t split_rank_k(const offload_call *call, bool only_output, offload_part *parts)
{
    range halves[2];
    if (!only_output && call->k > call->n) {
        halve(call->k, halves);
        for (size_t i = 0; i < 2; i++)
            parts[i] = rank_k_on_diagonal(call, (range){0, call->n}, halves[i]);
        accumulate(&parts[1]);
        return 2;
    }
    halve(call->n, halves);
    size_t last_input = call->symbol->function->routine->operand_count - 2;
    range rows = halves[call->uplo == CLBLAS_LOWER], columns = halves[call->uplo == CLBLAS_UPPER];
    parts[0] = rank_k_on_diagonal(call, halves[0], (range){0, call->k});
    parts[1] = rank_k_off_diagonal(call, rows, columns, 0, last_input);
    parts[2] = rank_k_on_diagonal(call, halves[1], (range){0, call->k});
    if (last_input) {
        parts[3] = rank_k_off_diagonal(call, rows, columns, 1, 0);
        accumulate(&parts[3]);
        if (offload_call_is_hermitian(call))
            set_scalar(parts[3].call.alpha, call->alpha[0], -call->alpha[1]);
    }
    return call->n > 1 ? 3 + last_input : 0;
}

/* symm, hemm, trmm and trsm. A acts on lines of B: its columns if A is on the left, and otherwise its rows.
 */

static view lines_at(const offload_call *call, size_t operand, int64_t element, int64_t line)
{
    bool is_left = call->side == CLBLAS_LEFT;
    return view_at(call, operand, CLBLAS_NO_TRANS, is_left ? element : line, is_left ? line : element);
}

static range all_lines(const offload_call *call)
{
    return (range){0, call->side == CLBLAS_LEFT ? call->n : call->m};
}

/* The same routine, with a diagonal block of A, on some lines. */
static offload_part sided_on_diagonal(const offload_call *call, range elements, range lines)
{
    offload_part part = {.call = *call};
    part.call.m = call->side == CLBLAS_LEFT ? elements.size : lines.size;
    part.call.n = call->side == CLBLAS_LEFT ? lines.size : elements.size;
    move(&part.call, 0, CLBLAS_NO_TRANS, elements.start, elements.start);
    for (size_t i = 1; i < call->symbol->function->routine->operand_count; i++)
        part.call.operands[i].data = lines_at(call, i, elements.start, lines.start).data;
    return part;
}

/* Adds what the `source` elements of B's lines give to the `target` elements of the output's. */
static offload_part sided_off_diagonal(const offload_call *call, range target, range source)
{
    bool is_left = call->side == CLBLAS_LEFT;
    int64_t row = is_left ? target.start : source.start, column = is_left ? source.start : target.start;
    int64_t trans = call->trans;
    if (!call->diag)
        trans = (row > column) == (call->uplo == CLBLAS_LOWER) ? CLBLAS_NO_TRANS : transpose_of(call);
    view a = view_at(call, 0, trans, row, column), b = lines_at(call, 1, source.start, 0);
    view c = lines_at(call, call->symbol->function->routine->operand_count - 1, target.start, 0);
    offload_part part = is_left ? product(call, target.size, call->n, source.size, a, b, c)
                                : product(call, call->m, target.size, source.size, b, a, c);
    accumulate(&part);
    return part;
}

static size_t split_symmetric(const offload_call *call, const range halves[2], offload_part *parts)
{
    for (size_t i = 0; i < 2; i++) {
        parts[i] = sided_on_diagonal(call, halves[i], all_lines(call));
        parts[2 + i] = sided_off_diagonal(call, halves[i], halves[1 - i]);
    }
    parts[3].is_dependent = false;
    return 4;
}

static size_t split_triangular(const offload_call *call, const range halves[2], offload_part *parts)
{
    bool is_lower = (call->uplo == CLBLAS_LOWER) == (call->trans == CLBLAS_NO_TRANS);
    bool is_forward = is_lower == (call->side == CLBLAS_LEFT), is_solve = offload_call_is(call, "trsm");
    range source = halves[!is_forward], target = halves[is_forward];
    parts[0] = sided_on_diagonal(call, is_solve ? source : target, all_lines(call));
    parts[1] = sided_off_diagonal(call, target, source);
    parts[2] = sided_on_diagonal(call, is_solve ? target : source, all_lines(call));
    parts[2].is_dependent = true;
    /* With alpha 0 the product is skipped, so that nothing of A reaches the zeros. */
    if (is_solve && !offload_equals(call->alpha, 0)) {
        set_scalar(parts[1].call.alpha, -1, 0);
        set_scalar(parts[1].call.beta, call->alpha[0], call->alpha[1]);
        set_scalar(parts[2].call.alpha, 1, 0);
    }
    return 3;
}

static size_t split_sided(const offload_call *call, bool only_output, offload_part *parts)
{
    int64_t order = call->side == CLBLAS_LEFT ? call->m : call->n, lines = all_lines(call).size;
    range halves[2];
    if (lines >= order || (only_output && lines > FEWEST_RIGHT_HAND_SIDES)) {
        halve(lines, halves);
        for (size_t i = 0; i < 2; i++)
            parts[i] = sided_on_diagonal(call, (range){0, order}, halves[i]);
        return lines > 1 ? 2 : 0;
    }
    halve(order, halves);
    return call->diag ? split_triangular(call, halves, parts) : split_symmetric(call, halves, parts);
}

size_t offload_split(const offload_call *call, bool only_output, offload_part parts[OFFLOAD_MAX_PARTS])
{
    if (call->symbol->function->routine->level != 3)
        return 0;
    if (call->side)
        return split_sided(call, only_output, parts);
    return call->uplo ? split_rank_k(call, only_output, parts) : split_gemm(call, only_output, parts);
}
