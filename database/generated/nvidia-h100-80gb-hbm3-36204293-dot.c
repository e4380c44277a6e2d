/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "stream GROUP_SIZE=256 ITEMS=2 ACCESS_BYTES=16 FUSED=1 GROUPS=4",
    "stream GROUP_SIZE=256 ITEMS=4 ACCESS_BYTES=16 FUSED=1 GROUPS=4",
    "stream GROUP_SIZE=512 ITEMS=2 ACCESS_BYTES=16 FUSED=1 GROUPS=2",
    "stream GROUP_SIZE=256 ITEMS=8 ACCESS_BYTES=16 FUSED=1 GROUPS=2",
    "stream GROUP_SIZE=512 ITEMS=4 ACCESS_BYTES=16 FUSED=1 GROUPS=2",
    NULL};
static const char *const fields_0[] = {"precision", "n", "reduction", "absolute", NULL};
static const uint64_t rows_0[] = {
32,25165824,0,0, 3, 0,1,2, 0,
32,25165824,1,0, 3, 1,3,4, 0,
32,25165824,2,1, 3, 1,3,4, 0,
32,25165824,3,1, 3, 3,4,1, 0,
};
static const char *const files_0[] = {
    "database/results/nvidia-h100-80gb-hbm3-d5321fd1fb973ea7.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_dot_0 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "dot", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 4,
    .files = files_0,
};

static const char *const configs_1[] = {
    "stream GROUP_SIZE=256 ITEMS=2 ACCESS_BYTES=16 FUSED=1 GROUPS=4",
    "stream GROUP_SIZE=512 ITEMS=2 ACCESS_BYTES=16 FUSED=1 GROUPS=2",
    "stream GROUP_SIZE=256 ITEMS=4 ACCESS_BYTES=16 FUSED=1 GROUPS=4",
    "stream GROUP_SIZE=256 ITEMS=8 ACCESS_BYTES=16 FUSED=1 GROUPS=2",
    "stream GROUP_SIZE=512 ITEMS=4 ACCESS_BYTES=16 FUSED=1 GROUPS=2",
    NULL};
static const char *const fields_1[] = {"precision", "n", "reduction", "absolute", NULL};
static const uint64_t rows_1[] = {
64,12582912,0,0, 3, 0,1,2, 0,
64,12582912,1,0, 3, 2,3,4, 0,
64,12582912,2,1, 3, 2,3,4, 0,
64,12582912,3,1, 3, 2,3,4, 0,
};
static const char *const files_1[] = {
    "database/results/nvidia-h100-80gb-hbm3-d5321fd1fb973ea7.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_dot_1 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "dot", .precision = 64,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 4,
    .files = files_1,
};
