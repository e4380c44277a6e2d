/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "stream GROUP_SIZE=512 ITEMS=1 ACCESS_BYTES=16",
    "stream GROUP_SIZE=256 ITEMS=1 ACCESS_BYTES=16",
    "stream GROUP_SIZE=128 ITEMS=1 ACCESS_BYTES=16",
    "stream GROUP_SIZE=256 ITEMS=2 ACCESS_BYTES=16",
    NULL};
static const char *const fields_0[] = {"precision", "n", "map", NULL};
static const uint64_t rows_0[] = {
32,25165824,0, 3, 0,1,2, 0,
32,25165824,1, 3, 3,2,1, 0,
};
static const char *const files_0[] = {
    "database/results/nvidia-h100-80gb-hbm3-87a5815043bc1d57.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_axpy_0 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "axpy", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 2,
    .files = files_0,
};

static const char *const configs_1[] = {
    "stream GROUP_SIZE=256 ITEMS=2 ACCESS_BYTES=16",
    "stream GROUP_SIZE=128 ITEMS=1 ACCESS_BYTES=16",
    "stream GROUP_SIZE=256 ITEMS=1 ACCESS_BYTES=16",
    NULL};
static const char *const fields_1[] = {"precision", "n", "map", NULL};
static const uint64_t rows_1[] = {
64,12582912,0, 3, 0,1,2, 0,
64,12582912,1, 3, 0,1,2, 0,
};
static const char *const files_1[] = {
    "database/results/nvidia-h100-80gb-hbm3-87a5815043bc1d57.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_axpy_1 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "axpy", .precision = 64,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 2,
    .files = files_1,
};
