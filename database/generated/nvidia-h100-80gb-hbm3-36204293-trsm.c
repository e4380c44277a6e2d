/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "rows GROUP_SIZE=32 ROWS=1 VECTORS=16 STEP=8",
    "rows GROUP_SIZE=32 ROWS=1 VECTORS=32 STEP=8",
    "rows GROUP_SIZE=32 ROWS=1 VECTORS=16 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=4 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=4 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=16 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=16",
    "rows GROUP_SIZE=256 ROWS=1 VECTORS=4 STEP=8",
    "rows GROUP_SIZE=256 ROWS=1 VECTORS=4 STEP=16",
    "rows GROUP_SIZE=128 ROWS=2 VECTORS=8 STEP=8",
    "rows GROUP_SIZE=256 ROWS=1 VECTORS=8 STEP=8",
    NULL};
static const char *const fields_0[] = {"precision", "m", "n", "uplo", "batch", NULL};
static const uint64_t rows_0[] = {
32,32,32,1,2000, 3, 0,1,2, 0,
32,128,320,1,1, 3, 3,4,5, 0,
32,128,1500,1,1, 3, 3,4,5, 0,
32,128,5000,1,1, 3, 4,6,7, 0,
32,256,320,1,1, 3, 8,9,10, 0,
32,256,1000,1,1, 3, 10,8,11, 0,
};
static const char *const files_0[] = {
    "database/results/nvidia-h100-80gb-hbm3-c99fd3f701ef14c1.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_trsm_0 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trsm", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 6,
    .files = files_0,
};

static const char *const configs_1[] = {
    "rows GROUP_SIZE=32 ROWS=1 VECTORS=32 STEP=8",
    "rows GROUP_SIZE=32 ROWS=1 VECTORS=16 STEP=8",
    "rows GROUP_SIZE=32 ROWS=1 VECTORS=32 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=4 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=8",
    "rows GROUP_SIZE=256 ROWS=1 VECTORS=4 STEP=16",
    "rows GROUP_SIZE=256 ROWS=1 VECTORS=8 STEP=16",
    "rows GROUP_SIZE=256 ROWS=1 VECTORS=4 STEP=8",
    "rows GROUP_SIZE=256 ROWS=1 VECTORS=16 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=16 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=16 STEP=8",
    NULL};
static const char *const fields_1[] = {"precision", "m", "n", "side", "uplo", "batch", NULL};
static const uint64_t rows_1[] = {
32,32,32,1,1,2000, 3, 0,1,2, 0,
32,320,128,1,1,1, 3, 3,4,5, 0,
32,320,256,1,1,1, 3, 6,7,8, 0,
32,1000,256,1,1,1, 3, 6,7,9, 0,
32,1500,128,1,1,1, 3, 10,11,3, 0,
32,5000,128,1,1,1, 3, 11,5,4, 0,
};
static const char *const files_1[] = {
    "database/results/nvidia-h100-80gb-hbm3-c99fd3f701ef14c1.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_trsm_1 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trsm", .precision = 32,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 6,
    .files = files_1,
};

static const char *const configs_2[] = {
    "rows GROUP_SIZE=32 ROWS=1 VECTORS=32 STEP=8",
    "rows GROUP_SIZE=32 ROWS=1 VECTORS=32 STEP=16",
    "rows GROUP_SIZE=32 ROWS=1 VECTORS=16 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=4 STEP=16",
    "rows GROUP_SIZE=64 ROWS=2 VECTORS=4 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=16 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=32 STEP=8",
    "rows GROUP_SIZE=256 ROWS=1 VECTORS=4 STEP=16",
    "rows GROUP_SIZE=128 ROWS=2 VECTORS=4 STEP=8",
    "rows GROUP_SIZE=128 ROWS=2 VECTORS=4 STEP=16",
    "rows GROUP_SIZE=128 ROWS=2 VECTORS=8 STEP=8",
    NULL};
static const char *const fields_2[] = {"precision", "m", "n", "uplo", "batch", NULL};
static const uint64_t rows_2[] = {
64,32,32,1,2000, 3, 0,1,2, 0,
64,128,320,1,1, 3, 3,4,5, 0,
64,128,1500,1,1, 3, 3,6,5, 0,
64,128,5000,1,1, 3, 6,5,7, 0,
64,256,320,1,1, 3, 8,9,10, 0,
64,256,1000,1,1, 3, 8,10,11, 0,
};
static const char *const files_2[] = {
    "database/results/nvidia-h100-80gb-hbm3-754888ed2126b03f.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_trsm_2 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trsm", .precision = 64,
    .configs = configs_2, .fields = fields_2, .rows = rows_2, .row_count = 6,
    .files = files_2,
};

static const char *const configs_3[] = {
    "rows GROUP_SIZE=32 ROWS=1 VECTORS=32 STEP=8",
    "rows GROUP_SIZE=32 ROWS=1 VECTORS=32 STEP=16",
    "rows GROUP_SIZE=32 ROWS=1 VECTORS=16 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=4 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=4 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=8",
    "rows GROUP_SIZE=256 ROWS=1 VECTORS=4 STEP=16",
    "rows GROUP_SIZE=256 ROWS=1 VECTORS=4 STEP=8",
    "rows GROUP_SIZE=256 ROWS=1 VECTORS=8 STEP=16",
    "rows GROUP_SIZE=256 ROWS=1 VECTORS=8 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=16 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=32 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=32 STEP=16",
    NULL};
static const char *const fields_3[] = {"precision", "m", "n", "side", "uplo", "batch", NULL};
static const uint64_t rows_3[] = {
64,32,32,1,1,2000, 3, 0,1,2, 0,
64,320,128,1,1,1, 3, 3,4,5, 0,
64,320,256,1,1,1, 3, 6,7,8, 0,
64,1000,256,1,1,1, 3, 8,9,7, 0,
64,1500,128,1,1,1, 3, 5,10,11, 0,
64,5000,128,1,1,1, 3, 10,12,13, 0,
};
static const char *const files_3[] = {
    "database/results/nvidia-h100-80gb-hbm3-754888ed2126b03f.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_trsm_3 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trsm", .precision = 64,
    .configs = configs_3, .fields = fields_3, .rows = rows_3, .row_count = 6,
    .files = files_3,
};
