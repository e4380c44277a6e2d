/* GEMM for CPUs: a work-group of one, a register tile of native vectors, and blocks that stay in the caches.
 * cpu/sides.h explains X, Y and blocks; src/ops/gemm/cpu.c has the parameters and their constraints.
 *
 *   for each step along k                 X's rows are packed into local memory   (second-level cache)
 *     for each strip of columns           Y is packed too, unless it lies along k (first-level cache)
 *       for each tile of columns
 *         for each tile of rows           sums[column][vector] += X's vector * Y's number   (registers)
 *
 * Between steps the block's sums wait in local memory, so C is written once, whatever its type. While a
 * tile is multiplied, the next strip of Y and the next step of X are prefetched. */
#define TILE_ROWS (TILE_VECTORS * VECTOR_NUMBERS)

#include "gemm/cpu/pack.h"

#define Y_IN_PLACE (Y_K_MAJOR && !IS_16_BIT)
#define STRIP_COLUMNS ((Y_K_MAJOR ? 1 : TB_CPU_STRIP_TILES) * TILE_COLUMNS)
#define TILE_SUMS (TILE_VECTORS * TILE_COLUMNS)

#if Y_IN_PLACE
#define Y_SPACE global
#else
#define Y_SPACE local
#endif

/* The layers of k between two bouts of prefetching. */
#define CHUNK 16

typedef struct {
    local const vector *x;
    Y_SPACE const real *y[TILE_COLUMNS];
    local vector *sums;
    int depth;
    bool is_first;
} tile;

typedef struct {
    prefetcher x, y;
} lookahead;

INLINE void multiply_layer(const tile *t, long l, const int vectors, const int columns,
                           vector sums[TILE_COLUMNS][TILE_VECTORS])
{
    UNROLL
    for (int part = 0; part < PARTS; part++) {
        UNROLL
        for (int j = 0; j < TILE_COLUMNS; j++) {
            UNROLL
            for (int v = 0; v < TILE_VECTORS; v++)
                if (j < columns && v < vectors)
                    sums[j][v] = vector_fma(t->x[(l * PARTS + part) * TILE_VECTORS + v],
                                            t->y[j][l * (Y_K_MAJOR ? 1 : TILE_COLUMNS) * PARTS + part], sums[j][v]);
        }
    }
}

/* `vectors` and `columns` are constants once this is inlined. */
INLINE void multiply_part(const tile *t, const int vectors, const int columns, lookahead *ahead)
{
    vector sums[TILE_COLUMNS][TILE_VECTORS];
    UNROLL
    for (int i = 0; i < TILE_SUMS; i++)
        sums[i / TILE_VECTORS][i % TILE_VECTORS] = 0;
    for (long l = 0; l < t->depth;) {
        prefetch_some(&ahead->x);
        prefetch_some(&ahead->y);
        if (l + CHUNK <= t->depth) {
            UNROLL_BY(4)
            for (int i = 0; i < CHUNK; i++, l++)
                multiply_layer(t, l, vectors, columns, sums);
        } else {
            NO_UNROLL
            for (; l < t->depth; l++)
                multiply_layer(t, l, vectors, columns, sums);
        }
    }
    UNROLL
    for (int i = 0; i < TILE_SUMS; i++)
        if (i / TILE_VECTORS < columns && i % TILE_VECTORS < vectors)
            t->sums[i] = sums[i / TILE_VECTORS][i % TILE_VECTORS] + (t->is_first ? 0 : t->sums[i]);
}

INLINE void multiply_columns(const tile *t, const int vectors, int columns, lookahead *ahead)
{
    if (columns > 2 * TILE_COLUMNS / 3)
        multiply_part(t, vectors, TILE_COLUMNS, ahead);
    else if (columns > TILE_COLUMNS / 3)
        multiply_part(t, vectors, 2 * TILE_COLUMNS / 3, ahead);
    else
        multiply_part(t, vectors, TILE_COLUMNS / 3, ahead);
}

/* A tile at the block's edge is multiplied by the smallest of a few variants that covers it. */
INLINE void multiply_tile(const tile *t, int rows, int columns, lookahead *ahead)
{
    if (TILE_VECTORS == 1 || rows > TILE_VECTORS / 2 * VECTOR_NUMBERS)
        multiply_columns(t, TILE_VECTORS, columns, ahead);
    else
        multiply_columns(t, TILE_VECTORS / 2, columns, ahead);
}

INLINE void store_tile(const block *it, int row, int column, int rows, int columns, local const vector *sums)
{
#if !SWAP && !IS_16_BIT && !IS_COMPLEX && !BIAS && !ACTIVATION && !LISTED
    if (rows == TILE_ROWS && !it->partial) {
        NO_UNROLL
        for (int j = 0; j < columns; j++) {
            global loose_vector *c = (global loose_vector *)(it->out.c + (column + j) * it->out.ld + row);
            UNROLL
            for (int v = 0; v < TILE_VECTORS; v++) {
                vector x = it->out.alpha * sums[j * TILE_VECTORS + v];
                c[v] = it->out.beta == 0 ? x : vector_fma(it->out.beta, c[v], x);
            }
        }
        return;
    }
#endif
    NO_UNROLL
    for (int outer = 0; outer < (SWAP ? rows : columns); outer++)
        for (int inner = 0; inner < (SWAP ? columns : rows); inner++) {
            int i = SWAP ? outer : inner, j = SWAP ? inner : outer;
            store_sum(it, row + i, column + j, ((local const number *)sums)[j * TILE_ROWS + i]);
        }
}

INLINE void prefetch_c(const block *it, int row, int column)
{
    UNROLL
    for (int j = 0; j < TILE_COLUMNS && !SWAP; j++) {
        UNROLL
        for (int i = 0; i < TILE_ROWS; i += LINE_BYTES / RESULT_BYTES)
            prefetch_line(it->out.c + (column + j) * it->out.ld + row + i);
    }
}

/* One step of a block: `depth` layers from layer l on. */
typedef struct {
    long l;
    int depth, next_depth;
    local vector *x, *sums;
    local number *y;
    int sums_pitch; /* 0 where there is only one step, whose sums need not wait */
} block_step;

/* Columns past the last repeat it. `in_strip` is the first column's place in its strip. */
INLINE void point_at_columns(tile *t, const block *it, const block_step *s, int column, int in_strip, int columns)
{
    UNROLL
    for (int j = 0; j < TILE_COLUMNS; j++) {
#if Y_IN_PLACE
        t->y[j] = (global const real *)side_at(it->y, column + min(j, columns - 1), s->l).first;
#else
        t->y[j] = (local const real *)(s->y + in_strip * s->depth + (Y_K_MAJOR ? j * s->depth : j));
#endif
    }
}

INLINE void multiply_strip(const block *it, const block_step *s, int first, int strip_columns, lookahead *ahead)
{
    int row_tiles = CEIL_DIV(it->rows, TILE_ROWS);
    for (int in_strip = 0; in_strip < strip_columns; in_strip += TILE_COLUMNS) {
        int column = first + in_strip, columns = min(TILE_COLUMNS, it->columns - column);
        tile t;
        t.x = s->x;
        t.sums = s->sums + column / TILE_COLUMNS * row_tiles * s->sums_pitch;
        t.depth = s->depth;
        t.is_first = s->l == 0;
        point_at_columns(&t, it, s, column, in_strip, columns);
        for (int row = 0; row < it->rows; row += TILE_ROWS) {
            int rows = min(TILE_ROWS, it->rows - row);
            if (!s->next_depth)
                prefetch_c(it, row, column);
            multiply_tile(&t, rows, columns, ahead);
            if (!s->next_depth)
                store_tile(it, row, column, rows, columns, t.sums);
            t.x += s->depth * PARTS * TILE_VECTORS;
            t.sums += s->sums_pitch;
        }
    }
}

/* X's next step is fetched during the last columns only: any earlier, it would crowd out this step. */
#define X_LOOKAHEAD_COLUMNS 48

INLINE void multiply_step(const block *it, const block_step *s)
{
    int chunks = max(1, CEIL_DIV(it->rows, TILE_ROWS) * CEIL_DIV(s->depth, CHUNK));
    int x_from = max(0, it->columns - X_LOOKAHEAD_COLUMNS) / STRIP_COLUMNS * STRIP_COLUMNS;
    lookahead ahead = {0};
    pack_x(side_at(it->x, 0, s->l), it->rows, s->depth, s->x);
    for (int column = 0; column < it->columns; column += STRIP_COLUMNS) {
        int columns = min(STRIP_COLUMNS, it->columns - column);
        if (column == x_from)
            ahead.x = prefetch_side(side_at(it->x, 0, s->l + s->depth), X_K_MAJOR, it->rows, s->next_depth,
                                    chunks * CEIL_DIV(it->columns - column, TILE_COLUMNS));
        int next = column + columns < it->columns ? column + columns : 0;
        ahead.y = prefetch_side(side_at(it->y, next, next ? s->l : s->l + s->depth), Y_K_MAJOR,
                                min(STRIP_COLUMNS, it->columns - next), next ? s->depth : s->next_depth,
                                chunks * CEIL_DIV(columns, TILE_COLUMNS));
        if (!Y_K_MAJOR)
            pack_adjacent_columns(side_at(it->y, column, s->l), columns, s->depth, s->y);
        else if (!Y_IN_PLACE)
            widen_columns(side_at(it->y, column, s->l), columns, s->depth, s->y);
        multiply_strip(it, s, column, columns, &ahead);
    }
}

ONE_ITEM void gemm(GEMM_PARAMETERS(tb_cpu_schedule))
{
    local vector memory[LOCAL_KB * 1024 / VECTOR_BYTES];
    block it = find_block(a, b, c, bias, table, scratch, &operands, &schedule);
    block_step s = {.x = memory, .y = (local number *)(memory + schedule.y_start), .sums = memory + schedule.sums_start};
    s.sums_pitch = it.depth > schedule.step_depth ? TILE_SUMS : 0;
    s.next_depth = min(it.depth, (long)schedule.step_depth);
    do {
        s.depth = s.next_depth;
        s.next_depth = min(it.depth - s.l - s.depth, (long)schedule.step_depth);
        multiply_step(&it, &s);
        s.l += s.depth;
    } while (s.next_depth);
}
