/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "rows LANES=16 PIECES=2 SET_BYTES=16384",
    "rows LANES=16 PIECES=2 SET_BYTES=65536",
    "rows LANES=16 PIECES=2 SET_BYTES=262144",
    "rows LANES=16 PIECES=8 SET_BYTES=16384",
    "rows LANES=16 PIECES=8 SET_BYTES=65536",
    "rows LANES=16 PIECES=8 SET_BYTES=262144",
    "rows LANES=8 PIECES=2 SET_BYTES=262144",
    "rows LANES=8 PIECES=2 SET_BYTES=16384",
    "rows LANES=8 PIECES=8 SET_BYTES=262144",
    "rows LANES=8 PIECES=8 SET_BYTES=65536",
    "rows LANES=8 PIECES=2 SET_BYTES=65536",
    "rows LANES=8 PIECES=8 SET_BYTES=16384",
    NULL};
static const char *const fields_0[] = {"precision", "c", "h", "w", "r", "s", "pad_h", "pad_w", "stride_h", "stride_w", "out_d", "out_h", "out_w", "align", NULL};
static const uint64_t rows_0[] = {
32,3,224,224,7,7,3,3,2,2,1,112,112,16, 3, 0,1,2, 0,
32,64,56,56,3,3,1,1,1,1,1,56,56,16, 3, 3,4,5, 0,
32,128,28,28,3,3,1,1,1,1,1,28,28,16, 3, 2,4,6, 0,
32,128,56,56,3,3,1,1,2,2,1,28,28,16, 3, 3,7,0, 0,
32,256,14,14,3,3,1,1,1,1,1,14,14,16, 3, 2,6,8, 0,
32,256,28,28,3,3,1,1,2,2,1,14,14,16, 3, 9,10,1, 0,
32,512,7,7,3,3,1,1,1,1,1,7,7,4, 3, 6,10,9, 0,
32,512,14,14,3,3,1,1,2,2,1,7,7,4, 3, 10,11,7, 0,
};
static const char *const files_0[] = {
    "database/results/haswell-amd-epyc-b2746282f4b72846.json",
    NULL};
const tb_builtin_table tb_builtin_4096fcb7_im2col_0 = {
    .device = "haswell-AMD EPYC", .architecture = "CPU with 8-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "im2col", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 8,
    .files = files_0,
};

static const char *const configs_1[] = {
    "rows LANES=8 PIECES=8 SET_BYTES=16384",
    "rows LANES=8 PIECES=8 SET_BYTES=65536",
    "rows LANES=8 PIECES=8 SET_BYTES=262144",
    "rows LANES=16 PIECES=8 SET_BYTES=16384",
    "rows LANES=16 PIECES=8 SET_BYTES=65536",
    "rows LANES=16 PIECES=2 SET_BYTES=262144",
    "rows LANES=16 PIECES=8 SET_BYTES=262144",
    "rows LANES=16 PIECES=2 SET_BYTES=65536",
    NULL};
static const char *const fields_1[] = {"precision", "c", "h", "w", "r", "s", "pad_h", "pad_w", "stride_h", "stride_w", "out_d", "out_h", "out_w", "channels_last", "align", NULL};
static const uint64_t rows_1[] = {
32,3,224,224,7,7,3,3,2,2,1,112,112,1,4, 3, 0,1,2, 0,
32,64,56,56,3,3,1,1,1,1,1,56,56,1,16, 3, 3,4,5, 0,
32,128,28,28,3,3,1,1,1,1,1,28,28,1,16, 3, 4,3,6, 0,
32,128,56,56,3,3,1,1,2,2,1,28,28,1,16, 3, 4,6,5, 0,
32,256,14,14,3,3,1,1,1,1,1,14,14,1,16, 3, 6,4,3, 0,
32,256,28,28,3,3,1,1,2,2,1,14,14,1,16, 3, 4,6,7, 0,
32,512,7,7,3,3,1,1,1,1,1,7,7,1,16, 3, 5,6,4, 0,
32,512,14,14,3,3,1,1,2,2,1,7,7,1,16, 3, 5,6,4, 0,
};
static const char *const files_1[] = {
    "database/results/haswell-amd-epyc-b2746282f4b72846.json",
    NULL};
const tb_builtin_table tb_builtin_4096fcb7_im2col_1 = {
    .device = "haswell-AMD EPYC", .architecture = "CPU with 8-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "im2col", .precision = 32,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 8,
    .files = files_1,
};
