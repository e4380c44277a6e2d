/* The CPU families compute   sums(row, column) = sum over l of X(row, l) Y(column, l),   where X is op(A) and
 * Y is op(B) transposed, or with SWAP the reverse, which makes the sums C transposed.
 *
 * A piece of work is a block of rows and columns, for one slice of k and one product. A work-group of one
 * work-item does a whole piece, so the order of summation does not depend on which one gets it. Where k is
 * sliced, the blocks' sums go to scratch, and sum_slices adds them up in the order of the slices.
 *
 * The family defines TILE_ROWS and TILE_COLUMNS first. */
#ifndef TB_CL_GEMM_CPU_SIDES_H
#define TB_CL_GEMM_CPU_SIDES_H

/* A CPU has 64-bit registers anyway, and one program then serves every size. */
#define WIDE 1

#include "gemm/epilogue.h"

#include "gemm/cpu/schedule.h"
#include "gemm/cpu/vectors.h"

#define X_K_MAJOR (SWAP ? B_K_MAJOR : A_K_MAJOR)
#define Y_K_MAJOR (SWAP ? A_K_MAJOR : B_K_MAJOR)
#define X_CONJUGATED (SWAP ? B_CONJUGATED : A_CONJUGATED)
#define Y_CONJUGATED (SWAP ? A_CONJUGATED : B_CONJUGATED)

#define ONE_ITEM kernel __attribute__((reqd_work_group_size(1, 1, 1)))

/* PoCL generates code for three copies of each kernel, but shares the functions that they call. Such a
 * function must get local memory at an offset that the compiler does not know: a constant address would be
 * propagated into it, and PoCL would then give all work-groups the same memory. */
#define COMPILED_ONCE static __attribute__((noinline))

/* X or Y from some position on. One of the steps is 1, which the compiler knows. */
typedef struct {
    global const element *first;
    long line_step, k_step;
} side;

typedef struct {
    global const element *x, *y;
    long x_ld, y_ld;
    int rows, columns;
    long depth;
    output out;
    global number *partial; /* the slice's sums, column by column; NULL where k is not sliced */
    long partial_ld;
} block;

INLINE side side_at(side s, long line, long l)
{
    s.first += line * s.line_step + l * s.k_step;
    return s;
}

INLINE side whole_side(global const element *first, long ld, bool k_major)
{
    return (side){first, k_major ? ld : 1, k_major ? 1 : ld};
}

INLINE side x_at(const block *it, long row, long l)
{
    return side_at(whole_side(it->x, it->x_ld, X_K_MAJOR), row, l);
}

INLINE side y_at(const block *it, long column, long l)
{
    return side_at(whole_side(it->y, it->y_ld, Y_K_MAJOR), column, l);
}

/* Where there are more pieces than work-groups, whichever is free takes the next: cores differ in speed, by
 * design or because they are shared. Each finished piece draws one ticket, and the last resets the counter.
 */
INLINE ulong next_piece(global uint *counter, const tb_cpu_schedule *s)
{
    if (get_num_groups(0) == s->pieces)
        return s->pieces;
    uint ticket = atomic_inc(counter);
    if (ticket == s->pieces - 1)
        atomic_xchg(counter, 0);
    return get_num_groups(0) + ticket;
}

INLINE block find_block(global const element *a, global const element *b, global result *c,
                        global const result *bias, global const tb_gemm_listing *table, global uchar *scratch,
                        const tb_gemm_operands *o, const tb_cpu_schedule *s, ulong piece)
{
    ulong blocks = s->row_blocks * s->column_blocks;
    ulong i = piece % s->row_blocks, j = piece % blocks / s->row_blocks;
    ulong slice = piece / blocks % s->slices, product = piece / blocks / s->slices;
    long all_rows = SWAP ? o->n : o->m, all_columns = SWAP ? o->m : o->n, l = slice * s->slice_depth;
    long row = i * s->row_tiles / s->row_blocks * TILE_ROWS;
    long column = j * s->column_tiles / s->column_blocks * TILE_COLUMNS;
    a += a_start(o, table, product);
    b += b_start(o, table, product);

    block it = {SWAP ? b : a, SWAP ? a : b, SWAP ? o->b.ld : o->a.ld, SWAP ? o->a.ld : o->b.ld};
    it.x = x_at(&it, row, l).first;
    it.y = y_at(&it, column, l).first;
    it.rows = min((long)((i + 1) * s->row_tiles / s->row_blocks * TILE_ROWS), all_rows) - row;
    it.columns =
        min((long)((j + 1) * s->column_tiles / s->column_blocks * TILE_COLUMNS), all_columns) - column;
    it.depth = min(s->slice_depth, o->k - l);
    it.out = output_at(c, bias, table, o, product, SWAP ? column : row, SWAP ? row : column);
    it.partial_ld = all_rows;
    if (s->slices > 1)
        it.partial = (global number *)scratch + (piece / blocks * all_columns + column) * all_rows + row;
    return it;
}

INLINE void store_sum(const block *it, int row, int column, number sum)
{
    if (it->partial)
        it->partial[column * it->partial_ld + row] = sum;
    else
        store_element(&it->out, SWAP ? column : row, SWAP ? row : column, sum);
}

#define STORES_VECTORS (!SWAP && !IS_16_BIT && !IS_COMPLEX && !BIAS && !ACTIVATION && !LISTED)

#if STORES_VECTORS
INLINE void store_whole_columns(const output *out, int row, int column, int columns, local const vector *sums)
{
    NO_UNROLL
    for (int j = 0; j < columns; j++) {
        global loose_vector *c = (global loose_vector *)(out->c + (column + j) * out->ld + row);
        UNROLL
        for (int v = 0; v < TILE_ROWS / LANES; v++) {
            vector x = out->alpha * *sums++;
            c[v] = out->beta == 0 ? x : vector_fma(out->beta, c[v], x);
        }
    }
}
#endif

/* Part of a tile, whose columns are TILE_ROWS apart in `sums`. The inner loop runs along C's columns. */
INLINE void store_sums(const block *it, int row, int column, int rows, int columns, local const number *sums)
{
#if STORES_VECTORS
    if (rows == TILE_ROWS && !it->partial) {
        store_whole_columns(&it->out, row, column, columns, (local const vector *)sums);
        return;
    }
#endif
    NO_UNROLL
    for (int outer = 0; outer < (SWAP ? rows : columns); outer++) {
        NO_UNROLL
        for (int inner = 0; inner < (SWAP ? columns : rows); inner++) {
            int i = SWAP ? outer : inner, j = SWAP ? inner : outer;
            store_sum(it, row + i, column + j, sums[j * TILE_ROWS + i]);
        }
    }
}

ONE_ITEM void sum_slices(GEMM_PARAMETERS(tb_cpu_schedule))
{
    ulong product = get_group_id(0) / schedule.sum_groups, share = get_group_id(0) % schedule.sum_groups;
    ulong rows = SWAP ? operands.n : operands.m, columns = SWAP ? operands.m : operands.n;
    global const number *sums = (global const number *)scratch + product * schedule.slices * rows * columns;
    output out = output_at(c, bias, table, &operands, product, 0, 0);
    ulong end = (share + 1) * columns / schedule.sum_groups;
    for (ulong column = share * columns / schedule.sum_groups; column < end; column++)
        for (ulong row = 0; row < rows; row++) {
            number sum = 0;
            for (ulong slice = 0; slice < schedule.slices; slice++)
                sum += sums[(slice * columns + column) * rows + row];
            store_element(&out, SWAP ? column : row, SWAP ? row : column, sum);
        }
}

#endif
