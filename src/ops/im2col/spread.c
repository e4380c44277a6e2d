/* The layers of convolutional networks, for im2col, col2im and conv. */
#include "base/status.h"
#include "ops/im2col/im2col.h"

enum {
    N = TB_IM2COL_BATCH,
    C = TB_IM2COL_CHANNELS,
    H = TB_IM2COL_INPUT + 1,
    R = TB_IM2COL_FILTER + 1,
    PAD_H = TB_IM2COL_PAD + 1,
    STRIDE_H = TB_IM2COL_STRIDE + 1,
    LAST = TB_IM2COL_CHANNELS_LAST
};

const tb_shape_class tb_layer_classes[TB_LAYER_CLASS_COUNT] = {
    {"early", 35, {{N, 1, 64}, {C, 16, 128}, {H, 28, 112}, {LAST, 0, 1}}, .ragged = 0},
    {"late", 35, {{N, 1, 64}, {C, 128, 512}, {H, 7, 28}, {LAST, 0, 1}}, .unit = 1},
    {"strided", 20, {{N, 1, 64}, {C, 32, 512}, {H, 14, 112}, {STRIDE_H, 2, 2}, {LAST, 0, 1}}, .ragged = 0},
    {"first",
     10,
     {{N, 1, 64}, {C, 3, 3}, {H, 64, 256}, {R, 7, 7}, {STRIDE_H, 2, 2}, {LAST, 0, 1}},
     .ragged = 0},
};

/* Images and filters are square, the padding keeps an image's size, and channels come in eights. */
void tb_draw_layer(tb_random *random, const tb_shape_class *shapes, tb_problem *problem)
{
    uint64_t *f = problem->field;
    tb_draw_ranges(random, shapes, problem);
    f[C] -= f[C] > 8 ? f[C] % 8 : 0;
    f[H + 1] = f[H];
    f[R + 1] = f[R];
    f[PAD_H] = f[PAD_H + 1] = f[R] / 2;
    f[STRIDE_H + 1] = f[STRIDE_H];
}

const tb_spread tb_im2col_spread = {tb_layer_classes, TB_LAYER_CLASS_COUNT, tb_draw_layer, .weight = 3};
