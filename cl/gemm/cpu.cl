/* GEMM for CPUs, in the manner of BLIS: packed blocks that stay in the caches, and a microkernel with a
 * register tile of SIMD vectors. A work-group is one work-item. cpu/operands.h explains X, Y and blocks,
 * and src/ops/gemm/cpu.c has the parameters.
 *
 *   for each step along k                 X's rows are packed into local memory   (second-level cache)
 *     for each panel of columns           Y is packed too, unless it is k-major   (first-level cache)
 *       for each tile of columns
 *         for each tile of rows           cpu/microkernel.h                       (registers)
 *
 * Between steps the block's sums are kept in local memory, so that C is written once, whatever its type
 * and epilogue. While a tile is multiplied, the next panel of Y and the next step of X are prefetched. */
#include "common/macros.h"

#if TILE_VECTORS < 1 || LOCAL_KB < 1
#error "TILE_VECTORS and LOCAL_KB must be positive"
#elif TILE_COLUMNS < 3
#error "TILE_COLUMNS must be at least 3"
#endif

#define TILE_ROWS (TILE_VECTORS * VECTOR_ELEMENTS)
#define PANEL_COLUMNS ((Y_K_MAJOR ? 1 : TB_CPU_PANEL_TILES) * TILE_COLUMNS)

#include "gemm/cpu/microkernel.h"
#include "gemm/cpu/pack.h"

/* One step of a block: k from l to l + depth - 1, and the local memory that it uses. */
typedef struct {
    long l;
    int depth, next_depth;
    local vector_t *x, *sums;
    local acc_t *y;
    int sums_pitch; /* 0 if the sums are not kept in local memory between steps */
} block_step;

/* Spreads the prefetching of `outer_count` adjacent rows or columns over many microkernel calls. Each call
 * gets one prefetch_stream, a cache line wide and `stream_depth` long in k. */
typedef struct {
    operand_view from;
    int outer, outer_count, depth_left, stream_depth;
    int idle_streams; /* calls that get nothing to prefetch, before the first that does */
} prefetch_plan;

INLINE int element_bytes(operand_view from)
{
    return from.operand == OPERAND_A ? A_BYTES : B_BYTES;
}

/* Plans for `streams` microkernel calls, so that the prefetching ends with the last. Any earlier, it would
 * evict data that is still in use. */
INLINE prefetch_plan plan_prefetch(operand_view from, int outer_count, int depth, int stream_depth,
                                   int streams)
{
    const int line_elements = LINE_BYTES / element_bytes(from);
    outer_count +=
        ((size_t)from.first | from.k_stride * element_bytes(from)) % LINE_BYTES ? line_elements - 1 : 0;
    int needed = CEIL_DIV(outer_count, line_elements) * CEIL_DIV(depth, max(stream_depth, 1));
    return (prefetch_plan){from, 0, outer_count, depth, stream_depth, streams - needed};
}

INLINE prefetch_stream next_stream(prefetch_plan *s)
{
    if (s->idle_streams-- > 0 || s->depth_left <= 0)
        return (prefetch_stream){s->from.first, 0};
    prefetch_stream t = {input_address(s->from.operand, s->from.first, s->outer), s->from.k_stride};
    s->outer += LINE_BYTES / element_bytes(s->from);
    if (s->outer >= s->outer_count) {
        s->outer = 0;
        s->depth_left -= s->stream_depth;
        s->from = view_at(s->from, 0, s->stream_depth);
    }
    return t;
}

INLINE void prefetch_c(const block *blk, int row, int column)
{
    FOR_UNROLLED (int j = 0; j < TILE_COLUMNS && !SWAP; j++) {
        FOR_UNROLLED (int i = 0; i < TILE_ROWS; i += LINE_BYTES / C_BYTES)
            prefetch_line(blk->out.c + (column + j) * blk->out.ld + row + i);
    }
}

/* Sets the tile's pointers into Y. Those beyond the last column repeat it. `in_panel` is the index of the
 * tile's first column within its panel. */
INLINE void point_at_columns(tile *t, const block *blk, const block_step *s, int column, int in_panel,
                             int columns)
{
    FOR_UNROLLED (int j = 0; j < TILE_COLUMNS; j++) {
#if Y_IN_PLACE
        t->y[j] = (global const lane_t *)y_address(blk, column + min(j, columns - 1), s->l);
#else
        t->y[j] = (local const lane_t *)(s->y + in_panel / TILE_COLUMNS * y_tile_pitch(s->depth) +
                                         (Y_K_MAJOR ? j * lanes_deep(s->depth) : j));
#endif
    }
}

INLINE bool meets_triangle(const block *blk, int row, int column, int rows, int columns)
{
    return SWAP ? is_any_in_triangle(&blk->out, column, row, columns, rows)
                : is_any_in_triangle(&blk->out, row, column, rows, columns);
}

INLINE void multiply_panel(const block *blk, const block_step *s, int first, int panel_columns,
                           prefetch_plan *x_plan)
{
    int row_tiles = CEIL_DIV(blk->rows, TILE_ROWS);
    bool stores = !s->sums_pitch || !s->next_depth;
    int next = first + panel_columns < blk->columns ? first + panel_columns : 0;
    operand_view next_y = y_at(blk, next, next ? s->l : s->l + s->depth);
    prefetch_plan y_plan =
        plan_prefetch(next_y, min(PANEL_COLUMNS, blk->columns - next), next ? s->depth : s->next_depth,
                      lanes_deep(s->depth) / K_UNROLL, row_tiles * (panel_columns / TILE_COLUMNS));
    for (int in_panel = 0; in_panel < panel_columns; in_panel += TILE_COLUMNS) {
        int column = first + in_panel, columns = min(TILE_COLUMNS, blk->columns - column);
        tile t;
        t.x = s->x;
        t.sums = s->sums + column / TILE_COLUMNS * row_tiles * s->sums_pitch;
        t.depth = lanes_deep(s->depth);
        t.is_first = s->l == 0 || !s->sums_pitch;
        point_at_columns(&t, blk, s, column, in_panel, columns);
        for (int row = 0; row < blk->rows; row += TILE_ROWS) {
            int rows = min(TILE_ROWS, blk->rows - row);
            t.x_prefetch = next_stream(x_plan);
            t.y_prefetch =
                Y_K_MAJOR
                    ? (prefetch_stream){view_at(next_y, min(row / TILE_ROWS, TILE_COLUMNS - 1), 0).first}
                    : next_stream(&y_plan);
            if (meets_triangle(blk, row, column, rows, columns)) {
                if (stores)
                    prefetch_c(blk, row, column);
                multiply_tile(&t, rows, columns);
                if (stores)
                    store_sums(blk, row, column, rows, columns, (local const acc_t *)t.sums);
            }
            t.x += x_tile_pitch(s->depth);
            t.sums += s->sums_pitch;
        }
    }
}

INLINE void multiply_step(const block *blk, const block_step *s)
{
    prefetch_plan x_plan = plan_prefetch(x_at(blk, 0, s->l + s->depth), blk->rows, s->next_depth,
                                         lanes_deep(s->depth) / K_UNROLL,
                                         CEIL_DIV(blk->rows, TILE_ROWS) * (blk->columns / TILE_COLUMNS));
    pack_x(x_at(blk, 0, s->l), blk->rows, s->depth, s->x);
    for (int column = 0; column < blk->columns; column += PANEL_COLUMNS) {
        int columns = min(PANEL_COLUMNS, blk->columns - column);
        if (!Y_K_MAJOR)
            pack_adjacent_columns(y_at(blk, column, s->l), columns, s->depth, s->y);
        else if (!Y_IN_PLACE)
            widen_columns(y_at(blk, column, s->l), columns, s->depth, s->y);
        multiply_panel(blk, s, column, columns, &x_plan);
    }
}

NOINLINE void multiply_block(block blk, block_step s, const tb_cpu_schedule *schedule)
{
    if (TRIANGLE && !blk.columns)
        return;
    s.sums_pitch = blk.depth > schedule->step_depth && !schedule->sums_in_c ? TILE_SUMS : 0;
    s.next_depth = min(blk.depth, (long)schedule->step_depth);
    do {
        s.depth = s.next_depth;
        s.next_depth = min(blk.depth - s.l - s.depth, (long)schedule->step_depth);
        multiply_step(&blk, &s);
        s.l += s.depth;
        if (schedule->sums_in_c)
            blk.out.beta = 1;
    } while (s.next_depth);
}

SINGLE_ITEM_KERNEL void gemm(GEMM_PARAMETERS(tb_cpu_schedule))
{
    local vector_t memory[LOCAL_KB * 1024 / VECTOR_BYTES];
    block_step start = {.x = memory + schedule.x_start,
                        .y = (local acc_t *)(memory + schedule.y_start),
                        .sums = memory + schedule.sums_start};
    for (ulong work_unit = get_group_id(0); work_unit < schedule.work_units;
         work_unit = next_work_unit(control, &schedule))
        multiply_block(find_block(a, b, EPILOGUE_BUFFERS, scratch, &operands, &schedule, work_unit), start,
                       &schedule);
}
