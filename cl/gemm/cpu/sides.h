/* The CPU families compute   sums(row, column) = sum over l of X(row, l) Y(column, l),   where X is op(A) and Y
 * is op(B) transposed, or with SWAP the reverse, which makes the sums C transposed.
 *
 * A work-group of one work-item owns a block of rows and columns, for one slice of k and one product. Where
 * k is sliced, the blocks' sums go to scratch, and sum_slices adds them up in the order of the slices.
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

/* X or Y from some position on. One of the steps is 1, which the compiler knows. */
typedef struct {
    global const element *first;
    long line_step, k_step;
} side;

typedef struct {
    side x, y;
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

/* Prefetches `lines` rows or columns over `depth`. */
INLINE prefetcher prefetch_side(side s, bool k_major, int lines, int depth, int calls)
{
    return k_major ? prefetch_runs(s.first, depth, lines, s.line_step, calls)
                   : prefetch_runs(s.first, lines, depth, s.k_step, calls);
}

INLINE block find_block(global const element *a, global const element *b, global result *c,
                        global const result *bias, global const tb_gemm_listing *table, global uchar *scratch,
                        const tb_gemm_operands *o, const tb_cpu_schedule *s)
{
    ulong group = get_group_id(0), blocks = s->row_blocks * s->column_blocks;
    ulong i = group % s->row_blocks, j = group % blocks / s->row_blocks;
    ulong slice = group / blocks % s->slices, product = group / blocks / s->slices;
    long all_rows = SWAP ? o->n : o->m, all_columns = SWAP ? o->m : o->n, l = slice * s->slice_depth;
    long row = i * s->row_tiles / s->row_blocks * TILE_ROWS;
    long column = j * s->column_tiles / s->column_blocks * TILE_COLUMNS;
    side of_a = whole_side(a + a_start(o, table, product), o->a.ld, A_K_MAJOR);
    side of_b = whole_side(b + b_start(o, table, product), o->b.ld, B_K_MAJOR);

    block it;
    it.x = side_at(SWAP ? of_b : of_a, row, l);
    it.y = side_at(SWAP ? of_a : of_b, column, l);
    it.rows = min((long)((i + 1) * s->row_tiles / s->row_blocks * TILE_ROWS), all_rows) - row;
    it.columns = min((long)((j + 1) * s->column_tiles / s->column_blocks * TILE_COLUMNS), all_columns) - column;
    it.depth = min(s->slice_depth, o->k - l);
    it.out = output_at(c, bias, table, o, product, SWAP ? column : row, SWAP ? row : column);
    it.partial_ld = all_rows;
    it.partial = 0;
    if (s->slices > 1)
        it.partial = (global number *)scratch + (group / blocks * all_columns + column) * all_rows + row;
    return it;
}

INLINE void store_sum(const block *it, int row, int column, number sum)
{
    if (it->partial)
        it->partial[column * it->partial_ld + row] = sum;
    else
        store_element(&it->out, SWAP ? column : row, SWAP ? row : column, sum);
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
