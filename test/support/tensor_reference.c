#include "test/support/tensor_reference.h"

#include "core/elements.h"
#include "test/support/c_complex.h"
#include "test/support/numbers.h"
#include "tuning/util/memory.h"

#include <stdlib.h>
#include <string.h>

/* The header's layouts, written out. */
typedef struct {
    const clblas_conv *conv;
    bool last;
    size_t output[3], taps, pixels, places;
    size_t image_batch, image_channel, image[3], columns_batch, columns_group, ld;
} layout;

static size_t or_packed(size_t given, size_t packed)
{
    return given ? given : packed;
}

static layout layout_of(const clblas_conv *conv)
{
    layout l = {conv, conv->layout == CLBLAS_CHANNELS_LAST, .taps = 1, .pixels = 1, .places = 1};
    size_t channels = conv->groups * conv->channels;
    size_t next = l.last ? or_packed(conv->image_channel_stride, 1) * channels : 1;
    for (size_t a = conv->rank; a-- > 0;) {
        size_t padded = conv->pad_before[a] + conv->input[a] + conv->pad_after[a];
        l.output[a] = (padded - (conv->filter[a] - 1) * conv->dilation[a] - 1) / conv->stride[a] + 1;
        l.taps *= conv->filter[a];
        l.pixels *= l.output[a];
        l.places *= conv->input[a];
        l.image[a] = or_packed(conv->image_strides[a], next);
        next = l.image[a] * conv->input[a];
    }
    l.image_channel = or_packed(conv->image_channel_stride, l.last ? 1 : next);
    l.image_batch = or_packed(conv->image_batch_stride, l.last ? next : l.image_channel * channels);
    l.ld = or_packed(conv->columns_ld, l.last ? l.taps * conv->channels : l.pixels);
    size_t matrix = l.ld * (l.last ? l.pixels : l.taps * conv->channels);
    if (l.last) {
        l.columns_batch = or_packed(conv->columns_batch_stride, matrix);
        l.columns_group = or_packed(conv->columns_group_stride, l.columns_batch * conv->batch);
    } else {
        l.columns_group = or_packed(conv->columns_group_stride, matrix);
        l.columns_batch = or_packed(conv->columns_batch_stride, l.columns_group * conv->groups);
    }
    return l;
}

typedef struct {
    size_t n, g, c;
} plane;

static size_t plane_count(const clblas_conv *conv)
{
    return conv->batch * conv->groups * conv->channels;
}

static plane plane_at(const clblas_conv *conv, size_t i)
{
    return (plane){i / conv->channels / conv->groups, i / conv->channels % conv->groups, i % conv->channels};
}

static size_t image_index(const layout *l, plane p, size_t place)
{
    size_t index = p.n * l->image_batch + (p.g * l->conv->channels + p.c) * l->image_channel;
    for (size_t a = l->conv->rank; a-- > 0; place /= l->conv->input[a])
        index += place % l->conv->input[a] * l->image[a];
    return index;
}

static size_t columns_index(const layout *l, plane p, size_t tap, size_t pixel)
{
    return p.n * l->columns_batch + p.g * l->columns_group +
           (l->last ? pixel * l->ld + tap * l->conv->channels + p.c : (p.c * l->taps + tap) * l->ld + pixel);
}

/* The place of the image that a tap meets at a pixel; false in the padding. */
static bool find_place(const layout *l, size_t tap, size_t pixel, size_t *place)
{
    const clblas_conv *conv = l->conv;
    size_t scale = 1;
    *place = 0;
    tap = conv->flip ? l->taps - 1 - tap : tap;
    for (size_t a = conv->rank; a-- > 0; tap /= conv->filter[a], pixel /= l->output[a]) {
        size_t padded = pixel % l->output[a] * conv->stride[a] + tap % conv->filter[a] * conv->dilation[a];
        if (padded < conv->pad_before[a] || padded >= conv->pad_before[a] + conv->input[a])
            return false;
        *place += (padded - conv->pad_before[a]) * scale;
        scale *= conv->input[a];
    }
    return true;
}

static void im2col(tb_tensor_case *test)
{
    const clblas_im2col_desc *desc = &test->call.desc.im2col;
    layout l = layout_of(desc->conv);
    size_t bytes = test->type->bytes, place;
    const char *image = (char *)test->input.host + desc->image_offset * bytes;
    for (size_t i = 0; i < plane_count(desc->conv); i++)
        for (size_t tap = 0; tap < l.taps; tap++)
            for (size_t pixel = 0; pixel < l.pixels; pixel++) {
                plane p = plane_at(desc->conv, i);
                char *to = (char *)test->expected +
                           (desc->columns_offset + columns_index(&l, p, tap, pixel)) * bytes;
                if (find_place(&l, tap, pixel, &place))
                    memcpy(to, image + image_index(&l, p, place) * bytes, bytes);
                else
                    memset(to, 0, bytes);
            }
}

static void col2im(tb_tensor_case *test)
{
    const clblas_im2col_desc *desc = &test->call.desc.im2col;
    layout l = layout_of(desc->conv);
    for (size_t i = 0; i < plane_count(desc->conv); i++) {
        plane p = plane_at(desc->conv, i);
        double complex *sums = tb_allocate(l.places, sizeof *sums);
        for (size_t tap = 0, place; tap < l.taps; tap++)
            for (size_t pixel = 0; pixel < l.pixels; pixel++)
                if (find_place(&l, tap, pixel, &place))
                    sums[place] += tb_get_c(test->type, test->input.host,
                                            desc->columns_offset + columns_index(&l, p, tap, pixel));
        for (size_t place = 0; place < l.places; place++) {
            size_t at = desc->image_offset + image_index(&l, p, place);
            double complex old = desc->beta != 0 ? desc->beta * tb_get_c(test->type, test->expected, at) : 0;
            tb_put_c(test->type, test->expected, at, old + sums[place]);
        }
        free(sums);
    }
}

/* A convolution's tensors. */
enum { IMAGE, WEIGHTS, OUTPUT };

typedef struct {
    layout l;
    const clblas_conv_desc *desc;
    const tb_type *type;
    const void *hosts[3];
    size_t offsets[3], written;
    double *sums; /* for each element of the tensor that is written, from its offset on */
} conv_pass;

static size_t output_index(const conv_pass *p, size_t n, size_t filter, size_t pixel)
{
    size_t filters = p->l.conv->groups * p->desc->filters;
    return p->l.last ? (n * p->l.pixels + pixel) * filters + filter
                     : (n * filters + filter) * p->l.pixels + pixel;
}

/* Each pass adds the product of two of a term's elements to the third. */
static void add_terms(const conv_pass *p, plane from, size_t tap, size_t pixel, size_t place)
{
    const layout *l = &p->l;
    size_t channels = l->conv->channels, at[3] = {image_index(l, from, place)};
    for (size_t k = from.g * p->desc->filters; k < (from.g + 1) * p->desc->filters; k++) {
        at[WEIGHTS] = k * channels * l->taps + (l->last ? tap * channels + from.c : from.c * l->taps + tap);
        at[OUTPUT] = output_index(p, from.n, k, pixel);
        double term = 1;
        for (size_t t = IMAGE; t <= OUTPUT; t++)
            term *= t == p->written ? 1 : p->type->get(p->hosts[t], p->offsets[t] + at[t]);
        p->sums[at[p->written]] += term;
    }
}

static void finish_element(tb_tensor_case *test, const conv_pass *p, size_t index, size_t channel)
{
    const clblas_conv_desc *desc = p->desc;
    size_t at = p->offsets[p->written] + index;
    double x = p->sums[index];
    x += desc->beta != 0 ? desc->beta * p->type->get(test->expected, at) : 0;
    x += test->call.has_bias ? p->type->get(test->bias.host, desc->bias_offset + channel) : 0;
    x += test->call.has_residual ? p->type->get(test->residual.host, desc->residual_offset + index) : 0;
    p->type->put(test->expected, at, tb_activate(desc->activation, x));
}

static void finish_pass(tb_tensor_case *test, const conv_pass *p)
{
    const layout *l = &p->l;
    size_t channels = l->conv->groups * l->conv->channels, filters = l->conv->groups * p->desc->filters;
    if (p->written == IMAGE)
        for (size_t i = 0; i < plane_count(l->conv) * l->places; i++)
            finish_element(test, p, image_index(l, plane_at(l->conv, i / l->places), i % l->places),
                           i / l->places % channels);
    else if (p->written == WEIGHTS)
        for (size_t i = 0; i < filters * l->conv->channels * l->taps; i++)
            finish_element(test, p, i, 0);
    else
        for (size_t i = 0; i < l->conv->batch * filters * l->pixels; i++)
            finish_element(test, p, i, (l->last ? i : i / l->pixels) % filters);
}

static void convolve(tb_tensor_case *test)
{
    const clblas_conv_desc *desc = &test->call.desc.conv;
    const tb_conv_tensors tensors = tb_conv_tensors_of(test);
    const conv_pass p = {layout_of(desc->conv),
                         desc,
                         test->type,
                         {tensors.image->host, tensors.weights->host, tensors.output->host},
                         {desc->image_offset, desc->weights_offset, desc->output_offset},
                         tensors.image == &test->output     ? IMAGE
                         : tensors.weights == &test->output ? WEIGHTS
                                                            : OUTPUT,
                         tb_allocate(test->output.elements, sizeof(double))};
    for (size_t tap = 0, place; tap < p.l.taps; tap++)
        for (size_t pixel = 0; pixel < p.l.pixels; pixel++)
            if (find_place(&p.l, tap, pixel, &place))
                for (size_t i = 0; i < plane_count(desc->conv); i++)
                    add_terms(&p, plane_at(desc->conv, i), tap, pixel, place);
    finish_pass(test, &p);
    free(p.sums);
}

static size_t element_count(const clblas_permute_desc *desc)
{
    size_t count = 1;
    for (size_t a = 0; a < desc->rank; a++)
        count *= desc->lengths[a];
    return count;
}

static size_t strided_index(const clblas_permute_desc *desc, const size_t *strides, size_t i)
{
    size_t index = 0;
    for (size_t a = 0; a < desc->rank; i /= desc->lengths[a++])
        index += i % desc->lengths[a] * strides[a];
    return index;
}

static void permute(tb_tensor_case *test)
{
    const clblas_permute_desc *desc = &test->call.desc.permute;
    double complex alpha = desc->alpha[0] + desc->alpha[1] * I;
    size_t bytes = test->type->bytes;
    for (size_t i = 0, count = element_count(desc); i < count; i++) {
        size_t from = desc->x_offset + strided_index(desc, desc->x_strides, i);
        size_t to = desc->y_offset + strided_index(desc, desc->y_strides, i);
        double complex value = tb_get_c(test->type, test->input.host, from);
        if (tb_tensor_call_only_copies(&test->call))
            memcpy((char *)test->expected + to * bytes, (char *)test->input.host + from * bytes, bytes);
        else
            tb_put_c(test->type, test->expected, to, alpha * (desc->conjugate ? conj(value) : value));
    }
}

bool tb_tensor_call_only_copies(const tb_tensor_call *call)
{
    const clblas_permute_desc *desc = &call->desc.permute;
    if (call->operation != CLBLAS_OP_PERMUTE)
        return call->operation == CLBLAS_OP_IM2COL;
    return desc->alpha[0] == 1 && desc->alpha[1] == 0 && !desc->conjugate;
}

void tb_tensor_reference_compute(tb_tensor_case *test)
{
    static void (*const loops[])(tb_tensor_case *) = {[CLBLAS_OP_IM2COL] = im2col,
                                                      [CLBLAS_OP_COL2IM] = col2im,
                                                      [CLBLAS_OP_PERMUTE] = permute,
                                                      [CLBLAS_OP_CONV] = convolve,
                                                      [CLBLAS_OP_CONV_BACKWARD_DATA] = convolve,
                                                      [CLBLAS_OP_CONV_BACKWARD_WEIGHTS] = convolve};
    loops[test->call.operation](test);
}

static void measure_conv(tb_tensor_case *test)
{
    const tb_tensor_call *call = &test->call;
    const clblas_conv *conv = &call->conv;
    layout l = layout_of(conv);
    plane last = {conv->batch - 1, conv->groups - 1, conv->channels - 1};
    size_t image = plane_count(conv) && l.places ? image_index(&l, last, l.places - 1) + 1 : 0;
    size_t columns = plane_count(conv) ? columns_index(&l, last, l.taps - 1, l.pixels - 1) + 1 : 0;
    if (tb_is_conv_pass(call->operation)) {
        const clblas_conv_desc *desc = &call->desc.conv;
        const tb_conv_tensors tensors = tb_conv_tensors_of(test);
        size_t filters = conv->groups * desc->filters, outputs = conv->batch * filters * l.pixels;
        size_t biases = call->operation == CLBLAS_OP_CONV ? filters : conv->groups * conv->channels;
        tensors.image->elements = desc->image_offset + image;
        tensors.weights->elements = desc->weights_offset + filters * conv->channels * l.taps;
        tensors.output->elements = desc->output_offset + outputs;
        test->bias.elements = call->has_bias ? desc->bias_offset + biases : 0;
        test->residual.elements = call->has_residual ? desc->residual_offset + outputs : 0;
        return;
    }
    bool is_adjoint = call->operation == CLBLAS_OP_COL2IM;
    (is_adjoint ? &test->output : &test->input)->elements = call->desc.im2col.image_offset + image;
    (is_adjoint ? &test->input : &test->output)->elements = call->desc.im2col.columns_offset + columns;
}

void tb_tensor_reference_measure(tb_tensor_case *test)
{
    const clblas_permute_desc *desc = &test->call.desc.permute;
    if (test->call.operation != CLBLAS_OP_PERMUTE) {
        measure_conv(test);
    } else if (element_count(desc)) {
        test->input.elements =
            desc->x_offset + strided_index(desc, desc->x_strides, element_count(desc) - 1) + 1;
        test->output.elements =
            desc->y_offset + strided_index(desc, desc->y_strides, element_count(desc) - 1) + 1;
    }
}
