/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=16 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=16 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=8",
    NULL};
static const char *const fields_0[] = {"precision", "m", "n", "uplo", "diagonal_blocks", NULL};
static const uint64_t rows_0[] = {
32,320,6000,1,1, 3, 0,1,2, 0,
32,700,700,1,1, 3, 3,1,2, 0,
32,3000,3000,1,1, 3, 1,0,3, 0,
};
static const char *const files_0[] = {
    "database/results/nvidia-h100-80gb-hbm3-f97e43201d3e063e.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_trmm_0 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trmm", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 3,
    .files = files_0,
};

static const char *const configs_1[] = {
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=16 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=32 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=32 STEP=8",
    NULL};
static const char *const fields_1[] = {"precision", "m", "n", "side", "uplo", "diagonal_blocks", NULL};
static const uint64_t rows_1[] = {
32,700,700,1,1,1, 3, 0,1,2, 0,
32,3000,3000,1,1,1, 3, 3,2,4, 0,
32,6000,320,1,1,1, 3, 3,2,4, 0,
};
static const char *const files_1[] = {
    "database/results/nvidia-h100-80gb-hbm3-f97e43201d3e063e.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_trmm_1 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trmm", .precision = 32,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 3,
    .files = files_1,
};

static const char *const configs_2[] = {
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=16 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=16 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=32 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=8",
    NULL};
static const char *const fields_2[] = {"precision", "m", "n", "uplo", "diagonal_blocks", NULL};
static const uint64_t rows_2[] = {
64,320,6000,1,1, 3, 0,1,2, 0,
64,700,700,1,1, 3, 2,0,1, 0,
64,3000,3000,1,1, 3, 0,3,4, 0,
};
static const char *const files_2[] = {
    "database/results/nvidia-h100-80gb-hbm3-6da7cb1ad065b6be.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_trmm_2 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trmm", .precision = 64,
    .configs = configs_2, .fields = fields_2, .rows = rows_2, .row_count = 3,
    .files = files_2,
};

static const char *const configs_3[] = {
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=16 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=8 STEP=8",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=32 STEP=16",
    "rows GROUP_SIZE=128 ROWS=1 VECTORS=32 STEP=8",
    NULL};
static const char *const fields_3[] = {"precision", "m", "n", "side", "uplo", "diagonal_blocks", NULL};
static const uint64_t rows_3[] = {
64,700,700,1,1,1, 3, 0,1,2, 0,
64,3000,3000,1,1,1, 3, 3,4,2, 0,
64,6000,320,1,1,1, 3, 3,4,2, 0,
};
static const char *const files_3[] = {
    "database/results/nvidia-h100-80gb-hbm3-6da7cb1ad065b6be.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_trmm_3 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trmm", .precision = 64,
    .configs = configs_3, .fields = fields_3, .rows = rows_3, .row_count = 3,
    .files = files_3,
};
