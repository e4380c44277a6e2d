/* The epilogue of hopper.cl. A warp has 16 columns of the tile. With g = lane / 4 and q = lane % 4,
 *
 *     sums[4 block + 2 h + e]   is row 8 block + 2 q + e of the warp's column 8 h + g.
 *
 * For a complex type it is part e of row 4 block + q. Where A has blocks, a warp has 16 rows instead.
 *
 * All work-groups finish a tile at the same time, and the L2 cache takes 2 us to absorb their results. So
 * 16-bit results are kept in registers and stored during the next tile's first steps, a box of 64 rows at
 * a time, through a staging buffer in local memory and TMA. So are the 32-bit results of 8-bit products.
 * Others are stored at once, with four lanes filling each 32-byte sector. */
#ifndef TB_CL_GEMM_HOPPER_EPILOGUE_H
#define TB_CL_GEMM_HOPPER_EPILOGUE_H

#include "gemm/hopper/tensor_maps.h"
#include "gemm/split_k.h"

#define SUM_COUNT (WGMMA_N / 2)
#define C_BOX_ROWS (LINE_BYTES / C_BYTES)
#define C_UNITS (C_BYTES / AB_BYTES) /* every tensor map counts in the inputs' elements */
#define WARP_COLUMNS 16
#define STAGING_BYTES (WARP_COLUMNS * LINE_BYTES)

/* 8-bit products are over so soon that their 32-bit results must take the pipeline too. It holds 128 rows. */
#define PIPELINES_32_BIT (IS_8_BIT && C_BYTES == 4 && ALIGN_C == 16 && TILE_M % 128 == 0)
#define PIPELINES_16_BIT (C_BYTES == 2 && !HAS_BLOCKS)
#define PIPELINES_STORES (PIPELINES_16_BIT || PIPELINES_32_BIT)
#define PIPELINE_ROWS (PIPELINES_32_BIT ? 128 : TILE_M)
#define BOXES CEIL_DIV(PIPELINE_ROWS, C_BOX_ROWS)
#define BOX_WORDS 16 /* of each lane */
#define STORES_BY_TMA (PIPELINES_STORES && ALIGN_C == 16 && TMA && !C_IS_MAPPED)

/* The line of block weights that a lane gives wgmma as its row 8 h + g. Rows of C are taken in adjacent
 * pairs, which half of the lanes swap to avoid bank conflicts. */
INLINE uint weight_line(int h)
{
    const uint g = (uint)get_local_id(0) % 32 / 4;
    return (uint)get_local_id(0) / 32 * 16 + (WEIGHTS_ARE_A ? 2 * g + (h ^ g / 4) : 8 * h + g);
}

/* The row and the column within the tile of sums[s], for even s. */
INLINE uint sum_row(int s)
{
    if (WEIGHTS_ARE_A)
        return weight_line(0) & ~1;
    return (uint)get_local_id(0) % 4 * (2 / PARTS) + s / 4 * (8 / PARTS);
}

INLINE uint sum_column(int s)
{
    if (WEIGHTS_ARE_A)
        return (uint)get_local_id(0) % 4 * 2 + s / 4 * 8 + s / 2 % 2;
    return (uint)get_local_id(0) / 32 * WARP_COLUMNS + (uint)get_local_id(0) % 32 / 4 + s / 2 % 2 * 8;
}

/* Rows beyond C's last are stored too. A test for each pair would take longer to compile than all of this. */
INLINE void store_partials(const output *out, global acc_t *partials, const wgmma_acc *sums)
{
    FOR_UNROLLED (int first = 0; first < 4; first += 2) {
        global uint2 *to = (global uint2 *)(partials + (sum_row(0) + sum_column(first) * TILE_M));
        if (sum_column(first) < out->columns)
            FOR_UNROLLED (int s = first; s < SUM_COUNT; s += 4)
                to[s / 4 * 4 * (WEIGHTS_ARE_A ? TILE_M : 1)] =
                    (uint2)(as_uint(sums[s]), as_uint(sums[s + 1]));
    }
}

/* The bias is loaded before the main loop, which hides the latency. For a bias per row, each lane holds
 * two adjacent values of every 64, and the others get them by shuffles. For a bias per column, a lane
 * holds the values of its own two columns. */
#define BIAS_PAIRS (BIAS_PER_ROW ? BOXES : 1)

INLINE void fetch_bias(const output *out, uint bias_pairs[BIAS_PAIRS])
{
#if BIAS && PIPELINES_16_BIT
    FOR_UNROLLED (int w = 0; w < BIAS_PAIRS; w++) {
        uint first = BIAS_PER_ROW ? w * C_BOX_ROWS + (uint)get_local_id(0) % 32 * 2 : sum_column(0);
        uint second = first + (BIAS_PER_ROW ? 1 : 8), last = (BIAS_PER_ROW ? out->rows : out->columns) - 1;
        bias_pairs[w] = out->bias[min(first, last)] | (uint)out->bias[min(second, last)] << 16;
    }
#endif
}

#if PIPELINES_16_BIT

INLINE uint narrow_pair(float low, float high)
{
    uint pair;
    CVT_PAIR(TYPE_PTX_NAME(C_TYPE), pair, low, high);
    return pair;
}

/* Adds the bias to one block's four sums, applies the activation, and packs them as two 16-bit pairs. */
INLINE void apply_epilogue_to_block(const uint bias_pairs[BIAS_PAIRS], const int block, const float *scaled,
                                    uint *pairs)
{
    float values[4] = {scaled[0], scaled[1], scaled[2], scaled[3]};
    if (BIAS) {
        uint bias_pair = BIAS_PER_ROW
                             ? shuffle_from(bias_pairs[block / 8], block % 8 * 4 + get_local_id(0) % 4)
                             : bias_pairs[0];
        float low = widen_c((c_t)bias_pair), high = widen_c((c_t)(bias_pair >> 16));
        FOR_UNROLLED (int e = 0; e < 4; e++)
            values[e] += (BIAS_PER_ROW ? e % 2 : e / 2) ? high : low;
    }
    pairs[0] = narrow_pair(activate(values[0]), activate(values[1]));
    pairs[1] = narrow_pair(activate(values[2]), activate(values[3]));
}

#endif

/* A warp's staging buffers, and C's tensor map. */
typedef struct {
    local uchar *staging;
    global const uint4 *map;
} store_target;

/* A warp's finished results, which are kept in registers and stored one box at a time. */
typedef struct {
    store_target target;
    uint next_buffer; /* the staging buffer to use next */
    uint boxes_stored;
    uint row, column, batch_coordinate; /* the tile's coordinates, for TMA */
    output out;                         /* the same tile, for ordinary stores */
    uint pairs[PIPELINES_32_BIT ? BOXES * BOX_WORDS : SUM_COUNT / 2];
} store_pipeline;

#if PIPELINES_16_BIT

/* sums += beta C. A position outside C is clamped, which needs no branch, and its result is never stored. */
INLINE void add_c(const output *out, float *sums)
{
    const int width = MIN(2, C_VECTOR);
    global const c_t *columns[2];
    FOR_UNROLLED (int h = 0; h < 2; h++) {
        const index_t column = min((index_t)sum_column(2 * h), out->columns - 1);
        columns[h] = out->old + (!C_IS_MAPPED || is_inside(out, 0, column) ? offset_in_c(out, 0, column) : 0);
    }
    const uint first_row = sum_row(0), last_row = (uint)out->rows - width;
    FOR_UNROLLED (int s = 0; s < SUM_COUNT; s += width) {
        global const c_t *from = columns[s / 2 % 2] + min(first_row + (s / 4 * 8 + s % 2), last_row);
        const uint old = width == 2 ? *(global const uint *)from : *from;
        sums[s] = fma(out->beta, widen_c((c_t)old), sums[s]);
        if (width == 2)
            sums[s + 1] = fma(out->beta, widen_c((c_t)(old >> 16)), sums[s + 1]);
    }
}

/* Applies the epilogue to a tile, and leaves the results in the pipeline, which must be empty. */
INLINE void fill_store_pipeline(store_pipeline *stores, const output *out, const work_unit *unit,
                                uint batch_coordinate, const uint *bias_pairs, const wgmma_acc *sums)
{
    float values[SUM_COUNT];
    FOR_UNROLLED (int s = 0; s < SUM_COUNT; s++)
        values[s] = apply_alpha(out, sum_row(s) + s % 2, sum_column(s), sums[s]);
    if (!is_zero_value(out->beta))
        add_c(out, values);
    FOR_UNROLLED (int s = 0; s < SUM_COUNT; s += 4)
        apply_epilogue_to_block(bias_pairs, s / 4, values + s, stores->pairs + s / 2);
    stores->boxes_stored = shuffle_from(sum_column(0), 0) < out->columns ? 0 : BOXES;
    stores->row = unit->row;
    stores->column = unit->column;
    stores->batch_coordinate = batch_coordinate;
    stores->out = *out;
}

#endif

/* Where beta is known to be 0, the epilogue has far fewer instructions. */
INLINE output without_beta(output out)
{
    out.beta = 0;
    return out;
}

/* The offset of a column's 16-byte chunk in a staging buffer, with the 128-byte swizzle. */
INLINE uint staging_offset(uint column, uint chunk)
{
    return column * LINE_BYTES + (chunk ^ column % 8) * 16;
}

INLINE void write_staging(const uint *pairs, const int rows, local uchar *buffer)
{
    const uint lane = get_local_id(0) % 32;
    if (PIPELINES_32_BIT)
        FOR_UNROLLED (int s = 0; s < BOX_WORDS; s += 2)
            *(local uint2 *)(buffer + staging_offset(lane / 4 + s / 2 % 2 * 8, s / 4 * 2 + lane / 2 % 2) +
                             lane % 2 * 8) = (uint2)(pairs[s], pairs[s + 1]);
    else
        FOR_UNROLLED (int chunk = 0; chunk < rows / 8; chunk += 2)
            stmatrix(shared_address(buffer) + staging_offset(lane % 16, chunk + lane / 16),
                     pairs + 2 * chunk);
}

/* Ordinary stores, for what TMA cannot write: half a box, one that is not all in C's triangle, or a
 * misaligned C. Adjacent lanes store adjacent vectors. */
INLINE void store_from_staging(const output *out, uint row, local const uchar *buffer)
{
    const uint first_column = (uint)get_local_id(0) / 32 * WARP_COLUMNS;
    FOR_UNROLLED_BY (4, int taken = 0; taken < WARP_COLUMNS * C_BOX_ROWS; taken += 32 * C_VECTOR) {
        uint at = taken + get_local_id(0) % 32 * C_VECTOR, i = at % C_BOX_ROWS, j = at / C_BOX_ROWS;
        c_t values[C_VECTOR];
        LOAD_VECTOR(local, c_t, (local const c_t *)(buffer + staging_offset(j, i / 8)) + i % 8, C_VECTOR,
                    values);
        if (is_inside(out, row + i, first_column + j))
            store_results(out, row + i, first_column + j,
                          out->c + offset_in_c(out, row + i, first_column + j), C_VECTOR, values);
    }
}

INLINE bool is_empty(const store_pipeline *stores)
{
    return !PIPELINES_STORES || stores->boxes_stored == BOXES;
}

INLINE void store_box(store_pipeline *stores)
{
    const uint row = stores->boxes_stored * C_BOX_ROWS;
    local uchar *buffer = stores->target.staging + stores->next_buffer * STAGING_BYTES;
    if (STORES_BY_TMA && is_warp_leader())
        TMA_STORE_WAIT(SHELVES - 1);
    sync_warp();
    /* Registers cannot be indexed at run time, so each box has its own branch. */
    FOR_UNROLLED (int box = 0; box < BOXES; box++)
        if (box == stores->boxes_stored)
            write_staging(stores->pairs + box * BOX_WORDS, MIN(TILE_M - box * C_BOX_ROWS, C_BOX_ROWS),
                          buffer);
    if (STORES_BY_TMA)
        fence_async_proxy();
    sync_warp();
    if (!STORES_BY_TMA || (TILE_M % C_BOX_ROWS && stores->boxes_stored == BOXES - 1) ||
        !is_all_in_triangle(&stores->out, row, (uint)get_local_id(0) / 32 * WARP_COLUMNS, C_BOX_ROWS,
                            WARP_COLUMNS))
        store_from_staging(&stores->out, row, buffer);
    else if (is_warp_leader())
        tma_store(shared_address(buffer), stores->target.map, (stores->row + row) * C_UNITS,
                  stores->column + sum_column(0), stores->batch_coordinate);
    /* Commit even if nothing was stored. TMA_STORE_WAIT counts groups, and must count one for each buffer. */
    if (STORES_BY_TMA && is_warp_leader())
        tma_store_commit();
    stores->next_buffer = (stores->next_buffer + 1) % SHELVES;
    stores->boxes_stored++;
}

INLINE void drain(store_pipeline *stores)
{
    NO_UNROLL
    while (!is_empty(stores))
        store_box(stores);
}

#if PIPELINES_32_BIT

/* The results for a lane's sums from `first` on. */
INLINE void finish_32_bit(const output *out, const int first, const wgmma_acc *sums, uint *words)
{
    FOR_UNROLLED (int s = first; s < first + BOXES * BOX_WORDS; s += 2) {
        acc_t scaled[] = {sums[s], sums[s + 1]};
        apply_alpha_beta(out, sum_row(s), sum_column(s), 2, scaled);
        FOR_UNROLLED (int e = 0; e < 2; e++)
            words[s - first + e] =
                as_uint(apply_epilogue(out, sum_row(s) + e, sum_column(s), sum_as_value(scaled[e])));
    }
}

/* Stores all but a tile's last 128 rows, and leaves those in the pipeline. */
INLINE void fill_store_pipeline(store_pipeline *stores, const output *out, const work_unit *unit,
                                uint batch_coordinate, const uint *bias_pairs, const wgmma_acc *sums)
{
    const output overwritten = without_beta(*out);
    stores->column = unit->column;
    stores->batch_coordinate = batch_coordinate;
    FOR_UNROLLED (int row = 0; row < TILE_M; row += PIPELINE_ROWS) {
        if (row > 0)
            drain(stores);
        if (is_zero_value(out->beta))
            finish_32_bit(&overwritten, row / 2, sums, stores->pairs);
        else
            finish_32_bit(out, row / 2, sums, stores->pairs);
        stores->boxes_stored = shuffle_from(sum_column(0), 0) < out->columns ? 0 : BOXES;
        stores->row = unit->row + row;
    }
}

#endif

INLINE void store_pairs(const output *out, const wgmma_acc *sums)
{
    FOR_UNROLLED (int first = 0; first < SUM_COUNT; first += 8) {
        acc_t scaled[8 / PARTS];
        FOR_UNROLLED (int e = 0; e < 8; e += PARTS)
#if IS_COMPLEX
            scaled[e / 2] = (acc_t)(sums[first + e], sums[first + e + 1]);
#else
            scaled[e] = sums[first + e];
#endif
        FOR_UNROLLED (int e = 0; e < 8; e += 2)
            apply_alpha_beta(out, sum_row(first + e), sum_column(first + e), 2 / PARTS, scaled + e / PARTS);
        FOR_UNROLLED (int e = 0; e < 8; e += 2)
            store_c_vector(out, sum_row(first + e), sum_column(first + e), 2 / PARTS, scaled + e / PARTS);
    }
}

/* Stores a tile at once, from its registers. */
INLINE void store_32_bit(const output *out, const wgmma_acc *sums)
{
    const output overwritten = without_beta(*out);
    if (HAS_BLOCKS && is_zero_value(out->beta))
        store_pairs(&overwritten, sums);
    else
        store_pairs(out, sums);
}

#endif
