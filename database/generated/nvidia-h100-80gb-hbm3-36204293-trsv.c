/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "rows GROUP_SIZE=512 BLOCK=64 CHAINED=1",
    "rows GROUP_SIZE=256 BLOCK=64 CHAINED=1",
    "blocked BLOCK=512",
    "blocked BLOCK=2048",
    NULL};
static const char *const fields_0[] = {"precision", "n", "uplo", NULL};
static const uint64_t rows_0[] = {
32,1500,1, 3, 0,1,2, 0,
32,12000,1, 3, 0,1,3, 0,
};
static const char *const files_0[] = {
    "database/results/nvidia-h100-80gb-hbm3-23b0a96b77e98875.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_trsv_0 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trsv", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 2,
    .files = files_0,
};

static const char *const configs_1[] = {
    "rows GROUP_SIZE=512 BLOCK=64 CHAINED=1",
    "rows GROUP_SIZE=256 BLOCK=64 CHAINED=1",
    "blocked BLOCK=512",
    "rows GROUP_SIZE=128 BLOCK=64 CHAINED=1",
    NULL};
static const char *const fields_1[] = {"precision", "n", "uplo", NULL};
static const uint64_t rows_1[] = {
64,1500,1, 3, 0,1,2, 0,
64,12000,1, 3, 0,1,3, 0,
};
static const char *const files_1[] = {
    "database/results/nvidia-h100-80gb-hbm3-09fbab6eadf0789f.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_trsv_1 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trsv", .precision = 64,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 2,
    .files = files_1,
};
