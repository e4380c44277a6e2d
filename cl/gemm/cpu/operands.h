/* The operands and the division of work of the CPU families. They compute
 *
 *   sums(row, column) = sum over l of X(row, l) Y(column, l)
 *
 * where X is op(A) and Y is op(B) transposed. With SWAP it is the reverse, and the sums are C transposed.
 *
 * A work unit is a block of rows and columns, for one slice of k and one product of the batch. One
 * work-item does a whole work unit, so the order of summation does not depend on which core gets it. If k
 * is split, each slice's sums go to scratch, and sum_slices adds them in the order of the slices.
 *
 * The family defines TILE_ROWS and TILE_COLUMNS first. */
#ifndef TB_CL_GEMM_CPU_OPERANDS_H
#define TB_CL_GEMM_CPU_OPERANDS_H

#include "common/macros.h"

#if VECTOR_BYTES != 16 && VECTOR_BYTES != 32 && VECTOR_BYTES != 64
#error "VECTOR_BYTES must be 16, 32 or 64"
#elif !IS_FLAG(SWAP)
#error "SWAP must be 0 or 1"
#endif

/* 64-bit indices cost a CPU nothing, and one program then serves every size. */
#define WIDE 1

#include "gemm/epilogue.h"

#include "gemm/cpu/loads.h"
#include "gemm/cpu/schedule.h"

#if SWAP
#define X_TYPE B_TYPE
#define Y_TYPE A_TYPE
#else
#define X_TYPE A_TYPE
#define Y_TYPE B_TYPE
#endif

typedef TYPE_STORAGE(X_TYPE) x_t;
typedef TYPE_STORAGE(Y_TYPE) y_t;

#define OPERAND_X (SWAP ? OPERAND_B : OPERAND_A)
#define OPERAND_Y (SWAP ? OPERAND_A : OPERAND_B)
#define X_BYTES TYPE_BYTES(X_TYPE)
#define Y_BYTES TYPE_BYTES(Y_TYPE)

#define X_K_MAJOR (SWAP ? B_K_MAJOR : A_K_MAJOR)
#define Y_K_MAJOR (SWAP ? A_K_MAJOR : B_K_MAJOR)
#define X_CONJUGATED (SWAP ? B_CONJUGATED : A_CONJUGATED)
#define Y_CONJUGATED (SWAP ? A_CONJUGATED : B_CONJUGATED)

#define SINGLE_ITEM_KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1)))

/* PoCL compiles three copies of each kernel, but only one of a function that is not inlined. Pass such a
 * function local memory only at an offset that the compiler does not know. A constant address would be
 * propagated into it, and PoCL would then give all work-groups the same memory. */
#define NOINLINE static __attribute__((noinline))

/* X or Y from some element on. "Outer" is X's row or Y's column. One stride is the constant 1. */
typedef struct {
    int operand;
    global const void *first;
    long outer_stride, k_stride;
} operand_view;

typedef struct {
    global const x_t *x;
    global const y_t *y;
    long x_ld, y_ld;
    int rows, columns;
    long depth;
    output out;
    global acc_t *partial; /* the slice's sums in scratch, column by column; NULL if k is not split */
    long partial_ld;
} block;

INLINE operand_view view_at(operand_view s, long outer, long l)
{
    s.first = input_address(s.operand, s.first, outer * s.outer_stride + stored_k(s.operand, l) * s.k_stride);
    return s;
}

INLINE operand_view make_view(const int operand, global const void *first, long ld, bool k_major)
{
    return (operand_view){operand, first, k_major ? ld : 1, k_major ? 1 : ld};
}

/* These take no view, because Mesa 25 loses a struct that one call returns and the next takes by value, in a
 * loop that it unrolls. */
INLINE global const x_t *x_address(const block *blk, long row, long l)
{
    return blk->x + (X_K_MAJOR ? row * blk->x_ld + stored_k(OPERAND_X, l) : row + l * blk->x_ld);
}

INLINE global const y_t *y_address(const block *blk, long column, long l)
{
    return blk->y + (Y_K_MAJOR ? column * blk->y_ld + stored_k(OPERAND_Y, l) : column + l * blk->y_ld);
}

INLINE operand_view x_at(const block *blk, long row, long l)
{
    return make_view(OPERAND_X, x_address(blk, row, l), blk->x_ld, X_K_MAJOR);
}

INLINE operand_view y_at(const block *blk, long column, long l)
{
    return make_view(OPERAND_Y, y_address(blk, column, l), blk->y_ld, Y_K_MAJOR);
}

INLINE global const x_t *x_data(operand_view x)
{
    return x.first;
}

INLINE global const y_t *y_data(operand_view y)
{
    return y.first;
}

/* Dynamic scheduling: with more work units than work-groups, a free group takes the next from a counter.
 * Cores differ in speed, by design or because they are shared. Every finished unit increments the counter
 * once, so the last one can reset it. */
INLINE ulong next_work_unit(global uint *counter, const tb_cpu_schedule *s)
{
    if (get_num_groups(0) == s->work_units)
        return s->work_units;
    uint ticket = atomic_inc(counter);
    if (ticket == s->work_units - 1)
        atomic_xchg(counter, 0);
    return get_num_groups(0) + ticket;
}

/* Whether the triangle of the sums that is computed is the lower one. */
#define SUMS_ARE_LOWER (TRIANGLE == (SWAP ? TB_UPPER_C : TB_LOWER_C))

/* With TRIANGLE, a block keeps only the columns that meet the triangle, which may be none. The blocks with
 * the most of it come first. */
INLINE block find_block(global const a_t *a, global const b_t *b, epilogue_buffers buffers,
                        global uchar *scratch, const tb_gemm_operands *o, const tb_cpu_schedule *s,
                        ulong work_unit)
{
    ulong blocks = s->row_blocks * s->column_blocks;
    ulong i = work_unit % s->row_blocks, j = work_unit % blocks / s->row_blocks;
    ulong slice = work_unit / blocks % s->slices, product = work_unit / blocks / s->slices;
    long all_rows = SWAP ? o->n : o->m, all_columns = SWAP ? o->m : o->n, l = slice * s->slice_depth;
    if (SUMS_ARE_LOWER)
        i = s->row_blocks - 1 - i;
    else if (TRIANGLE)
        j = s->column_blocks - 1 - j;
    long row = i * s->row_tiles / s->row_blocks * TILE_ROWS;
    long column = j * s->column_tiles / s->column_blocks * TILE_COLUMNS;
    long row_end = min((long)((i + 1) * s->row_tiles / s->row_blocks * TILE_ROWS), all_rows);
    long column_end = min((long)((j + 1) * s->column_tiles / s->column_blocks * TILE_COLUMNS), all_columns);
    if (SUMS_ARE_LOWER)
        column_end = clamp(row_end, column, column_end);
    else if (TRIANGLE)
        column = clamp(row, column, column_end);
    a += a_start(o, buffers.table, product);
    b += b_start(o, buffers.table, product);

#if SWAP
    block blk = {b, a, o->b.ld, o->a.ld};
#else
    block blk = {a, b, o->a.ld, o->b.ld};
#endif
    blk.x = x_address(&blk, row, l);
    blk.y = y_address(&blk, column, l);
    blk.rows = row_end - row;
    blk.columns = column_end - column;
    blk.depth = min(s->slice_depth, o->k - l);
    blk.out = output_at(buffers, o, product, SWAP ? column : row, SWAP ? row : column);
    blk.partial_ld = all_rows;
    if (s->slices > 1)
        blk.partial = (global acc_t *)scratch + (work_unit / blocks * all_columns + column) * all_rows + row;
    return blk;
}

INLINE void store_sum(const block *blk, int row, int column, acc_t sum)
{
    if (blk->partial)
        blk->partial[column * blk->partial_ld + row] = sum;
    else
        store_element(&blk->out, SWAP ? column : row, SWAP ? row : column, sum);
}

/* Whether whole tiles go to C in vectors. Any other epilogue takes one element at a time. */
#define STORES_VECTORS                                                                                       \
    (!SWAP && !TYPE_IS_WIDENED(PRECISION) && C_TYPE == ACC_TYPE && !IS_COMPLEX && !BIAS && !ACTIVATION &&    \
     !LISTED && !A_SCALES && !B_SCALES)

#if STORES_VECTORS
INLINE void store_whole_columns(const output *out, int row, int column, int columns,
                                local const vector_t *sums)
{
    FOR_NO_UNROLL (int j = 0; j < columns; j++) {
        global unaligned_vector *c = (global unaligned_vector *)(out->c + (column + j) * out->ld + row);
        FOR_UNROLLED (int v = 0; v < TILE_ROWS / LANES; v++) {
            vector_t x = (lane_t)out->alpha * *sums++;
            if (DEVICE_SCALARS && out->alpha == 0)
                x = 0;
            c[v] = out->beta == 0 ? x : vector_fma((lane_t)out->beta, c[v], x);
        }
    }
}
#endif

/* Stores `rows` by `columns` of a tile, whose columns are TILE_ROWS apart in `sums`. The inner loop runs
 * down C's columns. */
INLINE void store_sums(const block *blk, int row, int column, int rows, int columns, local const acc_t *sums)
{
#if STORES_VECTORS
    if (rows == TILE_ROWS && !blk->partial && is_all_in_triangle(&blk->out, row, column, rows, columns)) {
        store_whole_columns(&blk->out, row, column, columns, (local const vector_t *)sums);
        return;
    }
#endif
    FOR_NO_UNROLL (int outer = 0; outer < (SWAP ? rows : columns); outer++) {
        FOR_NO_UNROLL (int inner = 0; inner < (SWAP ? columns : rows); inner++) {
            int i = SWAP ? outer : inner, j = SWAP ? inner : outer;
            store_sum(blk, row + i, column + j, sums[j * TILE_ROWS + i]);
        }
    }
}

INLINE acc_t add_sums(acc_t a, acc_t b)
{
    return IS_INTEGER ? multiply_add(1, a, b) : a + b;
}

SINGLE_ITEM_KERNEL void sum_slices(GEMM_PARAMETERS(tb_cpu_schedule))
{
    ulong product = get_group_id(0) / schedule.sum_groups, group = get_group_id(0) % schedule.sum_groups;
    ulong rows = SWAP ? operands.n : operands.m, columns = SWAP ? operands.m : operands.n;
    global const acc_t *sums = (global const acc_t *)scratch + product * schedule.slices * rows * columns;
    output out = output_at(EPILOGUE_BUFFERS, &operands, product, 0, 0);
    ulong end = (group + 1) * columns / schedule.sum_groups;
    for (ulong column = group * columns / schedule.sum_groups; column < end; column++)
        for (ulong row = 0; row < rows; row++) {
            if (!is_in_triangle(&out, SWAP ? column : row, SWAP ? row : column))
                continue;
            acc_t sum = 0;
            for (ulong slice = 0; slice < schedule.slices; slice++)
                sum = add_sums(sum, sums[(slice * columns + column) * rows + row]);
            store_element(&out, SWAP ? column : row, SWAP ? row : column, sum);
        }
}

#endif
