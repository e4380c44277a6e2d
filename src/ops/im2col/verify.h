/* What the verifiers of im2col, col2im and conv share: the image's layout, and the mapping from output
 * positions and filter taps to its elements. */
#ifndef TB_IM2COL_VERIFY_H
#define TB_IM2COL_VERIFY_H

#include "ops/im2col/im2col.h"
#include "verify/test_case.h"

/* A test operand's axes: the channel (or filter), the group, the image, and three in space. The columns have
 * three more, for the tap. */
enum { TB_AXIS_CHANNEL, TB_AXIS_GROUP, TB_AXIS_IMAGE, TB_AXIS_SPACE, TB_AXIS_TAP = TB_AXIS_SPACE + 3 };

enum { TB_PERIOD_GROUP = 7, TB_PERIOD_IMAGE = 3 };

/* Adds all of an image's axes. An output that col2im sums into repeats less often than an input. */
void tb_add_image_axes(tb_test_operand *image, const tb_geometry *g, uint64_t channel_period,
                       uint64_t period);

/* Adds the three axes of the output positions, which repeat where the filter does not reach the padding. */
void tb_add_position_axes(tb_test_operand *operand, const tb_geometry *g, uint64_t stride, uint64_t period);

/* Sets the spatial part of `in_image` to what a tap meets at an output position. False in the padding. */
bool tb_find_in_image(const clblas_conv *conv, const uint64_t *position, const uint64_t *tap,
                      uint64_t *in_image);

/* The reverse: the output position at which a tap meets an element of the image. False if there is none. */
bool tb_find_position(const tb_problem *problem, const clblas_conv *conv, const uint64_t *in_image,
                      const uint64_t *tap, uint64_t *position);

/* How far a tap lies from the filter's start, in the image. */
uint64_t tb_tap_distance(const clblas_conv *conv, size_t a, uint64_t tap);

/* Steps through the filter's taps, from {0, 0, 0}. False after the last. */
bool tb_next_tap(const clblas_conv *conv, uint64_t tap[3]);

/* Small sizes, with lines of an odd number of vectors, and a filter that overhangs both ends of every axis.
 */
void tb_shrink_geometry(tb_problem *problem, tb_shrink how, uint64_t vector, bool is_volume);

#endif
