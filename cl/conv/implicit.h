/* Convolution as an implicit GEMM: this header, included first, turns a GEMM kernel into one. It gives the
 * macros of the GEMM that conv/roles.h lists, and tells where each element of its operands lies. No matrix
 * of columns is ever stored. Each group is one product of the batch.
 *
 * An index along m, n or k stands for a position or for a tap and a channel, and is turned into a *point*: an
 * offset, and a coordinate on each spatial axis. An element's two points add up to its place. In the tensor
 * through which the filter slides, the *source*, that place may be in the padding.
 *
 * The data pass runs over the image's positions. With a stride, those that have one remainder form a *phase*,
 * and only some of the taps reach them. Each phase of each group is a product, with a k of its own:
 *
 *     stride 2, 3 taps, no padding:    image position   0    1    2    3    4
 *                                      phase            0    1    0    1    0
 *                                      taps             0,2  1    0,2  1    0,2 */
#ifndef TB_CL_CONV_IMPLICIT_H
#define TB_CL_CONV_IMPLICIT_H

#include "conv/common.h"
#include "conv/roles.h"

#define A_TENSOR TB_A_TENSOR(PASS, CHANNELS_LAST)
#define B_TENSOR TB_B_TENSOR(PASS, CHANNELS_LAST)
#define TENSOR_OF(operand) ((operand) == OPERAND_A ? A_TENSOR : B_TENSOR)
#define IS_SOURCE(operand) (TENSOR_OF(operand) == TB_SOURCE_TENSOR(PASS))

/* Whether an input is a plain matrix, which operands.a or operands.b describes in full. */
#define IS_MATRIX(operand) (!IS_SOURCE(operand) && (IS_FORWARD || (IS_WEIGHTS_PASS && CHANNELS_LAST)))

#define ALIGNMENT_OF(tensor)                                                                                 \
    TB_OPERAND_ALIGNMENT(tensor, PASS, CHANNELS_LAST, TYPE_BYTES(PRECISION), ALIGN_IMAGE, ALIGN_WEIGHTS,     \
                         ALIGN_OUTPUT, ALIGN_CHANNELS, ALIGN_FILTERS)

/* The fields of the GEMM's problem. */
#define TRANS_A TB_TRANSPOSES_A(PASS, CHANNELS_LAST)
#define TRANS_B TB_TRANSPOSES_B(PASS, CHANNELS_LAST)
#define ALIGN_A ALIGNMENT_OF(A_TENSOR)
#define ALIGN_B ALIGNMENT_OF(B_TENSOR)
#define ALIGN_C ALIGNMENT_OF(TB_C_TENSOR(PASS))
#define FP32_OUT 0
#define FAST_SUMS 0
#define LISTED 0
#if BIAS && !CHANNELS_LAST
#undef BIAS
#define BIAS 2
#endif

/* A program that serves only 1x1 layers with channels last, without stride, padding or gaps, may define this.
 */
#ifndef POINTWISE
#define POINTWISE 0
#endif

/* These make the headers in gemm/ call the functions below. */
#define GATHERS_INPUTS 1
#define K_VARIES (IS_DATA_PASS && !POINTWISE)
#define C_IS_MAPPED (K_VARIES || (IS_FORWARD && !CHANNELS_LAST))
#if OMITS_BUFFERS
#define HAS_RESIDUAL_BUFFER RESIDUAL
#else
#define HAS_RESIDUAL_BUFFER IS_FORWARD
#endif

#if IS_WEIGHTS_PASS
#define GEMM_PARAMETERS(schedule_type) NAMED_CONV_PARAMETERS(a, c, b, schedule_type)
#elif IS_FORWARD && CHANNELS_LAST
#define GEMM_PARAMETERS(schedule_type) NAMED_CONV_PARAMETERS(b, a, c, schedule_type)
#elif IS_FORWARD
#define GEMM_PARAMETERS(schedule_type) NAMED_CONV_PARAMETERS(a, b, c, schedule_type)
#elif CHANNELS_LAST
#define GEMM_PARAMETERS(schedule_type) NAMED_CONV_PARAMETERS(c, a, b, schedule_type)
#else
#define GEMM_PARAMETERS(schedule_type) NAMED_CONV_PARAMETERS(c, b, a, schedule_type)
#endif

#include "gemm/common.h"

/* A GEMM kernel's `operands` are the first member of the convolution's, which conv_of() finds again. */
#define operands (conv.gemm)

INLINE const tb_conv_operands *conv_of(const tb_gemm_operands *o)
{
    return (const tb_conv_operands *)o;
}

/* A product of the batch. */
typedef struct {
    const tb_conv_operands *conv;
    index_t group, phase[3];
} conv_product;

INLINE conv_product find_product(const tb_gemm_operands *o, index_t product)
{
    conv_product p = {conv_of(o), product, {0}};
    FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--) {
        const index_t phases = IS_DATA_PASS ? min(p.conv->axes[a].stride.value, p.conv->axes[a].input) : 1;
        p.phase[a] = p.group % phases;
        p.group /= phases;
    }
    return p;
}

/* How a product's taps run along an axis: tap t meets the source `start + t step` from a position's own
 * place, and is the weights' tap `first + t period`. Negative numbers wrap round. */
typedef struct {
    tb_divisor count;
    index_t start, step, first, period;
} tap_range;

INLINE tap_range all_taps(const tb_conv_axis *axis, bool flips)
{
    const index_t dilation = axis->dilation, reach = ((index_t)axis->filter - 1) * dilation;
    return (tap_range){axis->taps, (flips ? reach : 0) - (index_t)axis->pad, flips ? -dilation : dilation, 0,
                       1};
}

/* Tap t reaches a phase if t dilation and phase + pad leave the same remainder by the stride. */
INLINE tap_range taps_of_phase(const tb_conv_axis *axis, bool flips, index_t phase)
{
    const index_t filter = axis->filter, dilation = axis->dilation, period = axis->tap_period;
    index_t remainder = phase + (index_t)axis->pad, first = 0, passed = 0;
    const index_t start = divide(&remainder, axis->stride);
    FOR_NO_UNROLL (; first < period; first++) {
        index_t distance = first * dilation;
        passed = divide(&distance, axis->stride);
        if (distance == remainder)
            break;
    }
    const bool has_all = first + ((index_t)axis->taps.value - 1) * period < filter;
    index_t distance = period * dilation;
    return (tap_range){{first == period ? 0 : axis->taps.value - !has_all,
                        has_all ? axis->taps.magic : axis->fewer_taps.magic,
                        has_all ? axis->taps.shift : axis->fewer_taps.shift},
                       start - passed,
                       -divide(&distance, axis->stride),
                       flips ? filter - 1 - first : first,
                       flips ? -period : period};
}

/* All that is needed to find the elements of one product's inputs. */
typedef struct {
    const tb_conv_operands *conv;
    index_t group;
    tap_range taps[3];
} conv_view;

INLINE conv_view open_view(const tb_gemm_operands *o, index_t product)
{
    const conv_product p = find_product(o, product);
    conv_view view = {p.conv, p.group};
    FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--)
        view.taps[a] = IS_DATA_PASS ? taps_of_phase(&p.conv->axes[a], p.conv->flip, p.phase[a])
                                    : all_taps(&p.conv->axes[a], p.conv->flip);
    return view;
}

/* For K_VARIES. */
INLINE index_t product_k(const tb_gemm_operands *o, index_t product)
{
    const conv_view view = open_view(o, product);
    index_t k = view.conv->filters.value;
    FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--)
        k *= (index_t)view.taps[a].count.value;
    return k;
}

/* Where the product's part of an input starts in its buffer. */
INLINE ulong operand_start(const conv_view *view, const int operand)
{
    const tb_gemm_matrix *matrix = operand == OPERAND_A ? &view->conv->gemm.a : &view->conv->gemm.b;
    return matrix->offset + view->group * matrix->stride;
}

typedef struct {
    index_t offset, at[3];
} point;

INLINE index_t source_stride(const tb_conv_axis *axis)
{
    return IS_DATA_PASS ? axis->output_stride : axis->image_stride;
}

INLINE point position_in_source(const conv_view *view, index_t position)
{
    const tb_conv_operands *conv = view->conv;
    point p = {0};
    FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--) {
        const index_t step = IS_DATA_PASS ? 1 : conv->axes[a].stride.value;
        p.at[a] = pop_coordinate(&position, conv->axes[a].positions) * step + view->taps[a].start;
        p.offset += p.at[a] * source_stride(&conv->axes[a]);
    }
    p.offset += position * (index_t)(IS_DATA_PASS ? conv->output_batch : conv->image_batch);
    return p;
}

/* Splits an index that runs over the source's channels and the taps, and returns the channel. The taps are
 * the slower part with channels last. */
INLINE index_t split_depth(const conv_view *view, index_t index, index_t taps[3])
{
    const index_t channel =
        CHANNELS_LAST ? pop_coordinate(&index, IS_DATA_PASS ? view->conv->filters : view->conv->channels) : 0;
    FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--)
        taps[a] = CHANNELS_LAST && a == FIRST_AXIS ? index : pop_coordinate(&index, view->taps[a].count);
    return CHANNELS_LAST ? channel : index;
}

INLINE point tap_in_source(const conv_view *view, index_t index)
{
    const tb_conv_operands *conv = view->conv;
    index_t taps[3];
    point p = {split_depth(view, index, taps) *
               (index_t)(IS_DATA_PASS ? conv->output_channel : conv->image_channel)};
    FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--) {
        p.at[a] = taps[a] * view->taps[a].step;
        p.offset += p.at[a] * source_stride(&conv->axes[a]);
    }
    return p;
}

INLINE index_t filter_taps(const tb_conv_operands *conv)
{
    return (index_t)conv->axes[0].filter * (index_t)conv->axes[1].filter * (index_t)conv->axes[2].filter;
}

/* The data pass's k runs over the filters and the phase's taps. */
INLINE index_t tap_in_weights(const conv_view *view, index_t index)
{
    const index_t channels = view->conv->channels.value;
    index_t taps[3], stride = CHANNELS_LAST ? channels : 1;
    index_t offset = split_depth(view, index, taps) * (channels * filter_taps(view->conv));
    FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--) {
        offset += (view->taps[a].first + taps[a] * view->taps[a].period) * stride;
        stride *= (index_t)view->conv->axes[a].filter;
    }
    return offset;
}

/* The offset of a position in the output, whose pixels are evenly spaced. */
INLINE index_t position_in_output(const tb_conv_operands *conv, index_t position)
{
    if (CHANNELS_LAST)
        return position * (index_t)conv->axes[2].output_stride;
    const index_t pixel = pop_coordinate(&position, conv->pixels);
    return pixel + position * (index_t)conv->output_batch;
}

/* The point of a row of op(A) or a column of op(B). */
INLINE point outer_point(const conv_view *view, const int operand, index_t index)
{
    const tb_conv_operands *conv = view->conv;
    if (IS_SOURCE(operand))
        return IS_WEIGHTS_PASS ? tap_in_source(view, index) : position_in_source(view, index);
    if (IS_WEIGHTS_PASS)
        return (point){index * (CHANNELS_LAST ? 1 : (index_t)conv->output_channel)};
    return (point){index * (IS_FORWARD ? (index_t)conv->gemm.k : CHANNELS_LAST ? 1 : filter_taps(conv))};
}

/* The point of an index along k. */
INLINE point inner_point(const conv_view *view, const int operand, index_t index)
{
    if (IS_SOURCE(operand))
        return IS_WEIGHTS_PASS ? position_in_source(view, index) : tap_in_source(view, index);
    if (IS_WEIGHTS_PASS)
        return (point){position_in_output(view->conv, index)};
    return (point){IS_FORWARD ? index : tap_in_weights(view, index)};
}

/* False for an element in the padding, which counts as 0. */
INLINE bool is_in_source(const conv_view *view, const int operand, point outer, point inner)
{
    bool is_in = true;
    FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--) {
        const tb_conv_axis *axis = &view->conv->axes[a];
        is_in &= outer.at[a] + inner.at[a] < (index_t)(IS_DATA_PASS ? axis->output : axis->input);
    }
    return !IS_SOURCE(operand) || is_in;
}

/* For C_IS_MAPPED: C from a tile's corner on, where its positions are not evenly spaced. */
typedef struct {
    conv_product product;
    index_t position, channel;
} c_map;

INLINE c_map open_c_map(const tb_gemm_operands *o, index_t product, index_t row, index_t column)
{
    return (c_map){find_product(o, product), CHANNELS_LAST ? column : row, CHANNELS_LAST ? row : column};
}

INLINE index_t c_map_group(const c_map *map)
{
    return map->product.group;
}

INLINE point position_in_image(const c_map *map, index_t i, index_t j)
{
    const tb_conv_operands *conv = map->product.conv;
    index_t position = map->position + (CHANNELS_LAST ? j : i);
    point p = {0};
    FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--) {
        const tb_conv_axis *axis = &conv->axes[a];
        p.at[a] =
            pop_coordinate(&position, axis->positions) * (index_t)axis->stride.value + map->product.phase[a];
        p.offset += p.at[a] * (index_t)axis->image_stride;
    }
    p.offset += position * (index_t)conv->image_batch;
    return p;
}

/* The offset of C(i, j) from the start of its group. */
INLINE index_t mapped_offset(const c_map *map, index_t i, index_t j)
{
    const tb_conv_operands *conv = map->product.conv;
    const index_t channel = map->channel + (CHANNELS_LAST ? i : j);
    if (IS_DATA_PASS)
        return position_in_image(map, i, j).offset + channel * (index_t)conv->image_channel;
    return position_in_output(conv, map->position + i) + channel * (index_t)conv->output_channel;
}

/* Every phase has as many positions as the first, so the last of them may lie beyond the image. */
INLINE bool is_mapped(const c_map *map, index_t i, index_t j)
{
    const point p = position_in_image(map, i, j);
    bool is_in = true;
    FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--)
        is_in &= p.at[a] < (index_t)map->product.conv->axes[a].input;
    return !IS_DATA_PASS || is_in;
}

/* For HAS_RESIDUAL_BUFFER. */
INLINE ulong residual_start(const tb_gemm_operands *o)
{
    return conv_of(o)->residual_offset;
}

#endif
