/* A convolution's geometry, checked, and with all of its derived sizes and strides. */
#ifndef TB_GEOMETRY_H
#define TB_GEOMETRY_H

#include "core/tensor.h"

typedef struct {
    clblas_conv conv; /* of rank 3, with axes of length 1 in front, and with every stride set */
    uint64_t output[3];
    uint64_t taps, pixels;       /* the products of the filter's and the output's extents */
    uint64_t lines, line_length; /* of one matrix of columns */
    tb_tensor image, columns;    /* without buffers and offsets */
} tb_geometry;

/* Copies a caller's struct, of any version, into one of this version. */
clblas_status tb_read_conv(const clblas_conv *given, clblas_conv *ours);

/* `conv` has been through tb_read_conv(). An error names the field at fault. */
clblas_status tb_geometry_of(const clblas_conv *conv, tb_geometry *geometry);

/* The extent of a dilated filter along an axis: (filter - 1) * dilation + 1. */
uint64_t tb_filter_reach(uint64_t filter, uint64_t dilation);

static inline bool tb_is_channels_last(const tb_geometry *geometry)
{
    return geometry->conv.layout == CLBLAS_CHANNELS_LAST;
}

static inline bool tb_has_depth(const tb_geometry *geometry)
{
    const clblas_conv *conv = &geometry->conv;
    return conv->input[0] != 1 || conv->filter[0] != 1 || geometry->output[0] != 1 || conv->pad_before[0];
}

#endif
