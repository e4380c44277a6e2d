/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "tiles GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=64",
    "tiles GROUP_SIZE=64 ITEM_ROWS=8 ITEM_COLUMNS=1 ROW_THREADS=64",
    "tiles GROUP_SIZE=512 ITEM_ROWS=8 ITEM_COLUMNS=1 ROW_THREADS=64",
    "tiles GROUP_SIZE=128 ITEM_ROWS=8 ITEM_COLUMNS=1 ROW_THREADS=64",
    "tiles GROUP_SIZE=512 ITEM_ROWS=8 ITEM_COLUMNS=1 ROW_THREADS=256",
    "tiles GROUP_SIZE=128 ITEM_ROWS=8 ITEM_COLUMNS=1 ROW_THREADS=128",
    "tiles GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=1 ROW_THREADS=64",
    "tiles GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=32",
    "tiles GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=128",
    NULL};
static const char *const fields_0[] = {"precision", "m", "n", "structure", "rank", "uplo", NULL};
static const uint64_t rows_0[] = {
32,1500,1500,0,1,0, 3, 0,1,2, 0,
32,1500,1500,1,2,1, 3, 0,3,2, 0,
32,12000,12000,0,1,0, 3, 4,5,6, 0,
32,12000,12000,1,2,1, 3, 0,7,8, 0,
};
static const char *const files_0[] = {
    "database/results/nvidia-h100-80gb-hbm3-48391301a10714b1.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_rank_update_0 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "rank_update", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 4,
    .files = files_0,
};

static const char *const configs_1[] = {
    "tiles GROUP_SIZE=256 ITEM_ROWS=2 ITEM_COLUMNS=4 ROW_THREADS=64",
    "tiles GROUP_SIZE=64 ITEM_ROWS=2 ITEM_COLUMNS=4 ROW_THREADS=64",
    "tiles GROUP_SIZE=64 ITEM_ROWS=2 ITEM_COLUMNS=2 ROW_THREADS=64",
    "tiles GROUP_SIZE=64 ITEM_ROWS=4 ITEM_COLUMNS=2 ROW_THREADS=32",
    "tiles GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=1 ROW_THREADS=32",
    "tiles GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=1 ROW_THREADS=128",
    "tiles GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=2 ROW_THREADS=64",
    "tiles GROUP_SIZE=64 ITEM_ROWS=2 ITEM_COLUMNS=8 ROW_THREADS=64",
    NULL};
static const char *const fields_1[] = {"precision", "m", "n", "structure", "rank", "uplo", NULL};
static const uint64_t rows_1[] = {
64,1500,1500,0,1,0, 3, 0,1,2, 0,
64,1500,1500,1,2,1, 3, 3,2,0, 0,
64,12000,12000,0,1,0, 3, 0,4,5, 0,
64,12000,12000,1,2,1, 3, 0,6,7, 0,
};
static const char *const files_1[] = {
    "database/results/nvidia-h100-80gb-hbm3-8406818ae2c02f0e.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_rank_update_1 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "rank_update", .precision = 64,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 4,
    .files = files_1,
};
