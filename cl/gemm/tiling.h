/* How the GPU families divide their work. src/ops/gemm/tiling.c makes the schedule.
 *
 * C is cut into tiles of TILE_M x TILE_N, and k into steps of TILE_K. Tiles are numbered in bands of tile
 * rows (a threadblock swizzle), so that those that run together share their parts of A and B in the cache:
 *
 *     0  2  4  6      band = 2
 *     1  3  5  7
 *     8  9 10 11
 *
 * Neighbours then read the same columns of B, and a GPU merges their requests. If a tile is taller than it
 * is wide, the diagram is transposed, so that neighbours share the larger operand.
 *
 * With TRIANGLE, only the tiles that meet C's triangle are numbered. With BLOCK_TRIANGLE, each tile has its
 * own range of k, and those with the longest come first.
 *
 * Each of the first `whole_tiles` tiles is one work unit. The others are too few to fill the device, so
 * each is split along k into `slices` work units, whose sums split_k.h adds. */
#ifndef TB_CL_GEMM_TILING_H
#define TB_CL_GEMM_TILING_H

#include "gemm/common.h"
#include "gemm/triangle.h"

#define A_IS_TRIANGULAR (BLOCK_TRIANGLE == TB_LOWER_A || BLOCK_TRIANGLE == TB_UPPER_A)
#define K_ENDS_AT_DIAGONAL (BLOCK_TRIANGLE == TB_LOWER_A || BLOCK_TRIANGLE == TB_UPPER_B)

typedef struct {
    index_t product, row, column; /* the tile's corner */
    bool is_slice;
    uint split_tile, slice; /* the tile's index among the split tiles, and the slice's in the tile */
    index_t k, steps;       /* its first k, and its number of steps, which is at least 1 */
    uint last_depth;        /* the length of its last step: up to TILE_K, and 0 only if it has no k */
} work_unit;

/* A band first has the tiles at the places that all of its lines have, in the usual order. The rest, along
 * the diagonal, follows line by line. */
INLINE void locate_in_triangle(const tb_gemm_schedule *s, uint tile, work_unit *unit)
{
    const tb_tile_triangle t =
        tb_tile_triangle_of(TRIANGLE == TB_LOWER_C, TILE_M, TILE_N, s->tiles_m, s->tiles_n);
    const uint band = s->band.value;
    uint line = 0, place;
    FOR_NO_UNROLL (uint leap = band << (31 - clz(t.lines)); leap >= band; leap /= 2)
        if (line + leap < t.lines && tb_tiles_before_line(t, line + leap) <= tile)
            line += leap;
    tile -= tb_tiles_before_line(t, line);
    const uint width = min(band, t.lines - line);
    const uint shared = tb_line_tiles(t, t.grows ? line : line + width - 1);
    if (tile < width * shared) {
        line += tile % width;
        place = tile / width;
    } else {
        FOR_NO_UNROLL (place = tile - (width - 1) * shared; place >= tb_line_tiles(t, line); line++)
            place -= tb_line_tiles(t, line) - shared;
    }
    place = t.grows ? place : t.length - 1 - place;
    unit->row = (t.are_rows ? line : place) * TILE_M;
    unit->column = (t.are_rows ? place : line) * TILE_N;
}

/* The host's has_bands_of_rows() mirrors `is_tall`. */
INLINE void locate_tile(const tb_gemm_schedule *s, index_t tile, work_unit *unit)
{
    unit->product = divide(&tile, s->product_tiles);
    if (TRIANGLE) {
        locate_in_triangle(s, tile, unit);
        return;
    }
    const bool is_tall = BLOCK_TRIANGLE ? !A_IS_TRIANGULAR : TILE_M > TILE_N;
    const index_t lines = is_tall ? s->tiles_n : s->tiles_m, band = s->band.value;
    const index_t first = divide(&tile, s->band_tiles) * band;
    const index_t place = divide(&tile, first + band <= lines ? s->band : s->last_band);
    const index_t line = K_ENDS_AT_DIAGONAL ? lines - 1 - (first + tile) : first + tile;
    unit->row = (is_tall ? place : line) * TILE_M;
    unit->column = (is_tall ? line : place) * TILE_N;
}

/* Gives a located unit its equal share of its tile's k, which runs from `first` to `end`. A unit without any
 * has one empty step at the end of k, where TMA reads zeros. */
INLINE void share_k(const tb_gemm_operands *o, const tb_gemm_schedule *s, index_t first, index_t end,
                    work_unit *unit)
{
    unit->k = first;
    if (unit->is_slice) {
        const index_t share = CEIL_DIV(end - unit->k, (index_t)s->slices * TILE_K) * TILE_K;
        unit->k = min(unit->k + unit->slice * share, end);
        end = min(unit->k + share, end);
    }
    unit->steps = max(CEIL_DIV(end - unit->k, TILE_K), (index_t)1);
    unit->last_depth = end - unit->k - (unit->steps - 1) * TILE_K;
    unit->k = unit->last_depth ? unit->k : CEIL_DIV((index_t)o->k, TILE_K) * TILE_K;
}

INLINE void narrow_k(const tb_gemm_operands *o, const tb_gemm_schedule *s, work_unit *unit)
{
    const index_t block =
        (A_IS_TRIANGULAR ? unit->row : unit->column) / TB_TRIANGLE_BLOCK * TB_TRIANGLE_BLOCK;
    const index_t end = K_ENDS_AT_DIAGONAL ? min(block + TB_TRIANGLE_BLOCK, (index_t)o->k) : o->k;
    share_k(o, s, K_ENDS_AT_DIAGONAL ? 0 : min(block, end), end, unit);
}

INLINE work_unit locate_work_unit(const tb_gemm_operands *o, const tb_gemm_schedule *s, index_t id)
{
    work_unit unit = {.is_slice = id >= (index_t)s->whole_tiles, .steps = s->steps};
    if (unit.is_slice) {
        uint rank = id - (index_t)s->whole_tiles;
        unit.slice = rank / (uint)s->split_tiles;
        unit.split_tile = rank - unit.slice * (uint)s->split_tiles;
        id = (index_t)s->whole_tiles + unit.split_tile;
        index_t first_step = unit.slice * (index_t)s->steps_per_slice;
        unit.k = first_step * TILE_K;
        unit.steps = min((index_t)s->steps_per_slice, unit.steps - first_step);
    }
    unit.last_depth = min((index_t)TILE_K, (index_t)o->k - unit.k - (unit.steps - 1) * TILE_K);
    locate_tile(s, id, &unit);
    if (BLOCK_TRIANGLE)
        narrow_k(o, s, &unit);
#if K_VARIES
    share_k(o, s, 0, product_k(o, unit.product), &unit);
#endif
    return unit;
}

#endif
