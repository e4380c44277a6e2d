/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "gather GROUP_SIZE=256 UNITS=4 TAPS=4",
    "gather GROUP_SIZE=128 UNITS=8 TAPS=3",
    "gather GROUP_SIZE=128 UNITS=4 TAPS=3",
    "gather GROUP_SIZE=256 UNITS=8 TAPS=1",
    "gather GROUP_SIZE=256 UNITS=16 TAPS=1",
    NULL};
static const char *const fields_0[] = {"precision", "n", "c", "h", "w", "r", "s", "pad_h", "pad_w", "stride_h", "stride_w", "out_d", "out_h", "out_w", "align", NULL};
static const uint64_t rows_0[] = {
16,32,3,224,224,7,7,3,3,2,2,1,112,112,2, 3, 0,1,2, 0,
16,32,64,56,56,3,3,1,1,1,1,1,56,56,2, 3, 0,1,2, 0,
16,32,128,28,28,3,3,1,1,1,1,1,28,28,2, 3, 0,2,1, 0,
16,32,128,56,56,3,3,1,1,2,2,1,28,28,2, 3, 1,0,2, 0,
16,32,256,14,14,3,3,1,1,1,1,1,14,14,2, 3, 1,2,0, 0,
16,32,256,28,28,3,3,1,1,2,2,1,14,14,2, 3, 1,0,2, 0,
16,32,512,7,7,3,3,1,1,1,1,1,7,7,2, 3, 1,2,3, 0,
16,32,512,14,14,3,3,1,1,2,2,1,7,7,2, 3, 3,4,1, 0,
};
static const char *const files_0[] = {
    "database/results/nvidia-h100-80gb-hbm3-bd850c184d6f7c8e.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_col2im_0 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "col2im", .precision = 16,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 8,
    .files = files_0,
};

static const char *const configs_1[] = {
    "gather GROUP_SIZE=256 UNITS=4 TAPS=4",
    "gather GROUP_SIZE=128 UNITS=2 TAPS=4",
    "gather GROUP_SIZE=128 UNITS=4 TAPS=3",
    "gather GROUP_SIZE=128 UNITS=1 TAPS=3",
    "gather GROUP_SIZE=256 UNITS=8 TAPS=1",
    "gather GROUP_SIZE=256 UNITS=1 TAPS=9",
    NULL};
static const char *const fields_1[] = {"precision", "n", "c", "h", "w", "r", "s", "pad_h", "pad_w", "stride_h", "stride_w", "out_d", "out_h", "out_w", "channels_last", "align", NULL};
static const uint64_t rows_1[] = {
16,32,3,224,224,7,7,3,3,2,2,1,112,112,1,2, 3, 0,1,2, 0,
16,32,64,56,56,3,3,1,1,1,1,1,56,56,1,16, 3, 3,2,1, 0,
16,32,128,28,28,3,3,1,1,1,1,1,28,28,1,16, 3, 3,1,2, 0,
16,32,128,56,56,3,3,1,1,2,2,1,28,28,1,16, 3, 1,2,3, 0,
16,32,256,14,14,3,3,1,1,1,1,1,14,14,1,16, 3, 2,1,4, 0,
16,32,256,28,28,3,3,1,1,2,2,1,14,14,1,16, 3, 1,2,4, 0,
16,32,512,7,7,3,3,1,1,1,1,1,7,7,1,16, 3, 5,3,2, 0,
16,32,512,14,14,3,3,1,1,2,2,1,7,7,1,16, 3, 1,4,2, 0,
};
static const char *const files_1[] = {
    "database/results/nvidia-h100-80gb-hbm3-bd850c184d6f7c8e.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_col2im_1 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "col2im", .precision = 16,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 8,
    .files = files_1,
};

static const char *const configs_2[] = {
    "gather GROUP_SIZE=128 UNITS=2 TAPS=4",
    "gather GROUP_SIZE=128 UNITS=4 TAPS=3",
    "gather GROUP_SIZE=128 UNITS=8 TAPS=3",
    "gather GROUP_SIZE=256 UNITS=1 TAPS=9",
    "gather GROUP_SIZE=256 UNITS=4 TAPS=4",
    "gather GROUP_SIZE=256 UNITS=8 TAPS=1",
    "gather GROUP_SIZE=256 UNITS=16 TAPS=1",
    NULL};
static const char *const fields_2[] = {"precision", "n", "c", "h", "w", "r", "s", "pad_h", "pad_w", "stride_h", "stride_w", "out_d", "out_h", "out_w", "align", NULL};
static const uint64_t rows_2[] = {
32,32,3,224,224,7,7,3,3,2,2,1,112,112,4, 3, 0,1,2, 0,
32,32,64,56,56,3,3,1,1,1,1,1,56,56,4, 3, 0,1,2, 0,
32,32,128,28,28,3,3,1,1,1,1,1,28,28,4, 3, 1,0,3, 0,
32,32,128,56,56,3,3,1,1,2,2,1,28,28,4, 3, 4,1,2, 0,
32,32,256,14,14,3,3,1,1,1,1,1,14,14,4, 3, 3,1,0, 0,
32,32,256,28,28,3,3,1,1,2,2,1,14,14,4, 3, 4,1,5, 0,
32,32,512,7,7,3,3,1,1,1,1,1,7,7,4, 3, 2,5,6, 0,
32,32,512,14,14,3,3,1,1,2,2,1,7,7,4, 3, 4,1,5, 0,
};
static const char *const files_2[] = {
    "database/results/nvidia-h100-80gb-hbm3-bd850c184d6f7c8e.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_col2im_2 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "col2im", .precision = 32,
    .configs = configs_2, .fields = fields_2, .rows = rows_2, .row_count = 8,
    .files = files_2,
};

static const char *const configs_3[] = {
    "gather GROUP_SIZE=256 UNITS=1 TAPS=9",
    "gather GROUP_SIZE=128 UNITS=2 TAPS=4",
    "gather GROUP_SIZE=128 UNITS=1 TAPS=3",
    "gather GROUP_SIZE=256 UNITS=4 TAPS=4",
    "gather GROUP_SIZE=128 UNITS=4 TAPS=3",
    NULL};
static const char *const fields_3[] = {"precision", "n", "c", "h", "w", "r", "s", "pad_h", "pad_w", "stride_h", "stride_w", "out_d", "out_h", "out_w", "channels_last", "align", NULL};
static const uint64_t rows_3[] = {
32,32,3,224,224,7,7,3,3,2,2,1,112,112,1,4, 3, 0,1,2, 0,
32,32,64,56,56,3,3,1,1,1,1,1,56,56,1,16, 3, 0,2,1, 0,
32,32,128,28,28,3,3,1,1,1,1,1,28,28,1,16, 3, 0,2,1, 0,
32,32,128,56,56,3,3,1,1,2,2,1,28,28,1,16, 3, 1,3,2, 0,
32,32,256,14,14,3,3,1,1,1,1,1,14,14,1,16, 3, 0,2,1, 0,
32,32,256,28,28,3,3,1,1,2,2,1,14,14,1,16, 3, 1,2,4, 0,
32,32,512,7,7,3,3,1,1,1,1,1,7,7,1,16, 3, 0,2,4, 0,
32,32,512,14,14,3,3,1,1,2,2,1,7,7,1,16, 3, 1,4,3, 0,
};
static const char *const files_3[] = {
    "database/results/nvidia-h100-80gb-hbm3-bd850c184d6f7c8e.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_col2im_3 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "col2im", .precision = 32,
    .configs = configs_3, .fields = fields_3, .rows = rows_3, .row_count = 8,
    .files = files_3,
};
