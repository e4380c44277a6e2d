/* GEMM in plain OpenCL C 1.2, for any GPU. src/ops/gemm/portable.c has the parameters.
 *
 * A work-group computes a tile of C, and each of its GROUP_M x GROUP_N work-items keeps ITEM_M x ITEM_N
 * sums in registers. An item's rows and columns come in vectors, interleaved with its neighbours':
 *
 *                   TILE_N                  item (x, y) owns the rows
 *            +-----------------+                (x + r GROUP_M) VECTOR_M + e
 *            | ##  ..  ##  ..  |            and the columns
 *     TILE_M | ..  ..  ..  ..  |                (y + r GROUP_N) VECTOR_N + e
 *            | ##  ..  ##  ..  |
 *            +-----------------+
 *
 * With BUFFERS, each step's tiles of A and B pass through local memory, stored as [k][outer] whatever
 * their layout. The next step's tiles are prefetched into registers while this one's are multiplied. The
 * partial step at the end of k is done first, so that the main loop has no bounds checks.
 *
 * With DIRECT, only one operand passes through local memory. Each work-item prefetches its own rows or
 * columns of the other, and keeps them in registers.
 *
 * int8 goes the same way in packs of four along k, so that a step has STEP_LENGTH inputs, not TILE_K. */
#include "common/macros.h"

#if !DIVIDES(ITEM_M, TILE_M) || !DIVIDES(ITEM_N, TILE_N)
#error "ITEM_M must divide TILE_M, and ITEM_N must divide TILE_N"
#elif !IS_POWER_OF_TWO(VECTOR_M) || !IS_POWER_OF_TWO(VECTOR_N) || !IS_POWER_OF_TWO(VECTOR_LOAD)
#error "VECTOR_M, VECTOR_N and VECTOR_LOAD must be powers of two"
#elif ITEM_M % VECTOR_M || ITEM_N % VECTOR_N
#error "VECTOR_M must divide ITEM_M, and VECTOR_N must divide ITEM_N"
#elif !IS_POWER_OF_TWO(TILE_K) || TILE_K < 2
#error "TILE_K must be a power of two, and at least 2"
#elif BUFFERS < 0 || BUFFERS > 2
#error "BUFFERS must be from 0 to 2"
#elif WARP_N != 1 && WARP_N != 2 && WARP_N != 4 && WARP_N != 8
#error "WARP_N must be 1, 2, 4 or 8"
#elif WARP_N > 1 && (TILE_N / ITEM_N % WARP_N || TILE_M / ITEM_M % (32 / WARP_N))
#error "the blocks of 32 work-items that WARP_N shapes must divide the work-group"
#elif !IS_FLAG(SWEEP) || !IS_FLAG(OMIT_SIZE)
#error "SWEEP and OMIT_SIZE must be 0 or 1"
#elif DIRECT < 0 || DIRECT > (BUFFERS ? 2 : 0)
#error "DIRECT must be from 0 to 2, and 0 without BUFFERS"
#endif

#define GROUP_M (TILE_M / ITEM_M)
#define GROUP_N (TILE_N / ITEM_N)
#define THREADS (GROUP_M * GROUP_N)

#include "gemm/register_tile.h"

#if STEP_LENGTH < 2
#error "TILE_K must be at least 8 for int8"
#endif

/* Finds the work-item's rows and columns. With WARP_N above 1, each 32 work-items form a block WARP_N
 * wide, and each 4 a square. NVIDIA's local memory serves that pattern in the fewest cycles. */
INLINE void map_work_item(thread_map *rows, thread_map *columns)
{
    uint item = get_local_id(0), x = item % GROUP_M, y = item / GROUP_M;
#if WARP_N > 1
    const uint warp_m = 32 / WARP_N, warp = item / 32, lane = item % 32;
    x = warp % (GROUP_M / warp_m) * warp_m + lane / (2 * WARP_N) * 2 + lane % 2;
    y = warp / (GROUP_M / warp_m) * WARP_N + lane / 2 % WARP_N;
#endif
    *rows = (thread_map){ITEM_M, VECTOR_M, GROUP_M, x};
    *columns = (thread_map){ITEM_N, VECTOR_N, GROUP_N, y};
}

#define A_IS_STAGED (BUFFERS && DIRECT != 1)
#define B_IS_STAGED (BUFFERS && DIRECT != 2)
#define A_LOAD                                                                                               \
    MIN(MIN(VECTOR_LOAD, A_VECTOR), A_K_MAJOR ? STEP_LENGTH : A_IS_STAGED ? LOWEST_BIT(TILE_M) : VECTOR_M)
#define B_LOAD                                                                                               \
    MIN(MIN(VECTOR_LOAD, B_VECTOR), B_K_MAJOR ? STEP_LENGTH : B_IS_STAGED ? LOWEST_BIT(TILE_N) : VECTOR_N)

INLINE thread_map outer_map(panel x, const int tile, const int width)
{
    return x.k_major ? map_across_lines(tile, STEP_LENGTH, width) : map_along_line(tile, width);
}

/* The rows of A and the columns of B that a work-item loads. */
#define A_LOADED(a, rows) (A_IS_STAGED ? outer_map(a, TILE_M, A_LOAD) : (rows))
#define B_LOADED(b, columns) (B_IS_STAGED ? outer_map(b, TILE_N, B_LOAD) : (columns))

#if BUFFERS == 0

INLINE void multiply_step(panel a, panel b, thread_map rows, thread_map columns, const uint depth,
                          acc_t sums[ITEM_N][ITEM_M])
{
    input_t a_block[STEP_LENGTH * ITEM_M], b_block[STEP_LENGTH * ITEM_N];
    read_inputs(a, A_LOAD, rows, whole_step(), depth, a_block);
    read_inputs(b, B_LOAD, columns, whole_step(), depth, b_block);
    FOR_UNROLLED (int l = 0; l < STEP_LENGTH; l++) {
        acc_t a_fragment[ITEM_M], b_fragment[ITEM_N];
        widen_all(a, a_block + l * ITEM_M, ITEM_M, a_fragment);
        widen_all(b, b_block + l * ITEM_N, ITEM_N, b_fragment);
        outer_product(a_fragment, b_fragment, sums);
    }
}

INLINE void multiply_panels(panel a, panel b, const work_unit *unit, thread_map rows, thread_map columns,
                            local acc_t *buffers, acc_t sums[ITEM_N][ITEM_M])
{
    FOR_NO_UNROLL (index_t step = 1; step < unit->steps; step++) {
        multiply_step(a, b, rows, columns, TILE_K, sums);
        a = advance_panel(a, 1);
        b = advance_panel(b, 1);
    }
    multiply_step(a, b, rows, columns, unit->last_depth, sums);
}

#define LOCAL_ELEMENTS 1

#else

#define PREFETCH_COUNT(k_major, tile, width)                                                                 \
    ((k_major) ? COUNT_ALONG(STEP_LENGTH, width) * COUNT_ACROSS(tile, STEP_LENGTH, width)                    \
               : COUNT_ALONG(tile, width) * COUNT_ACROSS(STEP_LENGTH, tile, width))

/* A k-major operand is transposed as it is written to local memory. Padding avoids bank conflicts there. */
#define LOCAL_VECTOR (MAX_VECTOR_BYTES / ACC_BYTES)
#define PITCH(k_major, tile) ((CEIL_DIV(tile, LOCAL_VECTOR) + ((k_major) ? 1 : 0)) * LOCAL_VECTOR)
#define A_PITCH (A_IS_STAGED ? PITCH(A_K_MAJOR, TILE_M) : 0)
#define B_PITCH (B_IS_STAGED ? PITCH(B_K_MAJOR, TILE_N) : 0)
#define BUFFER_ELEMENTS (STEP_LENGTH * (A_PITCH + B_PITCH))
#define LOCAL_ELEMENTS (BUFFERS * BUFFER_ELEMENTS)

/* A work-item's part of the next step, between its load from global memory and its store to local memory. */
typedef struct {
    input_t a[A_IS_STAGED ? PREFETCH_COUNT(A_K_MAJOR, TILE_M, A_LOAD) : STEP_LENGTH * ITEM_M];
    input_t b[B_IS_STAGED ? PREFETCH_COUNT(B_K_MAJOR, TILE_N, B_LOAD) : STEP_LENGTH * ITEM_N];
} prefetch_registers;

/* The work-item's part of the current step of the operand that DIRECT names. */
#define DIRECT_ITEMS (DIRECT == 1 ? ITEM_M : ITEM_N)
typedef acc_t direct_registers[DIRECT ? STEP_LENGTH * DIRECT_ITEMS : 1];

INLINE thread_map inner_map(panel x, const int tile, const int width)
{
    return x.k_major ? map_along_line(STEP_LENGTH, width) : map_across_lines(STEP_LENGTH, tile, width);
}

INLINE void prefetch_step(panel a, panel b, thread_map rows, thread_map columns, const uint depth,
                          prefetch_registers *prefetched)
{
    if (A_IS_STAGED)
        read_inputs(a, A_LOAD, outer_map(a, TILE_M, A_LOAD), inner_map(a, TILE_M, A_LOAD), depth,
                    prefetched->a);
    else
        read_inputs(a, A_LOAD, rows, whole_step(), depth, prefetched->a);
    if (B_IS_STAGED)
        read_inputs(b, B_LOAD, outer_map(b, TILE_N, B_LOAD), inner_map(b, TILE_N, B_LOAD), depth,
                    prefetched->b);
    else
        read_inputs(b, B_LOAD, columns, whole_step(), depth, prefetched->b);
}

INLINE void store_block_to_local(panel x, const int tile, const int load, const input_t *block,
                                 local acc_t *to)
{
    const thread_map outer = outer_map(x, tile, load), inner = inner_map(x, tile, load);
    const int width = MIN(outer.width, LOCAL_VECTOR);
    const bool is_exact = outer.count * outer.threads == tile && inner.count * inner.threads == STEP_LENGTH;
    FOR_UNROLLED (int l = 0; l < inner.count; l++) {
        FOR_UNROLLED (int e = 0; e < outer.count; e += width) {
            acc_t values[LOCAL_VECTOR];
            widen_all(x, block + l * outer.count + e, width, values);
            uint o = position(outer, e), k = position(inner, l);
            if (is_exact || (o < tile && k < STEP_LENGTH))
                STORE_VECTOR(local, acc_t, values, width, to + (int)(k * PITCH(x.k_major, tile) + o));
        }
    }
}

INLINE void store_step(panel a, panel b, const prefetch_registers *prefetched, local acc_t *buffer,
                       acc_t *direct)
{
    if (A_IS_STAGED)
        store_block_to_local(a, TILE_M, A_LOAD, prefetched->a, buffer);
    else
        widen_all(a, prefetched->a, STEP_LENGTH * ITEM_M, direct);
    if (B_IS_STAGED)
        store_block_to_local(b, TILE_N, B_LOAD, prefetched->b, buffer + STEP_LENGTH * A_PITCH);
    else
        widen_all(b, prefetched->b, STEP_LENGTH * ITEM_N, direct);
}

INLINE void load_fragment(local const acc_t *from, thread_map map, acc_t *values)
{
    const int width = MIN(map.width, LOCAL_VECTOR);
    from += position(map, 0);
    map.thread = 0;
    FOR_UNROLLED (int e = 0; e < map.count; e += width)
        LOAD_VECTOR(local, acc_t, from + position(map, e), width, values + e);
}

INLINE void load_fragments(local const acc_t *buffer, const acc_t *direct, int l, thread_map rows,
                           thread_map columns, acc_t *a, acc_t *b)
{
    if (A_IS_STAGED)
        load_fragment(buffer + l * A_PITCH, rows, a);
    if (B_IS_STAGED)
        load_fragment(buffer + (STEP_LENGTH * A_PITCH + l * B_PITCH), columns, b);
    if (DIRECT)
        FOR_UNROLLED (int e = 0; e < DIRECT_ITEMS; e++)
            (A_IS_STAGED ? b : a)[e] = direct[l * DIRECT_ITEMS + e];
}

/* Multiplies the step in `current`, and writes the prefetched one to `next`. The fragments of each k are
 * loaded while those of the k before are multiplied. a[0] and b[0] hold a step's first fragments, on entry
 * and on return.
 *
 * Only on NVIDIA's GPUs does the last product follow the barriers, which hides their latency. PoCL 7 may
 * repeat a load from local memory where its value is used, even beyond a barrier, and by then the buffer is
 * refilled. */
INLINE void multiply_and_refill(panel a_panel, panel b_panel, const prefetch_registers *prefetched,
                                local const acc_t *current, local acc_t *next, acc_t *direct, thread_map rows,
                                thread_map columns, acc_t a[2][ITEM_M], acc_t b[2][ITEM_N],
                                acc_t sums[ITEM_N][ITEM_M])
{
    FOR_UNROLLED (int l = 0; l < STEP_LENGTH; l++) {
        const bool multiplies_first = !PTX_ARCH && l == STEP_LENGTH - 1;
        if (multiplies_first)
            outer_product(a[l % 2], b[l % 2], sums);
        if (l == STEP_LENGTH - 1) {
            if (BUFFERS == 1)
                barrier(CLK_LOCAL_MEM_FENCE);
            store_step(a_panel, b_panel, prefetched, next, direct);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        load_fragments(l == STEP_LENGTH - 1 ? next : current, direct, (l + 1) % STEP_LENGTH, rows, columns,
                       a[(l + 1) % 2], b[(l + 1) % 2]);
        if (!multiplies_first)
            outer_product(a[l % 2], b[l % 2], sums);
    }
}

/* The last step has nothing to prefetch. Its loop is not unrolled, which halves the code and its build
 * time, unless it indexes the registers of a direct operand. */
#if DIRECT
#define FOR_LAST_STEP FOR_UNROLLED
#else
#define FOR_LAST_STEP FOR_NO_UNROLL
#endif
INLINE void multiply_last(local const acc_t *current, const acc_t *direct, thread_map rows,
                          thread_map columns, acc_t a[2][ITEM_M], acc_t b[2][ITEM_N],
                          acc_t sums[ITEM_N][ITEM_M])
{
    FOR_LAST_STEP (int l = 0; l < STEP_LENGTH; l += 2) {
        load_fragments(current, direct, l + 1, rows, columns, a[1], b[1]);
        outer_product(a[0], b[0], sums);
        load_fragments(current, direct, (l + 2) & (STEP_LENGTH - 1), rows, columns, a[0], b[0]);
        outer_product(a[1], b[1], sums);
    }
}

INLINE void multiply_panels(panel a, panel b, const work_unit *unit, thread_map rows, thread_map columns,
                            local acc_t *buffers, acc_t sums[ITEM_N][ITEM_M])
{
    prefetch_registers prefetched;
    direct_registers direct;
    acc_t a_fragments[2][ITEM_M], b_fragments[2][ITEM_N];
    prefetch_step(advance_panel(a, unit->steps - 1), advance_panel(b, unit->steps - 1), rows, columns,
                  unit->last_depth, &prefetched);
    store_step(a, b, &prefetched, buffers, direct);
    barrier(CLK_LOCAL_MEM_FENCE);
    load_fragments(buffers, direct, 0, rows, columns, a_fragments[0], b_fragments[0]);

    int current = 0;
    FOR_NO_UNROLL (index_t left = unit->steps - 1; left > 0; left--) {
        int next = (BUFFERS - 1) * BUFFER_ELEMENTS - current;
        prefetch_step(a, b, rows, columns, TILE_K, &prefetched);
        multiply_and_refill(a, b, &prefetched, buffers + current, buffers + next, direct, rows, columns,
                            a_fragments, b_fragments, sums);
        a = advance_panel(a, 1);
        b = advance_panel(b, 1);
        current = next;
    }
    multiply_last(buffers + current, direct, rows, columns, a_fragments, b_fragments, sums);
}

#endif

#if OMIT_SIZE
#define REQUIRED_SIZE
#else
#define REQUIRED_SIZE __attribute__((reqd_work_group_size(THREADS, 1, 1)))
#endif

kernel REQUIRED_SIZE void gemm(GEMM_PARAMETERS(tb_gemm_schedule))
{
    local acc_t buffers[LOCAL_ELEMENTS] __attribute__((aligned(MAX_VECTOR_BYTES)));
    const work_unit unit = locate_work_unit(&operands, &schedule, get_group_id(0));
    thread_map rows, columns;
    map_work_item(&rows, &columns);

    gather_plan a_plan, b_plan;
    panel a_rows = a_panel(a, table, &operands, &unit), b_columns = b_panel(b, table, &operands, &unit);
    a_rows = plan_gather(a_rows, a, &operands, &unit, A_LOAD, A_LOADED(a_rows, rows), &a_plan);
    b_columns = plan_gather(b_columns, b, &operands, &unit, B_LOAD, B_LOADED(b_columns, columns), &b_plan);
    acc_t sums[ITEM_N][ITEM_M] = {{0}};
    multiply_panels(a_rows, b_columns, &unit, rows, columns, buffers, sums);

    const output out = tile_output(EPILOGUE_BUFFERS, &operands, &unit);
    store_work_unit(&out, &schedule, &unit, scratch, control, (local uint *)buffers, rows, columns, sums);
}
