/* A work-item's tile of target positions, and the patch of the source that it needs.
 *
 * A tile's positions lie one dilation apart, so that neighbours share source elements whatever the dilation.
 * Along each axis, element i of the patch meets position t of the tile at this tap of the window:
 *
 *     tap = i SPACING - t STRIDE - LAG
 *
 * The host derives these from the layer (src/ops/conv/direct.c):
 *
 *   WINDOW_H, WINDOW_W          the taps that are applied at once: the whole filter, or part of one row
 *   STRIDE_H, STRIDE_W          the layer's stride, or 1 in the data pass
 *   SPACING_H, SPACING_W        1, or the layer's stride in the data pass
 *   LAG_H, LAG_W                how much too early the patch starts, so that it starts on an aligned element
 *   GROUPS_AT_ONCE              the groups of a work-item
 *   SOURCES, TARGETS            its channels in each of them
 *   SOURCE_VECTOR, TARGET_VECTOR   the elements in one access, along the layout's fastest axis */
#ifndef TB_CL_CONV_DIRECT_TILE_H
#define TB_CL_CONV_DIRECT_TILE_H

#include "common/vector_access.h"
#include "conv/direct/tensors.h"

#if TILE_H < 1 || TILE_W < 1
#error "TILE_H and TILE_W must be positive"
#elif !DIVIDES(SPACING_H, TILE_H) || !DIVIDES(SPACING_W, TILE_W)
#error "in the data pass, TILE_H and TILE_W must be multiples of the stride"
#elif !IS_POWER_OF_TWO(GROUP_SIZE)
#error "GROUP_SIZE must be a power of two"
#elif !IS_POWER_OF_TWO(BLOCK)
#error "BLOCK must be a power of two"
#elif !IS_POWER_OF_TWO(CHUNK) || CHUNK < BLOCK
#error "CHUNK must be a power of two, and at least BLOCK"
#elif !IS_FLAG(UNROLL_ROWS)
#error "UNROLL_ROWS must be 0 or 1"
#endif

#define WINDOW_TAPS (WINDOW_H * WINDOW_W)
#define SOURCE_CHANNELS (GROUPS_AT_ONCE * SOURCES)
#define TARGET_CHANNELS (GROUPS_AT_ONCE * TARGETS)

#define SPAN(axis) (((TILE_##axis - 1) * STRIDE_##axis + LAG_##axis + WINDOW_##axis - 1) / SPACING_##axis + 1)
#define PATCH_H SPAN(H)
#define PATCH_W (CHANNELS_LAST ? SPAN(W) : CEIL_DIV(SPAN(W), SOURCE_VECTOR) * SOURCE_VECTOR)

/* The element of the patch that a tap joins to a position of the tile, or -1 if it falls between two. */
#define PATCH_INDEX(axis, position, tap)                                                                     \
    patch_index((position)*STRIDE_##axis + (tap) + LAG_##axis, SPACING_##axis)

#define WINDOW_ROW(patch_row, tile_row) ((patch_row)*SPACING_H - (tile_row)*STRIDE_H - LAG_H)

INLINE int patch_index(const int distance, const int spacing)
{
    return distance % spacing ? -1 : distance / spacing;
}

/* The elements of one row of a tile or patch are numbered as they lie in memory. */
typedef struct {
    int width, channels;
} row_shape;

#define PATCH_ROW ((row_shape){PATCH_W, SOURCE_CHANNELS})
#define TILE_ROW ((row_shape){TILE_W, TARGET_CHANNELS})
#define PATCH_ROW_VECTORS (PATCH_W * SOURCE_CHANNELS / SOURCE_VECTOR)
#define TILE_ROW_ELEMENTS (TILE_W * TARGET_CHANNELS)

INLINE int element_at(const row_shape row, int x, int channel)
{
    return CHANNELS_LAST ? x * row.channels + channel : channel * row.width + x;
}

INLINE int column_of(const row_shape row, int element)
{
    return CHANNELS_LAST ? element / row.channels : element % row.width;
}

INLINE int channel_of(const row_shape row, int element)
{
    return CHANNELS_LAST ? element % row.channels : element / row.width;
}

/* NVIDIA's compiler would otherwise add a tensor's offset again, in 64 bits, for each access. */
INLINE global const element_t *in_register(global const element_t *start)
{
#if PTX_ARCH
    __asm__("mov.b64 %0, %0;" : "+l"(start));
#endif
    return start;
}

/* Where a tile or a patch lies in its tensor. */
typedef struct {
    coordinates first, strides;
    index_t offset, height, width, step_y, step_x;
} region;

/* An empty region has no element inside the tensor. */
INLINE region open_region(const tb_conv_operands *conv, coordinates first, const int is_source,
                          const int vector, int is_empty)
{
    const tb_direct_axis rows = axis_of(conv, ROWS), columns = axis_of(conv, COLUMNS);
    coordinates strides = is_source ? source_strides(conv) : target_strides(conv);
    /* What vector accesses imply becomes a constant. */
    const int is_dense = vector > 1 && !CHANNELS_LAST;
    strides.x = is_dense ? 1 : strides.x;
    strides.channel = vector > 1 && CHANNELS_LAST ? 1 : strides.channel;
    index_t height = is_source ? rows.source_length : rows.target_length;
    return (region){first,
                    strides,
                    offset_of(first, strides),
                    is_empty ? 0 : height,
                    is_source ? columns.source_length : columns.target_length,
                    rows.dilation,
                    is_dense ? 1 : columns.dilation};
}

INLINE int is_in_tensor(const region *r, const row_shape row, int y, int element)
{
    return (r->first.y + y * r->step_y < r->height) &
           (r->first.x + column_of(row, element) * r->step_x < r->width);
}

INLINE index_t element_offset(const region *r, const row_shape row, int y, int element)
{
    return r->offset + y * (r->step_y * r->strides.y) + column_of(row, element) * (r->step_x * r->strides.x) +
           channel_of(row, element) * r->strides.channel;
}

INLINE index_t patch_start(tb_direct_axis axis, index_t position, index_t tap, const int spacing,
                           const int lag)
{
    return position / spacing * (index_t)axis.stride + tap * (index_t)axis.dilation +
           ((int)axis.start - lag) / spacing;
}

/* The patch of a tile, for one window of the filter, from one source channel of the group on. */
INLINE region open_patch(const tb_conv_operands *conv, const tb_direct_schedule *s, coordinates tile,
                         index_t window, index_t source, int is_empty)
{
    coordinates at = tile;
    at.channel = GROUPS_AT_ONCE > 1 ? tile.channel / TARGETS : first_source(conv, tile.channel) + source;
    at.x = patch_start(axis_of(conv, COLUMNS), tile.x, pop_coordinate(&window, s->columns.windows) * WINDOW_W,
                       SPACING_W, LAG_W);
    at.y = patch_start(axis_of(conv, ROWS), tile.y, pop_coordinate(&window, s->rows.windows) * WINDOW_H,
                       SPACING_H, LAG_H);
    at.z = VOLUME ? patch_start(axis_of(conv, DEPTH), tile.z, window, 1, 0) : 0;
    is_empty |= VOLUME && at.z >= (index_t)axis_of(conv, DEPTH).source_length;
    return open_region(conv, at, true, SOURCE_VECTOR, is_empty);
}

/* A patch is kept as it was loaded, in which two 16-bit elements share a register. */
#define IN_PAIRS (ELEMENT_BYTES == 2 && SOURCE_VECTOR > 1)
#if IN_PAIRS
typedef uint patch_word;
#else
typedef element_t patch_word;
#endif
#define VECTOR_WORDS (IN_PAIRS ? SOURCE_VECTOR / 2 : SOURCE_VECTOR)
#define PATCH_ROW_WORDS (PATCH_ROW_VECTORS * VECTOR_WORDS)

/* A row of the patch is requested so many rows before its use. The first ones thus arrive with the weights.
 */
#define EARLY_BYTES 128
#define EARLY_ROWS (EARLY_BYTES / (PATCH_ROW_VECTORS * MAX(SOURCE_VECTOR * ELEMENT_BYTES, 4)))

INLINE void load_patch_row(global const element_t *source, const region *patch, int y,
                           patch_word row[PATCH_ROW_WORDS])
{
    FOR_UNROLLED (int i = 0; i < PATCH_ROW_WORDS; i++)
        row[i] = 0;
    FOR_UNROLLED (int i = 0; i < PATCH_ROW_VECTORS; i++) {
        global const element_t *from = source + element_offset(patch, PATCH_ROW, y, i * SOURCE_VECTOR);
        if (is_in_tensor(patch, PATCH_ROW, y, i * SOURCE_VECTOR))
            LOAD_VECTOR(global, patch_word, (global const patch_word *)from, VECTOR_WORDS,
                        row + i * VECTOR_WORDS);
    }
}

/* One element of a word. Given a shift, NVIDIA's assembler keeps it, although its conversion can take either
 * half of a register. */
INLINE acc_t widen_part(patch_word word, const int part)
{
#if IN_PAIRS && PTX_ARCH && PRECISION == 16
    ushort halves[2];
    __asm__("mov.b32 {%0, %1}, %2;" : "=h"(halves[0]), "=h"(halves[1]) : "r"(word));
    return widen(halves[part]);
#elif IN_PAIRS
    return widen(part ? as_ushort2(word).y : as_ushort2(word).x);
#else
    return widen(word);
#endif
}

INLINE void widen_patch_row(const patch_word row[PATCH_ROW_WORDS], acc_t values[PATCH_W][SOURCE_CHANNELS])
{
    FOR_UNROLLED (int i = 0; i < PATCH_W * SOURCE_CHANNELS; i++)
        values[column_of(PATCH_ROW, i)][channel_of(PATCH_ROW, i)] = widen_part(row[i >> IN_PAIRS], i % 2);
}

/* The source channel of a work-item that goes with one of its target channels. */
INLINE int source_channel(int target, int source)
{
    return target / TARGETS * SOURCES + source;
}

#endif
